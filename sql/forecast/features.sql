-- What the forecast reads of each sample.

CREATE OR REPLACE VIEW firesift.severity_features AS
SELECT
    c.cluster_day_id, firesift.numbered_date(c.half / 2) AS day, c.lead_detection_id, c.half % 2 = 1 AS has_night,
    c.daytime_pixels, c.daytime_frp, c.daytime_peak_frp, c.daytime_new_share, c.daytime_first_hour, c.daytime_last_hour,
    c.daytime_frp / nullif(c.daytime_pixels, 0) AS daytime_pixel_frp,
    c.nearby_pixels_yesterday, c.nearby_pixels_two_days_ago, c.nearby_pixels_week_before,
    c.region_daytime_heat, c.region_daytime_heat_yesterday, c.region_night_heat_yesterday,
    ((1 + c.region_daytime_heat) / (1 + c.region_daytime_heat_yesterday))::real AS region_daytime_trend,
    c.pixels, c.spread_km, c.nearby_pixels, c.nearby_night_pixels, c.region_night_heat,
    c.night_pixels, c.night_frp, c.night_peak_frp, c.night_new_share, c.night_first_hour,
    c.night_last_hour, c.night_frp / nullif(c.night_pixels, 0) AS night_pixel_frp,
    ((1 + c.night_pixels) / (1 + c.daytime_pixels))::real AS night_to_daytime,
    (c.nearby_pixels / (1 + c.nearby_pixels_yesterday))::real AS nearby_growth,
    (c.nearby_pixels / (1 + c.nearby_pixels_week_before / 7))::real AS nearby_growth_week,
    ((1 + c.region_night_heat) / (1 + c.region_night_heat_yesterday))::real AS region_night_trend,
    f.mean_frp_12km_week, f.night_share_12km_week, f.sites_300km_week, f.size_300km_week, f.night_share_300km_week,
    f.site_heat_month, f.site_heat_years, f.site_night_share, f.area_heat_month, f.area_heat_years,
    f.summer, f.day_of_year, f.weekday, f.crop_share, f.forest_share, f.grass_share, f.built_share,
    f.elevation_m, f.slope_deg, f.erc, f.vs, f.rmin, f.tmmx, f.vpd, f.fm100,
    c.nearby_night_pixels_yesterday, (c.pixels / c.squares)::real AS pixels_per_km2,
    coalesce(c.daytime_pixels * c.daytime_new_share, 0) + coalesce(c.night_pixels * c.night_new_share, 0) AS new_pixels,
    latest.pixels AS latest_pixels, latest.frp AS latest_frp, latest.frp * latest.new_share AS latest_new_frp,
    ((1 + latest.nearby) / (1 + latest.nearby_yesterday))::real AS latest_growth,
    f.temperature_c, f.wind_vs_normal, f.dryness_vs_normal, f.humidity_vs_normal, f.rain_mm, f.rain_week_mm,
    f.rain_month_mm, f.days_since_rain, f.next_temperature_c, f.next_wind_vs_normal, f.next_dryness_vs_normal,
    f.next_humidity_vs_normal, f.next_rain_mm, f.next_wind_vs_normal * f.next_dryness_vs_normal AS next_hot_dry_windy,
    f.next_temperature_c - f.temperature_c AS warming_c, f.next_wind_vs_normal / f.wind_vs_normal AS wind_change,
    f.next_dryness_vs_normal / f.dryness_vs_normal AS dryness_change,
    f.next_humidity_vs_normal / f.humidity_vs_normal AS humidity_change, f.weather_source,
    goes.before AS goes_frp_before, goes.since AS goes_frp_since, goes.since / nullif(goes.before, 0) AS goes_trend,
    f.forest_around, f.open_around, f.crop_around, f.built_around, f.mean_elevation_m, f.relief_m, f.local_slope_deg
