-- The stored models, and which of them are active.

CREATE OR REPLACE VIEW firesift.active_model AS
SELECT model_id, run_id, kind, activated_at, settings ->> 'weather' AS weather
FROM firesift.models
WHERE activated_at IS NOT NULL
ORDER BY activated_at DESC LIMIT 1;

COMMENT ON VIEW firesift.active_model IS 'The model that scores detections: the one activated last.';
COMMENT ON COLUMN firesift.active_model.weather IS
'What it learnt from: forecast; observed, which makes its figures upper bounds; or NULL for none.';

CREATE OR REPLACE VIEW firesift.active_forecast_model AS
SELECT model_id, run_id, kind, activated_at, horizon, settings ->> 'weather' AS weather
FROM firesift.forecast_models
WHERE activated_at IS NOT NULL
ORDER BY activated_at DESC LIMIT 1;

COMMENT ON VIEW firesift.active_forecast_model IS 'The model that forecasts size: the one activated last.';
COMMENT ON COLUMN firesift.active_forecast_model.weather IS
'What it learnt from: forecast; observed, which makes its figures upper bounds; or NULL for none.';

-- The forecast that was trained with a classifier, if it can still forecast.
CREATE OR REPLACE FUNCTION firesift.forecast_of(of_model bigint) RETURNS bigint
LANGUAGE sql STABLE
RETURN (
    SELECT max(f.model_id) FROM firesift.models AS m JOIN firesift.forecast_models AS f USING (run_id)
    WHERE m.model_id = of_model AND f.kind = 'lightgbm' AND f.horizon <> 'next day'
);

CREATE OR REPLACE VIEW firesift.model_list AS
SELECT
    model_id, model_id IN (SELECT a.model_id FROM firesift.active_model AS a) AS is_active,
    CASE job
        WHEN 'train' THEN 'trained' WHEN 'import' THEN 'imported' WHEN 'recalibrate' THEN 'recalibrated' ELSE job
    END AS origin,
    kind, CASE WHEN goes IS NULL THEN 'VIIRS' ELSE 'VIIRS, GOES' END AS sensors,
    firesift.forecast_of(model_id) IS NOT NULL AS has_forecast, (data_until AT TIME ZONE 'UTC')::date AS learnt_until,
    date_trunc('second', started_at) AS stored_at
FROM firesift.models JOIN firesift.runs USING (run_id);

COMMENT ON VIEW firesift.model_list IS 'The stored models. The shipped one is stored when it is first used.';
COMMENT ON COLUMN firesift.model_list.is_active IS 'Whether it is the one that scores.';
COMMENT ON COLUMN firesift.model_list.origin IS 'shipped, trained, imported or recalibrated.';
COMMENT ON COLUMN firesift.model_list.sensors IS 'What it has a classifier for.';
COMMENT ON COLUMN firesift.model_list.has_forecast IS 'Whether it comes with a forecast of size.';
COMMENT ON COLUMN firesift.model_list.learnt_until IS 'The last day of VIIRS that it learnt from.';
COMMENT ON COLUMN firesift.model_list.stored_at IS 'When it was stored here.';

CREATE OR REPLACE FUNCTION firesift.model_activated() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.refill(tg_argv[0]);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER outdates_scores AFTER UPDATE OF activated_at ON firesift.models
EXECUTE FUNCTION firesift.model_activated('scores');

CREATE OR REPLACE TRIGGER outdates_forecasts AFTER UPDATE OF activated_at ON firesift.forecast_models
EXECUTE FUNCTION firesift.model_activated('forecasts');

-- Why a model should not take the place of an active one that was trained here, or NULL.
CREATE OR REPLACE FUNCTION firesift.objection_to(of_model bigint) RETURNS text
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH figures AS (
        SELECT model_id, metric, value, margin
        FROM (
            VALUES ('balanced', 'f1', 0.05), ('natural', 'first_pass_recall_at_5', 0.15)
        ) AS gate (sampling, metric, margin)
        JOIN firesift.metrics USING (sampling, metric) JOIN firesift.models USING (run_id)
        WHERE experiment = 'validation' AND fold IS NULL AND setting IN ('', 'all fires')
    )
    SELECT coalesce(
        (
            SELECT format('the paper''s model ranks new fires worse than model %s, which is active', active.model_id)
            FROM firesift.models AS new, firesift.active_model AS active
            WHERE new.model_id = of_model AND new.kind = 'paper' AND active.kind <> 'paper'
        ),
        (
            SELECT format(
                'its %s is %s, and model %s''s was %s', metric, round(new.value::numeric, 3), active.model_id,
                round(active.value::numeric, 3)
            )
            FROM figures AS new JOIN figures AS active USING (metric)
            WHERE new.model_id = of_model AND active.model_id = (SELECT model_id FROM firesift.active_model)
                AND new.value < active.value - new.margin
            ORDER BY metric LIMIT 1
        )
    );
END;
