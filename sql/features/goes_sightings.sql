-- What the VIIRS model reads of GOES's past.

CREATE OR REPLACE FUNCTION firesift.goes_memory() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.days(1);

-- In a 2 km cell or the eight around it, in the day up to a moment.
CREATE OR REPLACE FUNCTION firesift.is_seen_by_goes(of_cell integer, moment timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM unnest(firesift.neighbours()) AS step,
            firesift.goes_pixels_at(of_cell + step, moment - firesift.goes_memory(), moment)
        WHERE firesift.is_counted(confidence)
    );
END $$;

CREATE OR REPLACE VIEW firesift.goes_sightings AS
SELECT detection_id, firesift.is_seen_by_goes(cell, acquired_at) AS is_seen_by_goes
FROM firesift.viirs_detections AS d
WHERE EXISTS (
    SELECT FROM firesift.goes_pixels AS g
    WHERE g.acquired_at BETWEEN d.acquired_at - firesift.goes_memory() AND d.acquired_at OFFSET 0
);

COMMENT ON VIEW firesift.goes_sightings IS
'The VIIRS detections of days on which GOES reported, and whether it saw their heat too.';
COMMENT ON COLUMN firesift.goes_sightings.is_seen_by_goes IS
'Whether GOES saw heat in the 6 km square around it in the 24 hours up to it.';
