-- What the forecast learns from and is judged on.

-- Nothing was reported in that half-day, where the same half of the week before had five samples a day. In a small
-- area's data, which has fewer, silence only means that nothing burnt.
CREATE OR REPLACE FUNCTION firesift.is_outage(of_half integer) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM firesift.cluster_day_store WHERE half = of_half) AND (
        SELECT count(*) >= 5 * 7 FROM firesift.cluster_day_store
        WHERE half = ANY (ARRAY(SELECT generate_series(of_half - 2 * 7, of_half - 2, 2)))
    );
END $$;

-- A row if the two half-days after this one are over, and were watched. PostgreSQL remembers each answer.
CREATE OR REPLACE FUNCTION firesift.if_outcome_is_known(of_half integer) RETURNS SETOF boolean
LANGUAGE sql STABLE PARALLEL SAFE ROWS 1
BEGIN ATOMIC
    SELECT true
    WHERE of_half + 2 < (SELECT max(half) FROM firesift.cluster_day_store)
        AND NOT ((of_half + 2) / 2)::bigint <@ (SELECT firesift.pending('cluster_days'))
        AND NOT firesift.is_outage(of_half + 1) AND NOT firesift.is_outage(of_half + 2)
    OFFSET 0;
END;

-- The next 24 hours of a sample are the last 24 hours of its scar two half-days on. If the scar was not seen then, they
-- are the half-day between.
CREATE OR REPLACE VIEW firesift.cluster_days AS
SELECT
    c.cluster_day_id, firesift.numbered_date(c.half / 2) AS day, c.lead_detection_id, d.latitude, d.longitude, d.x_m,
    d.y_m, firesift.block_of(d.latitude, d.longitude) AS block_id, l.fire_id, c.pixels, next.pixels AS pixels_next_day,
    firesift.severity_of(next.pixels) AS severity, firesift.severity_name(firesift.severity_of(next.pixels)) AS class,
    firesift.half_day_end(c.half) AS as_of, firesift.half_day_end(c.half + 2) AS known_at, c.last_seen
FROM firesift.cluster_day_store AS c
JOIN firesift.detections AS d ON d.detection_id = c.lead_detection_id
LEFT JOIN firesift.label_store AS l USING (detection_id)
LEFT JOIN LATERAL firesift.if_outcome_is_known(c.half) AS outcome (is_known) ON true
CROSS JOIN LATERAL (
    SELECT CASE WHEN outcome.is_known THEN coalesce((
        SELECT CASE
            WHEN n.half = c.half + 2 THEN n.pixels
            WHEN firesift.half_of_sample(n.successor_id) = c.half + 2
                THEN (SELECT pixels FROM firesift.cluster_day_store WHERE cluster_day_id = n.successor_id)
            ELSE round(CASE n.half % 2 WHEN 1 THEN n.night_pixels ELSE n.daytime_pixels END)::integer
        END
        FROM firesift.cluster_day_store AS n
        WHERE n.cluster_day_id = c.successor_id AND c.successor_id < firesift.sample_id(c.half + 3)
    ), 0) END AS pixels
    -- Or it is looked up for each use.
    FROM (VALUES (true)) AS once OFFSET 0
) AS next
WHERE NOT (c.half / 2)::bigint <@ (SELECT firesift.pending('cluster_days'));

COMMENT ON VIEW firesift.cluster_days IS
'Each scar at the end of a half-day in which it was seen, and its size in the next 24 hours.';
COMMENT ON COLUMN firesift.cluster_days.cluster_day_id IS
'The sample: a scar at the end of a half-day, which one forecast is for. Clusters on one scar share it.';
COMMENT ON COLUMN firesift.cluster_days.day IS 'The day, in UTC. For severity it runs from 11:00 UTC on that date.';
COMMENT ON COLUMN firesift.cluster_days.lead_detection_id IS 'The half-day''s hottest detection.';
COMMENT ON COLUMN firesift.cluster_days.block_id IS
'The south-west corner of the 5-degree block, as ''latitude,longitude''.';
COMMENT ON COLUMN firesift.cluster_days.fire_id IS
'The fire''s unique identifier, else its IRWIN id, else one made from its year and shape.';
COMMENT ON COLUMN firesift.cluster_days.pixels IS
'375 m squares that were hot in the last 24 hours, as one satellite sees them.';
COMMENT ON COLUMN firesift.cluster_days.pixels_next_day IS
'375 m squares hot in the next 24 hours. NULL in an outage, and until they are over.';
COMMENT ON COLUMN firesift.cluster_days.severity IS
'The class as a number: 0 insignificant, 1 small, 2 medium, 3 large.';
COMMENT ON COLUMN firesift.cluster_days.class IS
'insignificant (no fire pixel), small (1 to 8), medium (9 to 28) or large.';
COMMENT ON COLUMN firesift.cluster_days.as_of IS 'The end of the half-day.';
COMMENT ON COLUMN firesift.cluster_days.last_seen IS 'The scar''s last detection in the half-day.';
COMMENT ON COLUMN firesift.cluster_days.known_at IS 'The end of the 24 hours that follow it.';

-- Each mapped wildfire's hot squares, with the sample that holds them. A point of origin labels only the heat near it,
-- so a fire that outgrows it would seem to have gone out.
CREATE OR REPLACE FUNCTION firesift.wildfire_squares()
RETURNS TABLE (fire_id text, half integer, satellite text, pixel bigint, cluster_day_id bigint)
LANGUAGE sql STABLE SET enable_nestloop = off
BEGIN ATOMIC
    SELECT DISTINCT l.fire_id, s.half, d.satellite, firesift.cell_of(x_m, y_m, firesift.pixel_m()), s.cluster_day_id
    FROM firesift.label_store AS l
    JOIN firesift.viirs_detections AS d USING (detection_id)
    JOIN firesift.hot_squares AS s
        ON (s.half, s.square) = (firesift.half_day(acquired_at), firesift.cell_of(x_m, y_m, 1000)::integer)
    WHERE l.fire_id IN (SELECT p.fire_id FROM firesift.perimeter_parts AS p);
END;

-- Wildfires of one year whose perimeters touch: fires that merged, or one that was filed twice.
CREATE OR REPLACE FUNCTION firesift.touching_wildfires() RETURNS TABLE (one text, other text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT DISTINCT a.fire_id AS one, b.fire_id AS other
    FROM firesift.perimeter_parts AS a JOIN firesift.perimeter_parts AS b
        ON a.fire_id < b.fire_id AND a.year = b.year AND ST_Intersects(a.geom, b.geom)
    WHERE NOT a.is_prescribed AND NOT b.is_prescribed
        AND a.fire_id IN (SELECT l.fire_id FROM firesift.label_store AS l);
END;
