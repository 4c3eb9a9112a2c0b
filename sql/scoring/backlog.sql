-- A watch scores a long backlog a slice at a time, so that new pixels never wait for all of it.

-- Until release_backlog() in the same transaction, only the live pixels and about so many older ones are pending.
-- Returns the rest. They are of whole minutes, as artefacts need.
CREATE OR REPLACE FUNCTION firesift.hold_backlog(most integer, live interval) RETURNS int8multirange
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    live_since constant timestamptz := (SELECT max(acquired_at) FROM firesift.detections) - live;
    held int8multirange;
BEGIN
    WITH backlog AS MATERIALIZED (
        SELECT detection_id, acquired_at FROM firesift.unscored_detections WHERE acquired_at < live_since
        UNION ALL
        SELECT detection_id, acquired_at FROM firesift.goes_pixels_in(firesift.pending('scores'))
        WHERE acquired_at < live_since
    )
    SELECT firesift.id_set(array_agg(detection_id)) INTO held FROM backlog
    WHERE acquired_at > (SELECT acquired_at FROM backlog ORDER BY acquired_at OFFSET most LIMIT 1);
    IF NOT isempty(held) THEN
        CREATE TEMP TABLE held_backlog ON COMMIT DROP AS
        SELECT store, pending * held AS ids FROM firesift.store_state WHERE store = ANY (firesift.pixel_stores());
        PERFORM firesift.mark_done(store, ids) FROM held_backlog;
    END IF;
    RETURN held;
END $$;

CREATE OR REPLACE FUNCTION firesift.release_backlog() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    UPDATE firesift.store_state AS s SET pending = pending + ids FROM held_backlog AS h WHERE h.store = s.store;
    DROP TABLE held_backlog;
END $$;
