"""What every source needs: the network, the database, a folder, and a way to fail without stopping the others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Coverage, Hints, load
from firesift.pipeline.progress import Progress
from firesift.pipeline.sources.web import Web


@dataclass
class Fetching:
    url: str
    connection: Connection
    web: Web
    folder: Path
    progress: Progress
    failures: list[str] = field(default_factory=list)

    @contextmanager
    def step(self, product: str, satellite: str | None = None) -> Iterator[None]:
        self.progress(f"Fetching {product}{f' of {satellite}' if satellite else ''}")
        try:
            yield
        except FiresiftError as error:
            self.failures.append(str(error))
            record = "INSERT INTO fetches (product, satellite, failure) VALUES (%s, %s, %s)"
            self.connection.execute(record, [product, satellite, str(error)])

    def load(self, path: Path, hints: Hints, coverage: Coverage | None = None) -> None:
        """A download that does not load is deleted, so that the next fetch gets it afresh."""
        try:
            load(self.url, [path], hints, coverage, lambda loaded: self.progress(str(loaded)))
        except FiresiftError:
            path.unlink()
            raise

    def load_text(self, name: str, text: str, hints: Hints, coverage: Coverage | None = None) -> None:
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        self.load(path, hints, coverage)
        path.unlink()
