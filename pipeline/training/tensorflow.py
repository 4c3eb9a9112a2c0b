"""TensorFlow is an extra, which only the networks need."""

import os
from functools import cache
from importlib.metadata import packages_distributions
from importlib.util import find_spec

from firesift.pipeline.errors import FiresiftError

REMEDY = "Install firesift with its extra: pip install '.[tensorflow]'."


def is_installed() -> bool:
    return find_spec("tensorflow") is not None and find_spec("keras") is not None


@cache
def libraries() -> list[str]:
    """TensorFlow comes under several names."""
    return ["keras", *packages_distributions()["tensorflow"]]


def require() -> None:
    """Call this before the first import."""
    if not is_installed():
        raise FiresiftError(f"The networks need TensorFlow. {REMEDY}")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # TensorFlow leaves oneDNN off on a CPU without AVX-512, where it nearly doubles the speed of training.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
