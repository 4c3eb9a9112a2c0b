"""One simulated day, as the rows that would arrive in it, after a few days that set the scene."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from firesift.pipeline.demo.season import EAST, NEW_YEAR, NORTH, SOUTH, WEST, Season, degrees

FIELD_BURNS, DAYS_BEFORE = 25, 4
# Kind, how many, and the median kilometres a day.
OLDER_FIRES, NEW_FIRES = [("WF", 5, 1.6)], [("WF", 16, 1.0), ("RX", 3, 0.6)]
NEAR_TOWN_SHARE, NEAR_TOWN_KM = 0.6, 6
REPORTED_SHARE = 0.4
REPORT_HOURS = (1.5, 5)


@dataclass(frozen=True)
class Day:
    """Each table has the column arrives."""

    tables: dict[str, pd.DataFrame]
    perimeters: list[dict]


class SeasonAmongTowns(Season):
    def __init__(self, seed: int, towns: np.ndarray) -> None:
        super().__init__(seed)
        self.towns = towns

    def place(self) -> np.ndarray:
        if len(self.towns) and self.random.random() < NEAR_TOWN_SHARE:
            return degrees(self.random.choice(self.towns), self.random.normal(0, NEAR_TOWN_KM, 2))
        return super().place()


def simulate_day(start: pd.Timestamp, flares: np.ndarray, towns: np.ndarray) -> Day:
    """Flares and towns are longitudes and latitudes."""
    today = (start - NEW_YEAR).days
    season = SeasonAmongTowns(today, towns)
    random, perimeters, incidents = season.random, [], []
    for is_new, fires in ((False, OLDER_FIRES), (True, NEW_FIRES)):
        for kind, km_per_day in ((kind, speed) for kind, count, speed in fires for _ in range(count)):
            earlier, first_pass = 0 if is_new else int(random.integers(2, DAYS_BEFORE + 1)), len(season.pixels)
            speed, frp = km_per_day * random.lognormal(0, 0.5), random.lognormal(2, 0.4)
            season.spreading_fire(kind, today - earlier, earlier + 2, speed, frp)
            origin, began, _ = season.ignitions[-1]
            facts = _facts(f"{start.year}-SIMUL-{today:04}{len(season.ignitions):02}", kind, began)
            if not is_new:
                perimeters += _perimeter(facts, season.pixels[first_pass:], today)
            elif kind == "RX" or random.random() < REPORTED_SHARE:
                wait = pd.Timedelta(hours=0 if kind == "RX" else random.uniform(*REPORT_HOURS))
                arrives = facts["FireDiscoveryDateTime"] + wait
                incidents.append(facts | {"x": origin[0], "y": origin[1], "IncidentSize": 40, "arrives": arrives})
    for origin in flares:
        season.flare(origin, today, 2)
    for _ in range(FIELD_BURNS):
        _, (moment, _) = season.passes(field := season.place(), today, 1)
        season.observe(field, np.zeros((1, 2)), moment, True, 2)
    days = pd.date_range(start.floor("D"), periods=2)
    pixels = {"viirs": season.firms_rows().assign(version="2.0NRT"), "goes": season.goes_rows(days, today)}
    tables = {
        name: rows.assign(arrives=pd.to_datetime(rows.acq_date + rows.acq_time, format="%Y-%m-%d%H%M", utc=True))
        for name, rows in pixels.items()
    }
    return Day(tables | {"incidents": pd.DataFrame(incidents), "weather": _weather(start, random)}, perimeters)


def _facts(fire_id: str, kind: str, began: float) -> dict:
    return {
        "UniqueFireIdentifier": fire_id,
        "IncidentName": f"Simulated {int(fire_id[-2:])}",
        "IncidentTypeCategory": kind,
        "FireDiscoveryDateTime": (NEW_YEAR + pd.Timedelta(days=began)).floor("min"),
    }


def _perimeter(facts: dict, passes: list[dict[str, np.ndarray]], mapped_on: int) -> list[dict]:
    """Around what had burnt by the day's start, if any of that was seen."""
    seen = [np.column_stack([each["longitude"], each["latitude"]]) for each in passes if each["day"][0] < mapped_on]
    if not seen:
        return []
    outline = shapely.multipoints(np.vstack(seen)).convex_hull.buffer(0.002, quad_segs=2)
    properties = {f"attr_{name}": str(value) for name, value in facts.items()}
    return [{"type": "Feature", "properties": properties, "geometry": outline.__geo_interface__}]


def _weather(start: pd.Timestamp, random: np.random.Generator) -> pd.DataFrame:
    """A hot, dry forecast for each degree, today and tomorrow."""
    grid = np.meshgrid(np.arange(WEST, EAST + 1), np.arange(SOUTH, NORTH + 1), np.arange(2))
    longitude, latitude, day = (axis.ravel() for axis in grid)
    wave = np.sin(longitude / 2 + random.uniform(0, 2 * np.pi)) * np.cos(latitude / 3)
    return pd.DataFrame(
        {
            "latitude": latitude,
            "longitude": longitude,
            "date": (start + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d"),
            "issued_at": start.floor("D"),
            "tmax_f": (92 + 8 * wave).round(),
            "rh_min": (15 - 8 * wave).round(),
            "wind_mph": (13 + 8 * wave).round(),
            "gust_mph": (22 + 14 * wave).round(),
            "wind_dir": (250 + 60 * wave).round(),
            "arrives": start,
        }
    )
