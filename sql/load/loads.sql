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
