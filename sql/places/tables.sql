-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.counties IS 'Counties and their equivalents.';
COMMENT ON COLUMN firesift.counties.fips IS 'The county''s five-digit FIPS code.';
COMMENT ON COLUMN firesift.counties.name IS 'Its full name, such as Butte County.';
COMMENT ON COLUMN firesift.counties.state IS 'The postal code of its state.';
COMMENT ON COLUMN firesift.counties.geom IS 'The shape.';

COMMENT ON TABLE firesift.towns IS 'Cities, towns and villages. One that several files list is one row.';
COMMENT ON COLUMN firesift.towns.town_id IS 'The row''s key. It can change when towns are loaded.';
COMMENT ON COLUMN firesift.towns.name IS 'Its plain name, such as Paradise.';
COMMENT ON COLUMN firesift.towns.state IS 'The postal code of its state.';
COMMENT ON COLUMN firesift.towns.population IS 'How many live there. NULL if no file says.';
COMMENT ON COLUMN firesift.towns.geom IS 'A point in it.';

COMMENT ON TABLE firesift.roads IS 'Main roads. A road can have many rows.';
COMMENT ON COLUMN firesift.roads.road_id IS 'The row''s key. It can change when roads are loaded.';
COMMENT ON COLUMN firesift.roads.name IS 'Its name, such as I-5.';
COMMENT ON COLUMN firesift.roads.geom IS 'The shape.';

COMMENT ON TABLE firesift.people IS 'Where people live: each census block group, at its centre of population.';
COMMENT ON COLUMN firesift.people.geoid IS 'The Census''s twelve-digit code of the block group.';
COMMENT ON COLUMN firesift.people.population IS 'How many live there.';
COMMENT ON COLUMN firesift.people.geom IS 'Its centre of population.';

COMMENT ON TABLE firesift.lands IS 'Who manages which land. Land that no row holds is private, or not known.';
COMMENT ON COLUMN firesift.lands.land_id IS 'The row''s key. It can change when lands are loaded.';
COMMENT ON COLUMN firesift.lands.manager IS 'The agency or kind of owner, such as Forest Service.';
COMMENT ON COLUMN firesift.lands.geom IS 'The shape.';

COMMENT ON TABLE firesift.place_versions IS
'Internal: what each load said of a county, town, road, block group or land.';
