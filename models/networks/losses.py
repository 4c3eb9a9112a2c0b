"""The severity paper's losses. Each takes true classes and probabilities, and gives a value for each sample."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import ArrayLike

from firesift.models.networks.recipe import Recipe

Loss = Callable[[Any, Any], Any]
TINY = 1e-7


def _log_chance(actual: Any, chances: Any) -> Any:
    return ops.log(ops.maximum(ops.sum(_of_class(np.eye(chances.shape[-1]), actual) * chances, axis=-1), TINY))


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


@keras.saving.register_keras_serializable("firesift")
class CostLoss(keras.losses.Loss):
    """The hybrid loss for any Keras model that ends in a softmax. It is saved with the model.

    `dollars[actual][called]` is what each call costs. Labels are class numbers, or one-hot. The loss is `alpha` times
    the expected cost in millions, plus the rest of cross-entropy, less `beta` times the entropy of the output.
    """

    def __init__(
        self, dollars: ArrayLike, alpha: float = Recipe.alpha, beta: float = Recipe.beta, **options: Any
    ) -> None:
        super().__init__(**options)
        self.dollars, self.alpha, self.beta = np.asarray(dollars, float), alpha, beta
        if self.dollars.ndim != 2 or not 2 <= len(self.dollars) == self.dollars.shape[1]:
            raise ValueError("dollars must be square, with a row for each actual class and a column for each call.")

    def call(self, y_true: Any, y_pred: Any) -> Any:
        if y_pred.shape[-1] != len(self.dollars):
            raise ValueError(
                f"The model gives {y_pred.shape[-1]} chances, and dollars has {len(self.dollars)} classes."
            )
        is_one_hot = len(y_true.shape) == len(y_pred.shape) and y_true.shape[-1] == y_pred.shape[-1]
        actual = ops.argmax(y_true, axis=-1) if is_one_hot else y_true
        each = hybrid(self.dollars, self.alpha, self.beta)(actual, ops.reshape(y_pred, [-1, len(self.dollars)]))
        return ops.reshape(each, ops.shape(y_pred)[:-1])

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"dollars": self.dollars.tolist(), "alpha": self.alpha, "beta": self.beta}
