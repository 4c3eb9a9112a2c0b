-- Taking loads out again, so that all is as if they had never come. Verdicts are kept.

-- After loads have gone: those of their pixels that no remaining load lists.
CREATE OR REPLACE FUNCTION firesift.no_longer_listed(listed int8multirange) RETURNS int8multirange
LANGUAGE sql STABLE
RETURN listed - (
    SELECT coalesce(range_agg(detection_ids), '{}') FROM firesift.load_contents WHERE detection_ids && listed
);

-- Returns how many went.
CREATE OR REPLACE FUNCTION firesift.unload_goes_pixels(listed int8multirange) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    unlisted constant int8multirange := firesift.no_longer_listed(listed);
    gone constant bigint[] := ARRAY(SELECT detection_id FROM firesift.goes_pixels_in(unlisted));
BEGIN
    IF gone <> '{}' THEN
        INSERT INTO firesift.unloaded_verdict_detections (verdict_id, acquired_at, satellite, latitude, longitude, frp)
        SELECT verdict_id, acquired_at, satellite, reported_latitude, reported_longitude, coalesce(frp, 0)
        FROM firesift.verdict_detections JOIN firesift.goes_pixels USING (detection_id) WHERE detection_id = ANY (gone);
        PERFORM firesift.goes_leaving(firesift.id_set(gone));
        DELETE FROM firesift.goes_pixels WHERE detection_id = ANY (gone);
    END IF;
    PERFORM firesift.merge_goes_variants(ARRAY(SELECT detection_id FROM firesift.goes_pixels_in(listed)));
    RETURN cardinality(gone);
END $$;

-- What no remaining load lists is removed, and what only these loads had replaced comes back. Returns how many went.
CREATE OR REPLACE FUNCTION firesift.unload_detections(listed int8multirange, withdrawn int8multirange) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    unlisted constant int8multirange := firesift.no_longer_listed(listed);
    gone constant bigint[] := ARRAY(SELECT detection_id FROM firesift.versions_in(unlisted));
    updated int8multirange;
    period tstzrange;
    were_replaced bigint[];
    still_replaced bigint[];
BEGIN
    updated := firesift.drop_unlisted_variants(listed);
    SELECT tstzrange(min(acquired_at), max(acquired_at), '[]') INTO period
    FROM firesift.versions_in(unlisted + updated + withdrawn) HAVING count(*) > 0;
    IF period IS NULL THEN
        RETURN 0;
    END IF;

    INSERT INTO firesift.unloaded_verdict_detections (verdict_id, acquired_at, satellite, latitude, longitude, frp)
    SELECT verdict_id, acquired_at, satellite, latitude, longitude, frp
    FROM firesift.verdict_detections JOIN firesift.all_versions USING (detection_id) WHERE detection_id <@ unlisted;
    PERFORM firesift.detections_changed(firesift.id_set(firesift.retire(
        ARRAY(SELECT detection_id FROM firesift.detections_in(unlisted))
    )));
    DELETE FROM firesift.replaced_detections WHERE detection_id = ANY (gone);
    -- A pixel that goes passes its cluster and verdicts back to the one that it had replaced.
    WITH reversed AS (DELETE FROM firesift.replacements WHERE successor_id = ANY (gone) RETURNING *)
    INSERT INTO firesift.replacements SELECT successor_id, min(detection_id) FROM reversed
    WHERE NOT detection_id <@ unlisted GROUP BY 1
    ON CONFLICT DO NOTHING;

    -- Every replacement in the period is decided afresh, apart from what another fetch withdrew.
    withdrawn := (SELECT coalesce(range_agg(withdrawn_ids), '{}') FROM firesift.load_contents);
    were_replaced := ARRAY(
        SELECT detection_id FROM firesift.replaced_detections
        WHERE acquired_at BETWEEN lower(period) - firesift.pass_margin() AND upper(period) + firesift.pass_margin()
            AND NOT detection_id <@ withdrawn
    );
    PERFORM firesift.restore(were_replaced);
    still_replaced := firesift.replace_earlier_stages(lower(period), upper(period));
    still_replaced := still_replaced || firesift.replace_copies(firesift.id_set(were_replaced) + updated);
    PERFORM firesift.detections_changed(
        firesift.id_set(were_replaced) + firesift.id_set(still_replaced)
        - firesift.id_set(were_replaced) * firesift.id_set(still_replaced)
    );
    PERFORM firesift.mark_pending('scores', updated);
    RETURN cardinality(gone);
END $$;

