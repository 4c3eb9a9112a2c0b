-- What the severity forecast reads, what it is judged on, and what it writes.

-- Until a day's night has been seen, whatever depends on it is NULL: a fire must not look out because it is afternoon.
CREATE OR REPLACE VIEW firesift.severity_features AS
SELECT
    c.cluster_day_id, c.day, c.lead_detection_id, c.has_night,
    c.daytime_pixels, c.daytime_frp, c.daytime_peak_frp, c.daytime_new_share, c.daytime_first_hour, c.daytime_last_hour,
    c.daytime_frp / nullif(c.daytime_pixels, 0) AS daytime_pixel_frp,
    c.nearby_pixels_yesterday, c.nearby_pixels_two_days_ago, c.nearby_pixels_week_before,
    c.region_daytime_heat, c.region_daytime_heat_yesterday, c.region_night_heat_yesterday,
    ((1 + c.region_daytime_heat) / (1 + c.region_daytime_heat_yesterday))::real AS region_daytime_trend,
    whole.pixels, whole.spread_km, whole.nearby_pixels, whole.nearby_night_pixels, whole.region_night_heat,
    whole.night_pixels, whole.night_frp, whole.night_peak_frp, whole.night_new_share, whole.night_first_hour,
    whole.night_last_hour, whole.night_frp / nullif(whole.night_pixels, 0) AS night_pixel_frp,
    ((1 + whole.night_pixels) / (1 + c.daytime_pixels))::real AS night_to_daytime,
    (whole.nearby_pixels / (1 + c.nearby_pixels_yesterday))::real AS nearby_growth,
    (whole.nearby_pixels / (1 + c.nearby_pixels_week_before / 7))::real AS nearby_growth_week,
    ((1 + whole.region_night_heat) / (1 + c.region_night_heat_yesterday))::real AS region_night_trend,
    f.mean_frp_12km_week, f.night_share_12km_week, f.sites_300km_week, f.size_300km_week, f.night_share_300km_week,
    f.site_heat_month, f.site_heat_years, f.site_night_share, f.area_heat_month, f.area_heat_years,
    f.summer, f.day_of_year, f.weekday, f.crop_share, f.forest_share, f.grass_share, f.built_share,
    f.elevation_m, f.slope_deg, f.erc, f.vs, f.rmin, f.tmmx, f.vpd, f.fm100
FROM firesift.cluster_day_store AS c
LEFT JOIN LATERAL (SELECT c.* WHERE c.has_night) AS whole ON true
-- OFFSET 0 reads one detection's features for each row, and not every detection's.
JOIN LATERAL (SELECT * FROM firesift.features WHERE detection_id = c.lead_detection_id OFFSET 0) AS f ON true
WHERE NOT firesift.date_number(c.day)::bigint <@ (SELECT firesift.pending('cluster_days')) AND NOT f.is_pending;

