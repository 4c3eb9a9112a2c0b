-- Loading detections: stage_detections(), COPY into staged_detections, merge_detections(), in one transaction.

CREATE OR REPLACE VIEW firesift.all_versions AS
SELECT
    detection_id, acquired_at, satellite, latitude, longitude, x_m, y_m, stage, geom, true AS is_live, frp, cell,
    nasa_type, confidence, bright_ti4, bright_ti5, scan, track
FROM firesift.detections
UNION ALL
SELECT
    detection_id, acquired_at, satellite, latitude, longitude, x_m, y_m, stage, geom, false, frp, cell,
    nasa_type, confidence, bright_ti4, bright_ti5, scan, track
FROM firesift.replaced_detections;

COMMENT ON VIEW firesift.all_versions IS 'Current and replaced detections together.';
COMMENT ON COLUMN firesift.all_versions.is_live IS 'Whether it is current, not replaced.';

CREATE OR REPLACE FUNCTION firesift.versions_in(ids int8multirange) RETURNS SETOF firesift.all_versions
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT d.* FROM unnest(ids) AS run
    JOIN firesift.all_versions AS d ON d.detection_id >= lower(run) AND d.detection_id < upper(run);
END;

CREATE OR REPLACE FUNCTION firesift.stage_detections() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE staged_detections ON COMMIT DROP AS
    SELECT
        acquired_at, satellite, latitude, longitude, frp, is_day, stage, confidence, bright_ti4, bright_ti5, scan,
        track, nasa_type
    FROM firesift.detections WITH NO DATA;
END $$;

-- A run of ids with no other load's among them, which keeps every set of ids short.
CREATE OR REPLACE FUNCTION firesift.reserve_detection_ids(count bigint) RETURNS int8range
LANGUAGE plpgsql AS $$
DECLARE
    counter constant regclass := pg_get_serial_sequence('firesift.detections', 'detection_id');
    first_id bigint;
BEGIN
    IF count = 0 THEN
        RETURN 'empty';
    END IF;
    PERFORM pg_advisory_lock(counter::oid::bigint);
    first_id := nextval(counter);
    PERFORM setval(counter, first_id + count - 1), pg_advisory_unlock(counter::oid::bigint);
    RETURN int8range(first_id, first_id + count);
END $$;

