-- Each cluster's burnt outline after each half-day in which VIIRS saw it.

COMMENT ON TABLE firesift.outline_store IS 'Internal: the rows of fire_outlines, in the projected plane.';

-- A cluster's outlines have a run of ids to themselves, in order of time.
CREATE OR REPLACE FUNCTION firesift.outline_id(cluster_id bigint, half_day integer) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN cluster_id * 100000 + half_day;

CREATE OR REPLACE VIEW firesift.fire_outlines AS
SELECT
    firesift.outline_id(cluster_id, half_day), cluster_id, firesift.half_day_end(half_day) AS as_of, acres,
    -- Edges that all but touch can cross once they are straight in degrees.
    ST_Multi(ST_CollectionExtract(ST_MakeValid(firesift.to_degrees(geom)), 3))::geometry(MULTIPOLYGON, 4326) AS geom,
    new_acres, last_seen, detections, frp,
    firesift.to_degrees(front)::geometry(MULTILINESTRING, 4326) AS front, front_km, speed_kmh, direction_deg
FROM firesift.outline_store;

COMMENT ON VIEW firesift.fire_outlines IS
'Each cluster''s burnt outline after each half-day in which VIIRS saw it, as of the last score.';
COMMENT ON COLUMN firesift.fire_outlines.outline_id IS 'The row''s key, made of its cluster and half-day.';
COMMENT ON COLUMN firesift.fire_outlines.cluster_id IS 'The cluster.';
COMMENT ON COLUMN firesift.fire_outlines.as_of IS
'The end of the half-day: 03:00 or 11:00 UTC. No later detection shapes the row.';
COMMENT ON COLUMN firesift.fire_outlines.acres IS 'The outline''s area. It overstates a fire of a few pixels.';
COMMENT ON COLUMN firesift.fire_outlines.geom IS 'All that has burnt so far.';
COMMENT ON COLUMN firesift.fire_outlines.new_acres IS 'What this half-day added.';
COMMENT ON COLUMN firesift.fire_outlines.last_seen IS 'The half-day''s latest detection.';
COMMENT ON COLUMN firesift.fire_outlines.detections IS 'How many the half-day had.';
COMMENT ON COLUMN firesift.fire_outlines.frp IS 'Their total megawatts, over all passes.';
COMMENT ON COLUMN firesift.fire_outlines.front IS
'The active front: the stretches of the outline beside this half-day''s detections. NULL if all lay inside.';
COMMENT ON COLUMN firesift.fire_outlines.front_km IS 'The length of the active front.';
COMMENT ON COLUMN firesift.fire_outlines.speed_kmh IS
'The farthest advance beyond the previous outline, over the hours between their last detections. NULL for the first.';
COMMENT ON COLUMN firesift.fire_outlines.direction_deg IS
'Where it spread to, clockwise from true north. NULL for the first, and where it did not advance.';

CREATE OR REPLACE FUNCTION firesift.acres_burnt(cluster_id bigint) RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT o.acres FROM firesift.outline_store AS o WHERE o.cluster_id = $1
    ORDER BY o.half_day DESC LIMIT 1
);

COMMENT ON FUNCTION firesift.acres_burnt IS 'The acres of a cluster''s latest outline. NULL until VIIRS has seen it.';
