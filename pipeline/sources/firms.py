"""NASA FIRMS as it is now: the keyless rolling feeds, and the Area API's real-time rows."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import NamedTuple

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Coverage, Hints
from firesift.pipeline.sources.context import Fetching, firms_key, without_key
from firesift.pipeline.sources.web import QuotaError, address, check_status

HEADER = "latitude,longitude,acq_date,acq_time,satellite,frp\n"
DETECTIONS = Hints(kind="detections")
FEED_WHOLE_DAYS = 6
Box = tuple[float, float, float, float]


class Satellite(NamedTuple):
    name: str
    feed: str
    yearly: str | None
    api: str
    retired_at: datetime | None

    def is_retired(self, now: datetime) -> bool:
        return self.retired_at is not None and self.retired_at <= now


def satellites(connection: Connection) -> list[Satellite]:
    query = """SELECT satellite, firms_feed, firms_yearly, firms_api, retired_at FROM sensors
        WHERE firms_feed IS NOT NULL ORDER BY 1"""
    return [Satellite(*row) for row in connection.execute(query)]


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def feed(job: Fetching, satellite: Satellite) -> None:
    """A retired satellite's feed may be stale, empty or gone, and none of that is a failure."""
    forgiven = [FiresiftError] if satellite.is_retired(job.now) else []
    with job.step("feed", "feed", satellite.name), suppress(*forgiven):
        what = f"The {satellite.name} feed"
        url = f"{address('FIRMS')}/data/active_fire/{satellite.feed}_USA_contiguous_and_Hawaii_7d.csv"
        coverage = Coverage(job.now - timedelta(FEED_WHOLE_DAYS), job.now, None, "feed", satellite.name)
        _load_if_changed(job, what, job.web.get(what, url).text, coverage)


def real_time(job: Fetching, satellite: Satellite) -> None:
    """The API counts in UTC days, so yesterday is asked for too: it holds the newest pass until long after midnight."""
    if not firms_key() or satellite.is_retired(job.now):
        return
    with job.step("real time", "real time", satellite.name):
        yesterday, box = job.now.date() - timedelta(1), scope(job)
        text = ask_for_area(job, f"{satellite.api}_NRT", box, yesterday, days=2)
        coverage = Coverage(midnight(yesterday), job.now, box, "real time", satellite.name)
        _load_if_changed(job, f"The {satellite.name} real-time rows", text, coverage)


def _load_if_changed(job: Fetching, what: str, text: str, coverage: Coverage) -> None:
    """Or once an hour, because a row that is no longer listed can also leave by its age."""
    version = (hash(text), f"{job.now:%F %H}")
    if job.memory.get(what) != version:
        load_rows(job, what, text, coverage)
        job.memory[what] = version


def load_rows(job: Fetching, what: str, text: str, coverage: Coverage) -> None:
    """An empty body is how FIRMS says that there was no fire, or no satellite."""
    if text.strip() and "latitude" not in text[:200]:
        raise FiresiftError(f"{what}: the answer is not a table of detections.")
    job.load_answer(what, ".csv", (text if text.strip() else HEADER).encode(), DETECTIONS, coverage)


def scope(job: Fetching) -> Box:
    (box,) = job.connection.execute("SELECT ST_XMin(s), ST_YMin(s), ST_XMax(s), ST_YMax(s) FROM scope() AS s")
    return box


def ask_for_area(job: Fetching, source: str, box: Box, first: date, days: int) -> str:
    return ask(job, "area", f"{source}/{','.join(f'{edge:g}' for edge in box)}/{days}/{first}")


def ask(job: Fetching, product: str, query: str) -> str:
    return job.web.retried("The FIRMS API", partial(_ask_once, job, product, query))


def _ask_once(job: Fetching, product: str, query: str) -> str:
    response = job.web.request("GET", f"{address('FIRMS')}/api/{product}/csv/{firms_key()}/{query}")
    text = without_key(response.text)
    # Errors come as plain text, under any status.
    if "transaction limit" in text[:200]:
        raise QuotaError("the key's quota is spent")
    if re.match(r"\s*Invalid", text):
        raise FiresiftError(
            f"The FIRMS API says: {text.strip()[:80]} Check FIRMS_MAP_KEY, or wait ten minutes if its quota is spent."
        )
    check_status("The FIRMS API", response)
    return text
