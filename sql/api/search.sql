-- Finding a place, a fire or a cluster by name.

-- A state, county or town comes with its name as the list's filters take it. Whole names come first, then large ones.
-- Of past fires, only the large are found by name.
CREATE OR REPLACE FUNCTION firesift.search(words text, of_states text[])
RETURNS TABLE (kind text, name text, detail text, cluster_id bigint, geom geometry)
LANGUAGE plpgsql STABLE SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
#variable_conflict use_column
DECLARE
    most constant integer := 5;
    lately constant timestamptz := coalesce(firesift.clock(), now()) - firesift.days(14);
    asked constant text := lower(words);
    fire_name constant text := regexp_replace(asked, ' fire$', '');
BEGIN
    RETURN QUERY
    SELECT kind, name, detail, cluster_id, geom FROM (
        SELECT 'cluster' AS kind, 'Cluster ' || asked AS name, state AS detail, cluster_id, outline::geometry AS geom,
            true AS is_whole, 0 AS precedence, 0::float8 AS size
        FROM firesift.cluster_store
        WHERE cluster_id = firesift.current_cluster(substring(asked FROM '^[0-9]{1,15}$')::bigint)
        UNION ALL
        SELECT 'state', name, NULL, NULL, geom, true, 1, 0 FROM firesift.states
        WHERE (starts_with(lower(name), asked) OR lower(code) = asked) AND geom && firesift.scope()
        UNION ALL
        SELECT
            CASE WHEN is_prescribed THEN 'burn' ELSE 'fire' END, name,
            concat_ws(', ', firesift.in_figures(acres) || ' acres', to_char(discovered_at, 'Mon FMDD YYYY')),
            (
                SELECT cluster_id FROM firesift.listed_clusters JOIN firesift.cluster_store AS c USING (cluster_id)
                WHERE c.burn_id = f.fire_id OR c.nearest_fire_id = f.fire_id AND c.record_status <> 'new'
                ORDER BY c.pixels DESC LIMIT 1
            ),
            coalesce(
                (SELECT ST_Envelope(ST_Collect(geom)) FROM firesift.perimeters AS p WHERE p.fire_id = f.fire_id),
                (SELECT geom FROM firesift.incidents AS i WHERE i.fire_id = f.fire_id LIMIT 1)
            ),
            lower(name) = fire_name, CASE WHEN is_recent THEN 2 ELSE 5 END, acres
        FROM (
            SELECT *, upper(burning) > lately AS is_recent FROM firesift.fires
            WHERE starts_with(lower(name), fire_name) AND (upper(burning) > lately OR acres >= 100)
                OR fire_id = upper(words)
            ORDER BY lower(name) = fire_name DESC, is_recent DESC NULLS LAST, acres DESC NULLS LAST LIMIT most
        ) AS f
        UNION ALL
        (
            SELECT
                'town', concat_ws(', ', name, state), firesift.in_figures(population) || ' people', NULL, geom,
                lower(name) = asked, 3, population
            FROM firesift.towns WHERE starts_with(lower(name), asked) AND (of_states IS NULL OR state = ANY (of_states))
            ORDER BY lower(name) = asked DESC, population DESC NULLS LAST LIMIT most
        )
        UNION ALL
        (
            SELECT
                'county', concat_ws(', ', name, state), NULL, NULL, geom, starts_with(lower(name) || ' ', asked || ' '),
                4, 0
            FROM firesift.counties
            WHERE starts_with(lower(name), asked) AND (of_states IS NULL OR state = ANY (of_states))
            ORDER BY 6 DESC, 2 LIMIT most
        )
    ) AS matches
    WHERE geom IS NOT NULL
    ORDER BY is_whole DESC, precedence, size DESC NULLS LAST, name;
END $$;
