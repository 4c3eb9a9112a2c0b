-- Flat views for dashboards, and the health of the feeds.

CREATE OR REPLACE VIEW firesift.daily_counts AS
SELECT
    min(detection_id) AS detection_id, (d.acquired_at AT TIME ZONE 'UTC')::date AS day, satellite, tier, likely_source,
    count(*) AS detections
FROM firesift.detections AS d LEFT JOIN firesift.predictions USING (detection_id)
GROUP BY 2, 3, 4, 5;

-- Scores are out of fold or unseen, so this is performance, not memory.
CREATE OR REPLACE VIEW firesift.monthly_quality AS
SELECT
    min(detection_id) AS detection_id, date_trunc('month', acquired_at AT TIME ZONE 'UTC')::date AS first_day, basis,
    count(*) AS detections,
    (2.0 * count(*) FILTER (WHERE is_wildfire AND probability >= 0.5)
        / nullif(count(*) FILTER (WHERE is_wildfire) + count(*) FILTER (WHERE probability >= 0.5), 0))::real AS f1,
    avg((probability - is_wildfire::integer) ^ 2)::real AS brier
FROM firesift.scored_detections JOIN firesift.labels USING (detection_id)
WHERE is_wildfire IS NOT NULL
GROUP BY 2, 3;

-- No fire and no satellite look alike in a feed, but CONUS never goes two days without a hot pixel.
CREATE OR REPLACE VIEW firesift.freshness AS
SELECT
    s.satellite_id, s.satellite,
    CASE
        WHEN newest.at > now() - interval '18 hours' AND (feed.fetched_at IS NULL OR feed.failure IS NULL) THEN 'ok'
        WHEN feed.failure IS NOT NULL THEN 'failing'
        WHEN coalesce(feed.fetched_at, '-infinity') < now() - interval '3 hours' THEN 'not fetched'
        WHEN newest.at > now() - interval '48 hours' THEN 'quiet'
        ELSE 'silent'
    END AS health,
    newest.at AS newest_detection_at, feed.fetched_at, feed.failure, gap.gap_from, coalesce(gap.gap_days, 0) AS gap_days
FROM unnest(ARRAY['SNPP', 'NOAA-20', 'NOAA-21']) WITH ORDINALITY AS s (satellite, satellite_id)
LEFT JOIN LATERAL (
    SELECT max(acquired_at) AS at FROM firesift.detections AS d WHERE d.satellite = s.satellite
) AS newest ON true
LEFT JOIN LATERAL (
    SELECT * FROM firesift.fetches AS f
    WHERE f.satellite = s.satellite AND product = 'feed' ORDER BY fetch_id DESC LIMIT 1
) AS feed ON true
LEFT JOIN LATERAL (
    SELECT min(day) AS gap_from, count(*)::integer AS gap_days
    FROM (
        SELECT day, day - row_number() OVER (ORDER BY day)::integer AS run
        FROM generate_series(1, 730) AS ago, LATERAL (SELECT (newest.at AT TIME ZONE 'UTC')::date - ago AS day) AS days
        WHERE day IS NOT NULL AND NOT EXISTS (
            SELECT FROM firesift.detections AS d
            WHERE d.satellite = s.satellite
                AND d.acquired_at >= day::timestamp AT TIME ZONE 'UTC'
                AND d.acquired_at < (day + 1)::timestamp AT TIME ZONE 'UTC'
            OFFSET 0
        )
    ) AS missing
    GROUP BY run
    -- The run that reaches the start of the window is the time before the data, not a gap in it.
    HAVING min(day) > (newest.at AT TIME ZONE 'UTC')::date - 730
    ORDER BY 2 DESC, 1 DESC LIMIT 1
) AS gap ON true;
