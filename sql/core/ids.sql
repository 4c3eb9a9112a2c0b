-- A set of ids is a multirange: a year's load is one range, and testing an id is a binary search.

CREATE OR REPLACE FUNCTION firesift.id_set(ids bigint[]) RETURNS int8multirange
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (SELECT coalesce(range_agg(int8range(id, id + 1)), '{}') FROM unnest(ids) AS id);

CREATE OR REPLACE FUNCTION firesift.every_id() RETURNS int8multirange
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN int8multirange(int8range(0, 1::bigint << 62));

-- The planner cannot know how many these are. OFFSET 0 keeps it from reading all detections to find a few, and they
-- should be copied to a table and analysed before they are joined.
CREATE OR REPLACE FUNCTION firesift.detections_in(ids int8multirange) RETURNS SETOF firesift.detections
LANGUAGE sql STABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT d.* FROM unnest(ids) AS run, LATERAL (
        SELECT * FROM firesift.detections WHERE detection_id >= lower(run) AND detection_id < upper(run) OFFSET 0
    ) AS d;
END;
