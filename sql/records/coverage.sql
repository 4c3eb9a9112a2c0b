-- Where and when the fire records are complete enough for "no perimeter here" to mean "not a wildfire".

CREATE OR REPLACE FUNCTION firesift.overlap(one geometry, other geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_CollectionExtract(ST_Intersection(one, other), 3);

-- Mapping lags burning by weeks, so the latest days are never covered.
CREATE OR REPLACE FUNCTION firesift.mapping_lag() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.days(30);

-- Judged from all stored perimeters of a year together, so that it does not matter which file brought which.
-- Twenty or more wildfires in one neighbourhood are taken for an agency's whole record of it.
CREATE OR REPLACE FUNCTION firesift.inferred_coverage(years integer[])
RETURNS TABLE (year integer, covered_from timestamptz, covered_until timestamptz, geom geometry)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH wildfires AS MATERIALIZED (
        SELECT
            f.year, f.same_as, p.loaded_at, coalesce(f.discovered_at, p.mapped_at) AS dated_at,
            ST_Point(p.centre_x_m, p.centre_y_m, 5070) AS centre,
            firesift.cell_of(p.centre_x_m, p.centre_y_m, 50000) AS tile
        FROM firesift.perimeters AS p JOIN firesift.fires AS f USING (fire_id)
        WHERE f.year = ANY (years) AND NOT f.is_prescribed AND NOT p.has_stated_coverage AND p.geom && firesift.scope()
            AND p.set_aside IS DISTINCT FROM 'oversized'
    ),
    tiles AS (
        SELECT
            year, count(DISTINCT same_as) AS fires, count(dated_at) AS dated, count(*) AS records,
            min(dated_at) AS first_at, max(dated_at) AS last_at, max(loaded_at) AS loaded_at,
            ST_Collect(centre) AS centres,
            ST_ClusterDBSCAN(ST_Point(min(ST_X(centre)), min(ST_Y(centre))), 500000, 1)
                OVER (PARTITION BY year) AS neighbourhood
        FROM wildfires
        GROUP BY year, tile
    ),
    neighbourhoods AS MATERIALIZED (
        SELECT
            year,
            -- Records that run from before March, or into December, stand for that whole end of the year.
            CASE
                WHEN 2 * sum(dated) > sum(records) AND min(first_at) > firesift.new_year(year) + firesift.days(60)
                    THEN min(first_at)
                ELSE firesift.new_year(year)
            END AS covered_from,
            least(
                CASE
                    WHEN 2 * sum(dated) > sum(records)
                        AND max(last_at) < firesift.new_year(year + 1) - firesift.days(31)
                        THEN max(last_at) - firesift.days(14)
                END,
                firesift.new_year(year + 1),
                date_trunc('day', max(loaded_at), 'UTC') - firesift.mapping_lag()
            ) AS covered_until,
            ST_CollectionExtract(ST_Collect(centres), 1) AS centres,
            ST_Buffer(ST_ConvexHull(ST_Collect(centres)), 50000) AS hull
        FROM tiles
        GROUP BY year, neighbourhood
        HAVING sum(fires) >= 20
    )
    SELECT
        h.year, h.covered_from, h.covered_until,
        CASE WHEN ST_Covers(h.hull, c.geom) THEN c.geom ELSE firesift.overlap(c.geom, h.hull) END
    FROM neighbourhoods AS h,
        LATERAL (
            -- One state's records say nothing about the edge of its neighbour.
            SELECT unnest(array_agg(c.geom)) AS geom
            FROM firesift.country() AS c
            GROUP BY c.state
            HAVING c.state IS NULL
                OR bool_and(ST_Covers(h.hull, c.geom))
                OR sum(ST_NumGeometries(ST_ClipByBox2D(h.centres, c.geom))) >= 3
                    AND bool_or(ST_Intersects(c.geom, h.centres))
        ) AS c
    WHERE h.covered_from < h.covered_until AND ST_Intersects(c.geom, h.hull);
END;

CREATE OR REPLACE VIEW firesift.standing_statements AS
SELECT DISTINCT ON (stated_for) stated_for, during, geom
FROM firesift.coverage_statements WHERE NOT isempty(during)
ORDER BY stated_for, statement_id DESC;

COMMENT ON VIEW firesift.standing_statements IS 'Internal: the latest statement of coverage under each name.';

CREATE OR REPLACE FUNCTION firesift.state_coverage(of_load bigint, name text, period tstzrange, area geometry)
RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    area := ST_Multi(coalesce(area, firesift.scope()));
    IF NOT EXISTS (
        SELECT FROM firesift.coverage_statements
        WHERE (load_id, stated_for, during) = (of_load, name, period) AND geom = area
            AND (isempty(period) OR (stated_for, during, geom) IN (TABLE firesift.standing_statements))
    ) THEN
        INSERT INTO firesift.coverage_statements (load_id, stated_for, during, geom)
        VALUES (of_load, name, period, area);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION firesift.statements_differ() RETURNS boolean
LANGUAGE sql STABLE
RETURN ARRAY(SELECT (stated_for, during, geom)::text FROM firesift.standing_statements ORDER BY stated_for) <> ARRAY(
    SELECT (stated_for, tstzrange(covered_from, covered_until), geom)::text FROM firesift.coverage
    WHERE stated_for IS NOT NULL ORDER BY stated_for
);

-- Inferred coverage is kept by year, and stated coverage as year 0.
CREATE OR REPLACE FUNCTION firesift.years_on_record() RETURNS integer[]
LANGUAGE sql STABLE
RETURN 0 || ARRAY(
    SELECT year FROM firesift.fires
    UNION
    SELECT firesift.utc_year(covered_from) FROM firesift.coverage
);

CREATE OR REPLACE FUNCTION firesift.rebuild_coverage(years integer[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
BEGIN
    DELETE FROM firesift.coverage
    WHERE CASE WHEN stated_for IS NULL THEN firesift.utc_year(covered_from) ELSE 0 END = ANY (years);
    DELETE FROM firesift.coverage_parts WHERE year = ANY (years);

    WITH inferred AS MATERIALIZED (SELECT * FROM firesift.inferred_coverage(years)),
    stated AS MATERIALIZED (SELECT * FROM firesift.standing_statements WHERE 0 = ANY (years)),
    shown AS (
        INSERT INTO firesift.coverage (stated_for, covered_from, covered_until, geom)
        SELECT NULL, covered_from, covered_until, ST_Multi(ST_CollectionExtract(firesift.to_degrees(ST_Union(geom)), 3))
        FROM inferred GROUP BY covered_from, covered_until
        UNION ALL
        SELECT stated_for, lower(during), upper(during), geom FROM stated
    )
    INSERT INTO firesift.coverage_parts (year, during, geom)
    SELECT year, tstzrange(covered_from, covered_until), geom FROM inferred
    UNION ALL
    SELECT 0, s.during, firesift.overlap(c.geom, area)
    FROM stated AS s, firesift.to_albers(ST_Segmentize(s.geom, 0.1)) AS area, firesift.country() AS c
    WHERE ST_Intersects(c.geom, area);
    ANALYZE firesift.coverage_parts;
END $$;
