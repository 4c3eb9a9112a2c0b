"""FIRMS hot pixels, from any of its feeds, archives and API replies."""

from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from firesift.pipeline.load.formats import values
from firesift.pipeline.load.formats.table import Table

REQUIRED = {
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "long"),
    "acq_date": ("acq_date",),
    "acq_time": ("acq_time",),
    "satellite": ("satellite",),
    "frp": ("frp",),
}
# Archive downloads give VIIRS columns their MODIS names.
MEASURES = {
    "bright_ti4": (("bright_ti4", "brightness"), 100, 1000),
    "bright_ti5": (("bright_ti5", "bright_t31"), 100, 1000),
    "scan": (("scan",), 0, 10),
    "track": (("track",), 0, 10),
    "nasa_type": (("type",), 0, 3),
}
CONFIDENCE = {"L": 0, "LOW": 0, "N": 1, "NOMINAL": 1, "H": 2, "HIGH": 2} | {
    str(percent): int(percent >= 30) + int(percent >= 80) for percent in range(101)
}
DAYLIGHT = {"D": 1, "DAY": 1, "N": 0, "NIGHT": 0}
STAGES = {r"[\d.,]*URT": 1, r"[\d.,]*RT": 2, r"[\d.,]*NRT": 3, r"[\d.,]+": 4}
KEY = ["acquired_at", "satellite", "latitude", "longitude", "frp"]
OTHER_SENSOR = "firesift models VIIRS and stores MODIS, and takes no other sensor."
FIRST_LAUNCH = pd.Timestamp("2000-01-01", tz="UTC")


def read_detections(table: Table, satellites: dict[str, str], latest: datetime, is_feed: bool = False) -> pd.DataFrame:
    """One row per pixel, in time order. A row that the file repeats is kept once.

    Satellites are by their spelling. A row after the latest moment refuses a file, whose dates may all be misread. From
    a feed, which nobody can mend, it is left out.
    """
    satellite = _coded(table, "satellite", satellites, OTHER_SENSOR)
    table.require("detections", REQUIRED)
    for name, names in REQUIRED.items():
        text = table.text(*names)
        table.refuse(text.isna(), text, f"Every detection needs its {name}. Mend or remove the row.")
    latitude, longitude, frp = (values.numbers(table, *REQUIRED[name]) for name in ("latitude", "longitude", "frp"))
    values.check_position(table, latitude, longitude)
    table.refuse((latitude == 0) & (longitude == 0), latitude, "So is the longitude: a lost position. Remove the row.")
    # NASA's archive holds a few slightly negative powers.
    table.refuse(~frp.between(-100, 100_000), frp, "That is no radiative power in megawatts. Correct it.")
    acquired_at = _acquired_at(table)
    is_future = acquired_at > latest
    table.refuse(
        is_future & (not is_feed), table.text("acq_date"), "With its time in UTC, that is in the future. Correct it."
    )
    table.leave_out(is_future, "dated in the future")
    solar_hour = (acquired_at.dt.hour + acquired_at.dt.minute / 60 + longitude / 15) % 24
    daylight = _coded(table, "daynight", DAYLIGHT, "It must be D or N.")
    rows = pd.DataFrame(
        {
            "acquired_at": acquired_at,
            "satellite": satellite.astype("str"),
            "latitude": latitude.round(6),
            "longitude": longitude.round(6),
            "frp": frp.astype("float32"),
            "is_day": daylight.astype("float64").fillna(solar_hour.between(6, 18).astype("float64")) > 0,
            "stage": _stage(table),
            "confidence": _coded(table, "confidence", CONFIDENCE, "It must be low, nominal, high or 0 to 100."),
        },
        copy=False,
    )
    for name, (names, low, high) in MEASURES.items():
        if table.has(*names):
            measure = values.numbers(table, *names)
            table.refuse((measure < low) | (measure > high), measure, f"It must lie from {low} to {high}. Correct it.")
            rows[name] = measure.astype("float32")
    pa.default_memory_pool().release_unused()
    rows = (rows[~is_future] if is_future.any() else rows).sort_values([*KEY, "stage"], ignore_index=True)
    if np.all([rows[name] == rows[name].shift() for name in KEY], axis=0).any():
        rows = rows.groupby(KEY, as_index=False).last()
    return rows


def _coded(table: Table, name: str, codes: dict, problem: str) -> pd.Series:
    text = table.text(name)
    positions, spellings = pd.factorize(text)
    plain = spellings.str.upper().str.replace(r"[.,]0+$|[-_ ]", "", regex=True)
    meanings = pd.array([codes.get(spelling) for spelling in plain])
    decoded = pd.Series(meanings.take(positions, allow_fill=True), text.index)
    table.refuse(text.notna() & decoded.isna(), text, problem)
    return decoded


def _stage(table: Table) -> np.ndarray:
    positions, spellings = pd.factorize(table.text("version").fillna(""))
    matches = [spellings.str.upper().str.fullmatch(pattern) for pattern in STAGES]
    return np.select(matches, list(STAGES.values()), 0)[positions]


def _acquired_at(table: Table) -> pd.Series:
    text = table.text("acq_time")
    positions, spellings = pd.factorize(text)
    # 949.0 is a number that has been through a spreadsheet, but 9.00 is somebody's nine o'clock.
    plain = spellings.str.upper().str.removesuffix(".0").str.removesuffix(",0").str.zfill(4)
    parts = plain.str.extract(r"^(\d{1,2}):?(\d\d)(?::\d\d)?\s*(?:([AP])M)?$")
    hour, minute = parts[0].astype("float64"), parts[1].astype("float64")
    hour = hour.mask(parts[2].notna(), hour % 12 + 12 * (parts[2] == "P"))
    minutes = (hour * 60 + minute).where((hour < 24) & (minute < 60)).to_numpy()[positions]
    table.refuse(np.isnan(minutes), text, "That is not a UTC time of day. Write it like 0949 or 09:49.")
    day = values.moments(table, "acq_date").dt.floor("D")
    table.refuse(day < FIRST_LAUNCH, table.text("acq_date"), "FIRMS has no such day. Correct it.")
    return day + minutes.astype("timedelta64[m]")
