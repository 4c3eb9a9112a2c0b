"""Run fits, in this process or on a Dask cluster, and store each as it ends so that a study resumes."""

import hashlib
import io
import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import firesift.models
from firesift.models.baselines.learners import is_available
from firesift.pipeline.database.connection import Connection, take_session_lock
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.progress import Progress
from firesift.pipeline.training.runs import Record, library_versions

Result = dict[str, np.ndarray]


def versions(*others: str) -> Record:
    if not is_available("xgboost"):
        return library_versions(*others)
    import xgboost

    return library_versions(*others) | {"xgboost": xgboost.__version__}


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def code_digest(*modules: str) -> str:
    """Of all the models, and of these other source files."""
    paths = [*sorted(Path(firesift.models.__file__).parent.rglob("*.py")), *map(Path, modules)]
    return digest(b"".join(path.read_bytes() for path in paths))


def _packed(bench: Any, fit: Hashable) -> bytes:
    packed = io.BytesIO()
    np.savez(packed, **bench.run(fit))
    return packed.getvalue()


@dataclass
class Workers:
    connection: Connection
    bench: Any
    """Its run(fit) gives a Result. For a cluster it is pickled, without what it has cached."""
    scheduler: str | None
    progress: Progress
    libraries: Sequence[str] = ()
    fitted: int = 0
    reused: int = 0

    def __post_init__(self) -> None:
        # A second study waits, and then reuses what this one fitted.
        take_session_lock(self.connection, "study", "another study")
        self.connection.execute("DELETE FROM study_fits WHERE used_at < now() - days(setting('study_fit_days'))")

    def fit(self, keys: dict[Any, str]) -> None:
        """A fit's key is a checksum of everything that its result depends on."""
        used = "UPDATE study_fits SET used_at = now() WHERE fit_key = ANY (%s) RETURNING fit_key"
        stored = {key for (key,) in self.connection.execute(used, [list(keys.values())])}
        missing = [fit for fit, key in keys.items() if key not in stored]
        here = ((fit, _packed(self.bench, fit)) for fit in missing)
        for number, (fit, packed) in enumerate(self._on_cluster(missing) if self.scheduler else here):
            self.connection.execute("INSERT INTO study_fits VALUES (%s, %b)", [keys[fit], packed])
            self.progress(f"Fitted {number + 1} of {len(missing)}: {fit}")
        self.fitted += len(missing)
        self.reused += len(keys) - len(missing)

    def result(self, key: str) -> Result:
        found = self.connection.execute("SELECT result FROM study_fits WHERE fit_key = %s", [key], binary=True)
        return dict(np.load(io.BytesIO(found.fetchall()[0][0]), allow_pickle=False))

    def _on_cluster(self, fits: list[Any]) -> Iterator[tuple[Any, bytes]]:
        try:
            from distributed import Client, as_completed
        except ImportError:
            raise FiresiftError(
                "--scheduler needs Dask. Install firesift with its extra: pip install '.[dask]'."
            ) from None
        try:
            client = Client(self.scheduler, timeout=15, set_as_default=False)
            client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            raise FiresiftError(
                f"No Dask workers answer at {self.scheduler}. Start them, or leave out --scheduler."
            ) from error
        with client:
            found = client.run(versions, *self.libraries, on_error="return")
            if differing := [worker for worker, theirs in found.items() if theirs != versions(*self.libraries)]:
                raise FiresiftError(
                    f"Worker {differing[0]} lacks firesift or has other library versions. Install the same."
                )
            # The bench travels as a task, not as scattered data, so that it can be made again for a lost worker.
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                remote = client.submit(_itself, self.bench, pure=False)
                futures = {client.submit(_packed, remote, fit, pure=False): fit for fit in fits}
            for future in as_completed(futures, loop=client.loop):
                yield futures.pop(future), future.result()


def _itself(bench: Any) -> Any:
    return bench
