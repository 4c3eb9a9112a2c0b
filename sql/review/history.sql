-- The record of what the queue showed.

-- A cluster's own id, and those of the clusters that have merged into it.
CREATE OR REPLACE FUNCTION firesift.ids_of(current_id bigint) RETURNS bigint[]
LANGUAGE sql STABLE
RETURN current_id || ARRAY(SELECT cluster_id FROM firesift.cluster_ids WHERE merged_into = current_id);

CREATE OR REPLACE FUNCTION firesift.new_snapshot() RETURNS bigint
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO firesift.queue_snapshots (clock) VALUES (coalesce(firesift.clock(), now())) RETURNING snapshot_id;
END;

-- The weather moves on for all clusters at once. That alone is worth a row only for those that need review.
CREATE OR REPLACE FUNCTION firesift.worth_recording(item jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN (item -> 'needs_review')::boolean THEN item ELSE item - ARRAY[
    'wind_ms', 'gust_ms', 'wind_from_deg', 'humidity_pct', 'temperature_c', 'weather_at', 'weather_basis', 'weather',
    'wind', 'people_downwind'
] END;

-- Appends whatever differs from the last record. A cluster that left the list gets an empty item.
CREATE OR REPLACE FUNCTION firesift.record_queue() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET timezone = 'UTC' SET extra_float_digits = 1 AS $$
BEGIN
    PERFORM firesift.settle_verdicts();
    WITH shown AS MATERIALIZED (SELECT cluster_id, to_jsonb(c) AS item FROM firesift.active_clusters AS c),
    changes AS MATERIALIZED (
        SELECT cluster_id, shown.item FROM shown FULL JOIN firesift.queue_state AS before USING (cluster_id)
        WHERE shown.item IS DISTINCT FROM before.item
            AND firesift.worth_recording(shown.item) IS DISTINCT FROM firesift.worth_recording(before.item)
    ),
    kept AS (INSERT INTO firesift.queue_history SELECT cluster_id, (SELECT firesift.new_snapshot()), item FROM changes),
    left_list AS (
        DELETE FROM firesift.queue_state WHERE cluster_id IN (SELECT cluster_id FROM changes WHERE item IS NULL)
    )
    INSERT INTO firesift.queue_state SELECT * FROM changes WHERE item IS NOT NULL
    ON CONFLICT (cluster_id) DO UPDATE SET item = excluded.item;
END $$;

-- The last snapshot that is older than history_days. The list can be rebuilt for it and for any later one.
CREATE OR REPLACE FUNCTION firesift.oldest_whole_snapshot() RETURNS bigint
LANGUAGE sql STABLE
RETURN (
    SELECT coalesce(max(snapshot_id), 0) FROM firesift.queue_snapshots
    WHERE recorded_at < now() - (SELECT firesift.days(firesift.setting('history_days')))
);

-- What only earlier lists need goes, unless its cluster was given a verdict.
CREATE OR REPLACE FUNCTION firesift.prune_history() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    oldest constant bigint := firesift.oldest_whole_snapshot();
BEGIN
    PERFORM set_config('firesift.pruning', 'on', true);
    DELETE FROM firesift.queue_history AS h
    WHERE snapshot_id <= oldest AND cluster_id NOT IN (SELECT cluster_id FROM firesift.verdicts) AND (
        item IS NULL OR EXISTS (
            SELECT FROM firesift.queue_history AS later
            WHERE later.cluster_id = h.cluster_id AND later.snapshot_id > h.snapshot_id AND later.snapshot_id <= oldest
        )
    );
    PERFORM set_config('firesift.pruning', '', true);
END $$;

-- What was on record at that moment. For a moment before the record began, as in a replay, it is the list as it first
-- stood when the data had reached that moment.
CREATE OR REPLACE FUNCTION firesift.snapshot_at(moment timestamptz) RETURNS SETOF firesift.queue_snapshots
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM firesift.queue_snapshots
    WHERE least(recorded_at, clock) <= moment AND snapshot_id >= (SELECT firesift.oldest_whole_snapshot())
    ORDER BY CASE WHEN recorded_at <= moment THEN snapshot_id END DESC NULLS LAST, clock DESC, snapshot_id
    LIMIT 1;
END;

-- The newest detection of the list at a moment or, given none, now.
CREATE OR REPLACE FUNCTION firesift.clock_at(moment timestamptz) RETURNS timestamptz
LANGUAGE sql STABLE
RETURN CASE WHEN moment IS NULL THEN firesift.clock() ELSE (SELECT clock FROM firesift.snapshot_at(moment)) END;

-- What was listed then is still listed, or has a later row. So a recent moment costs little, however long the record.
CREATE OR REPLACE FUNCTION firesift.clusters_as_of(moment timestamptz) RETURNS SETOF firesift.active_clusters
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    snapshot constant bigint := (SELECT snapshot_id FROM firesift.snapshot_at(moment));
BEGIN
    RETURN QUERY
    SELECT c.*
    FROM (
        SELECT cluster_id FROM firesift.queue_state
        UNION
        SELECT cluster_id FROM firesift.queue_history WHERE snapshot_id > snapshot
    ) AS candidates,
        LATERAL (
            SELECT item FROM firesift.queue_history AS h
            WHERE h.cluster_id = candidates.cluster_id AND snapshot_id <= snapshot ORDER BY snapshot_id DESC LIMIT 1
        ) AS latest,
        jsonb_populate_record(NULL::firesift.active_clusters, item) AS c
    WHERE item IS NOT NULL;
END $$;

COMMENT ON FUNCTION firesift.clusters_as_of IS 'active_clusters as it stood at a moment.';

CREATE OR REPLACE VIEW firesift.queue_entries AS
SELECT DISTINCT ON (cluster_id) cluster_id, clock, recorded_at, item ->> 'tier' AS tier, item ->> 'status' AS status
FROM firesift.queue_history JOIN firesift.queue_snapshots USING (snapshot_id)
WHERE (item ->> 'needs_review')::boolean
ORDER BY cluster_id, snapshot_id;

COMMENT ON VIEW firesift.queue_entries IS 'When each cluster first needed review.';
COMMENT ON COLUMN firesift.queue_entries.tier IS 'high, review or low.';
COMMENT ON COLUMN firesift.queue_entries.status IS
'new, returned, escaped, running, rekindled, prescribed, known, confirmed or dismissed.';
