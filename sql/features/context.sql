-- What was burning around a detection, and before it. Nothing here reads a label, a fire record or the future.
--
-- A neighbourhood is the detection's square and the eight around it. Each square's totals are handed to its
-- neighbours, and a window then adds them up along time. Sums are of integers, so that they are exact in any order and
-- PostgreSQL can slide them.

CREATE OR REPLACE FUNCTION firesift.neighbours() RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY[-100001, -100000, -99999, -1, 0, 1, 99999, 100000, 100001];

CREATE OR REPLACE FUNCTION firesift.day_number(moment timestamptz) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (moment AT TIME ZONE 'UTC')::date - date '2000-01-01';

CREATE OR REPLACE FUNCTION firesift.tile_of(latitude float8, longitude float8) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN floor(latitude)::integer * 1000 - floor(longitude)::integer;

CREATE OR REPLACE VIEW firesift.viirs_detections AS
SELECT detection_id, acquired_at, satellite, latitude, longitude, x_m, y_m, frp, is_day, cell
FROM firesift.detections
WHERE cell IS NOT NULL AND firesift.is_viirs(satellite);

-- This pass, the day before it and the week before it. Each satellite counts only its own detections, so a second
-- satellite doubles nothing. A site is a 4 km square that is hot on a pass.
CREATE OR REPLACE FUNCTION firesift.activity(cell_m float8, since timestamptz, until timestamptz)
RETURNS TABLE (
    satellite text, cell bigint, acquired_at timestamptz, pixels_now real, frp_now real, sites_now real,
    pixels_day real, pixels_week real, frp_week real, sites_week real, nights_week real
) LANGUAGE sql STABLE PARALLEL SAFE SET enable_nestloop = off COST 1000000
BEGIN ATOMIC
    WITH sites AS (
        SELECT
            d.satellite, firesift.cell_of(d.x_m, d.y_m, cell_m) AS cell, d.acquired_at, count(*)::integer AS pixels,
            sum((d.frp * 10)::integer)::integer AS frp, bool_or(NOT d.is_day)::integer AS night
        FROM firesift.viirs_detections AS d
        WHERE d.acquired_at BETWEEN since - interval '168 hours' AND until
        GROUP BY 1, 2, 3, firesift.cell_of(d.x_m, d.y_m, 4000)
    ),
    passes AS MATERIALIZED (
        SELECT
            s.satellite, s.cell, s.acquired_at, sum(pixels)::integer AS pixels, sum(frp)::integer AS frp,
            count(*)::integer AS sites, sum(night)::integer AS nights
        FROM sites AS s GROUP BY 1, 2, 3
    ),
    handed AS (
        SELECT p.*, step = 0 AS is_own, p.cell + step AS target
        FROM (SELECT *, unnest(firesift.neighbours()) AS step FROM passes) AS p
        JOIN (
            SELECT q.cell, min(q.acquired_at) - interval '168 hours' AS first_at, max(q.acquired_at) AS last_at
            FROM passes AS q WHERE q.acquired_at >= since GROUP BY q.cell
        ) AS wanted ON wanted.cell = p.cell + step AND p.acquired_at BETWEEN wanted.first_at AND wanted.last_at
    ),
    summed AS (
        SELECT
            h.satellite, target, h.acquired_at, bool_or(is_own) AS is_own,
            sum(sum(pixels)::integer) OVER now AS pixels_now,
            sum(sum(frp)::integer) OVER now AS frp_now,
            sum(sum(sites)::integer) OVER now AS sites_now,
            sum(sum(pixels)::integer) OVER day AS pixels_day,
            sum(sum(pixels)::integer) OVER week AS pixels_week,
            sum(sum(frp)::integer) OVER week AS frp_week,
            sum(sum(sites)::integer) OVER week AS sites_week,
            sum(sum(nights)::integer) OVER week AS nights_week
        FROM handed AS h
        GROUP BY target, h.satellite, h.acquired_at
        WINDOW
            place AS (PARTITION BY target, h.satellite ORDER BY h.acquired_at),
            now AS (place RANGE interval '30 minutes' PRECEDING),
            -- 26 hours, because the same overpass comes up to an orbit earlier or later each day.
            day AS (place RANGE interval '26 hours' PRECEDING),
            week AS (place RANGE interval '168 hours' PRECEDING)
    )
    SELECT
        s.satellite, target, s.acquired_at, s.pixels_now, s.frp_now / 10.0::float8, s.sites_now,
        s.pixels_day - s.pixels_now,
        s.pixels_week - s.pixels_now, (s.frp_week - s.frp_now) / 10.0::float8, s.sites_week - s.sites_now, s.nights_week
    FROM summed AS s
    WHERE is_own AND s.acquired_at >= since;
