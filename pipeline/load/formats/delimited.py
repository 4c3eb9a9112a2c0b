"""Text with a header and a separator, as people save it."""

import codecs
import csv
import io
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats.table import Hints, Table, plain_name

HEAD_BYTES = 2**18
SHAPE_COLUMNS = ("wkt", "geometry", "geom", "thegeom")
LONGEST_ROW_BYTES = 2**24
HEADER_WORDS = {
    *SHAPE_COLUMNS,
    *("latitude", "longitude", "lat", "lon", "x", "y", "acqdate", "acqtime", "frp", "incidentname", "irwinid"),
    *("insignificant", "small", "medium", "large", "actual", "true", "called", "predicted", "dollars", "cost"),
}


class NoHeaderError(FiresiftError):
    pass


def head(stream: io.BufferedReader) -> str:
    return stream.peek()[:HEAD_BYTES].decode("utf-8-sig", "replace")


def read_delimited(stream: io.BufferedReader, source: str, hints: Hints) -> Table:
    known = HEADER_WORDS | set(map(plain_name, hints.columns.values()))
    lines = [line[: csv.field_size_limit()] for line in head(stream).splitlines()[:50]]
    candidates = [
        (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []), number, separator)
        for number, line in enumerate(lines)
        for separator in ",;\t|"
    ]
    header, above, separator = max(candidates, key=lambda found: len(known & set(map(plain_name, found[0]))))
    if not known & set(map(plain_name, header)):
        raise NoHeaderError(
            f"{source}: no header with known column names in {lines[0][:40]!r}. "
            "Save it as UTF-8 CSV, and name unusual columns with --column."
        )
    ragged: list[Any] = []

    def note(row: Any) -> str:
        ragged.append(row)
        return "skip"

    names = [str(position) for position in range(len(header))]
    rows = pyarrow.csv.read_csv(
        codecs.EncodedFile(stream, "utf-8", "utf-8-sig", "replace"),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=LONGEST_ROW_BYTES, skip_rows=above, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=note
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    ).to_pandas()
    for row in ragged:
        if row.text.strip(f" \t{separator}") and not row.text.startswith("#"):
            raise FiresiftError(
                f"{source}, line {row.number}: {row.actual_columns} fields where the header has {len(header)}. "
                "If the file is cut short, fetch it again; otherwise mend or remove that line."
            )
    numbers = pd.RangeIndex(above + 1, above + 1 + len(rows) + len(ragged))
    rows.index = numbers.difference([row.number for row in ragged])
    # Files joined end to end repeat their header.
    first = rows["0"].str.strip().str.lstrip("\ufeff")
    doubtful = rows[first.isin(["", header[0].strip()])].apply(lambda column: column.str.strip())
    filler = (doubtful == "").all(axis=1) | (doubtful[names[-1]] == rows[names[-1]].iloc[0].strip()) & (
        header[-1] != ""
    )
    kept = ~rows.index.isin(doubtful.index[filler].union(rows.index[:1]))
    # A column at a time, so that the text is never held twice.
    rows = pd.DataFrame({name: rows.pop(name).array[kept] for name in names}, rows.index[kept], copy=False)
    return Table(source, rows.set_axis(header, axis=1), hints)
