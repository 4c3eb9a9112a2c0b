-- From the versions of fire records to what is taken as true. The source's latest version wins, whenever it was loaded.
-- A version with a time is later than any without. Between versions that no time parts, the later load wins.

-- What a load does for the versions that it lists: it may be their latest, and may state their coverage. Returns the
-- fires of those that this changed.
CREATE OR REPLACE FUNCTION firesift.credit_versions(of_load bigint, ids int8multirange) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
    weakest_first constant text[] := '{none, inferred, stated}';
    load_turn constant bigint := (SELECT turn FROM firesift.load_contents WHERE load_id = of_load);
    -- Records that came with an empty statement, as the fires of the moment do, are no evidence of coverage.
    strength constant integer := array_position(weakest_first, (
        SELECT CASE WHEN bool_or(NOT isempty(during)) THEN 'stated' WHEN count(*) > 0 THEN 'none' ELSE 'inferred' END
        FROM firesift.coverage_statements WHERE load_id = of_load
    ));
    fire_ids text[];
BEGIN
    WITH credited AS (
        UPDATE firesift.record_versions
        SET turn = greatest(turn, load_turn),
            coverage = weakest_first[greatest(array_position(weakest_first, coverage), strength)]
        FROM unnest(ids) AS run
        WHERE version_id >= lower(run) AND version_id < upper(run)
            AND (turn < load_turn OR array_position(weakest_first, coverage) < strength)
        RETURNING fire_id
    )
    SELECT coalesce(array_agg(DISTINCT fire_id), '{}') INTO fire_ids FROM credited;
    RETURN fire_ids;
END $$;

