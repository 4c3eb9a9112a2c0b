"""One source into the database: read it, COPY it into a staging table, merge it, and record the load."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from psycopg.rows import dict_row
from psycopg.types.json import Jsonb
from psycopg.types.range import Range

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import RASTER_KINDS, files, folders, records
from firesift.pipeline.load.formats.costs import read_costs
from firesift.pipeline.load.formats.detections import read_detections
from firesift.pipeline.load.formats.kinds import kind_of
from firesift.pipeline.load.formats.table import Hints, Table

BOX = "ST_MakeEnvelope(%s, %s, %s, %s, 4326)"
COUNTS = ("added", "updated", "already_there", "repaired", "skipped")
MOST_ROWS_LISTED = 100
Counts = dict[str, int]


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


@dataclass
class Load:
    connection: Connection
    load_id: int
    source: str
    hints: Hints
    coverage: Coverage | None = None
    fetched_as: str | None = None
    is_new: bool | None = None
    """Whether this source has not come with this content before. Its first part tells."""
    top_stage: int = 0

    def run(self) -> Loaded:
        set_aside: list[str] = []
        with self.connection.transaction():
            if folders.is_raster(self.source) or self.hints.kind in RASTER_KINDS:
                kind, counts = self._raster()
            else:
                counts = Counter()
                for table in files.open_tables(Path(self.source), self.hints):
                    kind, of_part = self._table(table)
                    counts.update(of_part)
                    set_aside += table.set_aside[: MOST_ROWS_LISTED - len(set_aside)]
            if self.is_new:
                self.connection.execute(
                    f"UPDATE loads SET ({', '.join(COUNTS)}, set_aside) = (%s, %s, %s, %s, %s, %s) WHERE load_id = %s",
                    [*(counts.get(name, 0) for name in COUNTS), Jsonb(set_aside), self.load_id],
                )
        return Loaded(self.fetched_as or self.source, kind, dict(counts))

    def _begin(self, kind: str, fingerprint: str) -> None:
        source = self.fetched_as or folders.recorded_as(self.source)
        ((self.load_id, self.is_new),) = self.connection.execute(
            "SELECT * FROM begin_load(%s, %s, %s, %s)", [self.load_id, source, kind, fingerprint]
        )

    def _merge(self, function: str, *arguments: object) -> dict[str, Any]:
        """Every merge takes the load's id first."""
        cursor = self.connection.cursor(row_factory=dict_row)
        return cursor.execute(f"SELECT * FROM {function}", [self.load_id, *arguments]).fetchall()[0]

    def _stage(self, kind: str, staging: str, rows: pd.DataFrame) -> None:
        if self.is_new is None:
            # A sum, so that the order of the rows does not matter.
            self._begin(kind, f"{pd.util.hash_pandas_object(rows, index=False, categorize=False).sum():x}-{len(rows)}")
        self.connection.execute(f"SELECT stage_{staging}()")
        write_frame(self.connection, f"staged_{staging}", rows)

    def _table(self, table: Table) -> tuple[str, Counts]:
        match kind := kind_of(table):
            case "list of scenes":
                # It looks like a table of incidents, and says nothing that the scenes do not.
                return kind, {"skipped": len(table.rows)}
            case "costs":
                return self._costs(table)
            case "detections":
                kept, counts = self._detections(table)
            case "perimeters" | "incidents":
                kept, counts = self._records(table, kind)
            case _:
                rows = records.read_regions(table, kind)
                self._stage(kind, "regions", rows)
                kept, counts = len(rows), self._merge("merge_regions(%s, %s)", kind.removesuffix("s"))
        stored = sum(counts.get(name, 0) for name in ("added", "updated", "outdated"))
        return kind, counts | {"already_there": kept - stored, "skipped": len(table.rows) - kept}

    def _detections(self, table: Table) -> tuple[int, Counts]:
        spellings: dict[str, str] = dict(
            self.connection.execute("SELECT unnest(spellings), satellite FROM sensors").fetchall()
        )
        latest = scalar(self.connection, "SELECT latest_possible()")
        rows = read_detections(table, spellings, latest, is_feed=bool(self.fetched_as))
        if not table.is_last:
            # Each part takes the locks of its own years, which is safe only while no other load runs.
            self.connection.execute("SELECT take_lock('records')")
        self._stage("detections", "detections", rows)
        counts, self.top_stage = (
            self._merge("merge_detections(%s)"),
            int(rows.stage.to_numpy().max(initial=self.top_stage)),
        )
        if table.is_last and (asked := self.coverage) and asked.satellite:
            fetch = f"complete_fetch(%s, %s, %s, %s, %s, {BOX}) AS replaced"
            counts["replaced"] += self._merge(fetch, asked.name, asked.satellite, self.top_stage, *asked.extent())[
                "replaced"
            ]
        return len(rows), counts

    def _records(self, table: Table, kind: str) -> tuple[int, Counts]:
        rows = records.read_perimeters(table) if kind == "perimeters" else records.read_incidents(table)
        self._stage(kind, "records", rows)
        fires = rows.fire_id[rows.type != "other"]
        statement: list[object] = [None] * 6
        if self.coverage and kind == "perimeters":
            content = hashlib.sha256(" ".join(sorted(fires)).encode()).hexdigest()[:16]
            statement = [self.coverage.name or content, *self.coverage.extent()]
        return len(fires), self._merge(f"merge_records(%s, %s, %s, %s, {BOX})", kind, *statement)

    def _costs(self, table: Table) -> tuple[str, Counts]:
        name = re.sub(r"(?i)(\.(csv|tsv|txt|json|xlsx?|ods|parquet|gz|zip))+$", "", Path(self.source).name)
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

    def _raster(self) -> tuple[str, Counts]:
        from firesift.pipeline.load.formats.rasters import read_raster
        from firesift.pipeline.load.formats.scenes import is_scene, read_scene

        if is_scene(self.source, self.hints):
            kind, merge, facts = "scenes", "merge_scene(%s, %s)", read_scene(self.source, self.hints)
        else:
            merge, (kind, facts) = "merge_raster(%s, %s)", read_raster(self.source, self.hints)
        self._begin(kind, facts["fingerprint"])
        counts = self._merge(merge, Jsonb(facts))
        if other := counts.pop("clashes_with", None):
            raise FiresiftError(
                f"{self.source}: its values read as {' or '.join(facts['schemes'])}, unlike those of {other}. "
                "If it is a tile of the same map, give --legend. To change maps, firesift unload the old one first."
            )
        return kind, counts | {"already_there": int(not any(counts.values()))}
