-- What GOES had seen around a pixel, up to that scan. Nothing here reads a label, a fire record or the future.
-- As in activity.sql, a neighbourhood is a square and the eight around it, and sums are of integers. Both satellites
-- count, because heat that two of them see from different sides is no reflection.

-- The two satellites' scans of one moment begin within this of each other.
CREATE OR REPLACE FUNCTION firesift.scan_length() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '2 minutes';

-- This scan, the last quarter of an hour, hour and three hours, and the day before those.
CREATE OR REPLACE FUNCTION firesift.goes_heat(cell_m float8, cells integer[], since timestamptz, until timestamptz)
RETURNS TABLE (
    cell bigint, acquired_at timestamptz, pixels_scan real, frp_scan real, pixels_15min real, frp_15min real,
    pixels_hour real, frp_hour real, good_hour real, paired_hour real, pixels_3h real, pixels_earlier real
) LANGUAGE sql STABLE PARALLEL SAFE SET enable_nestloop = off COST 1000000
BEGIN ATOMIC
    WITH scans AS MATERIALIZED (
        SELECT
            firesift.cell_of(p.x_m, p.y_m, cell_m) AS cell, p.acquired_at, sum(counted)::integer AS pixels,
            sum(counted * firesift.goes_power(frp, confidence)::integer)::integer AS frp,
            (count(*) FILTER (WHERE confidence = 3))::integer AS good,
            sum(counted * (slot = 'GOES-West')::integer)::integer AS western
        FROM unnest(cells) AS near, firesift.goes_pixels_at(near, since - interval '27 hours', until) AS p
        JOIN firesift.sensors USING (satellite),
            LATERAL (SELECT firesift.is_counted(confidence)::integer AS counted) AS c
        GROUP BY 1, 2
    ),
    summed AS (
        SELECT
            wanted.cell, s.acquired_at, bool_or(step = 0) AS is_own,
            sum(sum(pixels)::integer) OVER scan AS pixels_scan, sum(sum(frp)::integer) OVER scan AS frp_scan,
            sum(sum(pixels)::integer) OVER quarter AS pixels_15min, sum(sum(frp)::integer) OVER quarter AS frp_15min,
            sum(sum(pixels)::integer) OVER hour AS pixels_hour, sum(sum(frp)::integer) OVER hour AS frp_hour,
            sum(sum(good)::integer) OVER hour AS good, sum(sum(western)::integer) OVER hour AS western,
            sum(sum(pixels)::integer) OVER hours AS pixels_3h, sum(sum(pixels)::integer) OVER day AS pixels_27h
        FROM (SELECT *, unnest(firesift.neighbours()) AS step FROM scans) AS s
        JOIN (
            SELECT w.cell, max(w.acquired_at) AS last_at FROM scans AS w WHERE w.acquired_at >= since GROUP BY 1
        ) AS wanted ON wanted.cell = s.cell + step AND s.acquired_at <= wanted.last_at
        GROUP BY 1, 2
        WINDOW
            place AS (PARTITION BY wanted.cell ORDER BY s.acquired_at),
            scan AS (place RANGE firesift.scan_length() PRECEDING), -- noqa
            quarter AS (place RANGE interval '15 minutes' PRECEDING),
            hour AS (place RANGE interval '1 hour' PRECEDING),
            hours AS (place RANGE interval '3 hours' PRECEDING),
            day AS (place RANGE interval '27 hours' PRECEDING)
    )
    SELECT
        s.cell, s.acquired_at, s.pixels_scan, s.frp_scan, s.pixels_15min, s.frp_15min, s.pixels_hour, s.frp_hour,
        good::real / nullif(s.pixels_hour, 0), least(western, s.pixels_hour - western),
        s.pixels_3h, pixels_27h - s.pixels_3h
    FROM summed AS s
    WHERE is_own AND s.acquired_at >= since;
END;

-- On how many earlier days each 2 km cell was hot, added up over a neighbourhood.
CREATE OR REPLACE FUNCTION firesift.goes_past(cell_m float8, cells integer[], since timestamptz, until timestamptz)
RETURNS TABLE (cell bigint, day date, hot_week real, hot_month real)
LANGUAGE sql STABLE PARALLEL SAFE SET enable_nestloop = off COST 1000000
BEGIN ATOMIC
    WITH days AS MATERIALIZED (
        SELECT ST_X(centre) AS x_m, ST_Y(centre) AS y_m, hot.day, hot.counted
        FROM unnest(cells) AS near,
            LATERAL (
                SELECT
                    firesift.severity_day(acquired_at) AS day,
                    bool_or(firesift.is_counted(confidence))::integer AS counted
                FROM firesift.goes_pixels_at(near, since - firesift.reach('goes_activity'), until) GROUP BY 1
            ) AS hot,
            LATERAL (SELECT firesift.centre_of(near, 2000) AS centre) AS placed
    )
    SELECT s.cell, s.day, coalesce(s.hot_week, 0), coalesce(s.hot_month, 0)
    FROM (
        SELECT
            firesift.cell_of(x_m, y_m, cell_m) + step AS cell, d.day, bool_or(step = 0) AS is_own,
            sum(sum(counted)::integer) OVER week AS hot_week, sum(sum(counted)::integer) OVER month AS hot_month
        FROM days AS d, unnest(firesift.neighbours()) AS step
        GROUP BY 1, 2
        WINDOW
            place AS (PARTITION BY firesift.cell_of(x_m, y_m, cell_m) + step ORDER BY d.day),
            week AS (place RANGE BETWEEN firesift.days(7) PRECEDING AND firesift.days(1) PRECEDING), -- noqa
            month AS (place RANGE BETWEEN firesift.reach('goes_activity') - firesift.days(1) PRECEDING -- noqa
                AND firesift.days(1) PRECEDING)
    ) AS s
    WHERE is_own AND s.day >= firesift.severity_day(since);
