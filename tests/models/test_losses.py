"""Each loss against arithmetic done by hand, and the network against the paper's description."""

from math import log

import keras
import numpy as np
import pytest
from world import PAPER_COSTS

from firesift.models.networks import losses, network, training
from firesift.models.networks.images import STEPS_PER_SD, InMemory
from firesift.models.networks.recipe import Recipe

ACTUAL = np.array([3, 0])
CHANCES = np.array([[0.1, 0.2, 0.3, 0.4], [0.7, 0.1, 0.1, 0.1]], "float32")
SURPRISE = np.array([-log(0.4), -log(0.7)])
MILLIONS = np.array([0.1 * 42.5 + 0.2 * 21 + 0.3 * 9.5, 0.1 * (0.0125 + 0.045 + 0.085)])
ENTROPY = np.array([1.279854, 0.940448])


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (losses.cross_entropy(), SURPRISE),
        (losses.weighted(np.array([50, 20, 20, 10])), SURPRISE * [2.5, 0.5]),
        (losses.focal(), 0.25 * SURPRISE * [0.36, 0.09]),
        (losses.pure_cost(PAPER_COSTS), MILLIONS),
        (losses.hybrid(PAPER_COSTS, 0.1, 0.02), 0.1 * MILLIONS + 0.9 * SURPRISE - 0.02 * ENTROPY),
        # In their limits, the others become cross-entropy or pure cost.
        (losses.weighted(np.array([7, 7, 7, 7])), SURPRISE),
        (losses.focal(gamma=0, factor=1), SURPRISE),
        (losses.hybrid(PAPER_COSTS, 0, 0), SURPRISE),
        (losses.hybrid(PAPER_COSTS, 1, 0), MILLIONS),
    ],
)
def test_losses(loss, expected):
    assert np.asarray(loss(ACTUAL, CHANCES)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("name", ["cross_entropy", "weighted", "focal", "pure_cost", "hybrid"])
def test_certainty_costs_nothing_when_right_and_has_a_finite_gradient_when_wrong(name):
    import tensorflow as tf

    loss, certain = training.loss_of(Recipe(name), np.array([5, 0, 3, 2]), PAPER_COSTS), tf.eye(4)[::3]
    with tf.GradientTape() as tape:
        tape.watch(certain)
        right, wrong = values = loss(np.array([0, 2]), certain)
    assert float(right) == pytest.approx(0, abs=1e-6)
    assert 0 < float(wrong) < np.inf
    assert np.isfinite(tape.gradient(values, certain)).all()


def test_the_rearranged_network_computes_what_the_papers_does():
    ours, layers = network.build("four_block", (33, 20, 22)), keras.layers
    stack = [keras.Input((33, 20, 22))]
    for filters in (32, 64, 128, 256):
        stack += [layers.Conv2D(filters, 3, padding="same"), layers.BatchNormalization(momentum=network.MOMENTUM)]
        stack += [layers.ReLU(), layers.MaxPooling2D()]
    head = [layers.GlobalAveragePooling2D(), layers.Dense(128, "relu"), layers.Dense(4, "softmax")]
    plain = keras.Sequential(stack + head)
    for theirs, value in zip(
        [v for v in plain.weights if "conv" not in v.path or v.name != "bias"], ours.weights, strict=True
    ):
        theirs.assign(value)
    (dropout,) = (layer for layer in ours.layers if isinstance(layer, layers.Dropout))
    assert dropout.rate == 0.5
    dropout.rate = 0
    images = np.random.default_rng(0).integers(-127, 128, (64, 33, 20, 22), "int8")
    for is_training in (True, False):
        expected = np.asarray(plain(images / STEPS_PER_SD, training=is_training))
        assert np.asarray(ours(images, training=is_training)) == pytest.approx(expected, abs=1e-3)


def test_training_learns_stops_early_and_resumes_to_the_same_weights(tmp_path):
    random = np.random.default_rng(0)
    actual = np.arange(96) % 4
    images = InMemory((random.normal(0, 20, (96, 16, 16, 3)) + 20 * actual[:, None, None, None]).astype("int8"))
    # The validation labels are reversed, so that learning soon stops paying.
    shown, train, validation = np.r_[actual[:64], 3 - actual[64:]], np.arange(64), np.arange(64, 96)
    arguments = (Recipe("hybrid", "small", patience=3), images, shown, train, validation, PAPER_COSTS)
    whole = training.fit(*arguments)
    assert len(whole.validation_losses) == np.argmin(whole.validation_losses) + 4 < 50
    best = losses.hybrid(PAPER_COSTS, 0.1, 0.02)(shown[64:], training.predict(whole.network, images, validation))
    assert np.mean(best) == pytest.approx(min(whole.validation_losses))

    def interrupt(epoch, _loss):
        if epoch == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        training.fit(*arguments, tmp_path / "state.npz", interrupt)
    epochs = []
    resumed = training.fit(*arguments, tmp_path / "state.npz", lambda epoch, _: epochs.append(epoch))
    assert epochs[0] == 3
    assert resumed.validation_losses == whole.validation_losses

    learnt = training.fit(Recipe(architecture="small", epochs=25), images, actual, train, validation, PAPER_COSTS)
    stored = network.from_bytes("small", images.shape, network.to_bytes("small", learnt.network))
    assert (training.predict(stored, images, validation).argmax(axis=1) == actual[64:]).mean() > 0.8
