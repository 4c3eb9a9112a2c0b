-- All that is known of one cluster, in words. A topic's function gives its facts in order, NULL where unknown.
-- The linter takes a field of a row argument for a table's column.
-- noqa: disable=references.from

CREATE OR REPLACE FUNCTION firesift.facts_of_standing(c firesift.clusters) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY[
    c.status || ': ' || CASE c.status
        WHEN 'new' THEN 'no recorded fire explains it'
        WHEN 'returned' THEN 'it was dismissed, and has grown since'
        WHEN 'escaped' THEN 'it began in a listed burn, and has outgrown the plan'
        WHEN 'running' THEN 'a recorded or confirmed fire that is growing fast'
        WHEN 'rekindled' THEN 'fresh heat on a fire that was recorded earlier'
        WHEN 'prescribed' THEN 'it began in a listed burn, and is within the plan'
        WHEN 'known' THEN 'a fire that is already known'
        ELSE 'by an analyst'
    END,
    coalesce((
        SELECT CASE
            WHEN (cluster).needs_review THEN format('number %s in the queue', rank) ELSE 'active, but not in the queue'
        END
        FROM firesift.queue_at() WHERE (cluster).cluster_id = c.cluster_id
    ), 'no longer active; what follows is for when it was last seen')
];

CREATE OR REPLACE FUNCTION firesift.facts_of_place(c firesift.clusters, s firesift.surroundings_store) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY[
    coalesce(s.place, c.state),
    format('%s (%s)', firesift.position_in_words(c.latitude, c.longitude, c.position_m), s.position_ddm),
    firesift.in_miles(s.road_km) || ' from ' || s.road,
    'land: ' || s.land_manager,
    'ecoregion: ' || c.ecoregion
];

CREATE OR REPLACE FUNCTION firesift.facts_of_size(c firesift.clusters, time_zone text) RETURNS text[]
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH moves AS (
        SELECT
            as_of, new_acres, front_km, speed_kmh,
            format(
                '%s acres added by %s', firesift.in_figures(new_acres), firesift.day_and_hour(o.last_seen, time_zone)
            ) || coalesce(
                ', spreading ' || firesift.compass_point(direction_deg) || ' at '
                || round(firesift.miles(1000 * speed_kmh)::numeric, 2) || ' mph', ''
            ) AS words
        FROM firesift.fire_outlines AS o WHERE o.cluster_id = c.cluster_id
    ),
    latest AS (SELECT * FROM moves ORDER BY as_of DESC LIMIT 1),
    largest AS (SELECT * FROM moves WHERE speed_kmh > 0 ORDER BY new_acres DESC, as_of DESC LIMIT 1)
    SELECT ARRAY[
        firesift.size_in_words(firesift.acres_burnt(c.cluster_id), c.pixels) || ' of 375 m',
        CASE WHEN c.position_m > firesift.pixel_m() THEN 'GOES shows heat but no outline, so this is rough' END,
        (SELECT 'latest half-day: ' || words FROM latest WHERE speed_kmh IS NOT NULL),
        (SELECT 'active front: ' || firesift.in_miles(nullif(front_km, 0)) FROM latest),
        (SELECT 'largest run: ' || words FROM largest WHERE as_of < (SELECT as_of FROM latest))
    ];
END;

-- A map comes each week, and is public two days after its date. Only in a week that is loaded is no row no drought.
CREATE OR REPLACE FUNCTION firesift.drought_in_words(point geometry, moment timestamptz) RETURNS text
LANGUAGE sql STABLE
RETURN (
    SELECT format(
        '%s, on the map of %s: %s', county.name, to_char(map.day, 'Mon FMDD'), coalesce((
            SELECT string_agg(round(pct) || '% ' || class, ', ' ORDER BY level)
            FROM firesift.drought AS d, unnest(
                ARRAY[d4_pct, d3_pct, d2_pct, d1_pct, d0_pct],
                '{exceptional, extreme, severe, moderate, abnormally dry}'::text[]
            ) WITH ORDINALITY AS shares (pct, class, level)
            WHERE d.fips = county.fips AND d.day = map.day AND round(pct) > 0
        ), 'none')
    )
    FROM firesift.county_at(point) AS county, (
        SELECT max(day) AS day FROM firesift.drought_values
        WHERE day BETWEEN (moment AT TIME ZONE 'UTC')::date - 8 AND (moment AT TIME ZONE 'UTC')::date - 2
    ) AS map
    WHERE map.day IS NOT NULL
);

