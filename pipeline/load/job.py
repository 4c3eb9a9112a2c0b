"""Load files: read, COPY into a staging table, merge. Each file is one transaction."""

import hashlib
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from threading import Event

import pandas as pd
from psycopg.rows import dict_row
from psycopg.types.range import Range

from firesift.pipeline.database.connection import connect
from firesift.pipeline.database.costs import store_matrix
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features.store import BULK_ROWS
from firesift.pipeline.load.formats import RASTER_KINDS, files, folders, records
from firesift.pipeline.load.formats.costs import read_costs
from firesift.pipeline.load.formats.detections import read_detections
from firesift.pipeline.load.formats.kinds import kind_of
from firesift.pipeline.load.formats.table import Hints

WORKERS = 3
BOX = "ST_MakeEnvelope(%s, %s, %s, %s, 4326)"


@dataclass(frozen=True)
class Coverage:
    """The period and area for which a file is complete. No area means the whole country."""

    since: datetime
    until: datetime
    box: tuple[float, float, float, float] | None = None
    name: str | None = None
    """Stating coverage under the same name again corrects it. A file goes by its content."""
    satellite: str | None = None
    """Whose detections a fetch asked for. They replace earlier versions within the period and area."""


@dataclass(frozen=True)
class Loaded:
    source: str
    kind: str
    counts: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        always = ("added", "already_there", "repaired", "skipped")
        counts = dict.fromkeys(always, 0) | {name: count for name, count in self.counts.items() if count}
        words = (f"{count:,} {name.replace('_', ' ').replace('conus', 'CONUS')}" for name, count in counts.items())
        return f"{self.source}: {self.kind}: {', '.join(words)}"


def load(
    url: str,
    paths: Iterable[str | Path],
    hints: Hints | None = None,
    coverage: Coverage | None = None,
    on_loaded: Callable[[Loaded], None] = lambda _: None,
) -> list[Loaded]:
    """Load files and folders, a few files at a time. The first bad file stops those that have not started."""
    hints = hints or Hints()
    failed = Event()

    def work(source: str) -> Loaded | None:
        if failed.is_set():
            return None
        try:
            if folders.is_raster(source) or hints.kind in RASTER_KINDS:
                result = _load_raster(url, source, hints)
            else:
                result = _load_table(url, Path(source), hints, coverage)
        except BaseException as error:
            failed.set()
            if isinstance(error, FiresiftError):
                raise FiresiftError(f"{error} Nothing was loaded from this file.") from error
            raise
        on_loaded(result)
        return result

    with ThreadPoolExecutor(WORKERS) as pool:
        results = [result for wave in folders.waves(folders.expand(paths)) for result in pool.map(work, wave) if result]
    # The planner must know about a large load before the next command queries it.
    if sum(result.counts.get("added", 0) for result in results) >= BULK_ROWS:
        with connect(url) as connection:
            connection.execute("SET default_statistics_target = 20")
            connection.execute("ANALYZE detections, label_store, density_store, persistent_sites")
    return results


def describe_coverage(url: str) -> str:
    with connect(url) as connection:
        rows = connection.execute(
            """SELECT covered_from::date, (covered_until - interval '1 second')::date, stated_for IS NULL,
                ST_XMin(geom), ST_YMin(geom), ST_XMax(geom), ST_YMax(geom) FROM coverage ORDER BY 1, 2, 4"""
        ).fetchall()
    lines = [
        f"Covered: {first} to {last}, within {' '.join(f'{edge:.1f}' for edge in box)}"
        f" ({'inferred' if inferred else 'stated'})"
        for first, last, inferred, *box in rows
    ]
    nothing = "Too few perimeters to infer coverage, so no detection counts as a non-wildfire. State it with --covers."
    return "\n".join(lines) or nothing


def _load_raster(url: str, source: str, hints: Hints) -> Loaded:
    from firesift.pipeline.load.formats.rasters import read_raster
    from firesift.pipeline.load.formats.scenes import is_scene, read_scene

    if is_scene(source, hints):
        return _load_scene(url, source, read_scene(source, hints))
    kind, facts = read_raster(source, hints)
    with connect(url) as connection:
        changed = connection.execute(
            """SELECT firesift.merge_raster(%(source)s, %(layer)s, %(scheme)s, %(crs)s, %(pixel_m)s, %(days)s,
                %(fingerprint)s, ST_MakeEnvelope(%(west)s, %(south)s, %(east)s, %(north)s, 4326))""",
            facts,
        ).fetchall()[0][0]
    return Loaded(source, kind, {"added" if changed else "already_there": 1})


def _load_scene(url: str, source: str, facts: dict[str, object]) -> Loaded:
    with connect(url) as connection:
        outcome = connection.execute(
            """SELECT firesift.merge_scene(%(fire)s, %(observed_on)s, %(fire_pixels)s, %(missing_bands)s::smallint[],
                %(source)s, %(fingerprint)s, ST_GeomFromWKB(%(footprint)s, 4326))""",
            facts,
        ).fetchall()[0][0]
    return Loaded(source, "scenes", {outcome: 1})


def _load_table(url: str, path: Path, hints: Hints, coverage: Coverage | None) -> Loaded:
    table = files.open_table(path, hints)
    kind = kind_of(table)
    stage = "records"
    match kind:
        case "detections":
            stage, rows, merge, arguments = "detections", read_detections(table), "merge_detections()", []
            if coverage and coverage.satellite:
                merge = f"merge_fetched(%s, %s, %s, {BOX})"
                arguments = [coverage.name, coverage.satellite, *_extent(coverage)]
        case "list of scenes":
            # It looks like a table of incidents, and says nothing that the scenes do not.
            return Loaded(table.source, kind, {"skipped": len(table.rows)})
        case "costs":
            name = re.sub(r"(?i)(\.(csv|tsv|txt|json|xlsx?|ods|parquet|gz|zip))+$", "", path.name)
            with connect(url) as connection:
                return Loaded(table.source, f"cost matrix {name}", store_matrix(connection, name, read_costs(table)))
        case "perimeters":
            rows, merge = records.read_perimeters(table), f"merge_perimeters(%s, %s, {BOX})"
            arguments = _statement(rows, coverage)
        case "incidents":
            rows, merge, arguments = records.read_incidents(table), "merge_incidents()", []
        case _:
            rows, merge, arguments = records.read_regions(table, kind), "merge_regions(%s)", [kind[:-1]]
    with connect(url) as connection, connection.transaction():
        connection.execute(f"SELECT firesift.stage_{stage}()")
        write_frame(connection, f"staged_{stage}", rows)
        cursor = connection.cursor(row_factory=dict_row)
        counts = cursor.execute(f"SELECT * FROM firesift.{merge}", arguments).fetchall()[0]
    counts["already_there"] = len(rows) - counts["added"] - counts["updated"] - counts.get("skipped", 0)
    counts["skipped"] = counts.get("skipped", 0) + len(table.rows) - len(rows)
    return Loaded(table.source, kind, counts)


def _statement(rows: pd.DataFrame, coverage: Coverage | None) -> list[object]:
    if coverage is None:
        return [None] * 6
    content = hashlib.sha256(" ".join(sorted(rows.fire_id)).encode()).hexdigest()[:16]
    return [coverage.name or content, *_extent(coverage)]


def _extent(coverage: Coverage) -> list[object]:
    return [Range(coverage.since, coverage.until), *(coverage.box or [None] * 4)]
