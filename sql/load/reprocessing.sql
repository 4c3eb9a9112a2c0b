-- A later version of a pass replaces the earlier one, so that no pixel counts twice, and a fetch withdraws
-- what its source no longer stands by.

-- Two versions of one pass can be stamped this far apart.
CREATE OR REPLACE FUNCTION firesift.pass_margin() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '10 minutes';

CREATE OR REPLACE FUNCTION firesift.standard_stage() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 4;

-- URT or RT.
CREATE OR REPLACE FUNCTION firesift.is_real_time(stage integer) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN stage IN (1, 2);

CREATE OR REPLACE FUNCTION firesift.retire(ids bigint[]) RETURNS bigint[]
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM firesift.label_store WHERE detection_id = ANY (ids);
    INSERT INTO firesift.departures SELECT unnest(ids) ON CONFLICT DO NOTHING;
    WITH gone AS (DELETE FROM firesift.detections WHERE detection_id = ANY (ids) RETURNING *)
    INSERT INTO firesift.replaced_detections SELECT * FROM gone;
    RETURN ids;
END $$;

CREATE OR REPLACE FUNCTION firesift.restore(ids bigint[]) RETURNS int8multirange
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM firesift.replacements WHERE detection_id = ANY (ids);
    WITH back AS (DELETE FROM firesift.replaced_detections WHERE detection_id = ANY (ids) RETURNING *)
    INSERT INTO firesift.detections SELECT * FROM back;
    RETURN firesift.id_set(ids);
END $$;

