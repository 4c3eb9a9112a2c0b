-- Every model input.

CREATE OR REPLACE VIEW firesift.pixel_features AS
SELECT
    d.detection_id,
    c.detection_id IS NULL OR h.detection_id IS NULL
    OR v.detection_id IS NULL AND d.detection_id <@ (SELECT firesift.pending('covariates'))
    AND EXISTS (SELECT FROM firesift.rasters)
    OR d.detection_id <@ (SELECT firesift.pending('weather')) AND EXISTS (SELECT FROM firesift.weather_sites)
    AS is_pending,
    -- The detection paper's inputs, without its coordinates.
    d.bright_ti4, d.bright_ti5, d.frp, d.confidence, d.is_day, d.scan, d.track,
    d.bright_ti4 - d.bright_ti5 AS delta_t,
    ln(1 + greatest(d.frp, 0))::real AS log_frp,
    date_part('month', d.acquired_at AT TIME ZONE 'UTC')::integer AS month,
    date_part('hour', d.acquired_at AT TIME ZONE 'UTC')::integer AS utc_hour,
    dens.dens_6h, dens.dens_24h,
    -- Local solar time, because the UTC hour of an overpass gives its longitude away.
    firesift.hour_of(solar) AS solar_hour,
    date_part('doy', solar)::integer AS day_of_year,
    cos((date_part('doy', solar) - firesift.peak_day_of_year()) * 2 * pi() / 365.25)::real AS summer,
    date_part('isodow', solar)::integer AS weekday,
    c.pixels_3km_now, c.frp_3km_now, c.pixels_3km_day, c.pixels_3km_week, c.mean_frp_3km_week, c.night_share_3km_week,
    c.frp_3km_now / c.pixels_3km_now AS mean_frp_3km_now,
    (c.pixels_3km_now / (1 + c.pixels_3km_day))::real AS growth_3km,
    c.pixels_12km_now, c.frp_12km_now, c.pixels_12km_day, c.pixels_12km_week, c.mean_frp_12km_week,
    c.night_share_12km_week,
    (c.pixels_12km_now / (1 + c.pixels_12km_day))::real AS growth_12km,
    c.pixels_300km_now, c.mean_frp_300km_now, c.size_300km_now, c.sites_300km_week, c.size_300km_week,
    c.mean_frp_300km_week, c.night_share_300km_week,
    c.pixels_900km_now, c.mean_frp_900km_now, c.size_900km_now, c.sites_900km_week, c.size_900km_week,
    c.mean_frp_900km_week, c.night_share_900km_week,
    h.site_heat_month, h.site_heat_years, h.site_night_share, h.area_heat_month, h.area_heat_years, h.area_night_share,
    h.history_days, v.land_cover, v.crop_share, v.forest_share, v.grass_share, v.built_share, v.fuel,
    v.elevation_m, v.slope_deg, v.aspect_deg, v.prominence_m, v.erc, v.vs, v.rmin, v.tmmx, v.vpd, v.fm100,
    c.pixels_100km_now, c.mean_frp_100km_now, c.size_100km_now, c.sites_100km_week, c.size_100km_week,
    c.mean_frp_100km_week, c.night_share_100km_week, v.cover, v.forest_around, v.open_around, v.crop_around,
    v.built_around, v.cover_here, v.mean_elevation_m, v.relief_m, v.rise_m, v.local_slope_deg,
    -- No inputs: these are for model_inputs to show beside them.
    d.acquired_at, d.satellite, d.latitude, d.longitude, d.x_m, d.y_m, d.cell
FROM (SELECT *, firesift.solar_time(acquired_at, longitude) AS solar FROM firesift.detections) AS d
LEFT JOIN firesift.density_store AS dens USING (acquired_at, cell, satellite)
LEFT JOIN firesift.activity_store AS c USING (detection_id)
LEFT JOIN firesift.history_store AS h USING (detection_id)
LEFT JOIN firesift.covariate_store AS v USING (detection_id)
WHERE d.cell IS NOT NULL AND d.satellite = ANY ((SELECT firesift.scored_satellites())::text[]);

