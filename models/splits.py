"""Ways to hold data out. Each follows scikit-learn's splitter protocol, and yields only folds with both classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firesift.models.metrics import group_codes

Fold = tuple[np.ndarray, np.ndarray]
TEST_SHARE = 0.2
# The fold of the trees that were fitted on everything.
ALL = -1
IN_SAMPLE = "in_sample"
LONGEST_GAP = pd.Timedelta(days=31)


class UnsplittableError(ValueError):
    """The data cannot be split this way. The message says why."""


def with_their_fires(rows: pd.DataFrame, held_out: Any) -> pd.Series:
    """A fire that crosses into a held-out block is held out whole."""
    return held_out | rows.fire_id.isin(rows.fire_id[held_out].dropna().unique())


def stored_folds(blocks: pd.Series, moments: pd.Series, settings: dict[str, Any]) -> np.ndarray:
    """Which of a stored model's folds never saw each row. After its training period, that is the one fitted on all."""
    trained_on = moments <= pd.Timestamp(settings["trained_until"])
    return blocks.map(settings["fold_of_block"]).where(trained_on).fillna(ALL).to_numpy(int)


def periods_by_block(blocks: pd.Series, moments: pd.Series) -> dict[str, list[list[str]]]:
    """Where and when a model learnt: each block's first and last days, without any gap of over a month."""
    days = pd.DataFrame({"block": blocks.to_numpy(), "day": _days(moments)}).drop_duplicates().sort_values("day")
    days["period"] = (days.groupby("block").day.diff() > LONGEST_GAP).groupby(days.block).cumsum()
    periods: dict[str, list[list[str]]] = {}
    for (block, _), day in days.groupby(["block", "period"]).day:
        periods.setdefault(block, []).append([f"{end:%Y-%m-%d}" for end in (day.min(), day.max())])
    return periods


def stored_basis(blocks: pd.Series, moments: pd.Series, settings: dict[str, Any]) -> np.ndarray:
    """How far a stored model's score of each row can be trusted as a test of it."""
    days, is_learnt = _days(moments), np.zeros(len(blocks), bool)
    for block, rows in blocks.groupby(blocks.to_numpy()).indices.items():
        for first, last in settings.get("learnt", {}).get(block, []):
            is_learnt[rows] |= (days[rows] >= np.datetime64(first)) & (days[rows] <= np.datetime64(last))
    is_held_out = stored_folds(blocks, moments, settings) != ALL
    return np.select([is_held_out, is_learnt], ["out_of_fold", IN_SAMPLE], "unseen")


def _days(moments: pd.Series) -> np.ndarray:
    return moments.dt.tz_localize(None).to_numpy().astype("datetime64[D]")


def block_folds(blocks: pd.Series, classes: Any, folds: int, seed: int) -> dict[str, int]:
    """Each block's fold, such that every fold has its share of every class."""
    counts = pd.crosstab(blocks.to_numpy(), np.asarray(classes))
    return dict(zip(counts.index, _deal(counts.to_numpy(), folds, seed).tolist(), strict=True))


