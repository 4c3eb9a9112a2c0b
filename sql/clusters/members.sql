-- Which cluster each scored pixel is in: stage_clusters(), group rows_to_cluster() in Python, COPY the result,
-- merge_clusters().

-- Any id that was ever issued leads to the cluster that now holds its detections.
CREATE OR REPLACE FUNCTION firesift.current_cluster(any_id bigint) RETURNS bigint
LANGUAGE sql STABLE
RETURN (SELECT coalesce(merged_into, cluster_id) FROM firesift.cluster_ids WHERE cluster_id = any_id);

COMMENT ON FUNCTION firesift.current_cluster IS
'The cluster that now holds the detections of any id that was ever issued.';

CREATE OR REPLACE FUNCTION firesift.stage_clusters() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE staged_members (LIKE firesift.cluster_members) ON COMMIT DROP;
    CREATE TEMP TABLE staged_events (cluster_id bigint, other_cluster_id bigint, event text) ON COMMIT DROP;
    -- With those that are only to be grouped afresh.
    CREATE TEMP TABLE rescored ON COMMIT DROP AS
    SELECT d.detection_id, d.acquired_at, d.x_m, d.y_m, d.cell, d.is_coarse, links.*
    FROM unnest(firesift.pending('scores') + firesift.id_set(ARRAY(TABLE firesift.departures))) AS run,
        LATERAL (
            SELECT detection_id FROM firesift.predictions
            WHERE detection_id >= lower(run) AND detection_id < upper(run) OFFSET 0
        ) AS p,
        firesift.pixel(p.detection_id) AS d, firesift.links_of(d.detection_id, d.is_coarse) AS links;
    ANALYZE rescored (detection_id);
    INSERT INTO firesift.departures
    SELECT detection_id FROM rescored AS r JOIN firesift.cluster_members AS m USING (detection_id)
    WHERE (r.link_m, r.plume_of, r.fire_id) IS DISTINCT FROM (m.link_m, m.plume_of, m.fire_id)
    ON CONFLICT DO NOTHING;

    -- A replaced detection passes its cluster and its verdicts on to the pixel that replaced it.
    CREATE TEMP TABLE departed ON COMMIT DROP AS
    WITH RECURSIVE noted AS (DELETE FROM firesift.departures RETURNING detection_id),
    gone AS (DELETE FROM firesift.cluster_members WHERE detection_id = ANY (ARRAY(TABLE noted)) RETURNING *),
    succession AS (
        SELECT detection_id, cluster_id, detection_id AS successor_id FROM gone
        UNION
        SELECT s.detection_id, s.cluster_id, r.successor_id
        FROM succession AS s JOIN firesift.replacements AS r ON r.detection_id = s.successor_id
    )
    SELECT * FROM succession;
    -- A cluster that lost a detection may have split.
    CREATE TEMP TABLE regrouped ON COMMIT DROP AS
    SELECT cluster_id FROM departed
    UNION
    SELECT cluster_id FROM unnest(firesift.pending('grouping')) AS run
    JOIN firesift.cluster_store ON cluster_id >= lower(run) AND cluster_id < upper(run);
    ANALYZE departed, regrouped;

    INSERT INTO firesift.verdict_detections (detection_id, verdict_id)
    SELECT successor_id, verdict_id FROM departed JOIN firesift.verdict_detections USING (detection_id)
    ON CONFLICT DO NOTHING;
    CREATE TEMP TABLE arrived ON COMMIT DROP AS
    SELECT * FROM rescored AS d
    WHERE NOT EXISTS (SELECT FROM firesift.cluster_members AS m WHERE m.detection_id = d.detection_id);
    PERFORM firesift.stage_nearby();
END $$;