END;

-- The 2 km cells within a 12 km neighbourhood of the period's detections, so that one pass reads little of the past.
CREATE OR REPLACE FUNCTION firesift.cells_around(since timestamptz, until timestamptz) RETURNS SETOF integer
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT (2 * square + unnest(ARRAY[0, 1, 100000, 100001]))::integer
    FROM (
        SELECT DISTINCT own + unnest(firesift.neighbours()) AS square
        FROM (
            SELECT DISTINCT firesift.cell_of(x_m, y_m, 4000) AS own FROM firesift.viirs_detections
            WHERE acquired_at BETWEEN date_trunc('day', since, 'UTC') AND until
        ) AS hot
    ) AS squares;
END;

-- How often squares were hot, by day or by night, for any VIIRS satellite. The last days are left out: they may be this
-- very fire. Two years, so that last year's file still gives a history months after it ends.
CREATE OR REPLACE FUNCTION firesift.history(cell_m float8, since timestamptz, until timestamptz)
RETURNS TABLE (cell bigint, day integer, hot_month real, hot_years real, nights_years real)
LANGUAGE sql STABLE PARALLEL SAFE SET enable_nestloop = off COST 1000000
BEGIN ATOMIC
    WITH sightings AS (
        SELECT firesift.cell_of(d.x_m, d.y_m, cell_m) AS cell, firesift.day_number(d.acquired_at) AS day, d.is_day
        FROM firesift.cells_around(since, until) AS near, LATERAL (
            SELECT * FROM firesift.viirs_detections AS d
            WHERE d.cell = near AND d.acquired_at BETWEEN since - interval '17544 hours' AND until OFFSET 0
        ) AS d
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
        WINDOW
            place AS (PARTITION BY wanted.cell ORDER BY d.day),
            month AS (place RANGE BETWEEN 30 PRECEDING AND 4 PRECEDING),
            years AS (place RANGE BETWEEN 730 PRECEDING AND 15 PRECEDING)
    )
    SELECT s.cell, s.day, coalesce(s.hot_month, 0), coalesce(s.hot_years, 0), s.nights_years
    FROM summed AS s
    WHERE is_own AND s.day >= firesift.day_number(since);
END;

