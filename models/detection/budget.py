"""Hold the alarm budget in operation, wherever and whenever more burns than the model's threshold was set for.

A pixel is listed only if the places around it that outranked it in the last day have not yet spent the budget. Each
spends its chance of being no wildfire, so that real fires crowd nothing out. No fire record is read.
"""

import numpy as np
import pandas as pd

from firesift.models.evaluation.alerts import SQUARE_MILES_PER_SQUARE_KM, codes
from firesift.models.grid import MINUTES_PER_DAY, minute_numbers

PLACE_M = 10_000
# Chosen on 10 to 23 June 2026. A smaller circle sends more of the budget to where few wildfires are.
AROUND_KM = 1400
# On average, this much of such a circle lies within the contiguous United States.
INLAND_SHARE = 0.57
# In these months eastern wildfires hide among many planned burns. Chosen on held-out blocks of spring 2022, where twice
# the budget found no more of them.
BURNING_SEASON, BURNING_SEASON_FACTOR = (2, 3, 4), 1.5


def is_affordable(rows: pd.DataFrame, alarm_budget: float, likely: float) -> np.ndarray:
    """Rows are the pixels that the models put forward. Those that are not `is_rationed` are listed whatever they cost.

    Those of them whose probability is under `likely` are outbreaks. They come on top of the budget: in a burning season
    they would spend all of it on planned burns. The budget is in false alarms a day per million square miles.
    """
    of_circle = alarm_budget * INLAND_SHARE * np.pi * AROUND_KM**2 * SQUARE_MILES_PER_SQUARE_KM / 1e6
    allowed = of_circle * np.where(rows.acquired_at.dt.month.isin(BURNING_SEASON), BURNING_SEASON_FACTOR, 1)
    affordable = np.ones(len(rows), bool)
    if not rows.is_rationed.any():
        return affordable
    minute = minute_numbers(rows)
    east, north = (rows[axis].to_numpy() // PLACE_M for axis in ("x_m", "y_m"))
    place, priority = codes(east, north), rows.priority.to_numpy()
    position_km = np.zeros(place.max() + 1, complex)
    position_km[place] = (east + 1j * north) * PLACE_M / 1000
    spends = (rows.is_rationed | (rows.probability >= likely)).to_numpy(bool)
    sightings = rows.loc[spends, ["priority", "probability"]].groupby([minute[spends], place[spends]]).max()
    seen_at, seen_place = (sightings.index.get_level_values(level).to_numpy() for level in (0, 1))
    seen_scores = sightings.to_numpy()

    asking = np.flatnonzero(rows.is_rationed)
    for now, some in pd.Series(asking).groupby(minute[asking]).indices.items():
        day = slice(*seen_at.searchsorted([now - MINUTES_PER_DAY, now], "right"))
        rivals, rival = np.unique(seen_place[day], return_inverse=True)
        best = np.zeros((len(rivals), 2), seen_scores.dtype)
        np.maximum.at(best, rival, seen_scores[day])
        asked = asking[some, None]
        is_near = np.abs(position_km[rivals] - position_km[place[asked]]) <= AROUND_KM
        is_ahead = is_near & (best[:, 0] > priority[asked]) & (rivals != place[asked])
        affordable[asking[some]] = is_ahead @ (1 - best[:, 1].astype(float)) < allowed[asking[some]]
    return affordable
