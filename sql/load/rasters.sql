-- Which of the loaded rasters are in use. A layer may have many (tiles, years), but one meaning: its scheme.
-- A tile's values may fit several schemes, as when it is all water, so each load lists all that fit, the likeliest
-- first.

-- From the latest load back: each file once, each content once, and only while some scheme fits them all.
CREATE OR REPLACE FUNCTION firesift.rasters_in_use(of_layer text) RETURNS SETOF firesift.rasters
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    loaded record;
    fitting text[];
    schemes text[];
    chosen bigint[] := '{}';
BEGIN
    FOR loaded IN
        SELECT * FROM (
            SELECT
                *, row_number() OVER (PARTITION BY facts ->> 'source' ORDER BY turn DESC) AS of_file,
                row_number() OVER (PARTITION BY subject, facts ->> 'fingerprint' ORDER BY turn DESC) AS of_content
            FROM firesift.stated_facts WHERE facts ? 'layer'
        ) AS ranked
        WHERE subject = of_layer AND of_file = 1 AND of_content = 1 ORDER BY turn DESC
    LOOP
        fitting := ARRAY(
            SELECT scheme FROM jsonb_array_elements_text(loaded.facts -> 'schemes') AS scheme
            WHERE schemes IS NULL OR scheme = ANY (schemes)
        );
        EXIT WHEN fitting = '{}';
        schemes := fitting;
        chosen := chosen || loaded.load_id;
    END LOOP;
    RETURN QUERY
    SELECT r.* FROM firesift.stated_facts,
        jsonb_populate_record(NULL::firesift.rasters, facts || jsonb_build_object('scheme', schemes[1])) AS r
    WHERE load_id = ANY (chosen);
END $$;

-- The detections that a raster gives values to. Weather reaches only the two days after its own.
CREATE OR REPLACE FUNCTION firesift.raster_period(days jsonb) RETURNS tstzrange
LANGUAGE sql STABLE
RETURN (
    SELECT tstzrange(
        firesift.midnight(firesift.date_number(min(day)::date) + 1),
        firesift.midnight(firesift.date_number(max(day)::date) + 3)
    )
    FROM jsonb_object_keys(days) AS day
);

CREATE OR REPLACE FUNCTION firesift.rebuild_layer(of_layer text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    -- A forecast looks this far for built-up land.
    forecast_deg constant float8 := 1;
    -- And a pixel's landscape reaches two cells of terrain.
    landscape_deg constant float8 := 2 / 12.0;
    changed record;
BEGIN
    PERFORM firesift.take_lock('stream');
    FOR changed IN
        WITH wanted AS MATERIALIZED (
            SELECT source, layer, scheme, crs, pixel_m, days, fingerprint, geom, year
            FROM firesift.rasters_in_use(of_layer)
        ),
        stored AS (
            SELECT source, layer, scheme, crs, pixel_m, days, fingerprint, geom, year FROM firesift.rasters
            WHERE layer = of_layer
        )
        SELECT false AS is_wanted, * FROM (TABLE stored EXCEPT TABLE wanted) AS gone
        UNION ALL
        SELECT true, * FROM (TABLE wanted EXCEPT TABLE stored) AS new
        ORDER BY is_wanted
    LOOP
        DELETE FROM firesift.rasters WHERE source = changed.source;
        INSERT INTO firesift.rasters (source, layer, scheme, crs, pixel_m, days, fingerprint, geom, year)
        SELECT
            changed.source, changed.layer, changed.scheme, changed.crs, changed.pixel_m, changed.days,
            changed.fingerprint, changed.geom, changed.year
        WHERE changed.is_wanted;
        PERFORM firesift.mark_pending('covariates', firesift.id_set(ARRAY(
            SELECT detection_id FROM firesift.all_pixels
            WHERE geom && ST_Expand(changed.geom, landscape_deg)
                AND acquired_at BETWEEN coalesce(lower(firesift.raster_period(changed.days)), '-infinity')
                AND coalesce(upper(firesift.raster_period(changed.days)), 'infinity')
        )));
        IF of_layer IN ('land_cover', 'elevation') THEN
            PERFORM firesift.mark_pending('forecasts', firesift.id_set(ARRAY(
                SELECT cluster_day_id FROM firesift.cluster_day_store
                JOIN firesift.detections ON detection_id = lead_detection_id
                WHERE geom && ST_Expand(changed.geom, forecast_deg)
            )));
            DELETE FROM firesift.built_blocks;
        END IF;
    END LOOP;
END $$;

-- A raster that shares no scheme with its layer replaces it only if it is a new map of the same ground.
CREATE OR REPLACE FUNCTION firesift.merge_raster(
    of_load bigint, facts jsonb, OUT added bigint, OUT replaced bigint, OUT clashes_with text
) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    new constant firesift.rasters := jsonb_populate_record(NULL::firesift.rasters, facts);
    before firesift.rasters[];
    former_layer text;
BEGIN
    PERFORM firesift.take_lock('stream');
    SELECT 0, 0 INTO added, replaced;
    IF EXISTS (
        SELECT FROM firesift.stated_facts AS s
        JOIN firesift.rasters AS r ON (r.source, r.fingerprint) = (new.source, new.fingerprint)
        WHERE load_id = of_load AND s.facts = merge_raster.facts
    ) THEN
        RETURN;
    END IF;
    before := ARRAY(SELECT r FROM firesift.rasters AS r WHERE layer = new.layer AND source <> new.source);
    SELECT layer INTO former_layer FROM firesift.rasters WHERE source = new.source AND layer <> new.layer;
    PERFORM firesift.state_facts(of_load, new.layer, facts);
    PERFORM firesift.rebuild_layer(layer) FROM unnest(ARRAY[former_layer, new.layer]) AS layer WHERE layer IS NOT NULL;
    SELECT 1, count(*), min(source) FILTER (WHERE 2 * ST_Area(ST_Intersection(geom, new.geom)) < ST_Area(geom))
    INTO added, replaced, clashes_with
    FROM unnest(before) WHERE source NOT IN (SELECT source FROM firesift.rasters);
END $$;

-- Where rasters of one layer overlap, the finest wins, and then the newest.
CREATE OR REPLACE FUNCTION firesift.rasters_best_first() RETURNS SETOF firesift.rasters
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM firesift.rasters ORDER BY pixel_m, year DESC, source;
END;
