"""A table's points, lines or polygons, checked and in degrees. A row without one has None."""

import numpy as np
import pandas as pd
import shapely

from firesift.pipeline.load.formats import values
from firesift.pipeline.load.formats.layers import in_degrees
from firesift.pipeline.load.formats.limits import MAX_VERTICES
from firesift.pipeline.load.formats.table import Table

POSITION: dict[str, tuple[str, ...]] = {
    "latitude": ("latitude", "lat", "y", "INTPTLAT"),
    "longitude": ("longitude", "lon", "long", "lng", "x", "INTPTLONG"),
}
LINEAR = [shapely.GeometryType.LINESTRING, shapely.GeometryType.MULTILINESTRING]
POLYGONAL = [shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON, shapely.GeometryType.GEOMETRYCOLLECTION]


def has_polygons(table: Table) -> bool:
    return table.shapes is not None and bool(np.isin(shapely.get_type_id(table.shapes), POLYGONAL).any())


def points(table: Table, kind: str) -> pd.Series:
    return checked(table, unchecked_points(table, kind, POSITION))


def unchecked_points(table: Table, kind: str, position: dict[str, tuple[str, ...]]) -> pd.Series:
    if table.shapes is not None and table.shapes.notna().any():
        found = table.shapes.where(shapely.get_type_id(table.shapes) == shapely.GeometryType.POINT, None)
    else:
        table.require(kind, position)
        x, y = (values.numbers(table, *position[name]) for name in ("longitude", "latitude"))
        placed = x.notna() & y.notna() & ((x != 0) | (y != 0))
        found = pd.Series(in_degrees(table, shapely.points(x, y), "EPSG:4326"), x.index, object).where(placed, None)
    return found


def polygons(table: Table) -> pd.Series:
    if table.rows.index.empty:
        return pd.Series(dtype=object)
    if table.shapes is None or not has_polygons(table):
        table.fail("there are no polygons. Export the layer with its geometry, or load points with --as incidents.")
    shapes = table.shapes.where(np.isin(shapely.get_type_id(table.shapes), POLYGONAL), None)
    for row in shapes.index[shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION]:
        parts = shapely.get_parts(shapely.get_parts(shapes[row]))
        shapes[row] = shapely.multipolygons(parts[shapely.get_type_id(parts) == shapely.GeometryType.POLYGON])
    vertices = pd.Series(shapely.get_num_coordinates(shapes), shapes.index, name="the number of vertices")
    table.refuse(vertices > MAX_VERTICES, vertices, f"The limit is {MAX_VERTICES:,}. Simplify the shape.")
    return checked(table, shapes)


def has_lines(table: Table) -> bool:
    return table.shapes is not None and bool(np.isin(shapely.get_type_id(table.shapes), LINEAR).any())


def lines(table: Table) -> pd.Series:
    if table.shapes is None or not (has_lines(table) or table.rows.index.empty):
        table.fail("there are no lines. Export the layer with its geometry.")
    is_line = np.isin(shapely.get_type_id(table.shapes), LINEAR) & np.isfinite(shapely.length(table.shapes))
    return checked(table, table.shapes.where(is_line, None))


def checked(table: Table, shapes: pd.Series) -> pd.Series:
    bounds = pd.DataFrame(shapely.bounds(shapes.to_numpy()), shapes.index)
    for x, y in ((0, 1), (2, 3)):
        values.check_position(table, bounds[y].rename("latitude"), bounds[x].rename("longitude"))
    return shapes.where(bounds[0].notna(), None)


def encoded(shapes: pd.Series) -> pd.Series:
    binary = shapely.to_wkb(shapely.set_srid(shapes.to_numpy(), 4326), include_srid=True)
    return pd.Series([wkb and wkb.hex() for wkb in binary], shapes.index, "str")
