-- The totals of the staged samples. Each satellite sees the same fire in other squares, so a total is taken for each
-- satellite and then averaged over those that saw the scar: three satellites give the sizes that one would.
-- Sums are of integers, or of reals as float8, so that they are exact in any order.

-- The cell, that many kilometres wide, which holds a 1 km square.
CREATE OR REPLACE FUNCTION firesift.coarser(square integer, cell_km float8) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.cell_of(firesift.cell_east(square), firesift.cell_north(square), cell_km);

CREATE OR REPLACE FUNCTION firesift.replace_hot_squares(first integer, last integer) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM firesift.hot_squares WHERE half BETWEEN first AND last;
    INSERT INTO firesift.hot_squares (half, square, cluster_day_id, detection_id, pixels, frp)
    WITH seen AS MATERIALIZED (
        SELECT
            half, square, cluster_day_id, satellite, min(detection_id) AS detection_id, count(DISTINCT pixel) AS pixels,
            sum((frp * 10)::integer) AS tenths
        FROM day_pixels JOIN staged_squares USING (half, square) GROUP BY 1, 2, 3, 4
    )
    SELECT half, square, cluster_day_id, min(detection_id), sum(pixels) / satellites, sum(tenths) / 10 / satellites
    FROM seen JOIN (SELECT cluster_day_id, count(DISTINCT satellite) AS satellites FROM seen GROUP BY 1) AS scars
        USING (cluster_day_id)
    GROUP BY half, square, cluster_day_id, satellites ORDER BY half, square;
END $$;

-- Fills the table own with what each sample's scar showed in its last 24 hours.
CREATE OR REPLACE FUNCTION firesift.total_scars(first integer) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    CREATE TEMP TABLE last_day ON COMMIT DROP AS
    WITH placed AS MATERIALIZED (
        SELECT p.*, cluster_day_id, is_new FROM day_pixels AS p JOIN recent_squares USING (half, square)
    )
    SELECT cluster_day_id AS sample, true AS is_latest, * FROM placed WHERE half >= first
    UNION ALL
    SELECT successor_id, false, placed.* FROM placed JOIN staged_scars USING (cluster_day_id)
    WHERE firesift.half_of_sample(successor_id) = half + 1;
    ANALYZE last_day (sample, satellite, half);

    CREATE TEMP TABLE halves ON COMMIT DROP AS
    SELECT
        sample, half % 2 = 1 AS is_night, avg(pixels)::real AS pixels, (avg(tenths) / 10)::real AS frp,
        avg(peak_frp::float8)::real AS peak_frp, (sum(new)::float8 / sum(detections))::real AS new_share,
        avg(first_hour::real::float8)::real AS first_hour, avg(last_hour::real::float8)::real AS last_hour
    FROM (
        SELECT
            sample, half, count(DISTINCT pixel) AS pixels, sum((frp * 10)::integer) AS tenths, max(frp) AS peak_frp,
            count(*) FILTER (WHERE is_new) AS new, count(*) AS detections,
            firesift.hours_after_noon(firesift.numbered_date(half / 2), min(acquired_at), min(longitude)) AS first_hour,
            firesift.hours_after_noon(firesift.numbered_date(half / 2), max(acquired_at), min(longitude)) AS last_hour
        FROM last_day GROUP BY sample, half, satellite
    ) AS by_satellite
    GROUP BY sample, half;
    ANALYZE halves (sample, is_night);

    CREATE TEMP TABLE own ON COMMIT DROP AS
    SELECT
        sample AS cluster_day_id, lead.half, lead.detection_id AS lead_detection_id, lead.cell,
        firesift.coarser(lead.square, 300) AS region, sizes.last_seen, sizes.pixels, spread_km, squares,
        coalesce(d.pixels, 0) AS daytime_pixels, d.frp AS daytime_frp, d.peak_frp AS daytime_peak_frp,
        d.new_share AS daytime_new_share, d.first_hour AS daytime_first_hour, d.last_hour AS daytime_last_hour,
        coalesce(n.pixels, 0) AS night_pixels, n.frp AS night_frp, n.peak_frp AS night_peak_frp,
        n.new_share AS night_new_share, n.first_hour AS night_first_hour, n.last_hour AS night_last_hour
    FROM (
        SELECT
            sample, max(last_seen) AS last_seen, round(avg(pixels)) AS pixels, avg(squares)::real AS squares,
            avg(spread_km::real::float8)::real AS spread_km
        FROM (
            SELECT
                sample, max(acquired_at) AS last_seen, count(DISTINCT pixel) AS pixels,
                count(DISTINCT square) AS squares,
                sqrt((max(x_m) - min(x_m)) ^ 2 + (max(y_m) - min(y_m)) ^ 2) / 1000 AS spread_km
            FROM last_day GROUP BY sample, satellite HAVING bool_or(is_latest)
        ) AS by_satellite
        GROUP BY sample
    ) AS sizes
    JOIN (
        SELECT DISTINCT ON (sample) sample, half, detection_id, cell, square FROM last_day WHERE is_latest
        ORDER BY sample, frp DESC, acquired_at, x_m, y_m, satellite
    ) AS lead USING (sample)
    LEFT JOIN (SELECT * FROM halves WHERE NOT is_night) AS d USING (sample)
    LEFT JOIN (SELECT * FROM halves WHERE is_night) AS n USING (sample);
    DROP TABLE last_day, halves;
