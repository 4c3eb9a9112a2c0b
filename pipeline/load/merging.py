"""One load: read a table, scan or raster, COPY it into a staging table, merge it, and record the load."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from psycopg.rows import dict_row
from psycopg.types.json import Jsonb
from psycopg.types.range import Range

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import read_frame, write_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import PLACE_KINDS, folders, grib, records, scans
from firesift.pipeline.load.formats.costs import read_costs
from firesift.pipeline.load.formats.detections import without_repeats
from firesift.pipeline.load.formats.drought import read_drought
from firesift.pipeline.load.formats.pixels import read_pixels
from firesift.pipeline.load.formats.places import read_places
from firesift.pipeline.load.formats.regions import read_regions
from firesift.pipeline.load.formats.satellites import Satellite
from firesift.pipeline.load.formats.table import Hints, Table, read_good_rows
from firesift.pipeline.load.formats.weather import read_weather

BOX = "ST_MakeEnvelope(%s, %s, %s, %s, 4326)"
COUNTS = ("added", "updated", "already_there", "repaired", "skipped")
MOST_ROWS_LISTED = 100
MOST_REASONS_NOTED = 5
RECORD_KINDS = ("perimeters", "incidents")
GOES = "GOES pixels"
Counts = dict[str, int]
# Each kind's staging table and reader.
SURROUNDINGS: dict[str, tuple[str, Callable[[Table], pd.DataFrame]]] = {
    "weather": ("weather", read_weather),
    "drought": ("drought", read_drought),
    **{kind: ("places", partial(read_places, kind=kind)) for kind in PLACE_KINDS},
}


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

    def extent(self) -> list[object]:
        return [Range(self.since, self.until), *(self.box or [None] * 4)]


@dataclass(frozen=True)
class Loaded:
    source: str
    kind: str
    counts: Counts = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What the reader chose or assumed, such as which column it took for what."""


