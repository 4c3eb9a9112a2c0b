-- Loading GOES pixels: stage_goes_pixels(), COPY into staged_goes_pixels, merge_goes_pixels(), in one transaction.
-- A pixel is one square of its satellite's fixed grid in one scan, however a source rounds its position.

CREATE OR REPLACE FUNCTION firesift.goes_pixels_in(ids int8multirange) RETURNS SETOF firesift.goes_pixels
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT p.* FROM unnest(ids) AS run, LATERAL (
        SELECT * FROM firesift.goes_pixels WHERE detection_id >= lower(run) AND detection_id < upper(run) OFFSET 0
    ) AS p;
END;

CREATE OR REPLACE FUNCTION firesift.id_count(ids int8multirange) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT coalesce(sum(upper(run) - lower(run)), 0) FROM unnest(ids) AS run);

-- The columns that say where a pixel is.
CREATE OR REPLACE FUNCTION firesift.goes_place(north_deg float8, east_deg float8)
RETURNS TABLE (latitude float8, longitude float8, x_m float8, y_m float8, cell bigint, geom geometry)
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT
        north_deg, east_deg, ST_X(albers), ST_Y(albers), firesift.cell_of(ST_X(albers), ST_Y(albers), 2000),
        ST_Point(east_deg, north_deg, 4326)
    FROM firesift.to_albers(ST_Point(east_deg, north_deg, 4326)) AS albers;
END;

CREATE OR REPLACE FUNCTION firesift.stage_goes_pixels() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE staged_goes_pixels ON COMMIT DROP AS
    SELECT
        acquired_at, satellite, grid_x, grid_y, shift_north_deg, shift_east_deg, reported_latitude, reported_longitude,
        frp, fire_temperature_k, confidence
    FROM firesift.goes_pixels WITH NO DATA;
END $$;

CREATE OR REPLACE FUNCTION firesift.insert_staged_goes_pixels() RETURNS int8multirange
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    ids int8multirange;
BEGIN
    WITH unknown AS MATERIALIZED (
        SELECT DISTINCT ON (acquired_at, satellite, grid_x, grid_y) * FROM staged_goes_pixels AS s
        WHERE NOT EXISTS (
            SELECT FROM firesift.goes_pixels AS p
            WHERE (p.acquired_at, p.satellite, p.grid_x, p.grid_y) = (s.acquired_at, s.satellite, s.grid_x, s.grid_y)
            OFFSET 0
        )
        ORDER BY acquired_at, satellite, grid_x, grid_y
    ),
    reserved AS MATERIALIZED (SELECT firesift.reserve_detection_ids(count(*)) AS run FROM unknown),
    inserted AS (
        INSERT INTO firesift.goes_pixels (
            detection_id, acquired_at, satellite, grid_x, grid_y, shift_north_deg, shift_east_deg, reported_latitude,
            reported_longitude, frp, fire_temperature_k, confidence, latitude, longitude, x_m, y_m, cell, geom
        )
        SELECT (SELECT lower(run) FROM reserved) - 1 + row_number() OVER (), unknown.*, place.*
        FROM unknown,
            firesift.goes_place(reported_latitude + shift_north_deg, reported_longitude + shift_east_deg) AS place
    )
    SELECT int8multirange(run) INTO ids FROM reserved;
    RETURN ids;
END $$;

-- Where sources differ on a pixel, the highest of each measure stands, and the most southern position. Returns the
-- pixels that this changed.
CREATE OR REPLACE FUNCTION firesift.merge_goes_variants(ids bigint[]) RETURNS int8multirange
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    changed int8multirange;
BEGIN
    CREATE TEMP TABLE merged ON COMMIT DROP AS
    SELECT
        detection_id, min(reported_latitude) AS reported_latitude,
        firesift.first(reported_longitude ORDER BY reported_latitude, reported_longitude) AS reported_longitude,
        max(frp) AS frp, max(fire_temperature_k) AS fire_temperature_k, max(confidence) AS confidence
    FROM firesift.goes_variants WHERE detection_id = ANY (ids) GROUP BY detection_id
    EXCEPT
    SELECT detection_id, reported_latitude, reported_longitude, frp, fire_temperature_k, confidence
    FROM firesift.goes_pixels WHERE detection_id = ANY (ids);
    changed := firesift.id_set(ARRAY(SELECT detection_id FROM merged));
    IF NOT isempty(changed) THEN
        PERFORM firesift.goes_changed(changed);
        UPDATE firesift.goes_pixels AS p SET
            (reported_latitude, reported_longitude, frp, fire_temperature_k, confidence)
            = (m.reported_latitude, m.reported_longitude, m.frp, m.fire_temperature_k, m.confidence),
            (latitude, longitude, x_m, y_m, cell, geom) = (
                SELECT * FROM firesift.goes_place(
                    m.reported_latitude + p.shift_north_deg, m.reported_longitude + p.shift_east_deg
                )
            )
        FROM merged AS m WHERE p.detection_id = m.detection_id AND p.detection_id = ANY (ids);
        PERFORM firesift.goes_changed(changed);
    END IF;
    DROP TABLE merged;
    RETURN changed;
END $$;

