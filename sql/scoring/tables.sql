-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.runs IS 'One row per training or study, with all that is needed to repeat it.';
COMMENT ON COLUMN firesift.runs.run_id IS 'The run of training or of a study.';
COMMENT ON COLUMN firesift.runs.job IS
'train, study, severity train or severity study; or how a model came otherwise: shipped, import or recalibrate.';
COMMENT ON COLUMN firesift.runs.started_at IS 'When the run began.';
COMMENT ON COLUMN firesift.runs.finished_at IS 'When the run ended.';
COMMENT ON COLUMN firesift.runs.data_from IS 'The first labelled row used.';
COMMENT ON COLUMN firesift.runs.data_until IS 'The last labelled row used.';
COMMENT ON COLUMN firesift.runs.detections IS 'How many detections, samples or scenes it used.';
COMMENT ON COLUMN firesift.runs.seed IS 'The random seed.';
COMMENT ON COLUMN firesift.runs.settings IS 'Its settings.';
COMMENT ON COLUMN firesift.runs.libraries IS 'Versions of firesift and its libraries.';
COMMENT ON COLUMN firesift.runs.skipped IS 'Experiments that the data could not support, with the reasons.';

COMMENT ON TABLE firesift.metrics IS 'Every figure from training and the study, one to a row.';
COMMENT ON COLUMN firesift.metrics.metric_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.metrics.run_id IS 'The run of training or of a study.';
COMMENT ON COLUMN firesift.metrics.experiment IS
'A study''s experiment or, from training, validation, validation_tiers, the same with goes_ before, or forecast.';
COMMENT ON COLUMN firesift.metrics.model IS 'The rule, classifier or loss.';
COMMENT ON COLUMN firesift.metrics.regime IS 'How training and test data were split.';
COMMENT ON COLUMN firesift.metrics.sampling IS 'balanced (as many of each class) or natural.';
COMMENT ON COLUMN firesift.metrics.fold IS
'The held-out fold, or for severity the seed''s number. NULL for all together.';
COMMENT ON COLUMN firesift.metrics.setting IS
'The case that the figure is for, such as a threshold or a kind of fire. Often empty.';
COMMENT ON COLUMN firesift.metrics.metric IS 'What was measured.';
COMMENT ON COLUMN firesift.metrics.value IS 'The figure.';
COMMENT ON COLUMN firesift.metrics.ci_low IS
'Lower end of the 95% interval, from resampling whole fires or blocks; for shares of fires, Wilson''s.';
COMMENT ON COLUMN firesift.metrics.ci_high IS 'Its upper end.';
COMMENT ON COLUMN firesift.metrics.row_ci_low IS
'Lower end of the interval from resampling single detections, as the paper does. Too narrow.';
COMMENT ON COLUMN firesift.metrics.row_ci_high IS 'Its upper end.';
COMMENT ON COLUMN firesift.metrics.n IS 'Detections, fires or days behind the figure.';

COMMENT ON TABLE firesift.models IS 'Trained classifiers, in LightGBM''s text format.';
COMMENT ON COLUMN firesift.models.model_id IS 'The model.';
COMMENT ON COLUMN firesift.models.run_id IS 'The run of training or of a study.';
COMMENT ON COLUMN firesift.models.kind IS 'Which kind it is.';
COMMENT ON COLUMN firesift.models.activated_at IS 'When it was last made active. NULL if it never was.';
COMMENT ON COLUMN firesift.models.features IS 'The columns of the features view that the model reads.';
COMMENT ON COLUMN firesift.models.settings IS 'Its settings.';
COMMENT ON COLUMN firesift.models.boosters IS 'The trees of each output and fold. Fold -1 was fitted on everything.';
COMMENT ON COLUMN firesift.models.goes IS
'The features, trees and settings of its classifier for GOES. NULL if it has none.';
COMMENT ON COLUMN firesift.models.stand_ins IS
'Its classifiers for detections that lack weather, or history and rasters too. NULL if it has none.';
COMMENT ON COLUMN firesift.models.card IS
'What it learnt from, how it scored and where it is weak. NULL if it was trained here: see runs and metrics.';

COMMENT ON TABLE firesift.predictions IS 'Scores by the model that scored last. Read them through scored_pixels.';
COMMENT ON COLUMN firesift.predictions.detection_id IS 'The detection.';
COMMENT ON COLUMN firesift.predictions.model_id IS 'The model.';
COMMENT ON COLUMN firesift.predictions.acquired_at IS 'When the satellite saw it.';
COMMENT ON COLUMN firesift.predictions.probability IS 'The chance that the detection is part of a recorded wildfire.';
COMMENT ON COLUMN firesift.predictions.priority IS 'Rank for an analyst''s attention, from 0 to 1. Not a probability.';
COMMENT ON COLUMN firesift.predictions.tier IS 'high, review or low.';
COMMENT ON COLUMN firesift.predictions.basis IS
'unseen; out_of_fold: learnt from, but scored by trees that never saw its block; or in_sample, which flatters.';
COMMENT ON COLUMN firesift.predictions.likely_source IS
'wildfire (learnt); by rule, glint, artefact, plume, persistent or agricultural; or unknown.';
COMMENT ON COLUMN firesift.predictions.is_rationed IS 'Whether the alarm budget decides between review and low.';
COMMENT ON COLUMN firesift.predictions.reasons IS 'The three things that set it apart most, and any unusual weather.';
COMMENT ON COLUMN firesift.predictions.unfamiliar IS
'What training had almost none of: this ecoregion, sensor or season. Otherwise NULL.';

COMMENT ON TABLE firesift.forecast_models IS
'Trained forecasts of size, in LightGBM''s or Keras''s own format.';
COMMENT ON COLUMN firesift.forecast_models.model_id IS 'The model.';
COMMENT ON COLUMN firesift.forecast_models.run_id IS 'The run of training or of a study.';
COMMENT ON COLUMN firesift.forecast_models.kind IS 'Which kind it is.';
COMMENT ON COLUMN firesift.forecast_models.activated_at IS 'When it was last made active. NULL if it never was.';
COMMENT ON COLUMN firesift.forecast_models.settings IS 'Its settings.';
COMMENT ON COLUMN firesift.forecast_models.boosters IS
'The trees of each output and fold. Fold -1 was fitted on everything.';
COMMENT ON COLUMN firesift.forecast_models.horizon IS
'next 24 hours; or next day, from the following 11:00 UTC, for a model of 0.2, which forecasts no more.';
COMMENT ON COLUMN firesift.forecast_models.weights IS 'A network''s weights, as a Keras .weights.h5 file.';
