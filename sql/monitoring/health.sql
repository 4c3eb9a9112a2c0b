-- Can the queue be relied on right now?

-- Six scans in a row.
CREATE OR REPLACE FUNCTION firesift.scan_overdue() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '30 minutes';

-- A run has two days' afternoons, so one that is missed leaves today covered.
CREATE OR REPLACE FUNCTION firesift.forecast_overdue() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '36 hours';

-- No fire and no satellite look alike in a feed, but CONUS never goes two days without a hot pixel. GOES publishes a
-- scan even when it finds nothing, so it is judged by its scans.
CREATE OR REPLACE VIEW firesift.freshness AS
SELECT
    s.satellite_id, s.satellite,
    CASE
        WHEN s.retired_at <= now() THEN 'retired'
        WHEN feed.failure IS NOT NULL THEN 'failing'
        WHEN greatest(feed.fetched_at, newest.at, '-infinity')
            < now() - firesift.setting('overdue_hours') * interval '1 hour'
            -- Files that are loaded by hand leave no fetch to go by.
            AND (feed.fetched_at IS NOT NULL OR newest.is_recent IS NOT TRUE) THEN 'not fetched'
        WHEN newest.is_recent THEN 'ok'
        WHEN newest.at > now() - interval '48 hours' THEN 'quiet'
        ELSE 'silent'
    END AS health,
    newest.at AS newest_detection_at, feed.fetched_at, feed.failure, gap.gap_from,
    coalesce(gap.gap_days, 0) AS gap_days, s.sensor
FROM (
    SELECT satellite, sensor_id::bigint AS satellite_id, sensor, retired_at FROM firesift.sensors
    WHERE firms_feed IS NOT NULL
) AS s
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
) AS gap ON true
UNION ALL
SELECT
    s.sensor_id::bigint, s.satellite,
    CASE
        WHEN scans.newest_at > now() - overdue THEN 'ok'
        WHEN latest.failure IS NOT NULL THEN 'failing'
        WHEN latest.fetched_at > now() - overdue THEN 'silent'
        ELSE 'not fetched'
    END,
    (
        SELECT acquired_at FROM firesift.goes_pixels AS g
        WHERE g.satellite = s.satellite AND acquired_at > now() - firesift.fetch_memory()
        ORDER BY acquired_at DESC LIMIT 1
    ),
    latest.fetched_at, latest.failure, NULL, 0, s.sensor
FROM firesift.sensors AS s
CROSS JOIN LATERAL (SELECT firesift.scan_overdue() AS overdue) AS limits
CROSS JOIN LATERAL (
    SELECT max(lower(during)) AS newest_at FROM firesift.fetches AS f
    WHERE f.satellite = s.satellite AND product = 'scan' AND failure IS NULL
) AS scans
CROSS JOIN LATERAL (
    SELECT max(fetched_at) AS fetched_at, max(failure) AS failure
    FROM unnest('{list of scans, scan}'::text[]) AS asked, LATERAL (
        SELECT * FROM firesift.fetches AS f
        WHERE f.satellite = s.satellite AND product = asked ORDER BY fetch_id DESC LIMIT 1
    ) AS newest
) AS latest
WHERE s.bucket IS NOT NULL;

COMMENT ON VIEW firesift.freshness IS 'The state of each satellite that firesift fetches.';
COMMENT ON COLUMN firesift.freshness.satellite_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.freshness.health IS
'ok; quiet (nothing for 18 hours); silent (nothing for 48, or no GOES scan for 30 minutes); failing; not fetched; '
'or retired.';
COMMENT ON COLUMN firesift.freshness.newest_detection_at IS
'The time of the satellite''s newest detection. For GOES, within the last week.';
COMMENT ON COLUMN firesift.freshness.gap_from IS 'The first day of that run.';
COMMENT ON COLUMN firesift.freshness.gap_days IS
'Length of the longest run of days without data in the last two years.';

CREATE OR REPLACE VIEW firesift.problems AS
WITH satellites AS MATERIALIZED (
    SELECT satellite, sensor, health, fetched_at, failure, health IN ('ok', 'quiet') AS is_delivering
    FROM firesift.freshness
)

SELECT row_number() OVER () AS problem_id, problem, remedy
FROM (
    SELECT
        CASE WHEN bool_or(is_delivering) THEN 'No VIIRS satellite' ELSE 'No satellite' END || ' is delivering.',
        'Check the network, and that firesift watch is running.'
    FROM satellites HAVING count(*) FILTER (WHERE is_delivering AND sensor = 'VIIRS') = 0
    UNION ALL
    -- Each sees its own side of the country best. Whoever has never fetched them does not miss them.
    SELECT
        concat_ws(' ', format('No recent scan has come from %s.', satellite), failure),
        'Check the network, and that firesift watch is running.'
    FROM satellites WHERE sensor <> 'VIIRS' AND NOT is_delivering AND fetched_at IS NOT NULL
    UNION ALL
    SELECT format('The real-time rows of %s failed: %s', satellite, failure), 'Until they work, passes come hours late.'
    FROM (
        SELECT DISTINCT ON (satellite) * FROM firesift.fetches WHERE product = 'real time'
        ORDER BY satellite, fetch_id DESC
    ) AS latest
    WHERE failure IS NOT NULL AND fetched_at > now() - firesift.setting('overdue_hours') * interval '1 hour'
    UNION ALL
    SELECT format('The last fetch of %s failed: %s', product, failure), 'Run firesift fetch, or firesift watch --once.'
    FROM (
        SELECT DISTINCT ON (product) * FROM firesift.fetches
        WHERE product ~ 'perimeters|incidents|GFS|red flag|counties|towns|people|roads|lands'
        ORDER BY product, fetch_id DESC
    ) AS latest
    WHERE failure IS NOT NULL
    UNION ALL
    -- Only current runs have hours.
    SELECT
        format('No GFS forecast has come since %s.', to_char(max(loaded_at) AT TIME ZONE 'UTC', 'YYYY-MM-DD')),
        'Check the network, and that firesift watch is running.'
    FROM firesift.loads
    WHERE kind = 'weather' AND starts_with(source, 'GFS hours of ')
    HAVING max(loaded_at) < now() - firesift.forecast_overdue()
    UNION ALL
    SELECT format('%s detections wait for a score.', to_char(count(*), 'FM999,999,999')), 'Run firesift score.'
    FROM (
        SELECT acquired_at FROM firesift.unscored_detections
        UNION ALL
        -- A new scan waits for a moment every few minutes.
        SELECT acquired_at FROM firesift.goes_pixels_in(firesift.pending('scores'))
        WHERE acquired_at < now() - firesift.scan_overdue()
    ) AS waiting
    HAVING count(*) > 0
    UNION ALL
    SELECT
        concat_ws(' ', format('%s alerts have not been delivered.', count(*)), max(failure)),
        'Check the webhook or firesift alerts list, and that firesift watch is running.'
    FROM firesift.undelivered_alerts WHERE failure IS NOT NULL OR raised_at < now() - interval '5 minutes'
    HAVING count(*) > 0
) AS found (problem, remedy);

COMMENT ON VIEW firesift.problems IS 'Why the queue cannot be relied on right now. Empty if it can.';
COMMENT ON COLUMN firesift.problems.problem_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.problems.problem IS 'What is wrong.';
COMMENT ON COLUMN firesift.problems.remedy IS 'What to do about it.';
