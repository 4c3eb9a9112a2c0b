"""The severity paper's losses. Each takes true classes and probabilities, and gives a value for each sample."""

from collections.abc import Callable
from typing import Any

import numpy as np
from keras import ops

Loss = Callable[[Any, Any], Any]
TINY = 1e-7


def _log_chance(actual: Any, chances: Any) -> Any:
    return ops.log(ops.maximum(ops.sum(_of_class(np.eye(4), actual) * chances, axis=-1), TINY))


def _of_class(table: np.ndarray, actual: Any) -> Any:
    return ops.take(table.astype("float32"), ops.cast(ops.reshape(actual, [-1]), "int32"), axis=0)


def cross_entropy() -> Loss:
    return lambda actual, chances: -_log_chance(actual, chances)


def weighted(counts: np.ndarray) -> Loss:
    """By inverse frequency, scaled so that the mean weight is one."""
    weights = counts.sum() / np.count_nonzero(counts) / np.maximum(counts, 1)
    return lambda actual, chances: -_of_class(weights, actual) * _log_chance(actual, chances)


def focal(gamma: float = 2, factor: float = 0.25) -> Loss:
    def loss(actual: Any, chances: Any) -> Any:
        logged = _log_chance(actual, chances)
        return -factor * ops.power(ops.maximum(1 - ops.exp(logged), TINY), gamma) * logged

    return loss


def pure_cost(matrix: np.ndarray) -> Loss:
    """The expected cost of the call, in millions."""
    return lambda actual, chances: ops.sum(_of_class(matrix / 1e6, actual) * chances, axis=-1)


def hybrid(matrix: np.ndarray, alpha: float, beta: float) -> Loss:
    def loss(actual: Any, chances: Any) -> Any:
        entropy = -ops.sum(chances * ops.log(ops.maximum(chances, TINY)), axis=-1)
        cost = pure_cost(matrix)(actual, chances)
        return alpha * cost + (1 - alpha) * cross_entropy()(actual, chances) - beta * entropy

    return loss
