-- What the classifier reads, and what it writes.

CREATE OR REPLACE VIEW firesift.model_inputs AS
SELECT
    f.*, d.acquired_at, d.satellite, d.latitude, d.longitude, d.x_m, d.y_m, d.cell, b.block_id, l.is_wildfire,
    l.fire_id, fires.acres
FROM firesift.features AS f
JOIN firesift.detections AS d USING (detection_id)
LEFT JOIN firesift.spatial_blocks AS b USING (detection_id)
LEFT JOIN firesift.labels AS l USING (detection_id)
LEFT JOIN firesift.fires USING (fire_id);

COMMENT ON VIEW firesift.model_inputs IS 'Features beside position, time, block and label.';

CREATE OR REPLACE VIEW firesift.scored_detections AS
SELECT
    d.detection_id, d.acquired_at, d.latitude, d.longitude, p.probability, p.priority, p.tier, d.geom, p.basis,
    p.likely_source, p.reasons, p.unfamiliar, d.satellite, d.frp, p.model_id,
    d.detection_id <@ (SELECT firesift.pending('scores')) AS is_stale
FROM firesift.predictions AS p JOIN firesift.detections AS d USING (detection_id);

COMMENT ON VIEW firesift.scored_detections IS
'Detections with their latest scores. A score stays, marked stale, until it is replaced.';
COMMENT ON COLUMN firesift.scored_detections.is_stale IS
'Whether a change has outdated it. The next score replaces it.';

CREATE OR REPLACE VIEW firesift.unscored_detections AS
SELECT detection_id, acquired_at FROM firesift.viirs_detections_in(firesift.pending('scores'));

COMMENT ON VIEW firesift.unscored_detections IS 'Detections that have no score, or a stale one.';
