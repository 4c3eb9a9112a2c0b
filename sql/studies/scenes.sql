-- WildfireSpreadTS's images, of one fire and day each. Their pixels stay in their files.

CREATE OR REPLACE VIEW firesift.scene_classes AS
SELECT
    scene_id, fire, observed_on, fire_pixels, firesift.severity_of(fire_pixels) AS severity,
    firesift.severity_name(firesift.severity_of(fire_pixels)) AS class, geom
FROM firesift.scenes;

COMMENT ON VIEW firesift.scene_classes IS 'Each scene''s class of severity.';
COMMENT ON COLUMN firesift.scene_classes.severity IS
'The class as a number: 0 insignificant, 1 small, 2 medium, 3 large.';
COMMENT ON COLUMN firesift.scene_classes.class IS
'insignificant (no fire pixel), small (1 to 8), medium (9 to 28) or large.';

-- A scene is what the latest load of its fire and day says.
CREATE OR REPLACE FUNCTION firesift.rebuild_scene(fire_and_day text) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET datestyle = 'ISO' AS $$
BEGIN
    INSERT INTO firesift.scenes (fire, observed_on, fire_pixels, missing_bands, source, fingerprint, geom)
    SELECT fire, observed_on, fire_pixels, missing_bands, source, fingerprint, geom
    FROM firesift.stated_facts, jsonb_populate_record(NULL::firesift.scenes, facts)
    WHERE (kind, subject) = ('scenes', fire_and_day) ORDER BY turn DESC LIMIT 1
    ON CONFLICT (fire, observed_on) DO UPDATE SET (fire_pixels, missing_bands, source, fingerprint, geom)
        = (excluded.fire_pixels, excluded.missing_bands, excluded.source, excluded.fingerprint, excluded.geom);
    IF NOT found THEN
        DELETE FROM firesift.scenes WHERE fire || ' ' || observed_on = fire_and_day;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION firesift.merge_scene(of_load bigint, facts jsonb, OUT added bigint, OUT updated bigint)
LANGUAGE plpgsql AS $$
DECLARE
    new constant firesift.scenes := jsonb_populate_record(NULL::firesift.scenes, facts);
    subject constant text := concat_ws(' ', facts ->> 'fire', facts ->> 'observed_on');
BEGIN
    PERFORM firesift.take_lock(subject);
    SELECT 1 - count(*), count(*) FILTER (WHERE (source, fingerprint) <> (new.source, new.fingerprint))
    INTO added, updated
    FROM firesift.scenes WHERE (fire, observed_on) = (new.fire, new.observed_on);
    IF added + updated > 0 THEN
        PERFORM firesift.state_facts(of_load, subject, facts), firesift.rebuild_scene(subject);
    END IF;
END $$;
