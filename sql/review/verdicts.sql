-- Analysts' verdicts: recording them, learning from them, and counting them.

CREATE OR REPLACE FUNCTION firesift.refuse_change() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME USING ERRCODE = 'insufficient_privilege';
END $$;

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'verdicts', 'verdict_detections', 'queue_snapshots', 'queue_history', 'cluster_events'
    ] LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON firesift.%I
            EXECUTE FUNCTION firesift.refuse_change()', name
        );
    END LOOP;
END $$;

-- It runs with its owner's rights, so that reviewers need no right to write anything.
CREATE OR REPLACE FUNCTION firesift.review(
    cluster_id bigint, verdict text, reason text DEFAULT NULL, note text DEFAULT NULL, reviewer text DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    given firesift.verdicts;
BEGIN
    PERFORM firesift.take_lock('stream');
    INSERT INTO firesift.verdicts (
        cluster_id, verdict, reason, note, reviewer, database_user, tier, pixels_last_day, geom
    )
    SELECT
        c.cluster_id, review.verdict, review.reason, review.note, coalesce(review.reviewer, session_user), session_user,
        c.tier, c.pixels_last_day, c.geom
    FROM firesift.cluster_store AS c
    WHERE c.cluster_id = firesift.current_cluster(review.cluster_id)
    RETURNING * INTO given;
    IF NOT FOUND THEN
        RAISE no_data_found USING MESSAGE = format(
            CASE WHEN firesift.current_cluster(cluster_id) IS NULL THEN 'there is no cluster %s'
            ELSE 'cluster %s was emptied when its detections were reprocessed' END, cluster_id
        );
    END IF;
    INSERT INTO firesift.verdict_detections (detection_id, verdict_id)
    SELECT m.detection_id, given.verdict_id FROM firesift.cluster_members AS m WHERE m.cluster_id = given.cluster_id;
    UPDATE firesift.cluster_store AS c SET verdict_id = given.verdict_id WHERE c.cluster_id = given.cluster_id;
    PERFORM firesift.record_queue();
    RETURN given.verdict_id;
END $$;
REVOKE EXECUTE ON FUNCTION firesift.review FROM public;

-- The labels that verdicts add or change. A detection's latest verdict counts, and an official wildfire outranks it.
CREATE OR REPLACE FUNCTION firesift.reviewed_labels(before timestamptz DEFAULT 'infinity')
RETURNS TABLE (detection_id bigint, is_wildfire boolean, fire_id text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        l.detection_id, verdict = 'confirm',
        CASE verdict WHEN 'confirm' THEN 'cluster-' || firesift.current_cluster(cluster_id) END
    FROM (
        SELECT DISTINCT ON (j.detection_id) j.detection_id, v.cluster_id, v.verdict, v.reason
        FROM firesift.verdict_detections AS j JOIN firesift.verdicts AS v USING (verdict_id)
        WHERE v.given_at < before
        ORDER BY j.detection_id, verdict_id DESC
    ) AS latest
    JOIN firesift.label_store AS l USING (detection_id)
    WHERE l.is_wildfire IS NOT TRUE AND coalesce(reason, '') NOT IN ('already known', 'duplicate');
END;

CREATE OR REPLACE VIEW firesift.verdict_outcomes AS
SELECT
    v.verdict_id, firesift.current_cluster(v.cluster_id) AS cluster_id, v.verdict, v.reason, v.reviewer, v.given_at,
    v.tier,
    v.verdict = 'confirm' AND v.tier = 'low'
        OR v.verdict = 'dismiss' AND v.tier = 'high' AND v.reason NOT IN ('already known', 'duplicate') AS is_override,
    CASE WHEN v.verdict = 'confirm' THEN date_part('epoch', v.given_at - e.recorded_at) / 60 END AS minutes_to_confirm
FROM firesift.verdicts AS v LEFT JOIN firesift.queue_entries AS e USING (cluster_id);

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
