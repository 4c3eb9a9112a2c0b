-- What the classifier learns from, and what it is validated on.

-- A verdict labels the pixels that the list showed then, and the latest that stands counts.
CREATE OR REPLACE FUNCTION firesift.judged_pixels(before timestamptz)
RETURNS TABLE (detection_id bigint, is_confirmed boolean, own_fire_id text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT ON (j.detection_id)
        j.detection_id, verdict = 'confirm',
        CASE verdict WHEN 'confirm' THEN 'cluster-' || firesift.current_cluster(cluster_id) END
    FROM firesift.verdicts AS v
    LEFT JOIN firesift.dismissal_reasons USING (reason)
    JOIN firesift.verdict_detections AS j USING (verdict_id), firesift.pixel(j.detection_id) AS d
    WHERE v.given_at < before AND (verdict = 'confirm' OR denies_wildfire)
        AND d.acquired_at > v.last_seen - (SELECT firesift.queue_window())
        AND verdict_id NOT IN (
            SELECT w.verdict_id FROM firesift.withdrawn_verdicts AS w
            JOIN firesift.verdicts AS later ON later.verdict_id = withdrawn_by WHERE later.given_at < before
        )
    ORDER BY j.detection_id, verdict_id DESC;
END;

-- An official wildfire outranks a dismissal.
CREATE OR REPLACE FUNCTION firesift.reviewed_labels(before timestamptz DEFAULT 'infinity')
RETURNS TABLE (detection_id bigint, is_wildfire boolean, fire_id text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT l.detection_id, is_confirmed, coalesce(l.fire_id, own_fire_id)
    FROM firesift.judged_pixels(before) JOIN firesift.labels AS l USING (detection_id)
    WHERE l.is_wildfire IS NOT TRUE OR is_confirmed;
END;

COMMENT ON FUNCTION firesift.reviewed_labels IS 'The labels that verdicts given before a moment add or change.';

-- Outside coverage the records give only wildfires, so they are not used there. A row that is here, or has its label,
-- only because of a verdict was chosen by the model's own queue: it teaches, and is left out of validation.
CREATE OR REPLACE FUNCTION firesift.training_set_at(before timestamptz)
RETURNS TABLE (detection_id bigint, is_wildfire boolean, fire_id text, acres float8, is_validated boolean)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        l.detection_id, coalesce(r.is_wildfire, l.is_wildfire), coalesce(r.fire_id, l.fire_id), f.acres,
        coalesce(l.is_covered AND l.is_wildfire = coalesce(r.is_wildfire, l.is_wildfire), false)
    FROM firesift.labels AS l
    JOIN firesift.viirs_detections AS d USING (detection_id)
    LEFT JOIN firesift.reviewed_labels(before) AS r USING (detection_id)
    LEFT JOIN firesift.fires AS f ON f.fire_id = l.fire_id
    WHERE d.acquired_at < before AND (l.is_covered AND l.is_wildfire IS NOT NULL OR r.detection_id IS NOT NULL);
END;

COMMENT ON FUNCTION firesift.training_set_at IS 'training_set, with the detections and verdicts before a moment.';

CREATE OR REPLACE VIEW firesift.training_set AS
SELECT * FROM firesift.training_set_at('infinity');

COMMENT ON VIEW firesift.training_set IS 'What the classifier learns from: covered labels, and what verdicts add.';
COMMENT ON COLUMN firesift.training_set.is_validated IS
'Whether the records alone gave the row and its label. If not, it only teaches.';

-- The same for GOES.
CREATE OR REPLACE FUNCTION firesift.goes_training_set_at(before timestamptz)
RETURNS TABLE (detection_id bigint, is_wildfire boolean, fire_id text, acres float8, is_validated boolean)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        l.detection_id, taught, coalesce(l.fire_id, own_fire_id), f.acres,
        coalesce(l.is_covered AND l.is_wildfire = taught, false)
    FROM firesift.goes_labels_before(before) AS l
    LEFT JOIN firesift.judged_pixels(before) AS j USING (detection_id)
    LEFT JOIN firesift.fires AS f ON f.fire_id = l.fire_id,
        LATERAL (SELECT l.is_wildfire IS TRUE OR is_confirmed IS TRUE AS taught) AS label
    WHERE l.is_covered AND l.is_wildfire IS NOT NULL OR j.detection_id IS NOT NULL;
END;
