"""What two GOES satellites would make of the simulated fires: coarse pixels every five minutes, and some noise."""

from typing import NamedTuple

import numpy as np
import pandas as pd

SCANS_PER_DAY = 288
PIXEL_DEG = 0.025
# A fire is followed for its first hours, and shows once it gives this many megawatts.
SCANS_FOLLOWED, FAINTEST_MW = 60, 40
NOISE_PER_DAY = 12


class Ignition(NamedTuple):
    origin: np.ndarray
    day: float
    """Since the season's New Year."""
    peak_mw: float


def scans_of(fire: Ignition, random: np.random.Generator) -> pd.DataFrame:
    """Its power rises for two hours. Each satellite sees it in one square of its own grid, in most scans."""
    age = np.repeat(np.arange(1, SCANS_FOLLOWED), 2)
    frp = fire.peak_mw * np.minimum(age / 24, 1) * random.lognormal(0, 0.3, len(age))
    is_western = np.arange(len(age)) % 2
    place = (np.round(fire.origin / PIXEL_DEG) + is_western[:, None] / 2) * PIXEL_DEG
    rows = {"scan": np.floor(fire.day * SCANS_PER_DAY) + age, "is_western": is_western, "frp": frp}
    seen = (frp > FAINTEST_MW) & (random.random(len(age)) < 0.8)
    return pd.DataFrame(rows | {"longitude": place[:, 0], "latitude": place[:, 1]})[seen]


def goes_rows(
    fires: list[Ignition], days: pd.DatetimeIndex, new_year: pd.Timestamp, bounds: np.ndarray, seed: int
) -> pd.DataFrame:
    """A table of these days' pixels. Bounds are the south-west and north-east corners of where noise falls."""
    random, count = np.random.default_rng(seed), NOISE_PER_DAY * len(days)
    noise = pd.DataFrame(random.uniform(bounds[0], bounds[1], (count, 2)), columns=["longitude", "latitude"]).assign(
        scan=(days[0] - new_year).days * SCANS_PER_DAY + random.integers(0, len(days) * SCANS_PER_DAY, count),
        is_western=random.integers(0, 2, count),
        frp=random.lognormal(4, 0.4, count),
    )
    rows = pd.concat([noise, *(scans_of(fire, random) for fire in fires)], ignore_index=True)
    times = new_year + pd.to_timedelta(5 * rows.scan + 1, "min")
    return pd.DataFrame(
        {
            "latitude": rows.latitude.round(4),
            "longitude": rows.longitude.round(4),
            "acq_date": times.dt.strftime("%Y-%m-%d"),
            "acq_time": times.dt.strftime("%H%M"),
            "satellite": np.where(rows.is_western, "G18", np.where(times.dt.year < 2025, "G16", "G19")),
            "instrument": "ABI",
            "frp": rows.frp.round(1),
            "quality": np.where(rows.frp > 2 * FAINTEST_MW, "good", "medium"),
        }
    )[times.dt.floor("D").isin(days)]
