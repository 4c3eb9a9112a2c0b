"""Data frames to and from PostgreSQL, through COPY."""

import io
from collections.abc import Iterable
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
from psycopg import ClientCursor, sql
from pyarrow import csv

from firesift.pipeline.database.connection import Connection

ROWS_AT_A_TIME = 50_000
ARROW_TYPES = {
    "bool": pa.bool_(),
    "int2": pa.int32(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float4": pa.float32(),
    "float8": pa.float64(),
    "numeric": pa.float64(),
    "timestamptz": pa.timestamp("us", "UTC"),
    "date": pa.timestamp("us"),
}


def write_frame(connection: Connection, table: str, frame: pd.DataFrame) -> None:
    """Append the frame's rows to a table on the search path, by column name."""
    columns = sql.SQL(", ").join(map(sql.Identifier, frame.columns))
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(sql.Identifier(table), columns)
    with connection.cursor().copy(statement) as copy:
        for batch in pa.Table.from_pandas(frame, preserve_index=False).to_batches(ROWS_AT_A_TIME):
            text = io.BytesIO()
            csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
            copy.write(text.getbuffer())


def id_array(ids: Iterable[int]) -> str:
    """As PostgreSQL spells an array. The driver would adapt each number on its own, which is many times slower."""
    return f"{{{','.join(map(str, ids))}}}"


def read_frame(connection: Connection, query: str, *parameters: Any) -> pd.DataFrame:
    """A query's result, with the column types that the database declares."""
    cursor = ClientCursor(connection)
    query = cursor.mogrify(query, parameters or None)
    columns = cursor.execute(f"SELECT * FROM ({query}) AS q LIMIT 0").description or []
    types = {column.name: ARROW_TYPES.get(column.type_display, pa.string()) for column in columns}
    conversion = csv.ConvertOptions(
        column_types=types,
        true_values=["t"],
        false_values=["f"],
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    parsing = csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    naming, parts = csv.ReadOptions(column_names=list(types)), [pa.schema(types.items()).empty_table()]
    with cursor.copy(f"COPY ({query}) TO STDOUT (FORMAT csv)") as copy:
        rows = iter(copy)
        while text := b"".join(islice(rows, ROWS_AT_A_TIME)):
            parts.append(csv.read_csv(pa.BufferReader(text), naming, parsing, conversion))
    table = pa.concat_tables(parts)
    del parts
    frame = table.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get, self_destruct=True, split_blocks=True)
    pa.default_memory_pool().release_unused()
    return frame
