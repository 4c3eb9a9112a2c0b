-- Loading places: stage_places(), COPY into staged_places, merge_places(), in one transaction that holds the lock
-- 'surroundings'. The public tables are made afresh from what the loads list, so their order does not matter.

CREATE OR REPLACE FUNCTION firesift.stage_places() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE staged_places (
        kind text, registry text, code text, name text, state text, population integer, geom geometry
    ) ON COMMIT DROP;
END $$;

-- One row for each code. An edited file replaces its earlier self; between two files, the fuller version stands.
CREATE OR REPLACE FUNCTION firesift.listed_places(of_kind text) RETURNS SETOF firesift.place_versions
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT ON (code COLLATE "C", registry) * FROM firesift.place_versions
    WHERE kind = of_kind AND load_id IN (SELECT max(load_id) FROM firesift.loads WHERE kind = of_kind GROUP BY source)
    ORDER BY code COLLATE "C", registry, population DESC NULLS LAST, ST_NPoints(geom) DESC, name, state, geom;
END;

-- What two lists' names for one town have in common: "St. Paul" and "Saint Paul", "Boise City" and "Boise", and either
-- half of "San Buenaventura (Ventura)".
CREATE OR REPLACE FUNCTION firesift.town_spellings(name text) RETURNS SETOF text
LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT regexp_replace(
        replace(replace(replace(half, 'saint', 'st'), 'mount', 'mt'), 'fort', 'ft'),
        ' (city|town) *$|[^a-z0-9]', '', 'g'
    )
    FROM string_to_table(translate(lower(name), 'áéíóúñ', 'aeioun'), '(') AS half;
END;

-- Lists place a large town far apart: the Census's point for San Francisco lies 55 km out to sea.
CREATE OR REPLACE FUNCTION firesift.same_town_within_m(population integer) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 15000 + 50 * sqrt(coalesce(population, 0));

-- Of a town's rows in several lists, the one that has its population stands. Two rows of one registry are two towns.
CREATE OR REPLACE FUNCTION firesift.rebuild_towns() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
BEGIN
    WITH listed AS MATERIALIZED (
        SELECT *, row_number() OVER (ORDER BY population DESC NULLS LAST, registry, code COLLATE "C") AS town_id
        FROM firesift.listed_places('towns')
    ),

    spelled AS MATERIALIZED (SELECT l.*, spelling FROM listed AS l, firesift.town_spellings(name) AS spelling),

    twins AS (
        SELECT lesser.town_id, lesser.registry,
            rank() OVER (PARTITION BY fuller.town_id, lesser.registry ORDER BY apart_m) AS nearness
        FROM spelled AS fuller JOIN spelled AS lesser USING (spelling),
            ST_DistanceSphere(fuller.geom, lesser.geom) AS apart_m
        WHERE fuller.town_id < lesser.town_id
            AND (fuller.registry = lesser.registry) IS NOT TRUE AND (fuller.state = lesser.state) IS NOT FALSE
            AND apart_m < firesift.same_town_within_m(fuller.population)
    )

    INSERT INTO firesift.towns (town_id, name, state, population, geom)
    SELECT town_id, name, state, population, geom FROM listed AS l
    WHERE NOT EXISTS (SELECT FROM twins AS t WHERE t.town_id = l.town_id AND (nearness = 1 OR t.registry IS NULL));
END $$;

CREATE OR REPLACE FUNCTION firesift.rebuild_places(of_kind text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    EXECUTE format('DELETE FROM firesift.%I', of_kind);
    CASE of_kind
        WHEN 'counties' THEN
            INSERT INTO firesift.counties (fips, name, state, geom)
            SELECT code, name, state, geom FROM firesift.listed_places(of_kind);
        WHEN 'towns' THEN
            PERFORM firesift.rebuild_towns();
        WHEN 'roads' THEN
            INSERT INTO firesift.roads (road_id, name, geom)
            SELECT row_number() OVER (ORDER BY code), name, geom FROM firesift.listed_places(of_kind);
        WHEN 'people' THEN
            INSERT INTO firesift.people (geoid, population, geom)
            SELECT code, population, geom FROM firesift.listed_places(of_kind);
        WHEN 'lands' THEN
            INSERT INTO firesift.lands (land_id, manager, geom)
            SELECT row_number() OVER (ORDER BY code), name, geom FROM firesift.listed_places(of_kind);
    END CASE;
    EXECUTE format('ANALYZE firesift.%I', of_kind);
    PERFORM firesift.take_lock('stream'), firesift.surroundings_changed();
END $$;

-- A place that has no code goes by its content. A county may come in several rows.
CREATE OR REPLACE FUNCTION firesift.merge_places(
    of_load bigint, OUT kept bigint, OUT added bigint, OUT updated bigint, OUT repaired bigint, OUT outside_conus bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off SET default_statistics_target = 20 AS $$
DECLARE
    of_kind constant text := (SELECT kind FROM firesift.loads WHERE load_id = of_load);
BEGIN
    DELETE FROM staged_places WHERE NOT geom && firesift.scope();
    GET DIAGNOSTICS outside_conus = ROW_COUNT;
    repaired := 0;
    IF of_kind IN ('counties', 'lands') THEN
        UPDATE staged_places SET geom = firesift.repaired(geom) WHERE NOT ST_IsValid(geom);
        GET DIAGNOSTICS repaired = ROW_COUNT;
        DELETE FROM staged_places WHERE ST_IsEmpty(geom);
        UPDATE staged_places AS s SET geom = ST_Multi(whole)
        FROM (
            SELECT code, ST_Union(geom) AS whole FROM staged_places
            WHERE code IN (SELECT code FROM staged_places GROUP BY code HAVING count(*) > 1) GROUP BY code
        ) AS parted
        WHERE s.code = parted.code;
    END IF;
    INSERT INTO firesift.place_versions (load_id, kind, position, registry, code, name, state, population, geom)
    SELECT
        of_load, kind, row_number() OVER (), registry, coalesce(code, md5(concat(name, state, geom))), name, state,
        population, CASE WHEN ST_Dimension(geom) > 0 THEN ST_Multi(geom) ELSE geom END
    FROM staged_places;
    GET DIAGNOSTICS kept = ROW_COUNT;
    ANALYZE firesift.place_versions (load_id, kind, code);

    SELECT count(*) FILTER (WHERE is_same IS NULL), count(*) FILTER (WHERE NOT is_same) INTO added, updated
    FROM (
        SELECT bool_or(
            arrived.geom = known.geom
            AND (arrived.name, arrived.population) IS NOT DISTINCT FROM (known.name, known.population)
        ) FILTER (WHERE known.code IS NOT NULL) AS is_same
        FROM firesift.place_versions AS arrived
        LEFT JOIN firesift.place_versions AS known
            ON (known.kind, known.code) = (of_kind, arrived.code) AND known.load_id <> of_load
                AND known.registry IS NOT DISTINCT FROM arrived.registry
        WHERE arrived.load_id = of_load GROUP BY arrived.position
    ) AS compared;
    PERFORM firesift.rebuild_places(of_kind);
END $$;
