-- The fires as they now stand, and the shapes that detections and clusters are matched against.

-- A satellite can see a fire before anyone reports it.
CREATE OR REPLACE FUNCTION firesift.unreported_for() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '48 hours';

-- When heat can belong to a fire. One that is never declared out lasts to the end of its year, and at least 30 days.
CREATE OR REPLACE FUNCTION firesift.fire_period(
    year integer, discovered_at timestamptz, contained_at timestamptz, out_at timestamptz
) RETURNS tstzrange LANGUAGE sql STABLE PARALLEL SAFE
RETURN tstzrange(
    coalesce(discovered_at - firesift.unreported_for(), firesift.new_year(year)),
    CASE
        WHEN out_at >= coalesce(discovered_at - firesift.days(1), firesift.new_year(year))
            THEN out_at + firesift.days(30)
        ELSE greatest(
            firesift.new_year(year + 1) - interval '1 second', greatest(discovered_at, contained_at) + firesift.days(30)
        )
    END,
    '[]'
);

-- When it can still be burning. Few records ever get an out date, so a fire is given the square root of its acres in
-- days: 3 for ten acres, 32 for a thousand, and 120 at most. A burn is lit over weeks, so it gets 14 to 60.
CREATE OR REPLACE FUNCTION firesift.burning_period(
    during tstzrange, is_prescribed boolean, discovered_at timestamptz, out_at timestamptz, acres float8
) RETURNS tstzrange LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE
    WHEN is_prescribed AND discovered_at IS NULL THEN 'empty'
    WHEN out_at >= lower(during) THEN tstzrange(lower(during), out_at + firesift.days(1), '[]')
    WHEN discovered_at IS NULL THEN during
    WHEN is_prescribed
        THEN tstzrange(lower(during), discovered_at + firesift.days(least(greatest(sqrt(acres), 14), 60)), '[]')
    ELSE tstzrange(lower(during), discovered_at + firesift.days(least(greatest(sqrt(acres), 3), 120)), '[]')
END;

