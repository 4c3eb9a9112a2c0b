-- What severity is forecast for: a cluster, with the others on its scar, as they stood at the end of a day.
-- For a run of days: stage_cluster_days(), group squares_to_group() in Python, COPY the result, and if
-- scars_rejoin_the_stored(), merge_cluster_days(). If they do not, the run must be longer.
-- Sums are of integers, so that they are exact in any order.

-- The cell, that many kilometres wide, which holds a 1 km square.
CREATE OR REPLACE FUNCTION firesift.coarser(square integer, cell_km float8) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.cell_of(firesift.cell_east(square), firesift.cell_north(square), cell_km);

CREATE OR REPLACE FUNCTION firesift.stage_cluster_days(first_day date, last_day date) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    DROP TABLE IF EXISTS pg_temp.day_pixels, pg_temp.day_squares, pg_temp.staged_squares, pg_temp.staged_scars;
    CREATE TEMP TABLE day_pixels ON COMMIT DROP AS
    SELECT
        day, detection_id, acquired_at, x_m, y_m, longitude, frp, firesift.cell_of(x_m, y_m, 1000)::integer AS square,
        firesift.cell_of(x_m, y_m, firesift.pixel_m()) AS pixel, acquired_at >= firesift.night_start(day) AS is_night
    FROM (
        SELECT *, firesift.severity_day(acquired_at) AS day FROM firesift.viirs_detections
        WHERE acquired_at >= firesift.day_start(first_day) AND acquired_at < firesift.day_start(last_day + 1)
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

-- The run's squares, and the earlier ones that they may link to. Those are tied to their scar's latest day.
CREATE OR REPLACE FUNCTION firesift.squares_to_group(first_day date)
RETURNS TABLE (id bigint, day date, square integer, tied_to bigint, days_seen integer, squares_seen integer)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    oldest_day constant date := first_day - firesift.scar_days();
BEGIN
    RETURN QUERY
    WITH RECURSIVE past AS MATERIALIZED (
        SELECT cluster_day_id, successor_id, days_seen, squares_seen
        FROM firesift.cluster_day_store WHERE day BETWEEN oldest_day AND first_day - 1
    ),
    scars AS (
        SELECT cluster_day_id, cluster_day_id AS latest_id, days_seen, squares_seen FROM past
        WHERE coalesce(successor_id >= firesift.cluster_day_id(first_day), true)
        UNION ALL
        SELECT p.cluster_day_id, s.latest_id, s.days_seen, s.squares_seen
        FROM scars AS s JOIN past AS p ON p.successor_id = s.cluster_day_id
    )
    SELECT latest_id, day, square, latest_id, days_seen, squares_seen
    FROM firesift.hot_squares JOIN scars USING (cluster_day_id) WHERE day BETWEEN oldest_day AND first_day - 1
    UNION ALL
    SELECT firesift.cluster_day_id(day, square), day, square, NULL, NULL, NULL FROM day_squares;
END $$;

-- Later days know of earlier ones only through the scars' last days. If those come out as stored, so would the rest.
CREATE OR REPLACE FUNCTION firesift.scars_rejoin_the_stored(last_day date) RETURNS boolean
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    first_day constant date := last_day - firesift.scar_days() + 1;
    first_id constant bigint := firesift.cluster_day_id(first_day);
    next_id constant bigint := firesift.cluster_day_id(last_day + 1);
BEGIN
    IF NOT EXISTS (SELECT FROM firesift.cluster_day_store WHERE day > last_day) THEN
        RETURN true;
    END IF;
    RETURN ARRAY(
        SELECT (day, square, cluster_day_id)::text FROM staged_squares WHERE day >= first_day ORDER BY 1
    ) = ARRAY(
        SELECT (day, square, cluster_day_id)::text FROM firesift.hot_squares WHERE day BETWEEN first_day AND last_day
        ORDER BY 1
    ) AND ARRAY(SELECT s::text FROM staged_scars AS s WHERE cluster_day_id >= first_id ORDER BY 1) = ARRAY(
        SELECT (cluster_day_id, CASE WHEN successor_id < next_id THEN successor_id END, days_seen, squares_seen)::text
        FROM firesift.cluster_day_store WHERE day BETWEEN first_day AND last_day ORDER BY 1
    );
END $$;

-- Fills the tables own, nearby and regions.
CREATE OR REPLACE FUNCTION firesift.total_cluster_days(first_day date, last_day date) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    days_back constant integer := 9;
    cold_days constant integer := 5;
BEGIN
    CREATE TEMP TABLE recent_squares ON COMMIT DROP AS
    SELECT
        *, firesift.coarser(square, 4) AS cell, firesift.coarser(square, 300) AS region,
        coalesce(day - lag(day) OVER (PARTITION BY square ORDER BY day) > cold_days, true) AS is_new
    FROM firesift.hot_squares WHERE day BETWEEN first_day - days_back AND last_day;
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
        SELECT *, firesift.date_number(day) / (days_back + 1) + unnest(ARRAY[0, 1]) AS period FROM cells
    ) AS c ON (c.cell, c.period) = (a.cell, firesift.date_number(a.day) / (days_back + 1))
        AND c.day BETWEEN a.day - days_back AND a.day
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
    DROP TABLE recent_squares;
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_cluster_days(first_day date, last_day date) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET enable_nestloop = off
SET default_statistics_target = 10 AS $$
DECLARE
    -- After local solar noon, by when the night's first pass has been flown.
    night_flown_hours constant float8 := 12.75;
    next_id constant bigint := firesift.cluster_day_id(last_day + 1);
