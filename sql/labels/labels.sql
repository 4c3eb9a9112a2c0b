-- Is a detection part of a wildfire, by the official records?

CREATE OR REPLACE FUNCTION firesift.nearest_wildfire(
    x_m float8, y_m float8, at timestamptz, buffer_m float8, paper boolean
) RETURNS SETOF text LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT m.fire_id
    FROM (
        SELECT p.fire_id, ST_Distance(p.geom, ST_Point(x_m, y_m, 5070)) AS distance_m
        FROM firesift.perimeter_parts AS p
        WHERE p.geom && ST_Expand(ST_Point(x_m, y_m, 5070), buffer_m) AND NOT p.is_prescribed
            AND CASE WHEN paper THEN p.year = firesift.utc_year(at) ELSE p.during @> at END
        OFFSET 0
    ) AS m
    WHERE m.distance_m <= buffer_m ORDER BY m.distance_m, m.fire_id COLLATE "C" LIMIT 1;
END;

-- The one labelling rule. label_rule 'default' respects fire dates, unmapped fires and coverage; 'paper' is distance
-- within the calendar year and nothing else.
--
-- For speed, each question is first put to a whole 4 km cell, and to single detections only where that leaves doubt.
-- OFFSET 0 keeps a lookup inside its loop, where the index and PostGIS's cache of the polygon serve it.
CREATE OR REPLACE FUNCTION firesift.labels_at(
    buffer_m float8 DEFAULT 1000,
    label_rule text DEFAULT 'default',
    since timestamptz DEFAULT '-infinity',
    until timestamptz DEFAULT 'infinity',
    after_id bigint DEFAULT 0
) RETURNS SETOF firesift.label_store
LANGUAGE plpgsql STABLE
SET search_path FROM CURRENT SET enable_nestloop = off SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    paper constant boolean := label_rule = 'paper';
BEGIN
    IF label_rule NOT IN ('default', 'paper') OR NOT buffer_m >= 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'label_rule is ''default'' or ''paper'', and buffer_m at least 0';
    END IF;
    RETURN QUERY
    WITH cells AS MATERIALIZED (
        SELECT
            firesift.utc_year(acquired_at) AS year,
            tstzrange(min(acquired_at), max(acquired_at), '[]') AS span,
            ST_MakeEnvelope(min(x_m) - 1, min(y_m) - 1, max(x_m) + 1, max(y_m) + 1, 5070) AS box,
            sqrt((max(x_m) - min(x_m) + 2) ^ 2 + (max(y_m) - min(y_m) + 2) ^ 2) AS across_m,
            array_agg(detection_id) AS ids, array_agg(acquired_at) AS times, array_agg(x_m) AS xs, array_agg(y_m) AS ys
        FROM firesift.detections
        WHERE cell IS NOT NULL AND acquired_at BETWEEN since AND until AND detection_id > after_id
        GROUP BY firesift.cell_of(x_m, y_m, 4000), 1
    ),
    screened AS MATERIALIZED (
        SELECT
            c.*, nearby.near_wildfire, nearby.near_prescribed,
            NOT paper AND EXISTS (
                SELECT FROM firesift.unmapped_fires AS u
                WHERE u.geom && ST_Expand(c.box, buffer_m) AND u.during && c.span
                OFFSET 0
            ) AS near_unmapped,
            paper OR EXISTS (
                SELECT FROM firesift.coverage_parts AS v
                WHERE v.during @> c.span AND ST_Covers(v.geom, c.box) OFFSET 0
            ) AS all_covered,
            CASE
                -- Anything inside this square is within 50 km of the whole cell.
                WHEN EXISTS (
                    SELECT FROM firesift.perimeter_parts AS p
                    WHERE p.geom @ ST_Expand(ST_Centroid(c.box), 33000) AND p.year = c.year AND NOT p.is_prescribed
                    OFFSET 0
                ) THEN 0
                ELSE coalesce((
                    SELECT min(ST_Distance(p.geom, c.box)) FROM firesift.perimeter_parts AS p
                    WHERE p.geom && ST_Expand(c.box, 50000) AND p.year = c.year AND NOT p.is_prescribed
                ), 'infinity')
            END AS wildfire_m
        FROM cells AS c, LATERAL (
            SELECT bool_or(NOT p.is_prescribed) AS near_wildfire, bool_or(p.is_prescribed) AS near_prescribed
            FROM firesift.perimeter_parts AS p
            WHERE p.geom && ST_Expand(c.box, buffer_m) AND (p.year = c.year OR p.during && c.span)
        ) AS nearby
    ),
    inside AS MATERIALIZED (
        SELECT d.id, min(p.fire_id COLLATE "C") AS fire_id
        FROM screened AS c,
            LATERAL (
                SELECT p.fire_id, p.year, p.during, ST_SetSRID(p.geom, 5070) AS geom
                FROM firesift.perimeter_parts AS p
                WHERE p.geom && c.box AND NOT p.is_prescribed AND (p.year = c.year OR p.during && c.span) OFFSET 0
            ) AS p,
            LATERAL (
                SELECT d.id FROM (SELECT unnest(c.ids), unnest(c.times), unnest(c.xs), unnest(c.ys)) AS d (id, at, x, y)
                WHERE CASE WHEN paper THEN p.year = c.year ELSE p.during @> d.at END
                    AND ST_Intersects(p.geom, ST_Point(d.x, d.y, 5070))
                OFFSET 0
            ) AS d
        WHERE c.near_wildfire
        GROUP BY d.id
    ),
    points AS (
        SELECT
            year, near_wildfire, near_prescribed, near_unmapped, all_covered, wildfire_m, across_m,
            unnest(ids) AS id, unnest(times) AS at, unnest(xs) AS x, unnest(ys) AS y
        FROM screened
    ),
    matched AS (
        SELECT
            d.*,
            coalesce(
                inside.fire_id COLLATE "default",
                CASE WHEN d.near_wildfire THEN (
                    SELECT * FROM firesift.nearest_wildfire(d.x, d.y, d.at, buffer_m, paper)
                ) END,
                CASE WHEN d.near_unmapped THEN (
                    SELECT u.fire_id FROM firesift.unmapped_fires AS u, sqrt((u.x_m - d.x) ^ 2 + (u.y_m - d.y) ^ 2) AS m
                    WHERE u.geom && ST_Expand(ST_Point(d.x, d.y, 5070), buffer_m) AND m <= buffer_m
                        AND d.at BETWEEN u.discovered_at - interval '48 hours' AND u.discovered_at + interval '48 hours'
                    ORDER BY m, u.fire_id COLLATE "C" LIMIT 1
                ) END
            ) AS fire_id
        FROM points AS d LEFT JOIN inside USING (id)
        OFFSET 0
    )
    SELECT
        d.id,
        CASE
            WHEN d.fire_id IS NOT NULL THEN true
            WHEN d.near_unmapped AND EXISTS (
                SELECT FROM firesift.unmapped_fires AS u
                WHERE u.geom && ST_Point(d.x, d.y, 5070) AND u.during @> d.at
                    AND (u.x_m - d.x) ^ 2 + (u.y_m - d.y) ^ 2 <= u.reach_m ^ 2
                OFFSET 0
            ) THEN NULL
            WHEN d.all_covered OR EXISTS (
                SELECT FROM firesift.coverage_parts AS v
                WHERE ST_Intersects(v.geom, ST_Point(d.x, d.y, 5070)) AND v.during @> d.at OFFSET 0
            ) THEN false
        END,
        d.fire_id IS NULL AND d.near_prescribed IS TRUE AND EXISTS (
            SELECT FROM firesift.perimeter_parts AS p
            WHERE ST_DWithin(p.geom, ST_Point(d.x, d.y, 5070), buffer_m) AND p.is_prescribed AND p.during @> d.at
            OFFSET 0
        ),
        CASE
            WHEN d.fire_id IS NOT NULL OR d.wildfire_m + d.across_m < 50000 THEN false
            WHEN d.wildfire_m > 50000 THEN true
            ELSE NOT EXISTS (
                SELECT FROM firesift.perimeter_parts AS p
                WHERE ST_DWithin(p.geom, ST_Point(d.x, d.y, 5070), 50000) AND p.year = d.year AND NOT p.is_prescribed
                OFFSET 0
            )
        END,
        d.fire_id
    FROM matched AS d;
