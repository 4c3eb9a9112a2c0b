"""Fetch each part in the order that loads quickest. One that fails does not stop the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from firesift.pipeline.database.connection import connect
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.home import folder_in_home
from firesift.pipeline.load.job import Loaded
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.sources import firms, gfs, goes, history, nifc, nws, places, tiles
from firesift.pipeline.sources.context import Fetching

PARTS_OF_ANY_YEAR = ["regions", "places", "fires", "history", "rasters", "weather"]
PARTS_OF_THIS_YEAR = ["current", "feeds"]


def downloads() -> Path:
    return folder_in_home("downloads")


@dataclass(eq=False)
class Source:
    part: str
    """As `fetch --only` names it."""
    bring: Callable[[Fetching], None]
    of: str = "all"
    """The satellite or the kind of record, where a part has several sources."""
    follows: Sequence["Source"] = ()
    """In a watch, it starts when these have had their first turn."""
    is_backlog: bool = False
    """Whether it fills in the past, for which no score is hurried or held back."""
    is_optional: bool = False
    """Whether a round of a watch counts as a success without it."""
    memory: dict[str, Any] = field(default_factory=dict)

    def fetch(self, url: str, now: datetime, progress: Progress, on_loaded: Callable[[Loaded], None]) -> list[str]:
        """Returns what failed. Two commands take turns at one source, because they would write the same files."""
        with FileLock(downloads() / f"{self.part} {self.of}.lock"), connect(url) as connection:
            job = Fetching(url, connection, downloads(), now, progress, on_loaded, self.memory, self.is_optional)
            self.bring(job)
        return job.failures


def live_sources(url: str) -> list[Source]:
    """Those that keep changing."""
    with connect(url) as connection:
        polar, stationary = firms.satellites(connection), goes.satellites(connection)
    fires_and_pixels = [
        *(Source("current", partial(nifc.current, kind=kind), kind) for kind in nifc.KINDS),
        *(Source("feeds", partial(firms.feed, satellite=each), each.name) for each in polar),
        *(Source("real-time", partial(firms.real_time, satellite=each), each.name) for each in polar),
        *(Source("scans", partial(goes.scans, satellite=each), each.name) for each in stationary),
    ]
    forecast = Source("weather", gfs.current, "forecast")
    return [
        *fires_and_pixels,
        forecast,
        Source("weather", nws.warnings, "warnings"),
        # The others' pixels tell which tiles are wanted.
        Source("rasters", tiles.rasters, follows=fires_and_pixels),
        Source("weather", gfs.recent, "recent", follows=[forecast], is_backlog=True),
    ]


def watched_sources(url: str) -> list[Source]:
    """The live ones and, behind them, what a new database lacks: regions, places and the pixels' history."""
    live = live_sources(url)
    behind = [each for each in live if each.part in ("current", "feeds")]
    context = []
    for part, bring in (("regions", places.regions), ("places", places.places), ("history", history.for_a_watch)):
        context.append(Source(part, partial(_daily, bring), follows=behind, is_backlog=True, is_optional=True))
    return live + context


def _daily(bring: Callable[[Fetching], None], job: Fetching) -> None:
    """Once a day, and in every round until it succeeds."""
    if job.memory.get("done on") != job.now.date():
        bring(job)
        job.memory["done on"] = None if job.failures else job.now.date()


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

    def fires_of_the_year_before(job: Fetching) -> None:
        """Where neither year has its yearly file yet, the year before them is what there is to learn from."""
        if (
            not any(history.has_yearly_file(job, each) for each in years)
            and history.has_yearly_file(job, years[0] - 1)
            and not nifc.is_covered(job, years[0] - 1)
        ):
            nifc.fires(job, [years[0] - 1], history_layer)

    sources = [
        Source("regions", places.regions),
        Source("fires", partial(nifc.fires, years=years, history_layer=history_layer)),
        Source("history", partial(history.history, years=years)),
        Source("fires", fires_of_the_year_before),
        Source("places", places.places),
        *(each for each in live_sources(url) if each.part != "weather" or (last == this_year and not each.is_backlog)),
        Source("weather", partial(gfs.archive, years=years), "archive"),
    ]
    wanted = only or PARTS_OF_ANY_YEAR + (PARTS_OF_THIS_YEAR if last == this_year else [])
    return [
        failure
        for source in sources
        if source.part in wanted
        for failure in source.fetch(url, datetime.now(UTC), progress, on_loaded)
    ]
