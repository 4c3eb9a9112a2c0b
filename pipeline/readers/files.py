"""Open delimited text, Parquet, plain JSON or anything that GDAL reads, as a Table."""

import csv
import io
import json
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import shapely

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.readers.table import Hints, Table, plain_name

TEXT = {".csv", ".tsv", ".txt"}
VECTOR = {".geojson", ".geojsonl", ".json", ".shp", ".gpkg", ".fgb", ".gml", ".kml", ".kmz", ".gdb", ".xlsx", ".ods"}
SUFFIXES = TEXT | VECTOR | {".zip", ".parquet"}
MAX_UNPACKED_BYTES = 4 * 2**30
HEAD_BYTES = 2**18
HEADER_WORDS = {
    *("latitude", "longitude", "lat", "lon", "x", "y", "acqdate", "acqtime", "frp", "incidentname", "irwinid"),
    *("insignificant", "small", "medium", "large", "actual", "true", "called", "predicted", "dollars", "cost"),
}


def suffix_of(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def open_table(path: Path, hints: Hints) -> Table:
    try:
        return _open(path, hints)
    except (OSError, EOFError, ValueError, csv.Error, zipfile.BadZipFile, pa.ArrowException) as error:
        cause = (str(error).splitlines() or [type(error).__name__])[0][:200]
        raise FiresiftError(
            f"{path}: cannot be read ({cause}). If it is cut short or damaged, fetch it again."
        ) from error


def _open(path: Path, hints: Hints) -> Table:
    suffix = suffix_of(path.name)
    if suffix == ".zip":
        return _zipped(path, hints)
    if suffix == ".parquet":
        return _parquet(path, hints)
    if path.is_dir() or suffix in VECTOR - {".json", ".geojson"}:
        return _vector(str(path.resolve()), str(path), hints)
    with pa.input_stream(path, compression="gzip" if path.suffix.lower() == ".gz" else None) as stream:
        return _from_bytes(stream, str(path), hints)


def _from_bytes(stream: Any, source: str, hints: Hints) -> Table:
    chunks: list[bytes] = []
    while chunk := stream.read(2**24):
        chunks.append(chunk)
        _check_size(len(chunks) * 2**24, source)
    content = b"".join(chunks)
    del chunks
    start = content[:1024].decode("utf-8-sig", "replace").lstrip()
    if not start and not content.strip():
        raise FiresiftError(f"{source}: the file is empty, without even a header. Fetch it again, or leave it out.")
    if start.startswith("{"):
        return _vector(content, source, hints)
    if start.startswith("["):
        rows = pd.DataFrame(json.loads(content), dtype=object)
        return Table(source, rows.set_axis(rows.index + 1), hints, "record")
    return _delimited(content.decode("utf-8-sig", "replace"), source, hints)


def _check_size(size: int, source: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise FiresiftError(f"{source}: more than {MAX_UNPACKED_BYTES // 2**30} GB unpacked. Split it, say by year.")


def _zipped(path: Path, hints: Hints) -> Table:
    with zipfile.ZipFile(path) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()), str(path))
        names = {re.sub(r"(?i)(\.gdb)/.*", r"\1", name) for name in archive.namelist() if "__MACOSX" not in name}
        members = sorted(name for name in names if suffix_of(name) in TEXT | VECTOR and not is_readme(name))
        tables = []
        for member in members:
            source = f"{path} ({member})"
            if suffix_of(member) in TEXT | {".json", ".geojson"}:
                tables.append(_from_bytes(archive.open(member), source, hints))
            else:
                tables.append(_vector(f"/vsizip/{{{path.resolve()}}}/{member}", source, hints))
    if not tables:
        raise FiresiftError(f"{path}: the archive holds no table or layer. Unpack it, and load what it holds.")
    return _joined(tables, str(path))


def is_readme(name: str) -> bool:
    return Path(name).name.lower().startswith(("readme", "license", "licence", "."))


def _joined(tables: list[Table], source: str) -> Table:
    """FIRMS packs its archive and near-real-time rows as two tables of one download."""
    if len(tables) == 1:
        return tables[0]
    if not all(table.has("acq_date") for table in tables):
        raise FiresiftError(f"{source}: holds {len(tables)} tables or layers. Save each as its own file.")
    rows = pd.concat([table.rows for table in tables], ignore_index=True)
    return Table(source, rows.set_axis(rows.index + 1), tables[0].hints, "record")


