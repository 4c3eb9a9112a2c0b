-- Where a point is: its county, a town to know it by, its road and its land. Points here are in degrees.

-- The states, or the rough outline, which takes in the coasts and stands in where they are not loaded.
CREATE OR REPLACE FUNCTION firesift.is_in_country(point geometry) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN ST_Intersects(firesift.rough_outline(), firesift.to_albers(point)) OR EXISTS (
    SELECT FROM firesift.region_parts AS p WHERE p.kind = 'state' AND ST_Intersects(p.geom, firesift.to_albers(point))
) OR EXISTS (SELECT FROM firesift.counties AS c WHERE ST_Intersects(c.geom, point));

-- Published coasts are coarse, so a point up to about a kilometre off them takes the nearest county. One that is just
-- across the border does not.
CREATE OR REPLACE FUNCTION firesift.county_at(point geometry) RETURNS TABLE (fips text, name text, state text)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT c.fips, c.name, c.state FROM firesift.counties AS c
    WHERE ST_DWithin(c.geom, point, 0.01) AND (SELECT firesift.is_in_country(point))
    ORDER BY ST_Distance(c.geom, point), c.fips LIMIT 1;
END;

-- A town is known further off by the cube root of its people. Beyond well_known_people size adds nothing, or a city
-- would hide its suburbs. The head start keeps a hamlet from winning merely because it is very near.
CREATE OR REPLACE FUNCTION firesift.landmark_town(point geometry)
RETURNS TABLE (name text, state text, distance_m float8, bearing_deg float8)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    WITH rule (reach_m, head_start_m, hamlet_people, well_known_people) AS (VALUES (160000, 3000, 50, 25000))
    SELECT t.name, t.state, t.metres, degrees(ST_Azimuth(t.geom::geography, point::geography))
    FROM rule, (
        SELECT *, ST_Distance(geom::geography, point::geography, false) AS metres FROM firesift.towns
        ORDER BY geom <-> point LIMIT 50
    ) AS t
    WHERE t.metres <= reach_m
    ORDER BY (t.metres + head_start_m) / cbrt(least(greatest(t.population, hamlet_people), well_known_people)), t.name
    LIMIT 1;
END;

-- The county is always the point's own. A town in another state keeps its state beside it.
CREATE OR REPLACE FUNCTION firesift.place_at(point geometry) RETURNS TABLE (place text, county text)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT
        nullif(concat_ws(
            ', ',
            CASE round(firesift.miles(distance_m))
                WHEN 0 THEN 'near '
                ELSE format('%s mi %s of ', round(firesift.miles(distance_m)), firesift.compass_point(bearing_deg))
            END || town.name,
            nullif(town.state, c.state),
            CASE WHEN town.state <> c.state THEN 'in ' ELSE '' END || c.name,
            c.state,
            CASE WHEN c.name IS NULL AND NOT firesift.is_in_country(point) THEN 'outside the US' END
        ), ''),
        c.name
    FROM firesift.landmark_town(point) AS town FULL JOIN firesift.county_at(point) AS c ON true;
END;

COMMENT ON FUNCTION firesift.place_at IS 'A point in EPSG:4326 in words, and its county. No row if neither is known.';

-- The index measures in degrees, which are shorter from east to west, so its first few are measured again.
CREATE OR REPLACE FUNCTION firesift.nearest_road(point geometry) RETURNS TABLE (road text, road_km real)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    WITH rule (reach_m) AS (VALUES (80000))
    SELECT name, round(metres::numeric / 1000, 1)::real
    FROM rule, (SELECT name, geom FROM firesift.roads ORDER BY geom <-> point LIMIT 3) AS near,
        ST_Distance(ST_ClipByBox2D(geom, ST_Expand(point, 1.2))::geography, point::geography, false) AS metres
    WHERE metres <= reach_m ORDER BY metres, name LIMIT 1;
END;

-- Of lands that overlap, the smallest says most.
CREATE OR REPLACE FUNCTION firesift.land_manager_at(point geometry) RETURNS SETOF text
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT manager FROM firesift.lands WHERE ST_Intersects(geom, point) ORDER BY ST_Area(geom), manager LIMIT 1;
END;
