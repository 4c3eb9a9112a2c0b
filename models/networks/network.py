"""The paper's convolutional networks, arranged for speed without changing what they compute."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from firesift.models.forecast.policies import CLASSES
from firesift.models.networks.images import STEPS_PER_SD

# The filters of each block, and the units of the dense layer.
ARCHITECTURES = {"four_block": ((32, 64, 128, 256), 128), "small": ((16, 32), 32)}
MOMENTUM = 0.9
CPU_INFO = Path("/proc/cpuinfo")
# It takes the first calls of each new network for needless retracing, and warns of it.
tf.get_logger().setLevel("ERROR")


class FusedBatchNormalization(layers.BatchNormalization):
    """Keras 3 spells this out in a dozen passes over the image. TensorFlow's own kernel makes one."""

    def call(self, inputs: Any, training: bool | None = None, mask: Any = None) -> Any:
        state = (self.gamma, self.beta, self.moving_mean, self.moving_variance)
        outputs, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            inputs, *state, self.epsilon, is_training=bool(training), exponential_avg_factor=1 - self.momentum
        )
        if training:
            self.moving_mean.assign(mean)
            self.moving_variance.assign(variance)
        return outputs


def fastest_precision() -> str:
    """Half precision where the hardware has it. Elsewhere it would be emulated, and slower."""
    if gpus := tf.config.list_physical_devices("GPU"):
        has_it = tf.config.experimental.get_device_details(gpus[0]).get("compute_capability", (0,)) >= (8,)
    else:
        has_it = CPU_INFO.exists() and bool(re.search("avx512_bf16|amx_bf16", CPU_INFO.read_text()))
    return "mixed_bfloat16" if has_it else "float32"


def build(architecture: str, shape: tuple[int, ...], seed: int = 0, precision: str = "float32") -> keras.Model:
    filters, units = ARCHITECTURES[architecture]
    seeds = iter(np.random.default_rng(seed).integers(2**30, size=len(filters) + 3).tolist())

    def starting() -> dict[str, Any]:
        return {"kernel_initializer": keras.initializers.GlorotUniform(next(seeds)), "dtype": precision}

    stack = [keras.Input(shape, dtype="int8"), layers.Rescaling(1 / STEPS_PER_SD, dtype=precision)]
    for block, count in enumerate(filters):
        # Left to pad an image that is smaller than the kernel, oneDNN takes a path that is ten times slower.
        is_tiny = min(shape[:2]) // 2**block < 3
        stack += [layers.ZeroPadding2D(dtype=precision)] if is_tiny else []
        # Normalising cancels a bias, and ReLU gives the same after pooling as before it, on a quarter of the values.
        stack += [
            layers.Conv2D(count, 3, padding="valid" if is_tiny else "same", use_bias=False, **starting()),
            FusedBatchNormalization(momentum=MOMENTUM, dtype=precision),
            layers.MaxPooling2D(dtype=precision),
            layers.ReLU(dtype=precision),
        ]
    head = [
        layers.GlobalAveragePooling2D(dtype="float32"),
        layers.Dense(units, "relu", **starting() | {"dtype": "float32"}),
        layers.Dropout(0.5, seed=next(seeds)),
        layers.Dense(len(CLASSES), "softmax", **starting() | {"dtype": "float32"}),
    ]
    network = keras.Sequential(stack + head)
    # XLA is slower than oneDNN on a CPU.
    network.jit_compile = False
    return network


def to_bytes(architecture: str, trained: keras.Model) -> bytes:
    """The weights in Keras's own format, without the optimiser's."""
    bare = build(architecture, trained.input_shape[1:])
    bare.set_weights(trained.get_weights())
    with TemporaryDirectory() as folder:
        bare.save_weights(path := Path(folder, "network.weights.h5"))
        return path.read_bytes()


def from_bytes(architecture: str, shape: tuple[int, ...], weights: bytes) -> keras.Model:
    network = build(architecture, shape)
    with TemporaryDirectory() as folder:
        (path := Path(folder, "network.weights.h5")).write_bytes(weights)
        network.load_weights(path)
    return network
