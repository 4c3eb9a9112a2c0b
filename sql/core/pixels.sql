-- The pixels of every sensor that is scored. Their ids come from one sequence.

-- How far a GOES pixel's centre may lie from its fire.
CREATE OR REPLACE FUNCTION firesift.coarse_m() RETURNS float8
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (SELECT max(position_m) FROM firesift.sensors WHERE sensor = 'ABI');

-- GOES measures no power for a saturated pixel, which counts as strong, nor for a doubtful one, which counts as weak.
CREATE OR REPLACE FUNCTION firesift.goes_power(frp real, confidence smallint) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(frp, CASE confidence WHEN 3 THEN 1000 ELSE 50 END);

-- GOES pixels of low confidence or under cloud are scored, but add to no count: many sources leave them out.
CREATE OR REPLACE FUNCTION firesift.is_counted(confidence smallint) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN confidence IS DISTINCT FROM 0;

-- OFFSET 0 keeps this one index lookup for each cell.
CREATE OR REPLACE FUNCTION firesift.goes_pixels_at(of_cell integer, since timestamptz, until timestamptz)
RETURNS SETOF firesift.goes_pixels LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT * FROM firesift.goes_pixels WHERE cell = of_cell AND acquired_at BETWEEN since AND until OFFSET 0;
END;

-- For joins by id. It holds the detections that are not scored too.
CREATE OR REPLACE VIEW firesift.all_pixels AS
SELECT
    detection_id, acquired_at, satellite, latitude, longitude, x_m, y_m, cell, frp, geom, false AS is_coarse,
    frp AS power
FROM firesift.detections
UNION ALL
SELECT
    detection_id, acquired_at, satellite, latitude, longitude, x_m, y_m, cell, frp, geom, true,
    firesift.goes_power(frp, confidence)
FROM firesift.goes_pixels;

COMMENT ON VIEW firesift.all_pixels IS 'Internal: detections and GOES pixels together.';

-- The planner would read both tables whole to join a few ids to them.
CREATE OR REPLACE FUNCTION firesift.pixel(id bigint) RETURNS SETOF firesift.all_pixels
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT * FROM firesift.all_pixels WHERE detection_id = id LIMIT 1;
END;
