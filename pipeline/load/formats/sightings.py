"""What every table of hot pixels has, whatever its sensor: who saw heat, where and when."""

from datetime import datetime

import numpy as np
import pandas as pd

from firesift.pipeline.load.formats import values
from firesift.pipeline.load.formats.satellites import OTHER_SENSOR, Satellite, by_spelling
from firesift.pipeline.load.formats.table import Table

REQUIRED = {
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "long"),
    "acq_date": ("acq_date", "acq_datetime"),
    "acq_time": ("acq_time", "esritimeutc", "acq_datetime"),
    "satellite": ("satellite",),
    "frp": ("frp",),
}
FIRST_LAUNCH = pd.Timestamp("2000-01-01", tz="UTC")
# Written out, or in ArcGIS's milliseconds.
DATE_AND_TIME = r".{6,}[ T]\d\d?:\d\d.*|\d{13}"
MOST_FRP_MW = 100_000
CONFIDENCE_BY_PERCENT = {str(percent): int(percent >= 30) + int(percent >= 80) for percent in range(101)}


def read_satellites(table: Table, satellites: list[Satellite]) -> pd.Series:
    """Each row's satellite, by firesift's name for it."""
    names = values.coded(table, "satellite", by_spelling(satellites), OTHER_SENSOR)
    table.require("detections", REQUIRED)
    refuse_blanks(table, "satellite")
    return names.astype("str")


def read_sightings(table: Table, latest: datetime) -> pd.DataFrame:
    """Each row's moment and position. None may be after the latest moment: the file's dates may all be misread."""
    refuse_blanks(table, "latitude", "longitude", "acq_date", "acq_time")
    latitude, longitude = (values.numbers(table, *REQUIRED[name]) for name in ("latitude", "longitude"))
    values.check_position(table, latitude, longitude)
    table.refuse((latitude == 0) & (longitude == 0), latitude, "So is the longitude: a lost position. Remove the row.")
    moment = read_moments(table)
    problem = "With its time in UTC, that is in the future. Correct it."
    table.refuse(moment > latest, table.text(*REQUIRED["acq_date"]), problem, "dated in the future")
    return pd.DataFrame(
        {"acquired_at": moment, "latitude": latitude.round(6), "longitude": longitude.round(6)}, copy=False
    )


def refuse_blanks(table: Table, *names: str) -> None:
    for name in names:
        text = table.text(*REQUIRED[name])
        table.refuse(text.isna(), text, f"Every detection needs its {name}. Mend or remove the row.")


def read_moments(table: Table) -> pd.Series:
    day = values.moments(table, *REQUIRED["acq_date"]).dt.floor("D")
    table.refuse(day < FIRST_LAUNCH, table.text(*REQUIRED["acq_date"]), "FIRMS has no such day. Correct it.")
    text = table.text(*REQUIRED["acq_time"])
    positions, spellings = pd.factorize(text, use_na_sentinel=False)
    if len(spellings) and spellings.str.fullmatch(DATE_AND_TIME).all():
        moment = values.as_moments(table, text).dt.floor("min")
        table.refuse(moment.dt.floor("D") != day, text, "That is not on the row's acq_date. Correct one of them.")
        return moment
    # 949.0 is a number that has been through a spreadsheet, but 9.00 is somebody's nine o'clock.
    plain = spellings.str.upper().str.removesuffix(".0").str.removesuffix(",0").str.zfill(4)
    parts = plain.str.extract(r"^(\d{1,2}):?(\d\d)(?::\d\d)?\s*(?:([AP])M)?$")
    hour, minute = parts[0].astype("float64"), parts[1].astype("float64")
    hour = hour.mask(parts[2].notna(), hour % 12 + 12 * (parts[2] == "P"))
    minutes = (hour * 60 + minute).where((hour < 24) & (minute < 60)).to_numpy()[positions]
    table.refuse(np.isnan(minutes), text, "That is not a UTC time of day. Write it like 0949 or 09:49.")
    return day + minutes.astype("timedelta64[m]")