-- The forecast that the list shows or, once it has left the list, the last that was made for it.
CREATE OR REPLACE FUNCTION firesift.facts_of_forecast(c firesift.clusters, time_zone text) RETURNS text[]
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT ARRAY[
        format(
            'size in the %s, from %s: %s%% insignificant, %s%% small, %s%% medium, %s%% large',
            horizon, firesift.day_and_hour(forecast_from, time_zone), round(100 * p_insignificant),
            round(100 * p_small), round(100 * p_medium), round(100 * p_large)
        ),
        format('insignificant is no hot square, and large is %s or more', (firesift.class_starts())[3]),
        CASE WHEN f.pixels > c.pixels_last_day THEN 'it is for all ' || f.pixels || ' hot squares on its scar' END,
        'simulated cost of sending nothing: $' || firesift.in_figures(expected_cost),
        'built-up land is ' || firesift.in_miles(built_up_km) || ' from the heat'
    ]
    FROM firesift.cluster_forecasts AS f
    WHERE cluster_day_id = ANY (coalesce(
        (SELECT ARRAY[cluster_day_id] FROM firesift.listed_clusters WHERE cluster_id = c.cluster_id),
        ARRAY(SELECT cluster_day_id FROM firesift.severity_predictions WHERE cluster_id = c.cluster_id)
    ))
    ORDER BY forecast_from DESC, expected_cost DESC, cluster_day_id LIMIT 1;
END;

CREATE OR REPLACE FUNCTION firesift.facts_of_people(c firesift.clusters, s firesift.surroundings_store) RETURNS text[]
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT ARRAY[
        firesift.people_in_words(s.people_within_5km, s.people_downwind),
        CASE WHEN whole.people_within_5km > s.people_within_5km
            THEN 'counting all that has burnt, and not only its last day''s heat: '
                || firesift.people_in_words(whole.people_within_5km, NULL)
        END,
        CASE WHEN s.people_within_5km IS NOT NULL THEN 'counted at census points, which miss scattered homes' END
    ]
    FROM (
        SELECT ST_Collect(ST_Point(x_m, y_m, 5070)) AS heat FROM firesift.cluster_squares
        WHERE cluster_id = c.cluster_id
    ) AS squares
    LEFT JOIN firesift.people_near(squares.heat, NULL, NULL) AS whole ON true;
END;

CREATE OR REPLACE FUNCTION firesift.facts_of_records(c firesift.clusters, time_zone text) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY[
    'listed burn: ' || coalesce(c.burn, c.burn_id)
    || coalesce(', ' || firesift.in_figures(c.burn_acres) || ' acres planned', ''),
    (
        SELECT concat_ws(
            ', ',
            CASE WHEN c.is_nearest_fire THEN 'recorded as ' ELSE 'not this fire, but nearby: ' END
            || coalesce(name || ' (' || fire_id || ')', fire_id),
            CASE WHEN NOT c.is_nearest_fire THEN firesift.in_miles(c.nearest_fire_km) || ' away' END,
            firesift.in_figures(acres) || ' acres reported',
            'discovered ' || firesift.local_time(discovered_at, time_zone),
            'contained ' || firesift.local_time(contained_at, time_zone), 'owner at its origin: ' || land_owner
        )
        FROM firesift.fires WHERE fire_id = c.nearest_fire_id
    ),
    CASE WHEN c.burn_id IS NULL AND c.nearest_fire_id IS NULL THEN 'no fire or burn is recorded nearby' END
];

