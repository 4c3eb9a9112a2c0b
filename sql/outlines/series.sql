-- A fire's heat and size over time.

CREATE OR REPLACE VIEW firesift.fire_series AS
SELECT h.detection_id, h.cluster_id, h.acquired_at, h.satellite, h.detections, h.frp, o.acres, o.front_km,
    o.speed_kmh, o.direction_deg, d.latitude, d.longitude, d.geom::geometry(POINT, 4326) AS geom
FROM firesift.cluster_heat AS h
CROSS JOIN firesift.pixel(h.detection_id) AS d
LEFT JOIN LATERAL (
    SELECT * FROM firesift.outline_store AS s
    WHERE s.cluster_id = h.cluster_id AND s.last_seen <= h.acquired_at ORDER BY s.half_day DESC LIMIT 1
) AS o ON true;

COMMENT ON VIEW firesift.fire_series IS
'Each cluster''s heat for each satellite and minute, beside the latest outline that holds nothing later.';
COMMENT ON COLUMN firesift.fire_series.acres IS 'That outline''s area. NULL before the first.';
COMMENT ON COLUMN firesift.fire_series.front_km IS 'The length of its active front.';
COMMENT ON COLUMN firesift.fire_series.speed_kmh IS 'How fast it had spread.';
COMMENT ON COLUMN firesift.fire_series.direction_deg IS 'Where it had spread to, clockwise from true north.';
COMMENT ON COLUMN firesift.fire_series.latitude IS 'Degrees north of the pixel that is the row''s key.';
COMMENT ON COLUMN firesift.fire_series.longitude IS 'Degrees east of that pixel.';
COMMENT ON COLUMN firesift.fire_series.geom IS 'That pixel.';
