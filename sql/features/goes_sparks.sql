-- A spark is a 4 km square that turns hot after an hour of cold. Many at once are cloud edges or noise, and many near
-- each other a day of planned burns.

-- A pixel can alter the count of sparks for this long: an hour in which it keeps one from being new, and an hour more.
CREATE OR REPLACE FUNCTION firesift.spark_reach() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '2 hours';

CREATE OR REPLACE FUNCTION firesift.goes_sparks(since timestamptz, until timestamptz)
RETURNS TABLE (satellite text, acquired_at timestamptz, x_m float8, y_m float8)
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT s.satellite, s.acquired_at, s.x_m, s.y_m
    FROM (
        SELECT
            g.satellite, g.acquired_at, min(g.x_m) AS x_m, min(g.y_m) AS y_m,
            count(*) OVER (square RANGE BETWEEN interval '1 hour' PRECEDING AND interval '1 minute' PRECEDING) AS before
        FROM firesift.goes_pixels AS g
        WHERE g.acquired_at BETWEEN since - firesift.spark_reach() AND until AND firesift.is_counted(confidence)
        GROUP BY firesift.cell_of(g.x_m, g.y_m, 4000), g.acquired_at, g.satellite
        WINDOW square AS (PARTITION BY firesift.cell_of(g.x_m, g.y_m, 4000) ORDER BY g.acquired_at)
    ) AS s
    WHERE before = 0;
END;

-- The sparks around each waiting pixel, by any satellite or by its own. They are in the temporary table sparks.
CREATE OR REPLACE FUNCTION firesift.sparks_around(cell_m float8, within interval, by_satellite boolean)
RETURNS TABLE (detection_id bigint, sparks real)
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT * FROM (
        SELECT detection_id, (count(*) FILTER (WHERE detection_id IS NULL) OVER recent)::real
        FROM (
            SELECT detection_id, satellite, acquired_at, firesift.cell_of(x_m, y_m, cell_m) AS cell FROM of_period
            UNION ALL
            SELECT NULL, satellite, acquired_at, firesift.cell_of(x_m, y_m, cell_m) + unnest(firesift.neighbours())
            FROM sparks
        ) AS both_kinds
        WINDOW recent AS (
            PARTITION BY cell, CASE WHEN by_satellite THEN satellite END ORDER BY acquired_at RANGE within PRECEDING
        )
    ) AS counted
    WHERE detection_id IS NOT NULL;
END $$;
