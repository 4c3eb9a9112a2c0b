"""Read a file of the user's rows, and write them back."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.export.delimited import FORMULA
from firesift.pipeline.export.formats import Rows, drafted, format_of
from firesift.pipeline.load.formats import files
from firesift.pipeline.load.formats.kinds import is_pixels
from firesift.pipeline.load.formats.table import Hints, Table
from firesift.pipeline.output import CONTROL_CODES

# More than a year of the whole country from every satellite.
MOST_ROWS = 5_000_000
ROWS_AT_A_TIME = 10_000
# Text that a spreadsheet or a GIS would show again just as it is written, were it a number.
WHOLE, DECIMAL = r"^(0|-?[1-9]\d{0,14})$", r"^-?(0|[1-9]\d{0,7})(\.\d{1,7})?$"


def read(path: Path, hints: Hints) -> list[Table]:
    tables: list[Table] = []
    for table in files.open_tables(path, hints):
        tables.append(table)
        if sum(len(each.rows) for each in tables) > MOST_ROWS:
            raise FiresiftError(f"{path}: more than {MOST_ROWS:,} rows. Split it, or use firesift load and score.")
    return [table for table in tables if is_pixels(table)] or tables


def own_rows(tables: list[Table]) -> pd.DataFrame:
    """End to end. Tables may have different columns, and one name twice."""
    frames = [table.rows.set_axis(pd.MultiIndex.from_tuples(_numbered(table.rows.columns)), axis=1) for table in tables]
    return pd.concat(frames, ignore_index=True).droplevel(1, axis=1)


def _numbered(names: Iterable[str]) -> list[tuple[str, int]]:
    """Each with how many times it has come before."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        numbered.append((name, seen[name]))
        seen[name] += 1
    return numbered


def write(rows: pd.DataFrame, positions: pd.DataFrame, name: str, path: Path, verbatim: int) -> None:
    """The whole file or nothing. `verbatim` is as for write_csv."""
    form = format_of(path)
    with drafted(path) as draft:
        if not form.write:
            with draft.open("wb") as out:
                write_csv(rows, out, verbatim)
            return
        columns = [_typed(column) for _, column in rows.items()]
        names = list(map(str, rows.columns))
        if form.holds_shapes:
            points = shapely.points(positions.longitude, positions.latitude)
            points[positions.latitude.isna().to_numpy()] = None
            columns.append(pa.array(shapely.to_wkb(points), pa.binary()))
            names = _distinct([*names, "geometry"])
        table = pa.table(columns, names)
        batches = iter(table.to_batches(ROWS_AT_A_TIME))
        form.write(Rows(name, table.schema, batches, "Point" if form.holds_shapes else None, "cluster_id"), draft)


def write_csv(rows: pd.DataFrame, out: BinaryIO, verbatim: int) -> None:
    """The first `verbatim` columns were CSV already, and go back as they came. No other text can become a formula."""

    def inert(values: pd.Series) -> pd.Series:
        if values.dtype.kind != "O":
            return values
        text = values.astype("str")
        return text.mask(text.str.match(FORMULA), "'" + text)

    def shown(values: pd.Series) -> pd.Series:
        is_text = out.isatty() and values.dtype.kind == "O"
        return values.astype("str").str.replace(CONTROL_CODES, " ", regex=True) if is_text else values

    columns = [shown(column if place < verbatim else inert(column)) for place, (_, column) in enumerate(rows.items())]
    names = pd.Series(rows.columns, dtype="str")
    header = shown(pd.concat([names[:verbatim], inert(names[verbatim:])])).tolist()
    pd.concat(columns, axis=1).to_csv(out, header=header, index=False, lineterminator="\n")


def _distinct(names: list[str]) -> list[str]:
    """A layer's columns need names, and no two the same but for their case."""
    names = [name or "unnamed" for name in names]
    times = (times for _, times in _numbered(name.lower() for name in names))
    return [f"{name}_{before + 1}" if before else name for name, before in zip(names, times, strict=True)]


def _typed(column: pd.Series) -> pa.Array:
    if column.dtype == "float32":
        return pa.array(column).cast(pa.string()).cast(pa.float64())
    if column.dtype.kind != "O":
        return pa.array(column)
    text = pa.array(column.astype("str").replace("", None), pa.large_string()).cast(pa.string())
    for pattern, kind in ((WHOLE, pa.int64()), (DECIMAL, pa.float64())):
        if pc.all(pc.match_substring_regex(text, pattern)).as_py():
            return text.cast(kind)
    return text
