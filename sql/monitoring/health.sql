-- Can the queue be relied on right now?

-- No fire and no satellite look alike in a feed, but CONUS never goes two days without a hot pixel.
CREATE OR REPLACE VIEW firesift.freshness AS
SELECT
    s.satellite_id, s.satellite,
    CASE
        WHEN feed.failure IS NOT NULL THEN 'failing'
        WHEN greatest(feed.fetched_at, newest.at, '-infinity')
            < now() - firesift.setting('overdue_hours') * interval '1 hour'
            -- Files that are loaded by hand leave no fetch to go by.
            AND (feed.fetched_at IS NOT NULL OR newest.is_recent IS NOT TRUE) THEN 'not fetched'
        WHEN newest.is_recent THEN 'ok'
        WHEN newest.at > now() - interval '48 hours' THEN 'quiet'
        ELSE 'silent'
    END AS health,
    newest.at AS newest_detection_at, feed.fetched_at, feed.failure, gap.gap_from, coalesce(gap.gap_days, 0) AS gap_days
FROM (SELECT satellite, sensor_id::bigint AS satellite_id FROM firesift.sensors WHERE firms_feed IS NOT NULL) AS s
LEFT JOIN LATERAL (
    SELECT max(acquired_at) AS at, max(acquired_at) > now() - interval '18 hours' AS is_recent
    FROM firesift.detections AS d WHERE d.satellite = s.satellite AND acquired_at <= firesift.latest_possible()
) AS newest ON true
LEFT JOIN LATERAL (
    SELECT * FROM firesift.fetches AS f
    WHERE f.satellite = s.satellite AND product = 'feed' ORDER BY fetch_id DESC LIMIT 1
) AS feed ON true
LEFT JOIN LATERAL (
    SELECT min(day) AS gap_from, count(*)::integer AS gap_days
    FROM (
        SELECT day, day - row_number() OVER (ORDER BY day)::integer AS run
        FROM generate_series(1, firesift.reach_days('history')) AS ago,
            LATERAL (SELECT (newest.at AT TIME ZONE 'UTC')::date - ago AS day) AS days
        WHERE day IS NOT NULL AND NOT EXISTS (
            SELECT FROM firesift.detections AS d
            WHERE d.satellite = s.satellite
                AND d.acquired_at >= day::timestamp AT TIME ZONE 'UTC'
                AND d.acquired_at < (day + 1)::timestamp AT TIME ZONE 'UTC'
            -- One index lookup a day, and not a read of two years.
            OFFSET 0
        )
    ) AS missing
    GROUP BY run
    -- The run that reaches the start of the window is the time before the data, not a gap in it.
    HAVING min(day) > (newest.at AT TIME ZONE 'UTC')::date - firesift.reach_days('history')
    ORDER BY 2 DESC, 1 DESC LIMIT 1
) AS gap ON true;

COMMENT ON VIEW firesift.freshness IS 'The state of each VIIRS satellite''s data.';
COMMENT ON COLUMN firesift.freshness.satellite_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.freshness.health IS
'ok; quiet (nothing for 18 hours); silent (nothing for 48); failing; or not fetched.';
COMMENT ON COLUMN firesift.freshness.newest_detection_at IS 'The time of the satellite''s newest detection.';
COMMENT ON COLUMN firesift.freshness.gap_from IS 'The first day of that run.';
COMMENT ON COLUMN firesift.freshness.gap_days IS
'Length of the longest run of days without data in the last two years.';

CREATE OR REPLACE VIEW firesift.problems AS
SELECT row_number() OVER () AS problem_id, problem, remedy
FROM (
    SELECT 'No satellite is delivering.', 'Check the network, and that firesift watch is running.'
    WHERE NOT EXISTS (SELECT FROM firesift.freshness WHERE health IN ('ok', 'quiet'))
    UNION ALL
    SELECT format('The last fetch of %s failed: %s', product, failure), 'Run firesift fetch, or firesift watch --once.'
    FROM (
        SELECT DISTINCT ON (product) * FROM firesift.fetches WHERE product ~ 'perimeters|incidents'
        ORDER BY product, fetch_id DESC
    ) AS records
    WHERE failure IS NOT NULL
    UNION ALL
    SELECT 'There is no model.', 'Run firesift train.' WHERE NOT EXISTS (SELECT FROM firesift.active_model)
    UNION ALL
    SELECT format('%s detections wait for a score.', to_char(count(*), 'FM999,999,999')), 'Run firesift score.'
    FROM firesift.unscored_detections WHERE EXISTS (SELECT FROM firesift.active_model) HAVING count(*) > 0
    UNION ALL
    SELECT
        concat_ws(' ', format('%s alerts have not been delivered.', count(*)), max(failure)),
        'Check the webhook, and that firesift watch is running with it.'
    FROM firesift.undelivered_alerts WHERE failure IS NOT NULL OR raised_at < now() - interval '5 minutes'
    HAVING count(*) > 0
) AS found (problem, remedy);

COMMENT ON VIEW firesift.problems IS 'Why the queue cannot be relied on right now. Empty if it can.';
COMMENT ON COLUMN firesift.problems.problem_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.problems.problem IS 'What is wrong.';
COMMENT ON COLUMN firesift.problems.remedy IS 'What to do about it.';
