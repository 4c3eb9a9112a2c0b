-- From perimeter and incident records to one row per fire, and to the shapes that labels are matched against.

-- When heat can belong to a fire. One that is never declared out lasts to the end of its year, and at least 30 days.
CREATE OR REPLACE FUNCTION firesift.fire_period(
    year integer, discovered_at timestamptz, contained_at timestamptz, out_at timestamptz
) RETURNS tstzrange LANGUAGE sql STABLE PARALLEL SAFE
RETURN tstzrange(
    coalesce(discovered_at - interval '48 hours', firesift.new_year(year)),
    CASE
        WHEN out_at >= coalesce(discovered_at - interval '24 hours', firesift.new_year(year))
            THEN out_at + interval '720 hours'
        ELSE greatest(
            firesift.new_year(year + 1) - interval '1 second',
            greatest(discovered_at, contained_at) + interval '720 hours'
        )
    END,
    '[]'
);

-- Records that share an IRWIN id are one fire, whoever filed them. Every aggregate is blind to the order of loading.
CREATE OR REPLACE FUNCTION firesift.merged_fires() RETURNS SETOF firesift.fires
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH records AS (
        SELECT
            fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres,
            true AS has_perimeter
        FROM firesift.perimeters
        UNION ALL
        SELECT
            fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres, false
        FROM firesift.incidents
    ),
    grouped AS (SELECT *, coalesce(min(irwin_id) OVER (PARTITION BY fire_id), fire_id) AS fire FROM records),
    merged AS (
        SELECT
            array_agg(DISTINCT fire_id) AS fire_ids,
            coalesce(min(fire_id) FILTER (WHERE fire_id IS DISTINCT FROM irwin_id), min(fire_id)) AS same_as,
            min(irwin_id) AS irwin_id,
            min(name) AS name,
            min(land_owner) AS land_owner,
            bool_or(is_prescribed) AS is_prescribed,
            coalesce(firesift.utc_year(min(discovered_at)), min(year)) AS year,
            min(discovered_at) AS discovered_at,
            max(contained_at) AS contained_at,
            max(out_at) AS out_at,
            max(acres) AS acres,
            bool_or(has_perimeter) AS has_perimeter
        FROM grouped
        GROUP BY fire
    )
    SELECT
        unnest(fire_ids), same_as, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at,
        out_at, acres, has_perimeter, firesift.fire_period(year, discovered_at, contained_at, out_at)
    FROM merged;
END;

-- Some daily outlines are far too large, so a final outline, or else a later one, replaces those that it overlaps.
CREATE OR REPLACE VIEW firesift.superseded_perimeters AS
SELECT old.perimeter_id
FROM firesift.perimeters AS old
WHERE NOT old.is_final AND EXISTS (
    SELECT FROM firesift.perimeters AS new
    WHERE new.fire_id = old.fire_id
        AND (new.is_final OR new.mapped_at > old.mapped_at)
        AND ST_Intersects(new.geom, old.geom)
    OFFSET 0
);

-- Brings fires, and what is copied from it, in line with the records. Returns the time whose labels may have changed.
CREATE OR REPLACE FUNCTION firesift.refresh_fires(changed_ids text[]) RETURNS tstzrange
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
DECLARE
    touched tstzrange;
BEGIN
    CREATE TEMP TABLE new_fires ON COMMIT DROP AS
    SELECT * FROM firesift.merged_fires() EXCEPT SELECT * FROM firesift.fires;

    SELECT tstzrange(
        min(least(lower(during), firesift.new_year(year))), max(greatest(upper(during), firesift.new_year(year + 1))),
        '[]'
    ) INTO touched
    FROM (
        SELECT during, year FROM new_fires
        UNION ALL
        SELECT during, year FROM firesift.fires
        WHERE fire_id IN (SELECT fire_id FROM new_fires UNION SELECT unnest(changed_ids))
    ) AS affected;

    DELETE FROM firesift.fires WHERE fire_id IN (SELECT fire_id FROM new_fires);
    INSERT INTO firesift.fires SELECT * FROM new_fires;

    UPDATE firesift.perimeter_parts AS part
    SET (fire_id, year, is_prescribed, during) = (f.same_as, f.year, f.is_prescribed, f.during)
    FROM firesift.perimeters AS p JOIN new_fires AS f USING (fire_id)
    WHERE part.perimeter_id = p.perimeter_id;

    DELETE FROM firesift.unmapped_fires;
    INSERT INTO firesift.unmapped_fires (incident_id, fire_id, discovered_at, during, reach_m, x_m, y_m, geom)
    SELECT
        i.incident_id, f.same_as, f.discovered_at, f.during, reach_m, ST_X(origin), ST_Y(origin),
        ST_Expand(origin, reach_m)
    FROM firesift.incidents AS i
    JOIN firesift.fires AS f USING (fire_id),
        firesift.to_albers(i.geom) AS origin,
        greatest(1000, 3 * sqrt(f.acres * 4046.86 / pi())) AS reach_m
    WHERE NOT f.has_perimeter AND NOT f.is_prescribed AND i.geom && firesift.scope();

    DROP TABLE new_fires;
    RETURN coalesce(nullif(touched, '(,)'), 'empty');
END $$;
