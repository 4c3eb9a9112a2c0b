-- What severity is forecast for: a cluster, with the others on its scar, as they stood at the end of a day.
-- stage_cluster_days(), group squares_to_group() in Python, COPY the result, merge_cluster_days().

-- A day runs from 11:00 UTC, so that it holds an afternoon and the night after it. It is named after its start.
CREATE OR REPLACE FUNCTION firesift.day_start(day date) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (day + interval '11 hours') AT TIME ZONE 'UTC';

CREATE OR REPLACE FUNCTION firesift.severity_day(moment timestamptz) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((moment AT TIME ZONE 'UTC') - (firesift.day_start('2000-01-01') - '2000-01-01 00:00Z'))::date;

-- An id is made of the day and the cluster's first square, so it does not depend on the order of loading.
CREATE OR REPLACE FUNCTION firesift.cluster_day_id(day date, square integer DEFAULT -500000000) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (least(greatest(day, '1999-01-01'), '9999-01-01') - date '1999-01-01') * 1000000000::bigint + square + 500000000;

CREATE OR REPLACE FUNCTION firesift.hours_after_noon(day date, moment timestamptz, longitude float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_part('epoch', (moment AT TIME ZONE 'UTC') - day) / 3600 + longitude / 15 - 12;

-- The cell, that many kilometres wide, which holds a 1 km square.
CREATE OR REPLACE FUNCTION firesift.coarser(square integer, cell_km float8) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.cell_of(round(square / 1e5::float8), square - round(square / 1e5::float8) * 1e5, cell_km);

CREATE OR REPLACE FUNCTION firesift.first_pending_day(work text) RETURNS date
LANGUAGE sql STABLE PARALLEL SAFE
RETURN firesift.severity_day(firesift.pending_since(work));

-- A scar is a cluster with a longer memory than the queue's. A large fire's fronts drift apart and its interior flares
-- up weeks later, yet it is one fire to send crews to. Chosen on held-out blocks of 2022 and 2023.
CREATE OR REPLACE FUNCTION firesift.scar_days() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 30;

CREATE OR REPLACE FUNCTION firesift.stage_cluster_days() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    first_day constant date := firesift.first_pending_day('cluster_days');
    first_id constant bigint := firesift.cluster_day_id(first_day);
BEGIN
    DELETE FROM firesift.hot_squares WHERE day >= first_day;
    DELETE FROM firesift.cluster_day_store WHERE day >= first_day;
    UPDATE firesift.cluster_day_store SET successor_id = NULL
    WHERE day >= first_day - firesift.scar_days() AND successor_id >= first_id;

    -- No pass crosses CONUS at 03:00 UTC, so that hour parts a day's two halves.
    CREATE TEMP TABLE day_pixels ON COMMIT DROP AS
    SELECT
        day, detection_id, acquired_at, x_m, y_m, longitude, frp,
        firesift.cell_of(x_m, y_m, 1000)::integer AS square, firesift.cell_of(x_m, y_m, 375) AS pixel,
        acquired_at >= firesift.day_start(day) + interval '16 hours' AS is_night
    FROM (
        SELECT *, firesift.severity_day(acquired_at) AS day FROM firesift.viirs_detections
        WHERE acquired_at >= firesift.day_start(first_day) OFFSET 0
    ) AS d;

    CREATE TEMP TABLE day_squares ON COMMIT DROP AS
    SELECT
        day, square, min(detection_id) AS detection_id, max(last_seen) AS last_seen, count(*) AS pixels,
        count(*) FILTER (WHERE by_day) AS daytime_pixels, count(*) FILTER (WHERE by_night) AS night_pixels,
        sum(tenths) / 10 AS frp
    FROM (
        SELECT
            day, square, min(detection_id) AS detection_id, max(acquired_at) AS last_seen,
            bool_or(NOT is_night) AS by_day, bool_or(is_night) AS by_night, sum((frp * 10)::integer)::float8 AS tenths
        FROM day_pixels GROUP BY day, square, pixel
    ) AS p
    GROUP BY day, square;
    CREATE TEMP TABLE staged_squares (day date, square integer, cluster_day_id bigint) ON COMMIT DROP;
    CREATE TEMP TABLE staged_scars ON COMMIT DROP AS
    SELECT cluster_day_id, successor_id, days_seen, squares_seen FROM firesift.cluster_day_store WITH NO DATA;
END $$;

-- The new squares, and those that they may link to. These come bonded, under the id of their scar's latest day.
CREATE OR REPLACE FUNCTION firesift.squares_to_group()
RETURNS TABLE (id bigint, day date, square integer, bond bigint, days_seen integer, squares_seen integer)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    first_day constant date := firesift.first_pending_day('cluster_days');
    oldest_day constant date := first_day - firesift.scar_days();
BEGIN
    RETURN QUERY
    WITH RECURSIVE past AS MATERIALIZED (
        SELECT cluster_day_id, successor_id, days_seen, squares_seen
        FROM firesift.cluster_day_store WHERE day >= oldest_day
    ),
    line AS (
        SELECT cluster_day_id, cluster_day_id AS latest_id, days_seen, squares_seen FROM past WHERE successor_id IS NULL
        UNION ALL
        SELECT p.cluster_day_id, l.latest_id, l.days_seen, l.squares_seen
        FROM line AS l JOIN past AS p ON p.successor_id = l.cluster_day_id
    )
    SELECT latest_id, day, square, latest_id, days_seen, squares_seen
    FROM firesift.hot_squares JOIN line USING (cluster_day_id) WHERE day >= oldest_day
    UNION ALL
    SELECT firesift.cluster_day_id(day, square), day, square, NULL, NULL, NULL FROM day_squares;
END $$;

-- Sums are of integers, so that they are exact in any order.
CREATE OR REPLACE FUNCTION firesift.merge_cluster_days() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET enable_nestloop = off
SET default_statistics_target = 10 AS $$
DECLARE
    first_day constant date := firesift.first_pending_day('cluster_days');
BEGIN
    ANALYZE day_pixels, day_squares, staged_squares, staged_scars;
    INSERT INTO firesift.hot_squares
    SELECT day, square, cluster_day_id, detection_id, pixels, daytime_pixels, night_pixels, frp
    FROM day_squares JOIN staged_squares USING (day, square) ORDER BY day, square;
    UPDATE firesift.cluster_day_store AS c SET successor_id = s.successor_id
    FROM staged_scars AS s
    WHERE c.cluster_day_id = s.cluster_day_id AND s.successor_id IS NOT NULL
        AND c.day BETWEEN first_day - firesift.scar_days() AND first_day;

    CREATE TEMP TABLE recent_squares ON COMMIT DROP AS
    SELECT
        *, firesift.coarser(square, 4) AS cell, firesift.coarser(square, 300) AS region,
        coalesce(day - lag(day) OVER (PARTITION BY square ORDER BY day) > 5, true) AS is_new
    FROM firesift.hot_squares WHERE day >= first_day - 9;
    ANALYZE recent_squares;

    CREATE TEMP TABLE own ON COMMIT DROP AS
    SELECT
        cluster_day_id, day, min(region) AS region, min(longitude) AS longitude, count(DISTINCT pixel) AS pixels,
        (array_agg(p.detection_id ORDER BY is_night, p.frp DESC, acquired_at, x_m, y_m))[1] AS lead_detection_id,
        sqrt((max(x_m) - min(x_m)) ^ 2 + (max(y_m) - min(y_m)) ^ 2) / 1000 AS spread_km,
        count(DISTINCT pixel) FILTER (WHERE NOT is_night) AS daytime_pixels,
        sum((p.frp * 10)::integer) FILTER (WHERE NOT is_night) / 10::float8 AS daytime_frp,
        max(p.frp) FILTER (WHERE NOT is_night) AS daytime_peak_frp,
        count(*) FILTER (WHERE is_new AND NOT is_night)::real
            / nullif(count(*) FILTER (WHERE NOT is_night), 0) AS daytime_new_share,
        min(acquired_at) FILTER (WHERE NOT is_night) AS daytime_first,
        max(acquired_at) FILTER (WHERE NOT is_night) AS daytime_last,
        count(DISTINCT pixel) FILTER (WHERE is_night) AS night_pixels,
        sum((p.frp * 10)::integer) FILTER (WHERE is_night) / 10::float8 AS night_frp,
        max(p.frp) FILTER (WHERE is_night) AS night_peak_frp,
        count(*) FILTER (WHERE is_new AND is_night)::real
            / nullif(count(*) FILTER (WHERE is_night), 0) AS night_new_share,
        min(acquired_at) FILTER (WHERE is_night) AS night_first,
        max(acquired_at) FILTER (WHERE is_night) AS night_last
    FROM day_pixels AS p JOIN recent_squares USING (day, square)
    GROUP BY cluster_day_id, day;

    -- Heat in the 4 km cells that a cluster touches and those around them, whichever cluster it belongs to.
    CREATE TEMP TABLE nearby ON COMMIT DROP AS
    WITH cells AS (
        SELECT cell, day, sum(pixels) AS pixels, sum(night_pixels) AS nights FROM recent_squares GROUP BY 1, 2
    )
    SELECT
        cluster_day_id,
        sum(pixels) FILTER (WHERE c.day = a.day) AS pixels, sum(nights) FILTER (WHERE c.day = a.day) AS nights,
        sum(pixels) FILTER (WHERE c.day = a.day - 1) AS yesterday,
        sum(pixels) FILTER (WHERE c.day = a.day - 2) AS two_days_ago,
        sum(pixels) FILTER (WHERE c.day < a.day - 2) AS week_before
    FROM (
        SELECT DISTINCT cluster_day_id, day, cell + unnest(firesift.neighbours()) AS cell
        FROM (SELECT DISTINCT cluster_day_id, day, cell FROM recent_squares WHERE day >= first_day) AS touched
    ) AS a
    -- Joining by ten-day period too keeps a flare's years from being paired with each other.
    JOIN (
        SELECT *, (day - date '2000-01-01') / 10 + unnest(ARRAY[0, 1]) AS period FROM cells
    ) AS c ON (c.cell, c.period) = (a.cell, (a.day - date '2000-01-01') / 10) AND c.day BETWEEN a.day - 9 AND a.day
    GROUP BY cluster_day_id;

    -- How the region's fires fared, which stands in for its weather. Logarithms keep one fire from being all of it.
    CREATE TEMP TABLE regions ON COMMIT DROP AS
    SELECT
        region + step AS region, day, sum(daytime) / 1000 AS daytime, sum(night) / 1000 AS night
    FROM (
        SELECT region, day, sum(daytime)::float8 AS daytime, sum(night)::float8 AS night
        FROM (
            SELECT
                min(region) AS region, day, (1000 * ln(1 + sum(daytime_pixels)::float8))::integer AS daytime,
                (1000 * ln(1 + sum(night_pixels)::float8))::integer AS night
            FROM recent_squares GROUP BY cluster_day_id, day
        ) AS each_cluster
        GROUP BY 1, 2
    ) AS each_region, unnest(firesift.neighbours()) AS step
    GROUP BY 1, 2;
    ANALYZE own, nearby, regions;

    INSERT INTO firesift.cluster_day_store
    SELECT
        cluster_day_id, o.day, successor_id, lead_detection_id, days_seen, squares_seen, o.pixels,
        -- The night counts as seen once anything has been reported from the hours in which it is flown here.
        night_pixels > 0 OR firesift.hours_after_noon(o.day, days.last_seen, longitude) >= 12.75,
        spread_km,
        daytime_pixels, daytime_frp, daytime_peak_frp, daytime_new_share,
        firesift.hours_after_noon(o.day, daytime_first, longitude),
        firesift.hours_after_noon(o.day, daytime_last, longitude),
        night_pixels, night_frp, night_peak_frp, night_new_share,
        firesift.hours_after_noon(o.day, night_first, longitude),
        firesift.hours_after_noon(o.day, night_last, longitude),
        n.pixels, n.nights, coalesce(n.yesterday, CASE WHEN before.day IS NOT NULL THEN 0 END),
        coalesce(n.two_days_ago, 0), coalesce(n.week_before, 0),
        today.daytime, today.night, yesterday.daytime, yesterday.night
    FROM own AS o
    JOIN nearby AS n USING (cluster_day_id)
    JOIN staged_scars USING (cluster_day_id)
    JOIN (SELECT day, max(last_seen) AS last_seen FROM day_squares GROUP BY day) AS days ON days.day = o.day
    LEFT JOIN (SELECT DISTINCT day FROM regions) AS before ON before.day = o.day - 1
    LEFT JOIN regions AS today ON (today.region, today.day) = (o.region, o.day)
    LEFT JOIN regions AS yesterday ON (yesterday.region, yesterday.day) = (o.region, o.day - 1)
    ORDER BY cluster_day_id;
    DROP TABLE day_pixels, day_squares, staged_squares, staged_scars, recent_squares, own, nearby, regions;
    PERFORM firesift.mark_done('cluster_days');
END $$;
