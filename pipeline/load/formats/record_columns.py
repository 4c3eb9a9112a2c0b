"""Which of a table's columns tell a fire's id, name, dates, size and place. An agency's format is a set of names."""

import re
from dataclasses import dataclass

import pandas as pd

from firesift.pipeline.load.formats import shapefiles
from firesift.pipeline.load.formats.table import Table, as_text, plain_name

ROWS_JUDGED = 200
DATE = r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/. ]\w{1,9}[-/. ]\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4}).*"
# As a spreadsheet, a Julian day, 20240725 or ArcGIS's milliseconds have it.
DATE_OR_COUNT = rf"{DATE}|([1-6]\d{{4}}|24\d{{5}}|(19|20)\d{{6}}|-?\d{{10,14}})(\.\d+)?"
NUMBER = r"[-+]?[\d., ]+(e[-+]?\d+)?"
HECTARES = r"hectare|(area|size|burn(ed|t)?|total|gis|^)ha$"


@dataclass(frozen=True)
class Field:
    names: tuple[str, ...]
    """Each row takes its value from the first of these that has one."""
    words: str | None = None
    """Failing those, a column will do whose plain name has this pattern and not `unless`, if it is the only one."""
    unless: str = "^$"
    values: str = ".*"
    """What most values must look like in a column that is known only by its words, or by a name cut short."""


# WFIGS's names come first. The others are of NIFC's History, MTBS, GeoMAC, the Forest Service, FPA-FOD, ICS-209-PLUS,
# the National Park Service, CAL FIRE and state foresters.
NOT_A_FACT = r"^est|expect|plan|project|approv|doy|year"
FIELDS = {
    "fire_id": Field(
        ("fire_id", "UniqueFireIdentifier", "UNQE_FIRE_ID", "Event_ID", "IncidentID", "UNIQFIREID", "FOD_ID")
    ),
    "irwin_id": Field(("IrwinID",)),
    "name": Field((
        "IncidentName", "INCIDENT", "Incid_Name", "FIRE_NAME", "FIRE_NM", "INCIDENT_NM", "TREATMENT_NAME", "BurnName",
        "name",
    )),
    "land_owner": Field(("land_owner", "POOLandownerCategory")),
    "year": Field(
        ("year", "FIRE_YEAR_INT", "FIRE_YEAR", "START_YEAR"), r"year$|^yr$|fireyr|^cy$|season$", "fiscal",
        r"(18|19|20)\d\d",
    ),
    "discovered_at": Field(
        (
            "discovered_at", "FireDiscoveryDateTime", "FireDiscoveryDate", "Ig_Date", "ALARM_DATE", "StartDate",
            "DiscoveryDateTime", "DISCOVERY_DATE", "Discover_DateTime", "DISC_DATE", "DSCVR_DT", "Ign_DateTime",
            "IGNITION_DATE", "Started", "incident_date_created", "FIRE_DATE", "BURN_DATE", "ReportDateTime",
        ),
        r"disc|dscv|ign(?!ed)|start|beg[ia]n|alarm|repor|detect|(incident|origin)date",
        rf"{NOT_A_FACT}|209|report(to|from)|final", DATE_OR_COUNT,
    ),
    "contained_at": Field(
        ("contained_at", "ContainmentDateTime", "CONT_DATE"), r"contain|cntn", NOT_A_FACT, DATE_OR_COUNT
    ),
    "out_at": Field(
        ("out_at", "FireOutDateTime", "EndDate"), r"^out|(fire|date)out|^end|dateend|exting(?!.*only)",
        NOT_A_FACT, DATE_OR_COUNT,
    ),
    "mapped_at": Field(
        (
            "mapped_at", "PolygonDateTime", "PerimeterDateTime", "PERDATTIME", "DateCurrent", "DATE_CUR", "CreateDate",
        ),
        r"^perim.*d|^map(ped)?d", values=DATE_OR_COUNT,
    ),
    "modified_at": Field(("modified_at", "ModifiedOnDateTime_dt", "ModifiedOnDateTime", "REPORT_TO_DATE")),
    "acres": Field(
        (
            "acres", "IncidentSize", "GISAcres", "BurnBndAc", "area_acres", "DailyAcres", "FINAL_ACRES", "FIRE_SIZE",
            "TOTAL_ACRES", "EstTotalAcres", "Acres_GIS", "ACRES_BURNED", "CalculatedAcres",
        ),
        rf"acr(e|$)|(area|size|burn(ed|t)?|total|gis|treated)ac$|^(final)?size$|{HECTARES}",
        r"disc|initial|protect|plan|project|new|class|per(?!im)", NUMBER,
    ),
    "latitude": Field(
        ("latitude", "lat", "y", "InitialLatitude", "POO_LATITUDE", "Lat_DD", "LATDD83", "BurnBndLat"),
        r"latitu|^lat|lat$|^(point|coord)y$|^ycoord", "deg$|min|sec", NUMBER,
    ),
    "longitude": Field(
        ("longitude", "lon", "long", "lng", "x", "InitialLongitude", "POO_LONGITUDE", "Long_DD", "LONGDD83",
         "BurnBndLon"),
        r"longit|^lon|long?$|^(point|coord)x$|^xcoord", "deg$|min|sec", NUMBER,
    ),
}  # fmt: skip
POSITION = ("latitude", "longitude")
# Dates of the record and of the response, which say nothing of when a fire began.
OTHER_DATES = (
    r"creat|edit|updat|modif|cur|crnt|load|rev|sync|archiv|publish|seen|contro?l|ctrl|contain|out|end|exting"
    rf"|perim|map|respon|arriv|attack|image|{NOT_A_FACT}|209"
)
Columns = dict[str, list[pd.Series]]


