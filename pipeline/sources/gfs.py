"""NOAA's GFS forecasts, as single fields by byte range.

Only each day's 06 UTC run is taken, and the same fields of it whether it is new or years old, so that a model learns
from what it will be fed.
"""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats.grib import GFS_DELAY
from firesift.pipeline.load.job import Hints
from firesift.pipeline.sources import buckets
from firesift.pipeline.sources.context import DEADLINE_SECONDS, Fetching
from firesift.pipeline.sources.web import NotThereError, Web, address

RUN_HOUR = 6
FIRST_DAY, FIRST_DAY_IN_ATMOS_FOLDER = date(2021, 1, 1), date(2021, 3, 23)
RECENT_DAYS = 90
# A round of a watch starts no download after this long. The next round goes on.
ROUND_SECONDS = 240
WORKERS = 4
# After so many, the archive is taken to be down.
MOST_FAILURES = 4
# As an index names them. Rain is the total since the run began.
AIR = ["TMP:2 m above ground:", "RH:2 m above ground:", "UGRD:10 m above ground:", "VGRD:10 m above ground:"]
GUST, RAIN = "GUST:surface:", "APCP:surface:0-"


class Extract(NamedTuple):
    """The part of a run that is one load."""

    title: str
    fields: dict[int, list[str]]
    """By step, in hours from the run's start."""

    def name(self, day: date) -> str:
        return f"GFS {self.title} of {day}"


# 21:00 UTC on the run's day and the next.
AFTERNOONS = Extract("afternoons", {step: [*AIR, RAIN] for step in (15, 39)})
# These are shown to people, and no model reads them.
HOURS = Extract("hours", {step: [GUST] if step in AFTERNOONS.fields else [*AIR, GUST] for step in range(9, 40, 6)})


def current(job: Fetching) -> None:
    """A run that is late is no failure: the next round asks again."""
    day = _day_of_latest_run(job.now)
    with job.step("forecast", "GFS forecast"), suppress(NotThereError):
        for extract in (AFTERNOONS, HOURS):
            if _unfetched(job, extract, [day]):
                _bring(job, job.web, extract, day)


def recent(job: Fetching) -> None:
    today = _day_of_latest_run(job.now)
    with job.step("forecast", "recent GFS runs"):
        _bring_days(job, today - timedelta(RECENT_DAYS), today, ROUND_SECONDS)


def archive(job: Fetching, years: Sequence[int]) -> None:
    """The run of the day before the first has that day's afternoon too."""
    until = min(date(years[-1] + 1, 1, 1), _day_of_latest_run(job.now))
    with job.step("forecast", "GFS archive"):
        _bring_days(job, max(date(years[0], 1, 1) - timedelta(1), FIRST_DAY), until, float("inf"))


def _day_of_latest_run(now: datetime) -> date:
    return (now - GFS_DELAY - timedelta(hours=RUN_HOUR)).date()


def _unfetched(job: Fetching, extract: Extract, days: list[date]) -> list[date]:
    query = "SELECT source FROM loads WHERE kind = 'weather' AND source = ANY (%s)"
    stored = {name for (name,) in job.connection.execute(query, [[extract.name(day) for day in days]])}
    return [day for day in days if extract.name(day) not in stored]


def _bring_days(job: Fetching, first: date, until: date, seconds: float) -> None:
    """Newest first, and several at a time. Each run is loaded as it comes, so a fetch that is stopped loses nothing."""
    wanted = _unfetched(job, AFTERNOONS, [until - timedelta(ago + 1) for ago in range((until - first).days)])
    days = _on_offer(job, wanted) if wanted else []
    missing = set(wanted) - set(days)
    failures: list[Exception] = []
    last_start = time.monotonic() + seconds

    def bring(day: date) -> None:
        try:
            if len(failures) < MOST_FAILURES and time.monotonic() < last_start:
                _bring(job, Web(DEADLINE_SECONDS["forecast"]), AFTERNOONS, day)
        except NotThereError:
            missing.add(day)
        except FiresiftError as error:
            failures.append(error)

    with ThreadPool(WORKERS) as pool:
        for _ in pool.imap(bring, days):
            pass
    if missing:
        job.progress(f"GFS has no run for {len(missing):,} of the days from {min(missing)} to {max(missing)}.")
    if failures:
        raise failures[0]


def _on_offer(job: Fetching, days: list[date]) -> list[date]:
    """One listing saves asking for each day. A mirror that gives none is asked for them all."""
    try:
        after = f"gfs.{min(days):%Y%m%d}"
        folders = set(buckets.names(job.web, "The GFS bucket", address("GFS"), "gfs.", after, folders=True))
    except FiresiftError:
        return days
    return [day for day in days if f"gfs.{day:%Y%m%d}/" in folders]


def _bring(job: Fetching, web: Web, extract: Extract, day: date) -> None:
    """GRIB fields can be joined end to end. All indexes come first, so that half a run costs no download."""
    name, urls = extract.name(day), {step: _url(day, step) for step in extract.fields}
    ranges = [
        (url, span)
        for step, url in urls.items()
        for span in byte_ranges(name, web.get(name, f"{url}.idx").text, extract.fields[step])
    ]
    with TemporaryDirectory(dir=job.folder) as folder:
        path = Path(folder, "run.grib2")
        path.write_bytes(b"".join(web.get_range(name, url, *span) for url, span in ranges))
        job.load(path, Hints(), name=name)


def _url(day: date, step: int) -> str:
    folder = f"gfs.{day:%Y%m%d}/{RUN_HOUR:02}{'/atmos' if day >= FIRST_DAY_IN_ATMOS_FOLDER else ''}"
    return f"{address('GFS')}/{folder}/gfs.t{RUN_HOUR:02}z.pgrb2.0p25.f{step:03}"


def byte_ranges(what: str, index: str, fields: list[str]) -> list[tuple[int, int | None]]:
    """Where each field starts, and where the next does. A line is like 14:6690486:d=2022101406:GUST:surface:..."""
    entries = [(int(start), label) for start, label in re.findall(r"(?m)^[\d.]+:(\d+):d=\d+:(.*)", index)]
    ranges = []
    for field in fields:
        start = next((start for start, label in entries if label.startswith(field)), None)
        if start is None:
            raise FiresiftError(f"{what}: an index does not list {field.split(':')[0]}.")
        ranges.append((start, min((later for later, _ in entries if later > start), default=None)))
    return ranges