END $$;

-- After the records changed: label the period again, writing only what differs.
CREATE OR REPLACE FUNCTION firesift.relabel(period tstzrange) RETURNS void
LANGUAGE sql SET enable_nestloop = off
BEGIN ATOMIC
    UPDATE firesift.label_store AS old
    SET (is_wildfire, is_prescribed, is_isolated, fire_id) = (l.is_wildfire, l.is_prescribed, l.is_isolated, l.fire_id)
    FROM firesift.labels_at(
        since => coalesce(lower(period), '-infinity'), until => coalesce(upper(period), 'infinity')
    ) AS l
    WHERE NOT isempty(period) AND old.detection_id = l.detection_id
        AND (old.is_wildfire, old.is_prescribed, old.is_isolated, old.fire_id)
        IS DISTINCT FROM (l.is_wildfire, l.is_prescribed, l.is_isolated, l.fire_id);
END;

CREATE OR REPLACE VIEW firesift.labels AS
SELECT detection_id, is_wildfire, fire_id, is_prescribed FROM firesift.label_store;

CREATE OR REPLACE VIEW firesift.paper_labels AS
SELECT detection_id, fire_id IS NOT NULL AS is_wildfire, fire_id
FROM firesift.detections AS d
LEFT JOIN LATERAL firesift.nearest_wildfire(d.x_m, d.y_m, d.acquired_at, 1000, true) AS fire_id ON true
WHERE d.cell IS NOT NULL;
