-- Clusters as people read them. All that takes work is stored.

CREATE OR REPLACE VIEW firesift.clusters AS
SELECT
    c.cluster_id,
    CASE
        WHEN v.verdict_id IS NULL THEN c.record_status
        WHEN r.denies_wildfire THEN CASE WHEN c.outgrown_id = v.verdict_id THEN 'returned' ELSE 'dismissed' END
        WHEN c.is_running AND c.last_seen > v.last_seen AND coalesce(v.reason <> 'not ours', true) THEN 'running'
        WHEN v.verdict = 'confirm' THEN 'confirmed'
        ELSE 'known'
    END AS status,
    c.tier, c.priority, c.probability,
    CASE
        WHEN c.record_status IN ('known', 'running') THEN 'wildfire'
        WHEN c.record_status = 'prescribed' THEN 'prescribed'
        ELSE c.guessed_source
    END AS likely_source,
    c.reasons, c.unfamiliar, c.latitude, c.longitude, c.state, c.ecoregion,
    c.first_seen, c.last_seen, c.detections, c.pixels, c.pixels_last_day, c.new_pixels_last_day, c.peak_frp,
    c.nearest_fire_id, fire.name AS nearest_fire, c.nearest_fire_km, fire.land_owner,
    v.verdict, v.reason, v.note,
    c.outline AS geom,
    c.record_status IN ('known', 'running', 'rekindled') AS is_nearest_fire,
    fire.discovered_at AS nearest_fire_discovered_at,
    c.burn_id, burn.name AS burn, burn.acres AS burn_acres, v.verdict_id, c.seen_by, c.position_m
FROM (
    SELECT
        s.*, CASE WHEN u.cluster_id IS NULL THEN s.verdict_id ELSE u.verdict_id END AS standing_id,
        CASE WHEN u.cluster_id IS NULL THEN s.outgrown_verdict_id ELSE u.outgrown_verdict_id END AS outgrown_id
    FROM firesift.cluster_store AS s
    LEFT JOIN firesift.unsettled_clusters() AS u USING (cluster_id)
) AS c
LEFT JOIN firesift.verdicts AS v ON v.verdict_id = c.standing_id
LEFT JOIN firesift.dismissal_reasons AS r USING (reason)
LEFT JOIN firesift.fires AS fire ON fire.fire_id = c.nearest_fire_id
LEFT JOIN firesift.fires AS burn ON burn.fire_id = c.burn_id;

COMMENT ON VIEW firesift.clusters IS 'Pixels of any sensor grouped as one burning thing, as of the last score.';
COMMENT ON COLUMN firesift.clusters.status IS
'new, returned, escaped, running, rekindled, prescribed, known, confirmed or dismissed.';
COMMENT ON COLUMN firesift.clusters.priority IS 'The highest of its detections in its last 24 hours.';
COMMENT ON COLUMN firesift.clusters.probability IS 'The highest of its detections in its last 24 hours.';
COMMENT ON COLUMN firesift.clusters.likely_source IS
'wildfire, prescribed (a listed burn), persistent, agricultural, glint, artefact, plume or unknown.';
COMMENT ON COLUMN firesift.clusters.reasons IS
'Its size and power in its last 24 hours, and the reasons that most of its detections share.';
COMMENT ON COLUMN firesift.clusters.unfamiliar IS
'What training had almost none of: this ecoregion, sensor or season. Otherwise NULL.';
COMMENT ON COLUMN firesift.clusters.latitude IS 'Degrees north.';
COMMENT ON COLUMN firesift.clusters.longitude IS 'Degrees east.';
COMMENT ON COLUMN firesift.clusters.state IS 'State: the nearest within 10 km.';
COMMENT ON COLUMN firesift.clusters.ecoregion IS 'Level III ecoregion: the nearest within 10 km.';
COMMENT ON COLUMN firesift.clusters.first_seen IS 'The cluster''s first detection.';
COMMENT ON COLUMN firesift.clusters.last_seen IS 'The cluster''s latest detection.';
COMMENT ON COLUMN firesift.clusters.detections IS 'How many pixels of any sensor.';
COMMENT ON COLUMN firesift.clusters.pixels IS 'Size: 375 m squares that have been hot.';
COMMENT ON COLUMN firesift.clusters.new_pixels_last_day IS
'Growth: 375 m squares first hot in the cluster''s last 24 hours.';
COMMENT ON COLUMN firesift.clusters.peak_frp IS 'Megawatts on the hottest pass of the cluster''s last 24 hours.';
COMMENT ON COLUMN firesift.clusters.nearest_fire_id IS
'The recorded wildfire that holds most of it or, failing that, its nearest neighbour.';
COMMENT ON COLUMN firesift.clusters.nearest_fire IS 'That fire''s name.';
COMMENT ON COLUMN firesift.clusters.nearest_fire_km IS 'The distance to that fire.';
COMMENT ON COLUMN firesift.clusters.geom IS 'The cluster''s hull, widened to hold its pixels.';
COMMENT ON COLUMN firesift.clusters.is_nearest_fire IS
'Whether the cluster is that fire. If not, the fire is only a neighbour.';
COMMENT ON COLUMN firesift.clusters.nearest_fire_discovered_at IS 'When that fire was discovered.';
COMMENT ON COLUMN firesift.clusters.burn_id IS 'The prescribed burn that is listed where and when the cluster began.';
COMMENT ON COLUMN firesift.clusters.burn IS 'That burn''s name.';
COMMENT ON COLUMN firesift.clusters.burn_acres IS 'That burn''s planned size.';
COMMENT ON COLUMN firesift.clusters.verdict_id IS 'The verdict that stands on it.';
COMMENT ON COLUMN firesift.clusters.seen_by IS 'The satellites that saw it in its last 24 hours.';
COMMENT ON COLUMN firesift.clusters.position_m IS 'How far its latitude and longitude may be from the heat.';

CREATE OR REPLACE VIEW firesift.cluster_heat AS
SELECT
    min(m.detection_id) AS detection_id, cluster_id, m.acquired_at, d.satellite, count(*) AS detections,
    sum(d.power::numeric)::real AS frp
FROM firesift.cluster_members AS m, firesift.pixel(m.detection_id) AS d
GROUP BY cluster_id, m.acquired_at, d.satellite;

COMMENT ON VIEW firesift.cluster_heat IS 'Each cluster''s heat over time: a row for each satellite and minute.';
COMMENT ON COLUMN firesift.cluster_heat.detection_id IS 'The lowest id among its pixels, as a key.';
COMMENT ON COLUMN firesift.cluster_heat.satellite IS 'The satellite that saw it.';
COMMENT ON COLUMN firesift.cluster_heat.detections IS 'How many pixels.';
COMMENT ON COLUMN firesift.cluster_heat.frp IS 'Their total megawatts.';
