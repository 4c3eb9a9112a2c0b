-- The record of what each file or fetch brought. A source with the same content is always the same load.

CREATE OR REPLACE FUNCTION firesift.next_load_id() RETURNS bigint
LANGUAGE sql
RETURN nextval(pg_get_serial_sequence('firesift.loads', 'load_id'));

-- A load's turn is that of the first load with its content, so that an old file is old under any name.
CREATE OR REPLACE FUNCTION firesift.begin_load(
    new_id bigint, new_source text, new_kind text, new_fingerprint text, OUT load_id bigint, OUT is_new boolean
) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO firesift.loads (load_id, source, kind, fingerprint)
    VALUES (new_id, new_source, new_kind, new_fingerprint)
    ON CONFLICT ON CONSTRAINT loads_once DO NOTHING;
    is_new := found;
    SELECT l.load_id INTO load_id FROM firesift.loads AS l WHERE (fingerprint, source) = (new_fingerprint, new_source);
    IF is_new THEN
        INSERT INTO firesift.load_contents (load_id, turn)
        SELECT new_id, min(l.load_id) FROM firesift.loads AS l WHERE fingerprint = new_fingerprint;
    END IF;
END $$;

-- Rasters, scenes and cost matrices are each a few facts about a subject: a layer, a fire's day or a name. Loading one
-- again makes it the latest.
CREATE OR REPLACE FUNCTION firesift.state_facts(of_load bigint, new_subject text, new_facts jsonb) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    UPDATE firesift.load_contents SET (subject, facts, turn) = (new_subject, new_facts, firesift.next_load_id())
    WHERE load_id = of_load;
END;

CREATE OR REPLACE VIEW firesift.stated_facts AS
SELECT load_id, kind, subject, facts, turn
FROM firesift.loads JOIN firesift.load_contents USING (load_id)
WHERE facts IS NOT NULL;

COMMENT ON VIEW firesift.stated_facts IS 'Internal: what each load of a raster, scene or cost matrix said.';

-- Weather and drought are stored once for each content, under the first load that had it.
CREATE OR REPLACE FUNCTION firesift.is_a_copy(of_load bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN (SELECT turn <> load_id FROM firesift.load_contents WHERE load_id = of_load);

-- When that load has gone, its rows pass to the first remaining copy, or go too.
CREATE OR REPLACE FUNCTION firesift.hand_on(store regclass, gone_load bigint, its_fingerprint text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    heir constant bigint := (SELECT min(load_id) FROM firesift.loads WHERE fingerprint = its_fingerprint);
BEGIN
    IF heir IS NOT NULL THEN
        EXECUTE format(
            'UPDATE %1$s SET load_id = $2 WHERE load_id = $1 AND NOT EXISTS (SELECT FROM %1$s WHERE load_id = $2)', store
        ) USING gone_load, heir;
    END IF;
    EXECUTE format('DELETE FROM %s WHERE load_id = $1', store) USING gone_load;
END $$;
