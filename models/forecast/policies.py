"""Ways to turn four probabilities, or none, into a call for each sample.

A cost matrix has a row for each true class and a column for each call. Calls are shares, a row for each sample, so that
a random policy, or the mean of several seeds, is priced like any other.
"""

import numpy as np

CLASSES = ["insignificant", "small", "medium", "large"]
CHANCES = [f"p_{name}" for name in CLASSES]
LARGE = len(CLASSES) - 1
# The share of calls in each tier.
BUDGETS = {"tight": [0.40, 0.25, 0.15, 0.20], "loose": [0.20, 0.20, 0.20, 0.40]}


def calling(classes: np.ndarray) -> np.ndarray:
    return np.eye(len(CLASSES))[classes]


def likeliest(chances: np.ndarray) -> np.ndarray:
    return calling(chances.argmax(axis=-1))


def cost_bayes(chances: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return calling((chances @ matrix).argmin(axis=-1))


def ranked(score: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The gravest tiers go to the highest scores. Equal scores share their calls, as if lots were drawn."""
    _, level, tied = np.unique(score, return_inverse=True, return_counts=True)
    tops, tiers = np.cumsum(tied)[:, None], np.cumsum(np.r_[0, shares]) * len(score)
    return (np.diff(np.clip(tiers, tops - tied[:, None], tops), axis=1) / tied[:, None])[level]


def blind(samples: int, shares: np.ndarray) -> np.ndarray:
    return ranked(np.zeros(samples), shares)


def by_risk(chances: np.ndarray, matrix: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Ranked by the expected cost of sending nothing."""
    return ranked(chances @ matrix[:, 0], shares)


def capped(chances: np.ndarray, most_large: int) -> np.ndarray:
    """The paper's dispatch budget: the least certain Large calls beyond it fall back to their next likeliest class."""
    called = chances.argmax(axis=1)
    large = np.flatnonzero(called == LARGE)
    excess = large[np.argsort(-chances[large, LARGE], kind="stable")[most_large:]]
    called[excess] = chances[excess, :LARGE].argmax(axis=1)
    return calling(called)


def dispatch(chances: np.ndarray, matrix: np.ndarray, available: list[int]) -> np.ndarray:
    """Each sample's tier under the least expected cost, given how many small, medium and large responses there are."""
    from scipy import optimize, sparse

    samples, tiers = len(chances), len(available)
    if not samples:
        return np.zeros(0, int)
    expected = chances @ matrix
    saving = expected[:, :1] - expected[:, 1:]
    one_each = sparse.kron(sparse.eye(samples), np.ones((1, tiers)))
    supply = sparse.kron(np.ones((1, samples)), sparse.eye(tiers))
    solved = optimize.milp(
        -saving.ravel(),
        constraints=[optimize.LinearConstraint(one_each, ub=1), optimize.LinearConstraint(supply, ub=available)],
        integrality=1,
        # A response that saves nothing stays at home.
        bounds=optimize.Bounds(0, (saving > 0).ravel()),
        options={"mip_rel_gap": 0},
    )
    return solved.x.reshape(samples, tiers).round().astype(int) @ np.arange(1, tiers + 1)
