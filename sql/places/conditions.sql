-- The weather at a point in degrees, as it is shown to people.

-- The nearest site that has values for about then: a forecast that had been issued or, failing that, the day's
-- observation. Of the latest forecast it takes the step nearest to the middle of the hour, so that what is shown holds
-- for that hour. OFFSET 0 stops at the first site that has any.
CREATE OR REPLACE FUNCTION firesift.weather_near(point geometry, moment timestamptz)
RETURNS TABLE (
    wind_ms real, gust_ms real, wind_from_deg real, humidity_pct real, temperature_c real, weather_at timestamptz,
    weather_basis text
) LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    WITH wanted AS NOT MATERIALIZED (
        SELECT
            date_trunc('hour', moment, 'UTC') + interval '30 minutes' AS mid_hour, interval '3 hours' AS leeway,
            firesift.afternoon_of(firesift.severity_day(moment)) AS afternoon
    )
    SELECT
        w.wind_ms, w.gust_ms, w.wind_from_deg, w.humidity_pct, w.temperature_c, w.valid_at,
        CASE WHEN isfinite(w.issued_at) THEN 'forecast' ELSE 'observed' END
    FROM (
        SELECT site_id, geom <-> (SELECT firesift.to_albers(point)) AS distance_m FROM firesift.weather_sites
        WHERE ST_DWithin(geom, (SELECT firesift.to_albers(point)), firesift.weather_reach_m())
        ORDER BY distance_m, latitude, longitude OFFSET 0
    ) AS site, wanted, LATERAL (
        SELECT * FROM (
            SELECT * FROM firesift.latest_weather AS f
            WHERE f.site_id = site.site_id AND valid_at BETWEEN mid_hour - leeway AND mid_hour + leeway
                AND issued_at <= moment
            UNION ALL
            SELECT * FROM firesift.latest_weather AS o
            WHERE o.site_id = site.site_id AND valid_at = afternoon AND issued_at = 'infinity'
        ) AS v
        WHERE num_nonnulls(v.wind_ms, v.humidity_pct, v.temperature_c) > 0
        ORDER BY isfinite(issued_at) DESC, issued_at DESC, abs(date_part('epoch', valid_at - mid_hour)), valid_at
        LIMIT 1
    ) AS w
    ORDER BY site.distance_m LIMIT 1;
END;

CREATE OR REPLACE FUNCTION firesift.weather_in_words(
    wind text, humidity_pct real, temperature_c real, weather_at timestamptz, weather_basis text, time_zone text
) RETURNS text LANGUAGE sql STABLE
RETURN concat_ws(
    ', ', 'wind ' || wind, 'humidity ' || round(humidity_pct) || '%', round(32 + 1.8 * temperature_c) || '°F'
) || CASE weather_basis
    WHEN 'forecast' THEN ' (forecast for ' || firesift.day_and_hour(weather_at, time_zone) || ')'
    WHEN 'observed' THEN ' (daily values observed on ' || firesift.local_time(weather_at, time_zone, 'Mon FMDD') || ')'
END;

-- Of the warnings that had been issued and had not ended, the one that starts first.
CREATE OR REPLACE FUNCTION firesift.red_flag_at(point geometry, moment timestamptz, time_zone text)
RETURNS TABLE (red_flag text, red_flag_until timestamptz) LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    SELECT
        format(
            'red flag warning from %s until %s', firesift.day_and_hour(starts_at, time_zone),
            firesift.day_and_hour(ends_at, time_zone)
        ),
        ends_at
    FROM firesift.red_flag_warnings
    WHERE issued_at <= moment AND ends_at > moment AND ST_Intersects(geom, point)
    ORDER BY greatest(starts_at, moment), ends_at DESC, starts_at LIMIT 1;
END;