def _delimited(text: str, source: str, hints: Hints) -> Table:
    known = HEADER_WORDS | set(map(plain_name, hints.columns.values()))
    lines = text[:HEAD_BYTES].splitlines()[:50]
    candidates = [
        (next(csv.reader([line], delimiter=separator, skipinitialspace=True), []), number, separator)
        for number, line in enumerate(lines)
        for separator in ",;\t|"
    ]
    header, above, separator = max(candidates, key=lambda found: len(known & set(map(plain_name, found[0]))))
    if not known & set(map(plain_name, header)):
        raise FiresiftError(
            f"{source}: no header with known column names in {lines[0][:40]!r}. "
            "Save it as UTF-8 CSV, and name unusual columns with --column."
        )
    ragged: list[Any] = []

    def note(row: Any) -> str:
        ragged.append(row)
        return "skip"

    names = [str(position) for position in range(len(header))]
    rows = pyarrow.csv.read_csv(
        pa.BufferReader((text + "\n").encode()),
        pyarrow.csv.ReadOptions(use_threads=False, skip_rows=above, column_names=names),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=note
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ).to_pandas()
    for row in ragged:
        if row.text.strip(f" \t{separator}") and not row.text.startswith("#"):
            raise FiresiftError(
                f"{source}, line {row.number}: {row.actual_columns} fields where the header has {len(header)}. "
                "If the file is cut short, fetch it again; otherwise mend or remove that line."
            )
    numbers = pd.RangeIndex(above + 1, above + 1 + len(rows) + len(ragged))
    rows.index = numbers.difference([row.number for row in ragged])
    # Files joined end to end repeat their header.
    first = rows["0"].str.strip().str.lstrip("\ufeff")
    doubtful = rows[first.isin(["", header[0].strip()])].apply(lambda column: column.str.strip())
    filler = (doubtful == "").all(axis=1) | (doubtful[names[-1]] == rows[names[-1]].iloc[0].strip()) & (
        header[-1] != ""
    )
    rows = rows.drop(doubtful.index[filler].union(rows.index[:1]))
    return Table(source, rows.set_axis(header, axis=1), hints)


def _parquet(path: Path, hints: Hints) -> Table:
    import pyarrow.parquet

    table = pyarrow.parquet.read_table(path)
    geo = json.loads((table.schema.metadata or {}).get(b"geo", "null"))
    if not geo:
        return _with_shapes(table, None, None, str(path), hints)
    column = geo["primary_column"]
    return _with_shapes(table, column, geo["columns"][column].get("crs", "OGC:CRS84"), str(path), hints)


def _vector(dataset: str | bytes, source: str, hints: Hints) -> Table:
    import pyogrio

    tables = []
    try:
        # GeoJSON has one layer, and listing it would parse the file a second time.
        layers = [None] if isinstance(dataset, bytes) else [name for name, _ in pyogrio.list_layers(dataset)]
        for layer in layers:
            if layer != "layer_styles":
                with warnings.catch_warnings(action="ignore"):
                    opened = io.BytesIO(dataset) if isinstance(dataset, bytes) else dataset
                    meta, table = pyogrio.read_arrow(opened, layer=layer, datetime_as_string=True)
                column = (meta["geometry_name"] or "wkb_geometry") if meta["geometry_type"] else None
                tables.append(_with_shapes(table, column, meta["crs"], source, hints))
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise ValueError("not valid JSON, or not GeoJSON" if isinstance(dataset, bytes) else str(error)) from error
    return _joined(tables, source)


def _with_shapes(table: pa.Table, column: str | None, crs: Any, source: str, hints: Hints) -> Table:
    rows = table.drop_columns([column] if column else []).to_pandas(ignore_metadata=True)
    result = Table(source, rows.reindex(range(len(table))).set_axis(pd.RangeIndex(1, len(table) + 1)), hints, "feature")
    if column:
        shapes = shapely.from_wkb(table[column].to_numpy(zero_copy_only=False), on_invalid="fix")
        result.shapes = pd.Series(in_degrees(result, shapes, crs), result.rows.index, object, "geometry")
    return result


def in_degrees(table: Table, shapes: Any, crs: Any) -> Any:
    crs = table.hints.crs or crs
    if crs is None and not table.has("latitude") and len(shapes):
        table.fail("the file names no coordinate system. Give it with --crs, such as --crs EPSG:4269 (and --year).")
    if crs in (None, "EPSG:4326", "EPSG:4269", "OGC:CRS84"):
        return shapely.force_2d(shapes)
    import pyproj

    try:
        transformer = pyproj.Transformer.from_crs(crs, 4269, always_xy=True)
    except pyproj.exceptions.ProjError:
        table.fail(f"{str(crs)[:60]} is not a known coordinate system. Give one with --crs, such as EPSG:3310.")
    return shapely.transform(shapes, transformer.transform, interleaved=False)
