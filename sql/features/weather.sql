-- What the weather features are made from. models/weather.py makes them. Days are numbered, and run from 11:00 UTC.

-- Pixels of one square and day share their weather, which is that of the square's middle.
CREATE OR REPLACE FUNCTION firesift.weather_place(x_m float8, y_m float8) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.centre_of(firesift.cell_of(x_m, y_m, 20000), 20000);

CREATE OR REPLACE FUNCTION firesift.pixels_for_weather()
RETURNS TABLE (detection_id bigint, day integer, x_m float8, y_m float8)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT p.detection_id, firesift.date_number(firesift.severity_day(acquired_at)), ST_X(place), ST_Y(place)
    FROM (
        SELECT d.detection_id, acquired_at, d.x_m, d.y_m
        FROM firesift.viirs_detections_in(firesift.pending('weather')) AS d
        UNION ALL
        SELECT g.detection_id, acquired_at, g.x_m, g.y_m
        FROM firesift.goes_pixels_in(firesift.pending('weather')) AS g
    ) AS p, firesift.weather_place(p.x_m, p.y_m) AS place;
END;

-- Each afternoon's values from forecasts or from observations, in the order of their issue. days_ahead counts the
-- whole days by which the issue came before the start of the day that it is for. An observation counts as known a day
-- ahead: that is the one place where a feature sees the future.
CREATE OR REPLACE FUNCTION firesift.daily_weather(source text, sites integer[], first_day integer, last_day integer)
RETURNS TABLE (
    site_id integer, day integer, days_ahead integer, temperature_c real, low_temperature_c real, humidity_pct real,
    wind_ms real, rain_mm real
) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        w.site_id, firesift.date_number(firesift.severity_day(valid_at)),
        CASE source
            WHEN 'observed' THEN 1
            ELSE floor(date_part('epoch', firesift.day_start(firesift.severity_day(valid_at)) - issued_at) / 86400)
        END,
        w.temperature_c, w.low_temperature_c, w.humidity_pct, w.wind_ms, w.rain_mm
    FROM firesift.latest_weather AS w
    WHERE w.site_id = ANY (sites) AND isfinite(issued_at) = (source = 'forecast')
        AND valid_at BETWEEN firesift.afternoon_of(firesift.numbered_date(first_day))
        AND firesift.afternoon_of(firesift.numbered_date(last_day))
        AND valid_at = firesift.afternoon_of(firesift.severity_day(valid_at))
    ORDER BY w.site_id, valid_at, issued_at;
END;
