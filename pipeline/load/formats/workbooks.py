"""A spreadsheet's sheets, each read as the text that it would be saved as."""

import csv
import io
from typing import IO

from python_calamine import CalamineError, load_workbook

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats.delimited import HEAD_BYTES, NoHeaderError, read_delimited
from firesift.pipeline.load.formats.table import Hints, Table

NOTES_COLUMNS = 2


def read_sheets(file: IO[bytes], source: str, hints: Hints) -> list[Table]:
    """A sheet of notes is passed over. A wider one without a header may be data, so it is an error."""
    tables: list[Table] = []
    try:
        workbook = load_workbook(file)
        for name in workbook.sheet_names:
            sheet, text = workbook.get_sheet_by_name(name, load_merged_cells=False), io.StringIO()
            csv.writer(text).writerows(map(_as_shown, row) for row in sheet.to_python(skip_empty_area=False))
            saved: io.BufferedReader = io.BufferedReader(io.BytesIO(f"{text.getvalue()}\n".encode()), HEAD_BYTES)
            try:
                tables += read_delimited(saved, f"{source} ({name})", hints)
            except NoHeaderError:
                if sheet.width > NOTES_COLUMNS:
                    raise
    except CalamineError as error:
        raise ValueError(error) from error
    if not tables:
        raise FiresiftError(f"{source}: no sheet has known column names. Name unusual columns with --column.")
    return tables


def _as_shown(cell: object) -> object:
    """Text can come with line breaks around it. Whole numbers come as floats, and the fire 123 is not 123.0."""
    if isinstance(cell, str):
        return cell.strip()
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
