-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.queue_snapshots IS 'Append-only list of the moments at which active_clusters changed.';
COMMENT ON COLUMN firesift.queue_snapshots.snapshot_id IS 'The moment, in queue_snapshots.';
COMMENT ON COLUMN firesift.queue_snapshots.clock IS 'The time of the newest scored detection.';
COMMENT ON COLUMN firesift.queue_snapshots.recorded_at IS 'When this was recorded.';

COMMENT ON TABLE firesift.queue_history IS
'Record of every change to active_clusters. It is pruned after history_days.';
COMMENT ON COLUMN firesift.queue_history.cluster_id IS 'The cluster.';
COMMENT ON COLUMN firesift.queue_history.snapshot_id IS 'The moment, in queue_snapshots.';
COMMENT ON COLUMN firesift.queue_history.item IS 'The row of active_clusters as it then was. NULL once it had left.';

COMMENT ON TABLE firesift.verdicts IS 'Append-only record of analysts'' decisions. Add to it with firesift.review().';
COMMENT ON COLUMN firesift.verdicts.verdict_id IS 'The verdict.';
COMMENT ON COLUMN firesift.verdicts.cluster_id IS 'The cluster.';
COMMENT ON COLUMN firesift.verdicts.verdict IS 'confirm, dismiss or undo.';
COMMENT ON COLUMN firesift.verdicts.reason IS 'Why it was dismissed: one of dismissal_reasons.';
COMMENT ON COLUMN firesift.verdicts.note IS 'The analyst''s note.';
COMMENT ON COLUMN firesift.verdicts.reviewer IS 'Who gave the verdict.';
COMMENT ON COLUMN firesift.verdicts.database_user IS 'The database account that gave the verdict.';
COMMENT ON COLUMN firesift.verdicts.tier IS 'high, review or low.';
COMMENT ON COLUMN firesift.verdicts.given_at IS 'When the verdict was given.';
COMMENT ON COLUMN firesift.verdicts.pixels_last_day IS '375 m squares hot in the cluster''s last 24 hours.';
COMMENT ON COLUMN firesift.verdicts.geom IS 'The shape.';
COMMENT ON COLUMN firesift.verdicts.judged_from IS 'The earliest of the detections that it is about.';
COMMENT ON COLUMN firesift.verdicts.last_seen IS 'The cluster''s latest detection then.';
COMMENT ON COLUMN firesift.verdicts.shown IS 'The cluster as the list showed it then.';
COMMENT ON COLUMN firesift.verdicts.footprint IS 'The squares that had been hot by then.';

COMMENT ON TABLE firesift.verdict_detections IS 'Append-only: the detections that each verdict was about.';
COMMENT ON COLUMN firesift.verdict_detections.detection_id IS 'The detection.';
COMMENT ON COLUMN firesift.verdict_detections.verdict_id IS 'The verdict.';

COMMENT ON TABLE firesift.withdrawn_verdicts IS 'Append-only: verdicts that a later one undid or contradicted.';
COMMENT ON COLUMN firesift.withdrawn_verdicts.verdict_id IS 'The verdict.';
COMMENT ON COLUMN firesift.withdrawn_verdicts.withdrawn_by IS 'The later verdict.';

COMMENT ON TABLE firesift.dismissal_reasons IS 'The reasons for which a cluster can be dismissed.';
COMMENT ON COLUMN firesift.dismissal_reasons.reason IS 'Why it was dismissed: one of dismissal_reasons.';
COMMENT ON COLUMN firesift.dismissal_reasons.denies_wildfire IS
'Whether it says that the heat is no wildfire. Only such a dismissal hides it.';
COMMENT ON COLUMN firesift.dismissal_reasons.covers_site IS 'Whether it also holds for later clusters at that place.';

COMMENT ON TABLE firesift.alerts IS 'Escalations announced, or still to be announced, to each recipient.';
COMMENT ON COLUMN firesift.alerts.subscription_id IS 'Whom it is for. NULL for the webhook.';
COMMENT ON COLUMN firesift.alerts.cluster_id IS 'The cluster.';
COMMENT ON COLUMN firesift.alerts.item IS 'The row of active_clusters as it then was. NULL once it had left.';
COMMENT ON COLUMN firesift.alerts.delivered_at IS 'When the recipient took it.';
COMMENT ON COLUMN firesift.alerts.alert_id IS 'The alert.';
COMMENT ON COLUMN firesift.alerts.number IS '1 for a cluster''s first alert to this recipient, then 2.';
COMMENT ON COLUMN firesift.alerts.event IS 'grown, or the cluster''s status.';
COMMENT ON COLUMN firesift.alerts.raised_at IS 'When the escalation was noticed.';
COMMENT ON COLUMN firesift.alerts.failure IS 'Why the last post failed.';
COMMENT ON COLUMN firesift.alerts.withdrawn_at IS
'When it was dropped undelivered, because the cluster had left the list.';

COMMENT ON TABLE firesift.subscriptions IS 'Who is sent alerts, from where. Change it with firesift alerts.';
COMMENT ON COLUMN firesift.subscriptions.subscription_id IS 'The subscription.';
COMMENT ON COLUMN firesift.subscriptions.service IS 'What carries its messages, such as Slack.';
COMMENT ON COLUMN firesift.subscriptions.level IS 'review, high or fast.';
COMMENT ON COLUMN firesift.subscriptions.name IS 'What its owner calls it.';
COMMENT ON COLUMN firesift.subscriptions.area IS 'Its area in words. NULL for everywhere.';
COMMENT ON COLUMN firesift.subscriptions.states IS 'A cluster must be in one of these. NULL for any.';
COMMENT ON COLUMN firesift.subscriptions.geom IS 'And it must touch this. NULL for anywhere.';
COMMENT ON COLUMN firesift.subscriptions.seen_after IS
'The newest detection when it was added. A cluster that was listed then is announced only with later heat.';
COMMENT ON COLUMN firesift.subscriptions.after_cluster_id IS 'The newest cluster when it was added.';
COMMENT ON COLUMN firesift.subscriptions.removed_at IS 'When it was removed, and its address forgotten.';

COMMENT ON TABLE firesift.cluster_notes IS 'Append-only: what analysts wrote without a verdict. Add with add_note().';
COMMENT ON COLUMN firesift.cluster_notes.note_id IS 'The note.';
COMMENT ON COLUMN firesift.cluster_notes.cluster_id IS 'The cluster.';
COMMENT ON COLUMN firesift.cluster_notes.note IS 'The analyst''s note.';
COMMENT ON COLUMN firesift.cluster_notes.reviewer IS 'Who wrote it.';
COMMENT ON COLUMN firesift.cluster_notes.database_user IS 'The database account that wrote it.';
COMMENT ON COLUMN firesift.cluster_notes.written_at IS 'When it was written.';

COMMENT ON TABLE firesift.review_requests IS 'Internal: the requests that review_as_shown() has carried out.';
COMMENT ON TABLE firesift.listed_clusters IS 'Internal: the active clusters, each with its newest forecast.';
COMMENT ON TABLE firesift.queue_state IS 'Internal: the last recorded state of each active cluster.';
COMMENT ON TABLE firesift.unsettled_verdicts IS 'Internal: verdicts whose effect no job has stored yet.';
