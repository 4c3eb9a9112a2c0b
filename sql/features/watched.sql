-- On how many earlier days the stored data watched a place, so that "no data" is not read as "no heat".
-- A satellite watched a one-degree tile on a day if it reported anything, and its reports of that week span the tile.

-- The days before a detection that its history counts. The last few are left out: they may be this very fire. It goes
-- back two years, so that last year's file still gives a history months after it ends.
CREATE OR REPLACE FUNCTION firesift.history_month() RETURNS int4range
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN int4range(4, 30, '[]');

CREATE OR REPLACE FUNCTION firesift.history_years() RETURNS int4range
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN int4range(15, firesift.reach_days('history'), '[]');

-- A count per day watched, or NULL where too few days were.
CREATE OR REPLACE FUNCTION firesift.rate(total real, days real, fewest_days integer) RETURNS real
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN days >= fewest_days THEN total / days END;

CREATE OR REPLACE VIEW firesift.watched_spans AS
SELECT
    day, satellite, min(west) OVER week AS west, min(south) OVER week AS south, max(east) OVER week AS east,
    max(north) OVER week AS north
FROM firesift.daily_spans
WINDOW week AS (PARTITION BY satellite ORDER BY day RANGE firesift.reach_days('watched') PRECEDING); -- noqa

COMMENT ON VIEW firesift.watched_spans IS 'Internal: the degrees that each satellite''s reports of a week span.';

CREATE OR REPLACE FUNCTION firesift.rebuild_spans(day_numbers integer[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM firesift.daily_spans WHERE day = ANY (day_numbers);
    INSERT INTO firesift.daily_spans (day, satellite, west, south, east, north)
    SELECT day, span.*
    FROM unnest(day_numbers) AS day, LATERAL (
        SELECT satellite, floor(min(longitude)), floor(min(latitude)), floor(max(longitude)), floor(max(latitude))
        FROM firesift.viirs_detections
        WHERE acquired_at >= firesift.midnight(day) AND acquired_at < firesift.midnight(day + 1)
        GROUP BY satellite
    ) AS span;
END $$;

-- How many of a run of days fall so many days before another.
CREATE OR REPLACE FUNCTION firesift.days_before(run int4range, day integer, ago int4range) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN greatest(0, least(upper(run), day - lower(ago) + 1) - greatest(lower(run), day - upper(ago) + 1));

-- Fills the table waiting with a store's pending detections, each with the days on which its place was watched: by its
-- own satellite for yesterday and the week, and by any for the month and the years. Returns how many there are.
CREATE OR REPLACE FUNCTION firesift.stage_waiting(of_store text) RETURNS bigint
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    staged bigint;
BEGIN
    PERFORM firesift.take_lock('stream');
    CREATE TEMP TABLE waiting ON COMMIT DROP AS
    WITH pending AS MATERIALIZED (
        SELECT
            detection_id, acquired_at, satellite, x_m, y_m, firesift.day_number(acquired_at) AS day,
            floor(longitude)::smallint AS x, floor(latitude)::smallint AS y
        FROM firesift.viirs_detections_in(firesift.pending(of_store))
    ),
    spans AS (
        SELECT satellite, west, south, east, north, range_agg(int4range(day, day + 1)) AS days
        FROM firesift.watched_spans
        WHERE day BETWEEN (SELECT min(day) FROM pending) - firesift.reach_days(of_store)
            AND (SELECT max(day) FROM pending)
        GROUP BY 1, 2, 3, 4, 5
    ),
    runs AS (
        SELECT x, y, satellite AS seen_by, unnest(range_agg(days)) AS run
        FROM (SELECT DISTINCT x, y FROM pending) AS tiles
        JOIN spans ON x BETWEEN west AND east AND y BETWEEN south AND north
        GROUP BY 1, 2, 3
    ),
    watched AS MATERIALIZED (
        SELECT
            x, y, day, satellite,
            sum(firesift.days_before(run, day, '[1, 1]')) FILTER (WHERE seen_by = satellite)::real AS yesterday,
            sum(firesift.days_before(run, day, int4range(1, firesift.reach_days('activity'), '[]')))
                FILTER (WHERE seen_by = satellite)::real AS week,
            sum(firesift.days_before(run, day, firesift.history_month()))::real AS month,
            sum(firesift.days_before(run, day, firesift.history_years()))::real AS years
        FROM (SELECT DISTINCT x, y, day, satellite FROM pending) AS wanted JOIN runs USING (x, y)
        GROUP BY 1, 2, 3, 4
    )
    -- Every row has its match. A full join cannot be planned as a nested loop, which would be quadratic here.
    SELECT * FROM pending FULL JOIN watched USING (x, y, day, satellite);
    GET DIAGNOSTICS staged = ROW_COUNT;
    ANALYZE waiting (acquired_at);
    PERFORM firesift.mark_done(of_store);
    RETURN staged;
END $$;
