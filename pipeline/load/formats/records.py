"""Official fire records and regions. A format is a set of column names, not a class."""

import hashlib

import numpy as np
import pandas as pd

from firesift.pipeline.load.formats import values
from firesift.pipeline.load.formats.shapes import encoded, points, polygons
from firesift.pipeline.load.formats.table import Table

# WFIGS first, then NIFC's History, MTBS, CAL FIRE and GeoMAC. Shapefiles cut names to ten characters.
COLUMNS = {
    "fire_id": (
        "fire_id", "UniqueFireIdentifier", "UniqueFire", "UNQE_FIRE_ID", "UNQE_FIRE_", "Event_ID", "IncidentID"
    ),
    "irwin_id": ("IrwinID",),
    "name": ("IncidentName", "IncidentNa", "INCIDENT", "Incid_Name", "FIRE_NAME", "name"),
    "land_owner": ("land_owner", "POOLandownerCategory"),
    "type": ("IncidentTypeCategory", "IncidentTy", "FeatureCategory", "FEATURE_CA", "Incid_Type", "type"),
    "year": ("year", "FIRE_YEAR_INT", "FIRE_YEAR"),
    "discovered_at": (
        "discovered_at", "FireDiscoveryDateTime", "FireDiscov", "FireDiscoveryDate", "Ig_Date", "ALARM_DATE",
        "StartDate",
    ),
    "contained_at": ("contained_at", "ContainmentDateTime", "CONT_DATE"),
    "out_at": ("out_at", "FireOutDateTime", "EndDate"),
    "mapped_at": (
        "mapped_at", "PolygonDateTime", "PolygonDat", "PerimeterDateTime", "PERDATTIME", "DateCurrent", "DateCurren",
        "DATE_CUR", "CreateDate",
    ),
    "modified_at": ("modified_at", "ModifiedOnDateTime_dt", "ModifiedOnDateTime", "ModifiedOn"),
    "acres": ("acres", "IncidentSize", "GISAcres", "BurnBndAc", "area_acres", "DailyAcres"),
}  # fmt: skip
REGION_COLUMNS = {
    "ecoregions": {"name": ("US_L3NAME", "NA_L3NAME", "name"), "code": ("US_L3CODE",), "level1_name": ("NA_L1NAME",)},
    "states": {"name": ("STATE_NAME", "name"), "code": ("STUSPS", "STATE_ABBR", "STATEFP", "id")},
}


def read_perimeters(table: Table) -> pd.DataFrame:
    rows = _fires(table, polygons(table))
    return rows.assign(is_final=_mentions(table, "final")).loc[rows.index]


def read_incidents(table: Table) -> pd.DataFrame:
    return _fires(table, points(table, "incident points"))


def read_regions(table: Table, kind: str) -> pd.DataFrame:
    columns = REGION_COLUMNS[kind]
    table.require(kind, {"name": columns["name"]})
    rows = pd.DataFrame({name: table.text(*names) for name, names in columns.items()})
    return rows.assign(geom=encoded(polygons(table))).dropna(subset=["name", "geom"])


def _mentions(table: Table, pattern: str) -> pd.Series:
    """Whether any of the type columns matches. They can disagree."""
    found = pd.Series(False, table.rows.index)
    for column in table.columns(*COLUMNS["type"]):
        found |= column.str.lower().str.contains(pattern)
    return found


def _type(table: Table) -> pd.Series:
    """Two letters other than these mark a false alarm, a vehicle fire or the like. Missing where no column says."""
    is_other = _mentions(table, "^[a-z]{2}$") & ~_mentions(table, "^(?:wf|cx|rx)$")
    is_other |= _mentions(table, "false alarm")
    types = {"other": is_other, "prescribed": _mentions(table, "^rx$|prescribed"), "wildfire": _mentions(table, ".")}
    return pd.Series(np.select(list(types.values()), list(types), ""), table.rows.index, "str").replace("", None)


def _moments(table: Table, name: str) -> pd.Series:
    """Agencies write 1899 or 9999 for an unknown date."""
    moments = values.moments(table, *COLUMNS[name])
    return moments.where(_is_year(moments.dt.year) & (moments.dt.year > 1900))


def _is_year(year: pd.Series) -> pd.Series:
    return year.between(1800, pd.Timestamp.now("UTC").year + 1)


def _fires(table: Table, shapes: pd.Series) -> pd.DataFrame:
    """Wildfires and prescribed burns that have a shape and a year, and the word that a record is neither."""
    rows = pd.DataFrame({name: table.text(*COLUMNS[name]) for name in ("fire_id", "irwin_id", "name", "land_owner")})
    for name in ("discovered_at", "contained_at", "out_at", "modified_at", "mapped_at"):
        rows[name] = _moments(table, name)
    rows["tells_containment"], rows["tells_out"] = (table.has(*COLUMNS[name]) for name in ("contained_at", "out_at"))
    rows["irwin_id"] = rows.irwin_id.str.strip("{}").str.upper().where(lambda ids: ids.str.contains("[1-9A-F]"))
    rows["type"] = _type(table)
    # A size that nobody has filled in is often 0.
    sizes = [values.as_numbers(table, text) for text in table.columns(*COLUMNS["acres"])]
    rows["acres"] = acres = table.first([size.mask(size == 0) for size in sizes], "float64", "acres")
    table.refuse((acres < 0) | (acres > 2e7), acres, "That is no fire's size in acres. Correct it.")
    rows["geom"] = encoded(shapes)

    year = pd.Series(np.nan, rows.index)
    for candidate in (
        rows.discovered_at.dt.year,
        values.numbers(table, *COLUMNS["year"]),
        rows.fire_id.str.extract(r"^(\d{4})-", expand=False).astype("float64"),
        rows.mapped_at.dt.year,
        pd.Series(table.hints.year, rows.index, "float64"),
    ):
        year = year.fillna(candidate.where(_is_year(candidate)))
    if len(year) and year.isna().all():
        table.fail("no date or year was found among its columns. Give the fires' year with --year.")
    rows["year"] = year.astype("Int64")

    is_other = rows.type == "other"
    table.leave_out(is_other, "neither a wildfire nor a prescribed burn")
    for column, name in (("geom", "shape"), ("year", "year")):
        table.leave_out(~is_other & rows[column].isna(), f"no {name}")
    rows.loc[is_other, "geom"] = None
    rows = rows[np.where(is_other, rows.fire_id.notna() | rows.irwin_id.notna(), rows.year.notna() & rows.geom.notna())]
    # Some agencies number their fires afresh each year, so an id that does not show the year gets it.
    dated = rows.fire_id.str.contains(r"(?:18|19|20)\d\d") & (rows.fire_id.str.len() > 8)
    prefix = rows.year.astype("str") + "-"
    rows["fire_id"] = rows.fire_id.where(dated, prefix + rows.fire_id).fillna(rows.irwin_id)
    unnamed = rows.geom[rows.fire_id.isna()].dropna()
    digests = pd.Series([hashlib.sha256(wkb.encode()).hexdigest()[:12] for wkb in unnamed], unnamed.index, "str")
    return rows.assign(fire_id=rows.fire_id.fillna(prefix + digests)).dropna(subset="fire_id")
