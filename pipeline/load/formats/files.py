"""Open delimited text, a spreadsheet, Parquet, plain JSON or anything that GDAL reads, as a Table."""

import csv
import gzip
import io
import json
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import shapely

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import limits
from firesift.pipeline.load.formats.delimited import HEAD_BYTES, SHAPE_COLUMNS, NoHeaderError, head, read_delimited
from firesift.pipeline.load.formats.hms import is_hms
from firesift.pipeline.load.formats.shapefiles import with_whole_names
from firesift.pipeline.load.formats.table import Hints, Table
from firesift.pipeline.load.formats.workbooks import read_sheets

TEXT = {".csv", ".tsv", ".txt"}
JSON = {".json", ".geojson"}
WORKBOOKS = {".xlsx", ".xls", ".ods"}
VECTOR = {".geojson", ".geojsonl", ".json", ".shp", ".gpkg", ".fgb", ".gml", ".kml", ".kmz", ".gdb"}
VECTOR |= {".geojsons", ".topojson", ".tab", ".mif", ".sqlite"}
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, csv.Error, zipfile.BadZipFile, zlib.error, pa.ArrowException)
SUFFIXES = TEXT | WORKBOOKS | VECTOR | {".zip", ".parquet"}


def suffix_of(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def open_tables(path: Path, hints: Hints) -> Iterator[Table]:
    """One table, or several of detections: FIRMS packs two into one download, and a long one is read in parts."""
    try:
        limits.check_size(path)
        previous = None
        for table in _open(path, hints):
            if previous and not all(each.has("acq_date") or is_hms(each) for each in (previous, table)):
                raise FiresiftError(f"{path}: holds several tables or layers. Save each as its own file.")
            if previous:
                yield previous
            previous, table.is_last = table, False
    except DAMAGE as error:
        cause = (str(error).splitlines() or [type(error).__name__])[0][:200]
        raise FiresiftError(
            f"{path}: cannot be read ({cause}). If it is cut short or damaged, fetch it again."
        ) from error
    if not previous:
        raise FiresiftError(
            f"{path}: it holds no table or layer. If it is an archive, unpack it and load what it holds."
        )
    previous.is_last = True
    yield previous


def _open(path: Path, hints: Hints) -> Iterator[Table]:
    suffix = suffix_of(path.name)
    if suffix == ".zip":
        yield from _zipped(path, hints)
    elif suffix == ".parquet":
        yield _parquet(path, hints)
    elif suffix in WORKBOOKS:
        with path.open("rb") as file:
            yield from read_sheets(file, str(path), hints)
    elif path.is_dir() or suffix in VECTOR - JSON - {".tab"} or (suffix not in TEXT | JSON and _gdal_knows(path)):
        yield from _vector(str(path.resolve()), str(path), hints)
    else:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
            yield from _from_text(stream, str(path), hints)


def _gdal_knows(path: Path) -> bool:
    """Whether it is a layer in one of GDAL's other formats. Those that only point to data elsewhere do not count."""
    import pyogrio

    with path.open("rb") as file:
        if not file.seekable() or re.search(rb"OGRVRTDataSource|WFS|gdal_streamed_alg", file.read(4096)):
            return False
    try:
        return pyogrio.read_info(path.resolve())["driver"] != "CSV"
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
        return False


def _from_text(raw: Any, source: str, hints: Hints) -> Iterable[Table]:
    stream = io.BufferedReader(raw, HEAD_BYTES)
    start = head(stream).lstrip()
    if not start:
        raise FiresiftError(f"{source}: the file is empty, without even a header. Fetch it again, or leave it out.")
    if start.startswith("{"):
        return _vector(stream.read(), source, hints)
    if start.startswith("["):
        rows = pd.DataFrame(json.load(stream), dtype=object)
        return [Table(source, rows.set_axis(rows.index + 1), hints, "record")]
    if "\0" in start:
        raise FiresiftError(f"{source}: this is not UTF-8 text. Unpack it, or save it as UTF-8 CSV.")
    tables = read_delimited(stream, source, hints)
    return (_with_written_shapes(replace(table, is_plain_text=True)) for table in tables)


def _with_written_shapes(table: Table) -> Table:
    """GIS tools save a layer's polygons or lines as a column of well-known text."""
    text = table.text(*SHAPE_COLUMNS)
    if text.str.contains("^(?:MULTI)?(?:POLYGON|LINESTRING)", case=False).any():
        shapes = shapely.from_wkt(text.to_numpy(object, na_value=None), on_invalid="fix")
        table.refuse(text.notna() & pd.isna(shapes), text, "That is no whole shape. Export the layer again.")
        table.shapes = pd.Series(in_degrees(table, shapes, "EPSG:4326"), text.index, object, "geometry")
    return table


def _zipped(path: Path, hints: Hints) -> Iterator[Table]:
    with zipfile.ZipFile(path) as archive:
        names = {re.sub(r"(?i)(\.gdb)/.*", r"\1", name) for name in archive.namelist() if "__MACOSX" not in name}
        members = sorted(name for name in names if suffix_of(name) in TEXT | WORKBOOKS | VECTOR and not is_readme(name))
        for member in members:
            source = f"{path} ({member})"
            if suffix_of(member) in TEXT | JSON:
                try:
                    with archive.open(member) as stream:
                        yield from _from_text(stream, source, hints)
                except NoHeaderError:
                    # Agencies pack a description beside their data.
                    if suffix_of(member) != ".txt" or archive.getinfo(member).file_size > HEAD_BYTES:
                        raise
            elif suffix_of(member) in WORKBOOKS:
                yield from read_sheets(io.BytesIO(archive.read(member)), source, hints)
            else:
                yield from _vector(f"/vsizip/{{{path.resolve()}}}/{member}", source, hints)


def is_readme(name: str) -> bool:
    return Path(name).name.lower().startswith(("readme", "license", "licence", ".", "~$"))


def _parquet(path: Path, hints: Hints) -> Table:
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(path)
    geo = json.loads((table.schema.metadata or {}).get(b"geo", "null"))
    if not geo:
        return _with_shapes(table, None, None, str(path), hints)
    column = geo["primary_column"]
    if geo["columns"][column]["encoding"] != "WKB":
        raise FiresiftError(f"{path}: its shapes are in GeoArrow. Save it with GeoParquet's usual encoding, WKB.")
    return _with_shapes(table, column, geo["columns"][column].get("crs", "OGC:CRS84"), str(path), hints)


def _vector(dataset: str | bytes, source: str, hints: Hints) -> list[Table]:
    import pyogrio

    tables = []
    try:
        # GeoJSON has one layer, and listing it would parse the file a second time.
        layers = [None] if isinstance(dataset, bytes) else [name for name, _ in pyogrio.list_layers(dataset)]
        for layer in layers:
            if layer != "layer_styles":
                with warnings.catch_warnings(action="ignore"):
                    opened = io.BytesIO(dataset) if isinstance(dataset, bytes) else dataset
                    meta, table = pyogrio.read_arrow(opened, layer=layer, datetime_as_string=True)
                column = (meta["geometry_name"] or "wkb_geometry") if meta["geometry_type"] else None
                tables.append(_with_shapes(table, column, meta["crs"], source, hints))
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        if "too complex" in str(error):
            raise FiresiftError(f"{source}: a shape has over {limits.MAX_VERTICES:,} vertices. Simplify it.") from error
        raise ValueError("not valid JSON, or not GeoJSON" if isinstance(dataset, bytes) else str(error)) from error
    return tables


def _with_shapes(table: pa.Table, column: str | None, crs: Any, source: str, hints: Hints) -> Table:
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
