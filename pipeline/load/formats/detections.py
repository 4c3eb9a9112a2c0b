"""VIIRS and MODIS hot pixels, from any of FIRMS's feeds, archives and API replies."""

from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from firesift.pipeline.load.formats import sightings, values
from firesift.pipeline.load.formats.table import Table

# Archive downloads give VIIRS columns their MODIS names.
MEASURES = {
    "bright_ti4": (("bright_ti4", "brightness", "Mid-IR"), 100, 1000),
    "bright_ti5": (("bright_ti5", "bright_t31", "Long-IR"), 100, 1000),
    "scan": (("scan",), 0, 10),
    "track": (("track",), 0, 10),
    "nasa_type": (("type",), 0, 3),
}
CONFIDENCE = {"L": 0, "LOW": 0, "N": 1, "NOMINAL": 1, "H": 2, "HIGH": 2} | sightings.CONFIDENCE_BY_PERCENT
DAYLIGHT = {"D": 1, "DAY": 1, "N": 0, "NIGHT": 0}
# HMS repeats FIRMS's pixels with fewer columns, so it gives way even to a row that names no version.
STAGES = {"HMS": -1, r"[\d.,]*URT": 1, r"[\d.,]*RT": 2, r"[\d.,]*NRT": 3, r"[\d.,]+": 4}
KEY = ["acquired_at", "satellite", "latitude", "longitude", "frp"]
# NASA's archive holds a few slightly negative powers.
LEAST_FRP_MW = -100


def read_detections(table: Table, satellite: pd.Series, latest: datetime) -> pd.DataFrame:
    """Indexed as the table is."""
    rows = sightings.read_sightings(table, latest)
    rows.insert(1, "satellite", satellite)
    sightings.refuse_blanks(table, "frp")
    frp = values.numbers(table, "frp")
    is_power = frp.between(LEAST_FRP_MW, sightings.MOST_FRP_MW)
    table.refuse(~is_power, frp, "That is no radiative power in megawatts. Correct it.")
    solar_hour = (rows.acquired_at.dt.hour + rows.acquired_at.dt.minute / 60 + rows.longitude / 15) % 24
    daylight = values.coded(table, "daynight", DAYLIGHT, "It must be D or N.")
    rows["frp"] = frp.astype("float32")
    rows["is_day"] = daylight.astype("float64").fillna(solar_hour.between(6, 18).astype("float64")) > 0
    rows["stage"] = _stage(table)
    rows["confidence"] = values.graded(table, ("confidence",), CONFIDENCE, "It must be low, nominal, high or 0 to 100.")
    for name, (names, low, high) in MEASURES.items():
        if table.has(*names):
            rows[name] = values.within(values.numbers(table, *names), low, high)
    pa.default_memory_pool().release_unused()
    return rows


def without_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per pixel, in time order. A row that the file repeats is kept once."""
    rows = rows.sort_values([*KEY, "stage"], ignore_index=True)
    if np.all([rows[name] == rows[name].shift() for name in KEY], axis=0).any():
        rows = rows.groupby(KEY, as_index=False).last()
    return rows


def _stage(table: Table) -> np.ndarray:
    positions, spellings = pd.factorize(table.text("version").fillna(""))
    matches = [spellings.str.upper().str.fullmatch(pattern) for pattern in STAGES]
    return np.select(matches, list(STAGES.values()), 0)[positions]
