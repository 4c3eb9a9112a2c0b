"""Correct a model's probabilities with a few local labels, without touching its trees."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from firesift.models.splits import UnsplittableError, event_groups

FEWEST_FIRES = FEWEST_PLACES = 3
FOLDS = 5
# How far the slope and the intercept are expected to be from 1 and 0. Few labels then move them little.
SPREAD = np.array([0.25, 1.0])
UNCHANGED = np.array([1.0, 0.0])
LEAST_SLOPE, SUREST = 0.1, 1e-6


class Correction(NamedTuple):
    """A line in log-odds, with the Brier score of the rows before it and, on held-out fires and places, after."""

    slope: float
    intercept: float
    before: float
    after: float

    def applied_to(self, calibration: list[float]) -> list[float]:
        slope, intercept = calibration
        return [self.slope * slope, self.slope * intercept + self.intercept]


def correction(rows: pd.DataFrame, probability: pd.Series) -> Correction:
    y, events = rows.is_wildfire.to_numpy(bool), event_groups(rows)
    fires, places = len(set(events[y])), len(set(events[~y]))
    if fires < FEWEST_FIRES or places < FEWEST_PLACES:
        raise UnsplittableError(
            f"there are {fires} wildfires and {places} other places that it has not learnt from, "
            f"and it takes {FEWEST_FIRES} and {FEWEST_PLACES}"
        )
    odds = logit(probability.to_numpy(float).clip(SUREST, 1 - SUREST))
    seen, folds = np.column_stack([odds, np.ones(len(y))]), pd.factorize(events, sort=True)[0] % FOLDS
    # The pixels of one fire or place are near copies, so together they count as one label.
    weight, held_out = (fires + places) / len(y), np.empty(len(y))
    for fold in np.unique(folds):
        held_out[folds == fold] = seen[folds == fold] @ _line(seen[folds != fold], y[folds != fold], weight)
    before, after = (float(np.mean((expit(each) - y) ** 2)) for each in (odds, held_out))
    slope, intercept = _line(seen, y, weight).tolist()
    return Correction(slope, intercept, before, after)


def _line(seen: np.ndarray, y: np.ndarray, weight: float) -> np.ndarray:
    def loss(line: np.ndarray) -> float:
        surprise = -log_expit(np.where(y, 1, -1) * (seen @ line)).sum()
        return weight * surprise + (((line - UNCHANGED) / SPREAD) ** 2).sum() / 2

    return minimize(loss, UNCHANGED, bounds=[(LEAST_SLOPE, None), (None, None)]).x
