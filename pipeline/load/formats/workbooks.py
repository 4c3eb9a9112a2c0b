"""A spreadsheet's sheets, each read as the text that it would be saved as."""

import csv
import io
from collections.abc import Iterator
from functools import partial

from python_calamine import CalamineWorkbook, load_workbook

from firesift.pipeline.load.formats.delimited import Text, read_delimited
from firesift.pipeline.load.formats.table import Hints, Layers, Table, UnknownContentError

NOTES_COLUMNS = 2


def sheets(content: bytes, source: str, hints: Hints) -> Layers:
    workbook = load_workbook(io.BytesIO(content))
    return {name: partial(_read, workbook, name, f"{source} ({name})", hints) for name in workbook.sheet_names}


def _read(workbook: CalamineWorkbook, name: str, source: str, hints: Hints) -> Iterator[Table]:
    """A sheet of notes has no table. A wider one without a header may be data, so it is an error."""
    sheet, text = workbook.get_sheet_by_name(name, load_merged_cells=False), io.StringIO()
    csv.writer(text).writerows(map(_as_shown, row) for row in sheet.to_python(skip_empty_area=False))
    try:
        yield from read_delimited(Text(io.BytesIO(f"{text.getvalue()}\n".encode("utf-8-sig"))), source, hints)
    except UnknownContentError:
        if sheet.width > NOTES_COLUMNS:
            raise


def _as_shown(cell: object) -> object:
    """Text can come with line breaks around it. Whole numbers come as floats, and the fire 123 is not 123.0."""
    if isinstance(cell, str):
        return cell.strip()
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