CREATE OR REPLACE FUNCTION firesift.insert_staged_detections(OUT ids int8multirange, OUT outside_conus bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    ids := int8multirange(firesift.reserve_detection_ids((SELECT count(*) FROM staged_detections)));
    WITH inserted AS (
        INSERT INTO firesift.detections (
            detection_id, acquired_at, satellite, latitude, longitude, frp, is_day, stage, confidence, bright_ti4,
            bright_ti5, scan, track, nasa_type, geom, x_m, y_m, cell
        )
        SELECT
            lower(ids) - 1 + row_number() OVER (), acquired_at, satellite, latitude, longitude, frp, is_day, stage,
            confidence, bright_ti4, bright_ti5, scan, track, nasa_type, geom, ST_X(albers), ST_Y(albers),
            firesift.cell_of(ST_X(albers), ST_Y(albers), 2000)
        -- OFFSET 0 keeps each point from being made and projected once for each of its uses.
        FROM (
            SELECT *, CASE WHEN geom && firesift.scope() THEN firesift.to_albers(geom) END AS albers
            FROM (SELECT *, ST_Point(longitude, latitude, 4326) AS geom FROM staged_detections OFFSET 0) AS s
            OFFSET 0
        ) AS s
        RETURNING cell
    )
    SELECT count(*) - count(cell) INTO outside_conus FROM inserted;
END $$;

-- Rows of an earlier stage, current or not, that a load leaves out where it was stated to be complete.
CREATE OR REPLACE FUNCTION firesift.left_out_of(area firesift.complete_areas, period tstzrange)
RETURNS TABLE (detection_id bigint, is_live boolean)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    listed constant int8multirange := (SELECT detection_ids FROM firesift.load_contents WHERE load_id = area.load_id);
BEGIN
    period := period * area.during;
    RETURN QUERY
    SELECT d.detection_id, d.is_live FROM firesift.all_versions AS d
    WHERE acquired_at BETWEEN lower(period) AND upper(period) AND acquired_at <@ period AND satellite = area.satellite
        AND stage < area.stage AND ST_Intersects(area.geom, geom) AND NOT d.detection_id <@ listed;
END $$;

-- After pixels between two moments came or changed their stage. Returns those that it retired.
CREATE OR REPLACE FUNCTION firesift.replace_earlier_stages(since timestamptz, until timestamptz) RETURNS bigint[]
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    period constant tstzrange := tstzrange(since - firesift.pass_margin(), until + firesift.pass_margin(), '[]');
    ids bigint[] := firesift.replace_reprocessed(since, until);
    area firesift.complete_areas;
BEGIN
    FOR area IN SELECT * FROM firesift.complete_areas WHERE during && period LOOP
        ids := ids || firesift.retire(ARRAY(SELECT detection_id FROM firesift.left_out_of(area, period) WHERE is_live));
    END LOOP;
    RETURN ids;
END $$;

-- After merge_detections, with the 'records' lock taken before it: the load lists all of a satellite's pixels there and
-- then. Returns how many that removes.
CREATE OR REPLACE FUNCTION firesift.state_complete(
    of_load bigint, of_satellite text, top_stage integer, period tstzrange, box geometry
) RETURNS bigint LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    retired bigint[];
BEGIN
    INSERT INTO firesift.complete_areas (load_id, satellite, stage, during, geom)
    SELECT of_load, of_satellite, top_stage, period, box
    EXCEPT
    SELECT load_id, satellite, stage, during, geom FROM firesift.complete_areas;
    retired := firesift.replace_earlier_stages(lower(period), upper(period));
    IF retired <> '{}' THEN
        PERFORM firesift.detections_changed(firesift.id_set(retired));
    END IF;
    RETURN cardinality(retired);
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_detections(
    of_load bigint, OUT added bigint, OUT updated bigint, OUT replaced bigint, OUT outside_conus bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    since timestamptz;
    until timestamptz;
    known_ids int8multirange := '{}';
    listed_variants int8multirange := '{}';
    updated_ids int8multirange := '{}';
    new_ids int8multirange;
    restored_ids int8multirange;
    replaced_ids bigint[] := '{}';
    copy_ids bigint[] := '{}';
    new_copies bigint;
BEGIN
    SELECT min(acquired_at), max(acquired_at) INTO since, until FROM staged_detections;
    PERFORM firesift.take_lock('records', shared => true);
    PERFORM firesift.take_lock(year::text)
    FROM generate_series(firesift.utc_year(since), firesift.utc_year(until)) AS year;

    IF EXISTS (SELECT FROM firesift.all_versions WHERE acquired_at BETWEEN since AND until) THEN
        SELECT * INTO known_ids, listed_variants, updated_ids FROM firesift.absorb_known_detections(since, until);
    END IF;
    SELECT count(*) INTO added FROM staged_detections;
    SELECT * INTO new_ids, outside_conus FROM firesift.insert_staged_detections();
    UPDATE firesift.load_contents
    SET detection_ids = detection_ids + known_ids + new_ids, variant_ids = variant_ids + listed_variants
    WHERE load_id = of_load AND NOT (detection_ids @> (known_ids + new_ids) AND variant_ids @> listed_variants);
    DROP TABLE staged_detections;
    PERFORM firesift.return_verdicts(since, until);

    SELECT count(*) INTO updated FROM firesift.versions_in(updated_ids);
    IF added + updated > 0 THEN
        -- A pixel that was replaced may now be of the later stage itself.
        restored_ids := firesift.restore(
            ARRAY(SELECT detection_id FROM firesift.versions_in(updated_ids) WHERE NOT is_live)
        );
        IF NOT isempty(known_ids) THEN
            SELECT min(acquired_at), max(acquired_at) INTO since, until
            FROM firesift.detections_in(new_ids + updated_ids);
        END IF;
        replaced_ids := firesift.replace_earlier_stages(since, until);
        copy_ids := firesift.replace_copies(new_ids + updated_ids);
        replaced_ids := replaced_ids || copy_ids;
        PERFORM firesift.detections_changed(new_ids + restored_ids + firesift.id_set(replaced_ids));
        -- What an update changes for other detections is left to the trigger outdates_artefacts.
        PERFORM firesift.mark_pending('scores', updated_ids);
    END IF;
    -- A rounded copy of a stored pixel was already there.
    SELECT count(*) INTO new_copies FROM unnest(copy_ids) AS id WHERE id <@ new_ids;
    added := added - new_copies;
    replaced := cardinality(replaced_ids) - new_copies;
END $$;
