-- Loading weather and drought: stage_weather(), COPY into staged_weather, merge_weather(), in one transaction that
-- holds the lock 'surroundings'. Drought goes likewise.

-- A row has a day or a valid_at. One with no issued_at is an observation.
CREATE OR REPLACE FUNCTION firesift.stage_weather() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    CREATE TEMP TABLE staged_weather (
        latitude float8, longitude float8, valid_at timestamptz, issued_at timestamptz, day date, temperature_c real,
        humidity_pct real, wind_ms real, wind_from_deg real, gust_ms real, rain_mm real, low_temperature_c real
    ) ON COMMIT DROP;
END $$;

-- Where several loads speak of one site, time and issue, each measure is that of the latest load that gives it. The
-- blend is stored as if a last load had brought it, so that readers need only take the latest row.
CREATE OR REPLACE FUNCTION firesift.blend_weather(sites integer[], since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    last_load constant bigint := 9223372036854775807;
BEGIN
    DELETE FROM firesift.weather_values
    WHERE site_id = ANY (sites) AND valid_at BETWEEN since AND until AND load_id = last_load;
    INSERT INTO firesift.weather_values (
        load_id, site_id, valid_at, issued_at, temperature_c, humidity_pct, wind_ms, wind_from_deg, gust_ms, rain_mm,
        low_temperature_c
    )
    SELECT
        last_load, site_id, valid_at, issued_at,
        (array_remove(array_agg(temperature_c ORDER BY load_id DESC), NULL))[1],
        (array_remove(array_agg(humidity_pct ORDER BY load_id DESC), NULL))[1],
        (array_remove(array_agg(wind_ms ORDER BY load_id DESC), NULL))[1],
        (array_remove(array_agg(wind_from_deg ORDER BY load_id DESC), NULL))[1],
        (array_remove(array_agg(gust_ms ORDER BY load_id DESC), NULL))[1],
        (array_remove(array_agg(rain_mm ORDER BY load_id DESC), NULL))[1],
        (array_remove(array_agg(low_temperature_c ORDER BY load_id DESC), NULL))[1]
    FROM firesift.weather_values WHERE site_id = ANY (sites) AND valid_at BETWEEN since AND until
    GROUP BY site_id, valid_at, issued_at HAVING count(*) > 1;
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_weather(of_load bigint, OUT added bigint, OUT updated bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan
SET default_statistics_target = 20 AS $$
DECLARE
    bulk_rows constant integer := 20000;
    sites integer[];
    since timestamptz;
    until timestamptz;
    known bigint := 0;
BEGIN
    added := 0;
    updated := 0;
    IF firesift.is_a_copy(of_load) OR NOT EXISTS (SELECT FROM staged_weather) THEN
        RETURN;
    END IF;
    ANALYZE staged_weather (latitude, longitude, day);
    CREATE TEMP TABLE staged_sites ON COMMIT DROP AS
    SELECT
        latitude, longitude, least(min(valid_at), firesift.afternoon_of(min(day))) AS first_at,
        greatest(max(valid_at), firesift.afternoon_of(max(day))) AS last_at
    FROM staged_weather GROUP BY latitude, longitude;
    INSERT INTO firesift.weather_sites (latitude, longitude, geom)
    SELECT latitude, longitude, firesift.to_albers(ST_Point(longitude, latitude, 4326)) FROM staged_sites AS s
    WHERE NOT EXISTS (SELECT FROM firesift.weather_sites WHERE (latitude, longitude) = (s.latitude, s.longitude))
    ORDER BY latitude, longitude;
    SELECT array_agg(site_id), min(first_at), max(last_at) INTO sites, since, until
    FROM staged_sites JOIN firesift.weather_sites USING (latitude, longitude);

    -- Worked out for each row, the afternoons would take longer than storing the rows.
    CREATE TEMP TABLE afternoons ON COMMIT DROP AS
    SELECT day, firesift.afternoon_of(day) AS afternoon FROM staged_weather GROUP BY day;
    ANALYZE afternoons, firesift.weather_sites;
    CREATE TEMP VIEW arriving_weather AS
    SELECT
        site_id, coalesce(valid_at, afternoon) AS valid_at, coalesce(issued_at, 'infinity') AS issued_at,
        temperature_c, humidity_pct, wind_ms, wind_from_deg, gust_ms, rain_mm, low_temperature_c
    FROM staged_weather JOIN firesift.weather_sites USING (latitude, longitude) LEFT JOIN afternoons USING (day);
    CREATE TEMP TABLE earlier_weather ON COMMIT DROP AS
    SELECT * FROM firesift.latest_weather WHERE site_id = ANY (sites) AND valid_at BETWEEN since AND until;
    IF EXISTS (SELECT FROM earlier_weather) THEN
        -- Through the view, the rows would be joined by site alone.
        CREATE TEMP TABLE later_weather ON COMMIT DROP AS TABLE arriving_weather;
        ANALYZE earlier_weather, later_weather;
        SELECT count(*), count(*) FILTER (WHERE (
            coalesce(a.temperature_c, e.temperature_c), coalesce(a.humidity_pct, e.humidity_pct),
            coalesce(a.wind_ms, e.wind_ms), coalesce(a.wind_from_deg, e.wind_from_deg), coalesce(a.gust_ms, e.gust_ms),
            coalesce(a.rain_mm, e.rain_mm), coalesce(a.low_temperature_c, e.low_temperature_c)
        ) IS DISTINCT FROM (
            e.temperature_c, e.humidity_pct, e.wind_ms, e.wind_from_deg, e.gust_ms, e.rain_mm, e.low_temperature_c
        ))
        INTO known, updated
        FROM later_weather AS a JOIN earlier_weather AS e USING (site_id, valid_at, issued_at);
    END IF;
    INSERT INTO firesift.weather_values (
        load_id, site_id, valid_at, issued_at, temperature_c, humidity_pct, wind_ms, wind_from_deg, gust_ms, rain_mm,
        low_temperature_c
    )
    SELECT of_load, * FROM arriving_weather;
    GET DIAGNOSTICS added = ROW_COUNT;
    DROP VIEW arriving_weather;
    IF added >= bulk_rows THEN
        ANALYZE firesift.weather_values (site_id, valid_at, issued_at, load_id);
    END IF;
    added := added - known;
    IF known > 0 THEN
        PERFORM firesift.blend_weather(sites, since, until);
    END IF;
    PERFORM firesift.weather_changed(sites, since, until);
    PERFORM firesift.surroundings_changed();
END $$;

CREATE OR REPLACE FUNCTION firesift.unload_weather(gone_load bigint, its_fingerprint text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    sites integer[];
    since timestamptz;
    until timestamptz;
BEGIN
    SELECT array_agg(DISTINCT site_id), min(valid_at), max(valid_at) INTO sites, since, until
    FROM firesift.weather_values WHERE load_id = gone_load;
    IF sites IS NULL THEN
        RETURN;
    END IF;
    PERFORM firesift.hand_on('firesift.weather_values', gone_load, its_fingerprint);
    PERFORM firesift.blend_weather(sites, since, until);
    -- Sites that are left empty still stand here, because they tell where the change was.
    PERFORM firesift.weather_changed(sites, since, until);
    DELETE FROM firesift.weather_sites AS s
    WHERE site_id = ANY (sites) AND NOT EXISTS (SELECT FROM firesift.weather_values WHERE site_id = s.site_id);
    PERFORM firesift.surroundings_changed();
END $$;

CREATE OR REPLACE FUNCTION firesift.stage_drought() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    CREATE TEMP TABLE staged_drought (
        fips text, day date, d0_pct real, d1_pct real, d2_pct real, d3_pct real, d4_pct real
    ) ON COMMIT DROP;
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_drought(of_load bigint, OUT added bigint, OUT updated bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
DECLARE
    known bigint;
BEGIN
    added := 0;
    updated := 0;
    IF firesift.is_a_copy(of_load) THEN
        RETURN;
    END IF;
    SELECT count(*), count(*) FILTER (WHERE ROW(s.*) <> ROW(d.*)) INTO known, updated
    FROM staged_drought AS s JOIN firesift.latest_drought AS d USING (fips, day);
    INSERT INTO firesift.drought_values (load_id, fips, day, d0_pct, d1_pct, d2_pct, d3_pct, d4_pct)
    SELECT of_load, * FROM staged_drought;
    GET DIAGNOSTICS added = ROW_COUNT;
    added := added - known;
    ANALYZE firesift.drought_values (fips, day);
END $$;
