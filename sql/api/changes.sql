-- Whoever listens on the channel firesift hears which part has changed, as each transaction commits.

CREATE OR REPLACE FUNCTION firesift.tell_listeners() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('firesift', tg_argv[0]);
    RETURN NULL;
END $$;

DO $$
BEGIN
    EXECUTE (
        SELECT string_agg(format(
            'CREATE OR REPLACE TRIGGER tell_listeners AFTER %s ON firesift.%I
            EXECUTE FUNCTION firesift.tell_listeners(%L)', coalesce(event, 'INSERT OR UPDATE OR DELETE'), name, part
        ), ';')
        FROM (
            VALUES
            ('queue', '{verdicts, cluster_notes, settings}'::text[], NULL),
            ('heat', '{listed_clusters}', NULL),
            ('records', '{fires, perimeters, incidents, red_flag_warnings}', NULL),
            ('places', '{states, counties, towns, roads, lands}', NULL),
            ('alerts', '{alerts}', 'UPDATE OF delivered_at'),
            ('users', '{app_users}', NULL)
        ) AS parts (part, tables, event), unnest(tables) AS name
    );
END $$;