COMMENT ON VIEW firesift.severity_features IS
'Every input of the forecast. Nothing here comes from a label or from after the day.';
COMMENT ON COLUMN firesift.severity_features.cluster_day_id IS
'The cluster-day: what one forecast is for. Clusters on one scar share it.';
COMMENT ON COLUMN firesift.severity_features.day IS
'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.severity_features.lead_detection_id IS 'The day''s hottest detection.';
COMMENT ON COLUMN firesift.severity_features.has_night IS
'Whether the day''s night has been seen. Until then, what depends on it is NULL.';
COMMENT ON COLUMN firesift.severity_features.daytime_pixels IS 'Hot 375 m squares by day: from 11:00 to 03:00 UTC.';
COMMENT ON COLUMN firesift.severity_features.daytime_frp IS 'Total megawatts by day.';
COMMENT ON COLUMN firesift.severity_features.daytime_peak_frp IS 'Megawatts of the hottest pixel by day.';
COMMENT ON COLUMN firesift.severity_features.daytime_new_share IS
'Share of detections by day in 1 km squares that were cold for five days.';
COMMENT ON COLUMN firesift.severity_features.daytime_first_hour IS
'Hours after local solar noon of the first detection by day.';
COMMENT ON COLUMN firesift.severity_features.daytime_last_hour IS
'Hours after local solar noon of the last detection by day.';
COMMENT ON COLUMN firesift.severity_features.daytime_pixel_frp IS 'Megawatts per pixel by day.';
COMMENT ON COLUMN firesift.severity_features.nearby_pixels_yesterday IS
'Hot pixels of any cluster, within 4 to 8 km, the day before.';
COMMENT ON COLUMN firesift.severity_features.nearby_pixels_two_days_ago IS 'The same, two days before.';
COMMENT ON COLUMN firesift.severity_features.nearby_pixels_week_before IS 'The same, three to nine days before.';
COMMENT ON COLUMN firesift.severity_features.region_daytime_heat IS
'Sum of log(1 + pixels by day) over the clusters in a 900 km square.';
COMMENT ON COLUMN firesift.severity_features.region_daytime_heat_yesterday IS 'The same sum by day for the day before.';
COMMENT ON COLUMN firesift.severity_features.region_night_heat_yesterday IS 'The same sum by night for the day before.';
COMMENT ON COLUMN firesift.severity_features.region_daytime_trend IS
'Today''s regional heat by day over the day before''s.';
COMMENT ON COLUMN firesift.severity_features.pixels IS '375 m squares that were hot that day.';
COMMENT ON COLUMN firesift.severity_features.spread_km IS 'The diagonal of the box around the day''s detections.';
COMMENT ON COLUMN firesift.severity_features.nearby_pixels IS 'Hot pixels of any cluster, within 4 to 8 km, that day.';
COMMENT ON COLUMN firesift.severity_features.nearby_night_pixels IS
'Hot pixels of any cluster, within 4 to 8 km, that night.';
COMMENT ON COLUMN firesift.severity_features.region_night_heat IS
'Sum of log(1 + pixels by night) over the clusters in a 900 km square.';
COMMENT ON COLUMN firesift.severity_features.night_pixels IS 'Hot 375 m squares by night: from 03:00 to 11:00 UTC.';
COMMENT ON COLUMN firesift.severity_features.night_frp IS 'Total megawatts by night.';
COMMENT ON COLUMN firesift.severity_features.night_peak_frp IS 'Megawatts of the hottest pixel by night.';
COMMENT ON COLUMN firesift.severity_features.night_new_share IS
'Share of detections by night in 1 km squares that were cold for five days.';
COMMENT ON COLUMN firesift.severity_features.night_first_hour IS
'Hours after local solar noon of the first detection by night.';
COMMENT ON COLUMN firesift.severity_features.night_last_hour IS
'Hours after local solar noon of the last detection by night.';
COMMENT ON COLUMN firesift.severity_features.night_pixel_frp IS 'Megawatts per pixel by night.';
COMMENT ON COLUMN firesift.severity_features.night_to_daytime IS 'Pixels by night over pixels by day, each plus one.';
COMMENT ON COLUMN firesift.severity_features.nearby_growth IS 'nearby_pixels over one more than the day before''s.';
COMMENT ON COLUMN firesift.severity_features.nearby_growth_week IS
'nearby_pixels over one more than the week before''s daily mean.';
COMMENT ON COLUMN firesift.severity_features.region_night_trend IS
'Today''s regional heat by night over the day before''s.';

CREATE OR REPLACE FUNCTION firesift.seen_between(first_day date, last_day date, by_night boolean) RETURNS SETOF bigint
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT cluster_day_id FROM firesift.cluster_day_store
    WHERE day BETWEEN first_day AND last_day AND CASE WHEN by_night THEN night_pixels ELSE daytime_pixels END > 0;
END;

-- Nothing was reported in one half of that day, where the week before had five clusters a day in that half. In a small
-- area's data, which has fewer, silence only means that nothing burnt.
CREATE OR REPLACE FUNCTION firesift.silent_halves(day date) RETURNS SETOF boolean
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT by_night FROM (VALUES (false), (true)) AS half (by_night)
    WHERE CASE WHEN NOT EXISTS (SELECT FROM firesift.seen_between(day, day, by_night) OFFSET 0)
        THEN (SELECT count(*) >= 5 * 7 FROM firesift.seen_between(day - 7, day - 1, by_night))
    END;
END;

-- A next day counts only if it is over, and was no outage. OFFSET 0 asks that once for each row, by index.
CREATE OR REPLACE VIEW firesift.cluster_days AS
SELECT
    c.cluster_day_id, c.day, c.lead_detection_id, d.latitude, d.longitude, d.x_m, d.y_m,
    firesift.block_of(d.latitude, d.longitude) AS block_id, l.fire_id, c.pixels, next.pixels AS pixels_next_day,
    firesift.severity_of(next.pixels) AS severity, firesift.severity_name(firesift.severity_of(next.pixels)) AS class
