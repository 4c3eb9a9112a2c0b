"""Train a network on streamed images, with early stopping and a checkpoint after every epoch."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, count, pairwise
from math import ceil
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


class _ResumableStopping(keras.callbacks.EarlyStopping):
    """Early stopping that saves all its state. BackupAndRestore forgets the best epoch and the dropout's seed."""

    def __init__(self, model: keras.Model, patience: int, checkpoint: Path | None) -> None:
        super().__init__("val_loss", patience=patience, mode="min", restore_best_weights=True)
        model.optimizer.build(model.trainable_variables)
        self.checkpoint, self.state = checkpoint, [*model.variables, *model.optimizer.variables]
        self.losses: list[float] = []
        self.saved: list[np.ndarray] = []
        if checkpoint and checkpoint.exists():
            with np.load(checkpoint) as saved:
                history, *self.saved = saved.values()
            self.losses = history.tolist()

    def on_train_begin(self, logs: dict | None = None) -> None:
        super().on_train_begin(logs)
        for epoch, loss in enumerate(self.losses):
            super().on_epoch_end(epoch, {"val_loss": loss})
        for variable, value in zip(self.state, self.saved, strict=False):
            variable.assign(value)
        self.best_weights = self.saved[len(self.state) :] or None

    def on_epoch_end(self, epoch: int, logs: dict) -> None:
        super().on_epoch_end(epoch, logs)
        self.losses.append(logs["val_loss"])
        if self.checkpoint and not self.model.stop_training:
            draft = self.checkpoint.with_suffix(".new.npz")
            np.savez(draft, self.losses, *(variable.numpy() for variable in self.state), *(self.best_weights or []))
            draft.replace(self.checkpoint)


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
    stopping = _ResumableStopping(model, recipe.patience, checkpoint)
    first_epoch = len(stopping.losses)

    def lessons() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for epoch in count(first_epoch):
            random = np.random.default_rng([recipe.seed, epoch])
            for positions, stack in _batches(images, train[oversampled(actual[train], random)], recipe.batch, random):
                yield stack, actual[positions]

    def validate(_epoch: int, logs: dict) -> None:
        score = np.mean(loss(actual[validation], predict(model, images, validation)))
        logs["val_loss"] = float(np.nan_to_num(score, nan=np.inf))

    model.fit(
        lessons(),
        steps_per_epoch=ceil(len(drawn) / recipe.batch),
        initial_epoch=first_epoch,
        epochs=recipe.epochs,
        shuffle=False,
        verbose=0,
        callbacks=[
            keras.callbacks.LambdaCallback(on_epoch_end=validate),
            stopping,
            keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: on_epoch(epoch + 1, logs["val_loss"])),
        ],
    )
    return Trained(model, stopping.losses)
