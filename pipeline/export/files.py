"""Write a layer's query to a file."""

from collections.abc import Iterator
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
from firesift.pipeline.export.formats import FORMATS, Rows, drafted, format_of
from firesift.pipeline.export.layers import Layer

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


def _arrow(cursor: Cursor, layer: Layer, shape: str | None) -> Rows:
    fields, columns = [], []
    for name, kind in _described(cursor, layer).items():
        cast = "float8" if kind == "numeric" else kind if kind in ARROW_TYPES and kind != "date" else "text"
        fields.append((name, ARROW_TYPES.get(cast, pa.string())))
        columns.append(f"{sql.Identifier(name).as_string()}::{cast}")
    if shape:
        fields.append(("geometry", pa.binary()))
        columns.append("ST_AsBinary(ST_ForcePolygonCCW(geom))")
    _select(cursor, layer, columns)
    schema = pa.schema(fields)
    batches = (pa.record_batch(list(zip(*rows, strict=True)), schema) for rows in _batches(cursor))
    return Rows(layer.name, schema, batches, shape, layer.label)


def write(connection: Connection, layer: Layer, path: Path) -> int:
    """The whole file or nothing. Returns how many rows it has."""
    form = format_of(path)
    if form.needs_shapes and not layer.shape:
        endings = " or ".join(ending for ending, each in FORMATS.items() if not each.needs_shapes)
        raise FiresiftError(f"{path}: a {layer.name} table has nothing to draw on a map. End the file in {endings}.")
    with drafted(path) as draft, connection.transaction(), connection.cursor("export") as cursor:
        # A cursor is otherwise planned for its first rows.
        connection.execute("SET LOCAL cursor_tuple_fraction = 1")
        if form.write:
            form.write(_arrow(cursor, layer, layer.shape if form.holds_shapes else None), draft)
        else:
            _csv(cursor, layer, draft)
        return cursor.rownumber or 0