def known_names(*fields: str) -> list[str]:
    return shapefiles.with_cuts(name for field in fields for name in FIELDS[field].names)


def has_any(table: Table, *fields: str) -> bool:
    return table.has(*fields) or any(_by_name(table, FIELDS[field]) for field in fields)


def may_have(table: Table, field: str) -> bool:
    return has_any(table, field) or bool(_by_words(table, FIELDS[field], set()))


def chosen_by_user(table: Table, field: str) -> list[pd.Series] | None:
    """Nothing after the equals sign of --column says that the table has no such column."""
    theirs = next((name for ours, name in table.hints.columns.items() if plain_name(ours) == plain_name(field)), None)
    if theirs is None:
        return None
    found = [as_text(column) for name, column in table.rows.items() if plain_name(name) == plain_name(theirs)]
    return (found or None) if theirs.strip() else []


def choose(table: Table, are_outlines: bool) -> Columns:
    """Each field's columns, as text. It stops where a date or size could be in any of several."""
    needs_position = not are_outlines and not table.has_shapes()
    fields = {name: field for name, field in FIELDS.items() if needs_position or name not in POSITION}
    told = {name: found for name in fields if (found := chosen_by_user(table, name)) is not None}
    taken = {column.name for found in told.values() for column in found}
    chosen = {
        name: [column for column in _by_name(table, field) if column.name not in taken]
        for name, field in fields.items()
    } | told
    taken |= {column.name for found in chosen.values() for column in found}

    for name, field in fields.items():
        if not chosen[name] and name not in told:
            candidates = _by_words(table, field, taken)
            is_essential = name in ("discovered_at", "acres", *POSITION)
            if len(candidates) > 1 and is_essential:
                _ask(table, name, candidates)
            chosen[name] = candidates if len(candidates) == 1 else []
            taken |= {column.name for column in candidates}

    if not chosen["discovered_at"] and "discovered_at" not in told:
        dates = _by_words(table, Field((), ".", OTHER_DATES, DATE), taken)
        dates = dates or _by_words(table, Field((), "^date(time)?$", values=DATE_OR_COUNT), taken)
        if len(dates) == 1 and re.fullmatch("date(time)?|day|time(stamp)?", plain_name(dates[0].name)):
            # An outline's bare date is that of its mapping, which can be weeks into the fire.
            chosen["mapped_at" if are_outlines else "discovered_at"] += dates
        elif dates:
            _ask(table, "discovered_at", dates)
    return chosen


def in_hectares(column: pd.Series) -> bool:
    return bool(re.search(HECTARES, plain_name(column.name)))


def _by_name(table: Table, field: Field) -> list[pd.Series]:
    plain = [plain_name(name) for name in table.rows.columns]
    found: dict[int, None] = {}
    for name in field.names:
        whole, cut = map(plain_name, shapefiles.with_cuts([name]))
        for position, header in enumerate(table.rows.columns):
            is_cut = len(str(header)) == shapefiles.LETTERS and plain[position] == cut
            if plain[position] == whole or (is_cut and _fits(table.rows.iloc[:, position], field.values)):
                found[position] = None
    return [as_text(table.rows.iloc[:, position]) for position in found]


def _by_words(table: Table, field: Field, taken: set) -> list[pd.Series]:
    """Of columns with the same values, only the first."""
    found: list[pd.Series] = []
    for header, column in table.rows.items() if field.words else ():
        name = plain_name(header)
        is_named = header not in taken and re.search(field.words or "", name) and not re.search(field.unless, name)
        if is_named and _fits(column, field.values) and not any(map(as_text(column).equals, found)):
            found.append(as_text(column))
    return found


def some_values(column: pd.Series) -> pd.Series:
    """From all through the column."""
    filled = column[column.notna() & (column != "")] if column.dtype == "str" else column.dropna()
    return as_text(filled.iloc[:: len(filled) // ROWS_JUDGED + 1]).dropna()


def _fits(column: pd.Series, pattern: str) -> bool:
    return some_values(column).str.fullmatch(pattern).mean() > 0.5


def _ask(table: Table, field: str, candidates: list[pd.Series]) -> None:
    names = [str(column.name)[:60] for column in candidates]
    table.fail(
        f"{field} could be in {' or '.join(names)}. Say which with --column '{field}={names[0]}', "
        f"or that it is in none with --column {field}= ."
    )
