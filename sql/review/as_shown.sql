-- Verdicts from a screen, which may be a moment behind the database, and may send a request twice.

-- A cluster as a screen showed it: enough to find that item in the queue's record.
CREATE OR REPLACE FUNCTION firesift.shown_clusters(shown jsonb)
RETURNS TABLE (cluster_id bigint, last_seen timestamptz, detections integer, verdict_id bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT ON (firesift.current_cluster(s.cluster_id), s.cluster_id) s.*
    FROM jsonb_to_recordset(shown)
        AS s (cluster_id bigint, last_seen timestamptz, detections integer, verdict_id bigint)
    ORDER BY firesift.current_cluster(s.cluster_id), s.cluster_id;
END;

-- NULL if the cluster has not changed since.
CREATE OR REPLACE FUNCTION firesift.earlier_item(id bigint, seen_until timestamptz, seen_detections integer)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    earlier jsonb;
BEGIN
    IF EXISTS (
        SELECT FROM firesift.cluster_store
        WHERE cluster_id = id AND last_seen = seen_until AND detections = seen_detections
    ) THEN
        RETURN NULL;
    END IF;
    SELECT item INTO earlier FROM firesift.queue_history
    WHERE cluster_id = id AND (item ->> 'last_seen')::timestamptz = seen_until
        AND (item ->> 'detections')::integer = seen_detections
    ORDER BY snapshot_id DESC LIMIT 1;
    IF earlier IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format('cluster %s has changed meanwhile', id);
    END IF;
    RETURN earlier;
END $$;

-- Nobody overrules a verdict that they have not seen.
CREATE OR REPLACE FUNCTION firesift.refuse_unseen_verdicts(shown jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    objection text;
BEGIN
    PERFORM firesift.hold_cluster(cluster_id) FROM firesift.shown_clusters(shown);
    SELECT coalesce(
        v.reviewer || CASE v.verdict WHEN 'confirm' THEN ' has confirmed' ELSE ' has dismissed' END
        || ' cluster ' || s.cluster_id,
        format('the verdict on cluster %s has gone', s.cluster_id)
    ) || ' meanwhile' INTO objection
    FROM firesift.shown_clusters(shown) AS s
    JOIN (
        SELECT cluster_id, verdict_id FROM firesift.clusters WHERE cluster_id = ANY (
            ARRAY(SELECT firesift.current_cluster(cluster_id) FROM firesift.shown_clusters(shown))
        ) OFFSET 0
    ) AS c ON c.cluster_id = firesift.current_cluster(s.cluster_id)
    LEFT JOIN firesift.verdicts AS v ON v.verdict_id = c.verdict_id
    WHERE c.verdict_id IS DISTINCT FROM s.verdict_id LIMIT 1;
    IF objection IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = objection;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION firesift.review_as_shown(
    request uuid, shown jsonb, verdict text, reason text DEFAULT NULL, note text DEFAULT NULL,
    reviewer text DEFAULT NULL
) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' SET extra_float_digits = 1 AS $$
DECLARE
    c record;
BEGIN
    INSERT INTO firesift.review_requests VALUES (request) ON CONFLICT DO NOTHING;
    IF NOT found THEN
        RETURN false;
    END IF;
    IF verdict <> 'note' THEN
        PERFORM firesift.refuse_unseen_verdicts(shown);
    END IF;
    FOR c IN SELECT * FROM firesift.shown_clusters(shown) LOOP
        IF verdict = 'note' THEN
            PERFORM firesift.add_note(c.cluster_id, note, reviewer);
        ELSIF verdict <> 'undo' THEN
            PERFORM firesift.give_verdict(
                c.cluster_id, verdict, reason, note, reviewer,
                firesift.earlier_item(c.cluster_id, c.last_seen, c.detections)
            );
        -- Undoing a neighbour's dismissal of the site may have freed this one already.
        ELSIF EXISTS (SELECT FROM firesift.verdicts_on(ARRAY[firesift.current_cluster(c.cluster_id)])) THEN
            PERFORM firesift.give_verdict(c.cluster_id, verdict, NULL, note, reviewer, NULL);
        END IF;
    END LOOP;
    RETURN true;
END $$;

COMMENT ON FUNCTION firesift.review_as_shown IS
'One verdict or note on several clusters, as a list showed them: all or none. False if that request was done before.';
