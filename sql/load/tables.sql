-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.loads IS
'Each file or fetch that was loaded. The same source with the same content is one load.';
COMMENT ON COLUMN firesift.loads.load_id IS 'The load.';
COMMENT ON COLUMN firesift.loads.source IS 'The file''s path or address, or the name of what was fetched.';
COMMENT ON COLUMN firesift.loads.kind IS 'What it held.';
COMMENT ON COLUMN firesift.loads.loaded_at IS 'When it was first loaded.';
COMMENT ON COLUMN firesift.loads.added IS 'Rows that were new.';
COMMENT ON COLUMN firesift.loads.updated IS 'Rows that changed a stored one.';
COMMENT ON COLUMN firesift.loads.already_there IS 'Rows that said nothing new.';
COMMENT ON COLUMN firesift.loads.repaired IS 'Shapes that were invalid.';
COMMENT ON COLUMN firesift.loads.skipped IS 'Rows that were repeats, or were set aside.';
COMMENT ON COLUMN firesift.loads.set_aside IS 'The first hundred rows that were set aside, each with the reason.';
COMMENT ON COLUMN firesift.loads.fingerprint IS 'Checksum that tells whether this was loaded before.';

COMMENT ON TABLE firesift.detections IS 'One row per VIIRS or MODIS hot pixel.';
COMMENT ON COLUMN firesift.detections.detection_id IS 'The detection.';
COMMENT ON COLUMN firesift.detections.acquired_at IS 'When the satellite saw it.';
COMMENT ON COLUMN firesift.detections.latitude IS 'Degrees north.';
COMMENT ON COLUMN firesift.detections.longitude IS 'Degrees east.';
COMMENT ON COLUMN firesift.detections.x_m IS 'Easting in EPSG:5070.';
COMMENT ON COLUMN firesift.detections.y_m IS 'Northing in EPSG:5070.';
COMMENT ON COLUMN firesift.detections.cell IS 'The 2 km square of EPSG:5070. NULL outside CONUS and its margin.';
COMMENT ON COLUMN firesift.detections.frp IS 'Fire radiative power, in megawatts.';
COMMENT ON COLUMN firesift.detections.bright_ti4 IS 'Brightness temperature at 4 micrometres, in kelvin.';
COMMENT ON COLUMN firesift.detections.bright_ti5 IS 'Brightness temperature at 11 micrometres, in kelvin.';
COMMENT ON COLUMN firesift.detections.scan IS 'Pixel width across the track, in kilometres.';
COMMENT ON COLUMN firesift.detections.track IS 'Pixel length along the track, in kilometres.';
COMMENT ON COLUMN firesift.detections.confidence IS
'FIRMS''s confidence: 0 low, 1 nominal, 2 high. MODIS percentages are cut at 30 and 80.';
COMMENT ON COLUMN firesift.detections.nasa_type IS
'NASA''s hindsight type: 0 vegetation, 1 volcano, 2 static, 3 offshore. For audits only.';
COMMENT ON COLUMN firesift.detections.stage IS
'Processing stage: -1 HMS, 0 unknown, 1 URT, 2 RT, 3 NRT, 4 standard.';
COMMENT ON COLUMN firesift.detections.is_day IS 'Whether the pass was by day.';
COMMENT ON COLUMN firesift.detections.satellite IS 'SNPP, NOAA-20 or NOAA-21 (VIIRS); Terra or Aqua (MODIS).';
COMMENT ON COLUMN firesift.detections.geom IS 'The shape.';

