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
JOIN LATERAL (SELECT * FROM firesift.features WHERE detection_id = c.lead_detection_id OFFSET 0) AS f ON true
WHERE c.day < (SELECT firesift.first_pending_day('cluster_days')) AND NOT f.is_pending;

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

-- A next day counts only if it is over, and was no outage.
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
        AND c.day + 1 < (
            SELECT least(max(day), firesift.first_pending_day('cluster_days')) FROM firesift.cluster_day_store
        )
    OFFSET 0
) AS next ON true
WHERE c.day < (SELECT firesift.first_pending_day('cluster_days'));

CREATE OR REPLACE VIEW firesift.active_forecast_model AS
SELECT model_id, run_id, kind, activated_at
FROM firesift.forecast_models
WHERE activated_at IS NOT NULL
ORDER BY activated_at DESC LIMIT 1;

-- The expected cost is that of sending nothing, under the active matrix.
CREATE OR REPLACE VIEW firesift.cluster_forecasts AS
SELECT
    cluster_day_id, c.day, firesift.day_start(c.day + 1) AS forecast_from, c.pixels,
    f.p_insignificant, f.p_small, f.p_medium, f.p_large,
    round(p_insignificant * unmet[1] + p_small * unmet[2] + p_medium * unmet[3] + p_large * unmet[4]) AS expected_cost,
    f.built_up_km, f.basis, f.model_id
FROM firesift.cluster_day_store AS c
JOIN firesift.forecast_store AS f USING (cluster_day_id)
CROSS JOIN (SELECT array_agg(dollars ORDER BY actual) AS unmet FROM firesift.active_costs WHERE called = 0) AS costs;

CREATE OR REPLACE VIEW firesift.detection_forecasts AS
SELECT
    d.detection_id, d.latitude, d.longitude, d.acquired_at, f.p_insignificant, f.p_small, f.p_medium, f.p_large,
    s.day, cluster_day_id, f.basis, d.geom
FROM firesift.detections AS d
JOIN firesift.hot_squares AS s
    ON s.day = firesift.severity_day(d.acquired_at) AND s.square = firesift.cell_of(d.x_m, d.y_m, 1000)::integer
JOIN firesift.forecast_store AS f USING (cluster_day_id)
WHERE firesift.is_viirs(d.satellite)
    AND d.acquired_at < (SELECT firesift.day_start(firesift.first_pending_day('forecasts')));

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
