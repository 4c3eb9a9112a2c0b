"""Forecasts of NOAA's GFS and HRRR in GRIB2, read at a lattice of sites."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats.weather import DECIMALS

if TYPE_CHECKING:
    import rasterio

FIRST_BYTES, LAST_BYTES = b"GRIB", b"7777"
# GFS's own names have no ending but the step.
NAME = re.compile(r"(?i)\.(gri?b2?|f\d{3})$")
GFS_DELAY, HRRR_DELAY = timedelta(hours=4), timedelta(hours=2)
# From a run's start until it is public, by the number that NCEP gives the process. GFS's step 0 has one of its own.
DELAYS = {96: GFS_DELAY, 81: GFS_DELAY, 83: HRRR_DELAY}
NCEP = "CENTER=7("
PROCESS_POSITION = 4
# GDAL's names for a field's level, and GRIB's numbers for a value at an instant and one over a period.
AT_2_M, AT_10_M, SURFACE, INSTANT, PERIOD = "2-HTGL", "10-HTGL", "0-SFC", "0", "8"
FIELDS = {
    **dict.fromkeys(["TMP", "RH", "DPT"], (AT_2_M, INSTANT)),
    **dict.fromkeys(["UGRD", "VGRD"], (AT_10_M, INSTANT)),
    "GUST": (SURFACE, INSTANT),
    "APCP": (SURFACE, PERIOD),
}
RAIN_PERIOD = timedelta(hours=24)
# Magnus's formula for the pressure of saturated vapour.
MAGNUS_SLOPE, MAGNUS_OFFSET_C = 17.625, 243.04


@dataclass(frozen=True)
class Band:
    number: int
    field: str
    run_at: datetime
    issued_at: datetime
    begins_at: datetime
    """Only rain has a period. Any other field begins when it is valid."""
    valid_at: datetime


def is_grib(source: str) -> bool:
    path = Path(source)
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(NAME.search(source)) or file.read(len(FIRST_BYTES)) == FIRST_BYTES


def read_grib(path: str, name: str, sites: pd.DataFrame) -> pd.DataFrame:
    """Rows of staged_weather, for those of the sites that the grid holds."""
    from firesift.pipeline.load.formats.raster_files import opened

    _check_whole(Path(path), name)
    # An index that lies beside a part of a file describes the whole file.
    with opened(path, USE_IDX="NO") as raster:
        bands = [band for number in raster.indexes if (band := _band(raster, number, name))]
        sites = _on_grid(raster, sites)
        if sites.empty:
            raise FiresiftError(f"{name}: its grid holds none of the sites that weather is kept for. Take a wider one.")
        cells = sites.pop("row"), sites.pop("column")
        readings = {band: raster.read(band.number, masked=True)[cells].filled(np.nan) for band in bands}
    steps = defaultdict(list)
    for band in bands:
        steps[band.issued_at, band.valid_at].append(band)
    parts = [_rows(step, readings, sites) for _, step in sorted(steps.items())]
    if all(part.empty for part in parts):
        raise FiresiftError(
            f"{name}: it has none of the fields that firesift reads: temperature and humidity at 2 m, both components "
            "of the wind at 10 m, gusts, or 24 hours of rain."
        )
    return pd.concat(parts, ignore_index=True)


def _check_whole(path: Path, name: str) -> None:
    """GDAL would pass over a last field that is cut short."""
    with path.open("rb") as file:
        first = file.read(len(FIRST_BYTES))
        file.seek(-min(len(LAST_BYTES), len(first)), os.SEEK_END)
        if (first, file.read()) != (FIRST_BYTES, LAST_BYTES):
            raise FiresiftError(f"{name}: this is no whole GRIB file. If it is cut short or damaged, fetch it again.")


def _band(raster: "rasterio.DatasetReader", number: int, name: str) -> Band | None:
    """If it is one of our fields."""
    tags = raster.tags(number)
    # GDAL adds the hours of a period to the name.
    field = tags.get("GRIB_ELEMENT", "").rstrip("0123456789")
    if (tags.get("GRIB_SHORT_NAME"), tags.get("GRIB_PDS_PDTN")) != FIELDS.get(field):
        return None
    process = int(tags["GRIB_PDS_TEMPLATE_ASSEMBLED_VALUES"].split()[PROCESS_POSITION])
    if not tags["GRIB_IDS"].startswith(NCEP) or process not in DELAYS:
        raise FiresiftError(
            f"{name}: it is of neither GFS nor HRRR, so when it became public is not known. "
            "Load it as a table with an issued_at column."
        )
    run_at, valid_at = (datetime.fromtimestamp(int(tags[f"GRIB_{each}_TIME"]), UTC) for each in ("REF", "VALID"))
    begins_at = run_at + timedelta(seconds=int(tags["GRIB_FORECAST_SECONDS"]))
    return Band(number, field, run_at, run_at + DELAYS[process], begins_at, valid_at)


def _on_grid(raster: "rasterio.DatasetReader", sites: pd.DataFrame) -> pd.DataFrame:
    """With each one's nearest cell, and the degrees by which the grid's north lies east of true north there."""
    import pyproj
    from rasterio.transform import rowcol

    crs = pyproj.CRS(raster.crs.to_wkt())
    x, y, turn = sites.longitude.to_numpy(), sites.latitude.to_numpy(), 0.0
    if crs.is_projected:
        projection = pyproj.Proj(crs)
        turn = projection.get_factors(x, y).meridian_convergence
        x, y = projection(x, y)
    row, column = rowcol(raster.transform, x, y)
    is_inside = (row >= 0) & (row < raster.height) & (column >= 0) & (column < raster.width)
    return sites.assign(row=row, column=column, turn_deg=turn)[is_inside]


def _rows(step: list[Band], readings: dict[Band, np.ndarray], sites: pd.DataFrame) -> pd.DataFrame:
    """Of one run and time. GDAL gives temperatures in Celsius."""
    fields = pd.DataFrame({band.field: readings[band] for band in step}, sites.index).reindex(columns=list(FIELDS))
    from_dew_point = 100 * _vapour_pressure(fields.DPT) / _vapour_pressure(fields.TMP)
    measures = pd.DataFrame(
        {
            "temperature_c": fields.TMP,
            "humidity_pct": fields.RH.fillna(from_dew_point).clip(upper=100),
            "wind_ms": np.hypot(fields.UGRD, fields.VGRD),
            # HRRR's components follow its grid.
            "wind_from_deg": (np.degrees(np.arctan2(-fields.UGRD, -fields.VGRD)) + sites.turn_deg) % 360,
            "gust_ms": fields.GUST,
            "rain_mm": _rain(step[0], readings),
        }
    )
    rows = sites[["latitude", "longitude"]].assign(valid_at=step[0].valid_at, issued_at=step[0].issued_at)
    return rows.join(measures.round(DECIMALS).astype("float32")).dropna(subset=list(measures), how="all")


def _vapour_pressure(temperature_c: pd.Series) -> pd.Series:
    """Of saturated air, against that at freezing."""
    return np.exp(MAGNUS_SLOPE * temperature_c / (MAGNUS_OFFSET_C + temperature_c))


def _rain(at: Band, readings: dict[Band, np.ndarray]) -> np.ndarray | float:
    """Known where the file has the run's total both now and 24 hours before."""
    totals: dict[datetime, np.ndarray | float] = {at.run_at: 0}
    for band, reading in readings.items():
        if (band.field, band.issued_at, band.begins_at) == ("APCP", at.issued_at, at.run_at):
            totals[band.valid_at] = reading
    return np.maximum(totals.get(at.valid_at, np.nan) - totals.get(at.valid_at - RAIN_PERIOD, np.nan), 0)
