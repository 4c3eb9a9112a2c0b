"""Tables with shapes: whatever GDAL reads, GeoParquet, and text with a column of WKT. Shapes come out in degrees."""

import io
import json
import re
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import shapely

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import limits
from firesift.pipeline.load.formats.delimited import SHAPE_COLUMNS
from firesift.pipeline.load.formats.shapefiles import with_whole_names
from firesift.pipeline.load.formats.table import Hints, Layers, Table


def gdal_knows(path: Path) -> bool:
    """Whether it is a layer in one of GDAL's other formats. Those that only point to data elsewhere do not count."""
    import pyogrio

    with path.open("rb") as file:
        if not file.seekable() or re.search(rb"OGRVRTDataSource|WFS|gdal_streamed_alg", file.read(4096)):
            return False
    try:
        return pyogrio.read_info(path.resolve())["driver"] != "CSV"
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
        return False


def gdal_layers(dataset: str, source: str, hints: Hints) -> Layers:
    import pyogrio

    names = [name for name, _ in pyogrio.list_layers(dataset) if name != "layer_styles"]
    return {
        name: partial(read_layer, dataset, name, f"{source} ({name})" if len(names) > 1 else source, hints)
        for name in names
    }


def read_layer(dataset: str | bytes, layer: str | None, source: str, hints: Hints) -> list[Table]:
    import pyogrio

    try:
        with warnings.catch_warnings(action="ignore"):
            opened = io.BytesIO(dataset) if isinstance(dataset, bytes) else dataset
            meta, table = pyogrio.read_arrow(opened, layer=layer, datetime_as_string=True)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        if "too complex" in str(error):
            raise FiresiftError(f"{source}: a shape has over {limits.MAX_VERTICES:,} vertices. Simplify it.") from error
        raise
    column = (meta["geometry_name"] or "wkb_geometry") if meta["geometry_type"] else None
    return [_with_shapes(table, column, meta["crs"], source, hints)]


def with_written_shapes(table: Table) -> Table:
    """GIS tools save a layer's polygons or lines as a column of well-known text."""
    text = table.text(*SHAPE_COLUMNS)
    if text.str.contains("^(?:MULTI)?(?:POLYGON|LINESTRING)", case=False).any():
        shapes = shapely.from_wkt(text.to_numpy(object, na_value=None), on_invalid="fix")
        table.refuse(text.notna() & pd.isna(shapes), text, "That is no whole shape. Export the layer again.")
        table.shapes = pd.Series(in_degrees(table, shapes, "EPSG:4326"), text.index, object, "geometry")
    return table


def read_parquet(path: Path, hints: Hints) -> Table:
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(path)
    geo = json.loads((table.schema.metadata or {}).get(b"geo", "null"))
    if not geo:
        return _with_shapes(table, None, None, str(path), hints)
    column = geo["primary_column"]
    if geo["columns"][column]["encoding"] != "WKB":
        raise FiresiftError(f"{path}: its shapes are in GeoArrow. Save it with GeoParquet's usual encoding, WKB.")
    return _with_shapes(table, column, geo["columns"][column].get("crs", "OGC:CRS84"), str(path), hints)


def _with_shapes(table: pa.Table, column: str | None, crs: Any, source: str, hints: Hints) -> Table:
    # Python has no year 0, which agencies write for an unknown date.
    table = table.cast(
        pa.schema(each.with_type(pa.string()) if pa.types.is_date(each.type) else each for each in table.schema)
    )
    rows = with_whole_names(table.drop_columns([column] if column else []).to_pandas(ignore_metadata=True))
    result = Table(source, rows.reindex(range(len(table))).set_axis(pd.RangeIndex(1, len(table) + 1)), hints, "feature")
    if column:
        shapes = shapely.from_wkb(table[column].to_numpy(zero_copy_only=False), on_invalid="fix")
        result.shapes = pd.Series(in_degrees(result, shapes, crs), result.rows.index, object, "geometry")
    return result


def in_degrees(table: Table, shapes: Any, crs: Any) -> Any:
    crs = table.hints.crs or crs
    if crs is None and not table.has("latitude") and len(shapes):
        table.fail("the file names no coordinate system. Give it with --crs, such as --crs EPSG:4269 (and --year).")
    if crs in (None, "EPSG:4326", "EPSG:4269", "OGC:CRS84"):
        return shapely.force_2d(shapes)
    import pyproj

    try:
        transformer = pyproj.Transformer.from_crs(crs, 4269, always_xy=True)
    except pyproj.exceptions.ProjError:
        table.fail(f"{str(crs)[:60]} is not a known coordinate system. Give one with --crs, such as EPSG:3310.")
    return shapely.transform(shapes, transformer.transform, interleaved=False)
