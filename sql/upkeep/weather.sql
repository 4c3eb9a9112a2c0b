-- What follows when weather comes or goes.

CREATE OR REPLACE FUNCTION firesift.weather_changed(sites integer[], since timestamptz, until timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.take_lock('stream');
END $$;