-- What people have said of it and been told, under any of its ids, with the verdict that it has from another cluster.
CREATE OR REPLACE FUNCTION firesift.facts_of_handling(of_cluster bigint, standing_id bigint, time_zone text)
RETURNS text[] LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH ids AS (SELECT cluster_id FROM firesift.cluster_ids WHERE of_cluster IN (cluster_id, merged_into))
    SELECT coalesce(
        array_agg(firesift.local_time(moment, time_zone) || ': ' || words ORDER BY moment), '{no verdict or alert}'
    )
    FROM (
        SELECT given_at AS moment, concat(
            verdict, ' as ' || reason, ', by ', reviewer, ': ' || note,
            CASE WHEN verdict_id IN (SELECT verdict_id FROM firesift.withdrawn_verdicts) THEN ' (withdrawn)' END
        ) AS words
        FROM firesift.verdicts WHERE cluster_id IN (SELECT cluster_id FROM ids) OR verdict_id = standing_id
        UNION ALL
        SELECT delivered_at, 'announced as ' || event FROM firesift.alerts
        WHERE cluster_id IN (SELECT cluster_id FROM ids) AND delivered_at IS NOT NULL
    ) AS steps;
END;

CREATE OR REPLACE FUNCTION firesift.facts_by_topic(any_id bigint) RETURNS TABLE (topic text, facts text[])
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    id constant bigint := firesift.current_cluster(any_id);
    c firesift.clusters;
    s firesift.surroundings_store;
BEGIN
    IF id IS NULL THEN
        RAISE no_data_found USING MESSAGE = format('there is no cluster %s', any_id);
    END IF;
    SELECT * INTO c FROM firesift.clusters WHERE cluster_id = id;
    RETURN QUERY VALUES ('Cluster', ARRAY[
        concat(id, ', into which ' || nullif(any_id, id) || ' has merged'),
        CASE WHEN c.cluster_id IS NULL THEN 'it was emptied when its detections were reprocessed or unloaded' END,
        CASE WHEN firesift.is_simulated() THEN 'this data is simulated' END
    ]);
    IF c.cluster_id IS NOT NULL THEN
        SELECT * INTO s FROM firesift.surroundings_store WHERE cluster_id = id;
        IF NOT FOUND THEN
            SELECT * INTO s FROM firesift.survey(ARRAY[id], c.last_seen);
        END IF;
        RETURN QUERY VALUES
        ('Status', firesift.facts_of_standing(c)),
        ('Where', firesift.facts_of_place(c, s)),
        ('When', ARRAY[
            'first seen ' || firesift.local_time(c.first_seen, s.time_zone),
            concat('last seen ', s.local_time, ', by ' || c.seen_by)
        ]),
        ('Size', firesift.facts_of_size(c, s.time_zone)),
        ('How sure', ARRAY[
            format('a wildfire with probability %s; tier %s', to_char(least(c.probability, 0.99), 'FM0.00'), c.tier),
            'likely source: ' || c.likely_source, 'why: ' || c.reasons, 'training had little of this ' || c.unfamiliar,
            'satellite heat is a hint, never a confirmed fire'
        ]),
        ('People', firesift.facts_of_people(c, s)),
        ('Weather', ARRAY[s.weather, s.red_flag]),
        ('Drought', ARRAY[firesift.drought_in_words(
            ST_Point(c.longitude, c.latitude, 4326),
            CASE WHEN c.last_seen > firesift.queue_start() THEN firesift.clock() ELSE c.last_seen END
        )]),
        ('Forecast', firesift.facts_of_forecast(c, s.time_zone)),
        ('Records', firesift.facts_of_records(c, s.time_zone));
    END IF;
    RETURN QUERY VALUES ('Handling', firesift.facts_of_handling(id, c.verdict_id, s.time_zone));
END $$;

CREATE OR REPLACE FUNCTION firesift.cluster_facts(any_id bigint) RETURNS TABLE (line bigint, topic text, fact text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT row_number() OVER (ORDER BY t.place, f.place), t.topic, coalesce(firesift.printable(f.fact), 'not known')
    FROM firesift.facts_by_topic(any_id) WITH ORDINALITY AS t (topic, facts, place)
    LEFT JOIN unnest(array_remove(t.facts, NULL)) WITH ORDINALITY AS f (fact, place) ON true
    ORDER BY 1;
END;

COMMENT ON FUNCTION firesift.cluster_facts IS
'All that is known of a cluster, in words, for any id that was ever issued.';
