"""Print a query's result for a person or for a program."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TextIO

import psycopg
from psycopg.types.string import TextLoader

from firesift.pipeline.database.connection import Connection, connect

ROWS_ON_A_TERMINAL = 1000
NUMERIC = {"int2", "int4", "int8", "float4", "float8", "numeric"}
# Spreadsheets run a cell that starts like this, unless it is just a number.
FORMULA = re.compile(r"[=@\t\r]|[-+](?![\d.,]+(e[-+]?\d+)?$)")
Row = Sequence[str | None]


def print_result(url: str, query: str, out: TextIO, as_table: bool | None = None) -> None:
    """By default, a table on a terminal and CSV anywhere else."""
    show = _as_table if (out.isatty() if as_table is None else as_table) else _as_csv
    with connect(url) as connection:
        # Values are printed as PostgreSQL writes them.
        for kind in connection.adapters.types:
            for oid in (kind.oid, kind.array_oid):
                connection.adapters.register_loader(oid, TextLoader)
        with _results(connection, query) as cursor:
            if cursor.description:
                show(cursor.description, chain.from_iterable(iter(lambda: cursor.fetchmany(20_000), [])), out)


@contextmanager
def _results(connection: Connection, query: str) -> Iterator[psycopg.Cursor[Any]]:
    """A single SELECT streams through a cursor on the server. Anything else runs as it is."""
    with connection.transaction(), connection.cursor("result") as streaming:
        try:
            with connection.transaction():
                streaming.execute(query.encode())
        except (psycopg.errors.SyntaxError, psycopg.errors.FeatureNotSupported):
            pass
        else:
            yield streaming
            return
    cursor = connection.execute(query.encode())
    while cursor.nextset():
        pass
    yield cursor


def _as_csv(columns: list[psycopg.Column], rows: Iterable[Row], out: TextIO) -> None:
    texts = [position for position, column in enumerate(columns) if column.type_display not in NUMERIC]

    def inert(row: Row) -> Row:
        for position in texts:
            if (value := row[position]) and value[0] in "=@+-\t\r" and FORMULA.match(value):
                row = [*row[:position], f"'{value}", *row[position + 1 :]]
        return row

    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(column.name for column in columns)
    writer.writerows(map(inert, rows))


def _as_table(columns: list[psycopg.Column], rows: Iterator[Row], out: TextIO) -> None:
    from rich import box, console, table, text

    shown = table.Table(box=box.SIMPLE_HEAD)
    for column in columns:
        shown.add_column(text.Text(column.name), justify="right" if column.type_display in NUMERIC else "left")
    for row in islice(rows, ROWS_ON_A_TERMINAL):
        shown.add_row(*(text.Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", value or "")) for value in row))
    if left := sum(1 for _ in rows):
        shown.caption = f"{left:,} more rows: pipe the command to get them all"
    console.Console(file=out, width=None if out.isatty() else 200).print(shown)