@dataclass
class Load:
    connection: Connection
    load_id: int
    path: str
    layer: str
    """Its name within a file that has several."""
    hints: Hints
    coverage: Coverage | None = None
    fetched_as: str | None = None
    is_new: bool | None = None
    """Whether this source has not come with this content before. Its first part tells."""
    top_stages: dict[str, int] = field(default_factory=dict)
    """The latest processing stage among each satellite's rows."""
    kind: str = ""
    counts: Counter[str] = field(default_factory=Counter)
    set_aside: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def table(self, kind: str, table: Table) -> None:
        self.kind, counts = self._table(kind, table)
        self.counts.update(counts)
        listed = table.set_aside[: MOST_ROWS_LISTED - len(self.set_aside)]
        self.set_aside += [f"{table.unit} {row}: {reason}" for row, reason in listed]
        self.notes += table.notes
        if kind in RECORD_KINDS:
            reasons = Counter(reason for _, reason in table.set_aside).most_common(MOST_REASONS_NOTED)
            self.notes += [f"skipped: {count:,} with {reason}" for reason, count in reasons]

    def finish(self) -> Loaded:
        """Records the load."""
        if self.coverage and self.kind in ("detections", GOES):
            self.counts["replaced"] += self._complete(self.coverage)
        if self.is_new:
            self.connection.execute(
                f"UPDATE loads SET ({', '.join(COUNTS)}, set_aside) = (%s, %s, %s, %s, %s, %s) WHERE load_id = %s",
                [*(self.counts[name] for name in COUNTS), Jsonb(self.set_aside), self.load_id],
            )
        source = self.fetched_as or self.path
        notes = [] if self.fetched_as else self.notes
        return Loaded(f"{source} ({self.layer})" if self.layer else source, self.kind, dict(self.counts), notes)

    def _finished_as(self, kind: str, counts: Counts) -> Loaded:
        self.kind, self.counts = kind, Counter(counts)
        return self.finish()

    def _begin(self, kind: str, fingerprint: str) -> None:
        source = self.fetched_as or folders.recorded_as(self.path)
        ((self.load_id, self.is_new),) = self.connection.execute(
            "SELECT * FROM begin_load(%s, %s, %s, %s)",
            [self.load_id, f"{source}/{self.layer}" if self.layer else source, kind, fingerprint],
        )

    def _merge(self, function: str, *arguments: object) -> dict[str, Any]:
        """Every merge takes the load's id first."""
        cursor = self.connection.cursor(row_factory=dict_row)
        return cursor.execute(f"SELECT * FROM {function}", [self.load_id, *arguments]).fetchall()[0]

    def _begin_with(self, kind: str, *frames: pd.DataFrame) -> None:
        """A file that comes in parts is known by its first."""
        if self.is_new is None:
            self._begin(kind, _checksum(*frames))

    def _stage(self, staging: str, rows: pd.DataFrame) -> None:
        self.connection.execute(f"SELECT stage_{staging}()")
        write_frame(self.connection, f"staged_{staging}", rows)

    def _table(self, kind: str, table: Table) -> tuple[str, Counts]:
        match kind:
            case "list of scenes":
                # It looks like a table of incidents, and says nothing that the scenes do not.
                return kind, {"skipped": len(table.rows)}
            case "costs":
                return self._costs(table)
            case "detections":
                kind, counts = self._pixels(table)
            case _ if kind in RECORD_KINDS:
                counts = self._records(table, kind)
            case _ if kind in SURROUNDINGS:
                staging, reader = SURROUNDINGS[kind]
                counts = self._surroundings(kind, staging, read_good_rows(reader, table))
            case _:
                rows = read_regions(table, kind)
                self._begin_with(kind, rows)
                self._stage("regions", rows)
                counts = self._merge("merge_regions(%s, %s)", kind.removesuffix("s")) | {"kept": len(rows)}
        return kind, _with_the_rest(counts, len(table.rows) + table.broken_lines)

    def _surroundings(self, kind: str, staging: str, rows: pd.DataFrame) -> Counts:
        self.connection.execute("SELECT take_lock('surroundings')")
        self._begin_with(kind, rows)
        if not self.is_new:
            return {"kept": len(rows)}
        self._stage(staging, rows)
        return {"kept": len(rows)} | self._merge(f"merge_{staging}(%s)")

    def forecast(self) -> Loaded:
        sites = read_frame(self.connection, "SELECT * FROM weather_lattice()")
        rows = grib.read_grib(self.path, self.fetched_as or self.path, sites)
        return self._finished_as("weather", _with_the_rest(self._surroundings("weather", "weather", rows), len(rows)))

    def _pixels(self, table: Table) -> tuple[str, Counts]:
        satellites, latest = satellites_of(self.connection), scalar(self.connection, "SELECT latest_possible()")
        pixels = read_good_rows(lambda rows: read_pixels(rows, satellites, latest), table)
        if not table.is_last or self._is_stated_complete():
            # Parts take the locks of their own years, and a stated period reaches others: no other load may run.
            self.connection.execute("SELECT take_lock('records')")
        kind = GOES if pixels.detections.empty and not pixels.goes.empty else "detections"
        detections = without_repeats(pixels.detections)
        self._begin_with(kind, detections, pixels.goes)
        counts: Counter[str] = Counter()
        if kind != GOES:
            counts.update(self._detections(detections))
        if not pixels.goes.empty:
            counts.update(self._goes(pixels.goes))
        return kind, dict(counts)

    def _is_stated_complete(self) -> bool:
        """A file of pixels removes others only where its owner gave both a period and a box."""
        return bool(self.coverage and self.coverage.box and not self.coverage.satellite and not self.fetched_as)

    def _complete(self, stated: Coverage) -> int:
        """How many pixels of earlier stages this removes."""
        if stated.satellite:
            fetch = f"complete_fetch(%s, %s, %s, %s, %s, {BOX}) AS replaced"
            top_stage = max([0, *self.top_stages.values()])
            return self._merge(fetch, stated.name, stated.satellite, top_stage, *stated.extent())["replaced"]
        if not self._is_stated_complete():
            return 0
        statement = f"state_complete(%s, %s, %s, %s, {BOX}) AS replaced"
        return sum(self._merge(statement, *each, *stated.extent())["replaced"] for each in self.top_stages.items())

    def scan(self) -> Loaded:
        latest = scalar(self.connection, "SELECT latest_possible()")
        scan = scans.read_scan(self.path, self.fetched_as or self.path, satellites_of(self.connection), latest)
        # Scans without fire differ only in this.
        self._begin(GOES, f"{scan.satellite} {scan.started_at:%Y-%m-%d %H:%M} {_checksum(scan.pixels)}")
        return self._finished_as(GOES, _with_the_rest(self._goes(scan.pixels), len(scan.pixels)))

    def _detections(self, rows: pd.DataFrame) -> Counts:
        self._stage("detections", rows)
        for satellite, stage in rows.groupby("satellite").stage.max().items():
            self.top_stages[satellite] = max(stage, self.top_stages.get(satellite, stage))
        return self._merge("merge_detections(%s)") | {"kept": len(rows)}

    def _goes(self, rows: pd.DataFrame) -> Counts:
        from firesift.pipeline.load.parallax import with_shifts

        self._stage("goes_pixels", with_shifts(self.connection, rows))
        return self._merge("merge_goes_pixels(%s)")

    def _records(self, table: Table, kind: str) -> Counts:
        rows = read_good_rows(records.read_perimeters if kind == "perimeters" else records.read_incidents, table)
        self._begin_with(kind, rows)
        self._stage("records", rows)
        fires = rows.fire_id[rows.type != "other"]
        statement: list[object] = [None] * 6
        if self.coverage and kind == "perimeters":
            content = hashlib.sha256(" ".join(sorted(fires)).encode()).hexdigest()[:16]
            statement = [self.coverage.name or content, *self.coverage.extent()]
        return self._merge(f"merge_records(%s, %s, %s, %s, {BOX})", kind, *statement) | {"kept": len(fires)}

    def _costs(self, table: Table) -> tuple[str, Counts]:
        name = re.sub(r"(?i)(\.(csv|tsv|txt|json|xlsx?|ods|parquet|gz|zip))+$", "", Path(self.layer or self.path).name)
        dollars = read_costs(table).sort_values(["actual", "called"]).dollars.tolist()
        self.connection.execute("SELECT take_lock('costs')")
        query = "SELECT array_agg(dollars ORDER BY actual, called) FROM costs WHERE matrix = %s"
        stored = scalar(self.connection, query, name)
        if name != "paper":
            self._begin("costs", hashlib.sha256(json.dumps(dollars).encode()).hexdigest())
            if self.is_new or stored != dollars:
                self._merge("state_facts(%s, %s, %s), rebuild_matrix(%s)", name, Jsonb(dollars), name)
        elif stored != dollars:
            raise FiresiftError("A cost matrix is named after its file, and 'paper' is taken. Rename the file.")
        return f"cost matrix {name}", {"already_there" if stored == dollars else "updated" if stored else "added": 1}

    def raster(self, member: str) -> Loaded:
        """`member` names it within a zip."""
        from firesift.pipeline.load.formats.rasters import read_raster
        from firesift.pipeline.load.formats.scenes import is_scene, read_scene
        from firesift.pipeline.load.parallax import following_terrain

        if not member and is_scene(self.path, self.hints):
            kind, facts = "scenes", read_scene(self.path, self.hints)
            self._begin(kind, facts["fingerprint"])
            counts = self._merge("merge_scene(%s, %s)", Jsonb(facts))
        else:
            raster = read_raster(self.path, member, self.hints)
            kind, facts, self.notes = raster.kind, raster.facts, raster.notes
            self._begin(kind, facts["fingerprint"])
            with following_terrain(self.connection):
                counts = self._merge("merge_raster(%s, %s)", Jsonb(facts))
        if other := counts.pop("clashes_with", None):
            raise FiresiftError(
                f"{self.path}: its values read as {' or '.join(facts['schemes'])}, unlike those of {other}. "
                "If it is a tile of the same map, give --legend. To change maps, firesift unload the old one first."
            )
        return self._finished_as(kind, counts | {"already_there": int(not any(counts.values()))})


def satellites_of(connection: Connection) -> list[Satellite]:
    query = "SELECT satellite, spellings, longitude, slot, in_slot_since FROM sensors ORDER BY in_slot_since"
    return [Satellite(*row) for row in connection.execute(query)]


def _checksum(*frames: pd.DataFrame) -> str:
    """A sum, so that the order of the rows does not matter."""
    hashes = [pd.util.hash_pandas_object(rows, index=False, categorize=False) for rows in frames if len(rows)]
    return f"{sum(int(each.sum()) for each in hashes):x}-{sum(map(len, frames))}"


def _with_the_rest(counts: Counts, rows: int) -> Counts:
    """Of a source's rows, those that were not kept were skipped, and those that changed nothing were already there."""
    kept = counts.pop("kept")
    stored = sum(counts.get(name, 0) for name in ("added", "updated", "outdated"))
    return counts | {"already_there": kept - stored, "skipped": rows - kept}
