-- What models read, and what they write.

CREATE OR REPLACE VIEW firesift.model_inputs AS
SELECT
    f.*, d.acquired_at, d.satellite, d.latitude, d.longitude, d.x_m, d.y_m, d.cell,
    firesift.block_of(d.latitude, d.longitude) AS block_id, l.is_wildfire, l.fire_id, fires.acres
FROM firesift.features AS f
JOIN firesift.detections AS d USING (detection_id)
LEFT JOIN firesift.label_store AS l USING (detection_id)
LEFT JOIN firesift.fires USING (fire_id);

CREATE OR REPLACE VIEW firesift.active_model AS
SELECT model_id, run_id, kind, activated_at
FROM firesift.models
WHERE activated_at IS NOT NULL
ORDER BY activated_at DESC LIMIT 1;

CREATE OR REPLACE VIEW firesift.scored_detections AS
SELECT
    d.detection_id, d.acquired_at, d.latitude, d.longitude, p.probability, p.priority, p.tier, d.geom, p.basis,
    p.likely_source, p.reasons, p.unfamiliar, d.satellite, d.frp, p.model_id
FROM firesift.predictions AS p JOIN firesift.detections AS d USING (detection_id)
WHERE p.model_id = (SELECT model_id FROM firesift.active_model);

CREATE OR REPLACE VIEW firesift.unscored_detections AS
SELECT detection_id, acquired_at
FROM firesift.viirs_detections AS d
WHERE acquired_at >= firesift.pending_since('scores') AND NOT EXISTS (
    SELECT FROM firesift.predictions AS p
    WHERE p.detection_id = d.detection_id AND p.model_id = (SELECT model_id FROM firesift.active_model)
    OFFSET 0
);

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
        FROM firesift.scored_detections
    ) AS t;

CREATE OR REPLACE VIEW firesift.label_map AS
SELECT
    min(detection_id) AS detection_id, avg(x_m) AS x_m, avg(y_m) AS y_m, count(*) AS detections,
    CASE is_wildfire WHEN true THEN 'wildfire' WHEN false THEN 'not a wildfire' ELSE 'records cannot tell' END AS label
FROM firesift.labels JOIN firesift.detections USING (detection_id)
GROUP BY firesift.cell_of(x_m, y_m, 5000), is_wildfire;
