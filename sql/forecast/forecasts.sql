-- What the forecast writes.

-- Those that changed, and those whose lead detection's features did, in order. Not if that detection is held back.
CREATE OR REPLACE FUNCTION firesift.days_to_forecast(held int8multirange) RETURNS bigint[]
LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT cluster_day_id FROM unnest(firesift.pending('forecasts')) AS run
    JOIN firesift.cluster_day_store ON cluster_day_id >= lower(run) AND cluster_day_id < upper(run)
    WHERE NOT lead_detection_id <@ held
    UNION
    SELECT cluster_day_id FROM unnest(firesift.pending('scores')) AS run
    JOIN firesift.cluster_day_store ON lead_detection_id >= lower(run) AND lead_detection_id < upper(run)
    ORDER BY 1
);

-- Forecasts for the next day stay until a model for the next 24 hours has made its own. Their ids are lower.
CREATE OR REPLACE FUNCTION firesift.drop_next_day_forecasts() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH dropped AS (DELETE FROM firesift.next_day_squares RETURNING cluster_day_id)
    DELETE FROM firesift.forecast_store WHERE cluster_day_id <= (SELECT max(cluster_day_id) FROM dropped);
END $$;

CREATE OR REPLACE VIEW firesift.forecast_squares AS
SELECT half, square, cluster_day_id, detection_id FROM firesift.hot_squares
UNION ALL
SELECT half, square, cluster_day_id, detection_id FROM firesift.next_day_squares;

COMMENT ON VIEW firesift.forecast_squares IS 'Internal: the hot 1 km squares that forecasts of either horizon are for.';

-- The expected cost is that of sending nothing, under the active matrix.
CREATE OR REPLACE VIEW firesift.cluster_forecasts AS
SELECT
    cluster_day_id, f.day, f.forecast_from, f.pixels, f.p_insignificant, f.p_small, f.p_medium, f.p_large,
    round(p_insignificant * unmet[1] + p_small * unmet[2] + p_medium * unmet[3] + p_large * unmet[4]) AS expected_cost,
    f.built_up_km, f.basis, model_id, m.horizon, f.weather_source
FROM firesift.forecast_store AS f
LEFT JOIN firesift.forecast_models AS m USING (model_id)
CROSS JOIN (SELECT array_agg(dollars ORDER BY actual) AS unmet FROM firesift.active_costs WHERE called = 0) AS costs;

COMMENT ON VIEW firesift.cluster_forecasts IS 'The forecast for each scar and half-day.';
COMMENT ON COLUMN firesift.cluster_forecasts.cluster_day_id IS
'The sample: a scar at the end of a half-day, which one forecast is for. Clusters on one scar share it.';
COMMENT ON COLUMN firesift.cluster_forecasts.day IS
'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.cluster_forecasts.forecast_from IS
'The start of the 24 hours that are forecast: the scar''s last pass in that half-day.';
COMMENT ON COLUMN firesift.cluster_forecasts.pixels IS
'375 m squares that were hot in the last 24 hours, as one satellite sees them.';
COMMENT ON COLUMN firesift.cluster_forecasts.p_insignificant IS
'The chance that it is insignificant in the 24 hours that are forecast.';
COMMENT ON COLUMN firesift.cluster_forecasts.p_small IS
'The chance that it is small in the 24 hours that are forecast.';
COMMENT ON COLUMN firesift.cluster_forecasts.p_medium IS
'The chance that it is medium in the 24 hours that are forecast.';
COMMENT ON COLUMN firesift.cluster_forecasts.p_large IS
'The chance that it is large in the 24 hours that are forecast.';
COMMENT ON COLUMN firesift.cluster_forecasts.expected_cost IS
'Simulated dollars to expect if nothing is sent, under the active cost matrix.';
COMMENT ON COLUMN firesift.cluster_forecasts.built_up_km IS
'From the half-day''s heat to built-up land. NULL beyond 50 km, or without a land-cover map.';
COMMENT ON COLUMN firesift.cluster_forecasts.basis IS
'out_of_fold: of the training period, by a model that never saw its block; in_sample; or unseen.';
COMMENT ON COLUMN firesift.cluster_forecasts.model_id IS 'The model.';
COMMENT ON COLUMN firesift.cluster_forecasts.weather_source IS
'forecast; observed, which makes this an upper bound on what could have been known; or NULL.';

CREATE OR REPLACE VIEW firesift.detection_forecasts AS
SELECT
    d.detection_id, d.latitude, d.longitude, d.acquired_at, f.p_insignificant, f.p_small, f.p_medium, f.p_large,
    f.day, cluster_day_id, f.basis, d.geom,
    cluster_day_id <@ (SELECT firesift.pending('forecasts'))
        OR (s.half / 2)::bigint <@ (SELECT firesift.pending('cluster_days'))
        OR d.detection_id <@ (SELECT firesift.pending('weather')) AS is_stale,
    f.forecast_from, f.horizon, f.weather_source
FROM firesift.detections AS d
JOIN firesift.forecast_squares AS s
    ON s.half = firesift.half_day(d.acquired_at) AND s.square = firesift.cell_of(d.x_m, d.y_m, 1000)::integer
JOIN firesift.cluster_forecasts AS f USING (cluster_day_id)
WHERE d.satellite = ANY ((SELECT firesift.scored_satellites())::text[]);

COMMENT ON VIEW firesift.detection_forecasts IS
'Each detection with its scar''s forecast, as that stood at the end of its half-day or stands so far.';
COMMENT ON COLUMN firesift.detection_forecasts.is_stale IS
'Whether a change has outdated it. The next score replaces it.';

-- A day's last forecast stands for it. Clusters that merged later were forecast apart, and the gravest stands for
-- them. Scenes follow the clusters.
CREATE OR REPLACE VIEW firesift.severity_predictions AS
(
    SELECT DISTINCT ON (cluster_id, day)
        detection_id AS prediction_id, cluster_id, NULL::bigint AS scene_id, day, p_insignificant, p_small, p_medium,
        p_large, expected_cost, f.pixels, built_up_km, basis, kind AS model, run_id, cluster_day_id, f.horizon
    FROM firesift.cluster_members
    JOIN firesift.forecast_squares USING (detection_id)
    JOIN firesift.cluster_forecasts AS f USING (cluster_day_id)
    JOIN firesift.forecast_models USING (model_id)
    ORDER BY cluster_id, day, forecast_from >= firesift.night_start(day) DESC, expected_cost DESC, cluster_day_id,
        detection_id
)
UNION ALL
SELECT
    -row_number() OVER (ORDER BY run_id, model, scene_id), NULL, scene_id, observed_on, p_insignificant, p_small,
    p_medium, p_large, NULL, fire_pixels, NULL, 'unseen', model, run_id, NULL, NULL
FROM firesift.scene_ratings JOIN firesift.scenes USING (scene_id);

COMMENT ON VIEW firesift.severity_predictions IS
'The four probabilities as they last stood on each day of each cluster, and for each rated scene.';
COMMENT ON COLUMN firesift.severity_predictions.prediction_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.severity_predictions.pixels IS
'375 m squares that were hot in the last 24 hours, on the cluster''s whole scar.';
