-- What the map draws, in three sets that change at different paces: places, fire records and heat. Each function gives
-- the features within a box of degrees, as finely as a zoom level can show them.

CREATE OR REPLACE FUNCTION firesift.degrees_a_dot(zoom integer) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 360 / 512.0 / 2 ^ zoom;

-- From this zoom a set has all of its detail, and a map enlarges it.
CREATE OR REPLACE FUNCTION firesift.full_zoom() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 9;

CREATE OR REPLACE FUNCTION firesift.finest_degrees(zoom integer) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.degrees_a_dot(zoom) / CASE WHEN zoom < firesift.full_zoom() THEN 1 ELSE 16 END;

CREATE OR REPLACE FUNCTION firesift.as_drawn(shape geometry, box geometry, zoom integer) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Simplify(ST_ClipByBox2D(shape, box), firesift.finest_degrees(zoom), true);

CREATE OR REPLACE FUNCTION firesift.place_features(box geometry, zoom integer)
RETURNS TABLE (layer text, properties jsonb, geom geometry) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT 'states', jsonb_build_object('name', name), firesift.as_drawn(s.geom, box, zoom)
    FROM firesift.states AS s WHERE s.geom && box
    UNION ALL
    SELECT 'counties', jsonb_build_object('name', name), firesift.as_drawn(c.geom, box, zoom)
    FROM firesift.counties AS c WHERE zoom >= 6 AND c.geom && box
    UNION ALL
    SELECT 'county_names', jsonb_build_object('name', name), ST_PointOnSurface(c.geom)
    FROM firesift.counties AS c WHERE zoom >= 7 AND c.geom && box
    UNION ALL
    SELECT 'lands', jsonb_build_object('name', manager), firesift.as_drawn(l.geom, box, zoom)
    FROM firesift.lands AS l WHERE zoom >= 7 AND l.geom && box
    UNION ALL
    SELECT 'roads', jsonb_build_object('name', name), firesift.as_drawn(ST_LineMerge(ST_Collect(part.geom)), box, zoom)
    FROM firesift.roads AS r, ST_Dump(ST_Simplify(r.geom, firesift.finest_degrees(zoom), true)) AS part
    -- From afar, only the interstates.
    WHERE (zoom >= 7 OR zoom >= 4 AND starts_with(name, 'I-')) AND r.geom && box GROUP BY name
    UNION ALL
    -- The largest town in each stretch of the screen.
    (
        SELECT DISTINCT ON (floor(ST_X(t.geom) / spacing), floor(ST_Y(t.geom) / spacing))
            'towns', jsonb_build_object('name', name, 'population', coalesce(population, 0)), t.geom
        FROM firesift.towns AS t, LATERAL (SELECT 80 * firesift.finest_degrees(zoom) AS spacing) AS rule
        WHERE t.geom && box AND (zoom >= 7 OR population >= 2000000 / 3 ^ zoom)
        ORDER BY floor(ST_X(t.geom) / spacing), floor(ST_Y(t.geom) / spacing), population DESC NULLS LAST, name
    );
END;

-- Fires and burns that were alight in the two weeks up to the clock. From afar, only the large ones.
CREATE OR REPLACE FUNCTION firesift.record_features(box geometry, zoom integer, clock timestamptz)
RETURNS TABLE (layer text, properties jsonb, geom geometry) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH alight AS NOT MATERIALIZED (
        SELECT fire_id, jsonb_strip_nulls(jsonb_build_object(
            'name', coalesce(name, fire_id), 'is_burn', coalesce(is_prescribed, false), 'acres', acres,
            'discovered', date_part('epoch', discovered_at), 'is_contained', least(contained_at, out_at) <= clock
        )) AS properties
        FROM firesift.fires
        WHERE burning && tstzrange(clock - firesift.days(14), clock) AND coalesce(discovered_at, clock) <= clock
            AND (zoom >= 8 OR acres >= 100)
    )
    SELECT 'perimeters', alight.properties, firesift.as_drawn(p.geom, box, zoom)
    FROM alight JOIN firesift.perimeters AS p USING (fire_id) WHERE p.geom && box AND set_aside IS NULL
    UNION ALL
    SELECT 'incidents', alight.properties, i.geom
    FROM alight JOIN firesift.incidents AS i USING (fire_id) WHERE zoom >= 6 AND i.geom && box
    UNION ALL
    SELECT 'warnings', jsonb_build_object('name', headline), firesift.as_drawn(w.geom, box, zoom)
    FROM firesift.red_flag_warnings AS w WHERE w.geom && box AND issued_at <= clock AND ends_at > clock;
END;

CREATE OR REPLACE FUNCTION firesift.pixels_on_map(clock timestamptz) RETURNS SETOF firesift.all_pixels
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM firesift.all_pixels WHERE acquired_at BETWEEN clock - firesift.days(2) AND clock;
END;

CREATE OR REPLACE FUNCTION firesift.clusters_on_map(clock timestamptz)
RETURNS TABLE (cluster_id bigint, outline geometry) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT cluster_id, outline FROM firesift.cluster_store
    WHERE last_seen > clock - firesift.days(7) AND first_seen <= clock;
END;

