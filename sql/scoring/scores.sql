-- What the classifier reads, and what it writes.

CREATE OR REPLACE VIEW firesift.model_inputs AS
SELECT * FROM (
    SELECT
        f.*, d.acquired_at, d.satellite, d.latitude, d.longitude, d.x_m, d.y_m, d.cell, b.block_id, l.is_wildfire,
        l.fire_id, fires.acres
    FROM firesift.pixel_features AS f
    JOIN firesift.detections AS d USING (detection_id)
    LEFT JOIN firesift.spatial_blocks AS b USING (detection_id)
    LEFT JOIN firesift.labels AS l USING (detection_id)
    LEFT JOIN firesift.fires USING (fire_id)
) AS labelled
LEFT JOIN firesift.weather_store USING (detection_id); -- noqa: ST11

COMMENT ON VIEW firesift.model_inputs IS 'Features beside position, time, block and label.';

CREATE OR REPLACE VIEW firesift.goes_inputs AS
SELECT
    f.*, p.acquired_at, p.satellite, p.latitude, p.longitude, p.x_m, p.y_m, p.cell,
    firesift.block_of(p.latitude, p.longitude) AS block_id
FROM firesift.goes_features AS f JOIN firesift.goes_pixels AS p USING (detection_id);

COMMENT ON VIEW firesift.goes_inputs IS 'Internal: the GOES features beside position, time and block.';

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

CREATE OR REPLACE VIEW firesift.scored_pixels AS
SELECT
    d.detection_id, d.latitude, d.longitude, d.acquired_at, d.satellite, p.priority, p.tier, m.cluster_id, d.geom,
    s.sensor, s.position_m, d.frp, p.probability, p.basis, p.likely_source, p.reasons, p.unfamiliar, p.model_id,
    d.detection_id <@ (SELECT firesift.pending('scores')) AS is_stale
FROM firesift.all_pixels AS d
JOIN firesift.predictions AS p USING (detection_id)
LEFT JOIN firesift.cluster_members AS m USING (detection_id)
LEFT JOIN firesift.sensors AS s USING (satellite);

COMMENT ON VIEW firesift.scored_pixels IS
'Every scored pixel of any sensor, with its cluster. Priorities are on one scale.';
COMMENT ON COLUMN firesift.scored_pixels.satellite IS 'The satellite that saw it.';
COMMENT ON COLUMN firesift.scored_pixels.longitude IS 'Degrees east.';
COMMENT ON COLUMN firesift.scored_pixels.is_stale IS 'Whether a change has outdated it. The next score replaces it.';

CREATE OR REPLACE FUNCTION firesift.drop_scores(ids int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM firesift.predictions USING unnest(ids) AS run
    WHERE detection_id >= lower(run) AND detection_id < upper(run);
END $$;
