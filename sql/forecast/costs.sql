-- The classes of severity, and what mistakes between them cost. Every dollar here is simulated.

-- The fewest fire pixels that are small, medium and large.
CREATE OR REPLACE FUNCTION firesift.class_starts() RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY[1, 9, 29];

CREATE OR REPLACE FUNCTION firesift.severity_of(pixels integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN width_bucket(pixels, firesift.class_starts());

COMMENT ON FUNCTION firesift.severity_of IS 'The class of a number of hot squares, from 0 to 3.';

CREATE OR REPLACE FUNCTION firesift.severity_name(severity integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (ARRAY['insignificant', 'small', 'medium', 'large'])[severity + 1];

COMMENT ON FUNCTION firesift.severity_name IS 'The name of a class.';

CREATE OR REPLACE VIEW firesift.active_costs AS
SELECT 4 * actual + called AS cost_id, matrix, actual, called, dollars
FROM firesift.costs
WHERE matrix = (SELECT matrix FROM firesift.cost_matrices ORDER BY activated_at DESC NULLS LAST LIMIT 1);

COMMENT ON VIEW firesift.active_costs IS 'The cost matrix that the queue, dispatch and training use.';
COMMENT ON COLUMN firesift.active_costs.cost_id IS 'The row''s key.';

CREATE OR REPLACE VIEW firesift.severity_costs AS
SELECT
    row_number() OVER (ORDER BY run_id, model, setting, matrix) AS price_id, run_id, model, setting, matrix,
    sum(samples * dollars) AS simulated_cost, sum(samples) AS samples
FROM firesift.severity_confusion JOIN firesift.costs USING (actual, called)
GROUP BY run_id, model, setting, matrix;

COMMENT ON VIEW firesift.severity_costs IS 'Every severity run''s calls, priced under every stored matrix.';
COMMENT ON COLUMN firesift.severity_costs.price_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.severity_costs.simulated_cost IS 'What the calls would cost under that matrix.';

-- A matrix is what the latest load of its name says. Facts are its sixteen costs, row by row.
CREATE OR REPLACE FUNCTION firesift.rebuild_matrix(name text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    cells constant jsonb := (
        SELECT facts FROM firesift.stated_facts WHERE (kind, subject) = ('costs', name) ORDER BY turn DESC LIMIT 1
    );
BEGIN
    DELETE FROM firesift.costs WHERE matrix = name;
    IF cells IS NULL THEN
        DELETE FROM firesift.cost_matrices WHERE matrix = name;
    ELSE
        INSERT INTO firesift.cost_matrices VALUES (name) ON CONFLICT DO NOTHING;
        INSERT INTO firesift.costs (matrix, actual, called, dollars)
        SELECT name, (place - 1) / 4, (place - 1) % 4, dollars::float8
        FROM jsonb_array_elements_text(cells) WITH ORDINALITY AS c (dollars, place);
    END IF;
END $$;
