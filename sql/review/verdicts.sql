-- Recording analysts' verdicts and notes.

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
        'verdicts', 'verdict_detections', 'withdrawn_verdicts', 'queue_snapshots', 'queue_history', 'cluster_events',
        'cluster_notes'
    ] LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON firesift.%I
            EXECUTE FUNCTION firesift.refuse_change()', name
        );
    END LOOP;
END $$;

-- One statement, so that it sees the cluster as one score left it. The verdict is about the detections that the list
-- shows, and withdraws those on the cluster that say otherwise. Given an earlier item of the list, it is about those
-- that lay within that item's time and outline.
CREATE OR REPLACE FUNCTION firesift.append_verdict(
    any_id bigint, new_verdict text, new_reason text, new_note text, name text, earlier_item jsonb DEFAULT NULL
)
RETURNS firesift.verdicts LANGUAGE sql
BEGIN ATOMIC
    WITH judged AS MATERIALIZED (
        SELECT
            c.cluster_id, coalesce(e.tier, c.tier) AS tier, coalesce(e.last_seen, c.last_seen) AS last_seen,
            coalesce(e.pixels_last_day, c.pixels_last_day) AS pixels_last_day,
            coalesce(firesift.to_albers(e.geom), c.geom) AS geom
        FROM firesift.cluster_store AS c, jsonb_populate_record(NULL::firesift.active_clusters, earlier_item) AS e
        WHERE c.cluster_id = (SELECT firesift.current_cluster(any_id))
    ),
    members AS MATERIALIZED (
        SELECT m.detection_id, m.acquired_at FROM judged AS c JOIN firesift.cluster_members AS m USING (cluster_id)
        WHERE m.acquired_at > c.last_seen - (SELECT firesift.queue_window()) AND m.acquired_at <= c.last_seen AND (
            earlier_item IS NULL OR EXISTS (
                SELECT FROM firesift.pixel(m.detection_id) AS p
                WHERE ST_DWithin(c.geom, ST_Point(p.x_m, p.y_m, 5070), firesift.pixel_m())
            )
        )
    ),
    given AS (
        INSERT INTO firesift.verdicts (
            cluster_id, verdict, reason, note, reviewer, database_user, tier, pixels_last_day, geom, last_seen,
            judged_from, shown, footprint
        )
        SELECT
            c.cluster_id, new_verdict, new_reason, new_note, name, session_user, c.tier, c.pixels_last_day, c.geom,
            c.last_seen, (SELECT min(acquired_at) FROM members),
            coalesce(
                earlier_item,
                (SELECT to_jsonb(a) FROM firesift.active_clusters AS a WHERE a.cluster_id = c.cluster_id),
                (SELECT to_jsonb(a) FROM firesift.clusters AS a WHERE a.cluster_id = c.cluster_id)
            ),
            (
                SELECT ST_Collect(square_centre)
                FROM firesift.cluster_squares AS s, ST_Point(x_m, y_m, 5070) AS square_centre
                WHERE s.cluster_id = c.cluster_id AND s.first_seen <= c.last_seen
                    AND (earlier_item IS NULL OR ST_DWithin(c.geom, square_centre, firesift.pixel_m()))
            )
        FROM judged AS c WHERE EXISTS (SELECT FROM members)
        RETURNING *
    ),
    about AS (
        INSERT INTO firesift.verdict_detections (detection_id, verdict_id)
        SELECT m.detection_id, given.verdict_id FROM given, members AS m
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

-- Only the owner, who could write any row anyway, and the web app, which has checked a password, may sign another name
-- than the account's. It is called with the owner's rights.
CREATE OR REPLACE FUNCTION firesift.signature(name text) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce(
    CASE
        WHEN pg_has_role(session_user, current_user, 'member')
            OR EXISTS (SELECT FROM firesift.accounts AS a WHERE a.name = session_user AND kind = 'app') THEN $1
    END,
    session_user
);

-- Reviewers of one cluster take turns. Returns the id that it has now.
CREATE OR REPLACE FUNCTION firesift.hold_cluster(any_id bigint) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    current_id constant bigint := firesift.current_cluster(any_id);
BEGIN
    IF current_id IS NULL THEN
        RAISE no_data_found USING MESSAGE = format('there is no cluster %s', any_id);
    END IF;
    PERFORM firesift.take_lock('cluster ' || current_id);
    RETURN current_id;
END $$;

CREATE OR REPLACE FUNCTION firesift.give_verdict(
    any_id bigint, verdict text, reason text, note text, reviewer text, earlier_item jsonb
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    current_id constant bigint := firesift.hold_cluster(any_id);
    given firesift.verdicts;
BEGIN
    IF reason NOT IN (SELECT r.reason FROM firesift.dismissal_reasons AS r) THEN
        RAISE invalid_parameter_value USING MESSAGE = (
            SELECT 'a reason is one of: ' || string_agg(r.reason, ', ' ORDER BY r.reason)
            FROM firesift.dismissal_reasons AS r
        );
    END IF;
    IF verdict = 'undo' AND NOT EXISTS (SELECT FROM firesift.verdicts_on(ARRAY[current_id])) THEN
        RAISE no_data_found USING MESSAGE = format('cluster %s has no verdict to undo', any_id);
    END IF;
    given := firesift.append_verdict(any_id, verdict, reason, note, firesift.signature(reviewer), earlier_item);
    IF given.verdict_id IS NULL THEN
        RAISE no_data_found USING MESSAGE = format(
            'cluster %s was emptied when its detections were reprocessed or unloaded', any_id
        );
    END IF;
    INSERT INTO firesift.queue_history
    SELECT c.cluster_id, firesift.new_snapshot(), to_jsonb(c) FROM firesift.active_clusters AS c
    WHERE c.cluster_id = given.cluster_id;
    RETURN given.verdict_id;
END $$;

-- These run with their owner's rights, so that reviewers need no right to write anything.
CREATE OR REPLACE FUNCTION firesift.review(
    cluster_id bigint, verdict text, reason text DEFAULT NULL, note text DEFAULT NULL, reviewer text DEFAULT NULL
) RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' SET extra_float_digits = 1 AS $$
BEGIN
    RETURN firesift.give_verdict(cluster_id, verdict, reason, note, reviewer, NULL);
END $$;

COMMENT ON FUNCTION firesift.review IS
'Records a verdict on a cluster: confirm, dismiss with a reason, or undo. Returns its id.';

CREATE OR REPLACE FUNCTION firesift.add_note(cluster_id bigint, note text, reviewer text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    added bigint;
BEGIN
    IF coalesce(note, '') !~ '\S' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'a note needs some words';
    END IF;
    INSERT INTO firesift.cluster_notes (cluster_id, note, reviewer, database_user)
    VALUES (firesift.hold_cluster(cluster_id), note, firesift.signature(reviewer), session_user)
    RETURNING note_id INTO added;
    RETURN added;
END $$;

COMMENT ON FUNCTION firesift.add_note IS 'Records a note on a cluster, and leaves its verdict alone. Returns its id.';
