-- Where each listed cluster is, who is near it, and its weather, stored so that reading the queue looks nothing up.

COMMENT ON TABLE firesift.cluster_zones IS 'Internal: the time zone of each cluster''s position.';
COMMENT ON TABLE firesift.surroundings_store IS 'Internal: the place, people and weather of each listed cluster.';

-- For whatever loads or unloads places, weather or warnings.
CREATE OR REPLACE FUNCTION firesift.surroundings_changed() RETURNS void
LANGUAGE sql
RETURN firesift.mark_pending('surroundings', firesift.every_id());

-- Those that are new, or are listed and have moved. While the store is pending, any that has moved.
CREATE OR REPLACE FUNCTION firesift.clusters_without_zone(listed_since timestamptz)
RETURNS TABLE (cluster_id bigint, latitude float8, longitude float8) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (
        SELECT c.cluster_id, c.latitude, c.longitude FROM firesift.cluster_store AS c WHERE last_seen > listed_since
        UNION
        SELECT c.cluster_id, c.latitude, c.longitude FROM firesift.cluster_store AS c
        WHERE c.cluster_id > (
            SELECT coalesce(max(z.cluster_id), 0) FROM firesift.cluster_zones AS z
            WHERE isempty(firesift.pending('surroundings'))
        )
    ) AS c
    WHERE NOT EXISTS (
        SELECT FROM firesift.cluster_zones AS z
        WHERE (z.cluster_id, z.latitude, z.longitude) = (c.cluster_id, c.latitude, c.longitude)
    );
END;

-- Within score's transaction, so that people see the old rows until list_clusters() has made the new.
CREATE OR REPLACE FUNCTION firesift.forget_stale_surroundings() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT isempty(firesift.pending('surroundings')) THEN
        DELETE FROM firesift.surroundings_store;
        PERFORM firesift.mark_done('surroundings');
    END IF;
END $$;

-- It changes whenever the cluster's position or heat does.
CREATE OR REPLACE FUNCTION firesift.survey_key(c firesift.cluster_store) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN md5(ST_AsBinary(c.geom) || ST_AsBinary(
    ST_MakePoint(c.longitude, c.latitude, c.detections, date_part('epoch', c.last_seen AT TIME ZONE 'UTC'))
));

-- People are counted from the heat of its last day, because those whom a fire has long passed are no longer at risk.
CREATE OR REPLACE FUNCTION firesift.survey(ids bigint[], moment timestamptz) RETURNS SETOF firesift.surroundings_store
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        c.cluster_id, firesift.survey_key(c), moment, place, county, road, road_km, land_manager, time_zone,
        firesift.local_time(c.last_seen, time_zone),
        firesift.degrees_and_minutes(c.latitude, 'N', 'S') || ' '
        || firesift.degrees_and_minutes(c.longitude, 'E', 'W'),
        people.*, w.*,
        firesift.weather_in_words(
            firesift.wind_in_words(wind_ms, gust_ms, wind_from_deg), humidity_pct, temperature_c, weather_at,
            weather_basis, time_zone
        ),
        warning.*
    FROM firesift.cluster_store AS c
    LEFT JOIN firesift.cluster_zones USING (cluster_id)
    CROSS JOIN ST_Point(c.longitude, c.latitude, 4326) AS point
    CROSS JOIN LATERAL (
        SELECT ST_Collect(ST_Point(x_m, y_m, 5070) ORDER BY square, is_coarse) AS heat
        FROM firesift.cluster_squares AS s
        WHERE s.cluster_id = c.cluster_id AND s.last_seen > c.last_seen - firesift.days(1)
    ) AS last_day
    LEFT JOIN firesift.place_at(point) ON true
    LEFT JOIN firesift.nearest_road(point) ON true
    LEFT JOIN firesift.land_manager_at(point) AS land_manager ON true
    LEFT JOIN firesift.weather_near(point, moment) AS w ON true
    LEFT JOIN firesift.people_near(heat, wind_ms, wind_from_deg) AS people ON true
    LEFT JOIN firesift.red_flag_at(point, moment, time_zone) AS warning ON true
    WHERE c.cluster_id = ANY (ids);
END;

-- A row stands until its cluster changes, a warning comes or ends, or the clock reaches another hour that has weather.
CREATE OR REPLACE FUNCTION firesift.survey_listed_clusters(moment timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    last_warning constant timestamptz := (
        SELECT max(issued_at) FROM firesift.red_flag_warnings WHERE issued_at <= moment AND ends_at > moment
    );
    ids bigint[];
BEGIN
    DELETE FROM firesift.surroundings_store AS s
    WHERE surveyed_at > moment OR red_flag_until <= moment OR surveyed_at < last_warning
        OR surveyed_at < date_trunc('hour', moment, 'UTC') AND EXISTS (SELECT FROM firesift.weather_sites)
        OR surveyed_as IS DISTINCT FROM (
            SELECT firesift.survey_key(c)
            FROM firesift.listed_clusters JOIN firesift.cluster_store AS c USING (cluster_id)
            WHERE c.cluster_id = s.cluster_id
        );
    ids := ARRAY(
        SELECT cluster_id FROM firesift.listed_clusters EXCEPT SELECT cluster_id FROM firesift.surroundings_store
    );
    INSERT INTO firesift.surroundings_store SELECT * FROM firesift.survey(ids, moment);
END $$;
