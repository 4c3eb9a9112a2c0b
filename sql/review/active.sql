-- The clusters of the moment: which need an analyst, and what is at stake in each.

-- The queue's "now" is the newest scored detection, so a replay reads like the live season.
CREATE OR REPLACE FUNCTION firesift.clock() RETURNS timestamptz
LANGUAGE sql STABLE
RETURN (SELECT max(last_seen) FROM firesift.cluster_store WHERE last_seen <= firesift.latest_possible());

COMMENT ON FUNCTION firesift.clock IS 'The time of the newest scored detection, which is the queue''s now.';

CREATE OR REPLACE FUNCTION firesift.queue_start() RETURNS timestamptz
LANGUAGE sql STABLE
RETURN firesift.clock() - firesift.queue_window();

-- Each gets its scar's newest forecast. Where it spans two scars, it gets the graver.
CREATE OR REPLACE FUNCTION firesift.list_clusters() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    since constant timestamptz := firesift.queue_start();
BEGIN
    DELETE FROM firesift.listed_clusters;
    INSERT INTO firesift.listed_clusters
    WITH RECURSIVE days AS (
        SELECT DISTINCT cluster_id, cluster_day_id
        FROM firesift.forecast_squares JOIN firesift.cluster_members USING (detection_id)
        WHERE half >= firesift.half_day(since)
        UNION
        SELECT cluster_id,
            (SELECT successor_id FROM firesift.cluster_day_store AS d WHERE d.cluster_day_id = days.cluster_day_id)
        FROM days WHERE cluster_day_id IS NOT NULL
    ),
    forecasts AS (
        SELECT DISTINCT ON (cluster_id) cluster_id, cluster_day_id
        FROM days JOIN firesift.cluster_forecasts USING (cluster_day_id)
        WHERE day >= firesift.severity_day(since)
        ORDER BY cluster_id, firesift.half_day(forecast_from) DESC, expected_cost DESC, cluster_day_id
    )
    SELECT cluster_id, cluster_day_id, round(firesift.acres_burnt(cluster_id))
    FROM firesift.cluster_store LEFT JOIN forecasts USING (cluster_id)
    WHERE last_seen > since;
    PERFORM firesift.survey_listed_clusters(firesift.clock());
END $$;