FROM firesift.cluster_day_store AS c
JOIN firesift.detections AS d ON d.detection_id = c.lead_detection_id
LEFT JOIN firesift.label_store AS l USING (detection_id)
LEFT JOIN LATERAL (
    SELECT coalesce((
        SELECT n.pixels FROM firesift.cluster_day_store AS n
        WHERE n.cluster_day_id = c.successor_id AND n.cluster_day_id < firesift.cluster_day_id(c.day + 2)
    ), 0) AS pixels
    WHERE NOT EXISTS (SELECT FROM firesift.silent_halves(c.day + 1) OFFSET 0)
        AND c.day + 1 < (SELECT max(day) FROM firesift.cluster_day_store)
        AND NOT firesift.date_number(c.day + 1)::bigint <@ (SELECT firesift.pending('cluster_days'))
    OFFSET 0
) AS next ON true
WHERE NOT firesift.date_number(c.day)::bigint <@ (SELECT firesift.pending('cluster_days'));

COMMENT ON VIEW firesift.cluster_days IS
'Each scar at the end of a day on which it was seen, and the next day''s size.';
COMMENT ON COLUMN firesift.cluster_days.cluster_day_id IS
'The cluster-day: what one forecast is for. Clusters on one scar share it.';
COMMENT ON COLUMN firesift.cluster_days.day IS 'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.cluster_days.lead_detection_id IS 'The day''s hottest detection.';
COMMENT ON COLUMN firesift.cluster_days.block_id IS
'The south-west corner of the 5-degree block, as ''latitude,longitude''.';
COMMENT ON COLUMN firesift.cluster_days.fire_id IS
'The fire''s unique identifier, else its IRWIN id, else one made from its year and shape.';
COMMENT ON COLUMN firesift.cluster_days.pixels IS '375 m squares that were hot that day.';
COMMENT ON COLUMN firesift.cluster_days.pixels_next_day IS
'375 m squares hot on the next day. NULL in an outage, and until that day is over.';
COMMENT ON COLUMN firesift.cluster_days.severity IS
'The class as a number: 0 insignificant, 1 small, 2 medium, 3 large.';
COMMENT ON COLUMN firesift.cluster_days.class IS
'insignificant (no fire pixel), small (1 to 8), medium (9 to 28) or large.';

-- Those that changed, and those whose lead detection's features did, in order.
CREATE OR REPLACE FUNCTION firesift.days_to_forecast() RETURNS bigint[]
LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT cluster_day_id FROM unnest(firesift.pending('forecasts')) AS run
    JOIN firesift.cluster_day_store ON cluster_day_id >= lower(run) AND cluster_day_id < upper(run)
    UNION
    SELECT cluster_day_id FROM unnest(firesift.pending('scores')) AS run
    JOIN firesift.cluster_day_store ON lead_detection_id >= lower(run) AND lead_detection_id < upper(run)
    ORDER BY 1
);

-- The expected cost is that of sending nothing, under the active matrix.
CREATE OR REPLACE VIEW firesift.cluster_forecasts AS
SELECT
    cluster_day_id, c.day, firesift.day_start(c.day + 1) AS forecast_from, c.pixels,
    f.p_insignificant, f.p_small, f.p_medium, f.p_large,
    round(p_insignificant * unmet[1] + p_small * unmet[2] + p_medium * unmet[3] + p_large * unmet[4]) AS expected_cost,
    f.built_up_km, f.basis, f.model_id, 'next day' AS horizon
FROM firesift.cluster_day_store AS c
JOIN firesift.forecast_store AS f USING (cluster_day_id)
CROSS JOIN (SELECT array_agg(dollars ORDER BY actual) AS unmet FROM firesift.active_costs WHERE called = 0) AS costs;

