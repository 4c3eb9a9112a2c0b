"""The places that a user narrows a list to. Places of one kind add up, and each kind narrows the others."""

from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path

from psycopg import sql

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.positions import position_in

DEFAULT_RADIUS_M = 25_000
CHOICES_SHOWN = 40
COUNTY_TITLE = r" (County|Parish|city)$"
IN_STATE = "state = (SELECT name FROM ({}) AS p)"
TOUCHING = "ST_Intersects(geom, (SELECT geom FROM ({}) AS p))"
# Of one state's towns of a name, the most populous is meant. Where that is not known, positions tell them apart.
TOWNS = """SELECT geom, concat_ws(', ', name, state) || CASE WHEN count(*) OVER (PARTITION BY state) = 1 THEN ''
        ELSE ' at ' || round(ST_Y(geom)::numeric, 3) || ',' || round(ST_X(geom)::numeric, 3) END AS name
    FROM (
        SELECT *, rank() OVER (PARTITION BY state ORDER BY population DESC NULLS LAST)
        FROM towns WHERE lower(name) = lower({}) AND {}
    ) AS namesakes WHERE rank = 1"""
# The rough outline cuts some corners of the land borders, and a fire just across one matters too.
COUNTRY = "to_degrees(ST_Buffer(rough_outline(), 50000, 2))"
CIRCLES = """SELECT name, (
        SELECT ST_ConvexHull(ST_Collect(ST_Project(geom::geography, {}::float8, radians(bearing))::geometry))
        FROM generate_series(1, 360) AS bearing
    ) AS geom FROM ({}) AS centres"""


@dataclass(frozen=True)
class Place:
    kind: str
    asked: str
    matches: sql.Composable
    """A query for the name and geom of all that the user may have meant."""


@dataclass(frozen=True)
class Area:
    states: tuple[str, ...] = ()
    counties: tuple[str, ...] = ()
    near: tuple[str, ...] = ()
    radius_m: float | None = None
    box: tuple[float, float, float, float] | None = None
    boundary: Path | None = None
    crs: str | None = None
    in_us: bool = False

    @cached_property
    def places(self) -> list[Place]:
        if self.radius_m and not self.near:
            raise FiresiftError("--radius needs a centre. Give a town or a point with --near.")
        if self.crs and not self.boundary:
            raise FiresiftError("--crs describes a boundary file. Give one with --within.")
        places = [_state(name) for name in self.states]
        places += [_county(name, self.states) for name in self.counties]
        places += [_circle(centre, self.radius_m or DEFAULT_RADIUS_M, self.states) for centre in self.near]
        if self.box:
            places.append(_shape("box", "That box", sql.SQL("ST_MakeEnvelope({}, {}, {}, {}, 4326)").format(*self.box)))
        if self.in_us:
            places.append(_shape("country", "the US and its borders", sql.SQL(COUNTRY)))
        if self.boundary:
            places.append(_boundary(self.boundary, self.crs))
        return places

    def cluster_conditions(self) -> list[sql.Composable]:
        """That a listed cluster is in the area. Its state is its own column, which allows for a coarse coast."""
        by_kind: dict[str, list[sql.Composable]] = {}
        for place in self.places:
            test = sql.SQL(IN_STATE if place.kind == "state" else TOUCHING).format(place.matches)
            by_kind.setdefault(place.kind, []).append(test)
        return [sql.SQL("({})").format(sql.SQL(" OR ").join(tests)) for tests in by_kind.values()]

    def shape(self, without_states: bool = False) -> sql.Composable:
        """An expression for the ground that it covers, which is NULL for everywhere."""
        by_kind: dict[str, list[sql.Composable]] = {}
        for place in self.places:
            if not (without_states and place.kind == "state"):
                by_kind.setdefault(place.kind, []).append(sql.SQL("SELECT geom FROM ({}) AS p").format(place.matches))
        union = sql.SQL("(SELECT ST_Union(geom) FROM ({}) AS places)")
        kinds = [union.format(sql.SQL(" UNION ALL ").join(shapes)) for shapes in by_kind.values()]
        whole = reduce(sql.SQL("ST_Intersection({}, {})").format, kinds) if kinds else sql.SQL("NULL::geometry")
        return sql.SQL("ST_Multi(ST_CollectionExtract({}, 3))").format(whole)

    def state_names(self, connection: Connection) -> list[str]:
        return list(Area(states=self.states).boxes(connection))

    def indexed_conditions(self, connection: Connection) -> list[sql.Composable]:
        """That the geom of a row q touches the area. They serve many rows, and only on this connection."""
        if self.boxes(connection):
            connection.execute("CREATE TEMP TABLE area_parts (kind text, geom geometry)")
            for place in self.places:
                parts = (
                    "INSERT INTO area_parts SELECT {}, ST_Subdivide(part.geom) FROM ({}) AS p, ST_Dump(p.geom) AS part"
                )
                connection.execute(sql.SQL(parts).format(place.kind, place.matches))
            connection.execute("CREATE INDEX ON area_parts USING gist (geom); ANALYZE area_parts")
        test = sql.SQL("EXISTS (SELECT FROM area_parts AS p WHERE p.kind = {} AND ST_Intersects(p.geom, q.geom))")
        return [test.format(kind) for kind in sorted({place.kind for place in self.places})]

    def boxes(self, connection: Connection) -> dict[str, str]:
        """The box around each place. Each must be one place, and one that firesift watches."""
        boxes = {}
        for place in self.places:
            query = sql.SQL("SELECT name, ST_Envelope(geom), ST_Intersects(geom, scope()) FROM ({}) AS p ORDER BY name")
            found = connection.execute(query.format(place.matches)).fetchall()
            if not found:
                raise FiresiftError(
                    f"No {place.kind} named {place.asked} is loaded. Check its spelling, or load a file that has it."
                )
            if len(found) > 1:
                choices = "; ".join([name for name, *_ in found][:CHOICES_SHOWN])
                raise FiresiftError(f"{len(found)} places are named {place.asked}. Give one of: {choices}.")
            name, boxes[found[0][0]], is_watched = found[0]
            if not is_watched:
                raise FiresiftError(
                    f"{name} is outside the contiguous United States, where firesift sees no fires at all."
                )
        return boxes


