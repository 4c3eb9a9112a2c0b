-- The web app's list, and one entry of it.
-- The linter takes a field of a row argument for a table's column.
-- noqa: disable=references.from

-- Each active cluster in brief, beside its whole row. Its column handled counts the verdicts and notes on it.
CREATE OR REPLACE FUNCTION firesift.list_rows(moment timestamptz)
RETURNS TABLE (cluster_id bigint, brief json, whole firesift.active_clusters, handled bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH steps AS (
        SELECT
            coalesce(merged_into, cluster_id) AS cluster_id, count(*) AS handled,
            (array_agg(reviewer || ': ' || note ORDER BY at DESC) FILTER (WHERE note <> ''))[1] AS last_note
        FROM (
            SELECT cluster_id, reviewer, note, given_at AS at FROM firesift.verdicts
            UNION ALL
            SELECT cluster_id, reviewer, note, written_at FROM firesift.cluster_notes
        ) AS said JOIN firesift.cluster_ids USING (cluster_id)
        WHERE at <= coalesce(moment, 'infinity') GROUP BY 1
    )
    SELECT c.cluster_id, json_strip_nulls(to_json(in_brief)), q.cluster, steps.handled
    FROM firesift.queue_at(moment) AS q
    CROSS JOIN LATERAL (SELECT (q.cluster).*) AS c
    LEFT JOIN steps USING (cluster_id)
    LEFT JOIN firesift.verdicts AS v USING (verdict_id)
    CROSS JOIN LATERAL (
        SELECT
            q.rank, c.cluster_id, c.needs_review, c.status, c.tier, c.likely_source,
            round(c.probability::numeric, 2) AS probability, round(c.latitude::numeric, 4) AS latitude,
            round(c.longitude::numeric, 4) AS longitude, c.place, c.state, c.first_seen, c.last_seen, c.detections,
            c.pixels, c.new_pixels_last_day, c.acres, c.people_within_5km, c.wind, c.red_flag,
            coalesce(c.burn, CASE WHEN c.is_nearest_fire THEN c.nearest_fire END) AS recorded_as,
            CASE WHEN c.needs_review AND c.state IS NULL
                THEN NOT firesift.is_in_country(ST_Point(c.longitude, c.latitude, 4326))
            END AS is_abroad,
            c.verdict_id, c.verdict, c.reason, v.reviewer, steps.handled, steps.last_note
    ) AS in_brief
    ORDER BY q.rank;
END;

-- Its power in each satellite's pass or scan, over its last three days.
CREATE OR REPLACE FUNCTION firesift.entry_heat(c firesift.active_clusters) RETURNS json
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    id constant bigint := firesift.current_cluster(c.cluster_id);
BEGIN
    RETURN (
        SELECT coalesce(
            json_agg(json_build_object('at', acquired_at, 'sensor', sensor, 'mw', frp) ORDER BY acquired_at), '[]'
        )
        FROM (
            SELECT min(acquired_at) AS acquired_at, sensor, round(sum(frp)::numeric, 1) AS frp
            FROM firesift.cluster_heat JOIN firesift.sensors USING (satellite)
            WHERE cluster_id = id AND acquired_at BETWEEN c.last_seen - firesift.days(3) AND c.last_seen
            -- A pass that crosses a fire as the minute turns is one look at it, and a scan never does.
            GROUP BY satellite, sensor, date_bin(
                CASE sensor WHEN 'ABI' THEN interval '1 minute' ELSE firesift.pass_length() END, acquired_at, 'epoch'
            )
        ) AS looks
    );
END $$;

-- When its status or tier changed, among its latest rows in the queue's record.
CREATE OR REPLACE FUNCTION firesift.entry_history(id bigint, moment timestamptz) RETURNS json
LANGUAGE plpgsql STABLE AS $$
DECLARE
    latest_rows constant integer := 300;
    snapshot constant bigint := CASE WHEN moment IS NOT NULL
        THEN (SELECT snapshot_id FROM firesift.snapshot_at(moment))
    END;
BEGIN
    RETURN (
        SELECT coalesce(json_agg(json_build_object(
            'at', clock, 'status', status, 'tier', tier, 'reason', reason, 'pixels', pixels
        ) ORDER BY snapshot_id), '[]')
        FROM (
            SELECT *, (status, tier) IS DISTINCT FROM lag((status, tier)) OVER (ORDER BY snapshot_id) AS is_news
            FROM (
                SELECT snapshot_id, item FROM firesift.queue_history
                WHERE cluster_id = id AND item IS NOT NULL AND snapshot_id <= coalesce(snapshot, snapshot_id)
                ORDER BY snapshot_id DESC LIMIT latest_rows
            ) AS h, jsonb_to_record(item) AS i (status text, tier text, reason text, pixels integer)
        ) AS steps JOIN firesift.queue_snapshots USING (snapshot_id)
        WHERE is_news
    );
END $$;

CREATE OR REPLACE FUNCTION firesift.cluster_entry(c firesift.active_clusters, moment timestamptz) RETURNS json
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN json_build_object(
        'cluster', c,
        'facts', (
            SELECT json_object_agg(topic, ARRAY(
                SELECT firesift.printable(fact) FROM unnest(facts) AS fact WHERE fact IS NOT NULL
            ))
            FROM firesift.facts_of_row(c, NULL, moment)
        ),
        'size_classes', firesift.class_starts(),
        'heat', firesift.entry_heat(c),
        'history', firesift.entry_history(c.cluster_id, moment)
    );
END $$;
