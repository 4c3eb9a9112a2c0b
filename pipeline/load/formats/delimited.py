"""Text with a header and a separator, as people save it."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from firesift.pipeline.load.formats.hms import is_hms
from firesift.pipeline.load.formats.record_columns import FIELDS, known_names
from firesift.pipeline.load.formats.table import Hints, Table, UnknownContentError, plain_name
from firesift.pipeline.load.formats.values import DAY_AND_MONTH

HEAD_BYTES = 2**18
SAMPLE_BYTES = 2**25
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
SHAPE_COLUMNS = ("wkt", "geometry", "geom", "thegeom")
LONGEST_ROW_BYTES = 2**24
PART_BYTES = 2**26
HEADER_WORDS = {
    *SHAPE_COLUMNS,
    *map(plain_name, known_names(*FIELDS)),
    *("acqdate", "acqtime", "frp"),
    *("insignificant", "small", "medium", "large", "actual", "true", "called", "predicted", "dollars", "cost"),
    *("fips", "date", "mapdate", "geoid", "intptlat", "intptlong"),
}


class Text:
    """A stream, with its encoding and its first lines."""

    def __init__(self, raw: Any) -> None:
        self.stream = io.BufferedReader(raw, SAMPLE_BYTES)
        sample = self.stream.peek()
        found = chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS, prefer_superset=False)
        self.encoding = (found["encoding"] or "ascii").replace("ascii", "utf-8")
        self.head = sample[:HEAD_BYTES].decode(self.encoding, "replace")


def read_delimited(text: Text, source: str, hints: Hints) -> Iterator[Table]:
    """Detections come in parts, so that memory does not grow with the file. Any other table comes whole."""
    header, above, separator = _header(text.head, source, hints)
    names, first_line = [str(position) for position in range(len(header))], above + 1
    ragged: list[int] = []
    misfits: list[Any] = []

    def skip_if_empty(row: Any) -> str:
        if row.text.strip(f" \t{separator}") and not row.text.startswith("#"):
            misfits.append(row)
        ragged.append(row.number)
        return "skip"

    def as_table(batches: list[pa.RecordBatch], is_last: bool) -> Table:
        nonlocal first_line
        rows = pa.Table.from_batches(batches, reader.schema).to_pandas()
        rows.index = pd.RangeIndex(first_line, first_line + len(rows) + len(ragged)).difference(ragged)[: len(rows)]
        first_line = rows.index[-1] + 1 if len(rows) else first_line
        table = Table(source, _without_filler(rows, header, above + 1), hints, broken_lines=len(misfits))
        for row in misfits:
            problem = f"{row.actual_columns} fields where the header has {len(header)}"
            # An answer that ends in a broken line was cut short, and must not pass for a whole one.
            if not hints.is_fetched or (is_last and not (table.rows.index > row.number).any()):
                remedy = "If the file is cut short, fetch it again; otherwise mend or remove that line."
                table.fail(f"{problem}. {remedy}", row.number)
            table.set_aside.append((row.number, problem))
        misfits.clear()
        return table

    reader = pyarrow.csv.open_csv(
        text.stream,
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=LONGEST_ROW_BYTES, skip_rows=above, column_names=names, encoding=text.encoding
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=skip_if_empty
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    batches: list[pa.RecordBatch] = []
    can_be_parted = None
    for batch in reader:
        if can_be_parted and sum(each.nbytes for each in batches) >= PART_BYTES:
            yield as_table(batches, is_last=False)
            batches = []
        batches.append(batch)
        if can_be_parted is None:
            can_be_parted = _stands_alone(Table(source, batch[:1000].to_pandas().set_axis(header, axis=1), hints))
    yield as_table(batches, is_last=True)


def _header(head: str, source: str, hints: Hints) -> tuple[list[str], int, str]:
    """Its names, the number of lines above it, and its separator."""
    known = HEADER_WORDS | set(map(plain_name, hints.columns.values())) - {""}
    lines = [line[: csv.field_size_limit()] for line in head.splitlines()[:50]]
    candidates = [
        (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []), number, separator)
        for number, line in enumerate(lines)
        for separator in ",;\t|"
    ]
    header, above, separator = max(candidates, key=lambda found: len(known & set(map(plain_name, found[0]))))
    if not known & set(map(plain_name, header)):
        raise UnknownContentError(
            f"{source}: no header with known column names in {lines[0][:40]!r}. "
            "If it is a table, say which column is which, like --column latitude=YOURS."
        )
    return header, above, separator


def _stands_alone(start: Table) -> bool:
    """Whether these are detections whose dates need no later row to tell the day from the month."""
    is_in_doubt = not start.hints.date_order and any(map(DAY_AND_MONTH.match, start.text("acq_date").dropna()))
    return is_hms(start) or (start.has("acq_date") and not is_in_doubt)


def _without_filler(rows: pd.DataFrame, header: list[str], header_line: int) -> pd.DataFrame:
    """Without empty rows or the header, which files that were joined end to end repeat."""
    first = rows.iloc[:, 0].str.strip().str.lstrip("\ufeff")
    doubtful = rows[first.isin(["", header[0].strip()])].apply(lambda column: column.str.strip())
    is_header = (doubtful.iloc[:, -1] == header[-1].strip()) & (header[-1] != "")
    kept = ~rows.index.isin(doubtful.index[(doubtful == "").all(axis=1) | is_header].union([header_line]))
    # A column at a time, so that the text is never held twice.
    rows = pd.DataFrame({name: rows.pop(name).array[kept] for name in list(rows)}, rows.index[kept], copy=False)
    return rows.set_axis(header, axis=1)
