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
COMMENT ON COLUMN firesift.covariate_store.erc IS 'Energy release component of the day before.';
COMMENT ON COLUMN firesift.covariate_store.vs IS 'Wind speed of the day before.';
COMMENT ON COLUMN firesift.covariate_store.rmin IS 'Minimum relative humidity of the day before.';
COMMENT ON COLUMN firesift.covariate_store.tmmx IS 'Maximum temperature of the day before.';
COMMENT ON COLUMN firesift.covariate_store.vpd IS 'Vapour-pressure deficit of the day before.';
COMMENT ON COLUMN firesift.covariate_store.fm100 IS '100-hour fuel moisture of the day before.';

COMMENT ON TABLE firesift.artefact_store IS 'Internal: the signs of glint, streaks and plumes.';
COMMENT ON TABLE firesift.goes_store IS 'Internal: what GOES had seen around each pixel, behind goes_features.';
