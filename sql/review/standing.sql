-- Which verdict stands on a cluster. Only "this is no wildfire" hides anything, only the heat that was judged, and
-- never against a confirmation.

-- OFFSET 0 walks the cluster's detections of that time, and stops at the first that was judged. From the verdict's side
-- it would read all of a large fire for each small neighbour. Reprocessing can move a detection within its pass.
CREATE OR REPLACE FUNCTION firesift.judged_members(
    of_cluster bigint, of_verdict bigint, since timestamptz, until timestamptz
) RETURNS SETOF bigint LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT m.detection_id FROM firesift.cluster_members AS m
    WHERE m.cluster_id = of_cluster
        AND m.acquired_at BETWEEN since - firesift.pass_length() AND until + firesift.pass_length()
        AND EXISTS (
            SELECT FROM firesift.verdict_detections AS j
            WHERE j.detection_id = m.detection_id AND j.verdict_id = of_verdict OFFSET 0
        );
END;

-- Verdicts that have not been withdrawn, on the clusters that hold their detections. The dismissal of a site is also on
-- later clusters there, unless one is a recorded wildfire.
CREATE OR REPLACE FUNCTION firesift.verdicts_on(ids bigint[])
RETURNS TABLE (
    cluster_id bigint, verdict_id bigint, verdict text, reason text, denies_wildfire boolean, pixels_last_day integer,
    footprint geometry
) LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    SELECT c.cluster_id, v.verdict_id, v.verdict, v.reason, r.denies_wildfire, v.pixels_last_day, v.footprint
    FROM firesift.cluster_store AS c
    JOIN firesift.verdicts AS v
        ON v.geom && ST_Expand(c.geom, (SELECT firesift.setting('dismissal_reach_m') + firesift.coarse_m()))
    LEFT JOIN firesift.dismissal_reasons AS r USING (reason)
    WHERE c.cluster_id = ANY (ids) AND v.verdict <> 'undo'
        AND NOT EXISTS (SELECT FROM firesift.withdrawn_verdicts AS w WHERE w.verdict_id = v.verdict_id)
        AND (
            r.covers_site IS TRUE AND c.record_status IN ('new', 'prescribed')
                AND ST_DWithin(v.footprint, c.geom, firesift.pixel_m())
            OR EXISTS (SELECT FROM firesift.judged_members(c.cluster_id, v.verdict_id, v.judged_from, v.last_seen))
        );
END;

-- A row for each of the clusters. One that has outgrown a dismissal stays so until it gets another verdict. Short of
-- that, a dismissal stands only while all of the heat on the list lies near what was dismissed.
CREATE OR REPLACE FUNCTION firesift.standing_verdicts(ids bigint[])
RETURNS TABLE (cluster_id bigint, verdict_id bigint, outgrown_verdict_id bigint)
LANGUAGE sql STABLE ROWS 10
BEGIN ATOMIC
    WITH given AS MATERIALIZED (
        -- What was judged by GOES alone may turn out to lie a little way off.
        SELECT g.*, CASE WHEN position_m > firesift.pixel_m() THEN position_m ELSE 0 END AS doubt_m
        FROM firesift.verdicts_on(ids) AS g, LATERAL (
            SELECT (shown ->> 'position_m')::float8 AS position_m FROM firesift.verdicts AS v
            WHERE v.verdict_id = g.verdict_id
        ) AS judged
    ),
    weightiest AS (
        SELECT DISTINCT ON (g.cluster_id)
            g.cluster_id, g.verdict_id, g.verdict, c.last_seen,
            g.denies_wildfire AND (
                c.outgrown_verdict_id = g.verdict_id
                OR c.new_pixels_last_day >= 3
                AND c.pixels_last_day >= greatest(2 * g.pixels_last_day, g.pixels_last_day + 4)
            ) AS is_outgrown
        FROM given AS g JOIN firesift.cluster_store AS c USING (cluster_id)
        ORDER BY g.cluster_id, g.denies_wildfire NULLS FIRST, g.verdict_id DESC
    )
    SELECT id, w.verdict_id, CASE WHEN is_outgrown THEN w.verdict_id END
    FROM unnest(ids) AS id LEFT JOIN (
        SELECT * FROM weightiest AS w
        WHERE verdict = 'confirm' OR is_outgrown OR NOT EXISTS (
            SELECT FROM firesift.cluster_squares AS s
            WHERE s.cluster_id = w.cluster_id AND s.last_seen > w.last_seen - (SELECT firesift.queue_window())
                AND NOT EXISTS (
                    SELECT FROM given AS g
                    WHERE g.cluster_id = s.cluster_id
                        AND ST_DWithin(
                            g.footprint, ST_Point(x_m, y_m, 5070),
                            (SELECT firesift.setting('dismissal_reach_m')) + g.doubt_m
                            + CASE WHEN is_coarse THEN (SELECT firesift.coarse_m()) ELSE 0 END
                        )
                )
        )
    ) AS w ON w.cluster_id = id;
END;

CREATE OR REPLACE FUNCTION firesift.judge_clusters(ids bigint[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM firesift.verdicts) THEN
        RETURN;
    END IF;
    UPDATE firesift.cluster_store AS c SET (verdict_id, outgrown_verdict_id) = (s.verdict_id, s.outgrown_verdict_id)
    FROM firesift.standing_verdicts(ids) AS s
    WHERE c.cluster_id = s.cluster_id
        AND (c.verdict_id, c.outgrown_verdict_id) IS DISTINCT FROM (s.verdict_id, s.outgrown_verdict_id);
END $$;

-- The clusters that these verdicts, or those that they withdrew, may be on.
CREATE OR REPLACE FUNCTION firesift.clusters_near_verdicts(ids bigint[]) RETURNS bigint[]
LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT DISTINCT c.cluster_id
    FROM firesift.verdicts AS v
    JOIN firesift.cluster_store AS c
        ON c.outline && firesift.to_degrees(ST_Expand(v.geom, 2 * firesift.coarse_link_m()))
    WHERE v.verdict_id
        = ANY (ids || ARRAY(SELECT verdict_id FROM firesift.withdrawn_verdicts WHERE withdrawn_by = ANY (ids)))
);

-- review() only appends, so that a reviewer and a job never wait for each other. A job then stores what follows from
-- the verdict. Until it has, the clusters view works that out as it is read.
CREATE OR REPLACE FUNCTION firesift.settle_verdicts() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    ids bigint[];
BEGIN
    WITH settled AS (DELETE FROM firesift.unsettled_verdicts RETURNING verdict_id)
    SELECT array_agg(verdict_id) INTO ids FROM settled;
    IF ids IS NOT NULL THEN
        PERFORM firesift.judge_clusters(firesift.clusters_near_verdicts(ids));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION firesift.unsettled_clusters()
RETURNS TABLE (cluster_id bigint, verdict_id bigint, outgrown_verdict_id bigint)
LANGUAGE plpgsql STABLE ROWS 10 AS $$
BEGIN
    IF EXISTS (SELECT FROM firesift.unsettled_verdicts) THEN
        RETURN QUERY
        SELECT * FROM firesift.standing_verdicts(
            (SELECT firesift.clusters_near_verdicts(ARRAY(TABLE firesift.unsettled_verdicts)))
        );
    END IF;
END $$;