-- Pixels that come back after being unloaded get their verdicts back.
CREATE OR REPLACE FUNCTION firesift.return_verdicts(since timestamptz, until timestamptz) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    WITH returned AS (
        DELETE FROM firesift.unloaded_verdict_detections AS u USING (
            SELECT detection_id, acquired_at, satellite, latitude, longitude, frp FROM firesift.all_versions
            UNION ALL
            SELECT detection_id, acquired_at, satellite, reported_latitude, reported_longitude, coalesce(frp, 0)
            FROM firesift.goes_pixels
        ) AS d
        WHERE u.acquired_at BETWEEN since AND until
            AND (u.acquired_at, u.satellite, u.latitude, u.longitude, u.frp)
            = (d.acquired_at, d.satellite, d.latitude, d.longitude, d.frp)
        RETURNING detection_id, verdict_id
    )
    INSERT INTO firesift.verdict_detections SELECT * FROM returned ON CONFLICT DO NOTHING;
END;

-- Returns how many versions went.
CREATE OR REPLACE FUNCTION firesift.unload_records(listed int8multirange) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    fire_ids text[];
    gone bigint;
BEGIN
    WITH uncredited AS (
        UPDATE firesift.record_versions SET (turn, coverage) = (-1, 'none') WHERE version_id <@ listed RETURNING fire_id
    )
    SELECT coalesce(array_agg(DISTINCT fire_id), '{}') INTO fire_ids FROM uncredited;
    PERFORM firesift.credit_versions(load_id, version_ids * listed) FROM firesift.load_contents
    WHERE version_ids && listed;
    DELETE FROM firesift.record_versions WHERE fire_id = ANY (fire_ids) AND turn < 0;
    GET DIAGNOSTICS gone = ROW_COUNT;
    PERFORM firesift.records_changed(fire_ids);
    RETURN gone;
END $$;

-- Every version of one fire's records, whichever load brought it. Returns how many there were.
CREATE OR REPLACE FUNCTION firesift.unload_fire(of_fire text) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    gone bigint;
BEGIN
    PERFORM firesift.take_lock('records');
    DELETE FROM firesift.record_versions WHERE fire_id = of_fire;
    GET DIAGNOSTICS gone = ROW_COUNT;
    PERFORM firesift.records_changed(ARRAY[of_fire]);
    RETURN gone;
END $$;

CREATE OR REPLACE FUNCTION firesift.unload(ids bigint[], OUT detections bigint, OUT records bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    place_kinds text[];
BEGIN
    PERFORM firesift.take_lock('records'), firesift.take_lock('surroundings'), firesift.take_lock('stream');
    CREATE TEMP TABLE unloaded ON COMMIT DROP AS
    SELECT
        c.*, kind, fingerprint,
        ARRAY(SELECT name FROM firesift.region_versions AS v WHERE v.load_id = c.load_id) AS region_names
    FROM firesift.load_contents AS c JOIN firesift.loads USING (load_id) WHERE load_id = ANY (ids);
    UPDATE unloaded AS u SET withdrawn_ids = withdrawn_ids + firesift.id_set(ARRAY(
        SELECT detection_id FROM firesift.complete_areas AS area, firesift.left_out_of(area, area.during)
        WHERE area.load_id = u.load_id
    ));
    DELETE FROM firesift.loads WHERE load_id = ANY (ids);
    UPDATE firesift.load_contents AS c SET turn = first_id
    FROM (SELECT load_id, min(load_id) OVER (PARTITION BY fingerprint) AS first_id FROM firesift.loads) AS copies
    WHERE c.load_id = copies.load_id AND c.turn = ANY (ids);

    SELECT firesift.unload_detections(range_agg(detection_ids), range_agg(withdrawn_ids)) INTO detections FROM unloaded;
    SELECT detections + firesift.unload_goes_pixels(range_agg(detection_ids)) INTO detections FROM unloaded;
    SELECT firesift.unload_records(range_agg(version_ids)) INTO records FROM unloaded;
    PERFORM firesift.rebuild_regions(rtrim(kind, 's'), region_names) FROM unloaded WHERE region_names <> '{}';
    PERFORM CASE kind
        WHEN 'scenes' THEN firesift.rebuild_scene(subject)
        WHEN 'costs' THEN firesift.rebuild_matrix(subject)
        ELSE firesift.rebuild_layer(subject)
    END
    FROM (SELECT DISTINCT kind, subject FROM unloaded WHERE subject IS NOT NULL) AS subjects;
    PERFORM firesift.unload_weather(load_id, fingerprint) FROM unloaded WHERE kind = 'weather';
    PERFORM firesift.hand_on('firesift.drought_values', load_id, fingerprint) FROM unloaded WHERE kind = 'drought';
    WITH gone AS (DELETE FROM firesift.place_versions WHERE load_id = ANY (ids) RETURNING kind)
    SELECT array_agg(DISTINCT kind) INTO place_kinds FROM gone;
    PERFORM firesift.rebuild_places(kind) FROM unnest(place_kinds) AS kind;
    DROP TABLE unloaded;
END $$;
