"""Print a query's result for a person or for a program."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TextIO

import psycopg

from firesift.pipeline.database.connection import Connection, connect
from firesift.pipeline.export.delimited import NUMERIC, Row, read_as_text, write_csv
from firesift.pipeline.output import printable

ROWS_ON_A_TERMINAL = 1000


def print_result(url: str, query: str, out: TextIO, as_table: bool | None = None) -> None:
    """By default, a table on a terminal and CSV anywhere else."""
    show = _as_table if (out.isatty() if as_table is None else as_table) else write_csv
    with connect(url) as connection:
        read_as_text(connection)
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


def _as_table(columns: list[psycopg.Column], rows: Iterator[Row], out: TextIO) -> None:
    from rich import box, console, table, text

    shown = table.Table(box=box.SIMPLE_HEAD)
    for column in columns:
        shown.add_column(
            text.Text(printable(column.name)), justify="right" if column.type_display in NUMERIC else "left"
        )
    for row in islice(rows, ROWS_ON_A_TERMINAL):
        shown.add_row(*(text.Text(printable(value or "")) for value in row))
    if left := sum(1 for _ in rows):
        shown.caption = f"{left:,} more rows: pipe the command to get them all"
    console.Console(file=out, width=None if sys.stdout.isatty() else 200).print(shown)
