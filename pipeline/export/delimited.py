"""CSV that a spreadsheet can open, and a terminal show, safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import TextIO

import psycopg
from psycopg.abc import AdaptContext
from psycopg.types.string import TextLoader

from firesift.pipeline.output import without_control_codes

ROWS_AT_A_TIME = 10_000
NUMERIC = {"int2", "int4", "int8", "float4", "float8", "numeric"}
# Spreadsheets run a cell that starts like this, unless it is just a number.
FORMULA = re.compile(r"[=@\t\r]|[-+](?![\d.,]+(e[-+]?\d+)?$)")
Row = Sequence[str | None]


def read_as_text(reader: AdaptContext) -> None:
    """Values are to come as PostgreSQL writes them."""
    for kind in reader.adapters.types:
        for oid in (kind.oid, kind.array_oid):
            reader.adapters.register_loader(oid, TextLoader)


def write_csv(columns: list[psycopg.Column], rows: Iterable[Row], out: TextIO) -> None:
    texts = [position for position, column in enumerate(columns) if column.type_display not in NUMERIC]

    def inert(row: Row) -> Row:
        for position in texts:
            if (value := row[position]) and value[0] in "=@+-\t\r" and FORMULA.match(value):
                row = [*row[:position], f"'{value}", *row[position + 1 :]]
        return row

    lines = chain([[column.name for column in columns]], map(inert, rows))
    while batch := list(islice(lines, ROWS_AT_A_TIME)):
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(batch)
        out.write(without_control_codes(text.getvalue()))
