-- classify merges a file's pixels as a load would, scores them, and rolls its transaction back.

-- The same pixel or, if a later version has replaced it, that one. NULL if it is gone without a successor.
CREATE OR REPLACE FUNCTION firesift.current_version(id bigint) RETURNS bigint
LANGUAGE sql STABLE
RETURN (
    WITH RECURSIVE versions AS (
        SELECT id AS version_id
        UNION
        SELECT r.successor_id FROM versions JOIN firesift.replacements AS r ON r.detection_id = version_id
    )
    SELECT min(d.detection_id) FROM versions JOIN firesift.detections AS d ON d.detection_id = version_id
);

-- Only these pixels are then worked out, whatever else is waiting, and they are scored even if they were before.
CREATE OR REPLACE FUNCTION firesift.narrow_pending_to(ids int8multirange) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    -- Artefacts are found a minute at a time.
    of_their_minutes constant int8multirange := (
        SELECT firesift.of_minutes(array_agg(satellite), array_agg(acquired_at))
        FROM (SELECT DISTINCT satellite, acquired_at FROM firesift.detections_in(ids)) AS minutes
    );
BEGIN
    UPDATE firesift.store_state SET pending = CASE store
        WHEN 'scores' THEN ids
        WHEN 'artefacts' THEN pending * of_their_minutes
        ELSE pending * ids
    END
    WHERE store = ANY (firesift.pixel_stores());
    PERFORM firesift.mark_done('cluster_days');
END $$;

CREATE OR REPLACE FUNCTION firesift.classified_pixels()
RETURNS TABLE (
    detection_id bigint, acquired_at timestamptz, latitude float8, longitude float8, x_m float8, y_m float8,
    is_coarse boolean, frp real, probability real, priority real, tier text, likely_source text,
    reasons text, basis text, link_m integer, plume_of bigint, fire_id text
) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        d.detection_id, d.acquired_at, d.latitude, d.longitude, d.x_m, d.y_m, d.is_coarse, d.frp,
        p.probability, p.priority, p.tier, p.likely_source, p.reasons, p.basis, links.*
    FROM unnest(firesift.pending('scores')) AS run,
        LATERAL (
            SELECT * FROM firesift.predictions WHERE detection_id >= lower(run) AND detection_id < upper(run) OFFSET 0
        ) AS p,
        firesift.pixel(p.detection_id) AS d, firesift.links_of(d.detection_id, d.is_coarse) AS links;
END;
