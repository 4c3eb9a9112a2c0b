-- What the negatives are made of.

-- A persistent site is a 100 m square whose detections span more than 30 days of one year.
CREATE OR REPLACE FUNCTION firesift.refresh_persistent_sites(cells integer[], years integer[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH touched AS (SELECT * FROM unnest(cells, years) AS t (cell, year)),
    found AS MATERIALIZED (
        SELECT s.site, t.year, t.cell
        FROM touched AS t, LATERAL (
            SELECT firesift.cell_of(d.x_m, d.y_m, firesift.reach_m('persistent_sites')) AS site
            FROM firesift.detections AS d
            WHERE d.cell = t.cell
                AND d.acquired_at >= firesift.new_year(t.year) AND d.acquired_at < firesift.new_year(t.year + 1)
            GROUP BY 1
            HAVING max(d.acquired_at) - min(d.acquired_at) > firesift.days(30)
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
    ON p.site = firesift.cell_of(d.x_m, d.y_m, firesift.reach_m('persistent_sites'))
        AND p.year = firesift.utc_year(d.acquired_at)
WHERE d.cell IS NOT NULL;

COMMENT ON VIEW firesift.persistence IS
'Whether each detection lies at a persistent site. It looks at the whole year: never a feature.';
COMMENT ON COLUMN firesift.persistence.is_persistent IS
'Whether detections in its 100 m square span more than 30 days of its year.';

CREATE OR REPLACE VIEW firesift.negative_composition AS
SELECT detection_id, firesift.category(p.is_persistent, l.is_isolated) AS category
FROM firesift.label_store AS l JOIN firesift.persistence AS p USING (detection_id)
WHERE NOT l.is_wildfire;

COMMENT ON VIEW firesift.negative_composition IS 'What kind of thing each non-wildfire detection is.';
COMMENT ON COLUMN firesift.negative_composition.category IS
'persistent (site hot over more than 30 days), isolated (over 50 km from a wildfire) or other.';
