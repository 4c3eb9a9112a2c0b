-- The figures published in "Spatial Leakage in Classifying NASA FIRMS Thermal Anomalies as Wildfire Incidents", for
-- Suomi NPP over CONUS in 2024, and in "Beyond Accuracy: A Cost Aware Hybrid Loss Function Reduces Wildfire
-- Misclassification Cost By 63.7%", keyed like firesift.metrics. They are those authors' results, never firesift's.
-- install.sql copies them from published.csv.

DELETE FROM firesift.published_figures;

CREATE OR REPLACE VIEW firesift.published_metrics AS
SELECT figure_id, experiment, model, regime, sampling, setting, metric, value FROM firesift.published_figures;

COMMENT ON VIEW firesift.published_metrics IS 'The two papers'' own figures, keyed like metrics.';
COMMENT ON COLUMN firesift.published_metrics.figure_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.published_metrics.experiment IS
'The study''s experiment; validation, validation_tiers or forecast from training.';
COMMENT ON COLUMN firesift.published_metrics.model IS 'The rule, classifier or loss.';
COMMENT ON COLUMN firesift.published_metrics.regime IS 'How training and test data were split.';
COMMENT ON COLUMN firesift.published_metrics.sampling IS 'balanced (as many of each class) or natural.';
COMMENT ON COLUMN firesift.published_metrics.setting IS
'The case that the figure is for, such as a threshold or a kind of fire. Often empty.';
COMMENT ON COLUMN firesift.published_metrics.metric IS 'What was measured.';
COMMENT ON COLUMN firesift.published_metrics.value IS 'The figure.';
