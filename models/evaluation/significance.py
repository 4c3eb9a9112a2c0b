"""Could the difference between two models be chance?

Each test comes twice. The days of one fire are not independent and both models rate the same days, so the default pairs
the models and counts each fire once. The paper's version treats every image as a separate draw.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from firesift.models.evaluation.severity import cost_each
from firesift.models.forecast.policies import LARGE

PERMUTATIONS = 5000


class PValues(NamedTuple):
    by_fire: float
    by_image: float


def tests(
    actual: np.ndarray, calls: np.ndarray, rival_calls: np.ndarray, matrix: np.ndarray, groups: np.ndarray, seed: int
) -> dict[str, PValues]:
    """Two-sided p-values. Paired, Fisher's test becomes an exact sign test, and Mann and Whitney's Wilcoxon's."""
    codes = pd.factorize(groups)[0]
    ours, theirs = (cost_each(actual, each, matrix) for each in (calls, rival_calls))
    caught, rival_caught = (each[:, LARGE] * (actual == LARGE) for each in (calls, rival_calls))

    def gaps_by_fire(differences: np.ndarray) -> np.ndarray:
        gaps = np.bincount(codes, differences)
        return gaps[np.abs(gaps) > 1e-6]

    cost_gaps, catch_gaps = gaps_by_fire(ours - theirs), gaps_by_fire(caught - rival_caught)
    table = [[hits, (actual == LARGE).sum() - hits] for hits in (round(caught.sum()), round(rival_caught.sum()))]
    return {
        "permutation": PValues(
            _permuted((cost_gaps,), "samples", seed) if len(cost_gaps) > 1 else 1,
            _permuted((ours, theirs), "independent", seed) if len(ours) > 1 else 1,
        ),
        "fisher": PValues(
            stats.binomtest(int((catch_gaps > 0).sum()), len(catch_gaps)).pvalue if len(catch_gaps) else 1,
            stats.fisher_exact(table).pvalue,
        ),
        "mann_whitney": PValues(
            stats.wilcoxon(cost_gaps).pvalue if len(cost_gaps) else 1, stats.mannwhitneyu(ours, theirs).pvalue
        ),
    }


def _permuted(samples: tuple[np.ndarray, ...], kind: str, seed: int) -> float:
    """The first sample's total decides the difference, whether signs are flipped or images dealt anew."""
    return stats.permutation_test(
        samples,
        lambda first, *_, axis: first.sum(axis=axis),
        permutation_type=kind,
        vectorized=True,
        n_resamples=PERMUTATIONS,
        batch=200,
        random_state=np.random.default_rng(seed),
    ).pvalue
