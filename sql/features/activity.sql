-- What was burning around a detection, and in the week before. Nothing here reads a label, a fire record or the future.
--
-- A neighbourhood is the detection's square and the eight around it. Each square's totals are spread to its neighbours,
-- and a window then adds them up along time. Sums are of integers, so that they are exact in any order and PostgreSQL
-- can slide them.

CREATE OR REPLACE FUNCTION firesift.pass_length() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '30 minutes';

-- This pass, the day before it and the week before it. Each satellite counts only its own detections, so a second
-- satellite doubles nothing. A site is a 4 km square that is hot on a pass. The cost makes PostgreSQL give each scale
-- a worker, and hash joins suit it at any size.
CREATE OR REPLACE FUNCTION firesift.activity(cell_m float8, since timestamptz, until timestamptz, satellites text[])
RETURNS TABLE (
    satellite text, cell bigint, acquired_at timestamptz, pixels_now real, frp_now real, sites_now real,
    pixels_day real, pixels_week real, frp_week real, sites_week real, nights_week real
) LANGUAGE sql STABLE PARALLEL SAFE SET enable_nestloop = off COST 1000000
BEGIN ATOMIC
    WITH sites AS (
        SELECT
            d.satellite, firesift.cell_of(d.x_m, d.y_m, cell_m) AS cell, d.acquired_at, count(*)::integer AS pixels,
            sum((d.frp * 10)::integer)::integer AS frp, bool_or(NOT d.is_day)::integer AS night
        FROM firesift.detections AS d
        WHERE d.acquired_at BETWEEN since - firesift.reach('activity') AND until
            AND d.satellite = ANY (satellites) AND d.cell IS NOT NULL
        GROUP BY 1, 2, 3, firesift.cell_of(d.x_m, d.y_m, 4000)
    ),
    passes AS MATERIALIZED (
        SELECT
            s.satellite, s.cell, s.acquired_at, sum(pixels)::integer AS pixels, sum(frp)::integer AS frp,
            count(*)::integer AS sites, sum(night)::integer AS nights
        FROM sites AS s GROUP BY 1, 2, 3
    ),
    spread AS (
        SELECT p.*, step = 0 AS is_own, p.cell + step AS target
        FROM (SELECT *, unnest(firesift.neighbours()) AS step FROM passes) AS p
        JOIN (
            SELECT q.cell, min(q.acquired_at) - firesift.reach('activity') AS first_at, max(q.acquired_at) AS last_at
            FROM passes AS q WHERE q.acquired_at >= since GROUP BY q.cell
        ) AS wanted ON wanted.cell = p.cell + step AND p.acquired_at BETWEEN wanted.first_at AND wanted.last_at
    ),
    summed AS (
        SELECT
            s.satellite, target, s.acquired_at, bool_or(is_own) AS is_own,
            sum(sum(pixels)::integer) OVER now AS pixels_now,
            sum(sum(frp)::integer) OVER now AS frp_now,
            sum(sum(sites)::integer) OVER now AS sites_now,
            sum(sum(pixels)::integer) OVER day AS pixels_day,
            sum(sum(pixels)::integer) OVER week AS pixels_week,
            sum(sum(frp)::integer) OVER week AS frp_week,
            sum(sum(sites)::integer) OVER week AS sites_week,
            sum(sum(nights)::integer) OVER week AS nights_week
        FROM spread AS s
        GROUP BY target, s.satellite, s.acquired_at
        WINDOW
            place AS (PARTITION BY target, s.satellite ORDER BY s.acquired_at),
            now AS (place RANGE firesift.pass_length() PRECEDING), -- noqa
            -- 26 hours, because the same overpass comes up to an orbit earlier or later each day.
            day AS (place RANGE interval '26 hours' PRECEDING),
            week AS (place RANGE firesift.reach('activity') PRECEDING) -- noqa
    )
    SELECT
        s.satellite, target, s.acquired_at, s.pixels_now, s.frp_now / 10.0::float8, s.sites_now,
        s.pixels_day - s.pixels_now,
        s.pixels_week - s.pixels_now, (s.frp_week - s.frp_now) / 10.0::float8, s.sites_week - s.sites_now, s.nights_week
    FROM summed AS s
    WHERE is_own AND s.acquired_at >= since;
END;

