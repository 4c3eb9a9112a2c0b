"""A cost matrix: a square with the true classes down and the calls across, or one cost to a row."""

import pandas as pd

from firesift.models.forecast.policies import CLASSES
from firesift.pipeline.load.formats import values
from firesift.pipeline.load.formats.table import Table, plain_name

LONG = {"actual": ("actual", "true"), "called": ("called", "predicted"), "dollars": ("dollars", "cost")}
SHAPE = f"A cost matrix has a row and a column for each of {', '.join(CLASSES)}."
NUMBERS = {name: place for place, name in enumerate(CLASSES)} | {str(place): place for place in range(len(CLASSES))}


def is_costs(table: Table) -> bool:
    return sum(map(table.has, CLASSES)) > 1 or all(table.has(*names) for names in LONG.values())


def read_costs(table: Table) -> pd.DataFrame:
    """Sixteen rows of actual, called and dollars."""
    if all(table.has(*names) for names in LONG.values()):
        cells = pd.DataFrame({name: table.text(*names) for name, names in LONG.items()})
    else:
        cells = _unfolded(table)
    for side in ("actual", "called"):
        classes = cells[side].str.lower().map(NUMBERS)
        table.refuse(classes.isna(), cells[side].rename("the class"), SHAPE)
        cells[side] = classes.astype(int)
    if len(cells) != len(CLASSES) ** 2 or cells.duplicated(["actual", "called"]).any():
        table.fail(f"there are {len(cells)} costs, or some twice. {SHAPE}")
    # Read as one column, a million settles what the commas of the smaller figures mean.
    text = cells.dollars.str.replace(r"(?i)US\$|USD|\$", "", regex=True).str.strip().rename("a cost")
    text = text.mask((text.isna() | (text == "-")) & (cells.actual == cells.called), "0")
    table.refuse(text.isna(), text, "Every mistake needs a cost.")
    dollars = values.as_numbers(table, text.str.replace(r"^\((.+)\)$", r"-\1", regex=True))
    table.refuse(dollars < 0, text, "A cost cannot be negative. Correct it.")
    if not dollars.any():
        table.fail("every cost is zero. Give the mistakes their costs.")
    return cells.assign(dollars=dollars)


def _unfolded(table: Table) -> pd.DataFrame:
    others = [name for name in table.rows.columns if plain_name(name) not in CLASSES]
    named = (text for name in others for text in table.columns(name) if text.str.lower().isin(CLASSES).any())
    if (labels := next(named, None)) is None or not all(len(table.columns(name)) == 1 for name in CLASSES):
        table.fail(f"a class is missing or repeated. {SHAPE} Name the rows in the first column.")
    for name in others:
        if plain_name(name) not in ("", "total", "unnamed0") and table.text(name).str.fullmatch(r"[$\d., ]+").all():
            table.fail(f"the column {str(name)[:60]} is no class. {SHAPE}")
    is_transposed = plain_name(labels.name).startswith((*LONG["called"], "call", "response"))
    down, across = ("called", "actual") if is_transposed else ("actual", "called")
    rows = labels.str.lower() != "total"
    return pd.concat(pd.DataFrame({down: labels, across: name, "dollars": table.text(name)})[rows] for name in CLASSES)
