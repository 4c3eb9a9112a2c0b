-- The area that firesift watches: its projection, bounds, outline and day.

-- Degrees are read as NAD83. The datum shift is a metre or two, and some PROJ builds fail on it.
CREATE OR REPLACE FUNCTION firesift.to_albers(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_Transform(ST_SetSRID(shape, 4269), 5070);

CREATE OR REPLACE FUNCTION firesift.to_degrees(shape geometry) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_SetSRID(ST_Transform(shape, 4269), 4326);

-- The contiguous United States, with the land just across its borders.
CREATE OR REPLACE FUNCTION firesift.scope() RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ST_MakeEnvelope(-126, 24, -66, 50, 4326);

-- A day runs from 11:00 UTC, so that it holds an afternoon and the night after it. It is named after its start.
CREATE OR REPLACE FUNCTION firesift.day_start(day date) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (day + interval '11 hours') AT TIME ZONE 'UTC';

-- No pass crosses the area at 03:00 UTC, so that hour parts a day's two halves.
CREATE OR REPLACE FUNCTION firesift.night_start(day date) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (day + interval '27 hours') AT TIME ZONE 'UTC';

-- The height of the fire season: 24 July.
CREATE OR REPLACE FUNCTION firesift.peak_day_of_year() RETURNS integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN 205;

-- Stands in for the states where they are not loaded. It runs a little inside the land borders, and well out to sea.
CREATE OR REPLACE FUNCTION firesift.rough_outline() RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN firesift.to_albers(ST_Segmentize(ST_GeomFromText('POLYGON((
    -125.5 48.4, -123.4 48.2, -123.1 48.4, -123.1 48.99, -95.2 48.99, -94.7 48.68, -93.8 48.48, -92.9 48.55,
    -92.3 48.2, -91.4 48.02, -89.6 47.97, -88.3 48.2, -84.9 46.85, -84.5 46.42, -84.2 46.45, -83.6 45.9,
    -82.5 45.3, -82.45 42.95, -82.55 42.6, -83.0 42.34, -83.11 42.28, -83.15 42.0, -82.6 41.66, -79.0 42.8,
    -78.9 42.95, -79.03 43.3, -78.7 43.6, -76.8 43.6, -76.2 44.2, -74.8 44.98, -71.5 44.99, -71.1 45.25,
    -70.6 45.4, -70.2 45.95, -69.98 46.7, -69.2 47.42, -68.9 47.15, -68.25 47.32, -67.82 47.05, -67.82 45.65,
    -67.45 45.2, -66.9 44.8, -69.5 41.0, -75.0 35.0, -80.0 31.0, -79.7 26.0, -80.5 24.3, -83.2 24.3, -90.0 27.0,
    -97.1 25.98, -97.5 25.93, -98.2 26.1, -99.05 26.43, -99.42 27.05, -99.5 27.55, -100.25 28.3, -100.65 29.15,
    -101.4 29.8, -102.35 29.9, -102.75 29.75, -103.15 29.05, -104.4 29.6, -104.68 30.2, -104.9 30.65,
    -106.2 31.5, -106.5 31.8, -108.2 31.8, -108.22 31.35, -111.07 31.35, -114.78 32.5, -114.7 32.73,
    -117.15 32.55, -119.0 32.4, -121.5 34.0, -125.0 40.0, -125.5 48.4))', 4326), 0.5));
