-- Where and when the fire records are complete enough for "no perimeter here" to mean "not a wildfire".

-- The states within scope, or the rough outline while some are missing.
CREATE OR REPLACE FUNCTION firesift.country() RETURNS TABLE (state text, geom geometry)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH loaded AS (SELECT name, geom FROM firesift.region_parts WHERE kind = 'state')
    SELECT name, geom FROM loaded
    UNION ALL
    SELECT NULL, firesift.rough_outline() WHERE (SELECT count(DISTINCT name) FROM loaded) < 48;
END;

CREATE OR REPLACE FUNCTION firesift.overlap(one geometry, other geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_CollectionExtract(ST_Intersection(one, other), 3);

-- Judged from all stored perimeters of a year together, so that it does not matter which file brought which.
-- Twenty or more wildfires in one neighbourhood are taken for an agency's whole record of it.
CREATE OR REPLACE FUNCTION firesift.inferred_coverage()
RETURNS TABLE (covered_from timestamptz, covered_until timestamptz, geom geometry)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH wildfires AS MATERIALIZED (
        SELECT
            f.year, f.same_as, p.loaded_at, coalesce(f.discovered_at, p.mapped_at) AS dated_at,
            ST_Point(p.centre_x_m, p.centre_y_m, 5070) AS centre,
            firesift.cell_of(p.centre_x_m, p.centre_y_m, 50000) AS tile
        FROM firesift.perimeters AS p JOIN firesift.fires AS f USING (fire_id)
        WHERE NOT f.is_prescribed AND NOT p.has_stated_coverage AND p.geom && firesift.scope()
    ),
    tiles AS (
        SELECT
            year, count(DISTINCT same_as) AS fires, count(dated_at) AS dated, count(*) AS records,
            min(dated_at) AS first_at, max(dated_at) AS last_at, max(loaded_at) AS loaded_at,
            ST_Collect(centre) AS centres,
            ST_ClusterDBSCAN(ST_Point(min(ST_X(centre)), min(ST_Y(centre))), 500000, 1) OVER (PARTITION BY year) AS hood
        FROM wildfires
        GROUP BY year, tile
    ),
    hoods AS MATERIALIZED (
        SELECT
            -- Records that run from before March, or into December, stand for that whole end of the year.
            CASE
                WHEN 2 * sum(dated) > sum(records) AND min(first_at) > firesift.new_year(year) + interval '1440 hours'
                    THEN min(first_at)
                ELSE firesift.new_year(year)
            END AS covered_from,
            -- Mapping lags burning by weeks.
            least(
                CASE
                    WHEN 2 * sum(dated) > sum(records)
                        AND max(last_at) < firesift.new_year(year + 1) - interval '744 hours'
                        THEN max(last_at) - interval '336 hours'
                END,
                firesift.new_year(year + 1),
                date_trunc('day', max(loaded_at), 'UTC') - interval '720 hours'
            ) AS covered_until,
            ST_CollectionExtract(ST_Collect(centres), 1) AS centres,
            ST_Buffer(ST_ConvexHull(ST_Collect(centres)), 50000) AS hull
        FROM tiles
        GROUP BY year, hood
        HAVING sum(fires) >= 20
    )
    SELECT
        h.covered_from, h.covered_until,
        CASE WHEN ST_Covers(h.hull, c.geom) THEN c.geom ELSE firesift.overlap(c.geom, h.hull) END
    FROM hoods AS h,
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

CREATE OR REPLACE FUNCTION firesift.refresh_coverage() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
BEGIN
    DELETE FROM firesift.coverage WHERE stated_for IS NULL;
    DELETE FROM firesift.coverage_parts;

    WITH inferred AS MATERIALIZED (SELECT * FROM firesift.inferred_coverage()),
    shown AS (
        INSERT INTO firesift.coverage (covered_from, covered_until, geom)
        SELECT covered_from, covered_until, ST_Multi(ST_CollectionExtract(firesift.to_degrees(ST_Union(geom)), 3))
        FROM inferred GROUP BY covered_from, covered_until
    )
    INSERT INTO firesift.coverage_parts (during, geom)
    SELECT tstzrange(covered_from, covered_until), geom FROM inferred
    UNION ALL
    SELECT tstzrange(s.covered_from, s.covered_until), firesift.overlap(c.geom, area)
    FROM firesift.coverage AS s, firesift.to_albers(ST_Segmentize(s.geom, 0.1)) AS area, firesift.country() AS c
    WHERE s.stated_for IS NOT NULL AND ST_Intersects(c.geom, area);
END $$;
