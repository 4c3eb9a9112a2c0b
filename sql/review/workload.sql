-- The analysts' verdicts, counted.

CREATE OR REPLACE VIEW firesift.verdict_outcomes AS
SELECT
    v.verdict_id, firesift.current_cluster(v.cluster_id) AS cluster_id, v.verdict, v.reason, v.reviewer, v.given_at,
    v.tier,
    v.verdict = 'confirm' AND v.tier = 'low'
        OR v.tier = 'high' AND r.denies_wildfire IS TRUE AS is_override,
    CASE WHEN v.verdict = 'confirm' THEN date_part('epoch', v.given_at - e.recorded_at) / 60 END AS minutes_to_confirm
FROM firesift.verdicts AS v
LEFT JOIN firesift.dismissal_reasons AS r USING (reason)
LEFT JOIN firesift.queue_entries AS e USING (cluster_id)
WHERE v.verdict <> 'undo';

COMMENT ON VIEW firesift.verdict_outcomes IS 'Each verdict beside what the model had said.';
COMMENT ON COLUMN firesift.verdict_outcomes.is_override IS
'Whether it confirms a low cluster, or dismisses a high one as no wildfire.';
COMMENT ON COLUMN firesift.verdict_outcomes.minutes_to_confirm IS 'Minutes from entering the queue to being confirmed.';

CREATE OR REPLACE VIEW firesift.daily_reviews AS
SELECT
    day - date '2000-01-01' AS day_id, day, coalesce(queued, 0) AS queued, coalesce(verdicts, 0) AS verdicts,
    override_rate, minutes_to_confirm
FROM (
    SELECT (recorded_at AT TIME ZONE 'UTC')::date AS day, count(*) AS queued FROM firesift.queue_entries GROUP BY 1
) AS q
FULL JOIN (
    SELECT
        (given_at AT TIME ZONE 'UTC')::date AS day, count(*) AS verdicts,
        avg(is_override::integer)::real AS override_rate,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY minutes_to_confirm) AS minutes_to_confirm
    FROM firesift.verdict_outcomes GROUP BY 1
) AS v USING (day);

COMMENT ON VIEW firesift.daily_reviews IS
'The analysts'' workload, override rate and median time to confirmation, by UTC day.';
COMMENT ON COLUMN firesift.daily_reviews.day_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.daily_reviews.day IS 'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.daily_reviews.queued IS 'Clusters that entered the queue.';
COMMENT ON COLUMN firesift.daily_reviews.verdicts IS 'Verdicts given.';
COMMENT ON COLUMN firesift.daily_reviews.override_rate IS 'Share of verdicts that went against the tier.';
