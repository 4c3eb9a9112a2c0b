-- Positions, times and weather as a duty officer in the United States says them. What is unknown gives NULL.

CREATE OR REPLACE FUNCTION firesift.miles(metres float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN metres / 1609.344;

CREATE OR REPLACE FUNCTION firesift.in_miles(km float8) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN round(firesift.miles(1000 * km)::numeric, 1)::text || ' mi';

CREATE OR REPLACE FUNCTION firesift.mph(metres_a_second float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.miles(3600 * metres_a_second);

CREATE OR REPLACE FUNCTION firesift.in_figures(amount float8) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN to_char(amount, 'FM999,999,999,990');

CREATE OR REPLACE FUNCTION firesift.compass_point(bearing_deg float8) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ('{N, NE, E, SE, S, SW, W, NW}'::text[])[1 + round(bearing_deg / 45)::integer % 8];

-- Rounded before it is parted, so that there are never 60 minutes.
CREATE OR REPLACE FUNCTION firesift.degrees_and_minutes(angle float8, above text, below text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN (
    SELECT div(minutes, 60) || '°' || to_char(minutes % 60, 'FM00.00') || ''''
        || CASE WHEN angle < 0 THEN below ELSE above END
    FROM round(60 * abs(angle)::numeric, 2) AS minutes
);

-- Only the session's own zone can be printed with its abbreviation. The SET clause puts that back on leaving.
CREATE OR REPLACE FUNCTION firesift.local_time(
    moment timestamptz, time_zone text, form text DEFAULT 'YYYY-MM-DD HH24:MI TZ'
) RETURNS text LANGUAGE plpgsql STABLE SET timezone = 'UTC' AS $$
BEGIN
    PERFORM set_config('timezone', coalesce(time_zone, 'UTC'), true);
    RETURN to_char(moment, form);
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN to_char(moment, form);
END $$;

COMMENT ON FUNCTION firesift.local_time IS
'A moment as the clocks of a zone show it. In UTC, and marked so, if the server does not know that zone.';

CREATE OR REPLACE FUNCTION firesift.day_and_hour(moment timestamptz, time_zone text) RETURNS text
LANGUAGE sql STABLE
RETURN firesift.local_time(moment, time_zone, 'Mon FMDD HH24:MI TZ');

-- A wind is named after where it comes from: NW 25 mph gusting 40.
CREATE OR REPLACE FUNCTION firesift.wind_in_words(wind_ms real, gust_ms real, wind_from_deg real) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(firesift.compass_point(wind_from_deg) || ' ', '') || round(firesift.mph(wind_ms))::text || ' mph'
|| CASE WHEN gust_ms > wind_ms THEN ' gusting ' || round(firesift.mph(gust_ms))::text ELSE '' END;

-- Names and notes come from files and people. Control codes in them must not steer a terminal or reorder a line.
CREATE OR REPLACE FUNCTION firesift.printable(words text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(words, '[\u0001-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069]+', ' ', 'g');
