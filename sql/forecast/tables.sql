-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.cost_matrices IS 'The names of the stored cost matrices.';
COMMENT ON COLUMN firesift.cost_matrices.matrix IS 'The cost matrix''s name.';
COMMENT ON COLUMN firesift.cost_matrices.activated_at IS 'When it was last made active. NULL if it never was.';

COMMENT ON TABLE firesift.costs IS 'Simulated dollars for each matrix, true class and call.';
COMMENT ON COLUMN firesift.costs.matrix IS 'The cost matrix''s name.';
COMMENT ON COLUMN firesift.costs.actual IS 'The true class: 0 insignificant, 1 small, 2 medium, 3 large.';
COMMENT ON COLUMN firesift.costs.called IS 'The class that was called: 0 insignificant, 1 small, 2 medium, 3 large.';
COMMENT ON COLUMN firesift.costs.dollars IS 'What that call costs, in simulated dollars.';

COMMENT ON TABLE firesift.hot_squares IS 'Internal: each half-day''s hot 1 km squares, and their samples.';
COMMENT ON TABLE firesift.next_day_squares IS 'Internal: the same for forecasts whose horizon is the next day.';
COMMENT ON TABLE firesift.cluster_day_store IS 'Internal: totals behind cluster_days and severity_features.';
COMMENT ON TABLE firesift.forecast_store IS 'Internal: forecasts behind cluster_forecasts.';
COMMENT ON TABLE firesift.built_blocks IS 'Internal: the built-up 1 km squares found so far, by 200 km block.';
