"""Write a layer in the format that its file's ending names. Rows stream through in batches."""

import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import psycopg
import pyarrow as pa
from psycopg import sql

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import ARROW_TYPES
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.export.delimited import read_as_text, write_csv
from firesift.pipeline.export.layers import Layer
from firesift.pipeline.output import replacing

ROWS_AT_A_TIME = 10_000
# About 10 cm.
DECIMALS = 6
Cursor = psycopg.ServerCursor[Any]


def _batches(cursor: Cursor) -> Iterator[list[Any]]:
    return iter(lambda: cursor.fetchmany(ROWS_AT_A_TIME), [])


def _described(cursor: Cursor, layer: Layer) -> dict[str, str]:
    """Each column's type, but for the geometry."""
    columns = cursor.connection.execute(f"SELECT * FROM ({layer.query}) AS q LIMIT 0").description or []
    return {column.name: column.type_display for column in columns if column.name != "geom"}


def _select(cursor: Cursor, layer: Layer, columns: list[str]) -> None:
    cursor.execute(f"SELECT {', '.join(columns)} FROM ({layer.query}) AS q".encode())


def _csv(cursor: Cursor, layer: Layer, path: Path) -> None:
    names = _described(cursor, layer)
    shape = [f"ST_AsText(geom, {DECIMALS}) AS wkt"] if layer.shape and "latitude" not in names else []
    read_as_text(cursor)
    _select(cursor, layer, [sql.Identifier(name).as_string() for name in names] + shape)
    with path.open("w", encoding="utf-8", newline="") as out:
        write_csv(cursor.description or [], chain.from_iterable(_batches(cursor)), out)


def _arrow(cursor: Cursor, layer: Layer) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
    fields, columns = [], []
    for name, kind in _described(cursor, layer).items():
        cast = "float8" if kind == "numeric" else kind if kind in ARROW_TYPES and kind != "date" else "text"
        fields.append((name, ARROW_TYPES.get(cast, pa.string())))
        columns.append(f"{sql.Identifier(name).as_string()}::{cast}")
    if layer.shape:
        fields.append(("geometry", pa.binary()))
        columns.append("ST_AsBinary(ST_ForcePolygonCCW(geom))")
    _select(cursor, layer, columns)
    schema = pa.schema(fields)
    return schema, (pa.record_batch(list(zip(*rows, strict=True)), schema) for rows in _batches(cursor))


def _parquet(cursor: Cursor, layer: Layer, path: Path) -> None:
    import pyarrow.parquet
    import pyproj

    schema, batches = _arrow(cursor, layer)
    if layer.shape:
        column = {"encoding": "WKB", "geometry_types": [layer.shape], "crs": pyproj.CRS(4326).to_json_dict()}
        geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
        schema = schema.with_metadata({"geo": json.dumps(geo)})
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


def _gdal(driver: str, cursor: Cursor, layer: Layer, path: Path, **options: Any) -> None:
    import pyogrio

    schema, batches = _arrow(cursor, layer)
    failures: list[BaseException] = []

    def until_failure() -> Iterator[pa.RecordBatch]:
        """GDAL would lose the cause of an error that passed through it."""
        try:
            yield from batches
        except (psycopg.Error, KeyboardInterrupt) as error:
            failures.append(error)

    rows = pa.RecordBatchReader.from_batches(schema, until_failure())
    try:
        # GDAL warns of the draft's ending.
        with warnings.catch_warnings(action="ignore"):
            pyogrio.write_arrow(rows, path, layer.name, driver, "geometry", layer.shape, "EPSG:4326", **options)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise OSError(str(error)) from error
    if failures:
        raise failures[0]


def _geojson(cursor: Cursor, layer: Layer, path: Path) -> None:
    _gdal("GeoJSON", cursor, layer, path, RFC7946=True)
    _require_ending(path, b"\n]\n}\n")


def _kml(cursor: Cursor, layer: Layer, path: Path) -> None:
    _gdal("KML", cursor, layer, path, dataset_options={"NameField": layer.label})
    _require_ending(path, b"</kml>\n")


def _require_ending(path: Path, ending: bytes) -> None:
    """GDAL's writers of text say nothing when the disk is full."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(ending), 0))
        if file.read() != ending:
            raise OSError("it was cut short")


@dataclass(frozen=True)
class Format:
    write: Callable[[Cursor, Layer, Path], None]
    is_map: bool = True


FORMATS = {
    ".csv": Format(_csv, is_map=False),
    ".geojson": Format(_geojson),
    ".gpkg": Format(partial(_gdal, "GPKG")),
    ".parquet": Format(_parquet, is_map=False),
    ".geoparquet": Format(_parquet),
    ".kml": Format(_kml),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise FiresiftError(f"{path}: the ending picks the format. End it in one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def write(connection: Connection, layer: Layer, path: Path) -> int:
    """The whole file or nothing. Returns how many rows it has."""
    form = format_of(path)
    if form.is_map and not layer.shape:
        endings = " or ".join(ending for ending, each in FORMATS.items() if not each.is_map)
        raise FiresiftError(f"{path}: a {layer.name} table has nothing to draw on a map. End the file in {endings}.")
    with replacing(path) as draft, connection.transaction(), connection.cursor("export") as cursor:
        # A cursor is otherwise planned for its first rows.
        connection.execute("SET LOCAL cursor_tuple_fraction = 1")
        try:
            form.write(cursor, layer, draft)
        except OSError as error:
            raise FiresiftError(f"{path}: cannot be written ({error}). Make room, or name another file.") from error
        return cursor.rownumber or 0
