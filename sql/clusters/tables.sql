-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.cluster_ids IS 'Every cluster id ever issued.';
COMMENT ON COLUMN firesift.cluster_ids.cluster_id IS 'The cluster.';
COMMENT ON COLUMN firesift.cluster_ids.merged_into IS 'The cluster that now holds this one''s detections.';

COMMENT ON TABLE firesift.cluster_members IS 'The cluster of each scored pixel, as of the last score.';
COMMENT ON COLUMN firesift.cluster_members.detection_id IS 'The detection.';
COMMENT ON COLUMN firesift.cluster_members.cluster_id IS 'The cluster.';
COMMENT ON COLUMN firesift.cluster_members.acquired_at IS 'When the satellite saw it.';
COMMENT ON COLUMN firesift.cluster_members.link_m IS 'It joins pixels this near, whether or not they touch.';
COMMENT ON COLUMN firesift.cluster_members.plume_of IS 'The hot pixel whose plume it may be, and which it joins.';
COMMENT ON COLUMN firesift.cluster_members.fire_id IS 'Its label. It joins the other detections of that wildfire.';

COMMENT ON TABLE firesift.cluster_events IS 'Append-only record of clusters that merged, split or were emptied.';
COMMENT ON COLUMN firesift.cluster_events.event_id IS 'The row''s key.';
COMMENT ON COLUMN firesift.cluster_events.cluster_id IS 'The cluster.';
COMMENT ON COLUMN firesift.cluster_events.event IS
'merged (into the other cluster), split (the other broke away) or emptied.';
COMMENT ON COLUMN firesift.cluster_events.other_cluster_id IS 'The cluster that it merged into, or that broke away.';
COMMENT ON COLUMN firesift.cluster_events.recorded_at IS 'When this was recorded.';

COMMENT ON TABLE firesift.cluster_squares IS 'Internal: the 375 m squares of each cluster.';
COMMENT ON TABLE firesift.cluster_store IS 'Internal: totals behind the clusters view.';
