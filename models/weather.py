"""The weather that the models read, from daily values at sites.

Wind and dryness are measured against the same site's last three months, so that a forecast grid and a network of
stations tell the same story. Totals are of integers, so that they do not depend on which days are computed together.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

NORMAL_DAYS, FEWEST_NORMAL_DAYS = 90, 14
WETTING_RAIN_MM, SOAKING_RAIN_MM = 2.5, 10
# A total, or a run of dry days, needs this share of its days.
KNOWN_SHARE = 0.75
NEAREST_SITES = 4
# Added to each distance, so that the nearest site never has all the weight.
SMOOTHING_M = 20_000
# What is added to a value and its normal, so that a calm or damp season gives no huge ratios.
FLOORS = {"wind": 0.2, "dryness": 0.05, "humidity": 1}
THOUSANDTHS = 1000


class Places(NamedTuple):
    """The sites within reach of each place, nearest first. A row is filled up with sites at an infinite distance."""

    sites: np.ndarray
    distances_m: np.ndarray

    @classmethod
    def around(cls, places_m: np.ndarray, sites: pd.DataFrame, reach_m: float) -> "Places":
        tree = KDTree(sites[["x_m", "y_m"]])
        most = max(tree.query_ball_point(places_m, reach_m, return_length=True).max(), 1)
        distances, found = tree.query(places_m, np.arange(1, most + 1), distance_upper_bound=reach_m)
        return cls(np.append(sites.site_id, -1)[found], distances)

    def nearest_with(self, reported: pd.DataFrame, place: np.ndarray, day: np.ndarray) -> pd.DataFrame:
        """For each place and day, by its position `row`: the nearest sites that reported, and their weights."""
        ids, first = np.unique(reported.site_id), min(day.min(), reported.day.min())
        has_reported = np.zeros((len(ids) + 1, max(day.max(), reported.day.max()) - first + 1), bool)
        has_reported[ids.searchsorted(reported.site_id), reported.day - first] = True
        position = np.where(np.isin(self.sites, ids), ids.searchsorted(self.sites), len(ids)).astype("int32")
        is_usable = has_reported[position[place], day[:, None] - first]
        row, rank = np.nonzero(is_usable & (is_usable.cumsum(axis=1, dtype="int16") <= NEAREST_SITES))
        weight = (self.distances_m[place[row], rank] + SMOOTHING_M) ** -2
        return pd.DataFrame({"row": row, "site_id": self.sites[place[row], rank], "day": day[row], "weight": weight})


def known_ahead(values: pd.DataFrame, days: int) -> pd.DataFrame:
    """The rows that had been issued that many days before their own day began."""
    return values[values.days_ahead >= days]


def interpolated(values: pd.DataFrame, nearest: pd.DataFrame) -> pd.DataFrame:
    """Every feature for each `row` of the nearest sites. The values are of one source, in the order of their issue."""
    ids = np.unique(nearest.site_id)
    days = range(nearest.day.min() - NORMAL_DAYS, nearest.day.max() + 1)
    today, next_day = (_grids(known_ahead(values, ahead), ids, days, ahead) for ahead in (0, 1))
    at = ids.searchsorted(nearest.site_id), nearest.day.to_numpy() - days.start
    rows, row = np.unique(nearest.row, return_inverse=True)

    def mean(grid: np.ndarray) -> np.ndarray:
        weight = np.where(np.isnan(found := grid[at]), 0, nearest.weight)
        return np.bincount(row, weight * np.nan_to_num(found)) / np.bincount(row, weight)

    with np.errstate(invalid="ignore", divide="ignore"):
        return pd.DataFrame({name: mean(grid) for name, grid in _features(today, next_day)}, rows, dtype="float32")


def _grids(values: pd.DataFrame, ids: np.ndarray, days: range, ahead: int) -> dict[str, np.ndarray]:
    """Each measure by site and day, as last issued for the day that lies so far ahead."""
    latest = values[values.site_id.isin(ids)].groupby(["site_id", "day"]).last()
    saturation = _saturation_kpa(latest.temperature_c)
    # Without a reading of humidity, the night's lowest temperature stands in for the dew point.
    humidity = latest.humidity_pct.fillna(100 * _saturation_kpa(latest.low_temperature_c) / saturation).clip(upper=100)
    measures = {
        "temperature": latest.temperature_c,
        "humidity": humidity,
        "dryness": saturation * (1 - humidity / 100),
        "wind": latest.wind_ms,
        "rain": latest.rain_mm,
    }
    wanted = pd.MultiIndex.from_product([ids, range(days.start + ahead, days.stop + ahead)])
    table = pd.DataFrame(measures).reindex(wanted)
    return {name: table[name].to_numpy("float32").reshape(len(ids), -1) for name in measures}


def _saturation_kpa(temperature_c: pd.Series) -> pd.Series:
    """Tetens's formula."""
    return 0.6108 * np.exp(17.27 * temperature_c.astype(float) / (temperature_c + 237.3))


def _features(today: dict[str, np.ndarray], next_day: dict[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    for prefix, day in (("", today), ("next_", next_day)):
        yield f"{prefix}temperature_c", day["temperature"]
        yield f"{prefix}rain_mm", day["rain"]
    for name, floor in FLOORS.items():
        normal = floor + _mean(today[name], NORMAL_DAYS, FEWEST_NORMAL_DAYS)
        yield f"{name}_vs_normal", (floor + today[name]) / normal
        yield f"next_{name}_vs_normal", (floor + next_day[name]) / normal
        if name == "dryness":
            yield "dryness_week_vs_normal", (floor + _mean(today[name], 7, 7 * KNOWN_SHARE)) / normal
    for period, days in (("week", 7), ("month", 30)):
        yield f"temperature_{period}_c", _mean(today["temperature"], days, days * KNOWN_SHARE)
    for period, days in (("week", 7), ("month", 30), ("season", NORMAL_DAYS)):
        yield f"rain_{period}_mm", days * _mean(today["rain"], days, days * KNOWN_SHARE)
    yield "days_since_rain", _days_since(today["rain"], WETTING_RAIN_MM)
    yield "days_since_soaking", _days_since(today["rain"], SOAKING_RAIN_MM)


def _totals(grid: np.ndarray, days: np.ndarray | int) -> np.ndarray:
    """Over so many days up to each day."""
    running = np.pad(grid.astype("int64").cumsum(axis=1), ((0, 0), (1, 0)))
    start = np.broadcast_to(np.maximum(np.arange(1, grid.shape[1] + 1) - days, 0), grid.shape)
    return running[:, 1:] - np.take_along_axis(running, start, axis=1)


def _mean(grid: np.ndarray, days: int, fewest: float) -> np.ndarray:
    known = _totals(~np.isnan(grid), days)
    return (
        np.where(known >= fewest, _totals(np.nan_to_num(grid * THOUSANDTHS).round(), days) / known, np.nan)
        / THOUSANDTHS
    )


def _days_since(rain: np.ndarray, least_mm: float) -> np.ndarray:
    """Up to NORMAL_DAYS. A run that is mostly unknown is missing, so that a gap never reads as a drought."""
    day = np.arange(rain.shape[1])
    run = np.minimum(day - np.maximum.accumulate(np.where(rain >= least_mm, day, -NORMAL_DAYS), axis=1), NORMAL_DAYS)
    return np.where(_totals(~np.isnan(rain), run) >= KNOWN_SHARE * run, run, np.nan)
