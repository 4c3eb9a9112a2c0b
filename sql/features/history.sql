-- How often a place was hot before. Nothing here reads a label, a fire record or the future.

-- The 2 km cells that make up one of history's squares and the eight around it.
CREATE OR REPLACE FUNCTION firesift.history_cells(square bigint) RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT array_agg((2 * (square + step) + firesift.cell_number(east, north))::integer)
    FROM unnest(firesift.neighbours()) AS step, generate_series(0, 1) AS east, generate_series(0, 1) AS north;
END;

-- OFFSET 0 keeps this one index lookup for each cell, so that a pass reads little of the past.
CREATE OR REPLACE FUNCTION firesift.viirs_detections_at(of_cell integer, since timestamptz, until timestamptz)
RETURNS SETOF firesift.viirs_detections LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT * FROM firesift.viirs_detections WHERE cell = of_cell AND acquired_at BETWEEN since AND until OFFSET 0;
END;

-- How often squares were hot, by day or by night, for any VIIRS satellite.
CREATE OR REPLACE FUNCTION firesift.history(cell_m float8, cells integer[], since timestamptz, until timestamptz)
RETURNS TABLE (cell bigint, day integer, hot_month real, hot_years real, nights_years real)
LANGUAGE sql STABLE PARALLEL SAFE SET enable_nestloop = off COST 1000000
BEGIN ATOMIC
    WITH sightings AS (
        SELECT firesift.cell_of(d.x_m, d.y_m, cell_m) AS cell, firesift.day_number(d.acquired_at) AS day, d.is_day
        FROM unnest(cells) AS near,
            firesift.viirs_detections_at(near, since - firesift.days(upper(firesift.history_years())), until) AS d
        GROUP BY 1, 2, 3, d.satellite
    ),
    days AS MATERIALIZED (
        SELECT s.cell, s.day, count(*)::integer AS hot, (count(*) FILTER (WHERE NOT is_day))::integer AS nights
        FROM sightings AS s GROUP BY 1, 2
    ),
    summed AS (
        SELECT
            wanted.cell, d.day, bool_or(step = 0) AS is_own,
            sum(sum(hot)::integer) OVER month AS hot_month,
            sum(sum(hot)::integer) OVER years AS hot_years,
            sum(sum(nights)::integer) OVER years AS nights_years
        FROM (SELECT *, unnest(firesift.neighbours()) AS step FROM days) AS d
        JOIN (
            SELECT w.cell, max(w.day) AS last_day FROM days AS w WHERE w.day >= firesift.day_number(since) GROUP BY 1
        ) AS wanted ON wanted.cell = d.cell + step AND d.day <= wanted.last_day
        GROUP BY 1, 2
        -- The linter cannot parse a computed window frame.
        WINDOW
            place AS (PARTITION BY wanted.cell ORDER BY d.day),
            month AS (place RANGE BETWEEN upper(firesift.history_month()) - 1 PRECEDING -- noqa
                AND lower(firesift.history_month()) PRECEDING),
            years AS (place RANGE BETWEEN upper(firesift.history_years()) - 1 PRECEDING -- noqa
                AND lower(firesift.history_years()) PRECEDING)
    )
    SELECT s.cell, s.day, coalesce(s.hot_month, 0), coalesce(s.hot_years, 0), s.nights_years
    FROM summed AS s
    WHERE is_own AND s.day >= firesift.day_number(since);
END;

CREATE OR REPLACE FUNCTION firesift.refresh_history() RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off
SET parallel_tuple_cost = 0 AS $$
DECLARE
    site_m constant float8 := 500;
    area_m constant float8 := firesift.reach_m('history');
    fewest_days constant integer := 3;
    fewest_days_of_years constant integer := 30;
    written constant bigint := firesift.stage_waiting('history');
    cells constant integer[] := ARRAY(
        SELECT DISTINCT unnest(firesift.history_cells(square))
        FROM (SELECT DISTINCT firesift.cell_of(x_m, y_m, area_m) AS square FROM waiting) AS squares
    );
    since constant timestamptz := (SELECT min(acquired_at) FROM waiting);
    until constant timestamptz := (SELECT max(acquired_at) FROM waiting);
BEGIN
    CREATE TEMP TABLE pasts ON COMMIT DROP AS
    SELECT site_m AS cell_m, * FROM firesift.history(site_m, cells, since, until)
    UNION ALL SELECT area_m, * FROM firesift.history(area_m, cells, since, until);
    ANALYZE pasts (cell_m, cell, day);
    INSERT INTO firesift.history_store
    SELECT
        detection_id,
        firesift.rate(site.hot_month, month, fewest_days), firesift.rate(site.hot_years, years, fewest_days_of_years),
        CASE WHEN years >= fewest_days_of_years THEN firesift.rate(site.nights_years, site.hot_years, 1) END,
        firesift.rate(area.hot_month, month, fewest_days), firesift.rate(area.hot_years, years, fewest_days_of_years),
        CASE WHEN years >= fewest_days_of_years THEN firesift.rate(area.nights_years, area.hot_years, 1) END,
        years
    FROM waiting AS d
    LEFT JOIN pasts AS site ON (site.cell_m, site.cell, site.day) = (site_m, firesift.cell_of(x_m, y_m, site_m), d.day)
    LEFT JOIN pasts AS area ON (area.cell_m, area.cell, area.day) = (area_m, firesift.cell_of(x_m, y_m, area_m), d.day);
    DROP TABLE waiting, pasts;
    RETURN written;
END $$;