def _deal(counts: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Given counts by group and class: largest groups first, each to the fold that most lacks what it holds."""
    shares = counts / counts.sum(axis=0)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    loads = np.zeros((folds, counts.shape[1]))
    fold_of = np.empty(len(counts), int)
    for group in shuffled[np.argsort(-shares[shuffled].max(axis=1), kind="stable")]:
        gains_class = ((loads == 0) & (shares[group] > 0)).sum(axis=1)
        fold_of[group] = np.lexsort((loads @ shares[group], -gains_class))[0]
        loads[fold_of[group]] += shares[group]
    return fold_of


def _has_both(y: np.ndarray) -> bool:
    return bool(y.any() and not y.all())


def _held_out(fold_of_row: np.ndarray, folds: Any) -> list[Fold]:
    return [(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)) for fold in folds]


@dataclass(frozen=True)
class Splitter:
    """n_splits=1 is a single 80/20 split. A gap drops training rows near test rows, and needs x_m and y_m in X."""

    n_splits: int = 5
    gap_m: float = 0
    seed: int = 42

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Fold]:
        y = np.asarray(y, bool)
        for number, (train, test) in enumerate(self._folds(y, groups)):
            if self.gap_m:
                train = train[nearest_m(X.iloc[train], X.iloc[test], self.gap_m) >= self.gap_m]
            for part, rows in (("training", train), ("test", test)):
                if not _has_both(y[rows]):
                    raise UnsplittableError(f"the {part} part of fold {number} lacks wildfires or other detections")
            yield np.sort(train), np.sort(test)

    def _folds(self, y: np.ndarray, groups: Any) -> list[Fold]:
        raise NotImplementedError


class RandomFolds(Splitter):
    """Stratified, blind to place and time. It leaks, and is here to show by how much."""

    def _folds(self, y: np.ndarray, groups: Any) -> list[Fold]:
        from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

        if min(y.sum(), (~y).sum()) < 5:
            raise UnsplittableError("a class has fewer than five detections")
        if self.n_splits == 1:
            return list(StratifiedShuffleSplit(1, test_size=TEST_SHARE, random_state=self.seed).split(y, y))
        return list(StratifiedKFold(self.n_splits, shuffle=True, random_state=self.seed).split(y, y))


class GroupFolds(Splitter):
    """Holds out whole groups, such as fires or blocks. A row with no group is one by itself."""

    def _folds(self, y: np.ndarray, groups: Any) -> list[Fold]:
        from sklearn.model_selection import GroupShuffleSplit

        codes = group_codes(groups, sort=True)
        counts = np.column_stack([np.bincount(codes, y), np.bincount(codes, ~y)])
        needed = max(self.n_splits, 2)
        if (holding := (counts > 0).sum(axis=0)).min() < needed:
            raise UnsplittableError(
                f"wildfires lie in {holding[0]} groups and other detections in {holding[1]}; each needs {needed}"
            )
        if self.n_splits == 1:
            draws = list(
                GroupShuffleSplit(50, test_size=TEST_SHARE, random_state=self.seed).split(
                    counts, None, range(len(counts))
                )
            )
            usable = (
                test for train, test in draws if counts[train].sum(axis=0).all() and counts[test].sum(axis=0).all()
            )
            return _held_out(np.isin(codes, next(usable, draws[0][1])), [True])
        return _held_out(_deal(counts, self.n_splits, self.seed)[codes], range(self.n_splits))


class TemporalFolds(Splitter):
    """Groups are times. One split tests on September to December of the last year, and trains on all before it.

    Several hold out consecutive runs of whole days, each with about the same number of wildfire detections.
    """

    def _folds(self, y: np.ndarray, groups: Any) -> list[Fold]:
        times = pd.DatetimeIndex(groups)
        if self.n_splits == 1:
            return _held_out(np.asarray((times.year == times.year.max()) & (times.month >= 9)), [True])
        days = pd.factorize(times.floor("D"), sort=True)[0]
        burning = np.bincount(days, y)
        middle = (burning.cumsum() - burning / 2) / max(burning.sum(), 1)
        return _held_out(np.minimum(middle * self.n_splits, self.n_splits - 1).astype(int)[days], range(self.n_splits))


class LeaveOneOut(Splitter):
    """Holds out each group, such as a year or an ecoregion, that has both classes. The others only ever train."""

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(self._folds(np.asarray(y, bool), groups))

    def _folds(self, y: np.ndarray, groups: Any) -> list[Fold]:
        codes, names = pd.factorize(np.asarray(groups), sort=True)
        usable = [code for code in range(len(names)) if _has_both(y[codes == code])]
        if len(usable) < 2:
            raise UnsplittableError(f"{len(usable)} of its groups hold both classes, and it needs two")
        return _held_out(codes, usable)


def balanced(rows: np.ndarray, y: np.ndarray, seed: int = 42, most: int = 40_000) -> np.ndarray:
    """As many of each class among the rows, up to a limit."""
    random = np.random.default_rng(seed)
    classes = rows[y[rows]], rows[~y[rows]]
    size = min(most, *map(len, classes))
    return np.sort(np.concatenate([random.choice(each, size, replace=False) for each in classes]))


def event_groups(rows: pd.DataFrame) -> np.ndarray:
    """The units that are close to independent: a fire, or for other detections a half-degree tile."""
    fires = pd.factorize(rows.fire_id, sort=True)[0]
    tiles = ((rows.latitude + 90) * 2 // 1 * 1000 + (rows.longitude + 180) * 2 // 1).to_numpy().astype(int)
    return np.where(fires < 0, -tiles, fires)


def nearest_m(rows: pd.DataFrame, others: pd.DataFrame, limit_m: float = np.inf) -> np.ndarray:
    """Each row's distance to the nearest of the others; infinite beyond the limit."""
    tree = KDTree(others[["x_m", "y_m"]], balanced_tree=False)
    return tree.query(rows[["x_m", "y_m"]], distance_upper_bound=limit_m, workers=-1)[0]


def leakage(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """How much of the test rows the training rows give away."""
    shared = test.fire_id.isin(train.fire_id.dropna().unique())
    distance_m = nearest_m(test, train)
    return {
        "shared_fires": test.fire_id[shared].nunique(),
        "share_in_shared_fires": shared.sum() / max(test.fire_id.count(), 1),
        "share_within_2_km": float(np.mean(distance_m < 2000)),
        "nearest_km_min": distance_m.min() / 1000,
        "nearest_km_median": float(np.median(distance_m)) / 1000,
    }
