-- Samples, which severity is forecast for: a cluster with the others on its scar, at the end of a half-day.
-- For a run of days: stage_cluster_days(), group squares_to_group() in Python, COPY the result, and if
-- scars_rejoin_the_stored(), merge_cluster_days(). If they do not, the run must be longer.

-- The run's detections come with those of the night before it, which are part of its first 24 hours.
CREATE OR REPLACE FUNCTION firesift.stage_cluster_days(first_day date, last_day date) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    DROP TABLE IF EXISTS pg_temp.day_pixels, pg_temp.staged_squares, pg_temp.staged_scars;
    CREATE TEMP TABLE day_pixels ON COMMIT DROP AS
    SELECT
        firesift.half_day(acquired_at) AS half, detection_id, acquired_at, satellite, x_m, y_m, longitude, frp, cell,
        firesift.cell_of(x_m, y_m, 1000)::integer AS square, firesift.cell_of(x_m, y_m, firesift.pixel_m()) AS pixel
    FROM firesift.viirs_detections
    WHERE acquired_at >= firesift.night_start(first_day - 1) AND acquired_at < firesift.day_start(last_day + 1);
    CREATE TEMP TABLE staged_squares (half integer, square integer, cluster_day_id bigint) ON COMMIT DROP;
    CREATE TEMP TABLE staged_scars ON COMMIT DROP AS
    SELECT cluster_day_id, successor_id, halves_seen, squares_seen FROM firesift.cluster_day_store WITH NO DATA;
END $$;

-- The run's squares, and the earlier ones that they may link to. Those are tied to their scar's latest sample.
CREATE OR REPLACE FUNCTION firesift.squares_to_group(first_day date)
RETURNS TABLE (id bigint, half integer, square integer, tied_to bigint, halves_seen integer, squares_seen integer)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    oldest constant integer := firesift.first_half(first_day - firesift.scar_days());
    first constant integer := firesift.first_half(first_day);
BEGIN
    RETURN QUERY
    WITH RECURSIVE past AS MATERIALIZED (
        SELECT cluster_day_id, successor_id, halves_seen, squares_seen
        FROM firesift.cluster_day_store WHERE half BETWEEN oldest AND first - 1
    ),
    scars AS (
        SELECT cluster_day_id, cluster_day_id AS latest_id, halves_seen, squares_seen FROM past
        WHERE coalesce(successor_id >= firesift.sample_id(first), true)
        UNION ALL
        SELECT p.cluster_day_id, s.latest_id, s.halves_seen, s.squares_seen
        FROM scars AS s JOIN past AS p ON p.successor_id = s.cluster_day_id
    )
    SELECT latest_id, half, square, latest_id, halves_seen, squares_seen
    FROM firesift.hot_squares JOIN scars USING (cluster_day_id) WHERE half BETWEEN oldest AND first - 1
    UNION ALL
    SELECT firesift.sample_id(half, square), half, square, NULL, NULL, NULL FROM day_pixels
    WHERE half >= first GROUP BY half, square;
END $$;

-- Later days know of earlier ones only through the scars' last days. If those come out as stored, so would the rest.
CREATE OR REPLACE FUNCTION firesift.scars_rejoin_the_stored(last_day date) RETURNS boolean
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    first constant integer := firesift.first_half(last_day - firesift.scar_days() + 1);
    next constant integer := firesift.first_half(last_day + 1);
BEGIN
    IF NOT EXISTS (SELECT FROM firesift.cluster_day_store WHERE half >= next) THEN
        RETURN true;
    END IF;
    RETURN ARRAY(
        SELECT (half, square, cluster_day_id)::text FROM staged_squares WHERE half >= first ORDER BY 1
    ) = ARRAY(
        SELECT (half, square, cluster_day_id)::text FROM firesift.hot_squares WHERE half BETWEEN first AND next - 1
        ORDER BY 1
    ) AND ARRAY(
        SELECT s::text FROM staged_scars AS s WHERE cluster_day_id >= firesift.sample_id(first) ORDER BY 1
    ) = ARRAY(
        SELECT (
            cluster_day_id, CASE WHEN successor_id < firesift.sample_id(next) THEN successor_id END, halves_seen,
            squares_seen
        )::text
        FROM firesift.cluster_day_store WHERE half BETWEEN first AND next - 1 ORDER BY 1
    );
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_cluster_days(first_day date, last_day date) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan SET enable_nestloop = off
SET default_statistics_target = 10 AS $$
DECLARE
    first constant integer := firesift.first_half(first_day);
    last constant integer := firesift.first_half(last_day + 1) - 1;
    next_id constant bigint := firesift.sample_id(last + 1);
BEGIN
    ANALYZE day_pixels, staged_squares, staged_scars;
    PERFORM firesift.replace_hot_squares(first, last);
    PERFORM firesift.total_cluster_days(first, last);
    UPDATE firesift.cluster_day_store AS c SET successor_id = s.successor_id FROM staged_scars AS s
    WHERE c.cluster_day_id = s.cluster_day_id
        AND c.half BETWEEN firesift.first_half(first_day - firesift.scar_days()) AND last
        AND c.successor_id IS DISTINCT FROM s.successor_id AND (s.successor_id IS NOT NULL OR c.successor_id < next_id);
    UPDATE staged_days AS s SET successor_id = c.successor_id FROM firesift.cluster_day_store AS c
    WHERE c.cluster_day_id = s.cluster_day_id AND c.half BETWEEN first AND last AND c.successor_id >= next_id;
    PERFORM firesift.replace_cluster_days(first, last);
    PERFORM firesift.mark_done('cluster_days', int8multirange(int8range(
        firesift.date_number(first_day), CASE WHEN last_day < '9000-01-01' THEN firesift.date_number(last_day) END, '[]'
    )));
    DROP TABLE staged_days;
END $$;

-- Only those that differ are written, and forecast again.
CREATE OR REPLACE FUNCTION firesift.replace_cluster_days(first integer, last integer) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    outdated constant bigint[] := ARRAY(
        SELECT cluster_day_id FROM (
            SELECT * FROM firesift.cluster_day_store WHERE half BETWEEN first AND last EXCEPT TABLE staged_days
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
END $$;
