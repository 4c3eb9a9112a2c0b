-- Where each listed cluster is, who is near it, and its weather.

-- For whatever loads or unloads places, weather or warnings.
CREATE OR REPLACE FUNCTION firesift.surroundings_changed() RETURNS void
LANGUAGE sql
RETURN firesift.mark_pending('surroundings', firesift.every_id());
