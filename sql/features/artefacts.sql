-- Signs that a VIIRS detection is no fire on the ground. They come from its own satellite's pixels of that minute,
-- which these functions read from the temporary table minutes. models/detection/artefacts.py draws the conclusions.

-- FIRMS gives low confidence to what may be the sun's reflection, and high confidence only to a saturated pixel.
CREATE OR REPLACE FUNCTION firesift.doubtful_detections() RETURNS TABLE (detection_id bigint, doubtful_share real)
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH cells AS MATERIALIZED (
        SELECT
            satellite, acquired_at, cell, count(*) AS pixels, count(*) FILTER (WHERE confidence = 0) AS low,
            count(*) FILTER (WHERE confidence = 2) AS high
        FROM minutes WHERE is_day GROUP BY 1, 2, 3
    ),
    doubted AS (
        SELECT DISTINCT satellite, acquired_at, cell + unnest(firesift.neighbours()) AS cell FROM cells WHERE low > 0
        INTERSECT
        SELECT satellite, acquired_at, cell FROM cells
    ),
    shares AS (
        SELECT satellite, acquired_at, target AS cell, (sum(low) / sum(pixels))::real AS share
        FROM (SELECT satellite, acquired_at, cell AS target, cell + unnest(firesift.neighbours()) AS cell FROM doubted) AS d
        JOIN cells USING (satellite, acquired_at, cell)
        GROUP BY 1, 2, 3 HAVING sum(high) = 0
    )
    SELECT detection_id, share FROM minutes JOIN shares USING (satellite, acquired_at, cell);
END $$;

-- A faulty scan leaves a line that runs roughly east. No fire is that straight across most of a square.
CREATE OR REPLACE FUNCTION firesift.detections_on_lines() RETURNS SETOF bigint
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
DECLARE
    square_m constant float8 := 25000;
    strips constant integer := 8;
    fewest_strips constant integer := 5;
    scatter_m constant float8 := 250;
BEGIN
    RETURN QUERY
    WITH lines AS (
        SELECT
            satellite, acquired_at, firesift.cell_of(x_m, y_m, square_m) AS square, regr_slope(y_m, x_m) AS slope,
            regr_intercept(y_m, x_m) AS intercept
        FROM minutes GROUP BY 1, 2, 3
        HAVING count(*) >= 2 * fewest_strips AND abs(regr_slope(y_m, x_m)) < 1
            AND bit_count(bit_or(1 << (floor(x_m * strips / square_m)::integer & (strips - 1)))::bit(8)) >= fewest_strips
            AND var_pop(y_m) * (1 - regr_r2(y_m, x_m)) < scatter_m ^ 2
    )
    SELECT DISTINCT detection_id
    FROM (SELECT *, square + unnest(firesift.neighbours()) AS reached FROM lines) AS l
    JOIN minutes AS m ON (m.satellite, m.acquired_at, firesift.cell_of(x_m, y_m, square_m))
        = (l.satellite, l.acquired_at, reached)
    WHERE abs(y_m - intercept - slope * x_m) < 4 * scatter_m;
END $$;

-- For faint heat by night, the hottest pixel of the nearest 2 km cell that blazes, if one is within reach.
CREATE OR REPLACE FUNCTION firesift.blazes_nearby() RETURNS TABLE (detection_id bigint, blaze_id bigint)
LANGUAGE plpgsql SET search_path FROM CURRENT SET enable_nestloop = off AS $$
#variable_conflict use_column
DECLARE
    reach_m constant float8 := 9000;
    blaze_mw constant float8 := 100;
    faint_mw constant float8 := 2;
BEGIN
    RETURN QUERY
    WITH blazes AS (
        SELECT
            satellite, acquired_at, firesift.first(detection_id ORDER BY frp DESC, x_m, y_m) AS blaze_id,
            firesift.first(x_m ORDER BY frp DESC, x_m, y_m) AS x, firesift.first(y_m ORDER BY frp DESC, x_m, y_m) AS y
        FROM minutes WHERE NOT is_day GROUP BY satellite, acquired_at, cell HAVING sum(frp::numeric) >= blaze_mw
    )
    SELECT DISTINCT ON (detection_id) detection_id, blaze_id
    FROM (SELECT *, firesift.cell_of(x, y, reach_m) + unnest(firesift.neighbours()) AS square FROM blazes) AS b
    JOIN minutes AS m
        ON (m.satellite, m.acquired_at, firesift.cell_of(x_m, y_m, reach_m)) = (b.satellite, b.acquired_at, square),
        sqrt((x_m - x) ^ 2 + (y_m - y) ^ 2) AS distance_m
    WHERE frp < faint_mw AND distance_m <= reach_m
    ORDER BY detection_id, distance_m, x, y;
END $$;

-- Only detections with some sign get a row.
CREATE OR REPLACE FUNCTION firesift.refresh_artefacts() RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    written bigint;
BEGIN
    -- A minute is pending whole or not at all.
    CREATE TEMP TABLE minutes ON COMMIT DROP AS
    SELECT detection_id, acquired_at, satellite, x_m, y_m, cell, frp, is_day, confidence
    FROM firesift.detections_in(firesift.pending('artefacts'))
    WHERE cell IS NOT NULL AND satellite = ANY ((SELECT firesift.scored_satellites())::text[]);
    ANALYZE minutes (acquired_at, cell);
    INSERT INTO firesift.artefact_store (detection_id, doubtful_share, is_on_line, blaze_id)
    SELECT detection_id, doubtful_share, is_on_line, blaze_id
    FROM firesift.doubtful_detections()
    FULL JOIN (SELECT detection_id, true AS is_on_line FROM firesift.detections_on_lines() AS detection_id) AS lined
        USING (detection_id)
    FULL JOIN firesift.blazes_nearby() USING (detection_id);
    GET DIAGNOSTICS written = ROW_COUNT;
    PERFORM firesift.mark_done('artefacts');
    DROP TABLE minutes;
    RETURN written;
END $$;
