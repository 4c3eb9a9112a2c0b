-- One pixel can reach us in several spellings: FIRMS's collections round FRP differently, and spreadsheets and GIS
-- round positions. The fullest spelling replaces the others. Where scans overlap, two real pixels can share a
-- position, but their FRP differs.

CREATE OR REPLACE FUNCTION firesift.off_the_grid_deg(latitude float8, longitude float8, per_degree float8)
RETURNS float8 LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN greatest(
    abs(round(latitude * per_degree) / per_degree - latitude),
    abs(round(longitude * per_degree) / per_degree - longitude)
);

-- How far a position may be from the one that it was rounded from. FIRMS gives five decimals, and single precision
-- adds noise of up to 0.000005 degrees beyond them, which must not count as the fuller spelling.
CREATE OR REPLACE FUNCTION firesift.rounding_deg(latitude float8, longitude float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE
    WHEN firesift.off_the_grid_deg(latitude, longitude, 1e4) > 0.000005 THEN 0
    WHEN firesift.off_the_grid_deg(latitude, longitude, 1e3) > 0.000005 THEN 0.00005
    ELSE 0.0005
END + CASE WHEN firesift.off_the_grid_deg(latitude, longitude, 1e5) = 0 THEN 0.000006::float8 ELSE 0.000007 END;

-- One decimal may have been cut off and not rounded.
CREATE OR REPLACE FUNCTION firesift.rounding_mw(frp real) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE scale(frp::numeric) WHEN 0 THEN 0.499 WHEN 1 THEN 0.099 ELSE 0.011 END;

-- A source that lists a copy stands by the pixel.
CREATE OR REPLACE FUNCTION firesift.with_their_originals(ids int8multirange) RETURNS int8multirange
LANGUAGE sql STABLE
RETURN ids + firesift.id_set(ARRAY(
    SELECT successor_id FROM firesift.versions_in(ids) AS copy JOIN firesift.replacements USING (detection_id)
    WHERE NOT is_live AND copy.stage = (SELECT stage FROM firesift.all_versions WHERE detection_id = successor_id)
));

-- Among the pixels of the same minutes as these. Returns those that it retired. As with stages, replaced rows still
-- replace others.
CREATE OR REPLACE FUNCTION firesift.replace_copies(changed int8multirange) RETURNS bigint[]
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    widest_deg constant float8 := firesift.rounding_deg(0, 0);
    minutes constant timestamptz[] := ARRAY(SELECT DISTINCT acquired_at FROM firesift.versions_in(changed));
    ids bigint[];
BEGIN
    WITH pixels AS MATERIALIZED (
        SELECT
            detection_id, acquired_at, satellite, stage, latitude, longitude, frp, is_live,
            firesift.rounding_deg(latitude, longitude) AS rounding_deg
        FROM firesift.all_versions WHERE acquired_at = ANY (minutes)
    ),
    -- By strips of latitude, of which a pixel's copies can lie in two.
    pairs AS MATERIALIZED (
        SELECT
            copy.detection_id, copy.frp, copy.rounding_deg, copy.latitude, copy.longitude, other.detection_id AS other_id,
            other.frp AS other_frp, other.rounding_deg AS other_deg, other.latitude AS other_latitude,
            other.longitude AS other_longitude
        FROM (
            SELECT *, generate_series(
                floor((latitude - rounding_deg) / widest_deg)::int, floor((latitude + rounding_deg) / widest_deg)::int
            ) AS strip
            FROM pixels WHERE is_live
        ) AS copy
        JOIN pixels AS other ON (other.acquired_at, other.satellite, other.stage, floor(other.latitude / widest_deg)::int)
            = (copy.acquired_at, copy.satellite, copy.stage, copy.strip)
        WHERE other.detection_id <> copy.detection_id
            AND greatest(abs(other.latitude - copy.latitude), abs(other.longitude - copy.longitude)) <= copy.rounding_deg
    ),
    found AS (
        INSERT INTO firesift.replacements
        SELECT DISTINCT ON (detection_id) detection_id, other_id
        FROM pairs, firesift.rounding_mw(frp) AS mw, firesift.rounding_mw(other_frp) AS other_mw
        WHERE abs(frp - other_frp) <= greatest(mw, other_mw)
            AND (other_deg, other_mw, other_frp, other_latitude, other_longitude)
            < (rounding_deg, mw, frp, latitude, longitude)
        ORDER BY detection_id, abs(frp - other_frp), other_deg, other_latitude, other_longitude
        RETURNING detection_id
    )
    SELECT coalesce(array_agg(detection_id), '{}') INTO ids FROM found;
    RETURN firesift.retire(ids);
END $$;
