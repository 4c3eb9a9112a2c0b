-- What the live sources keep between fetches.

UPDATE firesift.sensors AS s SET (bucket, retired_at) = (known.bucket, known.retired_at)
FROM (
    VALUES
    ('SNPP', NULL, timestamptz '2026-11-03 00:00+00'),
    ('GOES-18', 'noaa-goes18', NULL),
    ('GOES-19', 'noaa-goes19', NULL)
) AS known (satellite, bucket, retired_at)
WHERE s.satellite = known.satellite;

COMMENT ON COLUMN firesift.sensors.bucket IS 'The public bucket in which its scans appear, while it is on station.';
COMMENT ON COLUMN firesift.sensors.retired_at IS 'The end of its last day of work. Its silence since is no failure.';
COMMENT ON TABLE firesift.current_fires IS 'Internal: a checksum of each active fire''s record, as last fetched.';

-- How long the record of a routine fetch is kept.
CREATE OR REPLACE FUNCTION firesift.fetch_memory() RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.days(7);

-- A poll that goes as the last one did only brings that row's time up to date.
CREATE OR REPLACE FUNCTION firesift.record_fetch(
    of_product text, of_satellite text, new_failure text, scanned_at timestamptz
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE firesift.fetches SET fetched_at = now()
    WHERE scanned_at IS NULL AND failure IS NOT DISTINCT FROM new_failure AND fetch_id = (
        SELECT max(fetch_id) FROM firesift.fetches
        WHERE product = of_product AND satellite IS NOT DISTINCT FROM of_satellite
    );
    IF NOT found THEN
        INSERT INTO firesift.fetches (product, satellite, failure, during) VALUES (
            of_product, of_satellite, new_failure,
            CASE WHEN scanned_at IS NOT NULL THEN tstzrange(scanned_at, scanned_at, '[]') END
        );
    END IF;
    DELETE FROM firesift.fetches
    WHERE product = of_product AND satellite IS NOT DISTINCT FROM of_satellite
        AND fetched_at < now() - firesift.fetch_memory();
END $$;

-- Of the scans on offer, those that have not been taken: the untried first, and the oldest of them first. One that
-- keeps failing rests between tries.
CREATE OR REPLACE FUNCTION firesift.scans_to_fetch(of_satellite text, starts timestamptz[])
RETURNS SETOF timestamptz LANGUAGE plpgsql STABLE AS $$
DECLARE
    quick_tries constant integer := 3;
    rest constant interval := '10 minutes';
BEGIN
    RETURN QUERY
    SELECT start FROM unnest(starts) AS start
    LEFT JOIN firesift.fetches ON (product, satellite, lower(during)) = ('scan', of_satellite, start)
    GROUP BY start
    HAVING count(fetch_id) = count(failure) AND (count(failure) < quick_tries OR max(fetched_at) < now() - rest)
    ORDER BY count(failure), start;
END $$;

-- The days that none of these products has brought. CONUS has no day without a hot pixel, so such a day is an outage,
-- and may yet be filled.
CREATE OR REPLACE FUNCTION firesift.unfetched_days(of_satellite text, products text[], first_day date, last_day date)
RETURNS SETOF date LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT firesift.numbered_date(day)
    FROM generate_series(firesift.date_number(first_day), firesift.date_number(last_day)) AS day
    WHERE NOT EXISTS (
        SELECT FROM firesift.fetches
        WHERE product = ANY (products) AND satellite = of_satellite AND during @> firesift.midnight(day)
    ) OR NOT EXISTS (
        SELECT FROM firesift.detections
        WHERE satellite = of_satellite
            AND acquired_at >= firesift.midnight(day) AND acquired_at < firesift.midnight(day + 1)
    )
    ORDER BY 1;
END $$;

-- A fire with no stamp is no longer active.
CREATE OR REPLACE FUNCTION firesift.stamp_current_fires(of_kind text, fire_ids text[], stamps text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM firesift.current_fires WHERE kind = of_kind AND fire_id = ANY (fire_ids);
    INSERT INTO firesift.current_fires
    SELECT of_kind, f.fire_id, f.stamp FROM unnest(fire_ids, stamps) AS f (fire_id, stamp) WHERE f.stamp IS NOT NULL;
END $$;

-- The south-west corner of each tile of so many degrees that has had a pixel since a moment.
CREATE OR REPLACE FUNCTION firesift.tiles_with_pixels(degrees integer, since timestamptz)
RETURNS TABLE (south integer, west integer) LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY
    SELECT DISTINCT floor(latitude / degrees)::integer * degrees, floor(longitude / degrees)::integer * degrees
    FROM (
        SELECT latitude, longitude, acquired_at FROM firesift.viirs_detections
        UNION ALL
        SELECT latitude, longitude, acquired_at FROM firesift.goes_pixels
    ) AS pixels
    WHERE acquired_at >= since
    ORDER BY 1, 2;
END $$;

CREATE OR REPLACE FUNCTION firesift.is_anything_pending() RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM firesift.store_state WHERE NOT isempty(pending))
OR EXISTS (SELECT FROM firesift.departures);
