-- Years and days, in UTC whatever the session's zone.

CREATE OR REPLACE FUNCTION firesift.utc_year(moment timestamptz) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_part('year', moment AT TIME ZONE 'UTC')::integer;

CREATE OR REPLACE FUNCTION firesift.new_year(year integer) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN make_timestamp(year, 1, 1, 0, 0, 0) AT TIME ZONE 'UTC';

CREATE OR REPLACE FUNCTION firesift.date_number(day date) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN day - date '1999-01-01';

CREATE OR REPLACE FUNCTION firesift.numbered_date(number bigint) RETURNS date
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date '1999-01-01' + number::integer;

CREATE OR REPLACE FUNCTION firesift.day_number(moment timestamptz) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.date_number((moment AT TIME ZONE 'UTC')::date);

CREATE OR REPLACE FUNCTION firesift.midnight(day_number bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.numbered_date(day_number)::timestamp AT TIME ZONE 'UTC';

-- Whole 24 hours. An interval of days would follow the session's daylight saving.
CREATE OR REPLACE FUNCTION firesift.days(count float8) RETURNS interval
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN count * interval '24 hours';

-- No detection can be later than this. The hour allows for a clock that runs slow.
CREATE OR REPLACE FUNCTION firesift.latest_possible() RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN now() + interval '1 hour';
