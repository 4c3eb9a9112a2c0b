"""Binary metrics, with bootstrap intervals and paired tests that resample whole groups.

A resample is a count of how often each group was drawn. Every metric is a function of weighted sums, so all
resamples are computed together as matrix products, and the point estimate is the case where every count is one.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

CUT_METRICS = ("precision", "recall", "f1", "mcc", "fpr")
RANK_METRICS = ("pr_auc", "roc_auc")
CALIBRATION_METRICS = ("brier", "ece")
METRICS = CUT_METRICS + RANK_METRICS + CALIBRATION_METRICS
COUNTS = ("tp", "fp", "fn", "tn")
BINS = 10
# Resamples are computed a batch at a time, so that memory stays small whatever their number.
CELLS_PER_BATCH = 2**20


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Zero where the denominator is zero, as in scikit-learn."""
    return np.divide(top, bottom, out=np.zeros(np.shape(top), np.result_type(top, np.float32)), where=bottom != 0)


def probability_bin(probability: np.ndarray) -> np.ndarray:
    return np.clip(probability * BINS, 0, BINS - 1).astype(int)


def at_even_odds(probability: Any, prevalence: float) -> Any:
    """A probability learnt at natural prevalence, restated for a balanced sample."""
    raised = probability * (1 - prevalence)
    return raised / (raised + (1 - probability) * prevalence)


class _Sums:
    """What each group adds to the sums behind the metrics."""

    def __init__(self, y: ArrayLike, score: ArrayLike, group: np.ndarray, names: Iterable[str], threshold: float):
        truth, scores = np.asarray(y, bool), np.asarray(score, float)
        self.names = list(names)
        groups = int(group.max()) + 1

        def by_group(row: np.ndarray, rows: int, values: np.ndarray) -> sparse.csr_array:
            matrix = sparse.csr_array((values, (row, group)), (rows, groups))
            matrix.eliminate_zeros()
            return matrix

        self.cells = by_group(2 * (scores < threshold) + ~truth, 4, np.ones(len(truth)))
        self.squares = by_group(np.zeros(len(truth), int), 1, (scores - truth) ** 2)
        self.gaps = by_group(probability_bin(scores), BINS, scores - truth)
        self.levels = 1
        if set(RANK_METRICS) & set(self.names):
            # A level is a score that some positive has. A negative joins the first level that does not outrank it.
            thresholds = np.unique(-scores[truth])
            level = thresholds.searchsorted(-scores)
            self.levels = len(thresholds) + 1
            self.positives = by_group(level, self.levels, truth.astype("float32"))
            self.negatives = by_group(level, self.levels, (~truth).astype("float32"))
            self.ties = by_group(level, self.levels, (~truth & np.isin(-scores, thresholds)).astype("float32"))

    def metrics(self, draws: np.ndarray) -> dict[str, np.ndarray]:
        """Draws has a row per group and a column per resample."""
        tp, fp, fn, tn = self.cells @ draws
        total = tp + fp + fn + tn
        found = {
            **dict(zip(COUNTS, (tp, fp, fn, tn), strict=True)),
            "precision": ratio(tp, tp + fp),
            "recall": ratio(tp, tp + fn),
            "f1": ratio(2 * tp, 2 * tp + fp + fn),
            "mcc": ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
            "fpr": ratio(fp, fp + tn),
            "fnr": ratio(fn, tp + fn),
        }
        if set(CALIBRATION_METRICS) & set(self.names):
            found |= {"brier": (self.squares @ draws)[0] / total, "ece": np.abs(self.gaps @ draws).sum(axis=0) / total}
        if set(RANK_METRICS) & set(self.names):
            hits = self.positives @ draws
            true, false = hits.cumsum(axis=0), (self.negatives @ draws).cumsum(axis=0)
            with np.errstate(invalid="ignore", divide="ignore"):
                outranked = (hits * (false - self.ties @ draws / 2)).sum(axis=0, dtype=float)
                found["roc_auc"] = 1 - outranked / ((tp + fn) * (fp + tn))
                found["pr_auc"] = (hits * true / np.maximum(true + false, 1)).sum(axis=0, dtype=float) / (tp + fn)
        return {name: found[name] for name in self.names}


