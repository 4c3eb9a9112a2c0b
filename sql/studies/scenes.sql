-- WildfireSpreadTS's images, of one fire and day each. Their pixels stay in their files.

CREATE OR REPLACE VIEW firesift.scene_classes AS
SELECT
    scene_id, fire, observed_on, fire_pixels, firesift.severity_of(fire_pixels) AS severity,
    firesift.severity_name(firesift.severity_of(fire_pixels)) AS class, geom
FROM firesift.scenes;

CREATE OR REPLACE FUNCTION firesift.merge_scene(
    new_fire text, new_day date, new_pixels integer, new_missing smallint[], new_source text, new_fingerprint text,
    footprint geometry
) RETURNS text LANGUAGE sql
BEGIN ATOMIC
    WITH written AS (
        INSERT INTO firesift.scenes AS s (fire, observed_on, fire_pixels, missing_bands, source, fingerprint, geom)
        VALUES (new_fire, new_day, new_pixels, new_missing, new_source, new_fingerprint, footprint)
        ON CONFLICT (fire, observed_on) DO UPDATE
        SET (fire_pixels, missing_bands, source, fingerprint, geom)
            = (new_pixels, new_missing, new_source, new_fingerprint, footprint)
        WHERE (s.source, s.fingerprint) <> (new_source, new_fingerprint)
        RETURNING 1
    )
    SELECT CASE
        WHEN NOT EXISTS (SELECT FROM written) THEN 'already_there'
        WHEN EXISTS (SELECT FROM firesift.scenes WHERE (fire, observed_on) = (new_fire, new_day)) THEN 'updated'
        ELSE 'added'
    END;
END;
