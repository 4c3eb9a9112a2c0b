-- Loading detections: stage_detections(), COPY into staged_detections, merge_detections(), in one transaction.

CREATE OR REPLACE FUNCTION firesift.stage_detections() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE staged_detections ON COMMIT DROP AS
    SELECT
        acquired_at, satellite, latitude, longitude, frp, is_day, stage, confidence, bright_ti4, bright_ti5, scan,
        track, nasa_type
    FROM firesift.detections WITH NO DATA;
END $$;

-- Two files can give one pixel different columns. The later processing stage wins, and a value beats a blank.
CREATE OR REPLACE FUNCTION firesift.better(old real, old_stage smallint, new real, new_stage smallint) RETURNS real
LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN new_stage > old_stage THEN coalesce(new, old)
    WHEN new_stage < old_stage THEN coalesce(old, new)
    ELSE greatest(old, new)
END;

CREATE OR REPLACE FUNCTION firesift.detections_changed(since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.refresh_persistent_sites(since, until);
    PERFORM firesift.take_lock('stream');
    PERFORM firesift.refresh_density(since, until);
    PERFORM firesift.refresh_hot_tiles(since, until);
    PERFORM firesift.mark_pending(since, until);
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_detections(
    OUT added bigint, OUT updated bigint, OUT replaced bigint, OUT outside_conus bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    since timestamptz;
    until timestamptz;
    last_id bigint;
    margin constant interval := '10 minutes';
BEGIN
    SELECT min(acquired_at), max(acquired_at) INTO since, until FROM staged_detections;
    PERFORM firesift.take_lock('records', shared => true);
    PERFORM firesift.take_lock(year::text)
    FROM generate_series(firesift.utc_year(since), firesift.utc_year(until)) AS year;
    SELECT coalesce(max(detection_id), 0) INTO last_id FROM firesift.detections;

    updated := 0;
    IF EXISTS (SELECT FROM firesift.detections WHERE acquired_at BETWEEN since AND until) THEN
        updated := firesift.absorb_known_detections(since, until);
    END IF;

    WITH inserted AS (
        INSERT INTO firesift.detections (
            acquired_at, satellite, latitude, longitude, frp, is_day, stage, confidence, bright_ti4, bright_ti5, scan,
            track, nasa_type, geom, x_m, y_m, cell
        )
        SELECT
            acquired_at, satellite, latitude, longitude, frp, is_day, stage, confidence, bright_ti4, bright_ti5, scan,
            track, nasa_type, geom, ST_X(albers), ST_Y(albers), firesift.cell_of(ST_X(albers), ST_Y(albers), 2000)
        FROM (
            SELECT *, CASE WHEN geom && firesift.scope() THEN firesift.to_albers(geom) END AS albers
            FROM (SELECT *, ST_Point(longitude, latitude, 4326) AS geom FROM staged_detections OFFSET 0) AS s
            OFFSET 0
        ) AS s
        RETURNING cell, acquired_at
    )
    SELECT
        count(*), count(*) - count(cell),
        CASE WHEN updated = 0 THEN min(acquired_at) ELSE since END,
        CASE WHEN updated = 0 THEN max(acquired_at) ELSE until END
    INTO added, outside_conus, since, until FROM inserted;

    replaced := 0;
    IF added + updated > 0 THEN
        replaced := firesift.replace_reprocessed(since - margin, until + margin);
        INSERT INTO firesift.label_store
        SELECT * FROM firesift.labels_at(since => since, until => until, after_id => last_id) ORDER BY 1;
        IF replaced > 0 THEN
            since := since - margin;
            until := until + margin;
        END IF;
        PERFORM firesift.detections_changed(since, until);
    END IF;
END $$;

-- Takes the pixels that are already stored out of the staging table, keeping whatever they add. Returns how many did.
CREATE OR REPLACE FUNCTION firesift.absorb_known_detections(since timestamptz, until timestamptz) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    updated bigint;
BEGIN
    DELETE FROM staged_detections AS s USING firesift.replaced_detections AS r
    WHERE (r.acquired_at, r.satellite, r.latitude, r.longitude, r.frp)
        = (s.acquired_at, s.satellite, s.latitude, s.longitude, s.frp)
        AND r.stage >= s.stage AND r.acquired_at BETWEEN since AND until;

    WITH known AS (
        DELETE FROM staged_detections AS s USING firesift.detections AS d
        WHERE (d.acquired_at, d.satellite, d.latitude, d.longitude, d.frp)
            = (s.acquired_at, s.satellite, s.latitude, s.longitude, s.frp)
            AND d.acquired_at BETWEEN since AND until
        RETURNING
            d.detection_id,
            greatest(d.stage, s.stage) AS stage,
            greatest(d.nasa_type, s.nasa_type) AS nasa_type,
            firesift.better(d.confidence, d.stage, s.confidence, s.stage)::smallint AS confidence,
            firesift.better(d.bright_ti4, d.stage, s.bright_ti4, s.stage) AS bright_ti4,
            firesift.better(d.bright_ti5, d.stage, s.bright_ti5, s.stage) AS bright_ti5,
            firesift.better(d.scan, d.stage, s.scan, s.stage) AS scan,
            firesift.better(d.track, d.stage, s.track, s.stage) AS track
    )
    UPDATE firesift.detections AS d
    SET (stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track)
        = (k.stage, k.nasa_type, k.confidence, k.bright_ti4, k.bright_ti5, k.scan, k.track)
    FROM known AS k
    WHERE d.detection_id = k.detection_id AND d.acquired_at BETWEEN since AND until
        AND (d.stage, d.nasa_type, d.confidence, d.bright_ti4, d.bright_ti5, d.scan, d.track)
        IS DISTINCT FROM (k.stage, k.nasa_type, k.confidence, k.bright_ti4, k.bright_ti5, k.scan, k.track);
    GET DIAGNOSTICS updated = ROW_COUNT;
    RETURN updated;
END $$;
