"""NASA FIRMS's past: the yearly files, and the Area API for the months that have none."""

import csv
from collections.abc import Iterator
from datetime import date, timedelta

from psycopg.types.range import Range

from firesift.pipeline.database.connection import scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Coverage
from firesift.pipeline.sources import firms
from firesift.pipeline.sources.context import Fetching, firms_key
from firesift.pipeline.sources.firms import Satellite, midnight
from firesift.pipeline.sources.web import NotThereError, address

MOST_DAYS = 5
DAYS_OF_A_HISTORY = 90
# The feeds bring the last days, which are still changing.
SETTLED_AFTER = timedelta(days=2)


def history(job: Fetching, years: range) -> None:
    """Each year from its yearly file or, with a key, from the API. If none has a file, the year before is brought."""
    for satellite in firms.satellites(job.connection):
        with job.step("archive", "history", satellite.name):
            missing = [year for year in years if not _yearly(job, satellite, year)]
            if missing == list(years):
                _yearly(job, satellite, years[0] - 1)
            missing = [year for year in missing if not satellite.is_retired(midnight(date(year, 1, 1)))]
            if missing and firms_key():
                _from_api(job, satellite, missing)
            elif missing and satellite.yearly:
                job.progress(
                    f"{satellite.name} has no yearly file for {missing[0]}. Set FIRMS_MAP_KEY to fill the gap."
                )


def for_a_watch(job: Fetching) -> None:
    """This year and the last, unless the user has loaded a history of their own."""
    has_own = """SELECT count(DISTINCT day) >= %s AND NOT EXISTS (SELECT FROM fetches WHERE product = 'year')
        FROM daily_spans WHERE day_number(%s) - day <@ history_years()"""
    if not scalar(job.connection, has_own, DAYS_OF_A_HISTORY, job.now):
        history(job, range(job.now.year - 1, job.now.year + 1))


def has_yearly_file(job: Fetching, year: int, satellite: str | None = None) -> bool:
    query = """SELECT EXISTS (
        SELECT FROM fetches WHERE product = 'year' AND during @> %s AND satellite = coalesce(%s, satellite))"""
    return scalar(job.connection, query, Range(*_span(year)), satellite)


def _span(year: int) -> tuple:
    return midnight(date(year, 1, 1)), midnight(date(year + 1, 1, 1))


def _yearly(job: Fetching, satellite: Satellite, year: int) -> bool:
    """Whether the year's file is loaded."""
    since, until = _span(year)
    if not satellite.yearly or until > job.now or satellite.is_retired(since):
        return False
    if not has_yearly_file(job, year, satellite.name):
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
        job.load(path, firms.DETECTIONS, Coverage(since, until, None, "year", satellite.name), name)
        path.unlink()
    return has_yearly_file(job, year, satellite.name)


def _from_api(job: Fetching, satellite: Satellite, years: list[int]) -> None:
    listing = csv.DictReader(firms.ask(job, "data_availability", "ALL").splitlines())
    available = {row.get("data_id"): row for row in listing}
    box, newest = firms.scope(job), min((job.now - SETTLED_AFTER).date(), (satellite.retired_at or job.now).date())
    standard, near_real_time = f"{satellite.api}_SP", f"{satellite.api}_NRT"
    # Where the two overlap, a day that came as standard is not asked for again.
    for source, as_good in ((standard, [standard]), (near_real_time, [standard, near_real_time])):
        if source not in available:
            continue
        first = max(date.fromisoformat(available[source]["min_date"]), date(min(years), 1, 1))
        last = min(date.fromisoformat(available[source]["max_date"]), date(max(years), 12, 31), newest)
        wanted = job.connection.execute("SELECT unfetched_days(%s, %s, %s, %s)", [satellite.name, as_good, first, last])
        for start, days in _runs([day for (day,) in wanted]):
            coverage = Coverage(midnight(start), midnight(start + timedelta(days)), box, source, satellite.name)
            firms.load_rows(job, f"{source} from {start}", firms.ask_for_area(job, source, box, start, days), coverage)


def _runs(days: list[date]) -> Iterator[tuple[date, int]]:
    """The first day and the length of each run of days that one request can bring."""
    while days:
        length = sum(day == days[0] + timedelta(place) for place, day in enumerate(days[:MOST_DAYS]))
        yield days[0], length
        days = days[length:]
