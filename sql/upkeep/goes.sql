-- What follows when GOES pixels come, change or go.

CREATE OR REPLACE FUNCTION firesift.within_reach_of_goes(ids int8multirange) RETURNS int8multirange
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    RETURN firesift.id_set(ARRAY(
        WITH changed AS MATERIALIZED (SELECT acquired_at, x_m, y_m FROM firesift.goes_pixels_in(ids)),
        squares AS (
            SELECT
                firesift.cell_of(x_m, y_m, firesift.reach_m('goes_activity')) AS square, min(acquired_at) AS since,
                max(acquired_at) + firesift.reach('goes_activity') AS until
            FROM changed GROUP BY 1
        )
        SELECT p.detection_id
        FROM (
            SELECT cell, min(since) AS since, max(until) AS until
            FROM squares, unnest(firesift.history_cells(square)) AS cell GROUP BY cell
        ) AS reached, firesift.goes_pixels_at(cell, since, until) AS p
        UNION ALL
        SELECT p.detection_id
        FROM unnest((
            SELECT range_agg(tstzrange(acquired_at, acquired_at + firesift.spark_reach(), '[]')) FROM changed
        )) AS run, LATERAL (
            SELECT detection_id FROM firesift.goes_pixels WHERE acquired_at BETWEEN lower(run) AND upper(run) OFFSET 0
        ) AS p
    ));
END $$;

-- The detections whose row of goes_sightings these pixels can decide: those near them, and those anywhere for which no
-- other pixel shows that GOES was reporting.
CREATE OR REPLACE FUNCTION firesift.detections_after_goes(ids int8multirange) RETURNS int8multirange
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    memory constant interval := firesift.goes_memory();
    reached constant tstzmultirange := (
        SELECT range_agg(tstzrange(acquired_at, acquired_at + memory, '[]'))
        FROM (SELECT DISTINCT acquired_at FROM firesift.goes_pixels_in(ids)) AS changed
    );
    reported constant tstzmultirange := (
        SELECT coalesce(range_agg(tstzrange(acquired_at, acquired_at + memory, '[]')), '{}')
        FROM unnest(reached) AS run, LATERAL (
            SELECT DISTINCT acquired_at FROM firesift.goes_pixels
            WHERE acquired_at BETWEEN lower(run) - memory AND upper(run) AND NOT detection_id <@ ids
        ) AS others
    );
BEGIN
    RETURN firesift.id_set(ARRAY(
        SELECT d.detection_id
        FROM (
            SELECT cell + step AS cell, unnest(range_agg(during)) AS period
            FROM (
                SELECT cell, range_agg(tstzrange(acquired_at, acquired_at + memory, '[]')) AS during
                FROM firesift.goes_pixels_in(ids) GROUP BY cell
            ) AS changed, unnest(firesift.neighbours()) AS step
            GROUP BY 1
        ) AS near, firesift.viirs_detections_at(cell, lower(period), upper(period)) AS d
        UNION ALL
        SELECT d.detection_id FROM unnest(reached - reported) AS run, LATERAL (
            SELECT detection_id FROM firesift.detections WHERE acquired_at BETWEEN lower(run) AND upper(run) OFFSET 0
        ) AS d
    ));
END $$;

-- After they came, and both before and after they move or change.
CREATE OR REPLACE FUNCTION firesift.goes_changed(ids int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.take_lock('stream');
    IF EXISTS (SELECT FROM firesift.goes_store) THEN
        PERFORM firesift.mark_pending('goes_activity', firesift.within_reach_of_goes(ids));
    END IF;
    IF EXISTS (SELECT FROM firesift.predictions) THEN
        PERFORM firesift.mark_pending('scores', firesift.detections_after_goes(ids));
    END IF;
    IF EXISTS (SELECT FROM firesift.forecast_store) THEN
        PERFORM firesift.mark_pending('forecasts', firesift.samples_near_goes(ids));
    END IF;
    PERFORM firesift.mark_pending(store, ids) FROM unnest('{goes_activity, covariates, weather}'::text[]) AS store;
    PERFORM firesift.regroup(ids);
END $$;

-- Before they are deleted.
CREATE OR REPLACE FUNCTION firesift.goes_leaving(ids int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.goes_changed(ids), firesift.drop_scores(ids);
END $$;

-- When the active model has no part for GOES, nothing that another model said of its pixels stays.
CREATE OR REPLACE FUNCTION firesift.leave_goes_unscored() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    ids constant int8multirange := firesift.id_set(
        ARRAY(SELECT detection_id FROM firesift.goes_pixels_in(firesift.pending('scores')))
    );
BEGIN
    PERFORM firesift.regroup(ids), firesift.drop_scores(ids);
END $$;
