-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.perimeters IS
'Official outlines of wildfires and prescribed burns, repaired where they were invalid.';
COMMENT ON COLUMN firesift.perimeters.perimeter_id IS 'The outline.';
COMMENT ON COLUMN firesift.perimeters.fire_id IS
'The fire''s unique identifier, else its IRWIN id, else one made from its year and shape.';
COMMENT ON COLUMN firesift.perimeters.irwin_id IS 'The fire''s IRWIN id, without braces.';
COMMENT ON COLUMN firesift.perimeters.name IS 'Its name.';
COMMENT ON COLUMN firesift.perimeters.land_owner IS 'Category of the landowner at the point of origin.';
COMMENT ON COLUMN firesift.perimeters.is_prescribed IS 'Whether it is, or lies at, a recorded prescribed burn.';
COMMENT ON COLUMN firesift.perimeters.year IS 'The calendar year that it belongs to.';
COMMENT ON COLUMN firesift.perimeters.discovered_at IS 'When the fire was discovered.';
COMMENT ON COLUMN firesift.perimeters.contained_at IS 'When the fire was declared contained.';
COMMENT ON COLUMN firesift.perimeters.out_at IS 'When the fire was declared out.';
COMMENT ON COLUMN firesift.perimeters.acres IS 'The fire''s size, as last reported.';
COMMENT ON COLUMN firesift.perimeters.mapped_at IS 'The outline''s own date.';
COMMENT ON COLUMN firesift.perimeters.is_final IS 'Whether it is marked as the fire''s final perimeter.';
COMMENT ON COLUMN firesift.perimeters.has_stated_coverage IS
'Whether it came with stated coverage, and so takes no part in inferring it.';
COMMENT ON COLUMN firesift.perimeters.fingerprint IS 'Checksum that tells whether this was loaded before.';
COMMENT ON COLUMN firesift.perimeters.loaded_at IS 'When it was first loaded.';
COMMENT ON COLUMN firesift.perimeters.centre_x_m IS 'Easting of the centroid, in EPSG:5070.';
COMMENT ON COLUMN firesift.perimeters.centre_y_m IS 'Northing of the centroid, in EPSG:5070.';
COMMENT ON COLUMN firesift.perimeters.geom IS 'The shape.';
COMMENT ON COLUMN firesift.perimeters.outline_acres IS 'The outline''s own area.';
COMMENT ON COLUMN firesift.perimeters.set_aside IS
'Why labels ignore it: superseded, oversized or withdrawn. NULL if they do not.';

COMMENT ON TABLE firesift.incidents IS 'Reported points of origin of wildfires and prescribed burns.';
COMMENT ON COLUMN firesift.incidents.incident_id IS 'The point.';
COMMENT ON COLUMN firesift.incidents.fire_id IS
'The fire''s unique identifier, else its IRWIN id, else one made from its year and shape.';
COMMENT ON COLUMN firesift.incidents.irwin_id IS 'The fire''s IRWIN id, without braces.';
COMMENT ON COLUMN firesift.incidents.name IS 'Its name.';
COMMENT ON COLUMN firesift.incidents.land_owner IS 'Category of the landowner at the point of origin.';
COMMENT ON COLUMN firesift.incidents.is_prescribed IS 'Whether it is, or lies at, a recorded prescribed burn.';
COMMENT ON COLUMN firesift.incidents.year IS 'The calendar year that it belongs to.';
COMMENT ON COLUMN firesift.incidents.discovered_at IS 'When the fire was discovered.';
COMMENT ON COLUMN firesift.incidents.contained_at IS 'When the fire was declared contained.';
COMMENT ON COLUMN firesift.incidents.out_at IS 'When the fire was declared out.';
COMMENT ON COLUMN firesift.incidents.acres IS 'The fire''s size, as last reported.';
COMMENT ON COLUMN firesift.incidents.geom IS 'The shape.';

COMMENT ON TABLE firesift.fires IS
'One row per fire id, from the latest versions of its perimeters and incident points.';
COMMENT ON COLUMN firesift.fires.fire_id IS
'The fire''s unique identifier, else its IRWIN id, else one made from its year and shape.';
COMMENT ON COLUMN firesift.fires.same_as IS
'The id that labels use for this fire. It differs where two agencies filed one fire.';
COMMENT ON COLUMN firesift.fires.irwin_id IS 'The fire''s IRWIN id, without braces.';
COMMENT ON COLUMN firesift.fires.name IS 'Its name.';
COMMENT ON COLUMN firesift.fires.land_owner IS 'Category of the landowner at the point of origin.';
COMMENT ON COLUMN firesift.fires.is_prescribed IS 'Whether it is, or lies at, a recorded prescribed burn.';
COMMENT ON COLUMN firesift.fires.year IS 'The calendar year that it belongs to.';
COMMENT ON COLUMN firesift.fires.discovered_at IS 'When the fire was discovered.';
COMMENT ON COLUMN firesift.fires.contained_at IS 'When the fire was declared contained.';
COMMENT ON COLUMN firesift.fires.out_at IS 'When the fire was declared out.';
COMMENT ON COLUMN firesift.fires.acres IS 'The fire''s size, as last reported.';
COMMENT ON COLUMN firesift.fires.has_perimeter IS 'Whether the fire has an outline that is in use.';
COMMENT ON COLUMN firesift.fires.during IS 'When heat near it is labelled as this fire.';
COMMENT ON COLUMN firesift.fires.burning IS 'When it can still be burning, so that a cluster can be this fire.';

COMMENT ON TABLE firesift.coverage IS
'Where and when the fire records are complete, so that an unmatched detection is no wildfire.';
COMMENT ON COLUMN firesift.coverage.coverage_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.coverage.stated_for IS
'Checksum of the file that this was stated for. NULL if it was inferred.';
COMMENT ON COLUMN firesift.coverage.covered_from IS 'Start of the period.';
COMMENT ON COLUMN firesift.coverage.covered_until IS 'End of the period, itself excluded.';
COMMENT ON COLUMN firesift.coverage.geom IS 'The shape.';

COMMENT ON TABLE firesift.record_versions IS 'Internal: every version of every fire record.';
COMMENT ON TABLE firesift.perimeter_parts IS 'Internal: current perimeters cut into small pieces.';
COMMENT ON TABLE firesift.fire_points IS 'Internal: each fire and burn as a point, with its reach.';
COMMENT ON TABLE firesift.coverage_parts IS 'Internal: coverage cut into small pieces.';
COMMENT ON TABLE firesift.coverage_statements IS 'Internal: the coverage that each load was said to have.';
