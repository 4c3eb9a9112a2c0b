-- Which recorded fire or burn a cluster is, if any. It is one only if that fire can still be burning there.
-- These functions read the clusters in the temporary table chosen. Each OFFSET 0 looks rows up by index, where the
-- planner would read all records or squares for the sake of a few clusters.

-- Fills the table claims: for each of a cluster's squares, the fires that it may be part of. A square is a fire's if
-- its label says so, or if it lies within a radius of an unmapped fire's point. Close by, it is at that fire's origin.
-- A GOES square may lie further off. Small fires are so many that it is then one only if they began together.
CREATE OR REPLACE FUNCTION firesift.stage_claims() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    near_m constant float8 := firesift.setting('fire_reach_m');
    coarse_m constant float8 := firesift.coarse_m();
    large_acres constant float8 := 100;
    together constant interval := '6 hours';
BEGIN
    CREATE TEMP TABLE squares ON COMMIT DROP AS
    SELECT
        cluster_id, first_detection_id, first_seen, x_m, y_m, is_coarse, 2 * square + is_coarse::integer AS square,
        CASE WHEN is_coarse THEN 1 ELSE detections END AS detections
    FROM chosen JOIN firesift.cluster_squares AS s USING (cluster_id);
    ANALYZE squares (cluster_id, first_detection_id);
    CREATE TEMP TABLE claims ON COMMIT DROP AS
    SELECT cluster_id, square, first_seen, fire_id, 0::float8 AS distance_m, true AS is_on_it, true AS is_at_origin
    FROM squares JOIN firesift.labels ON detection_id = first_detection_id JOIN firesift.fires USING (fire_id)
    WHERE has_perimeter
    UNION ALL
    SELECT cluster_id, square, first_seen, fire_id, 0, true, true
    FROM squares, firesift.nearest_wildfire(x_m, y_m, first_seen, coarse_m, false) AS fire_id
    WHERE is_coarse
    UNION ALL
    SELECT
        c.cluster_id, 2 * square + is_coarse::integer, s.first_seen, p.fire_id, distance_m,
        NOT p.has_perimeter AND p.burning @> s.first_seen, distance_m <= 3 * near_m + slack_m
    FROM chosen AS c,
        LATERAL (
            SELECT * FROM firesift.fire_points AS p
            WHERE p.geom && ST_Expand(c.geom, 3 * near_m + coarse_m) AND p.during && c.span AND p.burning && c.span
                AND NOT p.is_prescribed
            OFFSET 0
        ) AS p,
        LATERAL (SELECT * FROM firesift.cluster_squares AS s WHERE s.cluster_id = c.cluster_id OFFSET 0) AS s,
        LATERAL (
            SELECT
                sqrt((s.x_m - p.x_m) ^ 2 + (s.y_m - p.y_m) ^ 2) AS distance_m,
                CASE
                    WHEN is_coarse AND (
                        p.acres >= large_acres OR p.discovered_at BETWEEN lower(span) - together AND lower(span) + together
                    ) THEN coarse_m
                    ELSE 0
                END AS slack_m
        ) AS apart
    WHERE distance_m <= near_m + p.radius_m + slack_m;
    ANALYZE claims (cluster_id, square, fire_id);
END $$;

-- A fire began a cluster if the heat at its origin first came with its discovery. Outlines and sizes lag behind a
-- running fire, so that fire also gets the later squares that no other claims. The cluster is a recorded fire if such
-- fires hold half of its detections, and it is then the one that holds the most.
CREATE OR REPLACE FUNCTION firesift.holding_fires() RETURNS TABLE (cluster_id bigint, fire_id text, began_it boolean)
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
#variable_conflict use_column
DECLARE
    seen_within constant interval := '72 hours';
BEGIN
    RETURN QUERY
    WITH candidates AS MATERIALIZED (
        SELECT
            cluster_id, fire_id, f.acres, lower(f.burning) AS since,
            coalesce(origin_seen BETWEEN lower(f.burning) AND f.discovered_at + seen_within, false) AS began_it
        FROM (
            SELECT cluster_id, fire_id, min(first_seen) FILTER (WHERE is_at_origin) AS origin_seen FROM claims
            GROUP BY 1, 2
        ) AS claimed
        JOIN chosen USING (cluster_id),
            LATERAL (SELECT * FROM firesift.fires AS f WHERE f.fire_id = claimed.fire_id OFFSET 0) AS f (id)
        WHERE f.burning && span
    ),
    claimed AS (
        SELECT DISTINCT ON (cluster_id, square) cluster_id, square, fire_id
        FROM claims JOIN candidates USING (cluster_id, fire_id) WHERE is_on_it
        ORDER BY cluster_id, square, distance_m, fire_id COLLATE "C"
    ),
    origins AS (
        SELECT DISTINCT ON (cluster_id) cluster_id, fire_id, since FROM candidates WHERE began_it
        ORDER BY cluster_id, acres DESC NULLS LAST, since, fire_id COLLATE "C"
    ),
    shares AS (
        SELECT
            cluster_id, coalesce(claimed.fire_id, CASE WHEN first_seen >= since THEN origins.fire_id END) AS fire_id,
            sum(detections) AS detections
        FROM squares LEFT JOIN claimed USING (cluster_id, square) LEFT JOIN origins USING (cluster_id)
        GROUP BY 1, 2
    ),
    held AS (
        SELECT cluster_id, firesift.first(fire_id ORDER BY detections DESC, fire_id COLLATE "C") AS fire_id FROM shares
        GROUP BY cluster_id HAVING 2 * sum(detections) FILTER (WHERE fire_id IS NOT NULL) >= sum(detections)
    )
    SELECT cluster_id, fire_id, began_it FROM held JOIN candidates USING (cluster_id, fire_id);
