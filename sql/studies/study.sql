-- Inputs that only the study uses. They stay out of the features view, so no stored model can learn from them.

-- earlier_in_400m is FIRMS's static-source count, kept to the past: the square's detections of the year before today.
-- whole_year_density counts the future too, to show what that leak is worth.
CREATE OR REPLACE FUNCTION firesift.study_inputs(since timestamptz, until timestamptz)
RETURNS TABLE (detection_id bigint, earlier_in_400m bigint, whole_year_density bigint)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT s.detection_id, s.earlier, s.whole_year
    FROM (
        SELECT
            d.detection_id, d.acquired_at,
            count(*) OVER (
                PARTITION BY firesift.cell_of(x_m, y_m, 400), satellite ORDER BY firesift.day_number(acquired_at)
                RANGE BETWEEN 365 PRECEDING AND 1 PRECEDING
            ) AS earlier,
            count(*) OVER (
                PARTITION BY firesift.cell_of(x_m, y_m, 2000), satellite, firesift.utc_year(acquired_at)
            ) AS whole_year
        FROM firesift.viirs_detections AS d
        WHERE d.acquired_at BETWEEN since - interval '8784 hours' AND until + interval '8784 hours'
    ) AS s
    WHERE s.acquired_at BETWEEN since AND until;
END;

CREATE OR REPLACE FUNCTION firesift.wildfire_km(of_detection bigint) RETURNS float8
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT (
        SELECT (p.geom <-> ST_Point(d.x_m, d.y_m, 5070)) / 1000 FROM firesift.perimeter_parts AS p
        WHERE p.year = firesift.utc_year(d.acquired_at) AND NOT p.is_prescribed
        ORDER BY p.geom <-> ST_Point(d.x_m, d.y_m, 5070) LIMIT 1
    )
    FROM firesift.detections AS d WHERE d.detection_id = of_detection;
END;

-- The newest study, with the earlier ones that asked the same question of the same data: a run of a few experiments
-- then adds to a full one instead of hiding it.
CREATE OR REPLACE VIEW firesift.current_study_runs AS
SELECT r.*
FROM firesift.runs AS r
JOIN (SELECT * FROM firesift.runs WHERE job = 'study' ORDER BY run_id DESC LIMIT 1) AS newest
    ON (r.job, r.seed, r.settings - 'only') = (newest.job, newest.seed, newest.settings - 'only');

COMMENT ON VIEW firesift.current_study_runs IS 'The newest study, and earlier ones with the same settings and data.';
COMMENT ON COLUMN firesift.current_study_runs.detections IS 'How many detections.';

CREATE OR REPLACE VIEW firesift.current_severity_runs AS
SELECT max(run_id) AS run_id, 'severity_' || (settings ->> 'source') AS experiment
FROM firesift.runs WHERE job = 'severity study' GROUP BY 2
UNION ALL
SELECT run_id, 'forecast' FROM firesift.active_forecast_model;

COMMENT ON VIEW firesift.current_severity_runs IS
'The newest severity study of each source, and the run of the active forecast.';
COMMENT ON COLUMN firesift.current_severity_runs.experiment IS
'The study''s experiment; validation, validation_tiers or forecast from training.';

CREATE OR REPLACE VIEW firesift.current_metrics AS
SELECT m.*, p.value AS published
FROM firesift.metrics AS m
LEFT JOIN firesift.published_metrics AS p
    ON (p.experiment, p.model, p.regime, p.sampling, p.setting, p.metric)
        = (m.experiment, m.model, m.regime, m.sampling, m.setting, m.metric) AND m.fold IS NULL
WHERE m.run_id = (SELECT run_id FROM firesift.active_model) AND m.experiment <> 'forecast'
    OR (m.run_id, m.experiment) IN (
        SELECT max(run_id), experiment FROM firesift.metrics JOIN firesift.current_study_runs USING (run_id) GROUP BY 2
        UNION ALL
        SELECT run_id, experiment FROM firesift.current_severity_runs
    );

COMMENT ON VIEW firesift.current_metrics IS
'Metrics of the active models and the newest studies, beside the papers'' published figures.';
COMMENT ON COLUMN firesift.current_metrics.published IS 'The paper''s figure, on its own data.';
