-- Every input of the GOES model.

CREATE OR REPLACE VIEW firesift.goes_features AS
SELECT
    p.detection_id,
    s.detection_id IS NULL OR v.detection_id IS NULL AND p.detection_id <@ (SELECT firesift.pending('covariates'))
    AND EXISTS (SELECT FROM firesift.rasters)
    OR p.detection_id <@ (SELECT firesift.pending('weather')) AND EXISTS (SELECT FROM firesift.weather_sites)
    AS is_pending,
    firesift.goes_power(p.frp, p.confidence) AS frp, p.fire_temperature_k, p.confidence,
    s.pixels_6km_scan, s.frp_6km_scan, s.pixels_6km_15min, s.frp_6km_15min, s.pixels_6km_hour, s.frp_6km_hour,
    s.paired_6km_hour, s.pixels_6km_3h, s.pixels_6km_earlier, s.hot_6km_week, s.hot_6km_month, s.pixels_12km_scan,
    s.frp_12km_scan, s.pixels_12km_15min, s.frp_12km_15min, s.pixels_12km_hour, s.frp_12km_hour, s.paired_12km_hour,
    s.pixels_12km_3h, s.pixels_12km_earlier, s.hot_12km_week, s.hot_12km_month,
    s.sparks_scan, s.sparks_900km_15min, s.sparks_900km_hour, s.sparks_60km_hour,
    CASE WHEN p.confidence IS NOT NULL THEN s.good_6km_hour END AS good_6km_hour,
    CASE WHEN p.confidence IS NOT NULL THEN s.good_12km_hour END AS good_12km_hour,
    s.frp_6km_15min / nullif(s.pixels_6km_15min, 0) AS mean_frp_6km_15min,
    firesift.goes_power(p.frp, p.confidence) * s.pixels_6km_hour / nullif(s.frp_6km_hour, 0) AS trend_6km,
    s.pixels_6km_15min / nullif(s.pixels_6km_3h, 0) AS fresh_6km,
    firesift.hour_of(firesift.solar_time(p.acquired_at, p.longitude)) AS solar_hour,
    sun.sun_height_deg, sun.glint_deg, sun.backscatter_deg, sun.mirror_tilt_deg,
    v.land_cover, v.crop_share, v.forest_share, v.grass_share, v.built_share, v.fuel, v.elevation_m, v.slope_deg,
    v.erc, v.vs, v.rmin, v.tmmx, v.vpd, v.fm100,
    w.temperature_c, w.wind_vs_normal, w.dryness_vs_normal, w.humidity_vs_normal, w.rain_mm, w.dryness_week_vs_normal,
    w.temperature_week_c, w.temperature_month_c, w.rain_week_mm, w.rain_month_mm, w.rain_season_mm, w.days_since_rain,
    w.days_since_soaking, w.next_temperature_c, w.next_wind_vs_normal, w.next_dryness_vs_normal,
    w.next_humidity_vs_normal, w.next_rain_mm, w.weather_source,
    v.cover, v.forest_around, v.open_around, v.crop_around, v.built_around, v.mean_elevation_m, v.relief_m, v.rise_m
FROM firesift.goes_pixels AS p
JOIN firesift.sensors USING (satellite)
LEFT JOIN firesift.goes_store AS s USING (detection_id)
LEFT JOIN firesift.covariate_store AS v USING (detection_id)
LEFT JOIN firesift.weather_store AS w USING (detection_id)
LEFT JOIN LATERAL firesift.sun_angles(p.acquired_at, p.latitude, p.longitude, sensors.longitude) AS sun ON true;

