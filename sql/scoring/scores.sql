-- What the classifier reads, and what it writes.

-- The columns stand in the order in which they were added. It joins seven tables: with an eighth, PostgreSQL would work
-- out every row before it looked at a table that a user joins to it.
CREATE OR REPLACE VIEW firesift.model_inputs AS
SELECT
    detection_id, is_pending, f.bright_ti4, f.bright_ti5, f.frp, f.confidence, f.is_day, f.scan, f.track, delta_t,
    log_frp, month, utc_hour, dens_6h, dens_24h, solar_hour, day_of_year, summer, weekday, pixels_3km_now, frp_3km_now,
    pixels_3km_day, pixels_3km_week, mean_frp_3km_week, night_share_3km_week, mean_frp_3km_now, growth_3km,
    pixels_12km_now, frp_12km_now, pixels_12km_day, pixels_12km_week, mean_frp_12km_week, night_share_12km_week,
    growth_12km, pixels_300km_now, mean_frp_300km_now, size_300km_now, sites_300km_week, size_300km_week,
    mean_frp_300km_week, night_share_300km_week, pixels_900km_now, mean_frp_900km_now, size_900km_now, sites_900km_week,
    size_900km_week, mean_frp_900km_week, night_share_900km_week, site_heat_month, site_heat_years, site_night_share,
    area_heat_month, area_heat_years, area_night_share, history_days, land_cover, crop_share, forest_share, grass_share,
    built_share, fuel, elevation_m, slope_deg, aspect_deg, prominence_m, erc, vs, rmin, tmmx, vpd, fm100, f.acquired_at,
    f.satellite, f.latitude, f.longitude, f.x_m, f.y_m, f.cell, firesift.block_of(f.latitude, f.longitude) AS block_id,
    l.is_wildfire, l.fire_id, (SELECT acres FROM firesift.fires WHERE fires.fire_id = l.fire_id) AS acres,
    temperature_c, wind_vs_normal, dryness_vs_normal, humidity_vs_normal, rain_mm, dryness_week_vs_normal,
    temperature_week_c, temperature_month_c, rain_week_mm, rain_month_mm, rain_season_mm, days_since_rain,
    days_since_soaking, next_temperature_c, next_wind_vs_normal, next_dryness_vs_normal, next_humidity_vs_normal,
    next_rain_mm, weather_source, pixels_100km_now, mean_frp_100km_now, size_100km_now, sites_100km_week,
    size_100km_week, mean_frp_100km_week, night_share_100km_week, cover, forest_around, open_around, crop_around,
    built_around, cover_here, mean_elevation_m, relief_m, rise_m, local_slope_deg
FROM firesift.pixel_features AS f
LEFT JOIN firesift.weather_store USING (detection_id) -- noqa: ST11
LEFT JOIN firesift.labels AS l USING (detection_id);

COMMENT ON VIEW firesift.model_inputs IS 'Features beside position, time, block and label.';
COMMENT ON COLUMN firesift.model_inputs.block_id IS
'The south-west corner of the 5-degree block, as ''latitude,longitude''.';

CREATE OR REPLACE VIEW firesift.goes_inputs AS
SELECT
    p.acquired_at, p.satellite, p.latitude, p.longitude, p.x_m, p.y_m, p.cell,
    firesift.block_of(p.latitude, p.longitude) AS block_id, f.*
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
