-- An alert for each real escalation. A merge with a cluster that was announced is none.

CREATE OR REPLACE VIEW firesift.undelivered_alerts AS
SELECT alert_id, cluster_id, number, event, item, raised_at, failure, subscription_id
FROM firesift.alerts WHERE delivered_at IS NULL AND withdrawn_at IS NULL;

COMMENT ON VIEW firesift.undelivered_alerts IS 'Internal: alerts that wait to be posted.';

-- Each recipient has a record of its own, so a fire that spreads into someone's area is news to them.
CREATE OR REPLACE FUNCTION firesift.raise_alerts(to_webhook boolean DEFAULT true) RETURNS void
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

    WITH recipients AS (
        SELECT subscription_id, level, states, geom, seen_after, after_cluster_id FROM firesift.subscriptions
        WHERE removed_at IS NULL
        UNION ALL
        SELECT NULL, 'high', NULL, NULL, '-infinity', 0 WHERE to_webhook
    ),
    listed AS MATERIALIZED (
        SELECT
            c.*, to_jsonb(c) AS item,
            CASE
                WHEN status IN ('returned', 'escaped', 'running')
                    OR firesift.weighted_gain(new_pixels_last_day, exposure, fast_pixels) >= fast_pixels
                    THEN '{review, high, fast}'
                WHEN tier = 'high' OR firesift.weighted_chance(priority, exposure) >= firesift.setting('alert_priority')
                    THEN '{review, high}'
                ELSE '{review}'
            END::text[] AS levels
        FROM firesift.active_clusters AS c
        CROSS JOIN firesift.exposure(people_at_risk, likely_source, people_weight) AS exposure
        WHERE needs_review AND status NOT IN ('prescribed', 'known', 'confirmed')
    ),
    escalations AS (
        SELECT
            r.subscription_id, c.cluster_id, c.item, stake,
            CASE
                WHEN a.pixels IS NULL THEN status
                WHEN status = 'returned' AND a.raised_at < v.given_at THEN status
                WHEN status IN ('escaped', 'rekindled') AND status <> ALL (events) AND c.pixels > a.pixels THEN status
                WHEN c.pixels >= greatest(firesift.setting('alert_growth') * a.pixels, a.pixels + least_gain)
                    THEN 'grown'
            END AS event
        FROM listed AS c
        JOIN recipients AS r
            ON r.level = ANY (c.levels) AND (c.last_seen > r.seen_after OR c.cluster_id > r.after_cluster_id)
                AND (r.states IS NULL OR c.state = ANY (r.states)) AND (r.geom IS NULL OR ST_Intersects(r.geom, c.geom))
        CROSS JOIN LATERAL (
            SELECT max((item ->> 'pixels')::integer) AS pixels, array_agg(event) AS events, max(raised_at) AS raised_at
            FROM firesift.alerts AS sent
            WHERE sent.cluster_id = ANY (firesift.ids_of(c.cluster_id)) AND withdrawn_at IS NULL
                AND sent.subscription_id IS NOT DISTINCT FROM r.subscription_id
        ) AS a
        LEFT JOIN firesift.verdicts AS v USING (verdict_id)
    )
    INSERT INTO firesift.alerts (subscription_id, cluster_id, item, event, number)
    SELECT subscription_id, cluster_id, item, event, 1 + (
        SELECT count(*) FROM firesift.alerts AS a
        WHERE a.cluster_id = e.cluster_id AND a.subscription_id IS NOT DISTINCT FROM e.subscription_id
    )
    FROM escalations AS e WHERE event IS NOT NULL ORDER BY stake DESC, cluster_id, subscription_id;
END $$;

-- Chat services read angle brackets and @ as links and mentions, so those in a name become plain ones.
CREATE OR REPLACE FUNCTION firesift.plain_in_chat(words text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN translate(firesift.printable(words), '<>@', '‹›＠');

CREATE OR REPLACE FUNCTION firesift.alert_headline(event text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE event
    WHEN 'returned' THEN 'Dismissed heat has grown like a wildfire'
    WHEN 'escaped' THEN 'A prescribed burn has outgrown its plan'
    WHEN 'rekindled' THEN 'A recorded fire may have rekindled'
    WHEN 'running' THEN 'A recorded fire is running'
    WHEN 'grown' THEN 'A possible wildfire has grown'
    ELSE 'Possible wildfire'
END;

CREATE OR REPLACE FUNCTION firesift.alert_text(event text, item jsonb) RETURNS text
LANGUAGE sql STABLE
RETURN (
    SELECT firesift.plain_in_chat(format(
        '%s %s (firesift cluster %s): %s.',
        firesift.alert_headline(event),
        concat_ws(', ', place, firesift.position_in_words(latitude, longitude, position_m)), c.cluster_id,
        concat_ws(
            '; ', firesift.size_in_words(acres, pixels), 'seen ' || firesift.day_and_hour(last_seen, time_zone),
            firesift.people_in_words(people_within_5km, people_downwind), weather, red_flag
        )
    ))
    FROM jsonb_to_record(item) AS c (
        cluster_id bigint, place text, latitude float8, longitude float8, position_m float8, acres float8,
        pixels integer, last_seen timestamptz, time_zone text, people_within_5km integer, people_downwind integer,
        weather text, red_flag text
    )
);

COMMENT ON FUNCTION firesift.alert_text IS 'The sentence that is posted for a row of alerts.';
