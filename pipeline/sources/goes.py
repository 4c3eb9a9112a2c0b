"""NOAA's GOES fire scans, each taken as it appears in its satellite's public bucket."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.load.job import Hints
from firesift.pipeline.sources import buckets
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import address

PRODUCT = "ABI-L2-FDCC"
CATCH_UP = timedelta(hours=3)
# After so many, the rest wait for the next poll.
MOST_FAILURES = 3


class Satellite(NamedTuple):
    name: str
    bucket: str

    def url(self) -> str:
        return address("GOES").replace("{bucket}", self.bucket)


def satellites(connection: Connection) -> list[Satellite]:
    query = "SELECT satellite, bucket FROM sensors WHERE bucket IS NOT NULL ORDER BY 1"
    return [Satellite(*row) for row in connection.execute(query)]


def scans(job: Fetching, satellite: Satellite) -> None:
    keys: dict[datetime, str] = {}
    with job.step("scan", "list of scans", satellite.name):
        keys = dict(_recent_scans(job, satellite))
    wanted = job.connection.execute("SELECT scans_to_fetch(%s, %s)", [satellite.name, list(keys)]).fetchall()
    for (start,) in wanted:
        with job.step("scan", "scan", satellite.name, start):
            name = keys[start].rpartition("/")[2]
            job.load_answer(name, ".nc", job.web.get(name, f"{satellite.url()}/{keys[start]}").content, Hints())
        if len(job.failures) >= MOST_FAILURES:
            break


def _recent_scans(job: Fetching, satellite: Satellite) -> Iterator[tuple[datetime, str]]:
    """When each began, and its key. Folders sort by time, so one listing runs on across hours, days and years."""
    since, number = job.now - CATCH_UP, satellite.name.removeprefix("GOES-")
    pattern = rf"{PRODUCT}/\d{{4}}/\d{{3}}/\d\d/OR_{PRODUCT}-M\d_G{number}_s(\d{{13}})\d_e\d+_c\d+\.nc"
    what, after = f"The {satellite.name} bucket", f"{PRODUCT}/{since:%Y/%j/%H}/"
    for key in buckets.names(job.web, what, satellite.url(), f"{PRODUCT}/", after):
        if named := re.fullmatch(pattern, key):
            start = datetime.strptime(named[1], "%Y%j%H%M%S").replace(tzinfo=UTC)
            if start >= since:
                yield start, named[0]
