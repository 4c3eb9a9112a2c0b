"""Sift NASA FIRMS hot pixels for new wildfires. It supports a decision; it never confirms a fire.

scored = firesift.classify(pandas.read_csv("firms_7_days.csv"))
queue = firesift.connect().queue()
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from firesift.pipeline import __version__
    from firesift.pipeline.api import Database, classify, connect
    from firesift.pipeline.errors import FiresiftError

__all__ = ["Database", "FiresiftError", "__version__", "classify", "connect"]


def __getattr__(name: str) -> Any:
    """Every command imports this package, and few need pandas at once."""
    if name not in __all__:
        raise AttributeError(f"module 'firesift' has no attribute {name!r}")
    return getattr(import_module("firesift.pipeline" if name == "__version__" else "firesift.pipeline.api"), name)


def __dir__() -> list[str]:
    return __all__
