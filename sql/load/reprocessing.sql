-- A later version of a pass replaces the earlier one, so that no pixel counts twice.

-- Two versions of one pass can be stamped this far apart.
CREATE OR REPLACE FUNCTION firesift.pass_margin() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '10 minutes';

CREATE OR REPLACE FUNCTION firesift.standard_stage() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 4;

CREATE OR REPLACE FUNCTION firesift.retire(ids bigint[]) RETURNS bigint[]
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM firesift.label_store WHERE detection_id = ANY (ids);
    INSERT INTO firesift.departures SELECT unnest(ids) ON CONFLICT DO NOTHING;
    WITH gone AS (DELETE FROM firesift.detections WHERE detection_id = ANY (ids) RETURNING *)
    INSERT INTO firesift.replaced_detections SELECT * FROM gone;
    RETURN ids;
END $$;

CREATE OR REPLACE FUNCTION firesift.restore(ids bigint[]) RETURNS int8multirange
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM firesift.replacements WHERE detection_id = ANY (ids);
    WITH back AS (DELETE FROM firesift.replaced_detections WHERE detection_id = ANY (ids) RETURNING *)
    INSERT INTO firesift.detections SELECT * FROM back;
    RETURN firesift.id_set(ids);
END $$;

-- Reprocessing moves a pixel a little, so a later stage replaces what lies within most of a pixel in the same pass.
-- Replaced rows still replace others, or the result would depend on the order of loading.
CREATE OR REPLACE FUNCTION firesift.successors(since timestamptz, until timestamptz)
RETURNS TABLE (detection_id bigint, successor_id bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    margin constant interval := firesift.pass_margin();
BEGIN
    CREATE TEMP TABLE later ON COMMIT DROP AS
    SELECT detection_id, acquired_at, satellite, stage, geom::geography AS place FROM firesift.all_versions
    WHERE acquired_at BETWEEN since - margin AND until + margin
        AND stage > (SELECT min(stage) FROM firesift.detections WHERE acquired_at BETWEEN since AND until);
    CREATE INDEX ON later USING gist (place);
    RETURN QUERY
    SELECT d.detection_id, nearest.detection_id
    FROM firesift.detections AS d
    JOIN firesift.sensors AS s USING (satellite),
        LATERAL (
            SELECT l.detection_id FROM later AS l
            WHERE ST_DWithin(l.place, d.geom::geography, s.reprocessing_m, use_spheroid => false)
                AND l.satellite = d.satellite AND l.stage > d.stage
                AND l.acquired_at BETWEEN d.acquired_at - margin AND d.acquired_at + margin
            ORDER BY l.place <-> d.geom::geography LIMIT 1
        ) AS nearest
    WHERE d.acquired_at BETWEEN since AND until AND d.stage < (SELECT max(stage) FROM later);
    DROP TABLE later;
END $$;

-- Rows below a stage, in passes that the stage has replaced. A version with under half as many pixels is taken to be
-- incomplete, and replaces nothing.
CREATE OR REPLACE FUNCTION firesift.outvoted(of_satellite text, period tstzrange, area geometry, by_stage integer)
RETURNS bigint[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    margin constant interval := firesift.pass_margin();
BEGIN
    RETURN ARRAY(
        SELECT detection_id
        FROM (
            SELECT
                *, count(*) FILTER (WHERE stage >= by_stage) OVER pass AS later,
                count(*) FILTER (WHERE stage < by_stage) OVER pass AS earlier
            FROM firesift.all_versions
            WHERE satellite = of_satellite AND ST_Intersects(area, geom)
                AND acquired_at BETWEEN lower(period) - margin AND upper(period) + margin
                AND (is_live OR stage < by_stage)
            WINDOW pass AS (ORDER BY acquired_at RANGE BETWEEN margin PRECEDING AND margin FOLLOWING)
        ) AS counted
        WHERE is_live AND stage < by_stage AND acquired_at <@ period AND 2 * later >= earlier
    );
END $$;

-- After pixels between two moments came or changed their stage. Returns those that it retired.
CREATE OR REPLACE FUNCTION firesift.replace_reprocessed(since timestamptz, until timestamptz) RETURNS bigint[]
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    period constant tstzrange := tstzrange(since - firesift.pass_margin(), until + firesift.pass_margin(), '[]');
    ids bigint[];
    area firesift.standard_areas;
BEGIN
    IF (
        SELECT min(stage) FILTER (WHERE is_live) < max(stage) FROM firesift.all_versions
        WHERE acquired_at BETWEEN lower(period) AND upper(period)
    ) IS NOT TRUE THEN
        RETURN '{}';
    END IF;
    WITH found AS (
        INSERT INTO firesift.replacements SELECT * FROM firesift.successors(lower(period), upper(period))
        RETURNING detection_id
    )
    SELECT coalesce(array_agg(detection_id), '{}') INTO ids FROM found;
    PERFORM firesift.retire(ids);
    -- Where standard processing was fetched, it is the whole truth about each pass.
    FOR area IN SELECT * FROM firesift.standard_areas WHERE during && period LOOP
        ids := ids || firesift.retire(
            firesift.outvoted(area.satellite, area.during * period, area.geom, firesift.standard_stage())
        );
    END LOOP;
    RETURN ids;
END $$;

-- After merge_detections. A fetch knows what it asked for, so it replaces more than nearby pixels. Returns how many.
CREATE OR REPLACE FUNCTION firesift.complete_fetch(
    of_load bigint, product text, of_satellite text, top_stage integer, period tstzrange, area geometry
) RETURNS bigint LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    listed int8multirange;
    unlisted bigint[];
BEGIN
    area := coalesce(area, firesift.to_degrees(firesift.rough_outline()));
    IF top_stage = firesift.standard_stage() THEN
        INSERT INTO firesift.standard_areas VALUES (of_satellite, period, area, of_load) ON CONFLICT DO NOTHING;
    END IF;
    -- A feed mixes stages while a pass is being processed, and what it still lists still stands.
    SELECT detection_ids + '{}' INTO listed FROM firesift.load_contents WHERE load_id = of_load;
    unlisted := ARRAY(
        SELECT id FROM unnest(firesift.outvoted(of_satellite, period, area, top_stage)) AS id WHERE NOT id <@ listed
    );
    IF cardinality(unlisted) > 0 THEN
        UPDATE firesift.load_contents SET withdrawn_ids = withdrawn_ids + firesift.id_set(unlisted)
        WHERE load_id = of_load;
        PERFORM firesift.detections_changed(firesift.id_set(firesift.retire(unlisted)));
    END IF;
    INSERT INTO firesift.fetches (product, satellite, during, load_id) VALUES (product, of_satellite, period, of_load);
    RETURN cardinality(unlisted);
END $$;