-- The new pixels, all of each cluster that is grouped afresh, and those of other clusters that lie near a new one.
-- Those others cannot split, so their rows are tied to their cluster.
CREATE OR REPLACE FUNCTION firesift.rows_to_cluster()
RETURNS TABLE (
    detection_id bigint, acquired_at timestamptz, x_m float8, y_m float8, is_coarse boolean, link_m integer,
    plume_of bigint, fire_id text, former_id bigint, tied_to bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT
        a.detection_id, acquired_at, x_m, y_m, is_coarse, link_m, plume_of, fire_id, inherited.cluster_id, NULL::bigint
    FROM arrived AS a
    LEFT JOIN (SELECT successor_id, min(cluster_id) AS cluster_id FROM departed GROUP BY 1) AS inherited
        ON successor_id = a.detection_id
    UNION ALL
    SELECT m.detection_id, m.acquired_at, x_m, y_m, is_coarse, links.*, cluster_id, NULL
    FROM regrouped JOIN firesift.cluster_members AS m USING (cluster_id),
        firesift.pixel(m.detection_id), firesift.links_of(m.detection_id, is_coarse) AS links
    UNION ALL
    SELECT m.detection_id, m.acquired_at, x_m, y_m, is_coarse, link_m, plume_of, fire_id, cluster_id, cluster_id
    FROM nearby JOIN firesift.cluster_members AS m USING (detection_id), firesift.pixel(m.detection_id)
    WHERE NOT EXISTS (SELECT FROM regrouped AS r WHERE r.cluster_id = m.cluster_id);
END $$;

-- A cluster's size and shape are kept by square, so that a pass costs what it adds and not what the fire has burnt.
CREATE OR REPLACE FUNCTION firesift.add_to_squares(ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO firesift.cluster_squares AS s
    SELECT
        cluster_id, firesift.cell_of(x_m, y_m, firesift.pixel_m()), min(d.acquired_at), max(d.acquired_at),
        firesift.first(d.detection_id ORDER BY d.acquired_at, x_m), min(x_m), min(y_m), count(*), is_coarse,
        max(power)
    FROM unnest(ids) AS added (detection_id) JOIN firesift.cluster_members USING (detection_id),
        firesift.pixel(added.detection_id) AS d
    GROUP BY 1, 2, is_coarse
    ON CONFLICT (cluster_id, square, is_coarse) DO UPDATE SET
        first_seen = least(s.first_seen, excluded.first_seen), last_seen = greatest(s.last_seen, excluded.last_seen),
        first_detection_id = CASE WHEN excluded.first_seen < s.first_seen
            THEN excluded.first_detection_id ELSE s.first_detection_id END,
        x_m = least(s.x_m, excluded.x_m), y_m = least(s.y_m, excluded.y_m),
        detections = s.detections + excluded.detections, peak_power = greatest(s.peak_power, excluded.peak_power);
END $$;

-- Returns the clusters whose detections changed.
CREATE OR REPLACE FUNCTION firesift.merge_members() RETURNS bigint[]
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    merged constant bigint[] := ARRAY(SELECT cluster_id FROM staged_events WHERE event = 'merged');
    moved bigint[];
BEGIN
    ANALYZE staged_events;
    WITH updated AS (
        UPDATE firesift.cluster_members AS m SET cluster_id = e.other_cluster_id
        FROM staged_events AS e WHERE e.event = 'merged' AND m.cluster_id = e.cluster_id AND m.cluster_id = ANY (merged)
        RETURNING detection_id
    )
    SELECT ARRAY(TABLE updated UNION SELECT detection_id FROM staged_members) INTO moved;
    INSERT INTO firesift.cluster_members AS m SELECT * FROM staged_members
    ON CONFLICT (detection_id) DO UPDATE
    SET (cluster_id, link_m, plume_of, fire_id) = (excluded.cluster_id, excluded.link_m, excluded.plume_of, excluded.fire_id)
    WHERE m IS DISTINCT FROM excluded;
    DELETE FROM firesift.cluster_squares WHERE cluster_id = ANY (merged || ARRAY(TABLE regrouped));
    PERFORM firesift.add_to_squares(moved);

    -- A cluster with nothing left went where its successors are, if it has any.
    INSERT INTO staged_events
    SELECT d.cluster_id, min(m.cluster_id), CASE WHEN count(m.cluster_id) > 0 THEN 'merged' ELSE 'emptied' END
    FROM departed AS d LEFT JOIN firesift.cluster_members AS m ON m.detection_id = d.successor_id
    WHERE d.cluster_id <> ALL (merged)
        AND NOT EXISTS (SELECT FROM firesift.cluster_squares AS s WHERE s.cluster_id = d.cluster_id)
    GROUP BY 1;
    INSERT INTO firesift.cluster_events (cluster_id, other_cluster_id, event) SELECT * FROM staged_events ORDER BY 1, 2;
    UPDATE firesift.cluster_ids AS i SET merged_into = e.other_cluster_id
    FROM staged_events AS e WHERE e.event = 'merged' AND e.cluster_id IN (i.cluster_id, i.merged_into);
    DELETE FROM firesift.cluster_store
    WHERE cluster_id = ANY (ARRAY(SELECT cluster_id FROM staged_events WHERE event <> 'split'));
    RETURN ARRAY(
        SELECT cluster_id FROM staged_members UNION TABLE regrouped UNION SELECT other_cluster_id FROM staged_events
    );
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_clusters() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    rescored_ids constant bigint[] := ARRAY(
        SELECT DISTINCT cluster_id FROM rescored JOIN firesift.cluster_members USING (detection_id)
    );
    changed_ids constant bigint[] := array_remove(firesift.merge_members(), NULL);
BEGIN
    -- The planner must know of a large batch before it is read.
    IF cardinality(changed_ids) >= 5000 THEN
        ANALYZE firesift.cluster_members, firesift.cluster_squares, firesift.predictions (detection_id);
    END IF;
    PERFORM firesift.measure_clusters(ARRAY(SELECT unnest(rescored_ids) UNION SELECT unnest(changed_ids)));
    PERFORM firesift.identify_clusters(changed_ids), firesift.judge_clusters(changed_ids);
    PERFORM firesift.mark_done('grouping'), firesift.mark_done('scores');
    DROP TABLE staged_members, staged_events, departed, rescored, regrouped, arrived, nearby;
END $$;
