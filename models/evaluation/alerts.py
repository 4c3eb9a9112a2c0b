"""The analyst's measure: how many fires are flagged early, for how many false alarms.

A false alarm is a 5 km square and UTC day with a flagged detection and no wildfire. A fire's first pass is its first
15 minutes of detections.
"""

from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from firesift.models.grid import MINUTES_PER_DAY, minute_numbers

LARGE_DAY_PIXELS = 29
SQUARE_MILES_PER_SQUARE_KM = 0.386102


def is_fire_season(moments: pd.Series) -> pd.Series:
    """May to October."""
    return moments.dt.month.between(5, 10)


class Alerts:
    """Groups labelled detections into fires and places once, so that any score can be judged on them."""

    COLUMNS: ClassVar = ["is_wildfire", "fire_id", "acres", "acquired_at", "x_m", "y_m"]

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.y = rows.is_wildfire.to_numpy(bool)
        minute = minute_numbers(rows)
        self.day = minute // MINUTES_PER_DAY
        self.days = len(np.unique(self.day))
        self.fire = pd.factorize(rows.fire_id.where(self.y))[0]
        self.age_minutes = minute - pd.Series(minute).groupby(self.fire).transform("min").to_numpy()
        self.is_first = self.y & (self.age_minutes <= 15)
        self.place = place_days(rows, 5000)
        self.is_alarm = (np.bincount(self.place, self.y) == 0)[self.place]

    @cached_property
    def unit(self) -> np.ndarray:
        """What an analyst looks at once: a fire's first pass, a later day of a fire, or any other place and day."""
        return codes(self.fire, np.where(self.y, np.where(self.is_first, -1, self.day), self.place))

    def alarms(self, score: np.ndarray) -> np.ndarray:
        """The score of each possible false alarm, highest first."""
        return -np.sort(-pd.Series(score[self.is_alarm]).groupby(self.place[self.is_alarm]).max().to_numpy())

    def threshold(self, score: np.ndarray, alarms_per_day: float) -> float:
        """Scores above this stay within the budget."""
        alarms, allowed = self.alarms(score), int(alarms_per_day * self.days)
        return float(alarms[allowed]) if allowed < len(alarms) else -np.inf

    def fires(self, score: np.ndarray) -> pd.DataFrame:
        """A row per wildfire, with its best score on the first pass and within 24 hours."""
        rows = self.rows[["acres", "acquired_at"]].assign(
            first_pass=np.where(self.is_first, score, -np.inf),
            within_24h=np.where(self.age_minutes <= 1440, score, -np.inf),
            pixels=self.is_first,
        )
        summary = {"first_pass": "max", "within_24h": "max", "pixels": "sum", "acres": "max", "acquired_at": "min"}
        return rows[self.y].groupby(self.fire[self.y]).agg(summary)

    def large_days(self, score: np.ndarray) -> np.ndarray:
        days = pd.Series(score[self.y]).groupby([self.fire[self.y], self.day[self.y]]).agg(["size", "max"])
        return days["max"][days["size"] >= LARGE_DAY_PIXELS].to_numpy()

    def hits(self, score: np.ndarray, threshold: float) -> dict[tuple[str, str], np.ndarray]:
        """For each measure and kind of fire, whether each such fire was flagged."""
        fires = self.fires(score)
        summer = is_fire_season(fires.acquired_at)
        kinds = {
            "all fires": fires,
            "under 100 acres": fires[fires.acres < 100],
            "100 to 1,000 acres": fires[fires.acres.between(100, 1000, "left")],
            "1,000 acres or more": fires[fires.acres >= 1000],
            "20 pixels or more at first": fires[fires.pixels >= 20],
            "May to October": fires[summer],
            "November to April": fires[~summer],
        }
        found = {
            (f"{when}_recall", kind): some[when].to_numpy() > threshold
            for kind, some in kinds.items()
            for when in ("first_pass", "within_24h")
        }
        return found | {("large_day_recall", "all fires"): self.large_days(score) > threshold}

    def million_square_miles(self) -> float:
        """The area watched: every 100 km square with a labelled detection."""
        squares = codes(self.rows.x_m // 100_000, self.rows.y_m // 100_000).max() + 1
        return float(squares * 100**2 * SQUARE_MILES_PER_SQUARE_KM / 1e6)


def place_days(rows: pd.DataFrame, square_m: int) -> np.ndarray:
    """A number from zero up for each square and UTC day."""
    return codes(rows.x_m // square_m, rows.y_m // square_m, minute_numbers(rows) // MINUTES_PER_DAY)


def codes(*columns: pd.Series | np.ndarray) -> np.ndarray:
    """A number from zero up for each combination of values."""
    frame = pd.DataFrame(dict(enumerate(map(np.asarray, columns))))
    return frame.groupby(list(frame.columns)).ngroup().to_numpy()
