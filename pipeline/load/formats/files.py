"""Open delimited text, a spreadsheet, Parquet, JSON, anything that GDAL reads, or a zip of those, as tables."""

import csv
import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import limits
from firesift.pipeline.load.formats.delimited import HEAD_BYTES, Text, read_delimited
from firesift.pipeline.load.formats.documents import read_json
from firesift.pipeline.load.formats.layers import gdal_knows, gdal_layers, read_parquet, with_written_shapes
from firesift.pipeline.load.formats.table import Hints, Layers, Table, UnknownContentError
from firesift.pipeline.load.formats.workbooks import sheets
from firesift.pipeline.system import remedy_for

TEXT = {".csv", ".tsv", ".txt"}
JSON = {".json", ".geojson"}
WORKBOOKS = {".xlsx", ".xls", ".ods"}
VECTOR = {".geojson", ".geojsonl", ".json", ".shp", ".gpkg", ".fgb", ".gml", ".kml", ".kmz", ".gdb"}
VECTOR |= {".geojsons", ".topojson", ".tab", ".mif", ".sqlite"}
SUFFIXES = TEXT | WORKBOOKS | VECTOR | {".zip", ".parquet"}
UNREADABLE = (
    OSError, EOFError, ValueError, RuntimeError, csv.Error, zipfile.BadZipFile, zlib.error, pa.ArrowException,
    CalamineError,
)  # fmt: skip
NO_TABLE = "it holds no table or layer that firesift knows. If it holds archives, unpack it and load those."


def suffix_of(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def is_readme(name: str) -> bool:
    return Path(name).name.lower().startswith(("readme", "license", "licence", ".", "~$"))


def open_tables(path: Path, hints: Hints) -> Iterator[Table]:
    """Those of every layer, or of the one that the user picked."""
    is_empty = True
    layers = layers_of(path, hints)
    for name in picked(path, list(layers), hints):
        for table in layers[name]():
            is_empty = False
            yield table
    if is_empty:
        raise UnknownContentError(f"{path}: {NO_TABLE}")


def layers_of(path: Path, hints: Hints) -> Layers:
    """A file that can have only one gives it no name."""
    with _explained(path):
        limits.check_size(path)
        layers = _layers(path, hints)
    return {name: partial(_in_parts, path, read) for name, read in layers.items()}


def picked(path: Path, names: list[str], hints: Hints) -> list[str]:
    if not hints.layer or names == [""]:
        return names
    wanted = hints.layer.lower()
    found = [name for name in names if wanted in (name.lower(), Path(name).name.lower(), Path(name).stem.lower())]
    if not found:
        raise FiresiftError(f"{path}: it has no layer {hints.layer}. Its layers are: {', '.join(names)}.")
    return found


def _in_parts(path: Path, read: Callable[[], Iterable[Table]]) -> Iterator[Table]:
    """A long file of detections comes in several."""
    previous = None
    with _explained(path):
        for table in read():
            if previous:
                yield replace(previous, is_last=False)
            previous = table
    if previous:
        yield previous


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        if remedy_for(error):
            raise
        cause = (str(error).splitlines() or [type(error).__name__])[0][:200]
        if isinstance(error, PermissionError):
            remedy = "Get the right to read it"
        elif isinstance(error, UnicodeError) or "invalid UTF8" in cause:
            remedy = "Its text is in no one encoding. Save it as UTF-8"
        elif isinstance(error, NotImplementedError) or "encrypted" in cause:
            remedy = "Unpack it, and load what it holds"
        elif ".shx" in cause:
            remedy = "Keep a shapefile's .shp, .shx, .dbf and .prj together"
        else:
            remedy = "If it is cut short or damaged, fetch it again"
        raise FiresiftError(f"{path}: cannot be read ({cause}). {remedy}.") from error


def _layers(path: Path, hints: Hints) -> Layers:
    suffix = suffix_of(path.name)
    if suffix == ".zip":
        return _zipped(path, hints)
    if suffix == ".parquet":
        return {"": lambda: [read_parquet(path, hints)]}
    if suffix in WORKBOOKS:
        return sheets(path.read_bytes(), str(path), hints)
    if path.is_dir() or suffix in VECTOR - JSON - {".tab"} or (suffix not in TEXT | JSON and gdal_knows(path)):
        return gdal_layers(str(path.resolve()), str(path), hints)
    return {"": partial(_text_file, path, hints)}


def _text_file(path: Path, hints: Hints) -> Iterator[Table]:
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as stream:
        yield from _from_text(stream, str(path), hints)


def _from_text(raw: Any, source: str, hints: Hints) -> Iterable[Table]:
    text = Text(raw)
    if not (start := text.head.lstrip()):
        raise FiresiftError(f"{source}: the file is empty, without even a header. Fetch it again, or leave it out.")
    if start.startswith(("{", "[")):
        return read_json(text.stream.read().decode(text.encoding), source, hints)
    if "\0" in start:
        raise UnknownContentError(
            f"{source}: this is not text. If it is packed or a spreadsheet, end its name in .gz, .zip or .xlsx."
        )
    return (with_written_shapes(replace(table, is_plain_text=True)) for table in read_delimited(text, source, hints))


def members_of(path: Path) -> list[str]:
    """A zip's files, with a geodatabase as one."""
    with _explained(path), zipfile.ZipFile(path) as archive:
        names = {re.sub(r"(?i)(\.gdb)/.*", r"\1", name) for name in archive.namelist() if "__MACOSX" not in name}
    return sorted(name for name in names if not is_readme(name))


def in_zip(path: Path, member: str) -> str:
    """As GDAL names it."""
    return f"/vsizip/{{{path.resolve()}}}/{member}"


def _zipped(path: Path, hints: Hints) -> Layers:
    layers: Layers = {}
    for member in members_of(path):
        source, suffix = f"{path} ({member})", suffix_of(member)
        inner: Layers = {}
        if suffix in TEXT | JSON:
            inner = {"": partial(_packed_text, path, member, source, hints)}
        elif suffix in WORKBOOKS:
            inner = sheets(zipfile.Path(path, member).read_bytes(), source, hints)
        elif suffix in VECTOR:
            inner = gdal_layers(in_zip(path, member), source, hints)
        layers |= {f"{member}/{name}" if len(inner) > 1 else member: read for name, read in inner.items()}
    return layers


def _packed_text(path: Path, member: str, source: str, hints: Hints) -> Iterator[Table]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
        try:
            yield from _from_text(stream, source, hints)
        except UnknownContentError:
            # Agencies pack a description beside their data.
            if suffix_of(member) != ".txt" or archive.getinfo(member).file_size > HEAD_BYTES:
                raise
