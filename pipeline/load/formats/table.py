"""A file's rows, with columns found by any of their known names and errors that point to the row."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, TypeVar

import numpy as np
import pandas as pd

from firesift.pipeline.errors import FiresiftError

BLANKS = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "null", "NULL", "None", "<Null>", "-"]
Read = TypeVar("Read")


@dataclass(frozen=True)
class Hints:
    """What the user says about files that do not say it themselves."""

    kind: str | None = None
    date_order: str | None = None
    year: int | None = None
    crs: str | None = None
    legend: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    layer: str | None = None
    fire_type: str | None = None
    is_fetched: bool = False
    """A bad row refuses a file, which its owner can mend. Nobody can mend a fetch, so there it is set aside."""


def plain_name(column: object) -> str:
    """A column's name without case, punctuation, WFIGS's prefixes, or the type that a dBASE header adds (,N,19,11)."""
    name = re.sub(r"^(attr|poly|irwin)_(?!id$)|,[cndlf](,\d+)*$", "", str(column).strip().lower())
    return re.sub(r"[^a-z0-9]", "", name)


class UnknownContentError(FiresiftError):
    """Nothing tells what a table holds. Among several layers, such a one is passed over."""


class BadRowsError(FiresiftError):
    """Its message is about the first row that breaks a rule."""

    def __init__(self, message: str, reasons: pd.Series) -> None:
        super().__init__(message)
        self.reasons = reasons
        """What is wrong with each of them, by its number."""


@dataclass
class Table:
    source: str
    rows: pd.DataFrame
    """Indexed by the number that the user would look for: a line of text, or a feature's position."""
    hints: Hints
    unit: str = "line"
    shapes: pd.Series | None = None
    """Shapely geometries in degrees, indexed like the rows."""
    set_aside: list[tuple[int, str]] = field(default_factory=list)
    """The number of each row that was left out, with the reason."""
    broken_lines: int = 0
    """How many of those could not even be read as rows."""
    is_plain_text: bool = False
    """Whether it is delimited text, and no sheet, layer or frame."""
    is_last: bool = True
    """Whether no other part of its file follows."""
    notes: list[str] = field(default_factory=list)
    """What the reader chose or assumed, for the user to check."""

    def has(self, *names: str) -> bool:
        return bool(self._positions(names))

    def has_shapes(self) -> bool:
        return self.shapes is not None and bool(self.shapes.notna().any())

    def columns(self, *names: str) -> list[pd.Series]:
        """Every column that goes by one of these names, in their order, as trimmed text with blanks missing."""
        return [as_text(self.rows.iloc[:, position]) for position in self._positions(names)]

    def text(self, *names: str) -> pd.Series:
        return self.first(self.columns(*names), "str", names[0])

    def first(self, columns: list[pd.Series], dtype: str, name: str) -> pd.Series:
        """Each row's first value among the columns."""
        merged = columns[0] if columns else pd.Series(None, self.rows.index, dtype, name)
        for column in columns[1:]:
            merged = merged.fillna(column)
        return merged

    def require(self, kind: str, needed: dict[str, tuple[str, ...]]) -> None:
        if missing := [name for name, names in needed.items() if not self.has(*names)]:
            self.fail(
                f"there is no column {', '.join(missing)}, which {kind} need. "
                f"Add it, or name it with --column {missing[0]}=YOURS."
            )

    def only(self, wanted: Any) -> "Table":
        """Some of the rows. What is set aside from them is set aside from this table."""
        if np.all(wanted):
            return self
        return replace(self, rows=self.rows[wanted], shapes=None if self.shapes is None else self.shapes[wanted])

    def refuse(self, bad: Any, values: pd.Series, problem: str, reason: str | None = None) -> None:
        """Stop if any row is bad. Where such rows are set aside instead, their values say why, or the reason does."""
        if np.any(bad):
            shown = values[np.asarray(bad, bool)].astype("str").str[:60].fillna("blank")
            found = f"{values.name} is " + shown
            message = f"{self.source}, {self.unit} {found.index[0]}: {found.iloc[0]}. {problem}"
            raise BadRowsError(message, pd.Series(reason, found.index) if reason else found)

    def leave_out(self, unusable: pd.Series, reason: str) -> None:
        self.set_aside += [(row, reason) for row in unusable.index[unusable]]

    def fail(self, problem: str, row: int | None = None) -> NoReturn:
        place = self.source if row is None else f"{self.source}, {self.unit} {row}"
        raise FiresiftError(f"{place}: {problem}")

    def _positions(self, names: tuple[str, ...]) -> list[int]:
        renamed = {plain_name(theirs): plain_name(ours) for ours, theirs in self.hints.columns.items() if theirs}
        present = [renamed.get(name, name) for name in map(plain_name, self.rows.columns)]
        wanted = dict.fromkeys(map(plain_name, names))
        return [position for name in wanted for position, column in enumerate(present) if column == name]


# A file's sheets, layers or packed files by name, each with the function that reads it.
Layers = dict[str, Callable[[], Iterable[Table]]]


def as_text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip()
    if column.dtype.kind == "f":
        text = text.str.removesuffix(".0")
    return text.mask(text.isin(BLANKS))


def read_good_rows(reader: Callable[[Table], Read], table: Table) -> Read:
    """Of a fetch, the rows that the reader refuses are set aside and it reads again, as long as any row is left."""
    while True:
        listed = len(table.set_aside)
        try:
            return reader(table)
        except BadRowsError as error:
            is_good = ~table.rows.index.isin(error.reasons.index)
            if not table.hints.is_fetched or not is_good.any():
                raise
            table.set_aside[listed:] = error.reasons.items()
            table = table.only(is_good)
