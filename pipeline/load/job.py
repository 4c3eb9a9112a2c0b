"""Load files, a few at a time. Each file is one transaction."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event

from firesift.pipeline.database.connection import BULK_ROWS, analyse_after, connect
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import folders
from firesift.pipeline.load.formats.table import Hints
from firesift.pipeline.load.merging import GOES, Coverage, Loaded
from firesift.pipeline.load.source import Source, most_loads

__all__ = ["Coverage", "Hints", "Loaded", "covered_periods", "load"]

WORKERS = 3


def load(
    url: str,
    paths: Iterable[str | Path],
    hints: Hints | None = None,
    coverage: Coverage | None = None,
    on_loaded: Callable[[Loaded], None] = lambda _: None,
    fetched_as: str | None = None,
) -> list[Loaded]:
    """The first bad file stops those that have not started. A fetch gives its own name for what it brought."""
    sources, failed = folders.expand(paths), Event()
    reading = replace(hints or Hints(), is_fetched=bool(fetched_as))
    with connect(url) as connection:
        # Files count as loaded in the order given, whichever is quickest.
        needed = {source: most_loads(source, reading) if source != sources[-1] else 1 for source in sources}
        ids = connection.execute("SELECT next_load_id() FROM generate_series(1, %s) ORDER BY 1", [sum(needed.values())])
        load_ids = {source: [load_id for (load_id,) in ids.fetchmany(count)] for source, count in needed.items()}

    def work(source: str) -> list[Loaded]:
        if failed.is_set():
            return []
        try:
            with connect(url) as connection:
                results = Source(connection, source, load_ids[source], reading, coverage, fetched_as).load()
        except BaseException as error:
            failed.set()
            if isinstance(error, FiresiftError):
                raise FiresiftError(f"{error} Nothing was loaded from this file.") from error
            raise
        for result in results:
            on_loaded(result)
        return results

    with ThreadPoolExecutor(WORKERS) as pool:
        # A new thread sets up its map projections afresh, which takes longer than loading a scan.
        each = pool.map if len(sources) > 1 else map
        results = [result for wave in folders.waves(sources) for of_file in each(work, wave) for result in of_file]
    added = sum(result.counts.get("added", 0) for result in results if result.kind in ("detections", GOES))
    if added >= BULK_ROWS:
        with connect(url) as connection:
            analyse_after(connection, added, "detections, label_store, density_store, persistent_sites, goes_pixels")
    return results


def covered_periods(url: str) -> list[tuple]:
    """The first and last day of each, whether it was inferred, and its west, south, east and north."""
    with connect(url) as connection:
        return connection.execute(
            """SELECT covered_from::date, (covered_until - interval '1 second')::date, stated_for IS NULL,
                ST_XMin(geom), ST_YMin(geom), ST_XMax(geom), ST_YMax(geom) FROM coverage ORDER BY 1, 2, 4"""
        ).fetchall()
