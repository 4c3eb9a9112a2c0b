-- What the forecast reads of GOES.

-- Megawatts a scan in the 6 km square around a cell: in the three hours up to a VIIRS pass, and from then to the end of
-- its half-day. Scans that saw nothing there do not count, because many sources leave out what is faint or under cloud.
CREATE OR REPLACE FUNCTION firesift.goes_heat_around(
    of_cell integer, pass timestamptz, OUT before real, OUT since real
) LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    half constant integer := firesift.half_day(pass);
BEGIN
    SELECT avg(power) FILTER (WHERE acquired_at <= pass), avg(power) FILTER (WHERE acquired_at > pass) INTO before, since
    FROM (
        SELECT acquired_at, sum(firesift.goes_power(frp, confidence)::numeric) AS power
        FROM unnest(firesift.neighbours()) AS step,
            firesift.goes_pixels_at(of_cell + step, pass - interval '3 hours', firesift.half_day_end(half))
        WHERE firesift.is_counted(confidence) AND firesift.half_day(acquired_at) = half
        GROUP BY acquired_at, satellite
    ) AS scans;
END $$;

-- The samples whose heat these pixels are part of.
CREATE OR REPLACE FUNCTION firesift.samples_near_goes(ids int8multirange) RETURNS int8multirange
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN firesift.id_set(ARRAY(
        SELECT c.cluster_day_id
        FROM (
            SELECT DISTINCT half, cell + unnest(firesift.neighbours()) AS cell
            FROM (SELECT DISTINCT firesift.half_day(acquired_at) AS half, cell FROM firesift.goes_pixels_in(ids)) AS p
        ) AS near, LATERAL (
            SELECT cluster_day_id FROM firesift.cluster_day_store AS s
            WHERE (s.half, s.cell) = (near.half, near.cell) OFFSET 0
        ) AS c
    ));
END $$;