COMMENT ON TABLE firesift.replaced_detections IS 'Pixels that a later processing stage replaced. No view reads them.';
COMMENT ON COLUMN firesift.replaced_detections.detection_id IS 'The detection.';
COMMENT ON COLUMN firesift.replaced_detections.acquired_at IS 'When the satellite saw it.';
COMMENT ON COLUMN firesift.replaced_detections.latitude IS 'Degrees north.';
COMMENT ON COLUMN firesift.replaced_detections.longitude IS 'Degrees east.';
COMMENT ON COLUMN firesift.replaced_detections.x_m IS 'Easting in EPSG:5070.';
COMMENT ON COLUMN firesift.replaced_detections.y_m IS 'Northing in EPSG:5070.';
COMMENT ON COLUMN firesift.replaced_detections.cell IS
'The 2 km square of EPSG:5070. NULL outside CONUS and its margin.';
COMMENT ON COLUMN firesift.replaced_detections.frp IS 'Fire radiative power, in megawatts.';
COMMENT ON COLUMN firesift.replaced_detections.bright_ti4 IS 'Brightness temperature at 4 micrometres, in kelvin.';
COMMENT ON COLUMN firesift.replaced_detections.bright_ti5 IS 'Brightness temperature at 11 micrometres, in kelvin.';
COMMENT ON COLUMN firesift.replaced_detections.scan IS 'Pixel width across the track, in kilometres.';
COMMENT ON COLUMN firesift.replaced_detections.track IS 'Pixel length along the track, in kilometres.';
COMMENT ON COLUMN firesift.replaced_detections.confidence IS
'FIRMS''s confidence: 0 low, 1 nominal, 2 high. MODIS percentages are cut at 30 and 80.';
COMMENT ON COLUMN firesift.replaced_detections.nasa_type IS
'NASA''s hindsight type: 0 vegetation, 1 volcano, 2 static, 3 offshore. For audits only.';
COMMENT ON COLUMN firesift.replaced_detections.stage IS
'Processing stage: -1 HMS, 0 unknown, 1 URT, 2 RT, 3 NRT, 4 standard.';
COMMENT ON COLUMN firesift.replaced_detections.is_day IS 'Whether the pass was by day.';
COMMENT ON COLUMN firesift.replaced_detections.satellite IS 'SNPP, NOAA-20 or NOAA-21 (VIIRS); Terra or Aqua (MODIS).';
COMMENT ON COLUMN firesift.replaced_detections.geom IS 'The shape.';

COMMENT ON TABLE firesift.goes_pixels IS 'One row per fire pixel of one GOES scan, in or just beside CONUS.';
COMMENT ON COLUMN firesift.goes_pixels.detection_id IS 'The pixel. No row of detections has the same id.';
COMMENT ON COLUMN firesift.goes_pixels.acquired_at IS 'The minute in which its scan began.';
COMMENT ON COLUMN firesift.goes_pixels.latitude IS 'Degrees north, corrected for terrain where elevation is loaded.';
COMMENT ON COLUMN firesift.goes_pixels.longitude IS 'Degrees east, corrected for terrain where elevation is loaded.';
COMMENT ON COLUMN firesift.goes_pixels.x_m IS 'Easting in EPSG:5070.';
COMMENT ON COLUMN firesift.goes_pixels.y_m IS 'Northing in EPSG:5070.';
COMMENT ON COLUMN firesift.goes_pixels.cell IS 'The 2 km square of EPSG:5070.';
COMMENT ON COLUMN firesift.goes_pixels.reported_latitude IS 'Degrees north on the ellipsoid, as its source gave it.';
COMMENT ON COLUMN firesift.goes_pixels.reported_longitude IS 'Degrees east on the ellipsoid, as its source gave it.';
COMMENT ON COLUMN firesift.goes_pixels.shift_north_deg IS 'What the correction for terrain adds to the latitude.';
COMMENT ON COLUMN firesift.goes_pixels.shift_east_deg IS 'What the correction for terrain adds to the longitude.';
COMMENT ON COLUMN firesift.goes_pixels.grid_x IS 'Squares of the satellite''s fixed grid east of the point below it.';
COMMENT ON COLUMN firesift.goes_pixels.grid_y IS 'Squares of the satellite''s fixed grid north of the point below it.';
COMMENT ON COLUMN firesift.goes_pixels.frp IS
'Fire radiative power, in megawatts. NULL where the product gives none, as for a saturated pixel.';
COMMENT ON COLUMN firesift.goes_pixels.fire_temperature_k IS 'The temperature of the burning part of the pixel.';
COMMENT ON COLUMN firesift.goes_pixels.confidence IS
'How sure the product is: 0 low or cloudy, 1 medium, 2 high, 3 good or saturated. NULL if the source does not say.';
COMMENT ON COLUMN firesift.goes_pixels.satellite IS 'GOES-16 to GOES-19.';
COMMENT ON COLUMN firesift.goes_pixels.geom IS 'The shape.';