COMMENT ON VIEW firesift.pixel_features IS 'Internal: the features, apart from those of weather_store.';
COMMENT ON COLUMN firesift.pixel_features.is_pending IS
'Whether some features wait for train or score. They are NULL until then.';
COMMENT ON COLUMN firesift.pixel_features.dens_6h IS
'Detections by this satellite in this 2 km square in the last 6 hours, this one included.';
COMMENT ON COLUMN firesift.pixel_features.dens_24h IS 'The same in the last 24 hours.';
COMMENT ON COLUMN firesift.pixel_features.delta_t IS 'bright_ti4 less bright_ti5.';
COMMENT ON COLUMN firesift.pixel_features.log_frp IS 'Natural logarithm of one more than frp.';
COMMENT ON COLUMN firesift.pixel_features.month IS 'Month, in UTC.';
COMMENT ON COLUMN firesift.pixel_features.utc_hour IS 'Hour, in UTC. Only the paper''s model reads it.';
COMMENT ON COLUMN firesift.pixel_features.solar_hour IS 'Local mean solar time.';
COMMENT ON COLUMN firesift.pixel_features.day_of_year IS 'Day of the year, in local solar time.';
COMMENT ON COLUMN firesift.pixel_features.summer IS '1 in late July, falling to -1 in late January.';
COMMENT ON COLUMN firesift.pixel_features.weekday IS '1 for Monday to 7 for Sunday, in local solar time.';
COMMENT ON COLUMN firesift.pixel_features.pixels_3km_now IS 'Pixels in the 3 km square on this pass so far.';
COMMENT ON COLUMN firesift.pixel_features.frp_3km_now IS 'Total megawatts in the 3 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.pixels_3km_day IS
'Pixels in the 3 km square in the 26 hours before. NULL after an outage.';
COMMENT ON COLUMN firesift.pixel_features.pixels_3km_week IS
'Pixels in the 3 km square in the week before, per day watched.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_3km_week IS
'Mean megawatts per pixel in the 3 km square in the week before.';
COMMENT ON COLUMN firesift.pixel_features.night_share_3km_week IS
'Share of sightings by night in the 3 km square, this pass and the week before.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_3km_now IS
'Mean megawatts per pixel in the 3 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.growth_3km IS
'Pixels in the 3 km square on this pass, over one more than the day before.';
COMMENT ON COLUMN firesift.pixel_features.pixels_12km_now IS 'Pixels in the 12 km square on this pass so far.';
COMMENT ON COLUMN firesift.pixel_features.frp_12km_now IS 'Total megawatts in the 12 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.pixels_12km_day IS
'Pixels in the 12 km square in the 26 hours before. NULL after an outage.';
COMMENT ON COLUMN firesift.pixel_features.pixels_12km_week IS
'Pixels in the 12 km square in the week before, per day watched.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_12km_week IS
'Mean megawatts per pixel in the 12 km square in the week before.';
COMMENT ON COLUMN firesift.pixel_features.night_share_12km_week IS
'Share of sightings by night in the 12 km square, this pass and the week before.';
COMMENT ON COLUMN firesift.pixel_features.growth_12km IS
'Pixels in the 12 km square on this pass, over one more than the day before.';
COMMENT ON COLUMN firesift.pixel_features.pixels_300km_now IS 'Pixels in the 300 km square on this pass so far.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_300km_now IS
'Mean megawatts per pixel in the 300 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.size_300km_now IS
'Pixels per hot 4 km square in the 300 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.sites_300km_week IS
'Hot 4 km squares in the 300 km square in the week before, per day watched.';
COMMENT ON COLUMN firesift.pixel_features.size_300km_week IS
'Pixels per hot 4 km square in the 300 km square in the week before.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_300km_week IS
'Mean megawatts per pixel in the 300 km square in the week before.';
COMMENT ON COLUMN firesift.pixel_features.night_share_300km_week IS
'Share of sightings by night in the 300 km square, this pass and the week before.';
COMMENT ON COLUMN firesift.pixel_features.pixels_900km_now IS 'Pixels in the 900 km square on this pass so far.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_900km_now IS
'Mean megawatts per pixel in the 900 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.size_900km_now IS
'Pixels per hot 4 km square in the 900 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.sites_900km_week IS
'Hot 4 km squares in the 900 km square in the week before, per day watched.';
COMMENT ON COLUMN firesift.pixel_features.size_900km_week IS
'Pixels per hot 4 km square in the 900 km square in the week before.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_900km_week IS
'Mean megawatts per pixel in the 900 km square in the week before.';
COMMENT ON COLUMN firesift.pixel_features.night_share_900km_week IS
'Share of sightings by night in the 900 km square, this pass and the week before.';
COMMENT ON COLUMN firesift.pixel_features.site_heat_month IS
'Sightings per satellite-day watched in the 1.5 km square, 4 to 30 days before.';
COMMENT ON COLUMN firesift.pixel_features.site_heat_years IS
'Sightings per satellite-day watched in the 1.5 km square, 15 to 730 days before.';
COMMENT ON COLUMN firesift.pixel_features.site_night_share IS
'Share of those sightings, 15 to 730 days before, that were by night.';
COMMENT ON COLUMN firesift.pixel_features.area_heat_month IS
'Sightings per satellite-day watched in the 12 km square, 4 to 30 days before.';
COMMENT ON COLUMN firesift.pixel_features.area_heat_years IS
'Sightings per satellite-day watched in the 12 km square, 15 to 730 days before.';
COMMENT ON COLUMN firesift.pixel_features.area_night_share IS
'Share of those sightings, 15 to 730 days before, that were by night.';
COMMENT ON COLUMN firesift.pixel_features.history_days IS
'Satellite-days of the two years before on which stored data watched this place.';
COMMENT ON COLUMN firesift.pixel_features.pixels_100km_now IS 'Pixels in the 100 km square on this pass so far.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_100km_now IS
'Mean megawatts per pixel in the 100 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.size_100km_now IS
'Pixels per hot 4 km square in the 100 km square on this pass.';
COMMENT ON COLUMN firesift.pixel_features.sites_100km_week IS
'Hot 4 km squares in the 100 km square in the week before, per day watched.';
COMMENT ON COLUMN firesift.pixel_features.size_100km_week IS
'Pixels per hot 4 km square in the 100 km square in the week before.';
COMMENT ON COLUMN firesift.pixel_features.mean_frp_100km_week IS
'Mean megawatts per pixel in the 100 km square in the week before.';
COMMENT ON COLUMN firesift.pixel_features.night_share_100km_week IS
'Share of sightings by night in the 100 km square, this pass and the week before.';