BEGIN
    ANALYZE day_pixels, day_squares, staged_squares, staged_scars;
    DELETE FROM firesift.hot_squares WHERE day BETWEEN first_day AND last_day;
    INSERT INTO firesift.hot_squares
    SELECT day, square, cluster_day_id, detection_id, pixels, daytime_pixels, night_pixels, frp
    FROM day_squares JOIN staged_squares USING (day, square) ORDER BY day, square;
    PERFORM firesift.total_cluster_days(first_day, last_day);
    CREATE TEMP TABLE staged_days (LIKE firesift.cluster_day_store) ON COMMIT DROP;
    INSERT INTO staged_days
    SELECT
        cluster_day_id, o.day, successor_id, lead_detection_id, days_seen, squares_seen, o.pixels,
        -- The night counts as seen once anything has been reported from the hours in which it is flown here.
        night_pixels > 0 OR firesift.hours_after_noon(o.day, days.last_seen, longitude) >= night_flown_hours,
        spread_km, daytime_pixels, daytime_frp, daytime_peak_frp, daytime_new_share,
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
    LEFT JOIN regions AS yesterday ON (yesterday.region, yesterday.day) = (o.region, o.day - 1);

    UPDATE firesift.cluster_day_store AS c SET successor_id = s.successor_id FROM staged_scars AS s
    WHERE c.cluster_day_id = s.cluster_day_id AND c.day BETWEEN first_day - firesift.scar_days() AND last_day
        AND c.successor_id IS DISTINCT FROM s.successor_id AND (s.successor_id IS NOT NULL OR c.successor_id < next_id);
    UPDATE staged_days AS s SET successor_id = c.successor_id FROM firesift.cluster_day_store AS c
    WHERE c.cluster_day_id = s.cluster_day_id AND c.day BETWEEN first_day AND last_day AND c.successor_id >= next_id;
    PERFORM firesift.replace_cluster_days(first_day, last_day);
    DROP TABLE own, nearby, regions, staged_days;
END $$;

-- Only those that differ are written, and forecast again.
CREATE OR REPLACE FUNCTION firesift.replace_cluster_days(first_day date, last_day date) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    outdated constant bigint[] := ARRAY(
        SELECT cluster_day_id FROM (
            SELECT * FROM firesift.cluster_day_store WHERE day BETWEEN first_day AND last_day EXCEPT TABLE staged_days
        ) AS stored
    );
    written bigint[];
BEGIN
    DELETE FROM firesift.cluster_day_store WHERE cluster_day_id = ANY (outdated);
    WITH inserted AS (
        INSERT INTO firesift.cluster_day_store SELECT * FROM staged_days ORDER BY cluster_day_id
        ON CONFLICT DO NOTHING RETURNING cluster_day_id
    )
    SELECT array_agg(cluster_day_id) INTO written FROM inserted;
    DELETE FROM firesift.forecast_store
    WHERE cluster_day_id = ANY (ARRAY(SELECT unnest(outdated) EXCEPT SELECT unnest(written)));
    PERFORM firesift.mark_pending('forecasts', firesift.id_set(written));
    PERFORM firesift.mark_done('cluster_days', int8multirange(int8range(
        firesift.date_number(first_day), CASE WHEN last_day < '9000-01-01' THEN firesift.date_number(last_day) END, '[]'
    )));
END $$;
