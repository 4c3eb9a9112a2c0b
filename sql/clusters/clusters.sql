-- Clusters: stage_clusters(), group rows_to_cluster() in Python, COPY the result, merge_clusters().

-- Any id that was ever issued leads to the cluster that now holds its detections.
CREATE OR REPLACE FUNCTION firesift.current_cluster(any_id bigint) RETURNS bigint
LANGUAGE sql STABLE
RETURN (SELECT coalesce(merged_into, cluster_id) FROM firesift.cluster_ids WHERE cluster_id = any_id);

CREATE OR REPLACE FUNCTION firesift.stage_clusters(since timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    CREATE TEMP TABLE staged_members (LIKE firesift.cluster_members) ON COMMIT DROP;
    CREATE TEMP TABLE staged_events (cluster_id bigint, other_cluster_id bigint, event text) ON COMMIT DROP;

    -- A replaced detection hands its cluster and its verdicts to the pixel that replaced it.
    CREATE TEMP TABLE departed ON COMMIT DROP AS
    WITH RECURSIVE noted AS (DELETE FROM firesift.departures RETURNING detection_id),
    gone AS (DELETE FROM firesift.cluster_members WHERE detection_id = ANY (ARRAY(TABLE noted)) RETURNING *),
    line AS (
        SELECT detection_id, cluster_id, detection_id AS heir_id FROM gone
        UNION ALL
        SELECT l.detection_id, l.cluster_id, r.successor_id
        FROM line AS l JOIN firesift.replacements AS r ON r.detection_id = l.heir_id
    )
    SELECT * FROM line;
    INSERT INTO firesift.verdict_detections (detection_id, verdict_id)
    SELECT heir_id, verdict_id FROM departed JOIN firesift.verdict_detections USING (detection_id)
    ON CONFLICT DO NOTHING;

    CREATE TEMP TABLE arrived ON COMMIT DROP AS
    SELECT detection_id, acquired_at, x_m, y_m
    FROM firesift.viirs_detections AS d
    WHERE acquired_at >= since
        AND NOT EXISTS (SELECT FROM firesift.cluster_members AS m WHERE m.detection_id = d.detection_id OFFSET 0);
    ANALYZE departed;
END $$;

-- A cluster that lost a detection is grouped afresh. The others cannot split, so their rows come bonded together.
CREATE OR REPLACE FUNCTION firesift.rows_to_cluster(gap_hours float8)
RETURNS TABLE (detection_id bigint, acquired_at timestamptz, x_m float8, y_m float8, former_id bigint, bond bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    since timestamptz := (SELECT min(acquired_at) FROM arrived) - gap_hours * interval '1 hour';
    until timestamptz := (SELECT max(acquired_at) FROM arrived) + gap_hours * interval '1 hour';
BEGIN
    RETURN QUERY
    SELECT a.*, heirs.cluster_id, NULL::bigint
    FROM arrived AS a
    LEFT JOIN (SELECT heir_id, min(cluster_id) AS cluster_id FROM departed GROUP BY 1) AS heirs
        ON heir_id = a.detection_id
    UNION ALL
    SELECT detection_id, d.acquired_at, x_m, y_m, cluster_id, NULL
    FROM firesift.cluster_members JOIN firesift.detections AS d USING (detection_id)
    WHERE cluster_id IN (SELECT cluster_id FROM departed)
    UNION ALL
    SELECT detection_id, d.acquired_at, x_m, y_m, cluster_id, cluster_id
    FROM firesift.cluster_members JOIN firesift.detections AS d USING (detection_id)
    WHERE d.acquired_at BETWEEN since AND until AND cluster_id NOT IN (SELECT cluster_id FROM departed);
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_clusters(since timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    touched bigint[];
BEGIN
    UPDATE firesift.cluster_members AS m SET cluster_id = e.other_cluster_id
    FROM staged_events AS e
    WHERE e.event = 'merged' AND m.cluster_id = ANY (ARRAY(SELECT cluster_id FROM staged_events))
        AND m.cluster_id = e.cluster_id;
    INSERT INTO firesift.cluster_members AS m SELECT * FROM staged_members
    ON CONFLICT (detection_id) DO UPDATE SET cluster_id = excluded.cluster_id;

    -- A cluster with nothing left went where its heirs are, if it has any.
    INSERT INTO staged_events
    SELECT d.cluster_id, min(heir.cluster_id), CASE WHEN count(heir.cluster_id) > 0 THEN 'merged' ELSE 'emptied' END
    FROM departed AS d LEFT JOIN firesift.cluster_members AS heir ON heir.detection_id = d.heir_id
    WHERE d.cluster_id NOT IN (SELECT cluster_id FROM staged_events WHERE event = 'merged')
        AND NOT EXISTS (SELECT FROM firesift.cluster_members AS m WHERE m.cluster_id = d.cluster_id)
    GROUP BY 1;
    INSERT INTO firesift.cluster_events (cluster_id, other_cluster_id, event) SELECT * FROM staged_events ORDER BY 1, 2;
    UPDATE firesift.cluster_ids AS i SET merged_into = e.other_cluster_id
    FROM staged_events AS e WHERE e.event = 'merged' AND e.cluster_id IN (i.cluster_id, i.merged_into);

    touched := ARRAY(
        SELECT cluster_id FROM staged_members UNION SELECT cluster_id FROM departed
        UNION SELECT unnest(ARRAY[cluster_id, other_cluster_id]) FROM staged_events
        UNION SELECT cluster_id FROM firesift.cluster_store WHERE last_seen >= since
    );
    PERFORM firesift.summarise_clusters(touched);
    PERFORM firesift.record_queue();
END $$;

-- Sizes are in distinct 375 m squares, so that a second satellite or pass adds none. Scores are those of the last day.
CREATE OR REPLACE FUNCTION firesift.summarise_clusters(ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    DELETE FROM firesift.cluster_store AS c
    WHERE cluster_id = ANY (ids)
        AND NOT EXISTS (SELECT FROM firesift.cluster_members AS m WHERE m.cluster_id = c.cluster_id OFFSET 0);

    WITH members AS MATERIALIZED (
        SELECT
            m.cluster_id, m.detection_id, m.acquired_at, d.satellite, d.frp, d.x_m, d.y_m,
            m.acquired_at > max(m.acquired_at) OVER (PARTITION BY m.cluster_id) - interval '24 hours' AS is_recent
        FROM firesift.cluster_members AS m,
            LATERAL (SELECT * FROM firesift.detections AS d WHERE d.detection_id = m.detection_id OFFSET 0) AS d
        WHERE m.cluster_id = ANY (ids)
    ),
    shapes AS (
        SELECT
            cluster_id, min(first_seen) AS first_seen, max(last_seen) AS last_seen, sum(detections) AS detections,
            count(*) AS pixels, count(*) FILTER (WHERE is_hot) AS pixels_last_day,
            count(*) FILTER (WHERE is_new) AS new_pixels_last_day,
            ST_ConvexHull(ST_Collect(point ORDER BY point)) AS geom
        FROM (
            SELECT
                cluster_id, min(acquired_at) AS first_seen, max(acquired_at) AS last_seen, count(*) AS detections,
                bool_or(is_recent) AS is_hot, bool_and(is_recent) AS is_new, ST_Point(min(x_m), min(y_m), 5070) AS point
            FROM members GROUP BY cluster_id, firesift.cell_of(x_m, y_m, 375)
        ) AS squares
        GROUP BY cluster_id
    ),
    scores AS (
        SELECT
            cluster_id, max(pass_frp) AS peak_frp, max(probability) AS probability,
            -- A pixel of an old fire has a low priority, but a likely wildfire that nobody reported must not.
            max(greatest(priority, probability)) AS priority,
            (ARRAY['high', 'review', 'low'])[min(array_position(ARRAY['high', 'review', 'low'], tier))] AS tier,
            (array_agg(detection_id ORDER BY priority DESC, acquired_at DESC, x_m, y_m))[1] AS lead_detection_id
        FROM (
            SELECT *, sum(frp::numeric) OVER pass AS pass_frp FROM members WHERE is_recent
            WINDOW pass AS (PARTITION BY cluster_id, satellite ORDER BY acquired_at RANGE '30 minutes' PRECEDING)
        ) AS m,
            LATERAL (
                SELECT probability, priority, tier FROM firesift.predictions AS p
                WHERE p.detection_id = m.detection_id OFFSET 0
            ) AS p
        GROUP BY cluster_id
    ),
    judged AS (
        SELECT cluster_id, max(verdict_id) AS verdict_id
        FROM members JOIN firesift.verdict_detections USING (detection_id) GROUP BY cluster_id
    )
    INSERT INTO firesift.cluster_store AS c (
        cluster_id, first_seen, last_seen, detections, pixels, pixels_last_day, new_pixels_last_day, geom,
        peak_frp, probability, priority, tier, lead_detection_id, verdict_id, outline
    )
    SELECT *, firesift.to_degrees(ST_Buffer(geom, 265, 2))
    FROM shapes JOIN scores USING (cluster_id) LEFT JOIN judged USING (cluster_id)
    ON CONFLICT (cluster_id) DO UPDATE SET (
        first_seen, last_seen, detections, pixels, pixels_last_day, new_pixels_last_day, geom, peak_frp, probability,
        priority, tier, lead_detection_id, verdict_id, outline
    ) = (
        excluded.first_seen, excluded.last_seen, excluded.detections, excluded.pixels, excluded.pixels_last_day,
        excluded.new_pixels_last_day, excluded.geom, excluded.peak_frp, excluded.probability, excluded.priority,
        excluded.tier, excluded.lead_detection_id, excluded.verdict_id, excluded.outline
    );

    -- Once a cluster has outgrown a dismissal, only a new verdict puts it away again.
    UPDATE firesift.cluster_store AS c SET outgrown_verdict_id = v.verdict_id
    FROM firesift.verdicts AS v
    WHERE c.cluster_id = ANY (ids) AND v.verdict_id = firesift.verdict_on(c.verdict_id, c.geom)
        AND v.verdict = 'dismiss' AND c.new_pixels_last_day >= 3
        AND c.pixels_last_day >= greatest(2 * v.pixels_last_day, v.pixels_last_day + 4);
END $$;

-- A cluster's own verdict or, failing that, the dismissal of the industrial site that it lies on.
CREATE OR REPLACE FUNCTION firesift.verdict_on(own_verdict_id bigint, hull geometry) RETURNS bigint
LANGUAGE sql STABLE
RETURN coalesce(own_verdict_id, (
    SELECT max(v.verdict_id) FROM firesift.verdicts AS v
    WHERE v.reason = 'industrial' AND ST_DWithin(v.geom, hull, 375) AND NOT EXISTS (
        SELECT FROM firesift.verdicts AS later WHERE later.cluster_id = v.cluster_id AND later.verdict_id > v.verdict_id
    )
));

CREATE OR REPLACE VIEW firesift.clusters AS
SELECT
    c.cluster_id,
    CASE
        WHEN v.verdict = 'dismiss' AND c.outgrown_verdict_id = v.verdict_id THEN 'returned'
        WHEN v.verdict = 'dismiss' THEN 'dismissed'
        WHEN near.is_it AND c.new_pixels_last_day >= greatest(10, c.pixels / 4) THEN 'running'
        WHEN v.verdict = 'confirm' THEN 'confirmed'
        WHEN near.is_it IS NOT TRUE THEN 'new'
        -- Only heat that has gone on since a fire was found, and is not declared over, is that fire burning steadily.
        WHEN c.first_seen <= near.discovered_at + interval '72 hours'
            AND c.last_seen <= coalesce(least(near.contained_at, near.out_at), 'infinity') THEN 'known'
        ELSE 'rekindled'
    END AS status,
    c.tier, c.priority, c.probability, p.likely_source, p.reasons, p.unfamiliar, d.latitude, d.longitude,
    (SELECT r FROM firesift.region_at('state', ST_Point(d.x_m, d.y_m, 5070)) AS r) AS state,
    (SELECT r FROM firesift.region_at('ecoregion', ST_Point(d.x_m, d.y_m, 5070)) AS r) AS ecoregion,
    c.first_seen, c.last_seen, c.detections, c.pixels, c.pixels_last_day, c.new_pixels_last_day, c.peak_frp,
    near.fire_id AS nearest_fire_id, near.name AS nearest_fire, near.km AS nearest_fire_km, near.land_owner,
    v.verdict, v.reason, v.note,
    c.outline AS geom
FROM firesift.cluster_store AS c
LEFT JOIN LATERAL (SELECT * FROM firesift.all_versions WHERE detection_id = c.lead_detection_id OFFSET 0) AS d ON true
LEFT JOIN firesift.predictions AS p ON p.detection_id = c.lead_detection_id
LEFT JOIN LATERAL (
    SELECT * FROM firesift.verdicts WHERE verdict_id = (SELECT firesift.verdict_on(c.verdict_id, c.geom))
) AS v ON true
LEFT JOIN LATERAL (
    SELECT f.*, (nearest.metres / 1000)::real AS km, nearest.metres <= 1000 AS is_it
    FROM (
        (
            SELECT fire_id, geom <-> c.geom AS metres FROM firesift.perimeter_parts
            WHERE geom && ST_Expand(c.geom, 25000) AND during @> c.last_seen AND NOT is_prescribed
            ORDER BY geom <-> c.geom LIMIT 1
        )
        UNION ALL
        SELECT fire_id, ST_Distance(ST_Point(x_m, y_m, 5070), c.geom) FROM firesift.unmapped_fires
        WHERE geom && ST_Expand(c.geom, 25000) AND during @> c.last_seen
        ORDER BY 2, 1 LIMIT 1
    ) AS nearest
    JOIN firesift.fires AS f USING (fire_id)
    WHERE nearest.metres <= 25000
) AS near ON true;
