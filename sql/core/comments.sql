-- A view's column means what the column of that name means in the relations that the view reads, unless it says
-- otherwise. So a comment stands once, beside the definition that brings the column in. Installing begins by forgetting
-- the inherited comments, and ends by calling inherit_comments().

CREATE OR REPLACE FUNCTION firesift.inheritable_comments()
RETURNS TABLE (view_column text, own text, inherited text, depth integer, source text)
LANGUAGE sql STABLE SET search_path = pg_catalog
BEGIN ATOMIC
    WITH RECURSIVE reads AS (
        SELECT ev_class AS view, refclassid AS class, refobjid AS object, 1 AS depth
        FROM pg_rewrite AS r JOIN pg_class AS c ON c.oid = ev_class
        JOIN pg_depend ON (classid, objid) = ('pg_rewrite'::regclass, r.oid)
        WHERE relnamespace = to_regnamespace('firesift') AND pg_has_role(relowner, 'usage') AND refobjid <> ev_class
        UNION
        -- And what the functions that it calls read.
        SELECT view, refclassid, refobjid, reads.depth + 1
        FROM reads JOIN pg_depend ON (classid, objid) = (class, object)
        WHERE class = 'pg_proc'::regclass AND reads.depth < 3
    )
    SELECT
        format('%s.%I', view::regclass, o.attname), col_description(view, o.attnum), col_description(object, s.attnum),
        reads.depth, object::regclass::text
    FROM reads
    JOIN pg_attribute AS o ON o.attrelid = view AND o.attnum > 0
    JOIN pg_attribute AS s ON (s.attrelid, s.attname) = (object, o.attname)
    WHERE class = 'pg_class'::regclass AND col_description(object, s.attnum) IS NOT NULL;
END;

CREATE OR REPLACE PROCEDURE firesift.inherit_comments()
LANGUAGE plpgsql AS $$
DECLARE
    statements text;
BEGIN
    LOOP
        SELECT string_agg(format('COMMENT ON COLUMN %s IS %L', view_column, inherited), ';') INTO statements
        FROM (
            SELECT DISTINCT ON (view_column) * FROM firesift.inheritable_comments() WHERE own IS NULL
            ORDER BY view_column, depth, source COLLATE "C"
        ) AS nearest;
        EXIT WHEN statements IS NULL;
        EXECUTE statements;
    END LOOP;
END $$;

DO $$
BEGIN
    EXECUTE coalesce((
        SELECT string_agg(format('COMMENT ON COLUMN %s IS NULL', view_column), ';')
        FROM firesift.inheritable_comments() WHERE own = inherited
    ), '');
END $$;
