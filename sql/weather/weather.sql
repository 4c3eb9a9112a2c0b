-- Weather by site, with the time that each value is for and the time that it was issued.

-- A day's weather is that of its afternoon, when fire danger peaks. A table by day is stored at this hour.
CREATE OR REPLACE FUNCTION firesift.afternoon_of(day date) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.day_start(day) + interval '10 hours';

-- A site's weather stands for places this far away, if no other site is nearer.
CREATE OR REPLACE FUNCTION firesift.weather_reach_m() RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 200000;

-- An observation is stored as issued at infinity, so that no test for "issued by then" can let one through.
CREATE OR REPLACE VIEW firesift.latest_weather AS
SELECT DISTINCT ON (site_id, valid_at, issued_at)
    site_id, valid_at, issued_at, temperature_c, humidity_pct, wind_ms, wind_from_deg, gust_ms, rain_mm
FROM firesift.weather_values
ORDER BY site_id, valid_at, issued_at, load_id DESC;

COMMENT ON VIEW firesift.latest_weather IS 'Internal: each site, time and issue, as its latest load has it.';
