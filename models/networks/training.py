"""Train a network on streamed images, with early stopping and a checkpoint after every epoch."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np

from firesift.models.forecast.policies import CLASSES
from firesift.models.networks import losses, network
from firesift.models.networks.images import Images, oversampled, random_warp, warped
from firesift.models.networks.recipe import Recipe

LEARNING_RATE = 0.001
VALUES_PER_PREDICTION = 2**21


class Trained(NamedTuple):
    network: keras.Model
    validation_losses: list[float]


def _batches(
    images: Images, positions: np.ndarray, size: int, random: np.random.Generator | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Positions and their images, augmented if there is a generator. One batch is read while the last is in use."""

    def read(some: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        stack = map(images.read, some)
        return some, np.stack([warped(each, random_warp(random), images.angles) if random else each for each in stack])

    with ThreadPoolExecutor(1) as reader:
        started = (reader.submit(read, positions[start : start + size]) for start in range(0, len(positions), size))
        for batch, _ in pairwise(chain(started, [Future()])):
            yield batch.result()


def predict(trained: keras.Model, images: Images, positions: np.ndarray) -> np.ndarray:
    size = max(8, VALUES_PER_PREDICTION // int(np.prod(images.shape)))
    return np.concatenate([trained.predict_on_batch(stack) for _, stack in _batches(images, positions, size)])


def loss_of(recipe: Recipe, counts: np.ndarray, matrix: np.ndarray) -> losses.Loss:
    return {
        "cross_entropy": losses.cross_entropy(),
        "weighted": losses.weighted(counts),
        "focal": losses.focal(),
        "pure_cost": losses.pure_cost(matrix),
        "hybrid": losses.hybrid(matrix, recipe.alpha, recipe.beta),
    }[recipe.learner]


def fit(
    recipe: Recipe,
    images: Images,
    actual: np.ndarray,
    train: np.ndarray,
    validation: np.ndarray,
    matrix: np.ndarray,
    checkpoint: Path | None = None,
    on_epoch: Callable[[int, float], None] = lambda *_: None,
) -> Trained:
    """The network with the weights of its best epoch. A resumed training ends as an uninterrupted one would."""
    drawn = actual[train][oversampled(actual[train], np.random.default_rng(recipe.seed))]
    loss = loss_of(recipe, np.bincount(drawn, minlength=len(CLASSES)), matrix)
    model = network.build(recipe.architecture, images.shape, recipe.seed, network.fastest_precision())
    model.compile(keras.optimizers.Adam(LEARNING_RATE), loss, jit_compile=False)
    model.optimizer.build(model.trainable_variables)
    state = [*model.variables, *model.optimizer.variables]
    history: list[float] = []
    best = model.get_weights()
    if checkpoint and checkpoint.exists():
        with np.load(checkpoint) as saved:
            scores, *arrays = saved.values()
        history, best = scores.tolist(), arrays[len(state) :]
        for variable, value in zip(state, arrays, strict=False):
            variable.assign(value)

    while len(history) < recipe.epochs and (not history or len(history) - np.argmin(history) <= recipe.patience):
        random = np.random.default_rng([recipe.seed, len(history)])
        for positions, stack in _batches(images, train[oversampled(actual[train], random)], recipe.batch, random):
            model.train_on_batch(stack, actual[positions])
        score = np.mean(loss(actual[validation], predict(model, images, validation)))
        history.append(float(np.nan_to_num(score, nan=np.inf)))
        if np.argmin(history) == len(history) - 1:
            best = model.get_weights()
        if checkpoint:
            draft = checkpoint.with_suffix(".new.npz")
            np.savez(draft, history, *(variable.numpy() for variable in state), *best)
            draft.replace(checkpoint)
        on_epoch(len(history), history[-1])
    model.set_weights(best)
    return Trained(model, history)
