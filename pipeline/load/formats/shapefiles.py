"""A shapefile cuts names to ten characters. WFIGS's columns get theirs back."""

import re
from collections.abc import Iterable

import pandas as pd

LETTERS = 10
FIRST_OF_THEIR_STEM = [
    *("poly_IncidentName", "poly_FeatureCategory", "poly_GISAcres", "poly_CreateDate", "poly_DateCurrent"),
    *("poly_PolygonDateTime", "poly_IRWINID", "attr_ContainmentDateTime", "attr_FireOutDateTime", "attr_IrwinID"),
    *("attr_POOLandownerCategory", "attr_UniqueFireIdentifier"),
    *("irwin_ContainmentDateTime", "irwin_IrwinID", "irwin_UniqueFireIdentifier"),
]
# Names with one stem are numbered, and the numbers shift with each edition. So these are told by their values.
TOLD_BY_VALUES = [
    (r"(attr|irwin)_Fi", r"\d{4}[-/]\d\d[-/]\d\d.*|1\d{12}(\.0)?", ["FireDiscoveryDateTime", "FireOutDateTime"]),
    (r"(attr|irwin)_In", r"WF|RX|CX", ["IncidentTypeCategory"]),
]


def with_cuts(names: Iterable[str]) -> list[str]:
    """Each whole, and as a shapefile cuts it."""
    return [name[:letters] for name in names for letters in (None, LETTERS)]


def with_whole_names(rows: pd.DataFrame) -> pd.DataFrame:
    whole = {name[:LETTERS].lower(): name for name in FIRST_OF_THEIR_STEM}
    names = {name: whole.get(name.lower()) for name in rows if len(name) == LETTERS}
    for stem, spelling, meanings in TOLD_BY_VALUES:
        family = [name for name, known in names.items() if not known and re.match(stem, name, re.IGNORECASE)]
        fitting = [name for name in family if rows[name].dropna().astype("str").str.fullmatch(spelling).mean() > 0.5]
        names |= dict(zip(fitting, meanings, strict=False))
    return rows.rename(columns={cut: name for cut, name in names.items() if name})
