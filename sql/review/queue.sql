-- The analyst's list, and who gets a crew.

-- Every active cluster in the one order, now or as it stood. Those that need review come first.
CREATE OR REPLACE FUNCTION firesift.queue_at(moment timestamptz DEFAULT NULL)
RETURNS TABLE (rank bigint, cluster firesift.active_clusters) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        row_number() OVER (
            ORDER BY (c).needs_review DESC, (c).stake DESC NULLS LAST, (c).priority DESC, (c).cluster_id
        ), c
    FROM (
        SELECT present AS c FROM firesift.active_clusters AS present WHERE moment IS NULL
        UNION ALL
        SELECT past FROM firesift.clusters_as_of(moment) AS past WHERE moment IS NOT NULL
    ) AS listed;
END;

COMMENT ON FUNCTION firesift.queue_at IS 'Every active cluster with its rank, now or at a moment.';

CREATE OR REPLACE VIEW firesift.review_queue AS
SELECT
    rank, cluster_id, status, tier, priority, probability, likely_source, reasons, unfamiliar, latitude, longitude,
    state, ecoregion, first_seen, last_seen, detections, pixels, pixels_last_day, new_pixels_last_day, peak_frp,
    nearest_fire_id, nearest_fire, nearest_fire_km, land_owner, verdict, reason, note, geom, needs_review,
    (SELECT firesift.clock()) AS clock, (SELECT now() - firesift.clock()) AS clock_age,
    forecast_from, p_insignificant, p_small, p_medium, p_large, expected_cost, built_up_km, cluster_day_id, scar_pixels,
    is_nearest_fire, nearest_fire_discovered_at, burn_id, burn, burn_acres, verdict_id, stake, seen_by,
    position_m,
    horizon, place, county, acres, people_within_5km, people_downwind, people_at_risk, road, road_km, land_manager,
    time_zone, local_time, position_ddm, wind_ms, gust_ms, wind_from_deg, humidity_pct, temperature_c, weather_at,
    weather_basis, weather, red_flag, red_flag_until, wind
FROM (SELECT rank, (cluster).* FROM firesift.queue_at()) AS ranked
WHERE needs_review
ORDER BY rank;

COMMENT ON VIEW firesift.review_queue IS 'The clusters that need an analyst, by what is at stake.';
COMMENT ON COLUMN firesift.review_queue.rank IS 'Place in the queue.';
COMMENT ON COLUMN firesift.review_queue.pixels IS 'Size: 375 m squares that have been hot.';
COMMENT ON COLUMN firesift.review_queue.clock IS 'The time of the newest scored detection.';
COMMENT ON COLUMN firesift.review_queue.clock_age IS 'How old the newest scored detection is.';

-- Known fires need crews too. Flares do not, nor a burn within its plan, nor another agency's fire, nor a cluster whose
-- forecast has run out unseen. Clusters that share a forecast need one response between them, at the hottest.
CREATE OR REPLACE FUNCTION firesift.needing_crews(ids bigint[], moment timestamptz DEFAULT NULL)
RETURNS SETOF firesift.active_clusters LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT DISTINCT ON (cluster_day_id) c.* FROM (SELECT (cluster).* FROM firesift.queue_at(moment)) AS c
    WHERE cluster_id = ANY (ids) AND status NOT IN ('dismissed', 'prescribed') AND (needs_review OR status <> 'new')
        AND reason IS DISTINCT FROM 'not ours'
        AND firesift.half_day_end(firesift.half_day(forecast_from) + 2) > (SELECT firesift.clock_at(moment))
    ORDER BY cluster_day_id, pixels_last_day DESC, cluster_id;
END $$;
