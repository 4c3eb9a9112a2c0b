-- Ecoregions and states.

-- Published coasts are coarse, so a point just off them takes the nearest region.
CREATE OR REPLACE FUNCTION firesift.region_at(region_kind text, point geometry) RETURNS SETOF text
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT coalesce(
        (
            SELECT min(p.name) FROM firesift.region_parts AS p
            WHERE p.kind = region_kind AND ST_Intersects(p.geom, point)
        ),
        (
            SELECT p.name FROM firesift.region_parts AS p
            WHERE p.kind = region_kind AND ST_DWithin(p.geom, point, 10000)
            ORDER BY ST_Distance(p.geom, point), p.name LIMIT 1
        )
    );
END;

-- The region that holds all of a 2 km cell, if one does and no other touches it.
CREATE OR REPLACE FUNCTION firesift.region_of_cell(region_kind text, cell integer) RETURNS SETOF text
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT min(p.name)
    FROM ST_Expand(firesift.centre_of(cell, 2000), 1000) AS square
    JOIN firesift.region_parts AS p ON p.kind = region_kind AND ST_Intersects(p.geom, square)
    HAVING min(p.name) = max(p.name) AND bool_or(ST_Covers(p.geom, square));
END;

CREATE OR REPLACE FUNCTION firesift.regions_at(point geometry) RETURNS TABLE (ecoregion text, state text)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT (SELECT * FROM firesift.region_at('ecoregion', point)), (SELECT * FROM firesift.region_at('state', point));
END;

-- PostgreSQL remembers each cell's answer, so only detections near a border are looked up one by one.
CREATE OR REPLACE VIEW firesift.detection_regions AS
SELECT d.detection_id, found.ecoregion, e.level1_name, found.state
FROM firesift.detections AS d
LEFT JOIN LATERAL firesift.region_of_cell('ecoregion', d.cell) AS whole_ecoregion (name) ON true
LEFT JOIN LATERAL firesift.region_of_cell('state', d.cell) AS whole_state (name) ON true
CROSS JOIN LATERAL (
    SELECT
        coalesce(whole_ecoregion.name, (SELECT ecoregion FROM firesift.regions_at(point))) AS ecoregion,
        coalesce(whole_state.name, (SELECT state FROM firesift.regions_at(point))) AS state
    FROM (SELECT ST_Point(d.x_m, d.y_m, 5070) AS point) AS located
    -- Or the lookup is repeated for each use of its result.
    OFFSET 0
) AS found
LEFT JOIN firesift.ecoregions AS e ON e.name = found.ecoregion
WHERE d.cell IS NOT NULL;

COMMENT ON VIEW firesift.detection_regions IS 'The ecoregion and state of each detection.';
COMMENT ON COLUMN firesift.detection_regions.ecoregion IS 'Level III ecoregion: the nearest within 10 km.';
COMMENT ON COLUMN firesift.detection_regions.state IS 'State: the nearest within 10 km.';

-- The states within scope, or the rough outline while some are missing.
CREATE OR REPLACE FUNCTION firesift.country() RETURNS TABLE (state text, geom geometry)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH loaded AS (SELECT name, geom FROM firesift.region_parts WHERE kind = 'state')
    SELECT name, geom FROM loaded
    UNION ALL
    SELECT NULL, firesift.rough_outline() WHERE (SELECT count(DISTINCT name) FROM loaded) < 48;
END;