END;

-- Of the waiting pixels between two moments.
CREATE OR REPLACE FUNCTION firesift.write_goes_activity(since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off SET plan_cache_mode = force_custom_plan
SET parallel_tuple_cost = 0 SET enable_mergejoin = off AS $$
DECLARE
    near_m constant float8 := 2000;
    around_m constant float8 := firesift.reach_m('goes_activity');
    everywhere_m constant float8 := 1e7;
    cells constant integer[] := ARRAY(
        SELECT DISTINCT unnest(firesift.history_cells(square))
        FROM (
            SELECT DISTINCT firesift.cell_of(x_m, y_m, around_m) AS square FROM waiting
            WHERE acquired_at BETWEEN since AND until
        ) AS squares
    );
BEGIN
    CREATE TEMP TABLE heat ON COMMIT DROP AS
    SELECT near_m AS cell_m, * FROM firesift.goes_heat(near_m, cells, since, until)
    UNION ALL SELECT around_m, * FROM firesift.goes_heat(around_m, cells, since, until);
    CREATE TEMP TABLE past ON COMMIT DROP AS
    SELECT near_m AS cell_m, * FROM firesift.goes_past(near_m, cells, since, until)
    UNION ALL SELECT around_m, * FROM firesift.goes_past(around_m, cells, since, until);
    CREATE TEMP TABLE sparks ON COMMIT DROP AS SELECT * FROM firesift.goes_sparks(since, until);
    CREATE TEMP TABLE of_period ON COMMIT DROP AS SELECT * FROM waiting WHERE acquired_at BETWEEN since AND until;
    ANALYZE of_period (acquired_at), heat (cell_m, cell, acquired_at), past (cell_m, cell, day);

    INSERT INTO firesift.goes_store
    SELECT
        detection_id,
        near.pixels_scan, near.frp_scan, near.pixels_15min, near.frp_15min, near.pixels_hour, near.frp_hour,
        near.good_hour, near.paired_hour, near.pixels_3h, near.pixels_earlier, site.hot_week, site.hot_month,
        around.pixels_scan, around.frp_scan, around.pixels_15min, around.frp_15min, around.pixels_hour, around.frp_hour,
        around.good_hour, around.paired_hour, around.pixels_3h, around.pixels_earlier, area.hot_week, area.hot_month,
        scan.sparks, quarter.sparks, region.sparks, district.sparks
    FROM (
        SELECT
            detection_id, acquired_at, firesift.severity_day(acquired_at) AS day,
            firesift.cell_of(x_m, y_m, near_m) AS near_cell, firesift.cell_of(x_m, y_m, around_m) AS around_cell
        FROM of_period
    ) AS p
    JOIN firesift.sparks_around(everywhere_m, '0', true) AS scan USING (detection_id)
    JOIN firesift.sparks_around(300000, '15 minutes', true) AS quarter USING (detection_id)
    JOIN firesift.sparks_around(300000, '1 hour', false) AS region USING (detection_id)
    JOIN firesift.sparks_around(20000, '1 hour', false) AS district USING (detection_id)
    LEFT JOIN heat AS near ON (near.cell_m, near.cell, near.acquired_at) = (near_m, near_cell, p.acquired_at)
    LEFT JOIN heat AS around ON (around.cell_m, around.cell, around.acquired_at) = (around_m, around_cell, p.acquired_at)
    LEFT JOIN past AS site ON (site.cell_m, site.cell, site.day) = (near_m, near_cell, p.day)
    LEFT JOIN past AS area ON (area.cell_m, area.cell, area.day) = (around_m, around_cell, p.day);
    DROP TABLE heat, past, sparks, of_period;
END $$;

CREATE OR REPLACE FUNCTION firesift.refresh_goes_activity() RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    reach constant interval := firesift.reach('goes_activity');
    written bigint;
    period tstzrange;
BEGIN
    CREATE TEMP TABLE waiting ON COMMIT DROP AS
    SELECT detection_id, satellite, acquired_at, x_m, y_m FROM firesift.goes_pixels_in(firesift.pending('goes_activity'));
    GET DIAGNOSTICS written = ROW_COUNT;
    ANALYZE waiting (acquired_at);
    FOREACH period IN ARRAY ARRAY(
        SELECT unnest(range_agg(tstzrange(acquired_at - reach, acquired_at, '[]')))
        FROM (SELECT DISTINCT acquired_at FROM waiting) AS minutes
    ) LOOP
        PERFORM firesift.write_goes_activity(lower(period) + reach, upper(period));
    END LOOP;
    PERFORM firesift.mark_done('goes_activity');
    DROP TABLE waiting;
    RETURN written;
END $$;
