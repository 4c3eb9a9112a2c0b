-- A store whose rule has changed is filled again: at once if people read it directly, or else by the next score.

CREATE OR REPLACE FUNCTION firesift.refill(of_store text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM firesift.take_lock('records') FROM firesift.stores WHERE store = of_store AND kept_by = 'load';
    PERFORM firesift.take_lock('stream');
    CASE of_store
        WHEN 'fires' THEN
            PERFORM firesift.rebuild_fires(ARRAY(SELECT DISTINCT fire_id FROM firesift.record_versions));
            DELETE FROM firesift.coverage_parts;
            PERFORM firesift.rebuild_coverage(firesift.years_on_record());
            ANALYZE firesift.record_versions, firesift.fires, firesift.fire_points, firesift.perimeter_parts;
        WHEN 'labels' THEN
            DELETE FROM firesift.label_store;
            INSERT INTO firesift.label_store SELECT * FROM firesift.labels_of(firesift.every_id()) ORDER BY 1;
        WHEN 'persistent_sites' THEN
            PERFORM firesift.refresh_persistent_sites(array_agg(cell), array_agg(year))
            FROM (SELECT DISTINCT cell, firesift.utc_year(acquired_at) AS year FROM firesift.detections) AS hot;
        WHEN 'density' THEN
            PERFORM firesift.refresh_density('[-infinity, infinity]');
        WHEN 'watched' THEN
            PERFORM firesift.rebuild_spans(
                ARRAY(SELECT DISTINCT firesift.day_number(acquired_at) FROM firesift.detections)
            );
        WHEN 'clusters' THEN
            DELETE FROM firesift.cluster_squares;
            PERFORM firesift.add_to_squares(ARRAY(SELECT detection_id FROM firesift.cluster_members));
            PERFORM firesift.measure_clusters(ids), firesift.identify_clusters(ids), firesift.judge_clusters(ids)
            FROM (SELECT ARRAY(SELECT cluster_id FROM firesift.cluster_store) AS ids) AS stored;
            PERFORM firesift.list_clusters(), firesift.record_queue();
        ELSE
            PERFORM firesift.mark_pending(of_store, firesift.every_id());
    END CASE;
END $$;

-- Rules are checksums of each store's files, by store. A store is refilled along with those that it is made from.
CREATE OR REPLACE FUNCTION firesift.adopt_rules(rules jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    changed text[];
    store text;
BEGIN
    WITH adopted AS (
        INSERT INTO firesift.store_state AS s SELECT key, value, '{}' FROM jsonb_each_text(rules)
        ON CONFLICT ON CONSTRAINT store_state_pkey DO UPDATE SET rule = excluded.rule WHERE s.rule <> excluded.rule
        RETURNING s.store
    )
    SELECT array_agg(a.store) INTO changed FROM adopted AS a;
    FOR store IN
        SELECT s.store FROM firesift.stores AS s
        WHERE s.store = ANY (changed)
            OR s.store = 'labels' AND changed && '{fires}'
            OR s.store IN ('grouping', 'clusters') AND changed && '{fires, labels}'
            OR s.store = 'scores' AND changed && '{density}'
        ORDER BY store_id
    LOOP
        PERFORM firesift.refill(store);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION firesift.setting_changed() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM firesift.refill(store) FROM firesift.stores WHERE new.name = ANY (settings);
    RETURN NULL;
END $$;

CREATE OR REPLACE TRIGGER refills_its_stores AFTER UPDATE ON firesift.settings
FOR EACH ROW WHEN (old.value <> new.value) EXECUTE FUNCTION firesift.setting_changed();