def evaluate(
    y: ArrayLike, score: ArrayLike, names: Iterable[str] = METRICS, threshold: float = 0.5
) -> dict[str, float]:
    """Point estimates. A score at the threshold counts as flagged."""
    sums = _Sums(y, score, np.zeros(np.shape(y), int), names, threshold)
    return {name: float(values[0]) for name, values in sums.metrics(np.ones((1, 1))).items()}


def group_draws(random: np.random.Generator, groups: int, resamples: int) -> np.ndarray:
    """How often each group is drawn, with a row for each resample."""
    draws = np.empty((resamples, groups), "float32")
    for row in draws:
        row[:] = np.bincount(random.integers(groups, size=groups), minlength=groups)
    return draws


def _resampled(sums: list[_Sums], resamples: int, seed: int) -> list[dict[str, np.ndarray]]:
    """Each model's metrics on the same resamples."""
    groups = sums[0].cells.shape[1]
    random = np.random.default_rng(seed)
    batch = max(8, CELLS_PER_BATCH // max(groups, sums[0].levels))
    results = []
    for start in range(0, resamples, batch):
        draws = np.ascontiguousarray(group_draws(random, groups, min(batch, resamples - start)).T)
        results.append([each.metrics(draws) for each in sums])
    return [
        {name: np.concatenate([result[model][name] for result in results]) for name in each.names}
        for model, each in enumerate(sums)
    ]


def _codes(y: ArrayLike, groups: ArrayLike | None) -> np.ndarray:
    return np.arange(np.size(y)) if groups is None else group_codes(groups)


def group_codes(groups: ArrayLike, sort: bool = False) -> np.ndarray:
    """A number from zero up for each group. A row with none, like a detection with no fire_id, is its own."""
    codes, names = pd.factorize(np.asarray(groups), sort=sort)
    return np.where(codes < 0, len(names) + np.cumsum(codes < 0) - 1, codes)


def estimate(value: float, resampled: np.ndarray) -> Estimate:
    """A percentile interval, widened to hold the value where the resamples all fall to one side of it."""
    defined = resampled[np.isfinite(resampled)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return Estimate(value, float(np.minimum(low, value)), float(np.maximum(high, value)))


def bootstrap(
    y: ArrayLike,
    score: ArrayLike,
    groups: ArrayLike | None = None,
    names: Iterable[str] = METRICS,
    threshold: float = 0.5,
    resamples: int = 1000,
    seed: int = 42,
) -> dict[str, Estimate]:
    """Each metric with its 95% percentile interval. Rows without a group are resampled one by one."""
    names = list(names)
    (resampled,) = _resampled([_Sums(y, score, _codes(y, groups), names, threshold)], resamples, seed)
    values = evaluate(y, score, names, threshold)
    if "ece" in values:
        # It sums absolute gaps, which resampling's noise only widens. So its resamples are centred on it.
        resampled["ece"] = np.maximum(resampled["ece"] - np.median(resampled["ece"]) + values["ece"], 0)
    return {name: estimate(value, resampled[name]) for name, value in values.items()}


def paired_test(
    y: ArrayLike,
    score: ArrayLike,
    rival: ArrayLike,
    groups: ArrayLike | None = None,
    name: str = "f1",
    resamples: int = 1000,
    seed: int = 42,
) -> tuple[Estimate, float]:
    """How far score is ahead of rival on shared resamples, and the two-sided p-value of no difference."""
    codes = _codes(y, groups)
    ours, theirs = _resampled([_Sums(y, each, codes, [name], 0.5) for each in (score, rival)], resamples, seed)
    gaps = ours[name] - theirs[name]
    reversals = min((gaps <= 0).sum(), (gaps >= 0).sum())
    gap = evaluate(y, score, [name])[name] - evaluate(y, rival, [name])[name]
    return estimate(gap, gaps), min(1.0, float(2 * (reversals + 1) / (resamples + 1)))
