-- Loading fire records and regions: stage_records(), COPY into staged_records, then one merge, in one transaction.

CREATE OR REPLACE FUNCTION firesift.stage_records() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE staged_records ON COMMIT DROP AS
    SELECT
        fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres, mapped_at,
        is_final, name AS code, name AS level1_name, geom::geometry
    FROM firesift.perimeters WITH NO DATA;
    ALTER TABLE staged_records ALTER geom SET STORAGE external;
END $$;

-- A record seen again may know more. Each column merges in a way that does not depend on which came first.
CREATE OR REPLACE FUNCTION firesift.merge_fire_records(target regclass, source regclass, identity text) RETURNS text[]
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
DECLARE
    columns constant text :=
        'irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres';
    changed text[];
BEGIN
    EXECUTE format($merge$
        WITH merged AS (
            SELECT
                fire_id, %3$I, min(irwin_id) AS irwin_id, min(name) AS name, min(land_owner) AS land_owner,
                bool_or(is_prescribed) AS is_prescribed, min(year) AS year, min(discovered_at) AS discovered_at,
                max(contained_at) AS contained_at, max(out_at) AS out_at, max(acres) AS acres
            FROM (
                SELECT fire_id, %3$I, %4$s FROM %2$s
                UNION ALL
                SELECT fire_id, %3$I, %4$s FROM %1$s WHERE fire_id IN (SELECT fire_id FROM %2$s)
            ) AS versions
            GROUP BY fire_id, %3$I
            EXCEPT SELECT fire_id, %3$I, %4$s FROM %1$s
        ),
        written AS (
            UPDATE %1$s AS t SET (%4$s) = (SELECT %4$s FROM (SELECT merged.*) AS m)
            FROM merged WHERE t.fire_id = merged.fire_id AND t.%3$I = merged.%3$I
            RETURNING t.fire_id
        )
        SELECT coalesce(array_agg(fire_id), '{}') FROM written
    $merge$, target, source, identity, columns) INTO changed;
    RETURN changed;
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_incidents(OUT added bigint, OUT updated bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    changed text[];
    touched tstzrange;
BEGIN
    PERFORM firesift.take_lock('records');
    WITH inserted AS (
        INSERT INTO firesift.incidents (
            fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres, geom
        )
        SELECT fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres,
            geom
        FROM staged_records
        ON CONFLICT DO NOTHING RETURNING fire_id
    )
    SELECT count(*), array_agg(fire_id) INTO added, changed FROM inserted;
    changed := changed || firesift.merge_fire_records('firesift.incidents', 'staged_records', 'geom');
    updated := cardinality(changed) - added;

    IF added + updated > 0 THEN
        touched := firesift.refresh_fires(changed);
        -- An incident can date or reclassify a mapped fire, and coverage is inferred from those.
        IF EXISTS (SELECT FROM firesift.fires WHERE has_perimeter AND fire_id = ANY (changed)) THEN
            PERFORM firesift.refresh_coverage();
        END IF;
        PERFORM firesift.relabel(touched);
    END IF;
END $$;

-- stated_for names the file's content, so that stating its coverage again corrects the earlier statement.
CREATE OR REPLACE FUNCTION firesift.merge_perimeters(
    stated_for text, stated_period tstzrange, stated_area geometry,
    OUT added bigint, OUT updated bigint, OUT repaired bigint, OUT skipped bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
DECLARE
    changed text[];
    touched tstzrange;
    restated tstzrange;
BEGIN
    CREATE TEMP TABLE outlines ON COMMIT DROP AS
    SELECT
        fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres, mapped_at,
        is_final, geom,
        md5(ST_AsBinary(geom) || convert_to(concat(is_final, date_part('epoch', mapped_at)), 'UTF8'))::uuid
            AS fingerprint
    FROM staged_records;

    -- Repairing and cutting are the slow steps, so they come before the lock, and skip what is already stored.
    CREATE TEMP TABLE fresh ON COMMIT DROP AS
    SELECT
        fire_id, fingerprint, is_valid,
        CASE WHEN is_valid THEN ST_Multi(geom) ELSE firesift.repaired(geom) END AS geom
    FROM (
        SELECT DISTINCT ON (fire_id, fingerprint) fire_id, fingerprint, geom, ST_IsValid(geom) AS is_valid
        FROM outlines AS o
        WHERE NOT EXISTS (
            SELECT FROM firesift.perimeters AS p WHERE (p.fire_id, p.fingerprint) = (o.fire_id, o.fingerprint)
        )
    ) AS o;
    WITH collapsed AS (DELETE FROM fresh WHERE ST_IsEmpty(geom) RETURNING 1)
    SELECT count(*) INTO skipped FROM collapsed;
    CREATE TEMP TABLE cut ON COMMIT DROP AS
    SELECT fire_id, fingerprint, firesift.to_albers(ST_Subdivide((ST_Dump(geom)).geom, 1000)) AS geom
    FROM fresh WHERE geom && firesift.scope();

    PERFORM firesift.take_lock('records');
    CREATE TEMP TABLE inserted (perimeter_id bigint, fire_id text, fingerprint uuid) ON COMMIT DROP;
    WITH written AS (
        INSERT INTO firesift.perimeters (
            fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres,
            mapped_at, is_final, fingerprint, has_stated_coverage, geom, centre_x_m, centre_y_m
        )
        SELECT
            fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres,
            mapped_at, is_final, fingerprint, false, f.geom, ST_X(centre), ST_Y(centre)
        FROM outlines JOIN fresh AS f USING (fire_id, fingerprint), firesift.to_albers(ST_Centroid(f.geom)) AS centre
        ON CONFLICT DO NOTHING RETURNING perimeter_id, fire_id, fingerprint
    )
    INSERT INTO inserted SELECT * FROM written;
    SELECT count(*), count(*) FILTER (WHERE NOT is_valid), array_agg(fire_id) INTO added, repaired, changed
    FROM inserted JOIN fresh USING (fire_id, fingerprint);
    changed := changed || firesift.merge_fire_records('firesift.perimeters', 'outlines', 'fingerprint');
    updated := cardinality(changed) - added;

    IF stated_period IS NOT NULL THEN
        restated := firesift.state_coverage(stated_for, stated_period, stated_area);
        UPDATE firesift.perimeters SET has_stated_coverage = true
        WHERE NOT has_stated_coverage AND (fire_id, fingerprint) IN (SELECT fire_id, fingerprint FROM outlines)
            AND (NOT isempty(stated_period) OR perimeter_id IN (SELECT perimeter_id FROM inserted));
    END IF;
    IF added + updated > 0 OR restated IS NOT NULL THEN
        IF restated IS NOT NULL THEN
            changed := changed || ARRAY(SELECT fire_id FROM outlines);
        END IF;
        touched := firesift.refresh_fires(changed);
        INSERT INTO firesift.perimeter_parts (perimeter_id, fire_id, year, is_prescribed, during, geom)
        SELECT i.perimeter_id, f.same_as, f.year, f.is_prescribed, f.during, cut.geom
        FROM cut JOIN inserted AS i USING (fire_id, fingerprint) JOIN firesift.fires AS f USING (fire_id);
        DELETE FROM firesift.perimeter_parts WHERE perimeter_id IN (SELECT * FROM firesift.superseded_perimeters);
        PERFORM firesift.refresh_coverage();
        ANALYZE firesift.perimeter_parts, firesift.coverage_parts;
        PERFORM firesift.relabel(range_merge(touched, coalesce(restated, 'empty')));
    END IF;
END $$;

-- Returns the time whose coverage changed, or NULL. An empty period states that the records are complete for none.
CREATE OR REPLACE FUNCTION firesift.state_coverage(source text, period tstzrange, area geometry) RETURNS tstzrange
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    before tstzrange;
BEGIN
    area := ST_Multi(coalesce(area, firesift.scope()));
    IF isempty(period) OR EXISTS (
        SELECT FROM firesift.coverage
        WHERE stated_for = source AND tstzrange(covered_from, covered_until) = period AND geom = area
    ) THEN
        RETURN NULL;
    END IF;
    DELETE FROM firesift.coverage WHERE stated_for = source
    RETURNING tstzrange(covered_from, covered_until) INTO before;
    INSERT INTO firesift.coverage (stated_for, covered_from, covered_until, geom)
    VALUES (source, lower(period), upper(period), area);
    RETURN range_merge(period, coalesce(before, 'empty'));
END $$;

-- A region may come in many rows, and in many files: it is the union of them all.
CREATE OR REPLACE FUNCTION firesift.merge_regions(
    region_kind text, OUT added bigint, OUT updated bigint, OUT repaired bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE shapes ON COMMIT DROP AS
    SELECT
        name, min(code) AS code, min(level1_name) AS level1_name, count(*) AS records,
        count(*) FILTER (WHERE NOT is_valid) AS invalid,
        ST_Multi(ST_Union(CASE WHEN is_valid THEN geom ELSE firesift.repaired(geom) END)) AS geom
    FROM (SELECT *, ST_IsValid(geom) AS is_valid FROM staged_records OFFSET 0) AS s
    GROUP BY name;

    PERFORM firesift.take_lock('records');
    CREATE TEMP VIEW stored AS
    SELECT 'state' AS kind, name, geom FROM firesift.states
    UNION ALL SELECT 'ecoregion', name, geom FROM firesift.ecoregions;
    -- Slivers left by rounding in an earlier union are not news.
    DELETE FROM shapes AS s USING stored AS r
    WHERE r.kind = region_kind AND r.name = s.name
        AND CASE WHEN r.geom = s.geom THEN true ELSE ST_Area(ST_Difference(s.geom, r.geom)) < 1e-10 END;
    SELECT
        coalesce(sum(records) FILTER (WHERE r.name IS NULL), 0),
        coalesce(sum(records) FILTER (WHERE r.name IS NOT NULL), 0),
        coalesce(sum(invalid), 0)
    INTO added, updated, repaired
    FROM shapes AS s LEFT JOIN stored AS r ON r.kind = region_kind AND r.name = s.name;

    IF region_kind = 'state' THEN
        INSERT INTO firesift.states AS r (name, code, geom) SELECT name, code, geom FROM shapes
        ON CONFLICT (name) DO UPDATE SET geom = ST_Multi(ST_Union(r.geom, excluded.geom));
    ELSE
        INSERT INTO firesift.ecoregions AS r (name, code, level1_name, geom)
        SELECT name, code, level1_name, geom FROM shapes
        ON CONFLICT (name) DO UPDATE SET geom = ST_Multi(ST_Union(r.geom, excluded.geom));
    END IF;
    DELETE FROM firesift.region_parts WHERE kind = region_kind AND name IN (SELECT name FROM shapes);
    -- A straight line in degrees, such as the 49th parallel, is a curve in Albers.
    INSERT INTO firesift.region_parts (kind, name, geom)
    SELECT kind, name, ST_Subdivide(ST_MakeValid(firesift.to_albers(ST_Segmentize(geom, 0.2))), 256)
    FROM stored WHERE kind = region_kind AND name IN (SELECT name FROM shapes)
        AND ST_Intersects(geom, firesift.scope());
    DROP VIEW stored;

    IF added + updated > 0 THEN
        ANALYZE firesift.region_parts;
        IF region_kind = 'state' THEN
            PERFORM firesift.refresh_coverage();
            PERFORM firesift.relabel('(,)');
        ELSE
            PERFORM firesift.take_lock('stream');
            DELETE FROM firesift.predictions;
            PERFORM firesift.mark_undone('{scores}');
        END IF;
    END IF;
END $$;
