-- The analyst's list, and the record of what it showed.

-- The queue's "now" is the newest stored detection, so a replay reads like the live season.
CREATE OR REPLACE FUNCTION firesift.clock() RETURNS timestamptz
LANGUAGE sql STABLE
RETURN (SELECT acquired_at FROM firesift.viirs_detections ORDER BY acquired_at DESC LIMIT 1);

CREATE OR REPLACE FUNCTION firesift.queue_start() RETURNS timestamptz
LANGUAGE sql STABLE
RETURN firesift.clock() - interval '36 hours';

CREATE OR REPLACE FUNCTION firesift.is_open(status text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN status NOT IN ('known', 'confirmed', 'dismissed');

-- A cluster has its scar's newest forecast. The list spans three days at most, so that is at most two steps on.
CREATE OR REPLACE VIEW firesift.active_clusters AS
SELECT
    c.*, tier <> 'low' AND firesift.is_open(status) OR status = 'returned' AS needs_review,
    f.forecast_from, f.p_insignificant, f.p_small, f.p_medium, f.p_large, f.expected_cost, f.built_up_km,
    f.cluster_day_id, f.pixels AS scar_pixels
FROM firesift.clusters AS c
LEFT JOIN (
    SELECT DISTINCT ON (seen.cluster_id) seen.cluster_id, f.*
    FROM (
        SELECT DISTINCT
            (SELECT cluster_id FROM firesift.cluster_members AS m WHERE m.detection_id = s.detection_id) AS cluster_id,
            cluster_day_id
        FROM firesift.hot_squares AS s
        WHERE day BETWEEN (SELECT firesift.severity_day(firesift.queue_start())) AND (SELECT date 'infinity')
    ) AS seen,
        LATERAL (
            SELECT unnest(ARRAY[d.cluster_day_id, d.successor_id, next.successor_id]) AS id
            FROM firesift.cluster_day_store AS d
            LEFT JOIN firesift.cluster_day_store AS next ON next.cluster_day_id = d.successor_id
            WHERE d.cluster_day_id = seen.cluster_day_id
        ) AS line,
        LATERAL (SELECT * FROM firesift.cluster_forecasts WHERE cluster_day_id = line.id OFFSET 0) AS f
    ORDER BY seen.cluster_id, f.day DESC, f.expected_cost DESC, f.cluster_day_id
) AS f USING (cluster_id)
WHERE last_seen > (SELECT firesift.queue_start());

-- Unreported heat comes before news of known fires, and within each the higher priority first.
CREATE OR REPLACE FUNCTION firesift.queue_order(status text, priority real) RETURNS real
LANGUAGE sql IMMUTABLE
RETURN -priority + CASE
    WHEN status IN ('new', 'returned') THEN 0
    WHEN status IN ('running', 'rekindled') THEN 2
    ELSE 4
END;

CREATE OR REPLACE VIEW firesift.review_queue AS
SELECT
    row_number() OVER (ORDER BY firesift.queue_order(status, priority), cluster_id) AS rank,
    cluster_id, status, tier, priority, probability, likely_source, reasons, unfamiliar, latitude, longitude, state,
    ecoregion, first_seen, last_seen, detections, pixels, pixels_last_day, new_pixels_last_day, peak_frp,
    nearest_fire_id, nearest_fire, nearest_fire_km, land_owner, verdict, reason, note, geom, needs_review,
    (SELECT firesift.clock()) AS clock, (SELECT now() - firesift.clock()) AS clock_age,
    forecast_from, p_insignificant, p_small, p_medium, p_large, expected_cost, built_up_km, cluster_day_id, scar_pixels
FROM firesift.active_clusters
WHERE needs_review
ORDER BY rank;

-- Appends whatever differs from the last record. A cluster that left the list gets an empty item.
CREATE OR REPLACE FUNCTION firesift.record_queue() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET timezone = 'UTC' SET extra_float_digits = 1 AS $$
BEGIN
    WITH changes AS MATERIALIZED (
        SELECT cluster_id, now.item
        FROM (SELECT cluster_id, to_jsonb(c) AS item FROM firesift.active_clusters AS c OFFSET 0) AS now
        FULL JOIN firesift.queue_state AS before USING (cluster_id)
        WHERE now.item IS DISTINCT FROM before.item
    ),
    snapshot AS (
        INSERT INTO firesift.queue_snapshots (clock) SELECT coalesce(firesift.clock(), now()) FROM changes LIMIT 1
        RETURNING snapshot_id
    ),
    kept AS (INSERT INTO firesift.queue_history SELECT cluster_id, snapshot_id, item FROM changes, snapshot),
    left_list AS (
        DELETE FROM firesift.queue_state WHERE cluster_id IN (SELECT cluster_id FROM changes WHERE item IS NULL)
    )
    INSERT INTO firesift.queue_state SELECT * FROM changes WHERE item IS NOT NULL
    ON CONFLICT (cluster_id) DO UPDATE SET item = excluded.item;
END $$;

-- What was on record at that moment. For a moment before the record began, as in a replay, it is the list as it first
-- stood when the data had reached that moment.
CREATE OR REPLACE FUNCTION firesift.snapshot_at(moment timestamptz) RETURNS SETOF firesift.queue_snapshots
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM firesift.queue_snapshots
    WHERE least(recorded_at, clock) <= moment
    ORDER BY CASE WHEN recorded_at <= moment THEN snapshot_id END DESC NULLS LAST, clock DESC, snapshot_id
    LIMIT 1;
END;

CREATE OR REPLACE FUNCTION firesift.clusters_as_of(moment timestamptz) RETURNS SETOF firesift.active_clusters
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN QUERY
    SELECT c.*
    FROM (
        SELECT cluster_id, max(snapshot_id) AS snapshot_id FROM firesift.queue_history
        WHERE snapshot_id <= (SELECT snapshot_id FROM firesift.snapshot_at(moment))
        GROUP BY cluster_id
    ) AS latest
    JOIN firesift.queue_history USING (cluster_id, snapshot_id),
        jsonb_populate_record(NULL::firesift.active_clusters, item) AS c
    WHERE item IS NOT NULL;
END $$;

-- When each cluster first needed review.
CREATE OR REPLACE VIEW firesift.queue_entries AS
SELECT DISTINCT ON (cluster_id) cluster_id, clock, recorded_at, item ->> 'tier' AS tier, item ->> 'status' AS status
FROM firesift.queue_history JOIN firesift.queue_snapshots USING (snapshot_id)
WHERE (item ->> 'needs_review')::boolean
ORDER BY cluster_id, snapshot_id;

-- Each cluster is announced once: a merge with one that was announced is no news.
CREATE OR REPLACE FUNCTION firesift.queue_alerts() RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO firesift.alerts (cluster_id, item)
    SELECT cluster_id, item FROM firesift.queue_state
    WHERE (item ->> 'needs_review')::boolean AND item ->> 'status' IN ('new', 'returned')
        AND (item ->> 'tier' = 'high' OR (item ->> 'priority')::real >= 0.8)
        AND cluster_id NOT IN (SELECT firesift.current_cluster(a.cluster_id) FROM firesift.alerts AS a)
    ON CONFLICT DO NOTHING;
END;
