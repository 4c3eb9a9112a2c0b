-- Squares of the projected plane, and blocks of degrees.

-- The square that lies so many squares east and north of the projection's origin. models/grid.py numbers alike.
CREATE OR REPLACE FUNCTION firesift.cell_number(east bigint, north bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN east * 100000 + north;

CREATE OR REPLACE FUNCTION firesift.cell_east(cell bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN round(cell / firesift.cell_number(1, 0)::float8);

CREATE OR REPLACE FUNCTION firesift.cell_north(cell bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN cell - firesift.cell_number(firesift.cell_east(cell), 0);

CREATE OR REPLACE FUNCTION firesift.cell_of(x_m float8, y_m float8, cell_m float8) RETURNS bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.cell_number(floor(x_m / cell_m)::bigint, floor(y_m / cell_m)::bigint);

CREATE OR REPLACE FUNCTION firesift.centre_of(cell bigint, cell_m float8) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Point(
    (firesift.cell_east(cell) + 0.5::float8) * cell_m, (firesift.cell_north(cell) + 0.5::float8) * cell_m, 5070
);

-- What to add to a square's number for itself and the eight around it.
CREATE OR REPLACE FUNCTION firesift.neighbours() RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT array_agg(firesift.cell_number(east, north)::integer)
    FROM generate_series(-1, 1) AS east, generate_series(-1, 1) AS north;
END;

CREATE OR REPLACE FUNCTION firesift.cells_under(box geometry, cell_m float8) RETURNS SETOF bigint
LANGUAGE sql IMMUTABLE PARALLEL SAFE ROWS 4
BEGIN ATOMIC
    SELECT firesift.cell_number(east, north)
    FROM generate_series(floor(ST_XMin(box) / cell_m)::bigint, floor(ST_XMax(box) / cell_m)::bigint) AS east,
        generate_series(floor(ST_YMin(box) / cell_m)::bigint, floor(ST_YMax(box) / cell_m)::bigint) AS north;
END;

-- A square in degrees. A straight edge becomes a curve there, which the margin holds.
CREATE OR REPLACE FUNCTION firesift.cell_in_degrees(cell bigint, cell_m float8) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.to_degrees(ST_Expand(firesift.centre_of(cell, cell_m), 0.51 * cell_m));

-- Sizes are counted in distinct squares as wide as a VIIRS pixel, so that a second satellite or pass adds none.
CREATE OR REPLACE FUNCTION firesift.pixel_m() RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 375;

CREATE OR REPLACE FUNCTION firesift.acres_of(square_metres float8) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN square_metres / 4046.86;

-- A block is named after its south-west corner, such as '40,-125'.
CREATE OR REPLACE FUNCTION firesift.block_of(latitude float8, longitude float8, block_deg float8 DEFAULT 5)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (floor(latitude / block_deg) * block_deg)::text || ',' || (floor(longitude / block_deg) * block_deg)::text;

COMMENT ON FUNCTION firesift.block_of IS 'The block that a place is in, named after its south-west corner.';

CREATE OR REPLACE VIEW firesift.spatial_blocks AS
SELECT detection_id, firesift.block_of(latitude, longitude) AS block_id
FROM firesift.detections
WHERE cell IS NOT NULL;

COMMENT ON VIEW firesift.spatial_blocks IS 'The 5-degree block of each detection.';
COMMENT ON COLUMN firesift.spatial_blocks.block_id IS
'The south-west corner of the 5-degree block, as ''latitude,longitude''.';
