-- What a shift needs beside the list: the age of each source, and what has happened.

CREATE OR REPLACE VIEW firesift.source_ages AS
SELECT
    satellite_id AS source_id, satellite AS source, health, health IN ('ok', 'quiet') AS is_delivering, greatest(
        (
            SELECT acquired_at FROM firesift.all_pixels AS p
            WHERE p.satellite = f.satellite AND acquired_at <= firesift.latest_possible()
                AND acquired_at > (SELECT firesift.clock() - firesift.fetch_memory())
            ORDER BY acquired_at DESC LIMIT 1
        ),
        (
            SELECT max(lower(during)) FROM firesift.fetches AS scans
            WHERE scans.satellite = f.satellite AND product = 'scan' AND scans.failure IS NULL
        )
    ) AS newest_at
FROM firesift.freshness AS f WHERE health <> 'retired'
UNION ALL
SELECT source_id, source, health, health = 'ok', newest_at
FROM (
    VALUES
    (-2, 'Fire records', 'incidents|perimeters', firesift.setting('overdue_hours') * interval '1 hour'),
    (-1, 'Weather', 'weather', firesift.forecast_overdue())
) AS s (source_id, source, kinds, overdue)
CROSS JOIN LATERAL (
    SELECT greatest(
        (SELECT loaded_at FROM firesift.loads WHERE kind ~ kinds ORDER BY load_id DESC LIMIT 1),
        (SELECT max(fetched_at) FROM firesift.fetches WHERE product ~ kinds AND failure IS NULL)
    ) AS newest_at
) AS newest
CROSS JOIN LATERAL (
    SELECT CASE WHEN newest_at > now() - overdue THEN 'ok' ELSE 'not fetched' END AS health
) AS judged;

COMMENT ON VIEW firesift.source_ages IS
'How old each live source is: the satellites, the fire records and the weather.';
COMMENT ON COLUMN firesift.source_ages.source_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.source_ages.source IS 'Its name.';
COMMENT ON COLUMN firesift.source_ages.is_delivering IS 'Whether its health is ok or quiet.';
COMMENT ON COLUMN firesift.source_ages.newest_at IS
'A satellite''s newest pixel or scan, within a week of the clock. For the others, the last fetch or load.';

-- In a replay nothing was recorded at the data's own time, so there a cluster's entry is dated by the clock.
CREATE OR REPLACE FUNCTION firesift.shift_log(since timestamptz)
RETURNS TABLE (
    at timestamptz, cluster_id bigint, event text, reason text, reviewer text, note text, place text, state text,
    geom geometry
) LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    start firesift.queue_snapshots := (SELECT s FROM firesift.snapshot_at(since) AS s);
    is_replay constant boolean := start.recorded_at IS NULL OR start.recorded_at > since;
BEGIN
    RETURN QUERY
    SELECT
        e.at, c.cluster_id, e.event, e.reason, e.reviewer, e.note,
        coalesce(
            s.place, (SELECT place FROM firesift.place_at(ST_Point(c.longitude, c.latitude, 4326))),
            firesift.position_in_words(c.latitude, c.longitude, c.position_m)
        ),
        c.state, c.outline::geometry
    FROM (
        SELECT given_at AS at, cluster_id, verdict AS event, reason, reviewer, note FROM firesift.verdicts
        WHERE given_at > since
        UNION ALL
        SELECT written_at, cluster_id, 'note', NULL, reviewer, note FROM firesift.cluster_notes WHERE written_at > since
        UNION ALL
        SELECT min(delivered_at), cluster_id, 'alert', event, NULL, NULL FROM firesift.alerts
        WHERE delivered_at > since GROUP BY cluster_id, event, item -> 'last_seen'
        UNION ALL
        SELECT CASE WHEN is_replay THEN clock ELSE recorded_at END, cluster_id, 'queued', status, NULL, NULL
        FROM (
            SELECT DISTINCT ON (cluster_id) cluster_id, snapshot_id, item ->> 'status' AS status
            FROM firesift.queue_history
            WHERE snapshot_id > coalesce(start.snapshot_id, 0) AND (item ->> 'needs_review')::boolean
            ORDER BY cluster_id, snapshot_id
        ) AS first JOIN firesift.queue_snapshots USING (snapshot_id)
        WHERE (
            SELECT (item ->> 'needs_review')::boolean FROM firesift.queue_history AS h
            WHERE h.cluster_id = first.cluster_id AND h.snapshot_id < first.snapshot_id
            ORDER BY h.snapshot_id DESC LIMIT 1
        ) IS NOT TRUE
    ) AS e
    JOIN firesift.cluster_store AS c ON c.cluster_id = firesift.current_cluster(e.cluster_id)
    LEFT JOIN firesift.surroundings_store AS s ON s.cluster_id = c.cluster_id
    ORDER BY e.at DESC, c.cluster_id;
END $$;

COMMENT ON FUNCTION firesift.shift_log IS
'What has happened since a moment, newest first: clusters queued, verdicts, notes and alerts.';