-- Each outline shows its own latest version, and why it is not in use if it is not.
CREATE OR REPLACE FUNCTION firesift.rebuild_perimeters(fire_ids text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    WITH unlisted AS (
        DELETE FROM firesift.perimeters AS p
        WHERE fire_id = ANY (fire_ids) AND NOT EXISTS (
            SELECT FROM firesift.record_versions AS v WHERE (v.fire_id, v.perimeter_id) = (p.fire_id, p.perimeter_id)
        )
        RETURNING perimeter_id
    )
    DELETE FROM firesift.perimeter_parts WHERE perimeter_id IN (TABLE unlisted);
    UPDATE firesift.perimeters SET outline_acres = firesift.outline_acres(geom)
    WHERE fire_id = ANY (fire_ids) AND outline_acres IS NULL;

    WITH judged AS MATERIALIZED (
        SELECT
            perimeter_id, fire_id,
            CASE
                WHEN m.fire_id IS NULL THEN 'withdrawn'
                WHEN firesift.is_oversized(outline_acres, m.acres) THEN 'oversized'
            END AS fault
        FROM firesift.perimeters LEFT JOIN merged_fires AS m USING (fire_id) WHERE fire_id = ANY (fire_ids)
    ),
    superseded AS (
        SELECT * FROM firesift.superseded_outlines(ARRAY(SELECT perimeter_id FROM judged WHERE fault IS NULL))
    ),
    latest AS (
        SELECT DISTINCT ON (perimeter_id)
            perimeter_id, irwin_id, name, land_owner, type IS NOT DISTINCT FROM 'prescribed' AS is_prescribed, year,
            discovered_at, nullif(contained_at, 'infinity') AS contained_at, nullif(out_at, 'infinity') AS out_at,
            acres,
            bool_or(coverage = 'stated') OVER outline
                OR bool_and(coverage = 'none') OVER outline AS has_stated_coverage,
            coalesce(fault, CASE WHEN perimeter_id IN (TABLE superseded) THEN 'superseded' END) AS set_aside
        FROM firesift.ranked_versions(fire_ids) JOIN judged USING (perimeter_id)
        WINDOW outline AS (PARTITION BY perimeter_id)
        ORDER BY perimeter_id, age, version_id
    )
    UPDATE firesift.perimeters AS p
    SET (
        irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres,
        has_stated_coverage, set_aside
    )
        = (l.irwin_id, l.name, l.land_owner, l.is_prescribed, l.year, l.discovered_at, l.contained_at, l.out_at, l.acres,
            l.has_stated_coverage, l.set_aside)
    FROM latest AS l
    WHERE p.perimeter_id = l.perimeter_id AND (
        p.perimeter_id, p.irwin_id, p.name, p.land_owner, p.is_prescribed, p.year, p.discovered_at, p.contained_at,
        p.out_at, p.acres, p.has_stated_coverage, p.set_aside
    ) IS DISTINCT FROM ROW(l.*);
END $$;

-- The points of each fire's latest version, with the fire's facts. A reported point beats a collapsed outline.
CREATE OR REPLACE FUNCTION firesift.rebuild_incidents(fire_ids text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE latest_points ON COMMIT DROP AS
    SELECT DISTINCT fire_id, point
    FROM (
        SELECT fire_id, point, rank() OVER (PARTITION BY fire_id ORDER BY kind = 'perimeters', age) AS place
        FROM firesift.ranked_versions(fire_ids) WHERE point IS NOT NULL
    ) AS v
    WHERE place = 1 AND fire_id IN (SELECT fire_id FROM merged_fires);
    ANALYZE latest_points (fire_id);
    DELETE FROM firesift.incidents AS i
    WHERE fire_id = ANY (fire_ids)
        AND NOT EXISTS (SELECT FROM latest_points AS l WHERE l.fire_id = i.fire_id AND l.point = i.geom);
    INSERT INTO firesift.incidents AS i (
        fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres, geom
    )
    SELECT fire_id, irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres, point
    FROM latest_points JOIN merged_fires USING (fire_id)
    ON CONFLICT ON CONSTRAINT incidents_once DO UPDATE
    SET (irwin_id, name, land_owner, is_prescribed, year, discovered_at, contained_at, out_at, acres) = (
        excluded.irwin_id, excluded.name, excluded.land_owner, excluded.is_prescribed, excluded.year,
        excluded.discovered_at, excluded.contained_at, excluded.out_at, excluded.acres
    );
    DROP TABLE latest_points;
END $$;

-- cut_outlines has the parts that a load made before it took the lock. Any others are cut here.
CREATE OR REPLACE FUNCTION firesift.rebuild_parts(fire_ids text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE outlines ON COMMIT DROP AS
    SELECT
        perimeter_id, fire_id, fingerprint, set_aside IS NULL AS is_used, same_as, f.year, f.is_prescribed, during,
        EXISTS (SELECT FROM firesift.perimeter_parts AS part WHERE part.perimeter_id = p.perimeter_id) AS is_cut
    FROM firesift.perimeters AS p LEFT JOIN firesift.fires AS f USING (fire_id) WHERE fire_id = ANY (fire_ids);
    CREATE TEMP TABLE IF NOT EXISTS cut_outlines (fire_id text, fingerprint uuid, geom geometry) ON COMMIT DROP;
    ANALYZE outlines, cut_outlines (fire_id, fingerprint);

    DELETE FROM firesift.perimeter_parts WHERE perimeter_id IN (SELECT perimeter_id FROM outlines WHERE NOT is_used);
    UPDATE firesift.perimeter_parts AS p
    SET (fire_id, year, is_prescribed, during) = (same_as, o.year, o.is_prescribed, o.during)
    FROM outlines AS o
    WHERE o.is_cut AND p.perimeter_id = o.perimeter_id
        AND (p.fire_id, p.year, p.is_prescribed, p.during) <> (same_as, o.year, o.is_prescribed, o.during);
    INSERT INTO cut_outlines
    SELECT o.fire_id, o.fingerprint, part
    FROM outlines AS o JOIN firesift.perimeters AS p USING (perimeter_id), firesift.outline_parts(p.geom) AS part
    WHERE is_used AND NOT is_cut
        AND NOT EXISTS (SELECT FROM cut_outlines AS c WHERE (c.fire_id, c.fingerprint) = (o.fire_id, o.fingerprint));
    INSERT INTO firesift.perimeter_parts (perimeter_id, fire_id, year, is_prescribed, during, geom)
    SELECT perimeter_id, same_as, year, is_prescribed, during, geom
    FROM outlines JOIN cut_outlines USING (fire_id, fingerprint) WHERE is_used AND NOT is_cut;
    DROP TABLE outlines, cut_outlines;
END $$;

-- Every fire as a point: where it was reported, or else the middle of its outline. Around an unmapped wildfire the
-- records cannot tell for three radii. A burn is listed at one corner of its unit or at a road, so it reaches further.
CREATE OR REPLACE FUNCTION firesift.rebuild_points(fire_ids text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM firesift.fire_points WHERE record_id = ANY (fire_ids);
    INSERT INTO firesift.fire_points (
        record_id, fire_id, is_prescribed, has_perimeter, discovered_at, during, burning, acres, radius_m, reach_m, x_m,
        y_m, geom
    )
    SELECT
        fire_id, same_as, is_prescribed, has_perimeter, discovered_at, during, burning, size, radius_m, reach_m,
        ST_X(point), ST_Y(point), ST_Expand(point, reach_m)
    FROM (
        SELECT fire_id, firesift.to_albers(geom) AS point FROM firesift.incidents
        WHERE fire_id = ANY (fire_ids) AND geom && firesift.scope()
        UNION ALL
        SELECT fire_id, ST_Point(centre_x_m, centre_y_m, 5070) FROM firesift.perimeters AS p
        WHERE fire_id = ANY (fire_ids) AND geom && firesift.scope() AND set_aside IS DISTINCT FROM 'superseded'
            AND NOT EXISTS (SELECT FROM firesift.incidents AS i WHERE i.fire_id = p.fire_id)
    ) AS points
    JOIN firesift.fires USING (fire_id) JOIN fire_sizes USING (same_as),
        sqrt(size / firesift.acres_of(pi())) AS radius_m,
        LATERAL (
            SELECT CASE
                WHEN is_prescribed THEN least(2000 + 2 * radius_m, 10000)
                WHEN has_perimeter THEN 1000
                ELSE greatest(1000, 3 * radius_m)
            END AS reach_m
        ) AS reach;
END $$;

-- Brings all that is made from these fires' versions in line with them. The ids include their namesakes.
CREATE OR REPLACE FUNCTION firesift.rebuild_fires(fire_ids text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE merged_fires ON COMMIT DROP AS SELECT * FROM firesift.merged_records(fire_ids);
    ANALYZE merged_fires (fire_id, same_as);
    PERFORM firesift.rebuild_perimeters(fire_ids), firesift.rebuild_incidents(fire_ids);

    CREATE TEMP TABLE fire_sizes ON COMMIT DROP AS
    SELECT same_as, count(perimeter_id) > 0 AS is_mapped,
        coalesce(greatest(max(m.acres), max(outline_acres)), 0) AS size
    FROM merged_fires AS m LEFT JOIN firesift.perimeters AS p ON p.fire_id = m.fire_id AND set_aside IS NULL
    GROUP BY same_as;
    ANALYZE fire_sizes (same_as);
    DELETE FROM firesift.fires WHERE fire_id = ANY (fire_ids);
    INSERT INTO firesift.fires
    SELECT m.*, is_mapped, during, firesift.burning_period(during, is_prescribed, discovered_at, out_at, size)
    FROM merged_fires AS m
    JOIN fire_sizes USING (same_as), firesift.fire_period(year, discovered_at, contained_at, out_at) AS during;

    PERFORM firesift.rebuild_parts(fire_ids), firesift.rebuild_points(fire_ids);
    DROP TABLE merged_fires, fire_sizes;
END $$;

CREATE OR REPLACE VIEW firesift.superseded_perimeters AS
SELECT perimeter_id FROM firesift.perimeters WHERE set_aside = 'superseded';

COMMENT ON VIEW firesift.superseded_perimeters IS
'Outlines that labels ignore, because a later or final one of the same fire took their place.';