-- Once two rows differ on a pixel, what each load said of it is kept, so that any of them can be taken out again.
-- Returns the staged pixels, and those of them that have a new variant.
CREATE OR REPLACE FUNCTION firesift.keep_goes_variants(of_load bigint, OUT listed int8multirange, OUT varied bigint[])
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    WITH matched AS MATERIALIZED (
        SELECT
            p.detection_id, s.reported_latitude, s.reported_longitude, s.frp, s.fire_temperature_k, s.confidence,
            (p.reported_latitude, p.reported_longitude, p.frp, p.fire_temperature_k, p.confidence) IS DISTINCT FROM
            (s.reported_latitude, s.reported_longitude, s.frp, s.fire_temperature_k, s.confidence) AS differs,
            EXISTS (
                SELECT FROM firesift.goes_variants AS v WHERE v.detection_id = p.detection_id OFFSET 0
            ) AS has_variants
        FROM staged_goes_pixels AS s, LATERAL (
            SELECT * FROM firesift.goes_pixels
            WHERE (acquired_at, satellite, grid_x, grid_y) = (s.acquired_at, s.satellite, s.grid_x, s.grid_y) OFFSET 0
        ) AS p
    ),
    said_before AS (
        SELECT detection_id, load_id, reported_latitude, reported_longitude, frp, fire_temperature_k, confidence
        FROM firesift.goes_pixels_in(
            firesift.id_set(ARRAY(SELECT detection_id FROM matched WHERE differs AND NOT has_variants))
        ) AS p,
            LATERAL (SELECT load_id FROM firesift.load_contents WHERE detection_ids @> p.detection_id OFFSET 0) AS c
    ),
    said_now AS (
        SELECT detection_id, of_load, reported_latitude, reported_longitude, frp, fire_temperature_k, confidence
        FROM (SELECT *, bool_or(differs) OVER (PARTITION BY detection_id) AS is_disputed FROM matched) AS m
        WHERE is_disputed OR has_variants
    ),
    inserted AS (
        INSERT INTO firesift.goes_variants (
            detection_id, load_id, reported_latitude, reported_longitude, frp, fire_temperature_k, confidence
        )
        (TABLE said_before UNION TABLE said_now)
        EXCEPT
        SELECT detection_id, load_id, reported_latitude, reported_longitude, frp, fire_temperature_k, confidence
        FROM firesift.goes_variants WHERE load_id = of_load
        RETURNING detection_id
    )
    SELECT firesift.id_set(ARRAY(SELECT detection_id FROM matched)), ARRAY(SELECT DISTINCT detection_id FROM inserted)
    INTO listed, varied;
END $$;

-- "kept" is the number of different pixels that the load lists.
CREATE OR REPLACE FUNCTION firesift.merge_goes_pixels(
    of_load bigint, OUT kept bigint, OUT added bigint, OUT updated bigint, OUT outside_conus bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    new_ids int8multirange;
    listed int8multirange;
    varied bigint[];
    updated_ids int8multirange := '{}';
BEGIN
    PERFORM firesift.take_lock('records', shared => true), firesift.take_lock('stream');
    DELETE FROM staged_goes_pixels WHERE NOT ST_Point(reported_longitude, reported_latitude, 4326) && firesift.scope();
    GET DIAGNOSTICS outside_conus = ROW_COUNT;
    new_ids := firesift.insert_staged_goes_pixels();
    listed := new_ids;
    IF firesift.id_count(new_ids) < (SELECT count(*) FROM staged_goes_pixels) THEN
        SELECT * INTO listed, varied FROM firesift.keep_goes_variants(of_load);
    END IF;
    DROP TABLE staged_goes_pixels;
    UPDATE firesift.load_contents SET detection_ids = detection_ids + listed
    WHERE load_id = of_load AND NOT detection_ids @> listed;

    IF NOT isempty(new_ids) THEN
        PERFORM firesift.goes_changed(new_ids);
        PERFORM firesift.return_verdicts(min(acquired_at), max(acquired_at)) FROM firesift.goes_pixels_in(new_ids);
    END IF;
    IF varied <> '{}' THEN
        updated_ids := firesift.merge_goes_variants(varied) - new_ids;
    END IF;
    kept := firesift.id_count(listed);
    added := firesift.id_count(new_ids);
    updated := firesift.id_count(updated_ids);
END $$;

-- After the terrain changed: stage_goes_pixels(), COPY each square of a grid with its shift, and this.
CREATE OR REPLACE FUNCTION firesift.shift_goes_pixels() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    ids int8multirange;
BEGIN
    ANALYZE staged_goes_pixels (satellite, grid_x, grid_y);
    CREATE TEMP TABLE shifted ON COMMIT DROP AS
    SELECT detection_id, s.shift_north_deg, s.shift_east_deg
    FROM firesift.goes_pixels AS p JOIN staged_goes_pixels AS s USING (satellite, grid_x, grid_y)
    WHERE (p.shift_north_deg, p.shift_east_deg) <> (s.shift_north_deg, s.shift_east_deg);
    ids := firesift.id_set(ARRAY(SELECT detection_id FROM shifted));
    IF NOT isempty(ids) THEN
        PERFORM firesift.goes_changed(ids);
        UPDATE firesift.goes_pixels AS p SET
            (shift_north_deg, shift_east_deg) = (s.shift_north_deg, s.shift_east_deg),
            (latitude, longitude, x_m, y_m, cell, geom) = (
                SELECT * FROM firesift.goes_place(
                    p.reported_latitude + s.shift_north_deg, p.reported_longitude + s.shift_east_deg
                )
            )
        FROM shifted AS s WHERE p.detection_id = s.detection_id;
        PERFORM firesift.goes_changed(ids);
    END IF;
    DROP TABLE shifted, staged_goes_pixels;
END $$;