FROM firesift.cluster_day_store AS c
CROSS JOIN LATERAL (
    SELECT
        c.night_pixels, c.night_frp, c.night_new_share, c.nearby_night_pixels, c.nearby_night_pixels_yesterday
    WHERE c.half % 2 = 1
    UNION ALL
    SELECT
        c.daytime_pixels, c.daytime_frp, c.daytime_new_share, c.nearby_pixels - c.nearby_night_pixels,
        c.nearby_pixels_yesterday - c.nearby_night_pixels_yesterday
    WHERE c.half % 2 = 0
) AS latest (pixels, frp, new_share, nearby, nearby_yesterday)
-- OFFSET 0 reads one detection's features for each row, and not every detection's.
JOIN LATERAL (SELECT * FROM firesift.features WHERE detection_id = c.lead_detection_id OFFSET 0) AS f ON true
LEFT JOIN LATERAL (
    SELECT * FROM firesift.goes_heat_around(c.cell, c.last_seen) WHERE EXISTS (SELECT FROM firesift.goes_pixels)
) AS goes ON true
WHERE NOT (c.half / 2)::bigint <@ (SELECT firesift.pending('cluster_days')) AND NOT f.is_pending;

COMMENT ON VIEW firesift.severity_features IS
'Every input of the forecast. None comes from a label or, but for observed weather, from after its half-day.';
COMMENT ON COLUMN firesift.severity_features.cluster_day_id IS
'The sample: a scar at the end of a half-day, which one forecast is for. Clusters on one scar share it.';
COMMENT ON COLUMN firesift.severity_features.lead_detection_id IS 'The half-day''s hottest detection.';
COMMENT ON COLUMN firesift.severity_features.day IS
'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.severity_features.has_night IS
'Whether the half-day is the night, from 03:00 to 11:00 UTC, and not the afternoon before it.';
COMMENT ON COLUMN firesift.severity_features.pixels IS
'375 m squares that were hot in the last 24 hours, as one satellite sees them.';
COMMENT ON COLUMN firesift.severity_features.spread_km IS
'The diagonal of the box around the last 24 hours'' detections.';
COMMENT ON COLUMN firesift.severity_features.pixels_per_km2 IS
'Hot 375 m squares for each hot 1 km square in the last 24 hours.';
COMMENT ON COLUMN firesift.severity_features.new_pixels IS
'Hot 375 m squares of the last afternoon and night, in 1 km squares that were cold for five days.';
COMMENT ON COLUMN firesift.severity_features.latest_pixels IS 'Hot 375 m squares in this half-day.';
COMMENT ON COLUMN firesift.severity_features.latest_frp IS 'Total megawatts in this half-day.';
COMMENT ON COLUMN firesift.severity_features.latest_new_frp IS
'latest_frp, times the share of its detections that are on new ground.';
COMMENT ON COLUMN firesift.severity_features.latest_growth IS
'Hot pixels within 4 to 8 km in this half-day over those 24 hours before, each plus one.';
COMMENT ON COLUMN firesift.severity_features.night_to_daytime IS 'Pixels by night over pixels by day, each plus one.';
COMMENT ON COLUMN firesift.severity_features.nearby_pixels IS
'Hot pixels of any cluster, within 4 to 8 km, in the last afternoon and night.';
COMMENT ON COLUMN firesift.severity_features.nearby_night_pixels IS 'Those of them that were seen by night.';
COMMENT ON COLUMN firesift.severity_features.nearby_pixels_yesterday IS 'The same as nearby_pixels, a day earlier.';
COMMENT ON COLUMN firesift.severity_features.nearby_night_pixels_yesterday IS
'The same as nearby_night_pixels, a day earlier.';
COMMENT ON COLUMN firesift.severity_features.nearby_pixels_two_days_ago IS
'The same as nearby_pixels, two days earlier.';
COMMENT ON COLUMN firesift.severity_features.nearby_pixels_week_before IS
'The same as nearby_pixels, three to nine days earlier.';
COMMENT ON COLUMN firesift.severity_features.nearby_growth IS 'nearby_pixels over one more than the day before''s.';
COMMENT ON COLUMN firesift.severity_features.nearby_growth_week IS
'nearby_pixels over one more than the week before''s daily mean.';
COMMENT ON COLUMN firesift.severity_features.warming_c IS 'The next day''s temperature less this day''s.';
COMMENT ON COLUMN firesift.severity_features.wind_change IS 'The next day''s wind over this day''s.';
COMMENT ON COLUMN firesift.severity_features.dryness_change IS
'The next day''s vapour pressure deficit over this day''s.';
COMMENT ON COLUMN firesift.severity_features.humidity_change IS 'The next day''s relative humidity over this day''s.';
COMMENT ON COLUMN firesift.severity_features.next_hot_dry_windy IS 'next_wind_vs_normal times next_dryness_vs_normal.';
COMMENT ON COLUMN firesift.severity_features.goes_frp_before IS
'Megawatts a GOES scan in the 6 km square, in the three hours up to the last VIIRS pass.';
COMMENT ON COLUMN firesift.severity_features.goes_frp_since IS 'The same from that pass to the end of the half-day.';
COMMENT ON COLUMN firesift.severity_features.goes_trend IS 'goes_frp_since over goes_frp_before.';
COMMENT ON COLUMN firesift.severity_features.daytime_pixels IS 'Hot 375 m squares in the last afternoon.';
COMMENT ON COLUMN firesift.severity_features.daytime_frp IS 'Total megawatts in the last afternoon.';
COMMENT ON COLUMN firesift.severity_features.daytime_peak_frp IS
'Megawatts of the hottest pixel in the last afternoon.';
COMMENT ON COLUMN firesift.severity_features.daytime_new_share IS
'Share of detections in the last afternoon in 1 km squares that were cold for five days.';
COMMENT ON COLUMN firesift.severity_features.daytime_first_hour IS
'Hours after local solar noon of the first detection in the last afternoon.';
COMMENT ON COLUMN firesift.severity_features.daytime_last_hour IS
'Hours after local solar noon of the last detection in the last afternoon.';
COMMENT ON COLUMN firesift.severity_features.daytime_pixel_frp IS 'Megawatts per pixel in the last afternoon.';
COMMENT ON COLUMN firesift.severity_features.region_daytime_heat IS
'Sum of log(1 + pixels) in the last afternoon over the scars in a 900 km square.';
COMMENT ON COLUMN firesift.severity_features.region_daytime_heat_yesterday IS
'The same as region_daytime_heat, a day earlier.';
COMMENT ON COLUMN firesift.severity_features.region_daytime_trend IS
'region_daytime_heat over that of a day earlier, each plus one.';
COMMENT ON COLUMN firesift.severity_features.night_pixels IS 'Hot 375 m squares in the last night.';
COMMENT ON COLUMN firesift.severity_features.night_frp IS 'Total megawatts in the last night.';
COMMENT ON COLUMN firesift.severity_features.night_peak_frp IS 'Megawatts of the hottest pixel in the last night.';
COMMENT ON COLUMN firesift.severity_features.night_new_share IS
'Share of detections in the last night in 1 km squares that were cold for five days.';
COMMENT ON COLUMN firesift.severity_features.night_first_hour IS
'Hours after local solar noon of the first detection in the last night.';
COMMENT ON COLUMN firesift.severity_features.night_last_hour IS
'Hours after local solar noon of the last detection in the last night.';
COMMENT ON COLUMN firesift.severity_features.night_pixel_frp IS 'Megawatts per pixel in the last night.';
COMMENT ON COLUMN firesift.severity_features.region_night_heat IS
'Sum of log(1 + pixels) in the last night over the scars in a 900 km square.';
COMMENT ON COLUMN firesift.severity_features.region_night_heat_yesterday IS
'The same as region_night_heat, a day earlier.';
COMMENT ON COLUMN firesift.severity_features.region_night_trend IS
'region_night_heat over that of a day earlier, each plus one.';
