-- Detections so far by the same satellite in the same square, both ends of the window included.

-- One row per square, satellite and minute, because the pixels of one minute count each other.
CREATE OR REPLACE FUNCTION firesift.cell_density(
    short_hours float8, long_hours float8, cell_m float8, since timestamptz, until timestamptz
) RETURNS TABLE (acquired_at timestamptz, cell bigint, satellite text, dens_short integer, dens_long integer)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM (
        -- The linter cannot parse a computed window frame.
        SELECT
            d.acquired_at, firesift.cell_of(d.x_m, d.y_m, cell_m), d.satellite,
            (sum(count(*)::integer) OVER (square RANGE short_hours * interval '1 hour' PRECEDING))::integer, -- noqa
            (sum(count(*)::integer) OVER (square RANGE long_hours * interval '1 hour' PRECEDING))::integer -- noqa
        FROM firesift.detections AS d
        WHERE d.cell IS NOT NULL
            AND d.acquired_at BETWEEN since - greatest(short_hours, long_hours) * interval '1 hour' AND until
        GROUP BY 2, 3, 1
        WINDOW square AS (PARTITION BY firesift.cell_of(d.x_m, d.y_m, cell_m), d.satellite ORDER BY d.acquired_at)
    ) AS counted
    WHERE counted.acquired_at >= since;
END;

CREATE OR REPLACE FUNCTION firesift.density_at(
    short_hours float8 DEFAULT 6,
    long_hours float8 DEFAULT 24,
    cell_m float8 DEFAULT 2000,
    since timestamptz DEFAULT '-infinity',
    until timestamptz DEFAULT 'infinity'
) RETURNS TABLE (detection_id bigint, dens_short integer, dens_long integer)
LANGUAGE sql STABLE SET enable_nestloop = off
BEGIN ATOMIC
    SELECT d.detection_id, c.dens_short, c.dens_long
    FROM firesift.detections AS d
    JOIN firesift.cell_density(short_hours, long_hours, cell_m, since, until) AS c
        ON (c.acquired_at, c.cell, c.satellite) = (d.acquired_at, firesift.cell_of(d.x_m, d.y_m, cell_m), d.satellite);
END;

COMMENT ON FUNCTION firesift.density_at IS 'The density of a period with any two windows and size of square.';

CREATE OR REPLACE FUNCTION firesift.refresh_density(period tstzrange) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    DELETE FROM firesift.density_store WHERE acquired_at BETWEEN lower(period) AND upper(period);
    INSERT INTO firesift.density_store (acquired_at, cell, satellite, dens_6h, dens_24h)
    SELECT * FROM firesift.cell_density(6, 24, firesift.reach_m('density'), lower(period), upper(period)) ORDER BY 1, 2;
END $$;

CREATE OR REPLACE VIEW firesift.density AS
SELECT d.detection_id, s.dens_6h, s.dens_24h
FROM firesift.detections AS d LEFT JOIN firesift.density_store AS s USING (acquired_at, cell, satellite)
WHERE d.cell IS NOT NULL;

COMMENT ON VIEW firesift.density IS 'Detections so far by the same satellite in the same 2 km square.';
COMMENT ON COLUMN firesift.density.dens_6h IS
'Detections by this satellite in this 2 km square in the last 6 hours, this one included.';
COMMENT ON COLUMN firesift.density.dens_24h IS 'The same in the last 24 hours.';
