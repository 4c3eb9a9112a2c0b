-- Two files can give one pixel different columns. Each variant is kept, so that either file can be taken out again.
-- A pixel on which all its loads agree has none.

-- The first value that is not NULL, in the aggregate's ORDER BY.
CREATE OR REPLACE FUNCTION firesift.keep_first(kept anyelement, other anyelement) RETURNS anyelement
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
AS 'SELECT kept';

CREATE OR REPLACE AGGREGATE firesift.first(anyelement) (SFUNC = firesift.keep_first, STYPE = anyelement); -- noqa

-- The later processing stage wins, and a value beats a blank. Returns the pixels that this changed.
CREATE OR REPLACE FUNCTION firesift.merge_variants(ids bigint[]) RETURNS int8multirange
LANGUAGE plpgsql AS $$
DECLARE
    changed bigint[];
BEGIN
    WITH merged AS MATERIALIZED (
        SELECT
            detection_id, max(stage) AS stage, max(nasa_type) AS nasa_type,
            firesift.first(confidence ORDER BY stage DESC, confidence DESC) AS confidence,
            firesift.first(bright_ti4 ORDER BY stage DESC, bright_ti4 DESC) AS bright_ti4,
            firesift.first(bright_ti5 ORDER BY stage DESC, bright_ti5 DESC) AS bright_ti5,
            firesift.first(scan ORDER BY stage DESC, scan DESC) AS scan,
            firesift.first(track ORDER BY stage DESC, track DESC) AS track
        FROM firesift.detection_variants WHERE detection_id = ANY (ids) GROUP BY detection_id
        EXCEPT
        SELECT detection_id, stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track
        FROM firesift.all_versions WHERE detection_id = ANY (ids)
    ),
    current AS (
        UPDATE firesift.detections AS d SET (stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track)
            = (m.stage, m.nasa_type, m.confidence, m.bright_ti4, m.bright_ti5, m.scan, m.track)
        FROM merged AS m WHERE d.detection_id = m.detection_id
    ),
    replaced AS (
        UPDATE firesift.replaced_detections AS d SET (stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track)
            = (m.stage, m.nasa_type, m.confidence, m.bright_ti4, m.bright_ti5, m.scan, m.track)
        FROM merged AS m WHERE d.detection_id = m.detection_id
    )
    SELECT array_agg(detection_id) INTO changed FROM merged;
    RETURN firesift.id_set(changed);
END $$;

-- Takes the pixels that are already stored out of the staging table, keeping whatever they add.
CREATE OR REPLACE FUNCTION firesift.absorb_known_detections(
    since timestamptz, until timestamptz,
    OUT known_ids int8multirange, OUT variant_ids int8multirange, OUT updated_ids int8multirange
) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    varied bigint[];
BEGIN
    ANALYZE staged_detections (acquired_at, latitude);
    CREATE TEMP TABLE known (LIKE firesift.detection_variants) ON COMMIT DROP;
    WITH matched AS (
        DELETE FROM staged_detections AS s USING firesift.all_versions AS d
        WHERE (d.acquired_at, d.satellite, d.latitude, d.longitude, d.frp)
            = (s.acquired_at, s.satellite, s.latitude, s.longitude, s.frp)
            AND d.acquired_at BETWEEN since AND until
        RETURNING
            d.detection_id, s.stage, s.nasa_type, s.confidence, s.bright_ti4, s.bright_ti5, s.scan, s.track,
            (d.stage, d.nasa_type, d.confidence, d.bright_ti4, d.bright_ti5, d.scan, d.track)
            IS DISTINCT FROM (
                s.stage, s.nasa_type, s.confidence, s.bright_ti4, s.bright_ti5, s.scan, s.track
            ) AS differs
    ),
    kept AS (
        INSERT INTO known
        SELECT 0, detection_id, false, stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track FROM matched
        WHERE differs OR detection_id IN (SELECT detection_id FROM firesift.detection_variants)
    )
    SELECT firesift.id_set(array_agg(detection_id)) INTO known_ids FROM matched;
    ANALYZE known (detection_id);

    INSERT INTO firesift.detection_variants (
        detection_id, is_first, stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track
    )
    SELECT detection_id, true, stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track
    FROM firesift.all_versions AS d
    WHERE detection_id IN (SELECT detection_id FROM known)
        AND NOT EXISTS (SELECT FROM firesift.detection_variants AS v WHERE v.detection_id = d.detection_id);
    WITH listed AS (
        SELECT k.*, v.variant_id AS stored_id
        FROM known AS k LEFT JOIN firesift.detection_variants AS v ON v.detection_id = k.detection_id
            AND (v.stage, v.nasa_type, v.confidence, v.bright_ti4, v.bright_ti5, v.scan, v.track)
            IS NOT DISTINCT FROM (k.stage, k.nasa_type, k.confidence, k.bright_ti4, k.bright_ti5, k.scan, k.track)
    ),
    inserted AS (
        INSERT INTO firesift.detection_variants (
            detection_id, is_first, stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track
        )
        SELECT detection_id, is_first, stage, nasa_type, confidence, bright_ti4, bright_ti5, scan, track
        FROM listed WHERE stored_id IS NULL
        RETURNING variant_id, detection_id
    )
    SELECT
        firesift.id_set(
            ARRAY(SELECT stored_id FROM listed WHERE stored_id IS NOT NULL UNION ALL SELECT variant_id FROM inserted)
        ),
        ARRAY(SELECT detection_id FROM inserted)
    INTO variant_ids, varied;
    updated_ids := firesift.merge_variants(varied);
    DROP TABLE known;
END $$;

-- After a load has gone. A load that lists a pixel and none of its variants came before them, and gave the first.
CREATE OR REPLACE FUNCTION firesift.drop_unlisted_variants(ids int8multirange) RETURNS int8multirange
LANGUAGE plpgsql AS $$
DECLARE
    varied bigint[];
BEGIN
    WITH variants AS MATERIALIZED (
        SELECT variant_id, detection_id, is_first FROM firesift.detection_variants WHERE detection_id <@ ids
    ),
    others AS MATERIALIZED (
        SELECT load_id, detection_ids * ids AS detection_ids, variant_ids + '{}' AS variant_ids
        FROM firesift.load_contents WHERE detection_ids && ids
    ),
    listed AS (
        SELECT coalesce(
            min(variant_id) FILTER (WHERE variant_id <@ variant_ids), min(variant_id) FILTER (WHERE is_first)
        )
        FROM variants JOIN others ON detection_id <@ detection_ids
        GROUP BY load_id, detection_id
    ),
    dropped AS (
        DELETE FROM firesift.detection_variants
        WHERE variant_id IN (SELECT variant_id FROM variants EXCEPT SELECT * FROM listed)
        RETURNING detection_id
    )
    SELECT array_agg(detection_id) INTO varied FROM dropped;
    RETURN firesift.merge_variants(varied);
END $$;