-- These fires, and all that share or shared an IRWIN id with them.
CREATE OR REPLACE FUNCTION firesift.with_their_namesakes(fire_ids text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    ids text[] := ARRAY(
        SELECT unnest(fire_ids) UNION SELECT irwin_id FROM firesift.fires WHERE fire_id = ANY (fire_ids)
    );
    known integer := 0;
BEGIN
    WHILE cardinality(ids) > known LOOP
        known := cardinality(ids);
        ids := ARRAY(
            SELECT unnest(ids)
            UNION SELECT irwin_id FROM firesift.record_versions WHERE fire_id = ANY (ids)
            UNION SELECT fire_id FROM firesift.record_versions WHERE irwin_id = ANY (ids)
            UNION SELECT NULL
        );
    END LOOP;
    RETURN array_remove(ids, NULL);
END $$;

-- Age 1 is the latest. Only versions of one fire can be compared by it.
CREATE OR REPLACE FUNCTION firesift.ranked_versions(fire_ids text[])
RETURNS TABLE (
    version_id bigint, kind text, fire_id text, irwin_id text, name text, land_owner text, type text, year integer,
    discovered_at timestamptz, contained_at timestamptz, out_at timestamptz, modified_at timestamptz, acres float8,
    perimeter_id bigint, point geometry, turn bigint, coverage text, age bigint
) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        version_id, kind, fire_id, irwin_id, name, land_owner, type, year, discovered_at, contained_at, out_at,
        modified_at, acres, perimeter_id, point, turn, coverage,
        dense_rank() OVER (ORDER BY coalesce(modified_at, mapped_at) DESC NULLS LAST, turn DESC)
    FROM firesift.record_versions WHERE fire_id = ANY (fire_ids);
END;

-- Records that share an IRWIN id are one fire, whoever filed them. A blank keeps what an earlier version said. Outlines
-- and incident points are kept up by different people, so for size and end dates each kind has its own latest word.
CREATE OR REPLACE FUNCTION firesift.merged_records(fire_ids text[])
RETURNS TABLE (
    fire_id text, same_as text, irwin_id text, name text, land_owner text, is_prescribed boolean, year integer,
    discovered_at timestamptz, contained_at timestamptz, out_at timestamptz, acres float8
) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH versions AS (
        SELECT
            *, coalesce(
                firesift.first(v.irwin_id) OVER (
                    PARTITION BY v.fire_id
                    ORDER BY age, v.irwin_id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
                ), v.fire_id
            ) AS fire
        FROM firesift.ranked_versions(fire_ids) AS v
    ),
    latest AS (
        SELECT
            array_agg(DISTINCT v.fire_id) AS ids,
            coalesce(min(v.fire_id) FILTER (WHERE v.fire_id <> fire), fire) AS same_as,
            CASE WHEN count(v.irwin_id) > 0 THEN fire END AS irwin_id,
            firesift.first(v.name ORDER BY age, v.name) AS name,
            firesift.first(v.land_owner ORDER BY age, v.land_owner) AS land_owner,
            firesift.first(type ORDER BY age, type = 'other', type) AS type,
            firesift.first(v.year ORDER BY age, v.year) AS year,
            firesift.first(v.discovered_at ORDER BY age, v.discovered_at) AS discovered_at,
            greatest(
                nullif(
                    firesift.first(v.contained_at ORDER BY age, v.contained_at) FILTER (WHERE kind = 'incidents'),
                    'infinity'
                ),
                nullif(
                    firesift.first(v.contained_at ORDER BY age, v.contained_at) FILTER (WHERE kind = 'perimeters'),
                    'infinity'
                )
            ) AS contained_at,
            greatest(
                nullif(firesift.first(v.out_at ORDER BY age, v.out_at) FILTER (WHERE kind = 'incidents'), 'infinity'),
                nullif(firesift.first(v.out_at ORDER BY age, v.out_at) FILTER (WHERE kind = 'perimeters'), 'infinity')
            ) AS out_at,
            greatest(
                firesift.first(v.acres ORDER BY age, v.acres DESC) FILTER (WHERE kind = 'incidents'),
                firesift.first(v.acres ORDER BY age, v.acres DESC) FILTER (WHERE kind = 'perimeters')
            ) AS acres
        FROM versions AS v
        GROUP BY fire
        HAVING count(perimeter_id) + count(point) > 0
    )
    SELECT
        unnest(ids), l.same_as, l.irwin_id, l.name, l.land_owner, coalesce(l.type = 'prescribed', false),
        coalesce(firesift.utc_year(l.discovered_at), l.year), l.discovered_at, l.contained_at, l.out_at, l.acres
    FROM latest AS l WHERE l.type IS DISTINCT FROM 'other';
END;

-- Near enough for comparing with a stated size, and far quicker than projecting every vertex.
CREATE OR REPLACE FUNCTION firesift.outline_acres(outline geometry) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.acres_of(ST_Area(outline) * 111200::float8 ^ 2 * cosd(ST_YMin(outline)));

-- Stated sizes lag behind a running fire, so only an outline that is both large and a hundred times too large is
-- doubted.
CREATE OR REPLACE FUNCTION firesift.is_oversized(outline_acres float8, stated_acres float8) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(stated_acres > 0 AND outline_acres > greatest(20000, 100 * stated_acres), false);

-- An outline gives way to that of a later version of its record. Failing that, it gives way to a final or later outline
-- that overlaps it or is somewhere else altogether: one that lies close by may be a spot fire.
CREATE OR REPLACE FUNCTION firesift.superseded_outlines(ids bigint[]) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    elsewhere_m constant float8 := 50000;
BEGIN
    RETURN QUERY
    WITH outlines AS MATERIALIZED (
        SELECT
            perimeter_id, p.fire_id, p.geom, is_final, ST_Point(centre_x_m, centre_y_m) AS centre,
            coalesce(p.mapped_at, '-infinity') AS mapped_at, coalesce(max(modified_at), '-infinity') AS modified_at,
            max(turn) AS turn
        FROM firesift.perimeters AS p JOIN firesift.record_versions AS v USING (perimeter_id, fire_id)
        WHERE perimeter_id = ANY (ids) AND p.fire_id IN (
            SELECT fire_id FROM firesift.perimeters WHERE perimeter_id = ANY (ids) GROUP BY 1 HAVING count(*) > 1
        )
        GROUP BY perimeter_id, p.perimeter_id
    )
    SELECT DISTINCT old.perimeter_id
    FROM outlines AS old JOIN outlines AS new USING (fire_id)
    WHERE CASE
        WHEN (new.modified_at, new.is_final, new.mapped_at, new.turn)
            <= (old.modified_at, old.is_final, old.mapped_at, old.turn) THEN false
        WHEN new.modified_at > old.modified_at THEN true
        WHEN new.is_final = old.is_final AND greatest(new.modified_at, new.mapped_at) = '-infinity' THEN true
        ELSE ST_Intersects(new.geom, old.geom) OR NOT ST_DWithin(new.centre, old.centre, elsewhere_m)
    END;
END $$;
