-- What a cluster's own detections say of it. Sizes are in distinct squares. Scores and power are those of its last day.

CREATE OR REPLACE FUNCTION firesift.locate_clusters(ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE firesift.cluster_store AS c SET (state, ecoregion) = (
        SELECT r.state, r.ecoregion
        FROM firesift.regions_at(firesift.to_albers(ST_Point(longitude, latitude, 4326))) AS r
    )
    WHERE cluster_id = ANY (ids);
END $$;

-- GOES cannot tell a fire's area. Until VIIRS has seen the cluster again, each new place that it sees counts as a
-- square for every 400 MW, so that faint noise never adds up to a large fire. The hull holds every square, and the
-- outline those that count, each widened by how far it may be out.
CREATE OR REPLACE FUNCTION firesift.cluster_sizes(ids bigint[])
RETURNS TABLE (
    cluster_id bigint, first_seen timestamptz, last_seen timestamptz, detections bigint, pixels bigint,
    pixels_last_day bigint, new_pixels_last_day bigint, geom geometry, outline geometry
) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        z.cluster_id, z.first_seen, z.last_seen, z.detections, z.pixels, z.pixels_last_day, z.new_pixels_last_day,
        ST_ConvexHull(points),
        firesift.to_degrees(CASE
            WHEN coarse IS NULL THEN ST_Buffer(ST_ConvexHull(fine), corner_m, 2)
            ELSE ST_ConvexHull(ST_Collect(ARRAY[
                ST_Buffer(ST_ConvexHull(fine), corner_m, 2), ST_Buffer(ST_ConvexHull(coarse), coarse_m / 2, 2)
            ]))
        END)
    FROM (
        SELECT
            s.cluster_id, min(s.first_seen) AS first_seen, max(s.last_seen) AS last_seen,
            sum(s.detections) AS detections, ceil(sum(size) FILTER (WHERE counts)) AS pixels,
            greatest(ceil(sum(size) FILTER (WHERE counts AND s.last_seen > day_before)), 1) AS pixels_last_day,
            coalesce(ceil(sum(size) FILTER (WHERE counts AND s.first_seen > day_before)), 0) AS new_pixels_last_day,
            ST_Collect(point ORDER BY square, is_coarse) AS points,
            ST_Collect(point ORDER BY square, is_coarse) FILTER (WHERE NOT is_coarse) AS fine,
            ST_Collect(point ORDER BY square, is_coarse) FILTER (WHERE is_coarse AND counts) AS coarse
        FROM (
            SELECT
                *, ST_Point(x_m, y_m, 5070) AS point, max(q.last_seen) OVER whole - firesift.days(1) AS day_before,
                CASE WHEN is_coarse THEN greatest(peak_power, 1)::numeric / 400 ELSE 1 END AS size,
                NOT is_coarse
                OR coalesce(q.first_seen > max(q.last_seen) FILTER (WHERE NOT is_coarse) OVER whole, true) AS counts
            FROM firesift.cluster_squares AS q WHERE q.cluster_id = ANY (ids)
            WINDOW whole AS (PARTITION BY q.cluster_id)
        ) AS s
        GROUP BY s.cluster_id
    ) AS z, firesift.coarse_m() AS coarse_m, LATERAL (SELECT firesift.pixel_m() / sqrt(2) AS corner_m) AS margins;
END;

-- The reasons that most of a cluster's detections share. Those that count a pixel's surroundings are left out, because
-- the cluster's own size and power say that better. Of those that differ only in side or degree, the commonest stays.
CREATE OR REPLACE FUNCTION firesift.commonest_reasons(reasons text[]) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_to_string(ARRAY(
    SELECT firesift.first(reason ORDER BY times DESC, reason COLLATE "C") AS commonest
    FROM (
        SELECT reason, count(*) AS times FROM string_to_table(array_to_string(reasons, '; '), '; ') AS reason
        WHERE reason NOT LIKE '% MW of heat' AND reason NOT LIKE '% hot pixel%' AND reason NOT LIKE '% detection%'
        GROUP BY reason
    ) AS counted
    GROUP BY regexp_replace(reason, '^\w+: (few |some |many )?|\d+|seldom|often|not seen', '', 'g')
    ORDER BY max(times) DESC, min(reason COLLATE "C") LIMIT 3
), '; ');

-- What the last day's pixels of the clusters in the table sizes say. A harmless source is guessed only if two thirds of
-- them have it. The position is that of the leading pixel, or of the leading VIIRS detection near enough to sharpen it.
CREATE OR REPLACE FUNCTION firesift.last_days()
RETURNS TABLE (
    cluster_id bigint, peak_frp numeric, probability real, priority real, tier text, unfamiliar text, lead float8[],
    guessed_source text, reasons text, plumes bigint, seen_by text
) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    tiers constant text[] := '{high, review, low}';
    sharpening_m constant float8 := 2 * firesift.coarse_m();
BEGIN
    -- OFFSET 0 reads only the last day of each cluster, however long it has burnt.
    CREATE TEMP TABLE recent ON COMMIT DROP AS
    SELECT m.cluster_id, m.detection_id FROM sizes AS c, LATERAL (
        SELECT * FROM firesift.cluster_members AS m
        WHERE m.cluster_id = c.cluster_id AND m.acquired_at > c.last_seen - firesift.days(1) OFFSET 0
    ) AS m;
    ANALYZE recent;
    RETURN QUERY
    SELECT
        cluster_id, max(pass_frp), max(probability), max(priority), tiers[min(array_position(tiers, tier))],
        max(unfamiliar),
        firesift.first(
            ARRAY[latitude, longitude, position_m] ORDER BY is_coarse, priority DESC, acquired_at DESC, x_m, y_m
        ) FILTER (WHERE sqrt((x_m - top[1]) ^ 2 + (y_m - top[2]) ^ 2) <= sharpening_m),
        CASE
            WHEN bool_or(likely_source = 'wildfire') THEN 'wildfire'
            ELSE coalesce(min(likely_source) FILTER (WHERE 3 * of_source >= 2 * of_cluster), 'unknown')
        END,
        firesift.commonest_reasons(array_agg(reasons)), count(*) FILTER (WHERE likely_source = 'plume'),
        string_agg(DISTINCT satellite COLLATE "C", ', ') COLLATE "default"
    FROM (
        SELECT
            cluster_id, d.*, probability, priority, tier, likely_source, reasons, unfamiliar, position_m,
            first_value(ARRAY[x_m, y_m]) OVER (
                PARTITION BY cluster_id ORDER BY priority DESC, d.acquired_at DESC, x_m, y_m
            ) AS top,
            sum(power::numeric) OVER pass AS pass_frp,
            count(*) OVER (PARTITION BY cluster_id, likely_source) AS of_source,
            count(*) OVER (PARTITION BY cluster_id) AS of_cluster
        FROM recent JOIN firesift.predictions USING (detection_id), firesift.pixel(recent.detection_id) AS d
        JOIN firesift.sensors USING (satellite)
        WINDOW pass AS (
            PARTITION BY cluster_id, satellite, CASE WHEN is_coarse THEN d.acquired_at END
            ORDER BY d.acquired_at RANGE firesift.pass_length() PRECEDING
        )
    ) AS scored
    GROUP BY cluster_id;
    DROP TABLE recent;
END $$;

CREATE OR REPLACE FUNCTION firesift.counted(things bigint, noun text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN things::text || ' ' || noun || CASE WHEN things = 1 THEN '' ELSE 's' END;

CREATE OR REPLACE FUNCTION firesift.measure_clusters(ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE sizes ON COMMIT DROP AS SELECT * FROM firesift.cluster_sizes(ids);
    ANALYZE sizes (cluster_id);
    CREATE TEMP TABLE days ON COMMIT DROP AS
    SELECT *, firesift.to_albers(ST_Point(lead[2], lead[1], 4326)) AS point FROM firesift.last_days();
    ANALYZE days (cluster_id);
    INSERT INTO firesift.cluster_store AS c (
        cluster_id, first_seen, last_seen, detections, pixels, pixels_last_day, new_pixels_last_day, geom, outline,
        peak_frp, probability, priority, tier, unfamiliar, guessed_source, latitude, longitude, state, ecoregion,
        seen_by, position_m, reasons, is_running
    )
    SELECT
        sizes.*, peak_frp, probability, priority, tier, unfamiliar, guessed_source, lead[1], lead[2], r.state,
        r.ecoregion, seen_by, lead[3],
        concat_ws(
            '; ',
            format(
                '%s in a day, %s new; %s MW', firesift.counted(pixels_last_day, 'hot square'), new_pixels_last_day,
                to_char(greatest(peak_frp, 0), CASE WHEN peak_frp < 1 THEN 'FM0.0' ELSE 'FM999,999,990' END)
            ),
            nullif(reasons, ''),
            firesift.counted(nullif(plumes, 0), 'faint pixel') || ' beside it may be its plume or a spot fire'
        ),
        new_pixels_last_day >= least(
            (SELECT firesift.setting('fast_pixels')), greatest((SELECT firesift.setting('running_pixels')), pixels / 4)
        )
    FROM sizes JOIN days USING (cluster_id), firesift.regions_at(point) AS r
    ON CONFLICT (cluster_id) DO UPDATE SET (
        first_seen, last_seen, detections, pixels, pixels_last_day, new_pixels_last_day, geom, outline, peak_frp,
        probability, priority, tier, unfamiliar, guessed_source, latitude, longitude, state, ecoregion, seen_by,
        position_m, reasons, is_running
    ) = (
        excluded.first_seen, excluded.last_seen, excluded.detections, excluded.pixels, excluded.pixels_last_day,
        excluded.new_pixels_last_day, excluded.geom, excluded.outline, excluded.peak_frp, excluded.probability,
        excluded.priority, excluded.tier, excluded.unfamiliar, excluded.guessed_source, excluded.latitude,
        excluded.longitude, excluded.state, excluded.ecoregion, excluded.seen_by, excluded.position_m,
        excluded.reasons, excluded.is_running
    );
    DROP TABLE sizes, days;
END $$;