COMMENT ON VIEW firesift.cluster_forecasts IS 'The forecast for each cluster-day.';
COMMENT ON COLUMN firesift.cluster_forecasts.cluster_day_id IS
'The cluster-day: what one forecast is for. Clusters on one scar share it.';
COMMENT ON COLUMN firesift.cluster_forecasts.day IS
'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.cluster_forecasts.forecast_from IS 'The start of the 24 hours that are forecast.';
COMMENT ON COLUMN firesift.cluster_forecasts.pixels IS '375 m squares that were hot that day.';
COMMENT ON COLUMN firesift.cluster_forecasts.p_insignificant IS
'The chance that it is insignificant. For a cluster, that is on the next day.';
COMMENT ON COLUMN firesift.cluster_forecasts.p_small IS
'The chance that it is small. For a cluster, that is on the next day.';
COMMENT ON COLUMN firesift.cluster_forecasts.p_medium IS
'The chance that it is medium. For a cluster, that is on the next day.';
COMMENT ON COLUMN firesift.cluster_forecasts.p_large IS
'The chance that it is large. For a cluster, that is on the next day.';
COMMENT ON COLUMN firesift.cluster_forecasts.expected_cost IS
'Simulated dollars to expect if nothing is sent, under the active cost matrix.';
COMMENT ON COLUMN firesift.cluster_forecasts.built_up_km IS
'From the day''s heat to built-up land. NULL beyond 50 km, or without a land-cover map.';
COMMENT ON COLUMN firesift.cluster_forecasts.basis IS
'out_of_fold: of the training period, by a model that never saw its block; in_sample; or unseen.';
COMMENT ON COLUMN firesift.cluster_forecasts.model_id IS 'The model.';

CREATE OR REPLACE VIEW firesift.detection_forecasts AS
SELECT
    d.detection_id, d.latitude, d.longitude, d.acquired_at, f.p_insignificant, f.p_small, f.p_medium, f.p_large,
    s.day, cluster_day_id, f.basis, d.geom,
    cluster_day_id <@ (SELECT firesift.pending('forecasts'))
        OR firesift.date_number(s.day)::bigint <@ (SELECT firesift.pending('cluster_days')) AS is_stale
FROM firesift.detections AS d
JOIN firesift.hot_squares AS s
    ON s.day = firesift.severity_day(d.acquired_at) AND s.square = firesift.cell_of(d.x_m, d.y_m, 1000)::integer
JOIN firesift.forecast_store AS f USING (cluster_day_id)
WHERE d.satellite = ANY ((SELECT firesift.scored_satellites())::text[]);

COMMENT ON VIEW firesift.detection_forecasts IS 'Each detection with the forecast for its cluster and day.';
COMMENT ON COLUMN firesift.detection_forecasts.p_insignificant IS
'The chance that it is insignificant. For a cluster, that is on the next day.';
COMMENT ON COLUMN firesift.detection_forecasts.p_small IS
'The chance that it is small. For a cluster, that is on the next day.';
COMMENT ON COLUMN firesift.detection_forecasts.p_medium IS
'The chance that it is medium. For a cluster, that is on the next day.';
COMMENT ON COLUMN firesift.detection_forecasts.p_large IS
'The chance that it is large. For a cluster, that is on the next day.';
COMMENT ON COLUMN firesift.detection_forecasts.day IS
'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.detection_forecasts.cluster_day_id IS
'The cluster-day: what one forecast is for. Clusters on one scar share it.';
COMMENT ON COLUMN firesift.detection_forecasts.basis IS
'out_of_fold: of the training period, by a model that never saw its block; in_sample; or unseen.';
COMMENT ON COLUMN firesift.detection_forecasts.is_stale IS
'Whether a change has outdated it. The next score replaces it.';

-- Clusters that merged later were forecast apart, and the gravest stands for the day. Scenes follow the clusters.
CREATE OR REPLACE VIEW firesift.severity_predictions AS
(
    SELECT DISTINCT ON (cluster_id, day)
        detection_id AS prediction_id, cluster_id, NULL::bigint AS scene_id, day, p_insignificant, p_small, p_medium,
        p_large, expected_cost, f.pixels, built_up_km, basis, kind AS model, run_id, cluster_day_id
    FROM firesift.cluster_members
    JOIN firesift.hot_squares USING (detection_id)
    JOIN firesift.cluster_forecasts AS f USING (cluster_day_id, day)
    JOIN firesift.forecast_models USING (model_id)
    ORDER BY cluster_id, day, expected_cost DESC, cluster_day_id, detection_id
)
UNION ALL
SELECT
    -row_number() OVER (ORDER BY run_id, model, scene_id), NULL, scene_id, observed_on, p_insignificant, p_small,
    p_medium, p_large, NULL, fire_pixels, NULL, 'unseen', model, run_id, NULL
FROM firesift.scene_ratings JOIN firesift.scenes USING (scene_id);

COMMENT ON VIEW firesift.severity_predictions IS
'The four probabilities for each cluster''s next day, and for each rated scene.';
COMMENT ON COLUMN firesift.severity_predictions.prediction_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.severity_predictions.pixels IS
'375 m squares that were hot that day, on the cluster''s whole scar.';
