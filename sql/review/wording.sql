-- A cluster's position, size and record in words, for alerts, the terminal's list and show.

CREATE OR REPLACE FUNCTION firesift.position_in_words(latitude float8, longitude float8, position_m float8) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN position_m > firesift.pixel_m() THEN 'within ' || round(position_m / 1000)::text || ' km of ' ELSE 'at '
END || round(latitude::numeric, 3)::text || ', ' || round(longitude::numeric, 3)::text;

-- A fire need fill only a little of a square to make it hot, so the outline of a few is only a limit.
CREATE OR REPLACE FUNCTION firesift.size_in_words(acres float8, pixels integer) RETURNS text
LANGUAGE sql STABLE
RETURN (
    WITH rule (few_pixels) AS (VALUES (4))
    SELECT concat_ws(
        ', ', CASE WHEN pixels <= few_pixels THEN 'up to ' ELSE 'about ' END || firesift.in_figures(acres) || ' acres',
        firesift.counted(pixels, 'hot square')
    )
    FROM rule
);

-- The listed burn or recorded fire that it is or, failing those, its nearest neighbour.
CREATE OR REPLACE FUNCTION firesift.record_in_words(
    burn text, fire text, is_that_fire boolean, fire_km real, discovered_at timestamptz
) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN burn IS NOT NULL THEN burn
    WHEN is_that_fire THEN fire
    ELSE firesift.in_miles(fire_km) || ' from ' || fire
        || coalesce(to_char(discovered_at AT TIME ZONE 'UTC', ' (Mon DD)'), '')
END;
