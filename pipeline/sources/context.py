"""What every source needs: the network, the database, a folder, and a way to fail without stopping the others."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Coverage, Hints, Loaded, load
from firesift.pipeline.progress import Progress
from firesift.pipeline.sources.web import Web


@dataclass
class Fetching:
    url: str
    connection: Connection
    web: Web
    folder: Path
    progress: Progress
    on_loaded: Callable[[Loaded], None]
    failures: list[str] = field(default_factory=list)

    @contextmanager
    def step(self, product: str, satellite: str | None = None) -> Iterator[None]:
        """How it went is recorded. A satellite's data records its own success, with the period that it brought."""
        self.progress(f"Fetching {product}{f' of {satellite}' if satellite else ''}")
        failure = None
        try:
            yield
        except FiresiftError as error:
            self.failures.append(failure := str(error))
        if failure or not satellite:
            record = "INSERT INTO fetches (product, satellite, failure) VALUES (%s, %s, %s)"
            self.connection.execute(record, [product, satellite, failure])

    def load(self, path: Path, hints: Hints, coverage: Coverage | None = None, name: str | None = None) -> None:
        """A download that does not load is deleted, so that the next fetch gets it afresh."""
        try:
            load(self.url, [path], hints, coverage, self.on_loaded, fetched_as=name)
        except FiresiftError:
            path.unlink()
            raise

    def load_text(self, file_name: str, text: str, hints: Hints, coverage: Coverage | None = None) -> None:
        path = self.folder / file_name
        path.write_text(text, encoding="utf-8")
        self.load(path, hints, coverage, name=path.stem)
        path.unlink()
