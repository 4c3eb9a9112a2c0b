-- The days and half-days that severity is forecast by, and which of them are pending.

CREATE OR REPLACE FUNCTION firesift.severity_day(moment timestamptz) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ((moment AT TIME ZONE 'UTC') - (firesift.day_start('2000-01-01') - '2000-01-01 00:00Z'))::date;

-- Afternoons are even, and the nights after them odd.
CREATE OR REPLACE FUNCTION firesift.half_day(moment timestamptz) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 2 * firesift.date_number(firesift.severity_day(moment))
+ (moment >= firesift.night_start(firesift.severity_day(moment)))::integer;

CREATE OR REPLACE FUNCTION firesift.half_day_end(half_day integer) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE half_day % 2
    WHEN 0 THEN firesift.night_start(firesift.numbered_date(half_day / 2))
    ELSE firesift.day_start(firesift.numbered_date(half_day / 2) + 1)
END;

CREATE OR REPLACE FUNCTION firesift.first_half(day date) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 2 * firesift.date_number(day);

-- An id is made of the half-day and the scar's first square, so it does not depend on the order of loading. Without a
-- square it is the least id of that half-day.
CREATE OR REPLACE FUNCTION firesift.sample_id(half integer, square integer DEFAULT -500000000) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN half * 10000000000 + square + 500000000;

CREATE OR REPLACE FUNCTION firesift.half_of_sample(id bigint) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN id / (firesift.sample_id(1) - firesift.sample_id(0));

CREATE OR REPLACE FUNCTION firesift.hours_after_noon(day date, moment timestamptz, longitude float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_part('epoch', (moment AT TIME ZONE 'UTC') - day) / 3600 + longitude / 15 - 12;

-- A scar is a cluster with a longer memory than the queue's. A large fire's fronts drift apart and its interior flares
-- up weeks later, yet it is one fire to send crews to. Chosen on held-out blocks of 2022 and 2023.
CREATE OR REPLACE FUNCTION firesift.scar_days() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.reach_days('cluster_days');

CREATE OR REPLACE FUNCTION firesift.days_within_reach(changed date[]) RETURNS int8multirange
LANGUAGE sql IMMUTABLE
RETURN (
    SELECT coalesce(
        range_agg(int8range(firesift.date_number(day), firesift.date_number(day) + firesift.scar_days(), '[]')), '{}'
    )
    FROM unnest(changed) AS day
);

-- The earliest run of pending days.
CREATE OR REPLACE FUNCTION firesift.next_pending_days() RETURNS TABLE (first_day date, last_day date)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT firesift.numbered_date(lower(run)),
        firesift.numbered_date(least(upper(run) - 1, firesift.date_number('9000-01-01')))
    FROM unnest(firesift.pending('cluster_days')) AS run ORDER BY run LIMIT 1;
END;
