-- Is a detection part of a wildfire, by the official records?
--
-- For speed, each question is first put to a whole 4 km cell, and to single detections only where that leaves doubt.
-- Each OFFSET 0 here keeps a distance, a polygon or a lookup from being worked out again for each of its uses.
-- With paper, the rule is distance within the calendar year and nothing else. Without, it respects fire dates, unmapped
-- fires and coverage.

CREATE OR REPLACE FUNCTION firesift.label_buffer_m() RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 1000;

CREATE OR REPLACE FUNCTION firesift.counts_then(paper boolean, year integer, during tstzrange, at timestamptz)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN paper THEN year = firesift.utc_year(at) ELSE during @> at END;

CREATE OR REPLACE FUNCTION firesift.nearest_wildfire(
    x_m float8, y_m float8, at timestamptz, buffer_m float8, paper boolean
) RETURNS SETOF text LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT m.fire_id
    FROM (
        SELECT p.fire_id, ST_Distance(p.geom, ST_Point(x_m, y_m, 5070)) AS distance_m
        FROM firesift.perimeter_parts AS p
        WHERE p.geom && ST_Expand(ST_Point(x_m, y_m, 5070), buffer_m) AND NOT p.is_prescribed
            AND firesift.counts_then(paper, p.year, p.during, at)
        OFFSET 0
    ) AS m
    WHERE m.distance_m <= buffer_m ORDER BY m.distance_m, m.fire_id COLLATE "C" LIMIT 1;
END;

-- An unmapped wildfire claims the heat at its point of origin, around the time of its discovery.
CREATE OR REPLACE FUNCTION firesift.nearest_origin(x float8, y float8, at timestamptz, buffer_m float8)
RETURNS SETOF text LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT p.fire_id
    FROM firesift.fire_points AS p, sqrt((p.x_m - x) ^ 2 + (p.y_m - y) ^ 2) AS distance_m
    WHERE p.geom && ST_Expand(ST_Point(x, y, 5070), buffer_m) AND p.during @> at
        AND NOT p.is_prescribed AND NOT p.has_perimeter AND distance_m <= buffer_m
        AND at <= p.discovered_at + firesift.unreported_for()
    ORDER BY distance_m, p.fire_id COLLATE "C" LIMIT 1;
END;

CREATE OR REPLACE FUNCTION firesift.points_reaching(x float8, y float8, at timestamptz)
RETURNS SETOF firesift.fire_points
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT * FROM firesift.fire_points
    WHERE geom && ST_Point(x, y, 5070) AND during @> at AND (x_m - x) ^ 2 + (y_m - y) ^ 2 <= reach_m ^ 2;
END;