COMMENT ON VIEW firesift.goes_features IS
'Every input of the GOES model. None comes from a label or, but for observed weather, the future.';
COMMENT ON COLUMN firesift.goes_features.pixels_6km_scan IS 'GOES pixels in the 6 km square in this scan.';
COMMENT ON COLUMN firesift.goes_features.frp_6km_scan IS 'Their total megawatts.';
COMMENT ON COLUMN firesift.goes_features.pixels_6km_15min IS 'Pixels in the 6 km square in the last 15 minutes.';
COMMENT ON COLUMN firesift.goes_features.frp_6km_15min IS 'Their total megawatts.';
COMMENT ON COLUMN firesift.goes_features.pixels_6km_hour IS 'Pixels in the 6 km square in the last hour.';
COMMENT ON COLUMN firesift.goes_features.frp_6km_hour IS 'Their total megawatts.';
COMMENT ON COLUMN firesift.goes_features.good_6km_hour IS 'The share of them that are of good quality.';
COMMENT ON COLUMN firesift.goes_features.paired_6km_hour IS 'How many of them are from the satellite that saw fewer.';
COMMENT ON COLUMN firesift.goes_features.pixels_6km_3h IS 'Pixels in the 6 km square in the last three hours.';
COMMENT ON COLUMN firesift.goes_features.pixels_6km_earlier IS
'Pixels in the 6 km square in the 24 hours before those three.';
COMMENT ON COLUMN firesift.goes_features.hot_6km_week IS
'Days of the week before on which each 2 km cell of the 6 km square was hot, added up.';
COMMENT ON COLUMN firesift.goes_features.hot_6km_month IS 'The same for the 29 days before.';
COMMENT ON COLUMN firesift.goes_features.pixels_12km_scan IS 'GOES pixels in the 12 km square in this scan.';
COMMENT ON COLUMN firesift.goes_features.frp_12km_scan IS 'Their total megawatts.';
COMMENT ON COLUMN firesift.goes_features.pixels_12km_15min IS 'Pixels in the 12 km square in the last 15 minutes.';
COMMENT ON COLUMN firesift.goes_features.frp_12km_15min IS 'Their total megawatts.';
COMMENT ON COLUMN firesift.goes_features.pixels_12km_hour IS 'Pixels in the 12 km square in the last hour.';
COMMENT ON COLUMN firesift.goes_features.frp_12km_hour IS 'Their total megawatts.';
COMMENT ON COLUMN firesift.goes_features.good_12km_hour IS 'The share of them that are of good quality.';
COMMENT ON COLUMN firesift.goes_features.paired_12km_hour IS 'How many of them are from the satellite that saw fewer.';
COMMENT ON COLUMN firesift.goes_features.pixels_12km_3h IS 'Pixels in the 12 km square in the last three hours.';
COMMENT ON COLUMN firesift.goes_features.pixels_12km_earlier IS
'Pixels in the 12 km square in the 24 hours before those three.';
COMMENT ON COLUMN firesift.goes_features.hot_12km_week IS
'Days of the week before on which each 2 km cell of the 12 km square was hot, added up.';
COMMENT ON COLUMN firesift.goes_features.hot_12km_month IS 'The same for the 29 days before.';
COMMENT ON COLUMN firesift.goes_features.is_pending IS
'Whether some features wait for train or score. They are NULL until then.';
COMMENT ON COLUMN firesift.goes_features.frp IS
'Fire radiative power in megawatts. Where it was not measured: 1,000 if saturated, and 50 otherwise.';
COMMENT ON COLUMN firesift.goes_features.mean_frp_6km_15min IS
'Mean megawatts per pixel in the 6 km square in the last 15 minutes.';
COMMENT ON COLUMN firesift.goes_features.trend_6km IS 'Its power over the mean of the 6 km square''s last hour.';
COMMENT ON COLUMN firesift.goes_features.fresh_6km IS
'The share of the 6 km square''s last three hours'' pixels that came in the last 15 minutes.';
COMMENT ON COLUMN firesift.goes_features.solar_hour IS 'Local mean solar time.';
COMMENT ON COLUMN firesift.goes_features.sun_height_deg IS 'The sun''s height above the horizon.';
COMMENT ON COLUMN firesift.goes_features.glint_deg IS
'How far the satellite is from the sun''s reflection off level ground.';
COMMENT ON COLUMN firesift.goes_features.backscatter_deg IS 'The angle between the sun and the satellite.';
COMMENT ON COLUMN firesift.goes_features.mirror_tilt_deg IS
'The tilt at which a mirror would throw the sun at the satellite.';
COMMENT ON COLUMN firesift.goes_features.sparks_scan IS
'Sparks anywhere in its satellite''s scan: 4 km squares that turned hot after an hour of cold.';
COMMENT ON COLUMN firesift.goes_features.sparks_900km_15min IS
'Its satellite''s sparks in the 900 km square in the last 15 minutes.';
COMMENT ON COLUMN firesift.goes_features.sparks_900km_hour IS 'All sparks in the 900 km square in the last hour.';
COMMENT ON COLUMN firesift.goes_features.sparks_60km_hour IS 'All sparks in the 60 km square in the last hour.';
