"""A simulated fire season, written as FIRMS and WFIGS files. It proves the plumbing, never the accuracy."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from firesift.pipeline.demo.goes import Ignition, goes_rows

NEW_YEAR = pd.Timestamp("2024-01-01", tz="UTC")
WEST, SOUTH, EAST, NORTH = -122.0, 35.5, -102.5, 48.0
KM_PER_DEGREE = 111.2
PIXEL_KM = 0.375
# Suomi NPP crosses these latitudes at about these local solar hours, and its track repeats every 16 days.
NIGHT_HOUR, DAY_HOUR = 2.0, 13.0
ORBITS_PER_DAY = 227 / 16
LIVE_WEEK = pd.date_range("2025-08-01", periods=7, tz="UTC")
GOES_DAYS = pd.date_range("2024-06-15", "2024-09-15", tz="UTC")
# Megawatts that a fire reaches, for each kilometre a day that it spreads.
PEAK_MW = {"WF": 700, "RX": 150}


class Season:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.pixels: list[dict[str, np.ndarray]] = []
        self.perimeters: list[dict[str, Any]] = []
        self.incidents: list[dict[str, Any]] = []
        self.ignitions: list[Ignition] = []

    def place(self) -> np.ndarray:
        return self.random.uniform([WEST, SOUTH], [EAST, NORTH])

    def day(self, middle: float, spread: float) -> int:
        return int(np.clip(self.random.normal(middle, spread), 0, 340))

    def passes(self, origin: np.ndarray, first_day: int, days: int) -> Iterator[tuple[float, bool]]:
        """The nearest overpass of each night and day, in days since New Year, and whether it is by day."""
        for day in range(first_day, first_day + days):
            for hour in (NIGHT_HOUR, DAY_HOUR):
                overhead = day + (hour - origin[0] / 15) / 24
                phase = 0.5 * (hour == NIGHT_HOUR)
                yield (round(overhead * ORBITS_PER_DAY - phase) + phase) / ORBITS_PER_DAY, hour == DAY_HOUR

    def observe(self, origin: np.ndarray, offsets_km: np.ndarray, moment: float, by_day: bool, frp: float) -> None:
        """What the sensor makes of burning spots: pixels on its own grid, unless cloud hides them."""
        if self.random.random() < 0.15:
            return
        shift = self.random.uniform(0, PIXEL_KM, 2)
        centres = np.unique(np.round((offsets_km - shift) / PIXEL_KM), axis=0) * PIXEL_KM + shift
        longitude, latitude = degrees(origin, centres).T
        power = self.random.lognormal(np.log(frp * (2.5 if by_day else 0.7)), 0.8, len(centres))
        same = np.ones(len(centres))
        self.pixels.append(
            {"latitude": latitude, "longitude": longitude, "frp": power, "day": moment * same, "by_day": by_day * same}
        )

    def record(self, origin: np.ndarray, outline_km: np.ndarray, kind: str, start: float, days: int) -> None:
        number = len(self.perimeters) + len(self.incidents) + 1
        outline = shapely.multipoints(outline_km).convex_hull.buffer(0.15, quad_segs=2)
        discovered = NEW_YEAR + pd.Timedelta(days=start)
        facts = {
            "UniqueFireIdentifier": f"2024-SIMUL-{number:06}",
            "IncidentName": f"Simulated {number}",
            "IncidentTypeCategory": kind,
            "FireDiscoveryDateTime": int(discovered.timestamp()) * 1000,
            "FireOutDateTime": int((discovered + pd.Timedelta(days=days + 3)).timestamp()) * 1000,
            "IncidentSize": round(outline.area * 247.1, 1),
        }
        if kind == "WF" and outline.area < 1 and self.random.random() < 0.3:
            self.incidents.append(facts | {"x": origin[0].round(5), "y": origin[1].round(5)})
            return
        shape = shapely.transform(outline, lambda points: degrees(origin, points).round(5))
        properties = {f"attr_{name}": value for name, value in facts.items()}
        self.perimeters.append({"type": "Feature", "properties": properties, "geometry": shape.__geo_interface__})

    def spreading_fire(self, kind: str, first_day: int, days: int, km_per_day: float, frp: float) -> None:
        """A front that runs downwind and creeps on its flanks."""
        origin, wind = self.place(), self.random.uniform(0, 2 * np.pi)
        start = first_day + (self.random.uniform(8, 13) - origin[0] / 15) / 24
        self.ignitions.append(Ignition(origin, start, PEAK_MW[kind] * km_per_day))
        burnt = [np.zeros((1, 2))]
        for moment, by_day in self.passes(origin, first_day, days):
            if moment > start:
                reach = km_per_day * (moment - start + 0.3)
                angles = self.random.uniform(0, 2 * np.pi, 1 + self.random.poisson(6 * reach))
                radii = reach * 0.45 / (1 - 0.55 * np.cos(angles - wind)) * self.random.uniform(0.8, 1, len(angles))
                burnt.append(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
                if by_day or self.random.random() < (0.85 if kind == "WF" else 0.4):
                    self.observe(origin, burnt[-1], moment, by_day, frp)
        self.record(origin, np.vstack(burnt), kind, start, days)

    def flare(self, origin: np.ndarray, first_day: int, days: int) -> None:
        frp = self.random.lognormal(0.7, 0.4)
        for moment, by_day in self.passes(origin, first_day, days):
            if self.random.random() < (0.04 if by_day else 0.35):
                self.observe(origin, np.zeros((1, 2)), moment, by_day, frp)

    def wildfire(self, first_day: int) -> None:
        days = min(1 + int(self.random.lognormal(0.5, 1)), 20)
        self.spreading_fire("WF", first_day, days, self.random.lognormal(-0.7, 0.7), self.random.lognormal(1.5, 0.5))

    def farmland(self) -> None:
        valley = self.place()
        for _ in range(self.random.integers(40, 160)):
            field = degrees(valley, self.random.normal(0, 15, (1, 2)))[0]
            _, (moment, _) = self.passes(field, self.day(self.random.choice([90, 275]), 35), 1)
            self.observe(field, self.random.normal(0, 0.2, (self.random.integers(1, 4), 2)), moment, True, 3)

    def firms_rows(self) -> pd.DataFrame:
        rows = pd.DataFrame({name: np.concatenate([seen[name] for seen in self.pixels]) for name in self.pixels[0]})
        rows = rows.sort_values(["day", "latitude"])
        times, count = NEW_YEAR + pd.to_timedelta(rows.day, "D"), len(rows)
        bright_ti4 = (300 + 18 * rows.by_day + 11 * np.log1p(rows.frp) + self.random.normal(0, 5, count)).clip(296, 367)
        faint = (rows.by_day > 0) & (self.random.random(count) < 0.08)
        return pd.DataFrame(
            {
                "latitude": rows.latitude.round(5),
                "longitude": rows.longitude.round(5),
                "bright_ti4": bright_ti4.round(2),
                "scan": self.random.uniform(0.38, 0.62, count).round(2),
                "track": self.random.uniform(0.36, 0.66, count).round(2),
                "acq_date": times.dt.strftime("%Y-%m-%d"),
                "acq_time": times.dt.strftime("%H%M"),
                "satellite": "N",
                "instrument": "VIIRS",
                "confidence": np.select([bright_ti4 > 360, faint], ["h", "l"], "n"),
                "version": 2,
                "bright_ti5": (280 + 14 * rows.by_day + self.random.normal(0, 7, count)).round(2),
                "frp": rows.frp.round(2),
                "daynight": np.where(rows.by_day, "D", "N"),
            }
        )

    def goes_rows(self, days: pd.DatetimeIndex, seed: int) -> pd.DataFrame:
        return goes_rows(self.ignitions, days, NEW_YEAR, np.array([[WEST, SOUTH], [EAST, NORTH]]), seed)


def degrees(origin: np.ndarray, offsets_km: np.ndarray) -> np.ndarray:
    return origin + offsets_km / KM_PER_DEGREE / [np.cos(np.radians(origin[1])), 1]


def write_season(folder: Path, seed: int = 42, scale: float = 1, live_week: bool = False, goes: bool = False) -> None:
    """The year 2024 with its records and, if asked, GOES and a week of feed from the next August with none yet."""
    season = Season(seed)
    random = season.random
    for _ in range(int(260 * scale)):
        middle, spread = (212, 35) if random.random() < 0.85 else (150, 110)
        season.wildfire(season.day(middle, spread))
    for _ in range(int(240 * scale)):
        day = season.day(random.choice([110, 295]), 35)
        season.spreading_fire(
            "RX", day, int(random.integers(1, 4)), random.lognormal(-0.7, 0.5), random.lognormal(1, 0.5)
        )
    flares = [season.place() for _ in range(int(35 * scale))]
    for origin in flares:
        season.flare(origin, 0, 365)
    for _ in range(int(30 * scale)):
        season.farmland()

    season.firms_rows().to_csv(folder / "simulated_viirs_2024.csv", index=False)
    pd.DataFrame(season.incidents).to_csv(folder / "simulated_incidents_2024.csv", index=False)
    collection = {"type": "FeatureCollection", "features": season.perimeters}
    (folder / "simulated_perimeters_2024.geojson").write_text(json.dumps(collection))
    if goes:
        season.goes_rows(GOES_DAYS, seed).to_csv(folder / "simulated_goes_2024.csv", index=False)

    if live_week:
        season.pixels.clear()
        first_day = (LIVE_WEEK[0] - NEW_YEAR).days
        for day in random.integers(first_day, first_day + len(LIVE_WEEK), int(40 * scale)):
            season.wildfire(int(day))
        for origin in flares:
            season.flare(origin, first_day, len(LIVE_WEEK))
        feed = season.firms_rows().assign(version="2.0NRT")
        feed[feed.acq_date <= f"{LIVE_WEEK[-1]:%Y-%m-%d}"].to_csv(folder / "simulated_feed_7d.csv", index=False)
        if goes:
            season.goes_rows(LIVE_WEEK, seed).to_csv(folder / "simulated_goes_7d.csv", index=False)