-- The detections by 4 km cell and year, with what lies near each cell. wildfire_m is 0 if it is surely not isolated.
CREATE OR REPLACE FUNCTION firesift.screened_cells(of_ids int8multirange, buffer_m float8, paper boolean)
RETURNS TABLE (
    year integer, span tstzrange, box geometry, across_m float8, ids bigint[], times timestamptz[], xs float8[],
    ys float8[], near_wildfire boolean, near_prescribed boolean, near_unmapped boolean, near_burn boolean,
    all_covered boolean, wildfire_m float8
) LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH cells AS MATERIALIZED (
        SELECT
            firesift.utc_year(acquired_at) AS year,
            tstzrange(min(acquired_at), max(acquired_at), '[]') AS span,
            ST_MakeEnvelope(min(x_m) - 1, min(y_m) - 1, max(x_m) + 1, max(y_m) + 1, 5070) AS box,
            sqrt((max(x_m) - min(x_m) + 2) ^ 2 + (max(y_m) - min(y_m) + 2) ^ 2) AS across_m,
            array_agg(detection_id) AS ids, array_agg(acquired_at) AS times, array_agg(x_m) AS xs, array_agg(y_m) AS ys
        FROM firesift.detections_in(of_ids) WHERE cell IS NOT NULL
        GROUP BY firesift.cell_of(x_m, y_m, 4000), 1
    )
    SELECT
        -- Never NULL, which would not spare the lookups that each stands before.
        c.*, outlines.near_wildfire IS TRUE, outlines.near_prescribed IS TRUE, points.near_unmapped IS TRUE,
        points.near_burn IS TRUE,
        paper OR EXISTS (
            SELECT FROM firesift.coverage_parts AS v WHERE v.during @> c.span AND ST_Covers(v.geom, c.box)
        ),
        CASE
            -- Anything inside this square is within reach of the whole cell.
            WHEN EXISTS (
                SELECT FROM firesift.perimeter_parts AS p
                WHERE p.geom @ ST_Expand(ST_Centroid(c.box), firesift.reach_m('labels') / sqrt(2::float8) - 2001)
                    AND p.year = c.year AND NOT p.is_prescribed
            ) THEN 0
            ELSE coalesce((
                SELECT min(ST_Distance(p.geom, c.box)) FROM firesift.perimeter_parts AS p
                WHERE p.geom && ST_Expand(c.box, firesift.reach_m('labels')) AND p.year = c.year AND NOT p.is_prescribed
            ), 'infinity')
        END
    FROM cells AS c,
        LATERAL (
            SELECT bool_or(NOT p.is_prescribed) AS near_wildfire, bool_or(p.is_prescribed) AS near_prescribed
            FROM firesift.perimeter_parts AS p
            WHERE p.geom && ST_Expand(c.box, buffer_m) AND (p.year = c.year OR p.during && c.span)
        ) AS outlines,
        LATERAL (
            SELECT
                bool_or(NOT p.is_prescribed AND NOT p.has_perimeter) AS near_unmapped,
                bool_or(p.is_prescribed AND p.burning && c.span) AS near_burn
            FROM firesift.fire_points AS p
            WHERE NOT paper AND p.geom && ST_Expand(c.box, buffer_m) AND p.during && c.span
        ) AS points;
END;

-- The one labelling rule.
CREATE OR REPLACE FUNCTION firesift.labels_of(
    of_ids int8multirange, buffer_m float8 DEFAULT firesift.label_buffer_m(), paper boolean DEFAULT false
) RETURNS SETOF firesift.label_store
LANGUAGE plpgsql STABLE
SET search_path FROM CURRENT SET enable_nestloop = off SET jit = off AS $$
DECLARE
    isolated_m constant float8 := firesift.reach_m('labels');
BEGIN
    RETURN QUERY
    WITH screened AS MATERIALIZED (SELECT * FROM firesift.screened_cells(of_ids, buffer_m, paper)),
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
                WHERE firesift.counts_then(paper, p.year, p.during, d.at)
                    AND ST_Intersects(p.geom, ST_Point(d.x, d.y, 5070))
            ) AS d
        WHERE c.near_wildfire
        GROUP BY d.id
    ),
    points AS (
        SELECT
            year, near_wildfire, near_prescribed, near_unmapped, near_burn, all_covered, wildfire_m, across_m,
            unnest(ids) AS id, unnest(times) AS at, unnest(xs) AS x, unnest(ys) AS y
        FROM screened
    ),
    matched AS (
        SELECT
            d.*,
            coalesce(
                inside.fire_id COLLATE "default",
                CASE WHEN d.near_wildfire
                    THEN (SELECT * FROM firesift.nearest_wildfire(d.x, d.y, d.at, buffer_m, paper)) END,
                CASE WHEN d.near_unmapped THEN (SELECT * FROM firesift.nearest_origin(d.x, d.y, d.at, buffer_m)) END
            ) AS fire_id,
            d.near_burn AND EXISTS (
                SELECT FROM firesift.points_reaching(d.x, d.y, d.at) WHERE is_prescribed AND burning @> d.at
            ) OR d.near_prescribed AND EXISTS (
                SELECT FROM firesift.perimeter_parts AS p
                WHERE ST_DWithin(p.geom, ST_Point(d.x, d.y, 5070), buffer_m) AND p.is_prescribed AND p.during @> d.at
            ) AS is_at_burn,
            d.all_covered OR EXISTS (
                SELECT FROM firesift.coverage_parts AS v
                WHERE ST_Intersects(v.geom, ST_Point(d.x, d.y, 5070)) AND v.during @> d.at
            ) AS is_covered
        FROM points AS d LEFT JOIN inside USING (id)
        OFFSET 0
    )
    SELECT
        d.id,
        CASE
            WHEN d.fire_id IS NOT NULL THEN true
            WHEN d.near_unmapped AND NOT d.is_at_burn AND EXISTS (
                SELECT FROM firesift.points_reaching(d.x, d.y, d.at) WHERE NOT is_prescribed AND NOT has_perimeter
            ) THEN NULL
            WHEN d.is_covered THEN false
        END,
        d.fire_id IS NULL AND d.is_at_burn,
        CASE
            WHEN d.fire_id IS NOT NULL OR d.wildfire_m + d.across_m < isolated_m THEN false
            WHEN d.wildfire_m > isolated_m THEN true
            ELSE NOT EXISTS (
                SELECT FROM firesift.perimeter_parts AS p
                WHERE ST_DWithin(p.geom, ST_Point(d.x, d.y, 5070), isolated_m) AND p.year = d.year
                    AND NOT p.is_prescribed
            )
        END,
        d.fire_id, d.is_covered
    FROM matched AS d;
