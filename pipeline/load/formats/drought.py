"""Drought by county and week, as the US Drought Monitor gives it."""

import pandas as pd

from firesift.pipeline.load.formats import values
from firesift.pipeline.load.formats.table import Table

KEYS = {"fips": ("fips", "county_fips", "fips_code", "geoid"), "date": ("date", "day", "MapDate", "ValidStart", "week")}
CLASSES = {f"d{level}_pct": (f"d{level}_pct", f"d{level}_percent", f"d{level}") for level in range(5)}
# Five rounded shares can add up to a little more than the whole.
WHOLE_PCT, ROUNDING_PCT = 100, 2.5
CUMULATIVE_FORMAT = "1"


def is_drought(table: Table) -> bool:
    return sum(table.has(*names) for names in CLASSES.values()) > 1


def read_drought(table: Table) -> pd.DataFrame:
    table.require("tables of drought", KEYS | CLASSES)
    rows = pd.DataFrame({"fips": values.digit_codes(table, KEYS["fips"], 5), "day": values.days(table, *KEYS["date"])})
    table.refuse(rows.fips < "01001", table.text(*KEYS["fips"]), "A county's code begins with that of its state.")
    shares = pd.DataFrame({name: _share(table, names) for name, names in CLASSES.items()})
    if _is_cumulative(table, shares):
        shares -= shares.shift(-1, axis=1, fill_value=0)
    total = shares.sum(axis=1).rename("the sum of the classes")
    table.refuse(total > WHOLE_PCT + ROUNDING_PCT, total, "That is more than the whole county. Correct it.")
    rows = rows.join(shares.round(2).astype("float32"))
    problem = "An earlier row gives this county other shares on this date. Keep one."
    return values.once_each(table, rows, ["fips", "day"], rows.fips, problem)


def _share(table: Table, names: tuple[str, ...]) -> pd.Series:
    text = table.text(*names)
    share = values.as_numbers(table, text.str.rstrip("% ")).fillna(0)
    table.refuse(~share.between(0, WHOLE_PCT), text, "It must be a percentage of the county's area. Correct it.")
    return share


def _is_cumulative(table: Table, shares: pd.DataFrame) -> bool:
    """The Monitor's usual download counts in each class all the worse ones."""
    if (shares.diff(axis=1) > 0).any(axis=None):
        return False
    total = shares.sum(axis=1) + values.numbers(table, "None").fillna(0)
    return bool((table.text("StatisticFormatID") == CUMULATIVE_FORMAT).any() or total.max() > WHOLE_PCT + ROUNDING_PCT)
