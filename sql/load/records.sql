-- Loading fire records: stage_records(), COPY into staged_records, merge_records(), in one transaction.

CREATE OR REPLACE FUNCTION firesift.stage_records() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE staged_records ON COMMIT DROP AS
    SELECT
        fire_id, irwin_id, name, land_owner, type, year, discovered_at, contained_at, out_at, modified_at, mapped_at,
        acres, false AS is_final, false AS tells_containment, false AS tells_out, point::geometry AS geom
    FROM firesift.record_versions WITH NO DATA;
    ALTER TABLE staged_records ALTER geom SET STORAGE external;
END $$;

-- Linework repair keeps the parts that agencies send as holes; a zero buffer would drop them. It gives NULL
-- for a shell that is a single point, and is then tried on the other rings.
CREATE OR REPLACE FUNCTION firesift.repaired(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Multi(ST_CollectionExtract(coalesce(ST_MakeValid(shape), (
    SELECT ST_MakeValid(ST_Collect(ring.geom)) FROM ST_Dump(shape) AS part, ST_DumpRings(part.geom) AS ring
    WHERE ST_Perimeter(ring.geom) > 0
)), 3));

-- Small pieces in the projection, which an index finds and PostGIS measures quickly.
CREATE OR REPLACE FUNCTION firesift.outline_parts(outline geometry) RETURNS SETOF geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 3
BEGIN ATOMIC
    SELECT firesift.to_albers(ST_Subdivide((ST_Dump(outline)).geom, 1000)) WHERE outline && firesift.scope();
END;

-- Repairing and cutting are the slow steps, so they come before the lock, and skip what is already stored.
CREATE OR REPLACE FUNCTION firesift.prepare_outlines() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE listed_records ON COMMIT DROP AS
    SELECT
        fire_id, irwin_id, name, land_owner, type, year, discovered_at, modified_at, mapped_at, acres, is_final,
        -- A blank in a column that the file has says "not yet", and takes back an earlier date.
        coalesce(contained_at, CASE WHEN tells_containment THEN timestamptz 'infinity' END) AS contained_at,
        coalesce(out_at, CASE WHEN tells_out THEN timestamptz 'infinity' END) AS out_at,
        md5(
            ST_AsBinary(geom) || convert_to(concat(is_final, date_part('epoch', mapped_at)), 'UTF8')
        )::uuid AS fingerprint,
        ST_Dimension(geom) = 2 AS is_outline, geom
    FROM staged_records;
    ANALYZE listed_records (fire_id, fingerprint);

    CREATE TEMP TABLE fresh_outlines ON COMMIT DROP AS
    SELECT
        fire_id, fingerprint, is_valid,
        CASE WHEN is_valid THEN ST_Multi(geom) ELSE firesift.repaired(geom) END AS geom
    FROM (
        SELECT DISTINCT ON (fire_id, fingerprint) fire_id, fingerprint, geom, ST_IsValid(geom) AS is_valid
        FROM listed_records AS r
        WHERE is_outline AND NOT EXISTS (
            SELECT FROM firesift.perimeters AS p WHERE (p.fire_id, p.fingerprint) = (r.fire_id, r.fingerprint)
        )
    ) AS r;
    -- An outline that has collapsed to a line still says where the fire is. ST_IsEmpty misses a set of empty parts.
    DELETE FROM fresh_outlines WHERE coalesce(ST_NPoints(geom), 0) = 0;
    ANALYZE fresh_outlines (fire_id, fingerprint);
    CREATE TEMP TABLE cut_outlines ON COMMIT DROP AS
    SELECT fire_id, fingerprint, part AS geom FROM fresh_outlines, firesift.outline_parts(geom) AS part;
END $$;

-- Stores the versions that are new, and returns the ids of all that the file lists.
CREATE OR REPLACE FUNCTION firesift.insert_listed_versions(of_kind text) RETURNS int8multirange
LANGUAGE plpgsql SET search_path FROM CURRENT SET timezone = 'UTC' SET datestyle = 'ISO' AS $$
BEGIN
    INSERT INTO firesift.perimeters (
        fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres, mapped_at,
        is_final, fingerprint, has_stated_coverage, geom, centre_x_m, centre_y_m, outline_acres
    )
    SELECT
        fire_id, irwin_id, name, land_owner, type IS NOT DISTINCT FROM 'prescribed', year, discovered_at,
        nullif(contained_at, 'infinity'), nullif(out_at, 'infinity'), acres, mapped_at, is_final, fingerprint, false,
        f.geom, ST_X(centre), ST_Y(centre), firesift.outline_acres(f.geom)
    FROM listed_records JOIN fresh_outlines AS f USING (fire_id, fingerprint),
        firesift.to_albers(ST_Centroid(f.geom)) AS centre
    ON CONFLICT DO NOTHING;

    CREATE TEMP TABLE listed_versions ON COMMIT DROP AS
    SELECT
        md5((
            of_kind, r.fire_id, r.irwin_id, r.name, r.land_owner, r.type, r.year, r.discovered_at, r.contained_at,
            r.out_at, r.modified_at, r.acres, r.fingerprint
        )::text)::uuid AS digest,
        r.fire_id, r.irwin_id, r.name, r.land_owner, r.type, r.year, r.discovered_at, r.contained_at, r.out_at,
        r.modified_at, r.mapped_at, r.acres, p.perimeter_id,
        CASE WHEN p.perimeter_id IS NULL THEN ST_Centroid(ST_Points(r.geom)) END AS point
    FROM listed_records AS r LEFT JOIN firesift.perimeters AS p USING (fire_id, fingerprint);
    ANALYZE listed_versions (digest);
    INSERT INTO firesift.record_versions (
        digest, fire_id, irwin_id, name, land_owner, type, year, discovered_at, contained_at, out_at, modified_at,
        mapped_at, acres, perimeter_id, point, kind, turn, coverage
    )
    SELECT DISTINCT ON (digest) *, of_kind, -1, 'none' FROM listed_versions AS l
    WHERE NOT EXISTS (SELECT FROM firesift.record_versions AS v WHERE v.digest = l.digest);
    RETURN firesift.id_set(ARRAY(
        SELECT version_id FROM firesift.record_versions WHERE digest IN (SELECT digest FROM listed_versions)
    ));
END $$;

-- stated_for names the records, so that stating their coverage again corrects the earlier statement. An empty period
-- states that they are complete for none.
CREATE OR REPLACE FUNCTION firesift.merge_records(
    of_load bigint, of_kind text, stated_for text, stated_period tstzrange, stated_area geometry,
    OUT added bigint, OUT updated bigint, OUT outdated bigint, OUT repaired bigint, OUT kept_as_points bigint,
    OUT oversized bigint, OUT withdrawn bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    last_id bigint;
    listed int8multirange;
    changed text[];
    were_fires text[];
BEGIN
    PERFORM firesift.prepare_outlines();
    PERFORM firesift.take_lock('records');
    SELECT coalesce(max(version_id), 0) INTO last_id FROM firesift.record_versions;
    listed := firesift.insert_listed_versions(of_kind);
    UPDATE firesift.load_contents SET version_ids = listed WHERE load_id = of_load AND version_ids <> listed;
    IF stated_period IS NOT NULL THEN
        PERFORM firesift.state_coverage(of_load, stated_for, stated_period, stated_area);
    END IF;
    changed := firesift.credit_versions(of_load, listed);
    were_fires := ARRAY(SELECT fire_id FROM firesift.fires WHERE fire_id = ANY (changed));
    PERFORM firesift.records_changed(changed);

    SELECT
        count(*) FILTER (WHERE is_first AND is_fire),
        count(*) FILTER (WHERE NOT is_first AND is_fire AND age = 1),
        count(*) FILTER (WHERE NOT is_first AND is_fire AND age > 1),
        count(*) FILTER (WHERE is_fire AND kind = 'perimeters' AND point IS NOT NULL),
        count(*) FILTER (WHERE set_aside = 'oversized')
    INTO added, updated, outdated, kept_as_points, oversized
    FROM (
        SELECT
            version_id, kind, point, set_aside, type IS DISTINCT FROM 'other' AS is_fire,
            min(version_id) OVER (PARTITION BY v.fire_id, kind, perimeter_id) > last_id AS is_first,
            rank() OVER (PARTITION BY v.fire_id, kind ORDER BY v.age) AS age
        FROM firesift.ranked_versions(changed) AS v LEFT JOIN firesift.perimeters USING (perimeter_id)
    ) AS versions
    WHERE version_id > last_id;
    SELECT count(*) INTO repaired FROM fresh_outlines WHERE NOT is_valid;
    SELECT count(*) INTO withdrawn FROM unnest(were_fires) AS was (fire_id)
    LEFT JOIN firesift.fires AS f USING (fire_id)
    WHERE f.fire_id IS NULL;
END $$;
