-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.density_store IS 'Internal: counts behind the density view.';
COMMENT ON TABLE firesift.daily_spans IS 'Internal: the degrees that each satellite''s reports of a day span.';
COMMENT ON TABLE firesift.activity_store IS
'Internal: recent activity around each detection, behind the features view.';
COMMENT ON TABLE firesift.history_store IS 'Internal: how often each place was hot before, behind the features view.';
COMMENT ON TABLE firesift.covariate_store IS 'Internal: raster values, behind the features view.';
