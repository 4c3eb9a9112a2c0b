"""The fire points of NOAA's Hazard Mapping System, put under FIRMS's columns."""

from dataclasses import replace

import pandas as pd

from firesift.pipeline.load.formats import sightings, values
from firesift.pipeline.load.formats.satellites import Satellite, by_spelling
from firesift.pipeline.load.formats.table import Table

COLUMNS = {
    "latitude": sightings.REQUIRED["latitude"],
    "longitude": sightings.REQUIRED["longitude"],
    "Time": ("Time",),
    "satellite": ("Satellite",),
    "frp": ("FRP", "Fire RadPower"),
}
METHOD = ("Method", "Method of Detect")
NO_FRP = -999


def is_hms(table: Table) -> bool:
    return table.has("YearDay")


def as_firms(table: Table, satellites: list[Satellite]) -> Table:
    """Without the points that are no pixel of a known sensor, which are set aside."""
    table.require("HMS points", COLUMNS)
    rows = pd.DataFrame({name: table.text(*names) for name, names in COLUMNS.items()})
    rows = rows.assign(acq_date=_days(table), version="HMS")
    points = replace(table, rows=rows, hints=replace(table.hints, columns={"acq_time": "Time"}))
    sightings.refuse_blanks(points, "satellite")

    in_slot = _in_slots(rows.satellite, sightings.read_moments(points), satellites)
    rows["satellite"] = in_slot.fillna(rows.satellite)
    satellite = values.decoded(rows.satellite, by_spelling(satellites))
    is_goes = satellite.isin([each.name for each in satellites if each.slot])
    has_frp = values.numbers(points, "frp").fillna(NO_FRP) != NO_FRP
    is_usable = pd.Series(True, rows.index)
    for is_unusable, reason in (
        (~has_frp & (table.text(*METHOD).str.upper() == "ANALYSIS"), "placed by an analyst, with no FRP"),
        (satellite.isna(), "of a satellite that firesift does not take"),
        (~has_frp & ~is_goes, "no FRP"),
    ):
        points.leave_out(is_usable & is_unusable, reason)
        is_usable &= ~is_unusable
    return points.only(is_usable)


def _days(table: Table) -> pd.Series:
    text = table.text("YearDay")
    positions, spellings = pd.factorize(text.fillna("").str.replace(r"[.,]0+$|[., ']", "", regex=True))
    days = pd.to_datetime(spellings, format="%Y%j", errors="coerce")
    # The parser would take day 366 of a common year, and fewer digits.
    is_day = days.strftime("%Y%j") == spellings
    table.refuse(~is_day[positions], text, "That is not a year and its day. Write it like 2024207.")
    return pd.Series(days.strftime("%Y-%m-%d")[positions], text.index)


def _in_slots(names: pd.Series, moments: pd.Series, satellites: list[Satellite]) -> pd.Series:
    """For a row of GOES-East or GOES-West, a spelling of the satellite that was there at the time.

    The satellites come in the order in which they took over.
    """
    found = pd.Series(None, names.index, "str")
    for satellite in satellites:
        if satellite.slot:
            is_slot = values.decoded(names, {values.plain_code(satellite.slot): True}).notna()
            found[is_slot & (moments >= satellite.in_slot_since)] = satellite.spellings[0]
    return found