CREATE OR REPLACE FUNCTION firesift.refresh_hot_tiles(since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql SET timezone = 'UTC' SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    DELETE FROM firesift.hot_tiles WHERE day BETWEEN since::date AND until::date;
    INSERT INTO firesift.hot_tiles (day, tile, satellite)
    SELECT DISTINCT acquired_at::date, firesift.tile_of(latitude, longitude), satellite
    FROM firesift.viirs_detections WHERE acquired_at >= since::date AND acquired_at < until::date + 1;
END $$;

-- On how many earlier days the stored data watched each one-degree tile, so that "no data" is not read as "no heat".
-- A satellite watched a tile on a day if it reported anything, and its reports of that week span the tile.
CREATE OR REPLACE FUNCTION firesift.watched(since timestamptz, until timestamptz)
RETURNS TABLE (tile integer, day integer, satellite text, yesterday real, week real, month real, years real)
LANGUAGE sql STABLE PARALLEL SAFE SET enable_nestloop = off COST 1000000
BEGIN ATOMIC
    WITH seen AS MATERIALIZED (
        SELECT t.tile, t.day - date '2000-01-01' AS day, t.satellite, t.tile / 1000 AS south, -(t.tile % 1000) AS west
        FROM firesift.hot_tiles AS t
        WHERE t.day BETWEEN (since AT TIME ZONE 'UTC')::date - 737 AND (until AT TIME ZONE 'UTC')::date
    ),
    spans AS MATERIALIZED (
        SELECT
            s.satellite, s.day, min(min(south)) OVER w AS south, max(max(south)) OVER w AS north,
            min(min(west)) OVER w AS west, max(max(west)) OVER w AS east
        FROM seen AS s
        GROUP BY 1, 2
        WINDOW w AS (PARTITION BY s.satellite ORDER BY s.day RANGE 6 PRECEDING)
    ),
    covered AS (
        SELECT firesift.tile_of(south, west) AS tile, c.day, c.satellite
        FROM (
            SELECT r.day, r.satellite, south, generate_series(west, east) AS west
            FROM (SELECT s.day, s.satellite, generate_series(south, north) AS south, west, east FROM spans AS s) AS r
        ) AS c
    ),
    counted AS (
        SELECT
            c.tile, c.day, c.satellite,
            count(*) OVER (own RANGE BETWEEN 1 PRECEDING AND 1 PRECEDING) AS yesterday,
            count(*) OVER (own RANGE BETWEEN 7 PRECEDING AND 1 PRECEDING) AS week,
            count(*) OVER (anyone RANGE BETWEEN 30 PRECEDING AND 4 PRECEDING) AS month,
            count(*) OVER (anyone RANGE BETWEEN 730 PRECEDING AND 15 PRECEDING) AS years
        FROM covered AS c
        WHERE c.tile IN (SELECT s.tile FROM seen AS s WHERE s.day >= firesift.day_number(since))
        WINDOW own AS (PARTITION BY c.tile, c.satellite ORDER BY c.day), anyone AS (PARTITION BY c.tile ORDER BY c.day)
    )
    SELECT c.tile, c.day, c.satellite, c.yesterday, c.week, c.month, c.years
    FROM counted AS c JOIN seen USING (tile, day, satellite)
    WHERE c.day >= firesift.day_number(since);
END;

-- A count per day watched, or NULL where too few days were.
CREATE OR REPLACE FUNCTION firesift.rate(total real, days real, fewest_days integer) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN days >= fewest_days THEN total / days END;

CREATE OR REPLACE FUNCTION firesift.refresh_context() RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off SET enable_mergejoin = off
SET plan_cache_mode = force_custom_plan SET default_statistics_target = 10 SET parallel_tuple_cost = 0 AS $$
DECLARE
    since timestamptz;
    until timestamptz;
    written bigint;
BEGIN
    PERFORM firesift.take_lock('stream');
    CREATE TEMP TABLE waiting ON COMMIT DROP AS
    SELECT
        detection_id, acquired_at, satellite, firesift.day_number(acquired_at) AS day,
        firesift.tile_of(latitude, longitude) AS tile, firesift.cell_of(x_m, y_m, 500) AS site,
        firesift.cell_of(x_m, y_m, 1000) AS near, firesift.cell_of(x_m, y_m, 4000) AS around,
        firesift.cell_of(x_m, y_m, 100000) AS region, firesift.cell_of(x_m, y_m, 300000) AS wide
    FROM firesift.viirs_detections AS d
    WHERE acquired_at >= firesift.pending_since('context')
        AND NOT EXISTS (SELECT FROM firesift.context_store AS c WHERE c.detection_id = d.detection_id OFFSET 0);
    SELECT min(acquired_at), max(acquired_at) INTO since, until FROM waiting;
    PERFORM firesift.mark_done('context');
    IF since IS NULL THEN
        DROP TABLE waiting;
        RETURN 0;
    END IF;

    -- One statement, so that PostgreSQL can give each scale to a worker of its own.
    CREATE TEMP TABLE scales ON COMMIT DROP AS
    SELECT 1000 AS cell_m, * FROM firesift.activity(1000, since, until)
    UNION ALL SELECT 4000, * FROM firesift.activity(4000, since, until)
    UNION ALL SELECT 100000, * FROM firesift.activity(100000, since, until)
    UNION ALL SELECT 300000, * FROM firesift.activity(300000, since, until);
    CREATE TEMP TABLE pasts ON COMMIT DROP AS
    SELECT 500 AS cell_m, * FROM firesift.history(500, since, until)
    UNION ALL SELECT 4000, * FROM firesift.history(4000, since, until);
    CREATE TEMP TABLE watch ON COMMIT DROP AS SELECT * FROM firesift.watched(since, until);
    ANALYZE waiting, scales, pasts, watch;

    INSERT INTO firesift.context_store
    SELECT
        d.detection_id, d.acquired_at,
        near.pixels_now, near.frp_now, CASE WHEN near.pixels_day + w.yesterday > 0 THEN near.pixels_day END,
        firesift.rate(near.pixels_week, w.week, 1), firesift.rate(near.frp_week, near.pixels_week, 1),
        near.nights_week / (near.sites_week + near.sites_now),
        around.pixels_now, around.frp_now, CASE WHEN around.pixels_day + w.yesterday > 0 THEN around.pixels_day END,
        firesift.rate(around.pixels_week, w.week, 1), firesift.rate(around.frp_week, around.pixels_week, 1),
        around.nights_week / (around.sites_week + around.sites_now),
        region.pixels_now, region.frp_now / region.pixels_now, region.pixels_now / region.sites_now,
        firesift.rate(region.sites_week, w.week, 1), firesift.rate(region.pixels_week, region.sites_week, 1),
        firesift.rate(region.frp_week, region.pixels_week, 1),
        region.nights_week / (region.sites_week + region.sites_now),
        wide.pixels_now, wide.frp_now / wide.pixels_now, wide.pixels_now / wide.sites_now,
        firesift.rate(wide.sites_week, w.week, 1), firesift.rate(wide.pixels_week, wide.sites_week, 1),
        firesift.rate(wide.frp_week, wide.pixels_week, 1), wide.nights_week / (wide.sites_week + wide.sites_now),
        firesift.rate(site.hot_month, w.month, 3), firesift.rate(site.hot_years, w.years, 30),
        CASE WHEN w.years >= 30 THEN firesift.rate(site.nights_years, site.hot_years, 1) END,
        firesift.rate(area.hot_month, w.month, 3), firesift.rate(area.hot_years, w.years, 30),
        CASE WHEN w.years >= 30 THEN firesift.rate(area.nights_years, area.hot_years, 1) END,
        w.years
    FROM waiting AS d
    LEFT JOIN scales AS near
        ON (near.cell_m, near.cell, near.satellite, near.acquired_at) = (1000, d.near, d.satellite, d.acquired_at)
    LEFT JOIN scales AS around
        ON (around.cell_m, around.cell, around.satellite, around.acquired_at)
            = (4000, d.around, d.satellite, d.acquired_at)
    LEFT JOIN scales AS region
        ON (region.cell_m, region.cell, region.satellite, region.acquired_at)
            = (100000, d.region, d.satellite, d.acquired_at)
    LEFT JOIN scales AS wide
        ON (wide.cell_m, wide.cell, wide.satellite, wide.acquired_at) = (300000, d.wide, d.satellite, d.acquired_at)
    LEFT JOIN pasts AS site ON (site.cell_m, site.cell, site.day) = (500, d.site, d.day)
    LEFT JOIN pasts AS area ON (area.cell_m, area.cell, area.day) = (4000, d.around, d.day)
    LEFT JOIN watch AS w ON (w.tile, w.satellite, w.day) = (d.tile, d.satellite, d.day);
    GET DIAGNOSTICS written = ROW_COUNT;
    DROP TABLE waiting, scales, pasts, watch;
    RETURN written;
END $$;
