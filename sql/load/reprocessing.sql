-- A later version of a pass replaces the earlier one, so that no pixel counts twice.

CREATE OR REPLACE VIEW firesift.all_versions AS
SELECT detection_id, acquired_at, satellite, latitude, longitude, x_m, y_m, stage, geom, true AS is_live
FROM firesift.detections
UNION ALL
SELECT detection_id, acquired_at, satellite, latitude, longitude, x_m, y_m, stage, geom, false
FROM firesift.replaced_detections;

-- Reprocessing moves a pixel a little, so a later stage replaces what lies within most of a pixel in the same pass.
-- Replaced rows still replace others, or the result would depend on the order of loading.
CREATE OR REPLACE FUNCTION firesift.replace_reprocessed(since timestamptz, until timestamptz) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    ids bigint[];
BEGIN
    IF (SELECT min(stage) = max(stage) FROM firesift.detections WHERE acquired_at BETWEEN since AND until) THEN
        RETURN 0;
    END IF;
    WITH pixels AS MATERIALIZED (
        SELECT
            *, floor(date_part('epoch', acquired_at) / 600)::integer AS slot, floor(latitude * 100)::integer AS band
        FROM firesift.all_versions
        WHERE acquired_at BETWEEN since AND until
    ),
    around AS MATERIALIZED (
        SELECT detection_id, acquired_at, satellite, stage, geom, slot + ds AS slot, band + db AS band
        FROM pixels, generate_series(-1, 1) AS ds, generate_series(-1, 1) AS db
        WHERE is_live AND stage < (SELECT max(stage) FROM pixels)
    )
    INSERT INTO firesift.replacements (detection_id, successor_id)
    SELECT DISTINCT ON (1) earlier.detection_id, later.detection_id
    FROM around AS earlier JOIN pixels AS later USING (satellite, slot, band)
    WHERE CASE
        WHEN later.stage > earlier.stage
            AND abs(later.longitude - ST_X(earlier.geom)) < 0.05
            AND abs(date_part('epoch', later.acquired_at - earlier.acquired_at)) <= 600
            THEN ST_DistanceSphere(later.geom, earlier.geom)
                <= CASE WHEN firesift.is_viirs(satellite) THEN 300 ELSE 800 END
    END
    ORDER BY 1, later.stage DESC, later.geom <-> earlier.geom;

    ids := ARRAY(
        SELECT detection_id FROM firesift.detections JOIN firesift.replacements USING (detection_id)
        WHERE acquired_at BETWEEN since AND until
    );
    PERFORM firesift.retire(ids);
    -- Where standard processing was fetched, it is the whole truth about each pass.
    ids := ids || ARRAY(
        SELECT firesift.retire(firesift.outvoted(a.satellite, a.during * tstzrange(since, until, '[]'), a.geom, 4))
        FROM firesift.standard_areas AS a WHERE a.during && tstzrange(since, until, '[]')
    );
    RETURN cardinality(ids);
END $$;

CREATE OR REPLACE FUNCTION firesift.retire(ids bigint[]) RETURNS SETOF bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    DELETE FROM firesift.label_store WHERE detection_id = ANY (ids);
    INSERT INTO firesift.departures SELECT unnest(ids) ON CONFLICT DO NOTHING;
    WITH gone AS (DELETE FROM firesift.detections WHERE detection_id = ANY (ids) RETURNING *)
    INSERT INTO firesift.replaced_detections SELECT * FROM gone
    ON CONFLICT ON CONSTRAINT replaced_detections_once
    DO UPDATE SET (detection_id, stage) = (excluded.detection_id, excluded.stage);
    RETURN QUERY SELECT unnest(ids);
END $$;

-- Rows below a stage, in passes that the stage has replaced. A version with under half as many pixels is taken to be
-- incomplete, and replaces nothing.
CREATE OR REPLACE FUNCTION firesift.outvoted(of_satellite text, period tstzrange, area geometry, by_stage integer)
RETURNS bigint[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT detection_id
        FROM (
            SELECT
                *, count(*) FILTER (WHERE stage >= by_stage) OVER pass AS later,
                count(*) FILTER (WHERE stage < by_stage) OVER pass AS earlier
            FROM firesift.all_versions
            WHERE satellite = of_satellite AND ST_Intersects(area, geom)
                AND acquired_at BETWEEN lower(period) - interval '10 minutes' AND upper(period) + interval '10 minutes'
                AND (is_live OR stage < by_stage)
            WINDOW pass AS (ORDER BY acquired_at RANGE BETWEEN '10 minutes' PRECEDING AND '10 minutes' FOLLOWING)
        ) AS counted
        WHERE is_live AND stage < by_stage AND acquired_at <@ period AND 2 * later >= earlier
    );
END $$;

-- Like merge_detections, for a fetch: it knows what it asked for, so it replaces more than nearby pixels.
CREATE OR REPLACE FUNCTION firesift.merge_fetched(
    product text, of_satellite text, period tstzrange, area geometry,
    OUT added bigint, OUT updated bigint, OUT replaced bigint, OUT outside_conus bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    top_stage integer;
    unlisted bigint[];
    since timestamptz;
    until timestamptz;
BEGIN
    area := coalesce(area, firesift.to_degrees(firesift.rough_outline()));
    CREATE TEMP TABLE listed ON COMMIT DROP AS SELECT * FROM staged_detections;
    SELECT max(stage) INTO top_stage FROM listed;
    SELECT * INTO added, updated, replaced, outside_conus FROM firesift.merge_detections();
    IF top_stage = 4 THEN
        INSERT INTO firesift.standard_areas VALUES (of_satellite, period, area) ON CONFLICT DO NOTHING;
    END IF;
    -- A feed mixes stages while a pass is being processed, and what it still lists still stands.
    SELECT array_agg(detection_id), min(acquired_at), max(acquired_at) INTO unlisted, since, until
    FROM firesift.detections AS d
    WHERE detection_id = ANY (firesift.outvoted(of_satellite, period, area, top_stage)) AND NOT EXISTS (
        SELECT FROM listed AS s
        WHERE (s.acquired_at, s.latitude, s.longitude, s.frp) = (d.acquired_at, d.latitude, d.longitude, d.frp)
    );
    IF unlisted IS NOT NULL THEN
        replaced := replaced + (SELECT count(*) FROM firesift.retire(unlisted));
        PERFORM firesift.detections_changed(since, until);
    END IF;
    INSERT INTO firesift.fetches (product, satellite, during) VALUES (product, of_satellite, period);
END $$;
