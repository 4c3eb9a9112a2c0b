-- All that is known of one cluster, in words. A topic's function gives its facts in order, NULL where unknown.
-- The linter takes a field of a row argument for a table's column.
-- noqa: disable=references.from

CREATE OR REPLACE FUNCTION firesift.facts_of_standing(c firesift.active_clusters, rank bigint) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY[
    c.status || ': ' || CASE
        WHEN c.status = 'known' AND c.reason = 'not ours' THEN 'an analyst said that it is another agency''s'
        WHEN c.status = 'new' THEN 'no recorded fire explains it'
        WHEN c.status = 'returned' THEN 'it was dismissed, and has grown since'
        WHEN c.status = 'escaped' THEN 'it began in a listed burn, and has outgrown the plan'
        WHEN c.status = 'running' THEN 'a recorded or confirmed fire that is growing fast'
        WHEN c.status = 'rekindled' THEN 'fresh heat on a fire that was recorded earlier'
        WHEN c.status = 'prescribed' THEN 'it began in a listed burn, and is within the plan'
        WHEN c.status = 'known' THEN 'a fire that is already known'
        ELSE 'by an analyst'
    END,
    CASE
        WHEN c.needs_review THEN 'number ' || rank::text || ' in the queue'
        WHEN NOT c.needs_review THEN 'active, but not in the queue'
        ELSE 'no longer active; what follows is for when it was last seen'
    END
];

CREATE OR REPLACE FUNCTION firesift.facts_of_place(c firesift.active_clusters) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY[
    coalesce(c.place, c.state),
    firesift.position_in_words(c.latitude, c.longitude, c.position_m) || coalesce(' (' || c.position_ddm || ')', ''),
    firesift.in_miles(c.road_km) || ' from ' || c.road,
    'land: ' || c.land_manager,
    'ecoregion: ' || c.ecoregion
];

CREATE OR REPLACE FUNCTION firesift.facts_of_size(c firesift.active_clusters) RETURNS text[]
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH moves AS (
        SELECT
            as_of, acres, new_acres, front_km, speed_kmh,
            format(
                '%s acres added by %s', firesift.in_figures(new_acres), firesift.day_and_hour(o.last_seen, c.time_zone)
            ) || coalesce(
                ', spreading ' || firesift.compass_point(direction_deg) || ' at '
                || round(firesift.miles(1000 * speed_kmh)::numeric, 2) || ' mph', ''
            ) AS words
        FROM firesift.fire_outlines AS o WHERE o.cluster_id = c.cluster_id AND o.last_seen <= c.last_seen
    ),
    -- An earlier row's outlines are gone if its cluster has merged since.
    latest AS (
        SELECT * FROM (SELECT * FROM moves ORDER BY as_of DESC LIMIT 1) AS newest WHERE round(acres) = c.acres
    ),
    largest AS (SELECT * FROM moves WHERE speed_kmh > 0 ORDER BY new_acres DESC, as_of DESC LIMIT 1)
    SELECT ARRAY[
        firesift.size_in_words(c.acres, c.pixels) || ' of 375 m',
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

CREATE OR REPLACE FUNCTION firesift.facts_of_forecast(c firesift.active_clusters) RETURNS text[]
LANGUAGE sql STABLE
RETURN CASE WHEN c.forecast_from IS NOT NULL THEN ARRAY[
    format(
        'size in the %s, from %s: %s%% insignificant, %s%% small, %s%% medium, %s%% large',
        c.horizon, firesift.day_and_hour(c.forecast_from, c.time_zone), round(100 * c.p_insignificant),
        round(100 * c.p_small), round(100 * c.p_medium), round(100 * c.p_large)
    ),
    format('insignificant is no hot square, and large is %s or more', (firesift.class_starts())[3]),
    CASE WHEN c.scar_pixels > c.pixels_last_day
        THEN 'it is for all ' || c.scar_pixels || ' hot squares on its scar'
    END,
    'simulated cost of sending nothing: $' || firesift.in_figures(c.expected_cost),
    'built-up land is ' || firesift.in_miles(c.built_up_km) || ' from the heat'
] END;

CREATE OR REPLACE FUNCTION firesift.facts_of_people(c firesift.active_clusters) RETURNS text[]
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT ARRAY[
        firesift.people_in_words(c.people_within_5km, c.people_downwind),
        -- A cluster of one day has burnt nothing but its last day's heat.
        CASE WHEN c.pixels > c.pixels_last_day THEN (
            SELECT
                'counting all that has burnt, and not only its last day''s heat: '
                || firesift.people_in_words(whole.people_within_5km, NULL)
            FROM (
                SELECT ST_Collect(ST_Point(x_m, y_m, 5070)) AS heat FROM firesift.cluster_squares
                WHERE cluster_id = c.cluster_id AND first_seen <= c.last_seen
            ) AS squares, firesift.people_near(squares.heat, NULL, NULL) AS whole
            WHERE whole.people_within_5km > c.people_within_5km
        ) END,
        CASE WHEN c.people_within_5km IS NOT NULL THEN 'counted at census points, which miss scattered homes' END
    ];
END;

CREATE OR REPLACE FUNCTION firesift.facts_of_records(c firesift.active_clusters) RETURNS text[]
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
            'discovered ' || firesift.local_time(discovered_at, c.time_zone),
            'contained ' || firesift.local_time(contained_at, c.time_zone), 'owner at its origin: ' || land_owner
        )
        FROM firesift.fires WHERE fire_id = c.nearest_fire_id
    ),
    CASE WHEN c.burn_id IS NULL AND c.nearest_fire_id IS NULL THEN 'no fire or burn is recorded nearby' END
];