END $$;

-- The nearest recorded wildfire of that season, or the way to one fire in particular. Of several inside the
-- cluster, it is a mapped one or else the largest.
CREATE OR REPLACE FUNCTION firesift.nearest_fire(hull geometry, span tstzrange, within_m float8, only_fire text)
RETURNS TABLE (fire_id text, distance_m float8) LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    SELECT near.fire_id, metres FROM (
        (
            SELECT p.fire_id, p.geom <-> hull AS metres, 'infinity'::float8 AS acres FROM firesift.perimeter_parts AS p
            WHERE p.geom && ST_Expand(hull, within_m) AND p.during && span AND NOT p.is_prescribed
                AND p.fire_id = coalesce(only_fire, p.fire_id)
            ORDER BY p.geom <-> hull FETCH FIRST 1 ROW WITH TIES
        )
        UNION ALL
        SELECT p.fire_id, ST_Distance(ST_Point(x_m, y_m, 5070), hull), p.acres FROM firesift.fire_points AS p
        WHERE p.geom && ST_Expand(hull, within_m) AND p.during && span AND NOT p.is_prescribed
            AND p.fire_id = coalesce(only_fire, p.fire_id)
    ) AS near
    WHERE metres <= within_m ORDER BY metres, acres DESC, near.fire_id COLLATE "C" LIMIT 1;
END;

-- The listed burn that a cluster began in, and at how many squares the cluster has outgrown that burn's plan.
CREATE OR REPLACE FUNCTION firesift.burn_at(of_cluster bigint, hull geometry, since timestamptz)
RETURNS TABLE (fire_id text, most_pixels float8) LANGUAGE sql STABLE ROWS 1
BEGIN ATOMIC
    SELECT p.fire_id,
        (SELECT firesift.setting('burn_margin_pixels')) + 2 * acres / firesift.acres_of(firesift.pixel_m() ^ 2)
    FROM firesift.fire_points AS p,
        LATERAL (
            SELECT min(sqrt((s.x_m - p.x_m) ^ 2 + (s.y_m - p.y_m) ^ 2)) AS distance_m FROM firesift.cluster_squares AS s
            WHERE s.cluster_id = of_cluster AND s.first_seen = since
        ) AS start
    WHERE p.geom && hull AND p.during @> since AND p.is_prescribed AND p.burning @> since AND distance_m <= reach_m
    ORDER BY distance_m / reach_m, p.fire_id COLLATE "C" LIMIT 1;
END;

CREATE OR REPLACE FUNCTION firesift.identify_clusters(ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    neighbour_m constant float8 := firesift.setting('neighbour_m');
BEGIN
    CREATE TEMP TABLE chosen ON COMMIT DROP AS
    SELECT cluster_id, geom, tstzrange(first_seen, last_seen, '[]') AS span, pixels, is_running
    FROM firesift.cluster_store WHERE cluster_id = ANY (ids);
    ANALYZE chosen (cluster_id);
    PERFORM firesift.stage_claims();
    CREATE TEMP TABLE held ON COMMIT DROP AS SELECT * FROM firesift.holding_fires();
    ANALYZE held;

    WITH found AS MATERIALIZED (
        SELECT
            cluster_id,
            CASE
                WHEN held.fire_id IS NULL AND burn.fire_id IS NULL THEN 'new'
                WHEN held.fire_id IS NULL THEN CASE WHEN pixels < burn.most_pixels THEN 'prescribed' ELSE 'escaped' END
                WHEN is_running THEN 'running'
                WHEN began_it AND upper(span) <= coalesce(least(f.contained_at, f.out_at), 'infinity') THEN 'known'
                ELSE 'rekindled'
            END AS status,
            coalesce(held.fire_id, near.fire_id) AS fire_id, (near.distance_m / 1000)::real AS km,
            CASE WHEN held.fire_id IS NULL THEN burn.fire_id END AS burn_id
        FROM chosen AS c
        LEFT JOIN held USING (cluster_id)
        LEFT JOIN firesift.fires AS f USING (fire_id)
        LEFT JOIN LATERAL firesift.nearest_fire(c.geom, span, neighbour_m, held.fire_id) AS near ON true
        LEFT JOIN LATERAL firesift.burn_at(cluster_id, c.geom, lower(span)) AS burn ON true
    )
    UPDATE firesift.cluster_store AS c
    SET (record_status, nearest_fire_id, nearest_fire_km, burn_id) = (f.status, f.fire_id, f.km, f.burn_id)
    FROM found AS f
    WHERE c.cluster_id = f.cluster_id
        AND (record_status, nearest_fire_id, nearest_fire_km, c.burn_id)
        IS DISTINCT FROM (f.status, f.fire_id, f.km, f.burn_id);
    DROP TABLE chosen, squares, claims, held;
END $$;
