-- Weather by site, with the time that each value is for and the time that it was issued.

-- A day's weather is that of its afternoon, when fire danger peaks. A table by day is stored at this hour.
CREATE OR REPLACE FUNCTION firesift.afternoon_of(day date) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.day_start(day) + interval '10 hours';

-- A site's weather stands for places this far away, if no other site is nearer.
CREATE OR REPLACE FUNCTION firesift.weather_reach_m() RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 200000;

-- Where grids are read: every half degree over the country, and one step beyond its borders.
CREATE OR REPLACE FUNCTION firesift.weather_lattice() RETURNS TABLE (latitude float8, longitude float8)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    step constant numeric := 0.5;
    area constant geometry := ST_Buffer(firesift.to_degrees(firesift.rough_outline()), step);
BEGIN
    RETURN QUERY
    SELECT north::float8, east::float8
    FROM generate_series(ST_YMin(firesift.scope())::numeric, ST_YMax(firesift.scope())::numeric, step) AS north,
        generate_series(ST_XMin(firesift.scope())::numeric, ST_XMax(firesift.scope())::numeric, step) AS east
    WHERE ST_Intersects(area, ST_Point(east, north, 4326))
    ORDER BY 1, 2;
END $$;

-- An observation is stored as issued at infinity, so that no test for "issued by then" can let one through.
CREATE OR REPLACE VIEW firesift.latest_weather AS
SELECT DISTINCT ON (site_id, valid_at, issued_at)
    site_id, valid_at, issued_at, temperature_c, humidity_pct, wind_ms, wind_from_deg, gust_ms, rain_mm,
    low_temperature_c
FROM firesift.weather_values
ORDER BY site_id, valid_at, issued_at, load_id DESC;

COMMENT ON VIEW firesift.latest_weather IS 'Internal: each site, time and issue, as its latest load has it.';

CREATE OR REPLACE VIEW firesift.weather AS
SELECT
    concat_ws(' ', site_id, extract(EPOCH FROM valid_at)::bigint, round(extract(EPOCH FROM issued_at))) AS weather_id,
    site_id, latitude, longitude, valid_at, nullif(issued_at, 'infinity') AS issued_at, temperature_c, humidity_pct,
    wind_ms, wind_from_deg, gust_ms, rain_mm, ST_Point(longitude, latitude, 4326)::geometry(POINT, 4326) AS geom,
    low_temperature_c
FROM firesift.latest_weather JOIN firesift.weather_sites USING (site_id);

COMMENT ON VIEW firesift.weather IS 'Forecasts and observations: one row for each site, time and issue.';
COMMENT ON COLUMN firesift.weather.weather_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.weather.site_id IS 'The site: a station, or a point of the lattice that grids are read at.';
COMMENT ON COLUMN firesift.weather.latitude IS 'Degrees north.';
COMMENT ON COLUMN firesift.weather.longitude IS 'Degrees east.';
COMMENT ON COLUMN firesift.weather.valid_at IS 'The time that the values are for. A whole day''s stand at 21:00 UTC.';
COMMENT ON COLUMN firesift.weather.issued_at IS 'When the forecast became public. NULL for an observation.';
COMMENT ON COLUMN firesift.weather.temperature_c IS 'Air temperature, in degrees Celsius. Of a whole day, the highest.';
COMMENT ON COLUMN firesift.weather.humidity_pct IS 'Relative humidity, in per cent. Of a whole day, the least.';
COMMENT ON COLUMN firesift.weather.wind_ms IS 'Wind speed, in metres a second. Of a whole day, the mean.';
COMMENT ON COLUMN firesift.weather.wind_from_deg IS 'Where the wind comes from, in degrees clockwise from true north.';
COMMENT ON COLUMN firesift.weather.gust_ms IS 'The speed of gusts, in metres a second.';
COMMENT ON COLUMN firesift.weather.rain_mm IS 'Precipitation in the 24 hours before valid_at, in millimetres.';
COMMENT ON COLUMN firesift.weather.geom IS 'The site.';
COMMENT ON COLUMN firesift.weather.low_temperature_c IS 'Of a whole day, the lowest temperature, in degrees Celsius.';
