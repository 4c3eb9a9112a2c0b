-- Small definitions that everything else shares.

-- Degrees are read as NAD83. The datum shift is a metre or two, and some PROJ builds fail on it.
CREATE OR REPLACE FUNCTION firesift.to_albers(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Transform(ST_SetSRID(shape, 4269), 5070);

CREATE OR REPLACE FUNCTION firesift.to_degrees(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_SetSRID(ST_Transform(shape, 4269), 4326);

-- Linework repair keeps the parts that agencies send as holes; a zero buffer would drop them.
CREATE OR REPLACE FUNCTION firesift.repaired(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Multi(ST_CollectionExtract(ST_MakeValid(shape), 3));

-- The contiguous United States, with the land just across its borders.
CREATE OR REPLACE FUNCTION firesift.scope() RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_MakeEnvelope(-126, 24, -66, 50, 4326);

-- A square of EPSG:5070, numbered so that the cell to the east is 100000 higher and the cell to the north 1 higher.
CREATE OR REPLACE FUNCTION firesift.cell_of(x_m float8, y_m float8, cell_m float8) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN floor(x_m / cell_m)::bigint * 100000 + floor(y_m / cell_m)::bigint;

CREATE OR REPLACE FUNCTION firesift.centre_of(cell bigint, cell_m float8) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Point(
    (round(cell / 1e5::float8) + 0.5) * cell_m, (cell - round(cell / 1e5::float8) * 1e5 + 0.5) * cell_m, 5070
);

-- A block is named after its south-west corner, such as '40,-125'.
CREATE OR REPLACE FUNCTION firesift.block_of(latitude float8, longitude float8, block_deg float8 DEFAULT 5)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (floor(latitude / block_deg) * block_deg)::text || ',' || (floor(longitude / block_deg) * block_deg)::text;

CREATE OR REPLACE FUNCTION firesift.utc_year(moment timestamptz) RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_part('year', moment AT TIME ZONE 'UTC')::integer;

CREATE OR REPLACE FUNCTION firesift.new_year(year integer) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN make_timestamp(year, 1, 1, 0, 0, 0) AT TIME ZONE 'UTC';

CREATE OR REPLACE FUNCTION firesift.is_viirs(satellite text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN satellite NOT IN ('Terra', 'Aqua');

-- Locks held until the transaction ends. Take them in this order:
--   'records'  shared to label new detections, exclusive to change what labels are made from
--   a year     to add detections to it
--   'stream'   to change anything computed from detections' neighbours
CREATE OR REPLACE FUNCTION firesift.take_lock(name text, shared boolean DEFAULT false) RETURNS void
LANGUAGE sql
RETURN CASE
    WHEN shared THEN pg_advisory_xact_lock_shared(hashtext('firesift'), hashtext(name))
    ELSE pg_advisory_xact_lock(hashtext('firesift'), hashtext(name))
END;

CREATE OR REPLACE VIEW firesift.spatial_blocks AS
SELECT detection_id, firesift.block_of(latitude, longitude) AS block_id
FROM firesift.detections
WHERE cell IS NOT NULL;