CREATE OR REPLACE FUNCTION firesift.is_open(status text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN status NOT IN ('known', 'confirmed', 'dismissed');

-- The gain up to which a cluster is small, and its growth counts as one.
CREATE OR REPLACE FUNCTION firesift.small_gain(fast_pixels float8) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN fast_pixels / 5;

-- People at risk multiply what a cluster has gained beyond a small gain, so no number of them makes a hot roof fast.
CREATE OR REPLACE FUNCTION firesift.weighted_gain(gain integer, exposure float8, fast_pixels float8) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN gain + (exposure - 1) * greatest(gain - firesift.small_gain(fast_pixels), 0);

-- And they multiply the odds of a chance, which so stays below 1.
CREATE OR REPLACE FUNCTION firesift.weighted_chance(chance float8, exposure float8) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN exposure * chance / (1 + (exposure - 1) * chance);

-- How likely it is to be news, times how fast it grows, each weighted for the people at risk. No small cluster passes 1
-- and every fast one does. A fire that is already in someone's hands counts for a quarter, and one that has rekindled
-- for a half.
CREATE OR REPLACE FUNCTION firesift.stake(
    status text, priority real, probability real, weighted_gain float8, exposure float8, fast_pixels float8,
    review_probability float8
) RETURNS real LANGUAGE sql IMMUTABLE
RETURN firesift.weighted_chance(greatest(
    CASE
        WHEN status = 'dismissed' THEN 0
        WHEN status IN ('new', 'returned', 'escaped') THEN priority
        WHEN status = 'rekindled' THEN priority / 2
        ELSE probability / 4
    END,
    CASE
        WHEN status = 'dismissed' OR status = 'prescribed' AND probability < review_probability THEN 0
        WHEN weighted_gain >= fast_pixels THEN 0.25
    END
), exposure) * CASE
    WHEN weighted_gain <= fast_pixels THEN greatest(1, weighted_gain / firesift.small_gain(fast_pixels))
    ELSE fast_pixels / firesift.small_gain(fast_pixels) * (1 + ln(weighted_gain / fast_pixels))
END;

CREATE OR REPLACE VIEW firesift.active_clusters AS
SELECT
    c.cluster_id, status, tier, priority, probability, likely_source, reasons, unfamiliar, latitude, longitude, state,
    ecoregion, first_seen, last_seen, detections, c.pixels, pixels_last_day, new_pixels_last_day, peak_frp,
    nearest_fire_id, nearest_fire, nearest_fire_km, land_owner, verdict, reason, note, geom,
    tier <> 'low' AND firesift.is_open(status) OR status IN ('returned', 'escaped', 'running')
    OR status <> 'dismissed' AND weighted_gain >= fast_pixels AND likely_source NOT IN ('glint', 'artefact')
    AND coalesce(reason <> 'not ours', true)
    AS needs_review,
    f.forecast_from, f.p_insignificant, f.p_small, f.p_medium, f.p_large, f.expected_cost, f.built_up_km,
    f.cluster_day_id, f.pixels AS scar_pixels,
    is_nearest_fire, nearest_fire_discovered_at, burn_id, burn, burn_acres, verdict_id,
    firesift.stake(status, priority, probability, weighted_gain, exposure, fast_pixels, review_probability) AS stake,
    seen_by, position_m,
    horizon, place, county, acres, people_within_5km, people_downwind, people_at_risk, road, road_km, land_manager,
    time_zone, local_time, position_ddm, wind_ms, gust_ms, wind_from_deg, humidity_pct, temperature_c, weather_at,
    weather_basis, weather, red_flag, red_flag_until,
    firesift.wind_in_words(wind_ms, gust_ms, wind_from_deg)
    || CASE weather_basis WHEN 'observed' THEN ' daily' ELSE '' END AS wind
FROM firesift.listed_clusters
JOIN firesift.clusters AS c USING (cluster_id)
LEFT JOIN firesift.surroundings_store USING (cluster_id)
LEFT JOIN firesift.cluster_forecasts AS f USING (cluster_day_id)
CROSS JOIN firesift.setting('fast_pixels') AS fast_pixels
CROSS JOIN firesift.setting('review_probability') AS review_probability
CROSS JOIN firesift.setting('people_weight') AS people_weight
CROSS JOIN firesift.exposure(people_at_risk, likely_source, people_weight) AS exposure
CROSS JOIN firesift.weighted_gain(new_pixels_last_day, exposure, fast_pixels) AS weighted_gain;

COMMENT ON VIEW firesift.active_clusters IS
'Clusters seen within queue_hours of the newest scored detection, whether or not they need review.';
COMMENT ON COLUMN firesift.active_clusters.pixels IS 'Size: 375 m squares that have been hot.';
COMMENT ON COLUMN firesift.active_clusters.needs_review IS 'Whether it belongs in the review queue.';
COMMENT ON COLUMN firesift.active_clusters.scar_pixels IS
'375 m squares that were hot on the forecast''s day, in this cluster and the others on its scar.';
COMMENT ON COLUMN firesift.active_clusters.stake IS
'What the queue is ordered by: the chance that it is news, times how fast it grows, weighted for people at risk.';
COMMENT ON COLUMN firesift.active_clusters.place IS 'Where it is: how far from a town, and in which county and state.';
COMMENT ON COLUMN firesift.active_clusters.county IS 'The county of its position.';
COMMENT ON COLUMN firesift.active_clusters.acres IS
'The area of its latest outline, which overstates a fire of a few pixels. NULL until VIIRS has seen it.';
COMMENT ON COLUMN firesift.active_clusters.people_within_5km IS
'People whose census point is within 5 km of its last day''s heat. 0 allows for scattered homes; NULL is unknown.';
COMMENT ON COLUMN firesift.active_clusters.people_downwind IS
'People within downwind_m of that heat, and 30 degrees of where the wind blows to. NULL without a direction.';
COMMENT ON COLUMN firesift.active_clusters.people_at_risk IS 'People within 5 km or downwind, each counted once.';
COMMENT ON COLUMN firesift.active_clusters.road IS 'The nearest main road within 80 km.';
COMMENT ON COLUMN firesift.active_clusters.road_km IS 'The distance to that road.';
COMMENT ON COLUMN firesift.active_clusters.land_manager IS
'Who manages the land at its position. NULL on land that no loaded file holds.';
COMMENT ON COLUMN firesift.active_clusters.time_zone IS 'The time zone of its position, such as America/Boise.';
COMMENT ON COLUMN firesift.active_clusters.local_time IS 'When it was last seen, by the clocks there.';
COMMENT ON COLUMN firesift.active_clusters.position_ddm IS 'Its position in degrees and decimal minutes.';
COMMENT ON COLUMN firesift.active_clusters.wind_ms IS 'Wind speed, in metres a second.';
COMMENT ON COLUMN firesift.active_clusters.gust_ms IS 'Gusts, in metres a second.';
COMMENT ON COLUMN firesift.active_clusters.wind_from_deg IS 'Where the wind comes from, clockwise from true north.';
COMMENT ON COLUMN firesift.active_clusters.humidity_pct IS 'Relative humidity.';
COMMENT ON COLUMN firesift.active_clusters.temperature_c IS 'Air temperature. For an observed day, its highest.';
COMMENT ON COLUMN firesift.active_clusters.weather_at IS
'The time that the weather is for. An observed day stands at its afternoon.';
COMMENT ON COLUMN firesift.active_clusters.weather_basis IS 'forecast, or observed for a day''s values.';
COMMENT ON COLUMN firesift.active_clusters.weather IS
'Wind, humidity and temperature in words, with their time and basis.';
COMMENT ON COLUMN firesift.active_clusters.red_flag IS
'Any red flag warning that has been issued for its position and has not ended, in words.';
COMMENT ON COLUMN firesift.active_clusters.red_flag_until IS 'When that warning ends.';
COMMENT ON COLUMN firesift.active_clusters.wind IS 'The wind in a few words, marked daily if it is a day''s mean.';
