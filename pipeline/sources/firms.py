"""NASA FIRMS: the rolling feeds, the yearly files, and the Area API for the months between."""

import csv
import os
import re
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import NamedTuple

from psycopg.types.range import Range

from firesift.pipeline.database.connection import scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Coverage, Hints
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import NotThereError, QuotaError, address, check_status, retried


class Satellite(NamedTuple):
    name: str
    feed: str
    yearly: str | None
    api: str


MOST_DAYS = 5
HEADER = "latitude,longitude,acq_date,acq_time,satellite,frp\n"
DETECTIONS = Hints(kind="detections")


def satellites(job: Fetching) -> list[Satellite]:
    query = "SELECT satellite, firms_feed, firms_yearly, firms_api FROM sensors WHERE firms_feed IS NOT NULL ORDER BY 1"
    return [Satellite(*row) for row in job.connection.execute(query)]


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def _load_rows(job: Fetching, what: str, text: str, coverage: Coverage) -> None:
    """An empty body is how FIRMS says that there was no fire, or no satellite."""
    if text.strip() and "latitude" not in text[:200]:
        raise FiresiftError(f"{what}: the answer is not a table of detections.")
    job.load_text(f"{what}.csv", text if text.strip() else HEADER, DETECTIONS, coverage)


def feeds(job: Fetching) -> None:
    now = datetime.now(UTC)
    for satellite in satellites(job):
        with job.step("feed", satellite.name):
            what = f"The {satellite.name} feed"
            url = f"{address('FIRMS')}/data/active_fire/{satellite.feed}_USA_contiguous_and_Hawaii_7d.csv"
            coverage = Coverage(now - timedelta(days=6), now, None, "feed", satellite.name)
            _load_rows(job, what, job.web.get(what, url).text, coverage)


def history(job: Fetching, years: range) -> None:
    """Each year from its yearly file or, with a key, from the API. A year with neither brings the one before."""
    key = os.environ.get("FIRMS_MAP_KEY", "").strip()
    for satellite in satellites(job):
        with job.step("history", satellite.name):
            missing = [year for year in years if not _yearly(job, satellite, year)]
            if missing == list(years):
                _yearly(job, satellite, years[0] - 1)
            if key and missing:
                _from_api(job, satellite, key, missing)
            elif missing and satellite.yearly:
                job.progress(
                    f"{satellite.name} has no yearly file for {missing[0]}. Set FIRMS_MAP_KEY to fill the gap."
                )


def _is_fetched(job: Fetching, coverage: Coverage) -> bool:
    query = "SELECT range_agg(during) @> %s FROM fetches WHERE product = %s AND satellite = %s"
    return bool(scalar(job.connection, query, Range(coverage.since, coverage.until), coverage.name, coverage.satellite))


def _yearly(job: Fetching, satellite: Satellite, year: int) -> bool:
    coverage = Coverage(_midnight(date(year, 1, 1)), _midnight(date(year + 1, 1, 1)), None, "year", satellite.name)
    if not satellite.yearly or coverage.until > datetime.now(UTC):
        return False
    if not _is_fetched(job, coverage):
        name, folder = f"{satellite.yearly}_{year}_United_States.csv", f"{address('FIRMS')}/data/country"
        try:
            path = job.web.download(name, f"{folder}/{satellite.yearly}/{year}/{name}", job.folder / name)
        except NotThereError:
            return False
        # A dropped connection can look like the end of the file, but a whole file ends with a whole line.
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 1, 0))
            is_whole = file.read() == b"\n"
        if not is_whole:
            path.replace(path.with_name(f".{name}.part"))
            raise FiresiftError(f"{name}: the download stopped short.")
        job.load(path, DETECTIONS, coverage, name)
        path.unlink()
    return True


def _ask(job: Fetching, key: str, product: str, query: str) -> str:
    response = job.web.client.get(f"{address('FIRMS')}/api/{product}/csv/{key}/{query}")
    # Errors come as plain text, under any status.
    if "transaction limit" in response.text[:200]:
        raise QuotaError("the key's quota is spent")
    if re.match(r"\s*Invalid", response.text):
        said = response.text.replace(key, "***").strip()[:80]
        raise FiresiftError(
            f"The FIRMS API says: {said} Check FIRMS_MAP_KEY, or wait ten minutes if its quota is spent."
        )
    check_status("The FIRMS API", response)
    return response.text


def _from_api(job: Fetching, satellite: Satellite, key: str, years: list[int]) -> None:
    listing = retried("The FIRMS API", partial(_ask, job, key, "data_availability", "ALL"))
    available = {row.get("data_id"): row for row in csv.DictReader(listing.splitlines())}
    (box,) = job.connection.execute("SELECT ST_XMin(s), ST_YMin(s), ST_XMax(s), ST_YMax(s) FROM scope() AS s")
    for source in (f"{satellite.api}_SP", f"{satellite.api}_NRT"):
        if source not in available:
            continue
        first = max(date.fromisoformat(available[source]["min_date"]), date(min(years), 1, 1))
        # The feeds bring the last days, which are still changing.
        last = min(
            date.fromisoformat(available[source]["max_date"]),
            date(max(years), 12, 31),
            datetime.now(UTC).date() - timedelta(2),
        )
        for offset in range(0, (last - first).days + 1, MOST_DAYS):
            start = first + timedelta(offset)
            days = min(MOST_DAYS, (last - start).days + 1)
            coverage = Coverage(_midnight(start), _midnight(start + timedelta(days)), box, source, satellite.name)
            if not _is_fetched(job, coverage):
                query = f"{source}/{','.join(f'{edge:g}' for edge in box)}/{days}/{start}"
                text = retried("The FIRMS API", partial(_ask, job, key, "area", query))
                _load_rows(job, f"{source} from {start}", text, coverage)