END $$;

CREATE OR REPLACE FUNCTION firesift.labels_at(
    buffer_m float8 DEFAULT firesift.label_buffer_m(),
    label_rule text DEFAULT 'default',
    since timestamptz DEFAULT '-infinity',
    until timestamptz DEFAULT 'infinity',
    after_id bigint DEFAULT 0
) RETURNS SETOF firesift.label_store
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF label_rule NOT IN ('default', 'paper') OR NOT buffer_m >= 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'label_rule is ''default'' or ''paper'', and buffer_m at least 0';
    END IF;
    RETURN QUERY SELECT * FROM firesift.labels_of(
        firesift.id_set(ARRAY(
            SELECT detection_id FROM firesift.detections
            WHERE acquired_at BETWEEN since AND until AND detection_id > after_id
        )),
        buffer_m, label_rule = 'paper'
    );
END $$;

COMMENT ON FUNCTION firesift.labels_at IS
'The labels of a period under any buffer, by the default rule or the paper''s.';

CREATE OR REPLACE VIEW firesift.labels AS
SELECT detection_id, is_wildfire, fire_id, is_prescribed, is_covered FROM firesift.label_store;

COMMENT ON VIEW firesift.labels IS 'Whether each detection in scope is part of a wildfire, under the default rule.';
COMMENT ON COLUMN firesift.labels.detection_id IS 'The detection.';
COMMENT ON COLUMN firesift.labels.is_wildfire IS
'Whether it is part of a recorded wildfire. NULL where the records cannot tell.';
COMMENT ON COLUMN firesift.labels.fire_id IS
'The fire''s unique identifier, else its IRWIN id, else one made from its year and shape.';
COMMENT ON COLUMN firesift.labels.is_prescribed IS 'Whether it is, or lies at, a recorded prescribed burn.';
COMMENT ON COLUMN firesift.labels.is_covered IS
'Whether the records are complete here, so that either label could have been given.';

CREATE OR REPLACE VIEW firesift.paper_labels AS
SELECT detection_id, fire_id IS NOT NULL AS is_wildfire, fire_id
FROM firesift.detections AS d
LEFT JOIN LATERAL firesift.nearest_wildfire(d.x_m, d.y_m, d.acquired_at, firesift.label_buffer_m(), true) AS fire_id
    ON true
WHERE d.cell IS NOT NULL;

COMMENT ON VIEW firesift.paper_labels IS
'Labels under the paper''s rule: within 1,000 m of a wildfire perimeter of the same year.';
COMMENT ON COLUMN firesift.paper_labels.is_wildfire IS
'Whether it is part of a recorded wildfire. NULL where the records cannot tell.';
COMMENT ON COLUMN firesift.paper_labels.fire_id IS
'The fire''s unique identifier, else its IRWIN id, else one made from its year and shape.';
