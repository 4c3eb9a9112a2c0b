-- Is a GOES pixel part of a wildfire, by the official records? Its position is loose and its time exact, so only dated
-- records count, and only while their fire can be burning.

-- What the records say of each place that was hot before a moment, and for which periods. GOES sees the same places
-- again and again, so each is looked up once.
CREATE OR REPLACE FUNCTION firesift.records_at_goes_places(before timestamptz)
RETURNS TABLE (x_m float8, y_m float8, period tstzrange, says text, fire_id text, acres float8)
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH places AS MATERIALIZED (
        SELECT p.x_m, p.y_m, ST_Point(p.x_m, p.y_m, 5070) AS point,
            tstzrange(min(acquired_at), max(acquired_at), '[]') AS span
        FROM firesift.goes_pixels AS p WHERE acquired_at < before GROUP BY 1, 2
    ),
    -- A reported origin is itself up to 2 km out, and an outline lags up to 10 km behind a running fire.
    limits AS (
        SELECT firesift.coarse_m() AS pixel_m, firesift.coarse_m() + 2000 AS origin_m, 10000 AS lag_m,
            interval '6 hours' AS unreported
    ),
    near AS (
        SELECT h.x_m, h.y_m, found.*
        FROM places AS h, limits, LATERAL (
            SELECT p.fire_id, min(ST_Distance(p.geom, point)) <= pixel_m AS is_on_it
            FROM firesift.perimeter_parts AS p
            WHERE p.geom && ST_Expand(point, lag_m) AND p.during && span AND NOT p.is_prescribed
            GROUP BY p.fire_id
            UNION ALL
            SELECT p.fire_id, distance_m <= origin_m + radius_m
            FROM firesift.fire_points AS p, sqrt((p.x_m - h.x_m) ^ 2 + (p.y_m - h.y_m) ^ 2) AS distance_m
            WHERE p.geom && ST_Expand(point, origin_m) AND p.during && span AND NOT p.is_prescribed
                AND distance_m <= origin_m + 3 * radius_m
        ) AS found
    )
    SELECT n.x_m, n.y_m, f.burning * tstzrange(f.discovered_at - unreported, NULL), 'wildfire', n.fire_id, f.acres
    FROM near AS n JOIN firesift.fires AS f USING (fire_id), limits WHERE is_on_it AND f.discovered_at IS NOT NULL
    UNION ALL
    SELECT n.x_m, n.y_m, f.burning, 'cannot tell', NULL, NULL FROM near AS n JOIN firesift.fires AS f USING (fire_id)
    UNION ALL
    SELECT h.x_m, h.y_m, v.during, 'covered', NULL, NULL
    FROM places AS h, LATERAL (
        SELECT during FROM firesift.coverage_parts AS v WHERE ST_Intersects(v.geom, point) AND v.during && span OFFSET 0
    ) AS v;
END;

-- Where several fires could be it, it is the largest.
CREATE OR REPLACE FUNCTION firesift.goes_labels_before(before timestamptz)
RETURNS TABLE (detection_id bigint, is_wildfire boolean, fire_id text, is_covered boolean)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT
        p.detection_id,
        CASE
            WHEN bool_or(says = 'wildfire') THEN true
            WHEN bool_and(says = 'covered') THEN false
        END,
        firesift.first(fire_id ORDER BY acres DESC NULLS LAST, fire_id COLLATE "C"), bool_or(says = 'covered') IS TRUE
    FROM firesift.goes_pixels AS p
    LEFT JOIN firesift.records_at_goes_places(before) AS r ON (r.x_m, r.y_m) = (p.x_m, p.y_m) AND period @> acquired_at
    WHERE acquired_at < before
    GROUP BY p.detection_id;
END $$;

CREATE OR REPLACE VIEW firesift.goes_labels AS
SELECT * FROM firesift.goes_labels_before('infinity');

COMMENT ON VIEW firesift.goes_labels IS 'Whether each GOES pixel is part of a wildfire. It is worked out when read.';
COMMENT ON COLUMN firesift.goes_labels.detection_id IS 'The pixel.';
COMMENT ON COLUMN firesift.goes_labels.is_wildfire IS
'Whether it is part of a recorded wildfire. NULL where the records cannot tell.';
COMMENT ON COLUMN firesift.goes_labels.fire_id IS 'That wildfire.';
COMMENT ON COLUMN firesift.goes_labels.is_covered IS
'Whether the records are complete here, so that either label could have been given.';
