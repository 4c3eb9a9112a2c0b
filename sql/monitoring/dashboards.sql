-- Flat views for dashboards.

CREATE OR REPLACE VIEW firesift.daily_counts AS
SELECT
    min(detection_id) AS detection_id, (d.acquired_at AT TIME ZONE 'UTC')::date AS day, satellite, tier, likely_source,
    count(*) AS detections
FROM firesift.detections AS d LEFT JOIN firesift.predictions USING (detection_id)
GROUP BY 2, 3, 4, 5;

COMMENT ON VIEW firesift.daily_counts IS 'Detections by UTC day, satellite, tier and likely source.';
COMMENT ON COLUMN firesift.daily_counts.detection_id IS 'The lowest id among its detections, as a key.';
COMMENT ON COLUMN firesift.daily_counts.day IS 'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.daily_counts.detections IS 'How many detections.';

-- Rows whose basis is in_sample show the model's memory, and the others its performance.
CREATE OR REPLACE VIEW firesift.monthly_quality AS
SELECT
    min(detection_id) AS detection_id, date_trunc('month', acquired_at AT TIME ZONE 'UTC')::date AS first_day, basis,
    count(*) AS detections,
    (2.0 * count(*) FILTER (WHERE is_wildfire AND is_flagged)
        / nullif(count(*) FILTER (WHERE is_wildfire) + count(*) FILTER (WHERE is_flagged), 0))::real AS f1,
    avg((probability - is_wildfire::integer) ^ 2)::real AS brier
FROM (
    SELECT *, probability >= (SELECT firesift.setting('review_probability')) AS is_flagged
    FROM firesift.predictions
) AS s
JOIN firesift.labels USING (detection_id)
WHERE is_covered AND is_wildfire IS NOT NULL AND model_id = (SELECT model_id FROM firesift.active_model)
GROUP BY 2, 3;

COMMENT ON VIEW firesift.monthly_quality IS
'The active model against the labels, by month, where the records are complete.';
COMMENT ON COLUMN firesift.monthly_quality.detection_id IS 'The lowest id among its detections, as a key.';
COMMENT ON COLUMN firesift.monthly_quality.first_day IS 'The month''s first day.';
COMMENT ON COLUMN firesift.monthly_quality.detections IS 'How many detections.';
COMMENT ON COLUMN firesift.monthly_quality.f1 IS 'F1 at a probability of 0.5.';
COMMENT ON COLUMN firesift.monthly_quality.brier IS 'Mean squared error of the probability.';

-- The order as it was shown, against the labels: each day's last list, with each cluster once for each band of ranks.
CREATE OR REPLACE VIEW firesift.queue_quality AS
SELECT
    band AS band_id, (ARRAY['1 to 3', '4 to 10', '11 to 30', 'below 30'])[band] AS ranks, count(*) AS clusters,
    avg(is_wildfire::integer)::real AS wildfire_share
FROM (
    SELECT DISTINCT cluster_id, width_bucket(rank, '{1, 4, 11, 31}'::bigint[]) AS band
    FROM (
        SELECT max(recorded_at) AS recorded_at FROM firesift.queue_snapshots GROUP BY firesift.day_number(clock)
    ) AS d,
        firesift.queue_at(recorded_at) AS q, LATERAL (SELECT (q.cluster).*) AS c
    WHERE needs_review
) AS shown,
    LATERAL (
        SELECT bool_or(is_wildfire) AS is_wildfire FROM firesift.cluster_members AS m
        JOIN firesift.labels USING (detection_id)
        WHERE m.cluster_id = firesift.current_cluster(shown.cluster_id) AND is_covered
    ) AS judged
WHERE is_wildfire IS NOT NULL
GROUP BY band;

COMMENT ON VIEW firesift.queue_quality IS
'How many of the clusters at each band of ranks were wildfires, in each day''s last list.';
COMMENT ON COLUMN firesift.queue_quality.band_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.queue_quality.ranks IS 'The band of ranks.';
COMMENT ON COLUMN firesift.queue_quality.clusters IS 'Clusters that stood there and that the records can judge.';
COMMENT ON COLUMN firesift.queue_quality.wildfire_share IS 'The share of them with a wildfire detection.';

CREATE OR REPLACE VIEW firesift.summary AS
SELECT d.detections, l.wildfire, l.not_wildfire, d.detections - l.wildfire - l.not_wildfire AS unlabelled, t.*,
    1 AS summary_id
FROM (SELECT count(*) AS detections FROM firesift.detections) AS d,
    (
        SELECT count(*) FILTER (WHERE is_wildfire) AS wildfire, count(*) FILTER (WHERE NOT is_wildfire) AS not_wildfire
        FROM firesift.labels
    ) AS l,
    (
        SELECT
            count(*) FILTER (WHERE tier = 'high') AS high, count(*) FILTER (WHERE tier = 'review') AS review,
            count(*) FILTER (WHERE tier = 'low') AS low
        FROM firesift.predictions AS p
        WHERE NOT EXISTS (SELECT FROM firesift.goes_pixels AS g WHERE g.detection_id = p.detection_id)
    ) AS t;

COMMENT ON VIEW firesift.summary IS 'Detections counted by label and by tier.';
COMMENT ON COLUMN firesift.summary.detections IS 'How many detections.';
COMMENT ON COLUMN firesift.summary.wildfire IS 'Detections labelled as wildfire.';
COMMENT ON COLUMN firesift.summary.not_wildfire IS 'Detections labelled as no wildfire.';
COMMENT ON COLUMN firesift.summary.unlabelled IS 'Detections that the records cannot tell, or outside CONUS.';
COMMENT ON COLUMN firesift.summary.high IS 'Detections in the high tier.';
COMMENT ON COLUMN firesift.summary.review IS 'Detections in the review tier.';
COMMENT ON COLUMN firesift.summary.low IS 'Detections in the low tier.';
COMMENT ON COLUMN firesift.summary.summary_id IS 'The row''s key.';

CREATE OR REPLACE VIEW firesift.label_map AS
SELECT
    min(detection_id) AS detection_id, avg(x_m) AS x_m, avg(y_m) AS y_m, count(*) AS detections,
    CASE is_wildfire WHEN true THEN 'wildfire' WHEN false THEN 'not a wildfire' ELSE 'records cannot tell' END AS label
FROM firesift.labels JOIN firesift.detections USING (detection_id)
GROUP BY firesift.cell_of(x_m, y_m, 5000), is_wildfire;

COMMENT ON VIEW firesift.label_map IS 'Detections counted by label and 5 km square.';
COMMENT ON COLUMN firesift.label_map.detection_id IS 'The lowest id among its detections, as a key.';
COMMENT ON COLUMN firesift.label_map.detections IS 'How many detections.';
COMMENT ON COLUMN firesift.label_map.label IS 'wildfire, not a wildfire, or records cannot tell.';

-- Told by the data, so that it holds for a restored demo too.
CREATE OR REPLACE FUNCTION firesift.is_simulated() RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (
    SELECT FROM firesift.fires WHERE fire_id = '2024-SIMUL-000001'
    UNION ALL
    SELECT FROM firesift.scenes WHERE source LIKE '%simulated-scenes%'
);
