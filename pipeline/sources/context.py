"""What every source needs: the network, the database, a folder, and a way to fail without stopping the others."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import psycopg

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Coverage, Hints, Loaded, load
from firesift.pipeline.progress import Progress
from firesift.pipeline.sources.web import Web

# How long each kind of step may wait for its service in all.
DEADLINE_SECONDS = {
    "scan": 20,
    "real time": 60,
    "feed": 180,
    "current": 240,
    "tile": 300,
    "forecast": 300,
    "archive": 3600,
}
LONGEST_FAILURE = 500


def firms_key() -> str:
    return os.environ.get("FIRMS_MAP_KEY", "").strip()


def without_key(text: str) -> str:
    return text.replace(firms_key(), "***") if firms_key() else text


def in_words(error: Exception) -> str:
    """One line that is safe to print and to store, though it may quote whatever a service sent."""
    is_foreseen = isinstance(error, FiresiftError | psycopg.Error | OSError)
    text = without_key(str(error) if is_foreseen else f"{type(error).__name__}: {error}")
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())[:LONGEST_FAILURE]


@dataclass
class Fetching:
    url: str
    connection: Connection
    folder: Path
    now: datetime
    progress: Progress
    on_loaded: Callable[[Loaded], None]
    memory: dict[str, Any]
    """What a source keeps from one round of a watch to the next. It only ever saves work."""
    is_optional: bool = False
    """Whether the queue can be relied on without it. Its failures are then returned, and not recorded."""
    failures: list[str] = field(default_factory=list)
    web: Web = field(init=False)

    @contextmanager
    def step(
        self, deadline: str, product: str, satellite: str | None = None, scanned_at: datetime | None = None
    ) -> Iterator[None]:
        """How it went is recorded, and no error leaves it."""
        self.progress(f"Fetching {product}{f' of {satellite}' if satellite else ''}")
        self.web, failure = Web(DEADLINE_SECONDS[deadline]), None
        try:
            yield
        except Exception as error:
            failure = in_words(error) if isinstance(error, FiresiftError) else f"{product}: {in_words(error)}"
            self.failures.append(failure)
            if self.is_optional:
                return
        self.connection.execute("SELECT record_fetch(%s, %s, %s, %s)", [product, satellite, failure, scanned_at])

    def load(self, path: Path, hints: Hints, coverage: Coverage | None = None, name: str | None = None) -> None:
        """A download that does not load is deleted, so that the next fetch gets it afresh."""
        try:
            load(self.url, [path], hints, coverage, self.on_loaded, fetched_as=name)
        except FiresiftError:
            path.unlink()
            raise

    def load_answer(
        self, name: str, ending: str, content: bytes, hints: Hints, coverage: Coverage | None = None
    ) -> None:
        path = self.folder / f"{name.removesuffix(ending)}{ending}"
        try:
            path.write_bytes(content)
            self.load(path, hints, coverage, name)
        finally:
            path.unlink(missing_ok=True)
