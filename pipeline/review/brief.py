"""The columns of the queue that a terminal shows."""

BRIEF = """rank, cluster_id AS id, status, tier, round(stake::numeric, 2) AS stake, pixels,
    (SELECT string_agg(round(100 * p)::text, ' ') FROM unnest(ARRAY[p_insignificant, p_small, p_medium, p_large]) AS p)
        AS "tomorrow % I S M L",
    round((expected_cost / 1e6)::numeric, 1) AS "simulated $M", built_up_km AS "built-up km",
    round(latitude::numeric, 3) || ', ' || round(longitude::numeric, 3)
        || CASE WHEN position_m > pixel_m() THEN ' ±' || position_m / 1000 || ' km' ELSE '' END AS position,
    to_char(last_seen, 'Mon DD HH24:MI') AS "last seen", state,
    CASE
        WHEN burn_id IS NOT NULL THEN coalesce(burn, burn_id)
        WHEN is_nearest_fire THEN coalesce(nearest_fire, nearest_fire_id)
        ELSE round(nearest_fire_km::numeric, 1) || ' km from ' || coalesce(nearest_fire, nearest_fire_id)
            || coalesce(to_char(nearest_fire_discovered_at, ' (Mon DD)'), '')
    END AS fire,
    concat(reasons, '; seen by ' || seen_by) AS reasons"""
