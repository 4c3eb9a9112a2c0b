-- Loading ecoregions and states: stage_regions(), COPY into staged_regions, merge_regions(), in one transaction.

CREATE OR REPLACE FUNCTION firesift.stage_regions() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE staged_regions (name text, code text, level1_name text, geom geometry) ON COMMIT DROP;
END $$;

-- A region may come in many rows, and in many files: it is the union of them all.
CREATE OR REPLACE FUNCTION firesift.rebuild_regions(of_kind text, names text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    -- A point this far off a region takes it, as in region_at.
    margin_m constant float8 := 10000;
    reached geometry;
    more geometry;
BEGIN
    PERFORM firesift.take_lock('records');
    CREATE TEMP TABLE shapes ON COMMIT DROP AS
    SELECT name, min(code) AS code, min(level1_name) AS level1_name, ST_Multi(ST_Union(geom)) AS geom
    FROM firesift.region_versions WHERE kind = of_kind AND name = ANY (names) GROUP BY name;
    IF of_kind = 'state' THEN
        DELETE FROM firesift.states WHERE name = ANY (names) AND name NOT IN (SELECT name FROM shapes);
        INSERT INTO firesift.states (name, code, geom) SELECT name, code, geom FROM shapes
        ON CONFLICT (name) DO UPDATE SET (code, geom) = (excluded.code, excluded.geom);
    ELSE
        DELETE FROM firesift.ecoregions WHERE name = ANY (names) AND name NOT IN (SELECT name FROM shapes);
        INSERT INTO firesift.ecoregions (name, code, level1_name, geom) TABLE shapes
        ON CONFLICT (name) DO UPDATE
        SET (code, level1_name, geom) = (excluded.code, excluded.level1_name, excluded.geom);
    END IF;

    WITH dropped AS (DELETE FROM firesift.region_parts WHERE kind = of_kind AND name = ANY (names) RETURNING geom)
    SELECT ST_SetSRID(ST_Extent(geom), 5070) INTO reached FROM dropped;
    -- A straight line in degrees, such as the 49th parallel, is a curve in Albers.
    WITH cut AS (
        INSERT INTO firesift.region_parts (kind, name, geom)
        SELECT of_kind, name, ST_Subdivide(ST_MakeValid(firesift.to_albers(ST_Segmentize(geom, 0.2))), 256)
        FROM shapes WHERE ST_Intersects(geom, firesift.scope())
        RETURNING geom
    )
    SELECT ST_SetSRID(ST_Extent(geom), 5070) INTO more FROM cut;
    DROP TABLE shapes;
    ANALYZE firesift.region_parts;

    IF of_kind = 'state' THEN
        PERFORM firesift.coverage_changed(firesift.years_on_record());
    END IF;
    reached := firesift.to_degrees(
        ST_Segmentize(ST_Expand(ST_Envelope(ST_Collect(reached, more)), margin_m), margin_m)
    );
    PERFORM firesift.take_lock('stream');
    PERFORM firesift.locate_clusters(ARRAY(SELECT cluster_id FROM firesift.cluster_store WHERE outline && reached));
    IF of_kind = 'ecoregion' THEN
        PERFORM firesift.mark_pending('scores', firesift.id_set(ARRAY(
            SELECT detection_id FROM firesift.detections JOIN firesift.predictions USING (detection_id)
            WHERE geom && reached
        )));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_regions(
    of_load bigint, of_kind text, OUT added bigint, OUT updated bigint, OUT repaired bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    names text[];
BEGIN
    CREATE TEMP TABLE listed_regions ON COMMIT DROP AS
    SELECT
        name, min(code) AS code, min(level1_name) AS level1_name, count(*) AS records,
        count(*) FILTER (WHERE NOT is_valid) AS invalid,
        ST_Multi(ST_Union(CASE WHEN is_valid THEN geom ELSE firesift.repaired(geom) END)) AS geom
    -- OFFSET 0 checks each shape once, and not for each use.
    FROM (SELECT *, ST_IsValid(geom) AS is_valid FROM staged_regions OFFSET 0) AS s
    WHERE NOT EXISTS (SELECT FROM firesift.region_versions WHERE load_id = of_load)
    GROUP BY name;

    PERFORM firesift.take_lock('records');
    SELECT
        coalesce(sum(records) FILTER (WHERE is_new), 0), coalesce(sum(records) FILTER (WHERE NOT is_new), 0),
        coalesce(sum(invalid), 0), array_agg(name)
    INTO added, updated, repaired, names
    FROM listed_regions AS l,
        LATERAL (
            SELECT count(*) = 0 AS is_new, bool_or(v.geom = l.geom) AS is_stored
            FROM firesift.region_versions AS v WHERE (v.kind, v.name) = (of_kind, l.name)
        ) AS stored
    WHERE is_stored IS NOT TRUE;
    INSERT INTO firesift.region_versions (load_id, kind, name, code, level1_name, geom)
    SELECT of_load, of_kind, name, code, level1_name, geom FROM listed_regions;
    IF names IS NOT NULL THEN
        PERFORM firesift.rebuild_regions(of_kind, names);
    END IF;
END $$;
