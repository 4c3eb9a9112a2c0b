"""Train the four-block network at 304 x 245 x 22, beside plain float32 Keras that reads GeoTIFFs batch by batch.

severity_training.py [EPOCHS]

The scenes are simulated, in the real set's format and compression. Both sides get the same scaling, the same
oversampled and augmented images, and the same number of steps. firesift's time includes filling its cache. Each has a
process of its own, so that plain Keras keeps TensorFlow's default settings.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import rasterio

from firesift.models.networks import images
from firesift.models.networks.recipe import Recipe
from firesift.pipeline.demo import scenes as simulate
from firesift.pipeline.features import scenes
from firesift.pipeline.load.formats.scenes import fingerprint
from firesift.pipeline.training import tensorflow

FIRES, DAYS, VALIDATION_FIRES = 32, 8, 6


def plain_keras(paths, actual, train, validation, epochs):
    import keras
    from keras import layers

    from firesift.models.networks import network

    def read(position):
        with rasterio.open(paths[position]) as raster:
            return raster.read(scenes.INPUT_BANDS, out_shape=(22, *scenes.PAPER_SIZE)).transpose(1, 2, 0)

    sample = np.stack([read(position)[::7, ::7] for position in train[::8]])
    mean, spread = np.nanmean(sample, axis=(0, 1, 2)), np.nanstd(sample, axis=(0, 1, 2))

    class Batches(keras.utils.PyDataset):
        def __init__(self, positions, random=None):
            super().__init__()
            self.positions, self.random = positions, random

        def __len__(self):
            return -(-len(self.positions) // 16)

        def __getitem__(self, number):
            some = self.positions[16 * number : 16 * number + 16]
            stack = [np.nan_to_num(np.clip((read(position) - mean) / spread, -3, 3)) for position in some]
            if self.random:
                stack = [images.warped(image, images.random_warp(self.random), {}) for image in stack]
            return np.stack(stack), actual[some]

    keras.utils.set_random_seed(42)
    stack = [keras.Input((*scenes.PAPER_SIZE, 22))]
    for filters in (32, 64, 128, 256):
        stack += [layers.Conv2D(filters, 3, padding="same"), layers.BatchNormalization(momentum=network.MOMENTUM)]
        stack += [layers.ReLU(), layers.MaxPooling2D()]
    stack += [
        layers.GlobalAveragePooling2D(),
        layers.Dense(128, "relu"),
        layers.Dropout(0.5),
        layers.Dense(4, "softmax"),
    ]
    model = keras.Sequential(stack)
    model.compile("adam", "sparse_categorical_crossentropy", jit_compile=False)
    losses = []
    for epoch in range(epochs):
        random = np.random.default_rng([42, epoch])
        batches = Batches(train[images.oversampled(actual[train], random)], random)
        losses += model.fit(batches, validation_data=Batches(validation), verbose=0).history["val_loss"]
    return losses


def with_firesift(paths, actual, train, validation, epochs):
    tensorflow.require()
    from firesift.models.networks import network, training

    print(f"firesift trains in {network.fastest_precision()}.", flush=True)
    files = scenes.SceneFiles([(str(path), fingerprint(str(path))) for path in paths], train)
    recipe = Recipe(epochs=epochs, patience=epochs)
    return training.fit(recipe, files, actual, train, validation, np.zeros((4, 4))).validation_losses


def main(epochs):
    with TemporaryDirectory() as folder:
        os.environ["FIRESIFT_HOME"] = folder
        simulate.write_scenes(Path(folder), FIRES, DAYS)
        paths = sorted(Path(folder).rglob("*.tif"), key=lambda path: path.parts[-2:])
        actual = np.digitize([(rasterio.open(path).read(23) > 0).sum() for path in paths], [1, 9, 29])
        validation, train = np.split(np.arange(len(paths)), [VALIDATION_FIRES * DAYS])
        shown = epochs * len(images.oversampled(actual[train], np.random.default_rng(0)))
        seconds = {}
        for name, trainer in (("plain Keras", plain_keras), ("firesift", with_firesift)):
            start = perf_counter()
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
                losses = process.submit(trainer, paths, actual, train, validation, epochs).result()
            seconds[name] = taken = perf_counter() - start
            print(f"{name}: {taken:.0f} s, {shown / taken:.1f} images a second, best validation loss {min(losses):.3f}")
            print("  by epoch:", *(f"{loss:.3f}" for loss in losses), flush=True)
    print(f"firesift is {np.divide(*seconds.values()):.1f} times as fast.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 8)