END $$;

-- Fills the tables nearby and regions with the heat around each sample, whichever scar it belongs to.
CREATE OR REPLACE FUNCTION firesift.total_surroundings(first integer, halves_back integer) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    -- In the 4 km cells that a scar touches and those around them.
    CREATE TEMP TABLE nearby ON COMMIT DROP AS
    SELECT
        cluster_day_id, sum(pixels) FILTER (WHERE a.half - c.half <= 1) AS pixels,
        sum(pixels) FILTER (WHERE a.half - c.half <= 1 AND c.half % 2 = 1) AS nights,
        sum(pixels) FILTER (WHERE a.half - c.half IN (2, 3)) AS yesterday,
        sum(pixels) FILTER (WHERE a.half - c.half IN (2, 3) AND c.half % 2 = 1) AS nights_yesterday,
        sum(pixels) FILTER (WHERE a.half - c.half IN (4, 5)) AS two_days_ago,
        sum(pixels) FILTER (WHERE a.half - c.half > 5) AS week_before
    FROM (
        SELECT DISTINCT cluster_day_id, half, cell + unnest(firesift.neighbours()) AS cell
        FROM (SELECT DISTINCT cluster_day_id, half, cell FROM recent_squares WHERE half >= first) AS touched
    ) AS a
    -- Joining by ten-day period too keeps a flare's years from being paired with each other.
    JOIN (
        SELECT cell, half, sum(pixels::float8) AS pixels, half / (halves_back + 1) + unnest(ARRAY[0, 1]) AS period
        FROM recent_squares GROUP BY 1, 2
    ) AS c ON (c.cell, c.period) = (a.cell, a.half / (halves_back + 1))
        AND c.half BETWEEN a.half - halves_back AND a.half
    GROUP BY cluster_day_id;

    -- How the region's fires fared, as of each half-day. Logarithms keep one fire from being all of it.
    CREATE TEMP TABLE regions ON COMMIT DROP AS
    SELECT
        region + step AS region, half + age AS half,
        coalesce(sum(heat) FILTER (WHERE age <= 1 AND half % 2 = 0), 0) / 1000 AS daytime,
        coalesce(sum(heat) FILTER (WHERE age <= 1 AND half % 2 = 1), 0) / 1000 AS night,
        sum(heat) FILTER (WHERE age > 1 AND half % 2 = 0) / 1000 AS daytime_yesterday,
        sum(heat) FILTER (WHERE age > 1 AND half % 2 = 1) / 1000 AS night_yesterday
    FROM (
        SELECT region, half, sum(heat)::float8 AS heat
        FROM (
            SELECT min(region) AS region, half, (1000 * ln(1 + sum(pixels::float8)))::integer AS heat
            FROM recent_squares WHERE half >= first - 3 GROUP BY cluster_day_id, half
        ) AS each_scar
        GROUP BY 1, 2
    ) AS each_region, unnest(firesift.neighbours()) AS step, generate_series(0, 3) AS age
    GROUP BY 1, 2;
END $$;

-- Fills the table staged_days.
CREATE OR REPLACE FUNCTION firesift.total_cluster_days(first integer, last integer) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    halves_back constant integer := 19;
    cold_halves constant integer := 10;
BEGIN
    CREATE TEMP TABLE recent_squares ON COMMIT DROP AS
    SELECT
        *, firesift.coarser(square, 4) AS cell, firesift.coarser(square, 300) AS region,
        coalesce(half - lag(half) OVER (PARTITION BY square ORDER BY half) > cold_halves, true) AS is_new
    FROM firesift.hot_squares WHERE half BETWEEN first - halves_back AND last;
    ANALYZE recent_squares;
    PERFORM firesift.total_scars(first), firesift.total_surroundings(first, halves_back);
    ANALYZE own (cluster_day_id, region, half), nearby (cluster_day_id), regions (region, half);

    CREATE TEMP TABLE staged_days (LIKE firesift.cluster_day_store) ON COMMIT DROP;
    INSERT INTO staged_days
    SELECT
        cluster_day_id, half, successor_id, lead_detection_id, cell, last_seen, halves_seen, squares_seen, o.pixels,
        spread_km, squares, daytime_pixels, daytime_frp, daytime_peak_frp, daytime_new_share, daytime_first_hour,
        daytime_last_hour, night_pixels, night_frp, night_peak_frp, night_new_share, night_first_hour, night_last_hour,
        n.pixels, coalesce(n.nights, 0), coalesce(n.yesterday, none), coalesce(n.nights_yesterday, none),
        coalesce(n.two_days_ago, 0), coalesce(n.week_before, 0),
        r.daytime, r.night, r.daytime_yesterday, r.night_yesterday
    FROM own AS o
    JOIN nearby AS n USING (cluster_day_id)
    JOIN staged_scars USING (cluster_day_id)
    JOIN regions AS r USING (region, half)
    -- Where nothing at all was reported the day before, its heat is unknown.
    LEFT JOIN (SELECT DISTINCT half + unnest(ARRAY[2, 3]) AS half, 0 AS none FROM recent_squares) AS before USING (half);
    DROP TABLE recent_squares, own, nearby, regions;
END $$;
