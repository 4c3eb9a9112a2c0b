-- What follows when weather comes or goes.

-- A day's values reach the day before, which looks ahead to them, and the days whose normals they are part of. The
-- sites are taken by squares of the reach, so that a grid's thousands cost no more than a few stations.
CREATE OR REPLACE FUNCTION firesift.weather_changed(sites integer[], since timestamptz, until timestamptz)
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    square_m constant float8 := firesift.weather_reach_m();
    first_day constant date := firesift.severity_day(since) - 1;
    last_day constant date := firesift.severity_day(until) + firesift.reach_days('weather');
    squares constant bigint[] := ARRAY(
        SELECT DISTINCT firesift.cell_of(ST_X(geom), ST_Y(geom), square_m) + unnest(firesift.neighbours())
        FROM firesift.weather_sites WHERE site_id = ANY (sites)
    );
BEGIN
    PERFORM firesift.take_lock('stream');
    -- Models read only afternoons.
    IF firesift.pending('weather') = firesift.every_id() OR NOT EXISTS (
        SELECT FROM generate_series(first_day + 1, firesift.severity_day(until), '1 day') AS day
        WHERE firesift.afternoon_of(day::date) BETWEEN since AND until
    ) THEN
        RETURN;
    END IF;
    PERFORM firesift.mark_pending('weather', firesift.id_set(ARRAY(
        SELECT detection_id FROM firesift.all_pixels
        WHERE acquired_at >= firesift.day_start(first_day) AND acquired_at < firesift.day_start(last_day + 1)
            AND firesift.cell_of(x_m, y_m, square_m) = ANY (squares)
    )));
END $$;
