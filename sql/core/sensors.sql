-- What is particular to each satellite.

INSERT INTO firesift.sensors (
    sensor_id, satellite, sensor, is_scored, reprocessing_m, spellings, firms_feed, firms_yearly, firms_api
) VALUES
(1, 'SNPP', 'VIIRS', true, 300, '{N, NPP, SNPP, SUOMINPP}', 'suomi-npp-viirs-c2/csv/SUOMI_VIIRS_C2', 'viirs-snpp',
    'VIIRS_SNPP'),
(2, 'NOAA-20', 'VIIRS', true, 300, '{1, J1, N20, NOAA20}', 'noaa-20-viirs-c2/csv/J1_VIIRS_C2', 'viirs-jpss1',
    'VIIRS_NOAA20'),
(3, 'NOAA-21', 'VIIRS', true, 300, '{2, J2, N21, NOAA21}', 'noaa-21-viirs-c2/csv/J2_VIIRS_C2', NULL, 'VIIRS_NOAA21'),
(4, 'Terra', 'MODIS', false, 800, '{T, TERRA}', NULL, NULL, NULL),
(5, 'Aqua', 'MODIS', false, 800, '{A, AQUA}', NULL, NULL, NULL)
ON CONFLICT (satellite) DO UPDATE
SET (sensor, is_scored, reprocessing_m, spellings, firms_feed, firms_yearly, firms_api)
    = (excluded.sensor, excluded.is_scored, excluded.reprocessing_m, excluded.spellings, excluded.firms_feed,
        excluded.firms_yearly, excluded.firms_api);

CREATE OR REPLACE FUNCTION firesift.scored_satellites() RETURNS text[]
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ARRAY(SELECT satellite FROM firesift.sensors WHERE is_scored);

CREATE OR REPLACE VIEW firesift.viirs_detections AS
SELECT detection_id, acquired_at, satellite, latitude, longitude, x_m, y_m, frp, is_day, cell
FROM firesift.detections
WHERE cell IS NOT NULL AND satellite = ANY ((SELECT firesift.scored_satellites())::text[]);

COMMENT ON VIEW firesift.viirs_detections IS 'The detections that can be scored: VIIRS, in or just beside CONUS.';

CREATE OR REPLACE FUNCTION firesift.viirs_detections_in(ids int8multirange) RETURNS SETOF firesift.viirs_detections
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT d.* FROM unnest(ids) AS run, LATERAL (
        SELECT * FROM firesift.viirs_detections WHERE detection_id >= lower(run) AND detection_id < upper(run) OFFSET 0
    ) AS d;
END;
