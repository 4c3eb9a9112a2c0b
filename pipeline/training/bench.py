"""The unit of work of the severity jobs: one recipe fitted on one split. It needs no database."""

import logging
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np

from firesift.models.baselines import band_means
from firesift.models.networks.images import Images
from firesift.models.networks.recipe import LOSSES, Recipe
from firesift.pipeline.features import scenes
from firesift.pipeline.home import folder_in_home
from firesift.pipeline.training import tensorflow, workers

# One network uses every core, and Keras keeps state of its own for the whole process.
ONE_AT_A_TIME = Lock()


@dataclass
class Bench:
    images: Images
    actual: np.ndarray
    parts: np.ndarray
    """train, validation or test, for each image."""
    matrix: np.ndarray
    content: str
    """A checksum of the images."""
    keeps_weights: bool = False

    def key(self, recipe: Recipe) -> str:
        return workers.digest(f"{self._checksum} {recipe!r}".encode())

    def __reduce__(self) -> tuple[type, tuple]:
        return Bench, (self.images, self.actual, self.parts, self.matrix, self.content, self.keeps_weights)

    @cached_property
    def _checksum(self) -> str:
        data = (self.content, self.images.shape, self.actual.tolist(), self.parts.tolist(), self.matrix.tolist())
        code = (workers.code_digest(__file__, scenes.__file__), workers.versions(*tensorflow.libraries()))
        return workers.digest(repr((data, code, self.keeps_weights)).encode())

    @cached_property
    def _means(self) -> np.ndarray:
        return np.array([self.images.read(position).mean(axis=(0, 1)) for position in range(len(self.actual))])

    def run(self, recipe: Recipe) -> workers.Result:
        """Probabilities for the validation and test images."""
        train, validation, test = (np.flatnonzero(self.parts == part) for part in ("train", "validation", "test"))
        if recipe.learner not in LOSSES:
            chances = band_means.rate(recipe.learner, self._means, self.actual, train, recipe.seed)
            return {"validation": chances[validation], "test": chances[test]}
        tensorflow.require()
        import keras

        from firesift.models.networks import network, training

        def report(epoch: int, loss: float) -> None:
            logging.getLogger("firesift").info("%s: epoch %d, validation loss %.4f", recipe, epoch, loss)

        checkpoint = folder_in_home("checkpoints") / f"{self.key(recipe)}.npz"
        with ONE_AT_A_TIME:
            keras.backend.clear_session()
            trained, history = training.fit(
                recipe, self.images, self.actual, train, validation, self.matrix, checkpoint, report
            )
            result = {
                "validation": training.predict(trained, self.images, validation),
                "test": training.predict(trained, self.images, test),
                "history": np.array(history),
            }
            if self.keeps_weights:
                result["weights"] = np.frombuffer(network.to_bytes(recipe.architecture, trained), "uint8")
        checkpoint.unlink(missing_ok=True)
        return result


def results(pool: workers.Workers, recipes: list[Recipe]) -> list[workers.Result]:
    keys = {recipe: pool.bench.key(recipe) for recipe in recipes}
    pool.fit(keys)
    return [pool.result(keys[recipe]) for recipe in recipes]
