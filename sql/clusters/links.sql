-- What ties a pixel to others, beyond touching them. models/grouping/clustering.py follows the ties.

-- The hours within which a pixel with a link_m joins others that near.
CREATE OR REPLACE FUNCTION firesift.link_gap() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN interval '48 hours';

-- Between the centres of 2 km cells. GOES reaches the 21 cells that its fire may be in.
CREATE OR REPLACE FUNCTION firesift.coarse_link_m() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 4500;

-- The heat of a large fire reaches the eight cells around it, which joins its fronts and its spot fires.
CREATE OR REPLACE FUNCTION firesift.links_of(id bigint, is_coarse boolean)
RETURNS TABLE (link_m integer, plume_of bigint, fire_id text)
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT
        CASE
            WHEN is_coarse THEN firesift.coarse_link_m()
            WHEN (SELECT pixels_12km_now >= 50 FROM firesift.activity_store WHERE detection_id = id) THEN 3000
            ELSE 0
        END,
        (
            SELECT blaze_id FROM firesift.artefact_store
            WHERE detection_id = id
                AND (SELECT likely_source FROM firesift.predictions WHERE detection_id = id) = 'plume'
        ),
        (SELECT l.fire_id FROM firesift.label_store AS l WHERE detection_id = id);
END;

-- At the next score, these pixels leave their clusters and are grouped afresh.
CREATE OR REPLACE FUNCTION firesift.regroup(ids int8multirange) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO firesift.departures
    SELECT m.detection_id FROM unnest(ids) AS run, LATERAL (
        SELECT detection_id FROM firesift.cluster_members
        WHERE detection_id >= lower(run) AND detection_id < upper(run) OFFSET 0
    ) AS m
    ON CONFLICT DO NOTHING;
END $$;

-- Fills the table nearby with the members of clusters that a pixel in the table arrived may be tied to.
CREATE OR REPLACE FUNCTION firesift.stage_nearby() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    gap constant interval := firesift.reach('grouping');
    link_gap constant interval := firesift.link_gap();
    linked_cells constant integer[] := ARRAY(
        SELECT firesift.cell_number(east, north) FROM generate_series(-2, 2) AS east, generate_series(-2, 2) AS north
        WHERE 2000 * sqrt(east ^ 2 + north ^ 2) <= firesift.coarse_link_m()
    );
BEGIN
    CREATE TEMP TABLE nearby ON COMMIT DROP AS
    WITH spots AS MATERIALIZED (
        SELECT
            cell, is_coarse, range_agg(tstzrange(acquired_at - gap, acquired_at + gap, '[]')) AS touching,
            range_agg(tstzrange(acquired_at - link_gap, acquired_at + link_gap, '[]')) AS linked
        FROM arrived WHERE EXISTS (SELECT FROM firesift.cluster_members) GROUP BY 1, 2
    )
    SELECT d.detection_id
    FROM (
        SELECT cell + step AS cell, unnest(range_agg(CASE WHEN is_coarse THEN linked ELSE touching END)) AS period
        FROM spots, unnest(CASE WHEN is_coarse THEN linked_cells ELSE firesift.neighbours() END) AS step GROUP BY 1
    ) AS reached, firesift.viirs_detections_at(cell, lower(period), upper(period)) AS d
    UNION
    SELECT p.detection_id
    FROM (
        SELECT cell + step AS cell, unnest(range_agg(linked)) AS period
        FROM spots, unnest(linked_cells) AS step WHERE EXISTS (SELECT FROM firesift.goes_pixels) GROUP BY 1
    ) AS reached, firesift.goes_pixels_at(cell, lower(period), upper(period)) AS p
    UNION
    SELECT m.detection_id
    FROM (
        SELECT fire_id, unnest(range_agg(tstzrange(acquired_at - gap, acquired_at + gap, '[]'))) AS period
        FROM arrived WHERE fire_id IS NOT NULL GROUP BY 1
    ) AS reached, LATERAL (
        SELECT detection_id FROM firesift.cluster_members AS m
        WHERE m.fire_id = reached.fire_id AND m.acquired_at BETWEEN lower(period) AND upper(period) OFFSET 0
    ) AS m
    UNION
    SELECT plume_of FROM arrived WHERE plume_of IS NOT NULL;
    ANALYZE nearby;
END $$;
