-- Which outlines are pending, and how they are replaced: stage_outlines(), grow outlines_to_extend() by
-- pixels_to_outline() in Python, COPY the result, merge_outlines().

-- An outline is grown from the one before it, so a detection that comes or goes outdates its cluster's from then on.
CREATE OR REPLACE FUNCTION firesift.outdate_outlines() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.mark_pending('outlines', range_agg(int8range(
        firesift.outline_id(cluster_id, firesift.half_day(since)), firesift.outline_id(cluster_id + 1, 0)
    )))
    FROM (
        SELECT cluster_id, min(acquired_at) AS since FROM members AS m
        WHERE NOT EXISTS (SELECT FROM firesift.goes_pixels AS g WHERE g.detection_id = m.detection_id OFFSET 0)
        GROUP BY cluster_id
    ) AS changed
    HAVING count(*) > 0;
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER joined AFTER INSERT ON firesift.cluster_members REFERENCING NEW TABLE AS members
FOR EACH STATEMENT EXECUTE FUNCTION firesift.outdate_outlines();

CREATE OR REPLACE TRIGGER moved_in AFTER UPDATE ON firesift.cluster_members REFERENCING NEW TABLE AS members
FOR EACH STATEMENT EXECUTE FUNCTION firesift.outdate_outlines();

CREATE OR REPLACE TRIGGER moved_out AFTER UPDATE ON firesift.cluster_members REFERENCING OLD TABLE AS members
FOR EACH STATEMENT EXECUTE FUNCTION firesift.outdate_outlines();

CREATE OR REPLACE TRIGGER departed AFTER DELETE ON firesift.cluster_members REFERENCING OLD TABLE AS members
FOR EACH STATEMENT EXECUTE FUNCTION firesift.outdate_outlines();

CREATE OR REPLACE FUNCTION firesift.stage_outlines() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE outdated ON COMMIT DROP AS
    SELECT cluster_id, greatest(lower(run) - firesift.outline_id(cluster_id, 0), 0)::integer AS since
    FROM unnest(firesift.pending('outlines')) AS run, LATERAL (
        SELECT cluster_id FROM firesift.cluster_ids
        WHERE cluster_id >= lower(run) / firesift.outline_id(1, 0)
            AND cluster_id <= (upper(run) - 1) / firesift.outline_id(1, 0)
        OFFSET 0
    ) AS c;
    ANALYZE outdated;
    DELETE FROM firesift.outline_store AS o USING outdated WHERE o.cluster_id = outdated.cluster_id AND half_day >= since;
    CREATE TEMP TABLE staged_outlines (
        cluster_id bigint, half_day integer, last_seen timestamptz, detections integer, frp float8, geom geometry,
        front geometry, new_square_m float8, speed_kmh float8, grid_direction float8
    ) ON COMMIT DROP;
END $$;

CREATE OR REPLACE FUNCTION firesift.outlines_to_extend()
RETURNS TABLE (cluster_id bigint, last_seen timestamptz, geom geometry) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT c.cluster_id, latest.* FROM outdated AS c, LATERAL (
        SELECT o.last_seen, o.geom::geometry FROM firesift.outline_store AS o
        WHERE o.cluster_id = c.cluster_id ORDER BY o.half_day DESC LIMIT 1
    ) AS latest;
END $$;

-- GOES cannot tell where a fire's edge is.
CREATE OR REPLACE FUNCTION firesift.pixels_to_outline()
RETURNS TABLE (cluster_id bigint, half_day integer, acquired_at timestamptz, x_m float8, y_m float8, frp numeric)
LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT c.cluster_id, firesift.half_day(d.acquired_at), d.acquired_at, d.x_m, d.y_m, d.frp::numeric
    FROM outdated AS c, LATERAL (
        SELECT m.detection_id FROM firesift.cluster_members AS m
        WHERE m.cluster_id = c.cluster_id AND m.acquired_at >= firesift.half_day_end(greatest(c.since - 1, 0)) OFFSET 0
    ) AS member, LATERAL (SELECT * FROM firesift.detections WHERE detection_id = member.detection_id OFFSET 0) AS d;
END $$;

-- The plane's north is up to 18 degrees from true north.
CREATE OR REPLACE FUNCTION firesift.true_bearing(place geometry, grid_radians float8) RETURNS float8
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN degrees(ST_Azimuth(
    firesift.to_degrees(place)::geography,
    firesift.to_degrees(ST_Translate(place, sin(grid_radians), cos(grid_radians)))::geography
));

CREATE OR REPLACE FUNCTION firesift.merge_outlines() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO firesift.outline_store (
        cluster_id, half_day, last_seen, detections, frp, acres, new_acres, front_km, speed_kmh, direction_deg, geom, front
    )
    SELECT
        cluster_id, half_day, last_seen, detections, round(frp::numeric, 2), firesift.acres_of(ST_Area(geom)),
        firesift.acres_of(new_square_m), coalesce(ST_Length(front), 0) / 1000, speed_kmh,
        CASE WHEN grid_direction IS NOT NULL
            THEN firesift.true_bearing(ST_SetSRID(ST_Centroid(geom), 5070), grid_direction)
        END,
        ST_SetSRID(geom, 5070), ST_SetSRID(front, 5070)
    FROM staged_outlines;
    PERFORM firesift.mark_done('outlines');
    DROP TABLE outdated, staged_outlines;
END $$;
