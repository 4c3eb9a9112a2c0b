-- What follows when fire records change. Only the places and times that they reach are labelled again.

-- Where and when each shape counts, and all that labels, coverage or clusters read of it.
CREATE OR REPLACE FUNCTION firesift.record_footprints(fire_ids text[])
RETURNS TABLE (box geometry, during tstzrange, for_labels text, for_clusters text, inferred_year integer)
LANGUAGE sql STABLE
BEGIN ATOMIC
    -- An outline decides which detections of its whole year are isolated.
    SELECT
        ST_Expand(firesift.to_albers(ST_Segmentize(ST_Envelope(p.geom), 0.2)), firesift.reach_m('labels')),
        range_merge(f.during, tstzrange(firesift.new_year(f.year), firesift.new_year(f.year + 1))),
        (perimeter_id, set_aside, same_as, f.is_prescribed, f.year, f.during)::text,
        (burning, f.contained_at)::text, CASE WHEN NOT has_stated_coverage THEN f.year END
    FROM firesift.perimeters AS p JOIN firesift.fires AS f USING (fire_id)
    WHERE fire_id = ANY (fire_ids) AND p.geom && firesift.scope()
    UNION ALL
    SELECT
        p.geom, range_merge(p.during, p.burning),
        (p.fire_id, p.is_prescribed, p.has_perimeter, p.during, CASE WHEN p.is_prescribed THEN p.burning END)::text,
        (p.burning, f.contained_at, p.acres)::text, NULL
    FROM firesift.fire_points AS p JOIN firesift.fires AS f ON f.fire_id = record_id
    WHERE record_id = ANY (fire_ids);
END;

CREATE OR REPLACE FUNCTION firesift.relabel(boxes geometry[], periods tstzrange[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM firesift.label_store) THEN
        RETURN;
    END IF;
    CREATE TEMP TABLE new_labels ON COMMIT DROP AS
    SELECT * FROM firesift.labels_of(firesift.id_set(ARRAY(
        SELECT detection_id FROM firesift.reached_squares(boxes, periods) AS square
        JOIN firesift.detections AS d ON d.geom && square.geom AND d.acquired_at <@ square.during
    )));
    ANALYZE new_labels (detection_id);
    PERFORM firesift.take_lock('stream');
    PERFORM firesift.regroup(firesift.id_set(ARRAY(
        SELECT detection_id FROM new_labels AS new JOIN firesift.label_store AS old USING (detection_id)
        WHERE new.fire_id IS DISTINCT FROM old.fire_id
    )));
    UPDATE firesift.label_store AS old SET (is_wildfire, is_prescribed, is_isolated, fire_id, is_covered)
        = (new.is_wildfire, new.is_prescribed, new.is_isolated, new.fire_id, new.is_covered)
    FROM new_labels AS new WHERE old.detection_id = new.detection_id AND ROW(old.*) IS DISTINCT FROM ROW(new.*);
    DROP TABLE new_labels;
END $$;

-- Year 0 stands for the stated coverage.
CREATE OR REPLACE FUNCTION firesift.coverage_changed(years integer[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE old_parts ON COMMIT DROP AS SELECT geom, during FROM firesift.coverage_parts
    WHERE year = ANY (years);
    PERFORM firesift.rebuild_coverage(years);
    PERFORM firesift.relabel(array_agg(ST_Envelope(geom)), array_agg(period))
    FROM (SELECT geom, range_agg(during) AS was FROM old_parts GROUP BY geom) AS old
    FULL JOIN (
        SELECT geom, range_agg(during) AS is_now FROM firesift.coverage_parts WHERE year = ANY (years) GROUP BY geom
    ) AS new
        USING (geom),
        unnest(coalesce(was + is_now - was * is_now, was, is_now)) AS period;
    DROP TABLE old_parts;
END $$;

CREATE OR REPLACE FUNCTION firesift.records_changed(fire_ids text[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    years integer[] := CASE WHEN firesift.statements_differ() THEN '{0}'::integer[] END;
    named bigint[];
BEGIN
    IF cardinality(fire_ids) = 0 AND years IS NULL THEN
        RETURN;
    END IF;
    fire_ids := firesift.with_their_namesakes(fire_ids);
    CREATE TEMP TABLE footprints ON COMMIT DROP AS SELECT *, -1 AS sign FROM firesift.record_footprints(fire_ids);
    PERFORM firesift.rebuild_fires(fire_ids);
    INSERT INTO footprints SELECT *, 1 FROM firesift.record_footprints(fire_ids);
    IF cardinality(fire_ids) >= 1000 THEN
        ANALYZE firesift.record_versions (fire_id, irwin_id), firesift.fires (fire_id), firesift.fire_points,
            firesift.perimeter_parts;
    END IF;

    years := years || ARRAY(
        SELECT DISTINCT inferred_year FROM footprints WHERE inferred_year IS NOT NULL
        GROUP BY inferred_year, for_labels HAVING sum(sign) <> 0
    );
    IF cardinality(years) > 0 THEN
        PERFORM firesift.coverage_changed(years);
    END IF;
    PERFORM firesift.relabel(array_agg(box), array_agg(during))
    FROM (SELECT box, during FROM footprints GROUP BY box, during, for_labels HAVING sum(sign) <> 0) AS changed;

    PERFORM firesift.take_lock('stream');
    IF EXISTS (SELECT FROM firesift.cluster_store) THEN
        named := ARRAY(
            SELECT DISTINCT cluster_id
            FROM (
                SELECT array_agg(ST_Expand(box, (SELECT firesift.setting('neighbour_m')))) AS boxes,
                    array_agg(during) AS periods
                FROM (
                    SELECT box, during FROM footprints GROUP BY box, during, for_labels, for_clusters
                    HAVING sum(sign) <> 0
                ) AS changed
            ) AS reached,
                firesift.reached_squares(boxes, periods) AS square
            JOIN firesift.cluster_store AS c
                ON c.outline && square.geom AND tstzrange(first_seen, last_seen, '[]') && square.during
        );
        PERFORM firesift.identify_clusters(named), firesift.judge_clusters(named), firesift.record_queue();
    END IF;
    DROP TABLE footprints;
END $$;
