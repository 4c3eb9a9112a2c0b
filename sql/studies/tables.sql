-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.curves IS 'Points of the ROC, precision-recall, reliability and dispatch-budget curves.';
COMMENT ON COLUMN firesift.curves.point_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.curves.run_id IS 'The run of training or of a study.';
COMMENT ON COLUMN firesift.curves.curve IS 'roc, precision_recall, reliability or dispatch_budget.';
COMMENT ON COLUMN firesift.curves.model IS 'The rule, classifier or loss.';
COMMENT ON COLUMN firesift.curves.regime IS 'How training and test data were split.';
COMMENT ON COLUMN firesift.curves.x IS 'The horizontal value.';
COMMENT ON COLUMN firesift.curves.y IS 'The vertical value.';

COMMENT ON TABLE firesift.worst_errors IS 'The study''s most confident mistakes.';
COMMENT ON COLUMN firesift.worst_errors.error_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.worst_errors.run_id IS 'The run of training or of a study.';
COMMENT ON COLUMN firesift.worst_errors.error IS 'false positive or false negative.';
COMMENT ON COLUMN firesift.worst_errors.detection_id IS 'The detection.';
COMMENT ON COLUMN firesift.worst_errors.acquired_at IS 'When the satellite saw it.';
COMMENT ON COLUMN firesift.worst_errors.latitude IS 'Degrees north.';
COMMENT ON COLUMN firesift.worst_errors.longitude IS 'Degrees east.';
COMMENT ON COLUMN firesift.worst_errors.frp IS 'Fire radiative power, in megawatts.';
COMMENT ON COLUMN firesift.worst_errors.probability IS 'The chance that the detection is part of a recorded wildfire.';
COMMENT ON COLUMN firesift.worst_errors.confidence IS 'FIRMS''s confidence: low, nominal or high.';
COMMENT ON COLUMN firesift.worst_errors.time_of_day IS 'day or night.';
COMMENT ON COLUMN firesift.worst_errors.ecoregion IS 'Level III ecoregion: the nearest within 10 km.';
COMMENT ON COLUMN firesift.worst_errors.wildfire_km IS 'Distance to the nearest wildfire perimeter of the year.';

COMMENT ON TABLE firesift.scenes IS
'WildfireSpreadTS images, one for each fire and day. Their pixels stay in their files.';
COMMENT ON COLUMN firesift.scenes.scene_id IS 'The scene.';
COMMENT ON COLUMN firesift.scenes.fire IS 'The name of the scene''s folder.';
COMMENT ON COLUMN firesift.scenes.observed_on IS 'The scene''s day.';
COMMENT ON COLUMN firesift.scenes.fire_pixels IS 'Pixels with active fire in band 23.';
COMMENT ON COLUMN firesift.scenes.missing_bands IS 'Input bands that have no value at all, counted from 1.';
COMMENT ON COLUMN firesift.scenes.source IS 'The file''s path or URL.';
COMMENT ON COLUMN firesift.scenes.fingerprint IS 'Checksum that tells whether this was loaded before.';
COMMENT ON COLUMN firesift.scenes.geom IS 'The shape.';

COMMENT ON TABLE firesift.scene_ratings IS
'What each model of a severity study made of each test scene, with its first seed.';
COMMENT ON COLUMN firesift.scene_ratings.scene_id IS 'The scene.';
COMMENT ON COLUMN firesift.scene_ratings.run_id IS 'The run of training or of a study.';
COMMENT ON COLUMN firesift.scene_ratings.model IS 'The rule, classifier or loss.';
COMMENT ON COLUMN firesift.scene_ratings.p_insignificant IS 'The chance that it is insignificant.';
COMMENT ON COLUMN firesift.scene_ratings.p_small IS 'The chance that it is small.';
COMMENT ON COLUMN firesift.scene_ratings.p_medium IS 'The chance that it is medium.';
COMMENT ON COLUMN firesift.scene_ratings.p_large IS 'The chance that it is large.';

COMMENT ON TABLE firesift.severity_confusion IS 'Confusion matrices of severity runs, as means over the seeds.';
COMMENT ON COLUMN firesift.severity_confusion.run_id IS 'The run of training or of a study.';
COMMENT ON COLUMN firesift.severity_confusion.model IS 'The rule, classifier or loss.';
COMMENT ON COLUMN firesift.severity_confusion.setting IS
'The case that the figure is for, such as a threshold or a kind of fire. Often empty.';
COMMENT ON COLUMN firesift.severity_confusion.actual IS 'The true class: 0 insignificant, 1 small, 2 medium, 3 large.';
COMMENT ON COLUMN firesift.severity_confusion.called IS
'The class that was called: 0 insignificant, 1 small, 2 medium, 3 large.';
COMMENT ON COLUMN firesift.severity_confusion.samples IS 'How many scenes or half-days of fires.';

COMMENT ON TABLE firesift.published_figures IS 'Internal: the rows of published_metrics.';
COMMENT ON TABLE firesift.study_fits IS
'Internal: held-out scores of finished fits, so that a study resumes. Safe to empty.';
