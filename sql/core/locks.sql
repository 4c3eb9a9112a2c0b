-- Jobs take turns by these locks, in this order, and hold them until their transaction ends. People take none.
--   'records'  shared to label new detections, exclusive to change what labels are made from
--   a year     to add detections to it
--   'surroundings'  to load or unload weather, drought or places
--   'stream'   to change anything that is computed from detections' neighbours

CREATE OR REPLACE FUNCTION firesift.try_lock(name text, shared boolean DEFAULT false) RETURNS boolean
LANGUAGE sql
RETURN CASE
    WHEN shared THEN pg_try_advisory_xact_lock_shared(hashtext('firesift'), hashtext(name))
    ELSE pg_try_advisory_xact_lock(hashtext('firesift'), hashtext(name))
END;

-- A command's own connections wait for each other in silence.
CREATE OR REPLACE FUNCTION firesift.take_lock(name text, shared boolean DEFAULT false) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    holders text;
BEGIN
    IF firesift.try_lock(name, shared) THEN
        RETURN;
    END IF;
    SELECT string_agg(DISTINCT coalesce(nullif(application_name, ''), 'database session ' || pid), ' and ') INTO holders
    FROM pg_locks AS l JOIN pg_stat_activity AS a USING (pid)
    WHERE locktype = 'advisory' AND granted AND a.datname = current_database()
        AND (classid, objid) = (hashtext('firesift')::oid, hashtext(name)::oid)
        AND application_name <> current_setting('application_name');
    IF holders IS NOT NULL THEN
        RAISE INFO 'Waiting for %, which holds the lock "%".', holders, name;
    END IF;
    IF shared THEN
        PERFORM pg_advisory_xact_lock_shared(hashtext('firesift'), hashtext(name));
    ELSE
        PERFORM pg_advisory_xact_lock(hashtext('firesift'), hashtext(name));
    END IF;
END $$;
