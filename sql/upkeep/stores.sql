-- Every stored result, how far a changed row can alter it, and what of it is pending.

-- A change reaches its own square of reach_m and the eight around it, for reach_hours after it. A store that a load
-- keeps is never pending. When one of its files or settings changes, a store is refilled.
CREATE OR REPLACE VIEW firesift.stores AS
SELECT store_id, store, kept_by, reach_m::float8, 24 * reach_days AS reach_hours, files::text[], settings::text[]
FROM (VALUES
    (1, 'fires', 'load', 0, 0, '{sql/records/*.sql}', '{}'),
    (2, 'labels', 'load', 50000, 366, '{sql/labels/labels.sql}', '{}'),
    (3, 'persistent_sites', 'load', 100, 366, '{sql/labels/composition.sql}', '{}'),
    (4, 'density', 'load', 2000, 1, '{sql/features/density.sql}', '{}'),
    (5, 'watched', 'load', NULL, 6, '{sql/features/watched.sql}', '{}'),
    (6, 'activity', 'score', 300000, 7, '{sql/features/activity.sql, sql/features/watched.sql}', '{}'),
    (7, 'history', 'score', 4000, 730, '{sql/features/history.sql, sql/features/watched.sql}', '{}'),
    -- A detection reaches its own satellite's minute.
    (14, 'artefacts', 'score', NULL, 0, '{sql/features/artefacts.sql}', '{}'),
    (15, 'goes_activity', 'score', 4000, 30,
        '{sql/core/pixels.sql, sql/features/goes_activity.sql, sql/features/goes_sparks.sql}', '{}'),
    (8, 'covariates', 'score', 0, 0,
        '{pipeline/features/covariates.py, pipeline/features/landscape.py, pipeline/features/sampling.py,
        pipeline/load/formats/raster_files.py, models/land.py}', '{}'),
    -- It is the weather that reaches so far, and not a pixel.
    (16, 'weather', 'score', 200000, 90,
        '{sql/features/weather.sql, models/weather.py, pipeline/features/weather.py}', '{}'),
    -- A score reaches other pixels' tiers, through the alarm budget.
    (9, 'scores', 'score', NULL, 1,
        '{models/detection/*.py, sql/core/pixels.sql, sql/features/sun.sql, sql/features/goes_sightings.sql}',
        '{review_probability, high_probability}'),
    -- Long enough to bridge a few days of cloud, or a short outage.
    (10, 'grouping', 'score', 1000, 5, '{models/grouping/clustering.py, sql/clusters/links.sql}', '{}'),
    (11, 'clusters', 'score', 0, 0,
        '{sql/core/pixels.sql, sql/clusters/measures.sql, sql/clusters/records.sql, sql/review/standing.sql}',
        '{queue_hours, fire_reach_m, neighbour_m, running_pixels, fast_pixels, burn_margin_pixels, dismissal_reach_m}'),
    -- A detection reaches its own cluster's outlines, from its half-day on.
    (17, 'outlines', 'score', 0, NULL, '{models/outlines/*.py, sql/outlines/upkeep.sql}', '{}'),
    (18, 'surroundings', 'score', 0, 0, '{sql/places/*.sql}', '{downwind_m}'),
    (12, 'cluster_days', 'score', NULL, 30,
        '{sql/forecast/cluster_days.sql, sql/forecast/totals.sql, models/grouping/scars.py}', '{}'),
    (13, 'forecasts', 'score', 0, 0,
        '{sql/forecast/features.sql, sql/forecast/goes.sql, models/forecast/trees.py, pipeline/features/chips.py}',
        '{}')
) AS s (store_id, store, kept_by, reach_m, reach_days, files, settings);

COMMENT ON VIEW firesift.stores IS 'Every stored result, and how far a changed row can alter it.';
COMMENT ON COLUMN firesift.stores.store_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.stores.store IS 'Its name.';
COMMENT ON COLUMN firesift.stores.kept_by IS 'The command that brings it up to date.';
COMMENT ON COLUMN firesift.stores.reach_m IS
'A change reaches its own square of this size and the eight around. NULL for everywhere.';
COMMENT ON COLUMN firesift.stores.reach_hours IS 'And for this long after it.';
COMMENT ON COLUMN firesift.stores.files IS 'The files that hold its rule.';
COMMENT ON COLUMN firesift.stores.settings IS 'The settings that it reads.';

CREATE OR REPLACE FUNCTION firesift.reach_m(of_store text) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT reach_m FROM firesift.stores WHERE store = of_store);

CREATE OR REPLACE FUNCTION firesift.reach_days(of_store text) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT reach_hours / 24 FROM firesift.stores WHERE store = of_store);

CREATE OR REPLACE FUNCTION firesift.reach(of_store text) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.days(firesift.reach_days(of_store));

-- Ids of pixels. For 'grouping' they are of clusters, for 'forecasts' of samples, and for 'cluster_days' they
-- are day numbers. For 'outlines' they are of outlines.
CREATE OR REPLACE FUNCTION firesift.pending(of_store text) RETURNS int8multirange
LANGUAGE sql STABLE PARALLEL SAFE
-- Adding nothing gives a copy in memory. The stored value may be compressed, and be unpacked again for each use.
RETURN coalesce((SELECT pending + '{}' FROM firesift.store_state WHERE store = of_store), '{}');

CREATE OR REPLACE FUNCTION firesift.pixel_stores() RETURNS text[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '{activity, history, artefacts, goes_activity, covariates, weather, scores}'::text[];

-- Pending features are removed, so that no model can be fed a stale one. Scores and forecasts stay until replaced.
CREATE OR REPLACE FUNCTION firesift.mark_pending(of_store text, ids int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    feature_table constant text := CASE of_store
        WHEN 'activity' THEN 'activity_store'
        WHEN 'history' THEN 'history_store'
        WHEN 'covariates' THEN 'covariate_store'
        WHEN 'artefacts' THEN 'artefact_store'
        WHEN 'goes_activity' THEN 'goes_store'
        WHEN 'weather' THEN 'weather_store'
    END;
BEGIN
    PERFORM firesift.take_lock('stream');
    IF feature_table IS NOT NULL THEN
        EXECUTE format(
            'DELETE FROM firesift.%I USING unnest($1) AS run WHERE detection_id >= lower(run) AND detection_id < upper(run)',
            feature_table
        ) USING ids - firesift.pending(of_store);
        PERFORM firesift.mark_pending('scores', ids);
    END IF;
    UPDATE firesift.store_state SET pending = pending + ids WHERE store = of_store AND NOT pending @> ids;
END $$;

CREATE OR REPLACE FUNCTION firesift.mark_done(of_store text, ids int8multirange DEFAULT firesift.every_id())
RETURNS void LANGUAGE sql
BEGIN ATOMIC
    UPDATE firesift.store_state SET pending = pending - ids WHERE store = of_store AND pending && ids;
END;

-- Places and times that a change has reached, as squares with their periods, so that overlaps are visited once.
CREATE OR REPLACE FUNCTION firesift.reached_squares(boxes geometry[], periods tstzrange[])
RETURNS TABLE (geom geometry, during tstzmultirange)
LANGUAGE sql IMMUTABLE ROWS 100
BEGIN ATOMIC
    WITH grid (square_m) AS (VALUES (25000))
    SELECT firesift.cell_in_degrees(square, square_m), range_agg(period)
    FROM grid, (SELECT unnest(boxes) AS box, unnest(periods) AS period) AS reached,
        firesift.cells_under(box, square_m) AS square
    GROUP BY square, square_m;
END;
