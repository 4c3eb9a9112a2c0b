"""Write rows in the format that a file's ending names. They stream through in batches."""

import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.output import replacing

COLUMN_CHARACTERS = 16


@dataclass(frozen=True)
class Rows:
    name: str
    schema: pa.Schema
    batches: Iterator[pa.RecordBatch]
    shape: str | None
    """The type of its last column, which is WKB in degrees, if it has one."""
    label: str
    """The column that names a row on a map."""


def _parquet(rows: Rows, path: Path) -> None:
    import pyarrow.parquet
    import pyproj

    schema = rows.schema
    if rows.shape:
        column = {"encoding": "WKB", "geometry_types": [rows.shape], "crs": pyproj.CRS(4326).to_json_dict()}
        geo = {"version": "1.1.0", "primary_column": schema.names[-1], "columns": {schema.names[-1]: column}}
        schema = schema.with_metadata({"geo": json.dumps(geo)})
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in rows.batches:
            writer.write_batch(batch)


def _gdal(driver: str, rows: Rows, path: Path, **options: Any) -> None:
    import pyogrio

    failures: list[BaseException] = []

    def until_failure() -> Iterator[pa.RecordBatch]:
        """GDAL would lose the cause of an error that passed through it."""
        try:
            yield from rows.batches
        except (Exception, KeyboardInterrupt) as error:
            failures.append(error)

    reader = pa.RecordBatchReader.from_batches(rows.schema, until_failure())
    geometry = (rows.schema.names[-1], rows.shape, "EPSG:4326") if rows.shape else ()
    try:
        # GDAL warns of the draft's ending.
        with warnings.catch_warnings(action="ignore"):
            pyogrio.write_arrow(reader, path, rows.name, driver, *geometry, **options)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise OSError(str(error)) from error
    if failures:
        raise failures[0]


def _geopackage(rows: Rows, path: Path) -> None:
    # It would take a column of the same name for its own key or geometry.
    names = {name.lower() for name in rows.schema.names}
    own = {"FID": "fid", "GEOMETRY_NAME": "geom"}
    _gdal("GPKG", rows, path, layer_options={key: f"gpkg_{name}" for key, name in own.items() if name in names})


def _geojson(rows: Rows, path: Path) -> None:
    _gdal("GeoJSON", rows, path, RFC7946=True)
    _require_ending(path, b"\n]\n}\n")


def _kml(rows: Rows, path: Path) -> None:
    _gdal("KML", rows, path, dataset_options={"NameField": rows.label})
    _require_ending(path, b"</kml>\n")


def _require_ending(path: Path, ending: bytes) -> None:
    """GDAL's writers of text say nothing when the disk is full."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(ending), 0))
        if file.read() != ending:
            raise OSError("it was cut short")


def _workbook(rows: Rows, path: Path) -> None:
    import xlsxwriter

    # Text stays text, and moments are in UTC.
    options = {"strings_to_formulas": False, "strings_to_urls": False, "remove_timezone": True}
    options |= {"nan_inf_to_errors": True, "constant_memory": True}
    try:
        with xlsxwriter.Workbook(path, options | {"default_date_format": "yyyy-mm-dd hh:mm"}) as workbook:
            sheet, written = workbook.add_worksheet(rows.name), 0
            sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell) if cell[2] else 0)
            sheet.write_row(0, 0, rows.schema.names, workbook.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(rows.schema) - 1, COLUMN_CHARACTERS)
            for batch in rows.batches:
                for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    if sheet.write_row(written := written + 1, 0, row):
                        raise FiresiftError(f"Row {written:,} does not fit in a spreadsheet. Write .csv instead.")
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from error


@dataclass(frozen=True)
class Format:
    write: Callable[[Rows, Path], None] | None
    """None for CSV, which is written from text."""
    needs_shapes: bool = True
    holds_shapes: bool = True


FORMATS = {
    ".csv": Format(None, needs_shapes=False, holds_shapes=False),
    ".xlsx": Format(_workbook, needs_shapes=False, holds_shapes=False),
    ".geojson": Format(_geojson),
    ".gpkg": Format(_geopackage),
    ".parquet": Format(_parquet, needs_shapes=False),
    ".geoparquet": Format(_parquet),
    ".kml": Format(_kml),
}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise FiresiftError(f"{path}: the ending picks the format. End it in one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """The whole file or nothing."""
    with replacing(path) as draft:
        try:
            yield draft
        except OSError as error:
            raise FiresiftError(f"{path}: cannot be written ({error}). Make room, or name another file.") from error
