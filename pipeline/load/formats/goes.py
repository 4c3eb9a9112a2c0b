"""GOES fire pixels from tables: FIRMS's rows, HMS's, and extracts of the ABI product."""

from datetime import datetime

import numpy as np
import pandas as pd

from firesift.pipeline.load.formats import fixed_grid, sightings, values
from firesift.pipeline.load.formats.satellites import Satellite
from firesift.pipeline.load.formats.table import Table

# The product's classes of fire, each with its code in the mask and firesift's confidence. Cloud edges are a common
# false alarm, so a cloudy pixel ranks with the low ones.
CLASSES = {"GOOD": (10, 3), "SATURATED": (11, 3), "CLOUDY": (12, 0), "HIGH": (13, 2), "MEDIUM": (14, 1), "LOW": (15, 0)}
SEEN_BEFORE = 20
"""What the mask adds to a code where an earlier scan had fire too."""
CONFIDENCE_BY_MASK = {code + plus: confidence for code, confidence in CLASSES.values() for plus in (0, SEEN_BEFORE)}
CONFIDENCE = {name: confidence for name, (_, confidence) in CLASSES.items()} | {
    str(code): confidence for code, confidence in CONFIDENCE_BY_MASK.items()
}
FIRE_TEMPERATURE_K = (300, 5000)
FULL_DISK_SCAN = "10min"


def read_goes(table: Table, satellite: pd.Series, latest: datetime) -> pd.DataFrame:
    rows = sightings.read_sightings(table, latest)
    # FIRMS also serves a second algorithm's view of the full-disk scans, as G18FRP and the like. It gives a percentage
    # and the minute of the pixel's own line.
    is_second = table.text("satellite").str.upper().str.endswith("FRP")
    problem = f"It must be a code of the fire mask, or one of {', '.join(CLASSES).lower()}."
    by_class = values.graded(table.only(~is_second), ("quality", "confidence"), CONFIDENCE, problem)
    by_percent = values.graded(
        table.only(is_second), ("confidence",), sightings.CONFIDENCE_BY_PERCENT, "It must be 0 to 100."
    )
    return rows.assign(
        acquired_at=rows.acquired_at.mask(is_second, rows.acquired_at.dt.floor(FULL_DISK_SCAN)),
        satellite=satellite,
        frp=values.numbers(table, "frp"),
        fire_temperature_k=values.numbers(table, "fire_temperature_k"),
        confidence=pd.concat([by_class, by_percent]),
    )


def on_their_grids(rows: pd.DataFrame, satellites: list[Satellite]) -> pd.DataFrame:
    """Any source's pixels as the database takes them, with the square of its satellite's grid that each is in."""
    squares = np.full((2, len(rows)), np.inf)
    latitude, longitude = rows.latitude.to_numpy(), rows.longitude.to_numpy()
    for satellite in satellites:
        if satellite.longitude is not None and (own := (rows.satellite == satellite.name).to_numpy()).any():
            squares[:, own] = fixed_grid.squares_of(satellite.longitude, latitude[own], longitude[own])
    grid_x, grid_y = np.where(np.isfinite(squares), squares, np.nan)
    return pd.DataFrame(
        {
            "acquired_at": rows.acquired_at,
            "satellite": rows.satellite,
            "grid_x": grid_x,
            "grid_y": grid_y,
            "reported_latitude": latitude,
            "reported_longitude": longitude,
            "frp": values.within(rows.frp, 0, sightings.MOST_FRP_MW),
            "fire_temperature_k": values.within(rows.fire_temperature_k, *FIRE_TEMPERATURE_K),
            "confidence": rows.confidence,
        }
    )
