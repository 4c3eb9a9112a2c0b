"""Ecoregions and states."""

import pandas as pd

from firesift.pipeline.load.formats.shapes import encoded, polygons
from firesift.pipeline.load.formats.table import Table

COLUMNS = {
    "ecoregions": {"name": ("US_L3NAME", "NA_L3NAME", "name"), "code": ("US_L3CODE",), "level1_name": ("NA_L1NAME",)},
    "states": {
        "name": ("STATE_NAME", "name", "state"),
        "code": ("STUSPS", "STATE_ABBR", "STATE_CODE", "postal", "STATEFP", "id"),
    },
}
SOME_STATES = {"california", "oregon", "texas", "montana", "florida", "new york"}


def kind_of_region(table: Table) -> str | None:
    if table.has("US_L3NAME", "NA_L3NAME"):
        return "ecoregions"
    names = set(table.text(*COLUMNS["states"]["name"]).str.lower())
    return "states" if table.has("STUSPS", "STATE_ABBR") or len(SOME_STATES & names) > 1 else None


def read_regions(table: Table, kind: str) -> pd.DataFrame:
    columns = COLUMNS[kind]
    table.require(kind, {"name": columns["name"]})
    rows = pd.DataFrame({name: table.text(*names) for name, names in columns.items()})
    if kind == "states":
        rows["name"] = rows.name.str.title().str.replace(" Of ", " of ").str.replace(" The ", " the ")
    return rows.assign(geom=encoded(polygons(table))).dropna(subset=["name", "geom"])
