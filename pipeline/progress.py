"""How a job tells its caller what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(_: object) -> None:
    """The default, for callers who do not ask."""
