-- What is particular to each satellite.

INSERT INTO firesift.sensors (
    sensor_id, satellite, sensor, is_scored, position_m, reprocessing_m, spellings, firms_feed, firms_yearly, firms_api
) VALUES
(1, 'SNPP', 'VIIRS', true, 375, 300, '{N, NPP, SNPP, SUOMINPP}', 'suomi-npp-viirs-c2/csv/SUOMI_VIIRS_C2', 'viirs-snpp',
    'VIIRS_SNPP'),
(2, 'NOAA-20', 'VIIRS', true, 375, 300, '{1, J1, N20, NOAA20}', 'noaa-20-viirs-c2/csv/J1_VIIRS_C2', 'viirs-jpss1',
    'VIIRS_NOAA20'),
(3, 'NOAA-21', 'VIIRS', true, 375, 300, '{2, J2, N21, NOAA21}', 'noaa-21-viirs-c2/csv/J2_VIIRS_C2', NULL,
    'VIIRS_NOAA21'),
(4, 'Terra', 'MODIS', false, 1000, 800, '{T, TERRA, MODISTERRA}', NULL, NULL, NULL),
(5, 'Aqua', 'MODIS', false, 1000, 800, '{A, AQUA, MODISAQUA}', NULL, NULL, NULL)
ON CONFLICT (satellite) DO UPDATE
SET (sensor, is_scored, position_m, reprocessing_m, spellings, firms_feed, firms_yearly, firms_api)
    = (excluded.sensor, excluded.is_scored, excluded.position_m, excluded.reprocessing_m, excluded.spellings,
        excluded.firms_feed, excluded.firms_yearly, excluded.firms_api);

INSERT INTO firesift.sensors (
    sensor_id, satellite, sensor, is_scored, position_m, reprocessing_m, spellings, longitude, slot, in_slot_since
) VALUES
(6, 'GOES-16', 'ABI', false, 3000, 0, '{G16, GOES16, G16FRP}', -75, 'GOES-East', '2017-12-18 17:30Z'),
(7, 'GOES-17', 'ABI', false, 3000, 0, '{G17, GOES17, G17FRP}', -137, 'GOES-West', '2019-02-12 18:00Z'),
(8, 'GOES-18', 'ABI', false, 3000, 0, '{G18, GOES18, G18FRP}', -137, 'GOES-West', '2023-01-04 18:00Z'),
(9, 'GOES-19', 'ABI', false, 3000, 0, '{G19, GOES19, G19FRP}', -75, 'GOES-East', '2025-04-07 15:00Z')
ON CONFLICT (satellite) DO UPDATE
SET (sensor, is_scored, position_m, reprocessing_m, spellings, longitude, slot, in_slot_since)
    = (excluded.sensor, excluded.is_scored, excluded.position_m, excluded.reprocessing_m, excluded.spellings,
        excluded.longitude, excluded.slot, excluded.in_slot_since);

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
