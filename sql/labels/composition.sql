-- What the negatives are made of.

-- A persistent site is a 100 m square whose detections span more than 30 days of one year.
CREATE OR REPLACE FUNCTION firesift.refresh_persistent_sites(since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    WITH touched AS (
        SELECT cell, firesift.utc_year(acquired_at) AS year FROM firesift.detections
        WHERE acquired_at BETWEEN since AND until AND cell IS NOT NULL
        UNION
        SELECT cell, firesift.utc_year(acquired_at) FROM firesift.replaced_detections
        WHERE acquired_at BETWEEN since AND until AND cell IS NOT NULL
    ),
    found AS MATERIALIZED (
        SELECT s.site, t.year, t.cell
        FROM touched AS t, LATERAL (
            SELECT firesift.cell_of(d.x_m, d.y_m, 100) AS site
            FROM firesift.detections AS d
            WHERE d.cell = t.cell
                AND d.acquired_at >= firesift.new_year(t.year) AND d.acquired_at < firesift.new_year(t.year + 1)
            GROUP BY 1
            HAVING max(d.acquired_at) - min(d.acquired_at) > interval '30 days'
        ) AS s
    ),
    lapsed AS (
        DELETE FROM firesift.persistent_sites AS p
        WHERE (p.cell, p.year) IN (SELECT * FROM touched)
            AND NOT EXISTS (SELECT FROM found WHERE (found.site, found.year) = (p.site, p.year))
    )
    INSERT INTO firesift.persistent_sites (site, year, cell) SELECT * FROM found ON CONFLICT DO NOTHING;
END $$;

CREATE OR REPLACE FUNCTION firesift.category(is_persistent boolean, is_isolated boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN is_persistent THEN 'persistent' WHEN is_isolated THEN 'isolated' ELSE 'other' END;

CREATE OR REPLACE VIEW firesift.persistence AS
SELECT d.detection_id, p.site IS NOT NULL AS is_persistent
FROM firesift.detections AS d
LEFT JOIN firesift.persistent_sites AS p
    ON p.site = firesift.cell_of(d.x_m, d.y_m, 100) AND p.year = firesift.utc_year(d.acquired_at)
WHERE d.cell IS NOT NULL;

CREATE OR REPLACE VIEW firesift.negative_composition AS
SELECT detection_id, firesift.category(p.is_persistent, l.is_isolated) AS category
FROM firesift.label_store AS l JOIN firesift.persistence AS p USING (detection_id)
WHERE NOT l.is_wildfire;