-- The columns stand in the order in which they were added.
CREATE OR REPLACE VIEW firesift.features AS
SELECT
    detection_id, is_pending, bright_ti4, bright_ti5, frp, confidence, is_day, scan, track, delta_t, log_frp, month,
    utc_hour, dens_6h, dens_24h, solar_hour, day_of_year, summer, weekday, pixels_3km_now, frp_3km_now, pixels_3km_day,
    pixels_3km_week, mean_frp_3km_week, night_share_3km_week, mean_frp_3km_now, growth_3km, pixels_12km_now,
    frp_12km_now, pixels_12km_day, pixels_12km_week, mean_frp_12km_week, night_share_12km_week, growth_12km,
    pixels_300km_now, mean_frp_300km_now, size_300km_now, sites_300km_week, size_300km_week, mean_frp_300km_week,
    night_share_300km_week, pixels_900km_now, mean_frp_900km_now, size_900km_now, sites_900km_week, size_900km_week,
    mean_frp_900km_week, night_share_900km_week, site_heat_month, site_heat_years, site_night_share, area_heat_month,
    area_heat_years, area_night_share, history_days, land_cover, crop_share, forest_share, grass_share, built_share,
    fuel, elevation_m, slope_deg, aspect_deg, prominence_m, erc, vs, rmin, tmmx, vpd, fm100, temperature_c,
    wind_vs_normal, dryness_vs_normal, humidity_vs_normal, rain_mm, dryness_week_vs_normal, temperature_week_c,
    temperature_month_c, rain_week_mm, rain_month_mm, rain_season_mm, days_since_rain, days_since_soaking,
    next_temperature_c, next_wind_vs_normal, next_dryness_vs_normal, next_humidity_vs_normal, next_rain_mm,
    weather_source, pixels_100km_now, mean_frp_100km_now, size_100km_now, sites_100km_week, size_100km_week,
    mean_frp_100km_week, night_share_100km_week, cover, forest_around, open_around, crop_around, built_around,
    cover_here, mean_elevation_m, relief_m, rise_m, local_slope_deg
FROM firesift.pixel_features LEFT JOIN firesift.weather_store USING (detection_id); -- noqa: ST11

COMMENT ON VIEW firesift.features IS
'Every model input, for VIIRS detections in scope. None comes from a label or, but for observed weather, the future.';
