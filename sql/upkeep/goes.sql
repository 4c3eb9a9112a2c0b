-- What follows when GOES pixels come, change or go.

-- After they came, and both before and after they move or change.
CREATE OR REPLACE FUNCTION firesift.goes_changed(ids int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.take_lock('stream');
END $$;

-- Before they are deleted.
CREATE OR REPLACE FUNCTION firesift.goes_leaving(ids int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.goes_changed(ids);
END $$;