COMMENT ON TABLE firesift.replacements IS 'The pixel of a later processing stage that took each replaced one''s place.';
COMMENT ON COLUMN firesift.replacements.detection_id IS 'The detection.';
COMMENT ON COLUMN firesift.replacements.successor_id IS 'The detection that took its place.';

COMMENT ON TABLE firesift.standard_areas IS
'Where and when standard processing was fetched. Earlier stages do not count there.';
COMMENT ON COLUMN firesift.standard_areas.satellite IS 'SNPP, NOAA-20 or NOAA-21 (VIIRS); Terra or Aqua (MODIS).';
COMMENT ON COLUMN firesift.standard_areas.during IS 'The period in which it applies.';
COMMENT ON COLUMN firesift.standard_areas.geom IS 'The shape.';
COMMENT ON COLUMN firesift.standard_areas.load_id IS 'The load.';

COMMENT ON TABLE firesift.fetches IS 'What was downloaded, and what failed.';
COMMENT ON COLUMN firesift.fetches.fetch_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.fetches.product IS 'What was asked for.';
COMMENT ON COLUMN firesift.fetches.satellite IS 'SNPP, NOAA-20 or NOAA-21 (VIIRS); Terra or Aqua (MODIS).';
COMMENT ON COLUMN firesift.fetches.failure IS 'Why the fetch failed. NULL if it did not.';
COMMENT ON COLUMN firesift.fetches.during IS 'The period in which it applies.';
COMMENT ON COLUMN firesift.fetches.fetched_at IS 'When it was fetched.';
COMMENT ON COLUMN firesift.fetches.load_id IS 'The load.';

COMMENT ON TABLE firesift.rasters IS 'Rasters that covariates are sampled from. Their pixels stay where they are.';
COMMENT ON COLUMN firesift.rasters.raster_id IS 'The raster.';
COMMENT ON COLUMN firesift.rasters.source IS 'The file''s path or URL.';
COMMENT ON COLUMN firesift.rasters.layer IS 'land_cover, fuel, elevation, or a weather variable.';
COMMENT ON COLUMN firesift.rasters.scheme IS 'What the values mean: the legend of classes, or the scale of terrain.';
COMMENT ON COLUMN firesift.rasters.crs IS 'The raster''s coordinate system.';
COMMENT ON COLUMN firesift.rasters.pixel_m IS 'The raster''s resolution.';
COMMENT ON COLUMN firesift.rasters.days IS 'The band of each day of a weather raster.';
COMMENT ON COLUMN firesift.rasters.fingerprint IS 'Checksum that tells whether this was loaded before.';
COMMENT ON COLUMN firesift.rasters.geom IS 'The shape.';
COMMENT ON COLUMN firesift.rasters.year IS 'The year that a map shows. It is read only for later detections.';

COMMENT ON TABLE firesift.load_contents IS 'Internal: the rows that each load lists.';
COMMENT ON TABLE firesift.detection_variants IS 'Internal: the differing copies of a pixel that loads have given.';
COMMENT ON TABLE firesift.goes_variants IS 'Internal: what each load said of a GOES pixel on which loads differ.';
COMMENT ON TABLE firesift.complete_areas IS
'Internal: where and when a file was stated to list all of a satellite''s pixels.';
COMMENT ON TABLE firesift.departures IS
'Internal: pixels that leave their clusters at the next score, for good or to be grouped afresh.';
COMMENT ON TABLE firesift.region_versions IS 'Internal: each load''s shape for each region.';
COMMENT ON TABLE firesift.unloaded_verdict_detections IS
'Internal: judged pixels that were unloaded, until they come back.';
