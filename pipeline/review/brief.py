"""The columns of the queue that a terminal shows: few, so that they fit 80 characters. show has the rest."""

BRIEF = """rank AS "#", cluster_id AS id, status || ', ' || tier AS status,
    concat_ws(
        '; ', coalesce(place, concat_ws(', ', position_in_words(latitude, longitude, position_m), state)),
        record_in_words(
            coalesce(burn, burn_id), coalesce(nearest_fire, nearest_fire_id), is_nearest_fire, nearest_fire_km,
            nearest_fire_discovered_at
        )
    ) AS place,
    acres, people_within_5km AS people,
    concat_ws(
        '; ', 'wind ' || wind, CASE WHEN red_flag IS NOT NULL THEN 'red flag' END,
        CASE WHEN people_within_5km IS NULL THEN in_miles(built_up_km) || ' to built-up land' END,
        round(100 * p_large) || '% large' || CASE horizon WHEN 'next 24 hours' THEN ' in 24 h' ELSE ' next day' END,
        'seen ' || day_and_hour(last_seen, time_zone)
    ) AS outlook"""
