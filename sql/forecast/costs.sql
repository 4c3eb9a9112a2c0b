-- The classes of severity, and what mistakes between them cost. Every dollar here is simulated.

-- The fewest fire pixels that are small, medium and large.
CREATE OR REPLACE FUNCTION firesift.class_starts() RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY[1, 9, 29];

CREATE OR REPLACE FUNCTION firesift.severity_of(pixels integer) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN width_bucket(pixels, firesift.class_starts());

CREATE OR REPLACE FUNCTION firesift.severity_name(severity integer) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (ARRAY['insignificant', 'small', 'medium', 'large'])[severity + 1];

CREATE OR REPLACE VIEW firesift.active_costs AS
SELECT 4 * actual + called AS cost_id, matrix, actual, called, dollars
FROM firesift.costs
WHERE matrix = (SELECT matrix FROM firesift.cost_matrices ORDER BY activated_at DESC NULLS LAST LIMIT 1);

CREATE OR REPLACE VIEW firesift.severity_costs AS
SELECT
    row_number() OVER (ORDER BY run_id, model, setting, matrix) AS price_id, run_id, model, setting, matrix,
    sum(samples * dollars) AS simulated_cost, sum(samples) AS samples
FROM firesift.severity_confusion JOIN firesift.costs USING (actual, called)
GROUP BY run_id, model, setting, matrix;
