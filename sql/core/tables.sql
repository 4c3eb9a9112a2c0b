-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.settings IS 'What an agency might set otherwise. Change a value with UPDATE.';
COMMENT ON COLUMN firesift.settings.name IS 'Its name.';
COMMENT ON COLUMN firesift.settings.value IS 'Its value.';
COMMENT ON COLUMN firesift.settings.meaning IS 'What it decides.';

COMMENT ON TABLE firesift.sensors IS 'What is particular to each satellite.';
COMMENT ON COLUMN firesift.sensors.satellite IS
'SNPP, NOAA-20 or NOAA-21 (VIIRS); Terra or Aqua (MODIS); GOES-16 to GOES-19 (ABI).';
COMMENT ON COLUMN firesift.sensors.sensor IS 'The instrument.';
COMMENT ON COLUMN firesift.sensors.is_scored IS 'Whether the VIIRS model scores its pixels.';
COMMENT ON COLUMN firesift.sensors.reprocessing_m IS 'A later stage of a pass replaces pixels this near.';
COMMENT ON COLUMN firesift.sensors.spellings IS 'Its names in files, in capitals and without punctuation.';
COMMENT ON COLUMN firesift.sensors.firms_feed IS 'The path of its rolling feed at FIRMS.';
COMMENT ON COLUMN firesift.sensors.firms_yearly IS 'The name of its yearly files at FIRMS.';
COMMENT ON COLUMN firesift.sensors.firms_api IS 'Its name in the FIRMS API.';
COMMENT ON COLUMN firesift.sensors.position_m IS 'How far a pixel''s centre may lie from the fire.';
COMMENT ON COLUMN firesift.sensors.longitude IS 'The centre of a geostationary satellite''s grid, in degrees east.';
COMMENT ON COLUMN firesift.sensors.slot IS 'GOES-East or GOES-West.';
COMMENT ON COLUMN firesift.sensors.in_slot_since IS 'When it took over its slot.';
COMMENT ON COLUMN firesift.sensors.sensor_id IS 'The row''s key.';

COMMENT ON TABLE firesift.ecoregions IS 'EPA Level III ecoregions.';
COMMENT ON COLUMN firesift.ecoregions.ecoregion_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.ecoregions.name IS 'Its name.';
COMMENT ON COLUMN firesift.ecoregions.code IS 'The publisher''s code.';
COMMENT ON COLUMN firesift.ecoregions.level1_name IS 'Level I ecoregion.';
COMMENT ON COLUMN firesift.ecoregions.geom IS 'The shape.';

COMMENT ON TABLE firesift.states IS 'States of the USA.';
COMMENT ON COLUMN firesift.states.state_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.states.name IS 'Its name.';
COMMENT ON COLUMN firesift.states.code IS 'The publisher''s code.';
COMMENT ON COLUMN firesift.states.geom IS 'The shape.';

COMMENT ON TABLE firesift.alembic_version IS 'Internal: the revision of the tables.';
COMMENT ON TABLE firesift.schema_state IS 'Internal: which views and functions are installed.';
COMMENT ON TABLE firesift.region_parts IS 'Internal: ecoregions and states cut into small pieces.';
