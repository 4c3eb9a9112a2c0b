-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.density_store IS 'Internal: counts behind the density view.';
COMMENT ON TABLE firesift.daily_spans IS 'Internal: the degrees that each satellite''s reports of a day span.';
COMMENT ON TABLE firesift.activity_store IS
'Internal: recent activity around each detection, behind the features view.';
COMMENT ON TABLE firesift.history_store IS 'Internal: how often each place was hot before, behind the features view.';
COMMENT ON TABLE firesift.covariate_store IS 'Internal: raster values, behind the features view.';
COMMENT ON COLUMN firesift.covariate_store.land_cover IS 'The land-cover raster''s class.';
COMMENT ON COLUMN firesift.covariate_store.crop_share IS 'Share of crop land among nine points 5 km apart.';
COMMENT ON COLUMN firesift.covariate_store.forest_share IS 'Share of forest land among nine points 5 km apart.';
COMMENT ON COLUMN firesift.covariate_store.grass_share IS 'Share of grass land among nine points 5 km apart.';
COMMENT ON COLUMN firesift.covariate_store.built_share IS 'Share of built land among nine points 5 km apart.';
COMMENT ON COLUMN firesift.covariate_store.fuel IS 'The fuel raster''s class.';
COMMENT ON COLUMN firesift.covariate_store.elevation_m IS 'Height above sea level.';
COMMENT ON COLUMN firesift.covariate_store.slope_deg IS 'Steepness between neighbouring pixels.';
COMMENT ON COLUMN firesift.covariate_store.aspect_deg IS 'The compass direction that the slope faces.';
COMMENT ON COLUMN firesift.covariate_store.prominence_m IS 'Height above the four neighbouring pixels.';
COMMENT ON COLUMN firesift.covariate_store.cover IS
'The commonest cover in its cell of 0.05 degrees: 0 forest, 1 open land, 2 crops, 3 built up, 4 water or wetland.';
COMMENT ON COLUMN firesift.covariate_store.forest_around IS
'Share of that cell and the eight around it that are forest.';
COMMENT ON COLUMN firesift.covariate_store.open_around IS 'Share of those nine cells that are grass, shrub or bare.';
COMMENT ON COLUMN firesift.covariate_store.crop_around IS 'Share of those nine cells that are crops.';
COMMENT ON COLUMN firesift.covariate_store.built_around IS 'Share of those nine cells that are built up.';
COMMENT ON COLUMN firesift.covariate_store.cover_here IS
'The cover at the pixel itself, numbered as cover is. NULL on a map coarser than 600 m.';
COMMENT ON COLUMN firesift.covariate_store.mean_elevation_m IS 'Mean height of its cell of 5 arc minutes.';
COMMENT ON COLUMN firesift.covariate_store.relief_m IS 'The highest less the lowest of that cell and the eight around.';
COMMENT ON COLUMN firesift.covariate_store.rise_m IS 'That cell''s height above the mean of the nine.';
COMMENT ON COLUMN firesift.covariate_store.local_slope_deg IS
'Steepness over 600 m either side of the pixel. NULL on a map coarser than that.';
COMMENT ON COLUMN firesift.covariate_store.erc IS 'Energy release component of the day before.';
COMMENT ON COLUMN firesift.covariate_store.vs IS 'Wind speed of the day before.';
COMMENT ON COLUMN firesift.covariate_store.rmin IS 'Minimum relative humidity of the day before.';
COMMENT ON COLUMN firesift.covariate_store.tmmx IS 'Maximum temperature of the day before.';
COMMENT ON COLUMN firesift.covariate_store.vpd IS 'Vapour-pressure deficit of the day before.';
COMMENT ON COLUMN firesift.covariate_store.fm100 IS '100-hour fuel moisture of the day before.';

COMMENT ON TABLE firesift.artefact_store IS 'Internal: the signs of glint, streaks and plumes.';
COMMENT ON TABLE firesift.goes_store IS 'Internal: what GOES had seen around each pixel, behind goes_features.';

COMMENT ON TABLE firesift.weather_store IS 'Internal: the weather of each pixel''s place and day.';
COMMENT ON COLUMN firesift.weather_store.temperature_c IS 'The afternoon''s temperature.';
COMMENT ON COLUMN firesift.weather_store.wind_vs_normal IS
'The day''s wind, over the place''s mean of the last 90 days.';
COMMENT ON COLUMN firesift.weather_store.dryness_vs_normal IS
'The afternoon''s vapour pressure deficit, over the place''s mean of the last 90 days.';
COMMENT ON COLUMN firesift.weather_store.humidity_vs_normal IS
'The afternoon''s relative humidity, over the place''s mean of the last 90 days.';
COMMENT ON COLUMN firesift.weather_store.rain_mm IS 'Rain in the 24 hours up to the afternoon.';
COMMENT ON COLUMN firesift.weather_store.dryness_week_vs_normal IS
'The last week''s vapour pressure deficit, over the mean of the last 90 days.';
COMMENT ON COLUMN firesift.weather_store.temperature_week_c IS 'Mean afternoon temperature of the last 7 days.';
COMMENT ON COLUMN firesift.weather_store.temperature_month_c IS 'Mean afternoon temperature of the last 30 days.';
COMMENT ON COLUMN firesift.weather_store.rain_week_mm IS 'Rain in the last 7 days.';
COMMENT ON COLUMN firesift.weather_store.rain_month_mm IS 'Rain in the last 30 days.';
COMMENT ON COLUMN firesift.weather_store.rain_season_mm IS 'Rain in the last 90 days.';
COMMENT ON COLUMN firesift.weather_store.days_since_rain IS 'Days since one with 2.5 mm of rain, up to 90.';
COMMENT ON COLUMN firesift.weather_store.days_since_soaking IS 'Days since one with 10 mm of rain, up to 90.';
COMMENT ON COLUMN firesift.weather_store.next_temperature_c IS 'The next day''s temperature_c.';
COMMENT ON COLUMN firesift.weather_store.next_wind_vs_normal IS 'The next day''s wind_vs_normal.';
COMMENT ON COLUMN firesift.weather_store.next_dryness_vs_normal IS 'The next day''s dryness_vs_normal.';
COMMENT ON COLUMN firesift.weather_store.next_humidity_vs_normal IS 'The next day''s humidity_vs_normal.';
COMMENT ON COLUMN firesift.weather_store.next_rain_mm IS 'The next day''s rain_mm.';
COMMENT ON COLUMN firesift.weather_store.weather_source IS
'forecast, as issued before the day began; or observed, which stands in for one and flatters it.';