-- What people have said of it and been told, under any of its ids, with the verdict that it has from another cluster.
CREATE OR REPLACE FUNCTION firesift.facts_of_handling(
    of_cluster bigint, standing_id bigint, time_zone text, until timestamptz
) RETURNS text[] LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT coalesce(
        array_agg(firesift.local_time(moment, time_zone) || ': ' || words ORDER BY moment), '{no verdict or alert}'
    )
    FROM firesift.ids_of(of_cluster) AS ids, LATERAL (
        SELECT given_at AS moment, concat(
            verdict, ' as ' || reason, ', by ', reviewer, ': ' || note,
            CASE WHEN EXISTS (SELECT FROM firesift.withdrawn_verdicts AS w WHERE w.verdict_id = v.verdict_id)
                THEN ' (withdrawn)'
            END
        ) AS words
        FROM firesift.verdicts AS v WHERE cluster_id = ANY (ids) OR verdict_id = standing_id
        UNION ALL
        SELECT written_at, format('note by %s: %s', reviewer, note) FROM firesift.cluster_notes
        WHERE cluster_id = ANY (ids)
        UNION ALL
        SELECT delivered_at, concat('announced as ', event, ' to ' || coalesce(name, service))
        FROM firesift.alerts LEFT JOIN firesift.subscriptions USING (subscription_id) WHERE cluster_id = ANY (ids)
    ) AS steps
    WHERE moment <= coalesce(until, 'infinity');
END;

-- A cluster that has left the list, in the list's columns, with the last forecast that was made for it.
CREATE OR REPLACE FUNCTION firesift.unlisted_cluster(id bigint) RETURNS SETOF firesift.active_clusters
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET extra_float_digits = 1 AS $$
BEGIN
    RETURN QUERY
    SELECT unlisted.*
    FROM firesift.clusters AS c
    CROSS JOIN firesift.survey(ARRAY[id], c.last_seen) AS s
    LEFT JOIN (
        SELECT *, pixels AS scar_pixels FROM firesift.cluster_forecasts
        WHERE cluster_day_id = ANY (
            ARRAY(SELECT cluster_day_id FROM firesift.severity_predictions WHERE cluster_id = id)
        )
        ORDER BY forecast_from DESC, expected_cost DESC, cluster_day_id LIMIT 1
    ) AS f ON true
    CROSS JOIN jsonb_populate_record(
        NULL::firesift.active_clusters,
        coalesce(to_jsonb(f), '{}') || to_jsonb(s) || to_jsonb(c) || jsonb_build_object(
            'acres', round(firesift.acres_burnt(id)),
            'wind', firesift.wind_in_words(s.wind_ms, s.gust_ms, s.wind_from_deg)
        )
    ) AS unlisted
    WHERE c.cluster_id = id;
END $$;

-- Of a row of the list, as it stands or as it stood at a moment.
CREATE OR REPLACE FUNCTION firesift.facts_of_row(c firesift.active_clusters, rank bigint, moment timestamptz)
RETURNS TABLE (topic text, facts text[]) LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
    RETURN QUERY VALUES
    ('Status', firesift.facts_of_standing(c, rank)),
    ('Where', firesift.facts_of_place(c)),
    ('When', ARRAY[
        'first seen ' || firesift.local_time(c.first_seen, c.time_zone),
        concat('last seen ', firesift.local_time(c.last_seen, c.time_zone), ', by ' || c.seen_by)
    ]),
    ('Size', firesift.facts_of_size(c)),
    ('How sure', ARRAY[
        format('a wildfire with probability %s; tier %s', to_char(least(c.probability, 0.99), 'FM0.00'), c.tier),
        'likely source: ' || c.likely_source, 'why: ' || c.reasons, 'training had little of this ' || c.unfamiliar,
        'satellite heat is a hint, never a confirmed fire'
    ]),
    ('People', firesift.facts_of_people(c)),
    ('Weather', ARRAY[c.weather, c.red_flag]),
    ('Drought', ARRAY[firesift.drought_in_words(
        ST_Point(c.longitude, c.latitude, 4326),
        CASE WHEN c.needs_review IS NULL THEN c.last_seen ELSE firesift.clock_at(moment) END
    )]),
    ('Forecast', firesift.facts_of_forecast(c)),
    ('Records', firesift.facts_of_records(c)),
    ('Handling', firesift.facts_of_handling(firesift.current_cluster(c.cluster_id), c.verdict_id, c.time_zone, moment));
END $$;

CREATE OR REPLACE FUNCTION firesift.facts_by_topic(any_id bigint) RETURNS TABLE (topic text, facts text[])
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    id constant bigint := firesift.current_cluster(any_id);
    listed record;
    c firesift.active_clusters;
BEGIN
    IF id IS NULL THEN
        RAISE no_data_found USING MESSAGE = format('there is no cluster %s', any_id);
    END IF;
    SELECT * INTO listed FROM firesift.queue_at() WHERE (cluster).cluster_id = id;
    IF found THEN
        c := listed.cluster;
    ELSE
        SELECT * INTO c FROM firesift.unlisted_cluster(id);
    END IF;
    RETURN QUERY VALUES ('Cluster', ARRAY[
        concat(id, ', into which ' || nullif(any_id, id) || ' has merged'),
        CASE WHEN c.cluster_id IS NULL THEN 'it was emptied when its detections were reprocessed or unloaded' END,
        CASE WHEN firesift.is_simulated() THEN 'this data is simulated' END
    ]);
    IF c.cluster_id IS NULL THEN
        RETURN QUERY VALUES ('Handling', firesift.facts_of_handling(id, NULL, NULL, NULL));
    ELSE
        RETURN QUERY SELECT * FROM firesift.facts_of_row(c, listed.rank, NULL);
    END IF;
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
