-- Where the sun stands, as seen from a pixel. It is good to a few degrees, which is enough to tell a reflection.

CREATE OR REPLACE FUNCTION firesift.solar_time(moment timestamptz, longitude float8) RETURNS timestamp
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (moment AT TIME ZONE 'UTC') + longitude * interval '4 minutes';

CREATE OR REPLACE FUNCTION firesift.hour_of(solar timestamp) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_part('hour', solar) + date_part('minute', solar) / 60;

-- The cosine of the angle between two places, seen from the centre of the earth.
CREATE OR REPLACE FUNCTION firesift.cos_apart(north float8, east float8, other_north float8, other_east float8)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN sind(north) * sind(other_north) + cosd(north) * cosd(other_north) * cosd(east - other_east);

CREATE OR REPLACE FUNCTION firesift.degrees_of(cosine float8) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN acosd(least(greatest(cosine, -1), 1));

-- For a satellite that stands over the equator. OFFSET 0 keeps a cosine from being worked out for each use.
CREATE OR REPLACE FUNCTION firesift.sun_angles(moment timestamptz, north float8, east float8, satellite_east float8)
RETURNS TABLE (sun_height_deg real, glint_deg real, backscatter_deg real, mirror_tilt_deg real)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        90 - firesift.degrees_of(sun_up), firesift.degrees_of(2 * sun_up * satellite_up - between_them),
        firesift.degrees_of(between_them),
        firesift.degrees_of((sun_up + satellite_up) / sqrt(greatest(2 + 2 * between_them, 1e-9)))
    FROM (
        SELECT
            sun_up, (orbit * below - 1) / distance AS satellite_up,
            (orbit * aligned - sun_up) / distance AS between_them
        FROM (
            SELECT
                firesift.cos_apart(north, east, sun_north, sun_east) AS sun_up,
                firesift.cos_apart(north, east, 0, satellite_east) AS below,
                firesift.cos_apart(sun_north, sun_east, 0, satellite_east) AS aligned,
                -- In radii of the earth.
                6.61::float8 AS orbit
            FROM (
                SELECT
                    -23.44 * cosd((date_part('doy', moment AT TIME ZONE 'UTC') + 10) * 360 / 365.25) AS sun_north,
                    180 - 15 * firesift.hour_of(moment AT TIME ZONE 'UTC') AS sun_east
            ) AS sun
            OFFSET 0
        ) AS cosines, LATERAL (SELECT sqrt(orbit ^ 2 - 2 * orbit * below + 1) AS distance) AS apart
    ) AS seen;
END;