def state_spellings(*states: str) -> list[str]:
    """Their codes and names. Files of states often have no postal codes, and counties and towns have nothing else."""
    from firesift.pipeline.load.formats.place_names import POSTAL_CODES
    from firesift.pipeline.load.formats.values import plain_code

    given = [plain_code(state) for state in states]
    codes = {POSTAL_CODES.get(state) for state in given}
    return given + [spelling for spelling, code in POSTAL_CODES.items() if code in codes]


def _is_among(column: str, states: tuple[str, ...]) -> sql.Composable:
    plain = sql.SQL("translate(upper({}), ' -_', '') = ANY ({})")
    return plain.format(sql.Identifier(column), state_spellings(*states)) if states else sql.SQL("true")


def _state(asked: str) -> Place:
    return Place("state", asked, sql.SQL("SELECT name, geom FROM states WHERE {}").format(_is_among("name", (asked,))))


def _name_and_state(asked: str, states: tuple[str, ...]) -> tuple[str, sql.Composable]:
    """As in "Paradise, CA". A name alone is looked for in the states that were asked for."""
    name, _, state = asked.partition(",")
    return name.strip(), _is_among("state", (state.strip(),) if state.strip() else states)


def _county(asked: str, states: tuple[str, ...]) -> Place:
    name, in_state = _name_and_state(asked, states)
    query = sql.SQL(
        """SELECT concat_ws(', ', name, state) AS name, geom FROM counties
        WHERE lower({}) IN (fips, lower(name), lower(regexp_replace(name, {}, ''))) AND {}"""
    )
    return Place("county", asked, query.format(name, COUNTY_TITLE, in_state))


def _circle(asked: str, radius_m: float, states: tuple[str, ...]) -> Place:
    if point := position_in(asked):
        latitude, longitude = point
        if abs(latitude) > 90 or abs(longitude) > 180:
            raise FiresiftError(f"{asked} is no position. Give the latitude first, like --near 39.76,-121.62.")
        centres = _shape("town", asked, sql.SQL("ST_Point({}, {}, 4326)").format(longitude, latitude)).matches
    else:
        centres = sql.SQL(TOWNS).format(*_name_and_state(asked, states))
    return Place("town", asked, sql.SQL(CIRCLES).format(radius_m, centres))


def _boundary(path: Path, crs: str | None) -> Place:
    import shapely

    from firesift.pipeline.load.formats import shapes
    from firesift.pipeline.load.formats.files import open_tables
    from firesift.pipeline.load.formats.table import Hints

    table, *others = open_tables(path, Hints(crs=crs))
    if others:
        table.fail("the file has several layers. Save the boundary as a file of its own.")
    polygons = shapes.polygons(table).dropna().to_numpy() if shapes.has_polygons(table) else []
    whole = shapely.union_all(shapely.make_valid(polygons, method="structure", keep_collapsed=False))
    if whole.is_empty:
        table.fail("there are no polygons. Give a boundary as polygons, or a point with --near.")
    return _shape("boundary", path.name, sql.SQL("ST_SetSRID({}::geometry, 4326)").format(whole.wkb_hex))


def _shape(kind: str, name: str, geom: sql.Composable) -> Place:
    return Place(kind, name, sql.SQL("SELECT {}::text AS name, {} AS geom").format(name, geom))
