-- Red flag warnings: those that could be read, and the ids of all that are in force. Any other ends now.
CREATE OR REPLACE FUNCTION firesift.merge_warnings(
    warnings jsonb, in_force text[], now_at timestamptz, OUT added bigint, OUT updated bigint, OUT ended bigint
) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    WITH merged AS (
        INSERT INTO firesift.red_flag_warnings AS w (warning_id, issued_at, starts_at, ends_at, headline, geom)
        SELECT warning_id, issued_at, starts_at, ends_at, headline, area
        FROM jsonb_to_recordset(warnings) AS given (
            warning_id text, issued_at timestamptz, starts_at timestamptz, ends_at timestamptz, headline text, wkb text
        ),
            firesift.repaired(ST_SetSRID(wkb::geometry, 4326)) AS area
        WHERE NOT ST_IsEmpty(area)
        ON CONFLICT (warning_id) DO UPDATE
        SET (issued_at, starts_at, ends_at, headline, geom)
            = (excluded.issued_at, excluded.starts_at, excluded.ends_at, excluded.headline, excluded.geom)
        WHERE w IS DISTINCT FROM excluded
        RETURNING warning_id
    )
    -- The table is read as it was before this statement.
    SELECT count(*) - count(known.warning_id), count(known.warning_id) INTO added, updated
    FROM merged LEFT JOIN firesift.red_flag_warnings AS known USING (warning_id);

    UPDATE firesift.red_flag_warnings SET (starts_at, ends_at) = (least(starts_at, now_at), now_at)
    WHERE ends_at > now_at AND warning_id <> ALL (in_force);
    GET DIAGNOSTICS ended = ROW_COUNT;
    IF added + updated + ended > 0 THEN
        PERFORM firesift.take_lock('stream'), firesift.surroundings_changed();
    END IF;
END $$;
