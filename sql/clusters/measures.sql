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

CREATE OR REPLACE FUNCTION firesift.cluster_sizes(ids bigint[])
RETURNS TABLE (
    cluster_id bigint, first_seen timestamptz, last_seen timestamptz, detections bigint, pixels bigint,
    pixels_last_day bigint, new_pixels_last_day bigint, geom geometry
) LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT
        s.cluster_id, min(s.first_seen), max(s.last_seen), sum(s.detections), count(*),
        count(*) FILTER (WHERE s.last_seen > day_before), count(*) FILTER (WHERE s.first_seen > day_before),
        ST_ConvexHull(ST_Collect(ST_Point(x_m, y_m, 5070) ORDER BY square))
    FROM (
        SELECT *, max(q.last_seen) OVER (PARTITION BY q.cluster_id) - firesift.days(1) AS day_before
        FROM firesift.cluster_squares AS q WHERE q.cluster_id = ANY (ids)
    ) AS s
    GROUP BY s.cluster_id;
END;

-- The reasons that most of a cluster's detections share. Those that count a pixel's surroundings are left out, because
-- the cluster's own size and power say that better.
CREATE OR REPLACE FUNCTION firesift.commonest_reasons(reasons text[]) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_to_string(ARRAY(
    SELECT reason FROM string_to_table(array_to_string(reasons, '; '), '; ') AS reason
    WHERE reason NOT LIKE '% MW of heat' AND reason NOT LIKE '% hot pixel%' AND reason NOT LIKE '% detection%'
    GROUP BY reason ORDER BY count(*) DESC, reason COLLATE "C" LIMIT 3
), '; ');

-- A harmless source is guessed only if two thirds of the day's detections have it.
CREATE OR REPLACE FUNCTION firesift.measure_clusters(ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    -- From a pixel's centre to its corner.
    margin_m constant float8 := firesift.pixel_m() / sqrt(2);
    tiers constant text[] := '{high, review, low}';
BEGIN
    CREATE TEMP TABLE sizes ON COMMIT DROP AS SELECT * FROM firesift.cluster_sizes(ids);
    -- OFFSET 0 reads only the last day of each cluster, however long it has burnt.
    CREATE TEMP TABLE recent ON COMMIT DROP AS
    SELECT m.* FROM sizes AS c, LATERAL (
        SELECT * FROM firesift.cluster_members AS m
        WHERE m.cluster_id = c.cluster_id AND m.acquired_at > c.last_seen - firesift.days(1) OFFSET 0
    ) AS m;
    ANALYZE sizes (cluster_id), recent (detection_id, cluster_id);

    WITH scores AS (
        SELECT
            cluster_id, max(pass_frp) AS peak_frp, max(probability) AS probability, max(priority) AS priority,
            tiers[min(array_position(tiers, tier))] AS tier, max(unfamiliar) AS unfamiliar,
            firesift.first(
                ARRAY[latitude, longitude, x_m, y_m] ORDER BY priority DESC, acquired_at DESC, x_m, y_m
            ) AS lead,
            CASE
                WHEN bool_or(likely_source = 'wildfire') THEN 'wildfire'
                WHEN 3 * count(*) FILTER (WHERE likely_source = 'persistent') >= 2 * count(*) THEN 'persistent'
                WHEN 3 * count(*) FILTER (WHERE likely_source = 'agricultural') >= 2 * count(*) THEN 'agricultural'
                ELSE 'unknown'
            END AS guessed_source,
            firesift.commonest_reasons(array_agg(reasons)) AS reasons
        FROM (
            SELECT
                cluster_id, d.acquired_at, latitude, longitude, x_m, y_m, probability, priority, tier, likely_source,
                reasons, unfamiliar, sum(frp::numeric) OVER pass AS pass_frp
            FROM recent JOIN firesift.detections AS d USING (detection_id)
            JOIN firesift.predictions USING (detection_id)
            WINDOW pass AS (
                PARTITION BY cluster_id, satellite ORDER BY d.acquired_at RANGE firesift.pass_length() PRECEDING
            )
        ) AS scored
        GROUP BY cluster_id
    )
    INSERT INTO firesift.cluster_store AS c (
        cluster_id, first_seen, last_seen, detections, pixels, pixels_last_day, new_pixels_last_day, geom, outline,
        peak_frp, probability, priority, tier, unfamiliar, guessed_source, latitude, longitude, state, ecoregion,
        reasons, is_running
    )
    SELECT
        sizes.*, firesift.to_degrees(ST_Buffer(geom, margin_m, 2)), peak_frp, probability, priority, tier, unfamiliar,
        guessed_source, lead[1], lead[2], r.state, r.ecoregion,
        concat_ws('; ', format(
            '%s hot square%s in a day, %s new; %s MW', pixels_last_day, CASE WHEN pixels_last_day > 1 THEN 's' END,
            new_pixels_last_day,
            to_char(greatest(peak_frp, 0), CASE WHEN peak_frp < 1 THEN 'FM0.0' ELSE 'FM999,999,990' END)
        ), nullif(reasons, '')),
        new_pixels_last_day >= least(
            (SELECT firesift.setting('fast_pixels')), greatest((SELECT firesift.setting('running_pixels')), pixels / 4)
        )
    FROM sizes JOIN scores USING (cluster_id), firesift.regions_at(ST_Point(lead[3], lead[4], 5070)) AS r
    ON CONFLICT (cluster_id) DO UPDATE SET (
        first_seen, last_seen, detections, pixels, pixels_last_day, new_pixels_last_day, geom, outline, peak_frp,
        probability, priority, tier, unfamiliar, guessed_source, latitude, longitude, state, ecoregion, reasons,
        is_running
    ) = (
        excluded.first_seen, excluded.last_seen, excluded.detections, excluded.pixels, excluded.pixels_last_day,
        excluded.new_pixels_last_day, excluded.geom, excluded.outline, excluded.peak_frp, excluded.probability,
        excluded.priority, excluded.tier, excluded.unfamiliar, excluded.guessed_source, excluded.latitude,
        excluded.longitude, excluded.state, excluded.ecoregion, excluded.reasons, excluded.is_running
    );
    DROP TABLE sizes, recent;
END $$;
