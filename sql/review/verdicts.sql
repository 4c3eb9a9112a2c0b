-- Analysts' verdicts: recording them, and counting them.

CREATE OR REPLACE FUNCTION firesift.refuse_change() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    IF tg_table_name = 'queue_history' AND current_setting('firesift.pruning', true) = 'on' THEN
        RETURN NULL;
    END IF;
    RAISE EXCEPTION '% is append-only', tg_table_name USING ERRCODE = 'insufficient_privilege';
END $$;

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'verdicts', 'verdict_detections', 'withdrawn_verdicts', 'queue_snapshots', 'queue_history', 'cluster_events'
    ] LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON firesift.%I
            EXECUTE FUNCTION firesift.refuse_change()', name
        );
    END LOOP;
END $$;

-- One statement, so that it sees the cluster as one score left it. The verdict is about the detections that the list
-- shows, and withdraws those on the cluster that say otherwise.
CREATE OR REPLACE FUNCTION firesift.append_verdict(
    any_id bigint, new_verdict text, new_reason text, new_note text, name text
)
RETURNS firesift.verdicts LANGUAGE sql
BEGIN ATOMIC
    WITH given AS (
        INSERT INTO firesift.verdicts (
            cluster_id, verdict, reason, note, reviewer, database_user, tier, pixels_last_day, geom, last_seen,
            judged_from, shown, footprint
        )
        SELECT
            c.cluster_id, new_verdict, new_reason, new_note, name, session_user, c.tier, c.pixels_last_day, c.geom,
            c.last_seen,
            (
                SELECT min(acquired_at) FROM firesift.cluster_members AS m
                WHERE m.cluster_id = c.cluster_id AND acquired_at > c.last_seen - firesift.queue_window()
            ),
            coalesce(
                (SELECT to_jsonb(a) FROM firesift.active_clusters AS a WHERE a.cluster_id = c.cluster_id),
                (SELECT to_jsonb(a) FROM firesift.clusters AS a WHERE a.cluster_id = c.cluster_id)
            ),
            (
                SELECT ST_Collect(ST_Point(x_m, y_m, 5070)) FROM firesift.cluster_squares AS s
                WHERE s.cluster_id = c.cluster_id
            )
        FROM firesift.cluster_store AS c WHERE c.cluster_id = (SELECT firesift.current_cluster(any_id))
        RETURNING *
    ),
    about AS (
        INSERT INTO firesift.verdict_detections (detection_id, verdict_id)
        SELECT m.detection_id, given.verdict_id FROM given JOIN firesift.cluster_members AS m USING (cluster_id)
        WHERE m.acquired_at >= given.judged_from
    ),
    withdrawn AS (
        INSERT INTO firesift.withdrawn_verdicts (verdict_id, withdrawn_by)
        SELECT earlier.verdict_id, given.verdict_id AS withdrawn_by
        FROM given, firesift.verdicts_on(ARRAY[given.cluster_id]) AS earlier
        WHERE (earlier.verdict, earlier.reason) IS DISTINCT FROM (given.verdict, given.reason)
    ),
    unsettled AS (INSERT INTO firesift.unsettled_verdicts SELECT verdict_id FROM given)
    SELECT * FROM given;
END;

-- It runs with its owner's rights, so that reviewers need no right to write anything. Only the owner, who could write
-- any row anyway, may sign another name than the account's.
CREATE OR REPLACE FUNCTION firesift.review(
    cluster_id bigint, verdict text, reason text DEFAULT NULL, note text DEFAULT NULL, reviewer text DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' SET extra_float_digits = 1 AS $$
DECLARE
    current_id constant bigint := firesift.current_cluster(cluster_id);
    given firesift.verdicts;
BEGIN
    IF reason NOT IN (SELECT r.reason FROM firesift.dismissal_reasons AS r) THEN
        RAISE invalid_parameter_value USING MESSAGE = (
            SELECT 'a reason is one of: ' || string_agg(r.reason, ', ' ORDER BY r.reason)
            FROM firesift.dismissal_reasons AS r
        );
    END IF;
    PERFORM firesift.take_lock('cluster ' || coalesce(current_id, 0));
    IF verdict = 'undo' AND current_id IS NOT NULL
        AND NOT EXISTS (SELECT FROM firesift.verdicts_on(ARRAY[current_id])) THEN
        RAISE no_data_found USING MESSAGE = format('cluster %s has no verdict to undo', cluster_id);
    END IF;
    given := firesift.append_verdict(
        cluster_id, verdict, reason, note,
        coalesce(CASE WHEN pg_has_role(session_user, current_user, 'member') THEN reviewer END, session_user)
    );
    IF given.verdict_id IS NULL THEN
        RAISE no_data_found USING MESSAGE = format(
            CASE WHEN current_id IS NULL THEN 'there is no cluster %s'
            ELSE 'cluster %s was emptied when its detections were reprocessed or unloaded' END, cluster_id
        );
    END IF;
    INSERT INTO firesift.queue_history
    SELECT c.cluster_id, firesift.new_snapshot(), to_jsonb(c) FROM firesift.active_clusters AS c
    WHERE c.cluster_id = given.cluster_id;
    RETURN given.verdict_id;
END $$;

COMMENT ON FUNCTION firesift.review IS
'Records a verdict on a cluster: confirm, dismiss with a reason, or undo. Returns its id.';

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
