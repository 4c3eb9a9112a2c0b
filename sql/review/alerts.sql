-- An alert for each real escalation. A merge with a cluster that was announced is none.

CREATE OR REPLACE VIEW firesift.undelivered_alerts AS
SELECT alert_id, cluster_id, number, event, item, raised_at, failure
FROM firesift.alerts WHERE delivered_at IS NULL AND withdrawn_at IS NULL;

COMMENT ON VIEW firesift.undelivered_alerts IS 'Internal: alerts that wait to be posted.';

CREATE OR REPLACE FUNCTION firesift.raise_alerts() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET timezone = 'UTC' AS $$
DECLARE
    fast_pixels constant float8 := firesift.setting('fast_pixels');
    least_gain constant float8 := firesift.setting('running_pixels');
    people_weight constant float8 := firesift.setting('people_weight');
BEGIN
    -- What could not be delivered in time is not sent once it has been dealt with.
    UPDATE firesift.alerts SET withdrawn_at = now()
    WHERE alert_id IN (SELECT alert_id FROM firesift.undelivered_alerts) AND NOT EXISTS (
        SELECT FROM firesift.review_queue AS q
        WHERE q.cluster_id = firesift.current_cluster(alerts.cluster_id) AND status <> 'prescribed'
    );

    WITH announced AS MATERIALIZED (
        SELECT
            coalesce(merged_into, cluster_id) AS cluster_id, max((item ->> 'pixels')::integer) AS pixels,
            array_agg(event) AS events, max(raised_at) AS raised_at
        FROM firesift.alerts JOIN firesift.cluster_ids USING (cluster_id) WHERE withdrawn_at IS NULL GROUP BY 1
    ),
    escalations AS (
        SELECT
            cluster_id, to_jsonb(c) AS item, stake,
            CASE
                WHEN a.cluster_id IS NULL THEN status
                WHEN status = 'returned' AND a.raised_at < v.given_at THEN status
                WHEN status IN ('escaped', 'rekindled') AND status <> ALL (events) AND c.pixels > a.pixels THEN status
                WHEN c.pixels >= greatest(firesift.setting('alert_growth') * a.pixels, a.pixels + least_gain)
                    THEN 'grown'
            END AS event
        FROM firesift.active_clusters AS c
        LEFT JOIN announced AS a USING (cluster_id)
        LEFT JOIN (SELECT verdict_id, given_at FROM firesift.verdicts) AS v USING (verdict_id)
        CROSS JOIN firesift.exposure(people_at_risk, likely_source, people_weight) AS exposure
        WHERE needs_review AND status NOT IN ('prescribed', 'known', 'confirmed') AND (
            status IN ('returned', 'escaped', 'running') OR c.tier = 'high'
            OR firesift.weighted_gain(new_pixels_last_day, exposure, fast_pixels) >= fast_pixels
            OR firesift.weighted_chance(priority, exposure) >= firesift.setting('alert_priority')
        )
    )
    INSERT INTO firesift.alerts (cluster_id, item, event, number)
    SELECT cluster_id, item, event, 1 + (SELECT count(*) FROM firesift.alerts AS a WHERE a.cluster_id = e.cluster_id)
    FROM escalations AS e WHERE event IS NOT NULL ORDER BY stake DESC, cluster_id;
END $$;
