"""One file or address into the database, in one transaction. Each of its layers is a load of its own."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import RASTER_KINDS, files, folders, grib, scans
from firesift.pipeline.load.formats.kinds import kind_of
from firesift.pipeline.load.formats.table import Hints, Table, UnknownContentError
from firesift.pipeline.load.merging import Coverage, Load, Loaded

PASSED_OVER = "not loaded"
CONTAINERS = files.WORKBOOKS | {".zip", ".gpkg", ".gdb", ".sqlite"}


def most_loads(source: str, hints: Hints) -> int:
    """What is wrong with a file is left for its load to report."""
    with suppress(FiresiftError):
        if files.suffix_of(source) in CONTAINERS and not folders.is_raster(source):
            return len(folders.packed_rasters(source)) + len(files.layers_of(Path(source), hints)) or 1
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
    pixels: Load | None = field(default=None, init=False)
    """Detections are one load however many layers have them, as FIRMS packs a download's period in two."""

    def load(self) -> list[Loaded]:
        with self.connection.transaction():
            if grib.is_grib(self.path):
                return [self._new_load().forecast()]
            if files.suffix_of(self.path) not in files.SUFFIXES and scans.is_scan(self.path):
                return [self._new_load().scan()]
            is_table = self.hints.kind == "weather" and files.suffix_of(self.path) in files.SUFFIXES
            is_said_to_be = self.hints.kind in RASTER_KINDS and not is_table
            if folders.is_raster(self.path) or (is_said_to_be and not folders.packed_rasters(self.path)):
                return [self._new_load().raster("")]
            return self._layers()

    def _new_load(self, layer: str = "") -> Load:
        if self.has_begun:
            self.connection.execute("DISCARD TEMP")
        self.has_begun = True
        load_id = self.load_ids.pop(0) if self.load_ids else scalar(self.connection, "SELECT next_load_id()")
        return Load(self.connection, load_id, self.path, layer, self.hints, self.coverage, self.fetched_as)

    def _layers(self) -> list[Loaded]:
        path, kind = Path(self.path), self.hints.kind
        rasters = folders.packed_rasters(self.path) if kind in (None, *RASTER_KINDS) else []
        tables = {} if rasters and kind else files.layers_of(path, self.hints)
        has_several = len(rasters) + len(tables) > 1
        if has_several:
            # Layers take their locks in any order, so no other load may run.
            self.connection.execute("SELECT take_lock('records')")
        loaded: list[Loaded] = []
        unknown: dict[str, UnknownContentError] = {}
        for name in files.picked(path, [*rasters, *tables], self.hints):
            layer = name if has_several else ""
            try:
                if name in rasters:
                    loaded.append(self._new_load(layer).raster(name))
                else:
                    loaded += self._tables(layer, iter(tables[name]()))
            except UnknownContentError as error:
                unknown[name] = error
        if self.pixels:
            loaded.append(self.pixels.finish())
        if not loaded:
            raise next(iter(unknown.values()), UnknownContentError(f"{path}: {files.NO_TABLE}"))
        causes = {name: str(error).split("): ", 1)[-1] for name, error in unknown.items()}
        return loaded + [Loaded(f"{path} ({name})", PASSED_OVER, notes=[cause]) for name, cause in causes.items()]

    def _tables(self, layer: str, parts: Iterator[Table]) -> list[Loaded]:
        if not (table := next(parts, None)):
            return []
        if (kind := kind_of(table)) == "detections":
            load = self.pixels = self.pixels or self._new_load()
        else:
            load = self._new_load(layer)
        while table:
            load.table(kind, table)
            table = next(parts, None)
        return [] if load is self.pixels else [load.finish()]
