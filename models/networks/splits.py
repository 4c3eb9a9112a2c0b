"""Deal images into training, validation and test parts, keeping related ones together."""

import numpy as np
import pandas as pd
import shapely

from firesift.models.grouping.clustering import connected
from firesift.models.splits import UnsplittableError

HELD_OUT = 0.15


def held_out(groups: pd.Series, share: float, seed: int) -> pd.Series:
    from sklearn.model_selection import GroupShuffleSplit

    if groups.nunique() < 2:
        raise UnsplittableError("there are too few separate fires")
    _, chosen = next(GroupShuffleSplit(1, test_size=share, random_state=seed).split(groups, groups=groups.to_numpy()))
    return pd.Series(np.isin(np.arange(len(groups)), chosen), groups.index)


def by_group(groups: pd.Series, seed: int = 42) -> pd.Series:
    """With the names of WildfireSpreadTS's fire folders and the default seed, this is the paper's own split."""
    return _with_validation(groups, held_out(groups, HELD_OUT, seed), HELD_OUT / (1 - HELD_OUT), seed)


def by_year(groups: pd.Series, days: pd.Series, test_year: int, seed: int = 42) -> pd.Series:
    """A fire belongs to the year in which it ends, so none straddles the split. Later years go unused."""
    year = days.groupby(groups).transform("max").dt.year
    if not (year == test_year).any():
        raise UnsplittableError(f"there is no fire of {test_year}")
    used = year <= test_year
    return _with_validation(groups[used], year[used] == test_year, HELD_OUT, seed).reindex(groups.index)


def _with_validation(groups: pd.Series, is_test: pd.Series, share: float, seed: int) -> pd.Series:
    parts = held_out(groups[~is_test], share, seed + 1).map({True: "validation", False: "train"})
    return parts.reindex(groups.index, fill_value="test")


def overlapping(fires: pd.Series, days: pd.Series, footprints: np.ndarray) -> pd.Series:
    """Fires whose images share ground on the same day are one group, under the first of their names."""
    codes, names = pd.factorize(fires, sort=True)
    links = [
        codes[same_day][shapely.STRtree(footprints[same_day]).query(footprints[same_day], "intersects")]
        for same_day in days.groupby(days).indices.values()
    ]
    return fires.groupby(connected(np.hstack(links), len(names))[codes]).transform("min")