-- A sensor's pixels on one dot are drawn as one.
CREATE OR REPLACE FUNCTION firesift.heat_features(box geometry, zoom integer, clock timestamptz)
RETURNS TABLE (layer text, properties jsonb, geom geometry) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        'pixels',
        jsonb_build_object('sensor', sensor, 'seen', date_part('epoch', max(acquired_at)), 'mw', round(max(frp))),
        ST_Point(avg(longitude), avg(latitude), 4326)
    FROM firesift.pixels_on_map(clock),
        -- The planner expects few pixels, and would join each of them to every sensor.
        jsonb_extract_path_text((SELECT jsonb_object_agg(s.satellite, s.sensor) FROM firesift.sensors AS s), satellite)
            AS sensor
    WHERE latitude BETWEEN ST_YMin(box) AND ST_YMax(box) AND longitude BETWEEN ST_XMin(box) AND ST_XMax(box)
    GROUP BY sensor, round(longitude / firesift.finest_degrees(zoom)), round(latitude / firesift.finest_degrees(zoom))
    UNION ALL
    SELECT drawn.layer, jsonb_build_object(
        'cluster_id', o.cluster_id, 'seen', date_part('epoch', o.last_seen), 'acres', round(o.acres),
        'is_latest', o.is_latest
    ), firesift.to_degrees(ST_Simplify(drawn.shape, 50000 * firesift.finest_degrees(zoom), true))
    FROM firesift.clusters_on_map(clock) AS c
    CROSS JOIN LATERAL (
        SELECT *, row_number() OVER (ORDER BY half_day DESC) = 1 AS is_latest FROM firesift.outline_store AS s
        WHERE s.cluster_id = c.cluster_id AND s.last_seen <= clock
        ORDER BY half_day DESC LIMIT CASE WHEN zoom >= 8 THEN 14 ELSE 1 END
    ) AS o
    CROSS JOIN LATERAL (
        VALUES ('outlines', o.geom::geometry), ('fronts', CASE WHEN o.is_latest AND zoom >= 8 THEN o.front END)
    ) AS drawn (layer, shape)
    WHERE zoom >= 6 AND c.outline && box AND drawn.shape IS NOT NULL;
END;

CREATE OR REPLACE FUNCTION firesift.map_features(tile_set text, box geometry, zoom integer, moment timestamptz)
RETURNS TABLE (layer text, properties jsonb, geom geometry)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan
SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    clock constant timestamptz := coalesce(firesift.clock_at(moment), moment, now());
BEGIN
    CASE tile_set
        WHEN 'places' THEN RETURN QUERY SELECT * FROM firesift.place_features(box, zoom);
        WHEN 'records' THEN RETURN QUERY SELECT * FROM firesift.record_features(box, zoom, clock);
        WHEN 'heat' THEN RETURN QUERY SELECT * FROM firesift.heat_features(box, zoom, clock);
    END CASE;
END $$;

-- The box around each thing that a set now holds, with a number that changes when it does. A tile stands for as long as
-- the numbers of the boxes that touch it do.
CREATE OR REPLACE FUNCTION firesift.map_marks(tile_set text)
RETURNS TABLE (west float8, south float8, east float8, north float8, mark integer)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan
SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    clock constant timestamptz := coalesce(firesift.clock(), now());
BEGIN
    IF tile_set = 'heat' THEN
        RETURN QUERY
        SELECT min(longitude), min(latitude), max(longitude), max(latitude), bit_xor(hashint8(detection_id))
        FROM firesift.pixels_on_map(clock) GROUP BY floor(8 * longitude), floor(8 * latitude)
        UNION ALL
        SELECT ST_XMin(outline), ST_YMin(outline), ST_XMax(outline), ST_YMax(outline), o.mark
        FROM firesift.clusters_on_map(clock) AS c, LATERAL (
            SELECT bit_xor(hashfloat8(s.acres + s.detections + s.half_day)) AS mark FROM firesift.outline_store AS s
            WHERE s.cluster_id = c.cluster_id
        ) AS o
        WHERE o.mark IS NOT NULL;
    ELSE
        RETURN QUERY
        SELECT
            ST_XMin(geom), ST_YMin(geom), ST_XMax(geom), ST_YMax(geom),
            hashtext(properties::text || md5(ST_AsBinary(geom)))
        FROM firesift.record_features(ST_Expand(firesift.scope(), 1), firesift.full_zoom(), clock)
        WHERE NOT ST_IsEmpty(geom);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION firesift.map_tile(
    tile_set text, z integer, x integer, y integer, moment timestamptz DEFAULT NULL
) RETURNS bytea LANGUAGE sql STABLE
BEGIN ATOMIC
    -- The margin lets a dot or a name that lies just outside be drawn whole.
    WITH rule (extent, margin) AS (VALUES (4096, 128)),
    drawn AS (
        SELECT
            layer, properties,
            ST_AsMVTGeom(ST_Transform(geom, 3857), ST_TileEnvelope(z, x, y), extent, margin) AS geom
        FROM rule, firesift.map_features(
            tile_set, ST_Transform(ST_TileEnvelope(z, x, y, margin => margin::float8 / extent), 4326), z, moment
        )
    )
    SELECT coalesce(string_agg(encoded, ''), '')
    FROM (
        SELECT ST_AsMVT(feature, layer) AS encoded FROM drawn, LATERAL (SELECT drawn.properties, drawn.geom) AS feature
        WHERE drawn.geom IS NOT NULL GROUP BY layer
    ) AS layers;
END;

COMMENT ON FUNCTION firesift.map_tile IS 'A vector tile of places, records or heat, now or at a moment.';
