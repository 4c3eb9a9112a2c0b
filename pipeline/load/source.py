"""One file or address into the database, in one transaction. Each of its layers is a load of its own."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import RASTER_KINDS, files, folders, grib, scans
from firesift.pipeline.load.formats.kinds import kind_of
from firesift.pipeline.load.formats.table import Hints, UnknownContentError
from firesift.pipeline.load.merging import Coverage, Load, Loaded

PASSED_OVER = "not loaded"
CONTAINERS = files.WORKBOOKS | {".zip", ".gpkg", ".gdb", ".sqlite"}


def most_loads(source: str, hints: Hints) -> int:
    """What is wrong with a file is left for its load to report."""
    with suppress(FiresiftError):
        if files.suffix_of(source) in CONTAINERS and not folders.is_raster(source):
            return len(folders.packed_rasters(source) or files.layers_of(Path(source), hints)) or 1
    return 1


@dataclass
class Source:
    connection: Connection
    path: str
    load_ids: list[int]
    hints: Hints
    coverage: Coverage | None = None
    fetched_as: str | None = None
    has_begun: bool = field(default=False, init=False)

    def load(self) -> list[Loaded]:
        with self.connection.transaction():
            if grib.is_grib(self.path):
                return [self._new_load().forecast()]
            if files.suffix_of(self.path) not in files.SUFFIXES and scans.is_scan(self.path):
                return [self._new_load().scan()]
            if members := folders.packed_rasters(self.path):
                picked = files.picked(Path(self.path), members, self.hints)
                return [self._new_load(member if len(members) > 1 else "").raster(member) for member in picked]
            is_table = self.hints.kind == "weather" and files.suffix_of(self.path) in files.SUFFIXES
            if folders.is_raster(self.path) or (self.hints.kind in RASTER_KINDS and not is_table):
                return [self._new_load().raster("")]
            return list(self._tables())

    def _new_load(self, layer: str = "") -> Load:
        if self.has_begun:
            self.connection.execute("DISCARD TEMP")
        self.has_begun = True
        load_id = self.load_ids.pop(0) if self.load_ids else scalar(self.connection, "SELECT next_load_id()")
        return Load(self.connection, load_id, self.path, layer, self.hints, self.coverage, self.fetched_as)

    def _tables(self) -> Iterator[Loaded]:
        """Detections are one load however many layers have them, as FIRMS packs a download's period in two."""
        layers = files.layers_of(Path(self.path), self.hints)
        if len(layers) > 1:
            # Layers take their locks in any order, so no other load may run.
            self.connection.execute("SELECT take_lock('records')")
        pixels: Load | None = None
        unknown: dict[str, UnknownContentError] = {}
        for name, read in layers.items():
            tables = iter(read())
            try:
                if not (table := next(tables, None)):
                    continue
                kind = kind_of(table)
            except UnknownContentError as error:
                unknown[name] = error
                continue
            if kind == "detections":
                load = pixels = pixels or self._new_load()
            else:
                load = self._new_load(name if len(layers) > 1 or self.hints.layer else "")
            while table:
                load.table(kind, table)
                table = next(tables, None)
            if load is not pixels:
                yield load.finish()
        if pixels:
            yield pixels.finish()
        if not self.has_begun:
            raise next(iter(unknown.values()), UnknownContentError(f"{self.path}: {files.NO_TABLE}"))
        for name, cause in unknown.items():
            yield Loaded(f"{self.path} ({name})", PASSED_OVER, notes=[str(cause).split("): ", 1)[-1]])
