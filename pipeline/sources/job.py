"""Fetch each part in the order that loads quickest. One that fails does not stop the others."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from filelock import FileLock

from firesift.pipeline.database.connection import connect
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.home import folder_in_home
from firesift.pipeline.load.job import Loaded
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.sources import firms, nifc, places
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import Web


def fetch(
    url: str,
    year: int | None = None,
    only: Sequence[str] = (),
    history_layer: bool = False,
    progress: Progress = silent,
    on_loaded: Callable[[Loaded], None] = silent,
) -> list[str]:
    """A year and the one before it, which gives the features their history. Returns what failed."""
    this_year = datetime.now(UTC).year
    last = year or this_year
    if last > this_year:
        raise FiresiftError(f"{year} has not begun. Give an earlier --year.")
    years = range(last - 1, last + 1)
    parts: dict[str, Callable[[Fetching], None]] = {
        "regions": places.regions,
        "fires": lambda job: nifc.fires(job, years, history_layer),
        "current": nifc.current,
        "history": lambda job: firms.history(job, years),
        "feeds": firms.feeds,
        "rasters": places.rasters,
    }
    wanted = only or [name for name in parts if last == this_year or name not in ("current", "feeds")]
    folder = folder_in_home("downloads")
    with FileLock(folder / "fetch.lock"), connect(url) as connection, Web() as web:
        job = Fetching(url, connection, web, folder, progress, on_loaded)
        for name, part in parts.items():
            if name in wanted:
                part(job)
    return job.failures