-- Reprocessing moves a pixel a little, so a later stage replaces what lies within most of a pixel in the same pass.
-- A pass that was misplaced moves further, and its pixels are then known by their FRP and brightness.
-- Replaced rows still replace others, or the result would depend on the order of loading.
CREATE OR REPLACE FUNCTION firesift.successors(since timestamptz, until timestamptz)
RETURNS TABLE (detection_id bigint, successor_id bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
#variable_conflict use_column
DECLARE
    margin constant interval := firesift.pass_margin();
    misplaced_m constant float8 := 3000;
BEGIN
    CREATE TEMP TABLE later ON COMMIT DROP AS
    SELECT detection_id, acquired_at, satellite, stage, frp, bright_ti4, geom::geography AS place
    FROM firesift.all_versions
    WHERE acquired_at BETWEEN since - margin AND until + margin
        AND stage > (SELECT min(stage) FROM firesift.detections WHERE acquired_at BETWEEN since AND until);
    CREATE INDEX ON later USING gist (place);
    CREATE INDEX ON later (frp, bright_ti4, acquired_at);
    RETURN QUERY
    SELECT d.detection_id, nearest.detection_id
    FROM firesift.detections AS d
    JOIN firesift.sensors AS s USING (satellite),
        -- HMS's copy of a pixel is placed by other software, and can lie twice as far off.
        LATERAL (SELECT s.reprocessing_m * CASE WHEN d.stage < 0 THEN 2 ELSE 1 END AS reach_m) AS reach,
        LATERAL (
            (
                SELECT l.detection_id FROM later AS l
                WHERE ST_DWithin(l.place, d.geom::geography, reach_m, use_spheroid => false)
                    AND l.satellite = d.satellite AND l.stage > d.stage
                    AND l.acquired_at BETWEEN d.acquired_at - margin AND d.acquired_at + margin
                ORDER BY l.place <-> d.geom::geography LIMIT 1
            ) UNION ALL (
                SELECT l.detection_id FROM later AS l
                WHERE (l.frp, l.bright_ti4, l.satellite) = (d.frp, d.bright_ti4, d.satellite) AND l.stage > d.stage
                    AND l.acquired_at BETWEEN d.acquired_at - margin AND d.acquired_at + margin
                    AND ST_Distance(l.place, d.geom::geography, false) <= misplaced_m
                ORDER BY ST_Distance(l.place, d.geom::geography, false) LIMIT 1
            )
            LIMIT 1
        ) AS nearest
    WHERE d.acquired_at BETWEEN since AND until AND d.stage < (SELECT max(stage) FROM later);
    DROP TABLE later;
END $$;

-- Rows below a stage, in passes that the stage has replaced. A version with under half as many pixels is taken to be
-- incomplete, and replaces nothing.
CREATE OR REPLACE FUNCTION firesift.outvoted(of_satellite text, period tstzrange, area geometry, by_stage integer)
RETURNS bigint[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    margin constant interval := firesift.pass_margin();
BEGIN
    RETURN ARRAY(
        SELECT detection_id
        FROM (
            SELECT
                *, count(*) FILTER (WHERE stage >= by_stage) OVER pass AS later,
                count(*) FILTER (WHERE stage < by_stage) OVER pass AS earlier
            FROM firesift.all_versions
            WHERE satellite = of_satellite AND ST_Intersects(area, geom)
                AND acquired_at BETWEEN lower(period) - margin AND upper(period) + margin
                AND (is_live OR stage < by_stage)
            WINDOW pass AS (ORDER BY acquired_at RANGE BETWEEN margin PRECEDING AND margin FOLLOWING)
        ) AS counted
        WHERE is_live AND stage < by_stage AND acquired_at <@ period AND 2 * later >= earlier
    );
END $$;

-- After pixels between two moments came or changed their stage. Returns those that it retired.
CREATE OR REPLACE FUNCTION firesift.replace_reprocessed(since timestamptz, until timestamptz) RETURNS bigint[]
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    period constant tstzrange := tstzrange(since - firesift.pass_margin(), until + firesift.pass_margin(), '[]');
    ids bigint[];
    area firesift.standard_areas;
BEGIN
    IF (
        SELECT min(stage) FILTER (WHERE is_live) < max(stage) FROM firesift.all_versions
        WHERE acquired_at BETWEEN lower(period) AND upper(period)
    ) IS NOT TRUE THEN
        RETURN '{}';
    END IF;
    WITH found AS (
        INSERT INTO firesift.replacements SELECT * FROM firesift.successors(lower(period), upper(period))
        RETURNING detection_id
    )
    SELECT coalesce(array_agg(detection_id), '{}') INTO ids FROM found;
    PERFORM firesift.retire(ids);
    -- Where standard processing was fetched, it is the whole truth about each pass.
    FOR area IN SELECT * FROM firesift.standard_areas WHERE during && period LOOP
        ids := ids || firesift.retire(
            firesift.outvoted(area.satellite, area.during * period, area.geom, firesift.standard_stage())
        );
    END LOOP;
    RETURN ids;
END $$;

-- The nearest listed pixel of the same pass, if it is near enough to share a cluster.
CREATE OR REPLACE FUNCTION firesift.heir_of(id bigint, listed int8multirange) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT h.detection_id
        FROM firesift.detections AS d, unnest(firesift.neighbours()) AS step, LATERAL (
            SELECT *, sqrt((x_m - d.x_m) ^ 2 + (y_m - d.y_m) ^ 2) AS distance_m FROM firesift.detections
            WHERE cell = d.cell + step AND satellite = d.satellite
                AND acquired_at BETWEEN d.acquired_at - firesift.pass_margin() AND d.acquired_at + firesift.pass_margin()
            OFFSET 0
        ) AS h
        WHERE d.detection_id = id AND h.detection_id <@ listed AND distance_m <= (SELECT firesift.reach_m('grouping'))
        ORDER BY distance_m, h.x_m LIMIT 1
    );
END $$;

-- The real-time rows that FIRMS has taken back. That an answer lacks a row is not enough, since a pass can vanish,
-- whole or from one end, before its successor comes. So one of these must hold too:
--   the answer lists most of the pass, and on both sides of the row's minute;
--   the row's successor is long overdue, and processing has reached its pass;
--   the row has an heir, so its fire stays in sight.
CREATE OR REPLACE FUNCTION firesift.taken_back(
    of_satellite text, period tstzrange, area geometry, listed int8multirange
) RETURNS bigint[] LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    margin constant interval := firesift.pass_margin();
    overdue constant interval := '12 hours';
BEGIN
    RETURN ARRAY(
        WITH pixels AS (
            SELECT detection_id, acquired_at, stage, detection_id <@ listed AS is_listed FROM firesift.detections
            WHERE satellite = of_satellite AND ST_Intersects(area, geom)
                AND acquired_at BETWEEN lower(period) AND upper(period)
                AND (detection_id <@ listed OR firesift.is_real_time(stage))
        )
        SELECT detection_id
        FROM (
            SELECT
                *, 2 * count(*) FILTER (WHERE is_listed) OVER pass >= count(*) OVER pass AS is_pass_listed,
                acquired_at BETWEEN min(acquired_at) FILTER (WHERE is_listed) OVER pass
                    AND max(acquired_at) FILTER (WHERE is_listed) OVER pass AS is_surrounded,
                max(acquired_at) FILTER (WHERE NOT firesift.is_real_time(stage)) OVER () AS processed_until
            FROM pixels
            WINDOW pass AS (ORDER BY acquired_at RANGE BETWEEN margin PRECEDING AND margin FOLLOWING)
        ) AS judged
        WHERE CASE
            WHEN is_listed THEN false
            WHEN is_pass_listed AND is_surrounded THEN true
            WHEN acquired_at < upper(period) - overdue AND processed_until >= acquired_at - margin THEN true
            ELSE firesift.heir_of(detection_id, listed) IS NOT NULL
        END
    );
END $$;

-- While real-time rows are being fetched, they are for that source alone to withdraw.
CREATE OR REPLACE FUNCTION firesift.held_in_real_time(of_satellite text) RETURNS int8multirange
LANGUAGE sql STABLE
RETURN (
    SELECT coalesce(range_agg(detection_ids), '{}') FROM firesift.fetches JOIN firesift.load_contents USING (load_id)
    WHERE product = 'real time' AND satellite = of_satellite AND fetched_at > now() - firesift.days(1)
);

-- A withdrawn pixel passes its cluster and verdicts to its heir, so a fire whose pixels all moved keeps its id.
CREATE OR REPLACE FUNCTION firesift.withdraw(of_load bigint, ids bigint[], listed int8multirange) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO firesift.replacements
    SELECT id, heir FROM unnest(ids) AS id, firesift.heir_of(id, listed) AS heir WHERE heir IS NOT NULL
    ON CONFLICT DO NOTHING;
    UPDATE firesift.load_contents SET withdrawn_ids = withdrawn_ids + firesift.id_set(ids) WHERE load_id = of_load;
    PERFORM firesift.detections_changed(firesift.id_set(firesift.retire(ids)));
END $$;

-- Rows that a fetch withdrew come back when they are listed again, unless a later stage has since replaced them.
CREATE OR REPLACE FUNCTION firesift.reinstate(listed int8multirange) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    back int8multirange;
    since timestamptz;
    until timestamptz;
    replaced int8multirange;
BEGIN
    SELECT range_agg(withdrawn_ids * listed) INTO back FROM firesift.load_contents
    WHERE withdrawn_ids <> '{}' AND withdrawn_ids && listed;
    IF back IS NULL THEN
        RETURN;
    END IF;
    UPDATE firesift.load_contents SET withdrawn_ids = withdrawn_ids - back
    WHERE withdrawn_ids <> '{}' AND withdrawn_ids && back;
    back := firesift.restore(ARRAY(SELECT detection_id FROM firesift.versions_in(back) WHERE NOT is_live));
    SELECT min(acquired_at), max(acquired_at) INTO since, until FROM firesift.detections_in(back);
    replaced := firesift.id_set(firesift.replace_earlier_stages(since, until) || firesift.replace_copies(back));
    PERFORM firesift.detections_changed(back + replaced - back * replaced);
END $$;

-- After merge_detections. A fetch knows what it asked for, so it replaces more than nearby pixels. Returns how many.
CREATE OR REPLACE FUNCTION firesift.complete_fetch(
    of_load bigint, product text, of_satellite text, top_stage integer, period tstzrange, area geometry
) RETURNS bigint LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    listed constant int8multirange := (
        SELECT firesift.with_their_originals(detection_ids) FROM firesift.load_contents WHERE load_id = of_load
    );
    standing int8multirange;
    unlisted bigint[];
BEGIN
    -- An outage looks like no fire, so an empty answer says nothing, and its period is still to be fetched.
    IF isempty(listed) THEN
        RETURN 0;
    END IF;
    area := coalesce(area, firesift.to_degrees(firesift.rough_outline()));
    IF top_stage = firesift.standard_stage() THEN
        INSERT INTO firesift.standard_areas VALUES (of_satellite, period, area, of_load) ON CONFLICT DO NOTHING;
    END IF;
    IF product = 'real time' THEN
        PERFORM firesift.reinstate(listed);
        unlisted := firesift.taken_back(of_satellite, period, area, listed);
    ELSE
        -- A feed mixes stages while a pass is being processed, and what it still lists still stands.
        standing := listed + firesift.held_in_real_time(of_satellite);
        unlisted := ARRAY(
            SELECT id FROM unnest(firesift.outvoted(of_satellite, period, area, top_stage)) AS id
            WHERE NOT id <@ standing
        );
    END IF;
    IF cardinality(unlisted) > 0 THEN
        PERFORM firesift.withdraw(of_load, unlisted, listed);
    END IF;
    INSERT INTO firesift.fetches (product, satellite, during, load_id) VALUES (product, of_satellite, period, of_load);
    RETURN cardinality(unlisted);
END $$;
