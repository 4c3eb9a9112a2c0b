-- Who is near a fire, and how much that weighs. People are points, each of which stands for a census area.

-- Whether finding no point near a place means anything. The census stops at the border, and hardly any land inside it
-- is further than this from a block group's centre.
CREATE OR REPLACE FUNCTION firesift.are_people_known(point geometry) RETURNS boolean
LANGUAGE sql STABLE PARALLEL SAFE
RETURN coalesce((
    SELECT ST_DWithin(geom::geography, point::geography, 100000, false) AND firesift.is_in_country(point)
    FROM firesift.people ORDER BY geom <-> point LIMIT 1
), false);

-- Heat is projected points. People are downwind if the wind blows towards them, give or take half_angle_deg, from the
-- heat that is nearest to them. A lighter air than calm_ms has no direction to speak of.
CREATE OR REPLACE FUNCTION firesift.people_near(heat geometry, wind_ms real, wind_from_deg real)
RETURNS TABLE (people_within_5km integer, people_downwind integer, people_at_risk integer)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    WITH rule (near_m, half_angle_deg, calm_ms) AS NOT MATERIALIZED (VALUES (5000, 30, 1)),
    wind AS NOT MATERIALIZED (
        SELECT CASE WHEN wind_ms >= calm_ms THEN wind_from_deg + 180 END AS towards_deg FROM rule
    ),
    around AS (
        SELECT population, geom, ST_ShortestLine(heat, firesift.to_albers(geom)) AS way FROM firesift.people
        WHERE geom && (
            SELECT firesift.to_degrees(ST_Expand(heat, CASE
                WHEN towards_deg IS NULL THEN near_m ELSE greatest(near_m, firesift.setting('downwind_m'))
            END))
            FROM rule, wind
        )
        OFFSET 0
    ),
    counted AS (
        SELECT
            coalesce(sum(population) FILTER (WHERE is_near), 0) AS near,
            coalesce(sum(population) FILTER (WHERE is_downwind), 0) AS downwind,
            coalesce(sum(population) FILTER (WHERE is_near OR is_downwind), 0) AS either
        FROM around, rule, wind, LATERAL (
            SELECT
                ST_Length(way) <= near_m AS is_near,
                towards_deg IS NOT NULL AND ST_Length(way) <= (SELECT firesift.setting('downwind_m')) AND cos(
                    ST_Azimuth(firesift.to_degrees(ST_StartPoint(way))::geography, geom::geography)
                    - radians(towards_deg)
                ) >= cosd(half_angle_deg) AS is_downwind
        ) AS judged
    )
    SELECT near, CASE WHEN towards_deg IS NOT NULL THEN downwind END, either FROM counted, wind
    WHERE either > 0 OR firesift.are_people_known(firesift.to_degrees(ST_Centroid(heat)));
END;

-- With a weight of 1 it is 1.3 for a thousand people, 2 for ten thousand and 3 for a hundred thousand. Flares, roofs
-- and glint are commonest among people and threaten nobody, so they get nothing.
CREATE OR REPLACE FUNCTION firesift.exposure(people_at_risk integer, likely_source text, weight float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN people_at_risk > 0 AND weight > 0 AND likely_source NOT IN ('persistent', 'glint', 'artefact')
        THEN 1 + weight * log(1 + people_at_risk / 1000::float8)
    ELSE 1
END;

COMMENT ON FUNCTION firesift.exposure IS 'How many times a cluster counts for the people at risk from it: 1 for none.';

-- Scattered homes lie far from their area's point, so none counted is not nobody.
CREATE OR REPLACE FUNCTION firesift.people_in_words(within_5km integer, downwind integer) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE
    WHEN within_5km = 0 THEN 'few people or none within 5 km'
    ELSE 'about ' || firesift.in_figures(within_5km) || ' people within 5 km'
END || coalesce(', ' || firesift.in_figures(nullif(downwind, 0)) || ' downwind', '');
