-- The clusters of the moment: which need an analyst, and what is at stake in each.

-- The queue's "now" is the newest scored detection, so a replay reads like the live season.
CREATE OR REPLACE FUNCTION firesift.clock() RETURNS timestamptz
LANGUAGE sql STABLE
RETURN (SELECT max(last_seen) FROM firesift.cluster_store WHERE last_seen <= firesift.latest_possible());

COMMENT ON FUNCTION firesift.clock IS 'The time of the newest scored detection, which is the queue''s now.';

CREATE OR REPLACE FUNCTION firesift.queue_start() RETURNS timestamptz
LANGUAGE sql STABLE
RETURN firesift.clock() - firesift.queue_window();

-- Each gets its scar's newest forecast. Where it spans two scars, it gets the graver.
CREATE OR REPLACE FUNCTION firesift.list_clusters() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    since constant timestamptz := firesift.queue_start();
BEGIN
    DELETE FROM firesift.listed_clusters;
    INSERT INTO firesift.listed_clusters
    WITH RECURSIVE days AS (
        SELECT DISTINCT cluster_id, cluster_day_id
        FROM firesift.hot_squares JOIN firesift.cluster_members USING (detection_id)
        WHERE day >= firesift.severity_day(since)
        UNION
        SELECT cluster_id,
            (SELECT successor_id FROM firesift.cluster_day_store AS d WHERE d.cluster_day_id = days.cluster_day_id)
        FROM days WHERE cluster_day_id IS NOT NULL
    ),
    forecasts AS (
        SELECT DISTINCT ON (cluster_id) cluster_id, cluster_day_id
        FROM days JOIN firesift.cluster_forecasts USING (cluster_day_id)
        WHERE day >= firesift.severity_day(since)
        ORDER BY cluster_id, day DESC, expected_cost DESC, cluster_day_id
    )
    SELECT cluster_id, cluster_day_id FROM firesift.cluster_store LEFT JOIN forecasts USING (cluster_id)
    WHERE last_seen > since;
END $$;

CREATE OR REPLACE FUNCTION firesift.is_open(status text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN status NOT IN ('known', 'confirmed', 'dismissed');

-- How likely it is to be news, times how fast it grows. Up to a fifth of fast_pixels, growth counts as one, so no small
-- cluster passes 1 and every fast one does. A fire that is already in someone's hands counts for a quarter,
-- and one that has rekindled for a half.
CREATE OR REPLACE FUNCTION firesift.stake(
    status text, priority real, probability real, gain integer, fast_pixels float8, review_probability float8
) RETURNS real LANGUAGE sql IMMUTABLE
RETURN greatest(
    CASE
        WHEN status = 'dismissed' THEN 0
        WHEN status IN ('new', 'returned', 'escaped') THEN priority
        WHEN status = 'rekindled' THEN priority / 2
        ELSE probability / 4
    END,
    CASE
        WHEN status = 'dismissed' OR status = 'prescribed' AND probability < review_probability THEN 0
        WHEN gain >= fast_pixels THEN 0.25
    END
) * CASE WHEN gain <= fast_pixels THEN greatest(1, 5 * gain / fast_pixels) ELSE 5 * (1 + ln(gain / fast_pixels)) END;

CREATE OR REPLACE VIEW firesift.active_clusters AS
SELECT
    c.cluster_id, status, tier, priority, probability, likely_source, reasons, unfamiliar, latitude, longitude, state,
    ecoregion, first_seen, last_seen, detections, c.pixels, pixels_last_day, new_pixels_last_day, peak_frp,
    nearest_fire_id, nearest_fire, nearest_fire_km, land_owner, verdict, reason, note, geom,
    tier <> 'low' AND firesift.is_open(status) OR status IN ('returned', 'escaped', 'running')
    OR status <> 'dismissed' AND new_pixels_last_day >= fast_pixels AND likely_source NOT IN ('glint', 'artefact')
    AS needs_review,
    f.forecast_from, f.p_insignificant, f.p_small, f.p_medium, f.p_large, f.expected_cost, f.built_up_km,
    f.cluster_day_id, f.pixels AS scar_pixels,
    is_nearest_fire, nearest_fire_discovered_at, burn_id, burn, burn_acres, verdict_id,
    firesift.stake(status, priority, probability, new_pixels_last_day, fast_pixels, review_probability) AS stake,
    seen_by, position_m
FROM firesift.listed_clusters
JOIN firesift.clusters AS c USING (cluster_id)
LEFT JOIN firesift.cluster_forecasts AS f USING (cluster_day_id)
CROSS JOIN firesift.setting('fast_pixels') AS fast_pixels
CROSS JOIN firesift.setting('review_probability') AS review_probability;

COMMENT ON VIEW firesift.active_clusters IS
'Clusters seen within queue_hours of the newest scored detection, whether or not they need review.';
COMMENT ON COLUMN firesift.active_clusters.pixels IS 'Size: 375 m squares that have been hot.';
COMMENT ON COLUMN firesift.active_clusters.needs_review IS 'Whether it belongs in the review queue.';
COMMENT ON COLUMN firesift.active_clusters.scar_pixels IS
'375 m squares that were hot on the forecast''s day, in this cluster and the others on its scar.';
COMMENT ON COLUMN firesift.active_clusters.stake IS
'What the queue is ordered by: the chance that it is news, times how fast it grows.';