-- Of the waiting detections between two moments. A merge join would match by minute, which a whole pass shares.
CREATE OR REPLACE FUNCTION firesift.write_activity(since timestamptz, until timestamptz, satellites text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off SET plan_cache_mode = force_custom_plan
SET parallel_tuple_cost = 0 SET enable_mergejoin = off AS $$
DECLARE
    district_m constant float8 := 33000;
    wide_m constant float8 := firesift.reach_m('activity');
BEGIN
    -- One statement, so that PostgreSQL can give each scale to a worker of its own.
    CREATE TEMP TABLE scales ON COMMIT DROP AS
    SELECT 'near' AS scale, * FROM firesift.activity(1000, since, until, satellites)
    UNION ALL SELECT 'around', * FROM firesift.activity(4000, since, until, satellites)
    UNION ALL SELECT 'district', * FROM firesift.activity(district_m, since, until, satellites)
    UNION ALL SELECT 'region', * FROM firesift.activity(100000, since, until, satellites)
    UNION ALL SELECT 'wide', * FROM firesift.activity(wide_m, since, until, satellites);
    ANALYZE scales (scale, cell, acquired_at);

    INSERT INTO firesift.activity_store
    SELECT
        d.detection_id,
        near.pixels_now, near.frp_now, CASE WHEN near.pixels_day + yesterday > 0 THEN near.pixels_day END,
        firesift.rate(near.pixels_week, week, 1), firesift.rate(near.frp_week, near.pixels_week, 1),
        near.nights_week / (near.sites_week + near.sites_now),
        around.pixels_now, around.frp_now, CASE WHEN around.pixels_day + yesterday > 0 THEN around.pixels_day END,
        firesift.rate(around.pixels_week, week, 1), firesift.rate(around.frp_week, around.pixels_week, 1),
        around.nights_week / (around.sites_week + around.sites_now),
        region.pixels_now, region.frp_now / region.pixels_now, region.pixels_now / region.sites_now,
        firesift.rate(region.sites_week, week, 1), firesift.rate(region.pixels_week, region.sites_week, 1),
        firesift.rate(region.frp_week, region.pixels_week, 1),
        region.nights_week / (region.sites_week + region.sites_now),
        wide.pixels_now, wide.frp_now / wide.pixels_now, wide.pixels_now / wide.sites_now,
        firesift.rate(wide.sites_week, week, 1), firesift.rate(wide.pixels_week, wide.sites_week, 1),
        firesift.rate(wide.frp_week, wide.pixels_week, 1), wide.nights_week / (wide.sites_week + wide.sites_now),
        district.pixels_now, district.frp_now / district.pixels_now, district.pixels_now / district.sites_now,
        firesift.rate(district.sites_week, week, 1), firesift.rate(district.pixels_week, district.sites_week, 1),
        firesift.rate(district.frp_week, district.pixels_week, 1),
        district.nights_week / (district.sites_week + district.sites_now)
    FROM waiting AS d
    LEFT JOIN scales AS near ON (near.scale, near.cell, near.satellite, near.acquired_at)
        = ('near', firesift.cell_of(x_m, y_m, 1000), d.satellite, d.acquired_at)
    LEFT JOIN scales AS around ON (around.scale, around.cell, around.satellite, around.acquired_at)
        = ('around', firesift.cell_of(x_m, y_m, 4000), d.satellite, d.acquired_at)
    LEFT JOIN scales AS district ON (district.scale, district.cell, district.satellite, district.acquired_at)
        = ('district', firesift.cell_of(x_m, y_m, district_m), d.satellite, d.acquired_at)
    LEFT JOIN scales AS region ON (region.scale, region.cell, region.satellite, region.acquired_at)
        = ('region', firesift.cell_of(x_m, y_m, 100000), d.satellite, d.acquired_at)
    LEFT JOIN scales AS wide ON (wide.scale, wide.cell, wide.satellite, wide.acquired_at)
        = ('wide', firesift.cell_of(x_m, y_m, wide_m), d.satellite, d.acquired_at)
    WHERE d.acquired_at BETWEEN since AND until;
    DROP TABLE scales;
END $$;

CREATE OR REPLACE FUNCTION firesift.refresh_activity() RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    reach constant interval := firesift.reach('activity');
    written constant bigint := firesift.stage_waiting('activity');
    satellites constant text[] := ARRAY(SELECT DISTINCT satellite FROM waiting);
    period tstzrange;
BEGIN
    -- An old file and today's pass are worked out apart, without the time between them.
    FOREACH period IN ARRAY ARRAY(
        SELECT unnest(range_agg(tstzrange(acquired_at - reach, acquired_at, '[]')))
        FROM (SELECT DISTINCT acquired_at FROM waiting) AS minutes
    ) LOOP
        PERFORM firesift.write_activity(lower(period) + reach, upper(period), satellites);
    END LOOP;
    DROP TABLE waiting;
    RETURN written;
END $$;
