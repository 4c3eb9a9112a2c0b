"""What calls cost and how right they are, with intervals from resampling whole fires."""

import numpy as np
import pandas as pd
from scipy import sparse

from firesift.models.forecast.policies import CLASSES, LARGE, calling
from firesift.models.metrics import Estimate, estimate, evaluate, group_draws, ratio


def confusion(actual: np.ndarray, calls: np.ndarray) -> np.ndarray:
    return calling(actual).T @ calls


def cost_each(actual: np.ndarray, calls: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return (matrix[actual] * calls).sum(axis=1)


def figures(counts: np.ndarray, matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Of one confusion matrix, or of each in a stack."""
    true, called, right = counts.sum(axis=-1), counts.sum(axis=-2), np.einsum("...ii->...i", counts)
    total = true.sum(axis=-1)
    accuracy, by_luck = right.sum(axis=-1) / total, (true * called).sum(axis=-1) / total**2
    by_class = {"f1": ratio(2 * right, true + called), "precision": ratio(right, called), "recall": ratio(right, true)}
    return {
        "total_cost": (counts * matrix).sum(axis=(-2, -1)),
        "accuracy": accuracy,
        "kappa": ratio(accuracy - by_luck, 1 - by_luck),
        "macro_f1": by_class["f1"].mean(axis=-1),
        "catastrophic_misses": counts[..., LARGE, 0],
        "overcalls": np.triu(counts, 1).sum(axis=(-2, -1)),
        **{
            f"{measure}_{name}": values[..., place]
            for measure, values in (by_class | {"calls": called}).items()
            for place, name in enumerate(CLASSES)
        },
    }


def calibration(actual: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    """The Brier score is summed over the classes. ECE is that of the likeliest class, in ten bins."""
    by_class = (evaluate(actual == place, each, ["brier"]) for place, each in enumerate(chances.T))
    return {
        "brier": sum(each["brier"] for each in by_class),
        **evaluate(chances.argmax(axis=1) == actual, chances.max(axis=1), ["ece"]),
        "log_loss": -np.log(np.maximum(chances[np.arange(len(actual)), actual], 1e-7)).mean(),
    }


class Resamples:
    """The same draws of whole groups for every set of calls, so that any comparison is paired."""

    def __init__(self, actual: np.ndarray, groups: np.ndarray, resamples: int, seed: int) -> None:
        codes = pd.factorize(groups)[0]
        self.actual = actual
        self.members = sparse.csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
        draws = group_draws(np.random.default_rng(seed), self.members.shape[0], resamples)
        self.draws = np.vstack([np.ones(draws.shape[1], "float32"), draws])

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum over the samples as they are, and then in each resample."""
        return self.draws @ (self.members @ values)

    def figures(self, calls: np.ndarray, matrix: np.ndarray) -> dict[str, Estimate]:
        cells = (calling(self.actual)[:, :, None] * calls[:, None, :]).reshape(len(calls), -1)
        found = figures(self.totals(cells).reshape(-1, *matrix.shape), matrix)
        return {name: estimate(values[0], values[1:]) for name, values in found.items()}

    def saving(self, costs: np.ndarray, rival_costs: np.ndarray) -> Estimate:
        ours, theirs = self.totals(costs), self.totals(rival_costs)
        shares = ratio(theirs - ours, theirs)
        return estimate(shares[0], shares[1:])


def other_matrices(matrix: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each has a sigma drawn evenly from 0.05 to 0.6, and each of its mistakes a lognormal multiplier of that sigma."""
    random = np.random.default_rng(seed)
    multipliers = random.lognormal(0, random.uniform(0.05, 0.6, (count, 1, 1)), (count, *matrix.shape))
    return matrix * np.where(np.eye(len(matrix)), 1, multipliers)


def monte_carlo(counts: np.ndarray, rival_counts: np.ndarray, matrices: np.ndarray) -> dict[str, float]:
    ours, theirs = ((each * matrices).sum(axis=(1, 2)) for each in (counts, rival_counts))
    low, median, high = np.percentile(ratio(theirs - ours, theirs), [5, 50, 95])
    return {"win_rate": (ours < theirs).mean(), "saving_p5": low, "saving_median": median, "saving_p95": high}
