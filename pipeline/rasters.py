"""Register rasters, and sample them at detections. Pixels stay in their files and are read a window at a time."""

import hashlib
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pyproj
import rasterio
from psycopg.types.json import Jsonb
from rasterio.windows import Window

from firesift.models.land import LEGENDS, legend_of
from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.readers.table import Hints

NAMES = {
    "land_cover": r"land[ _-]?cover|nlcd|worldcover|mcd12",
    "fuel": r"fuel|fbfm|_f40_|_f13_",
    "elevation": r"elev|srtm|(^|[^a-z])(dem|dsm|dtm)([^a-z]|$)",
    "weather": r"weather|gridmet|^(erc|vs|rmin|tmmx|vpd|fm100)[^a-z0-9]",
}
WEATHER = ("erc", "vs", "rmin", "tmmx", "vpd", "fm100")
WINDOW = 512
GDAL = {"GDAL_CACHEMAX": 64 * 2**20, "GDAL_HTTP_TIMEOUT": 60, "GDAL_HTTP_MAX_RETRY": 3, "GDAL_PAM_ENABLED": "YES"}


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def name_of(source: str) -> str:
    """Without a URL's query, which can hold a token."""
    return Path(urlsplit(source).path if is_url(source) else source).name


@contextmanager
def opened(source: str) -> Iterator[rasterio.DatasetReader]:
    remote = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR"} if is_url(source) else {}
    try:
        with (
            rasterio.Env(**GDAL, **remote),
            warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
            rasterio.open(source) as raster,
        ):
            yield raster
    except rasterio.errors.RasterioError as error:
        raise FiresiftError(
            f"{source.split('?')[0]}: the raster cannot be read. "
            "If it is missing, moved or cut short, put it back or load it again from where it is now."
        ) from error


def register(connection: Connection, source: str, hints: Hints) -> tuple[str, bool]:
    """Record where a raster is and what it holds. Returns its kind, and whether anything changed."""
    name = name_of(source)
    if is_url(source) and (urlsplit(source).query or urlsplit(source).password):
        raise FiresiftError(f"{name}: the address would be stored with its secret. Use a public one, or a local copy.")
    source = source if is_url(source) else str(Path(source).resolve())
    kind = hints.kind or next((kind for kind, pattern in NAMES.items() if re.search(pattern, name.lower())), None)
    if kind not in NAMES:
        raise FiresiftError(f"{name}: its name does not tell what it holds. Say so with --as {'|'.join(NAMES)}.")
    with opened(source) as raster:
        facts = _describe(raster, name, kind, hints)
    with connection.transaction():
        changed = connection.execute(
            """SELECT firesift.merge_raster(%(source)s, %(layer)s, %(scheme)s, %(crs)s, %(pixel_m)s, %(days)s,
                %(fingerprint)s, ST_MakeEnvelope(%(west)s, %(south)s, %(east)s, %(north)s, 4326))""",
            facts | {"source": source, "days": Jsonb(facts["days"])},
        ).fetchall()[0][0]
    return kind, changed


def _describe(raster: rasterio.DatasetReader, name: str, kind: str, hints: Hints) -> dict[str, Any]:
    stated = hints.crs or (raster.crs and raster.crs.to_wkt())
    if not stated or raster.transform.is_identity:
        raise FiresiftError(f"{name}: the raster is not placed on the map. Give its coordinate system with --crs.")
    try:
        crs = pyproj.CRS(stated)
    except pyproj.exceptions.CRSError:
        raise FiresiftError(f"{name}: {stated[:60]} is not a known coordinate system. Give one with --crs.") from None
    bounds = pyproj.Transformer.from_crs(crs, 4269, always_xy=True).transform_bounds(*raster.bounds)
    if not np.isfinite(bounds).all() or bounds[0] > bounds[2] or bounds[2] > 180:
        bounds = (-180, -90, 180, 90)
    pixel_m = abs(raster.res[1]) * (111_200 if crs.is_geographic else crs.axis_info[0].unit_conversion_factor)

    # Small windows across the raster show its classes, and its last one whether the file is whole.
    rows, columns = (np.unique(np.linspace(0, max(size - 128, 0), 8).astype(int)) for size in raster.shape)
    windows = [Window(column, row, 128, 128) for row in rows for column in columns]
    seen = np.ma.concatenate([raster.read(raster.count, window=window, masked=True).ravel() for window in windows])
    values = np.unique(seen.compressed())
    values = values[np.isfinite(values)]

    layer, scheme, days = kind, "", {}
    if kind in ("land_cover", "fuel") and (values % 1).any():
        raise FiresiftError(f"{name}: its classes are not whole numbers. Resample by nearest neighbour instead.")
    if kind == "land_cover":
        scheme = hints.legend or legend_of(values)
    elif kind == "fuel":
        scheme = "40 models" if (values > 100).any() else "13 models"
    elif kind == "elevation":
        # Slope measured over 30 m and over 9 km are different things.
        scheme = f"pixels near {10 ** round(np.log10(pixel_m) - 0.3):g} m"
    else:
        layer, days = _variable(name), _days(raster, name)
    size = 0 if is_url(raster.name) else Path(raster.name).stat().st_size
    fingerprint = hashlib.sha256(seen.data.tobytes() + repr((size, raster.transform, days)).encode()).hexdigest()
    return dict(zip(("west", "south", "east", "north"), map(float, bounds), strict=True)) | {
        "layer": layer,
        "scheme": scheme,
        "crs": crs.to_wkt(),
        "pixel_m": pixel_m,
        "days": days,
        "fingerprint": fingerprint,
    }


def _variable(name: str) -> str:
    for word in re.split("[^a-z0-9]+", name.lower()):
        if word in WEATHER:
            return word
    raise FiresiftError(f"{name}: its name does not tell the weather variable. Include one of {', '.join(WEATHER)}.")


def _days(raster: rasterio.DatasetReader, name: str) -> dict[str, int]:
    """Each day's band: from a NetCDF time axis, from band descriptions, or counted from the date or year in the name."""

    def day_in(text: str | None) -> date | None:
        found = re.search(r"(?<!\d)((?:19|20)\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])(?!\d)", text or "")
        return date(int(found[1]), int(found[2]), 1) + timedelta(int(found[3]) - 1) if found else None

    axes = {key[:-6]: day_in(units) for key, units in raster.tags().items() if units.startswith("days since")}
    year = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name)
    first = day_in(name) or (date(int(year[0]), 1, 1) if year and raster.count > 1 else None)
    days = {}
    for band in raster.indexes:
        tags, day = raster.tags(band), day_in(raster.descriptions[band - 1])
        for axis, origin in axes.items():
            if origin and f"NETCDF_DIM_{axis}" in tags:
                day = origin + timedelta(int(float(tags[f"NETCDF_DIM_{axis}"])))
        if not (day := day or (first and first + timedelta(band - 1))):
            raise FiresiftError(f"{name}: its days are unknown. Put the first in its name, as in vpd_2024-07-01.tif.")
        days[day.isoformat()] = band
    return days


class Sampler:
    """Nearest-pixel values of one raster."""

    def __init__(self, raster: rasterio.DatasetReader, crs: str, pixel_m: float) -> None:
        self.raster, self.pixel_m = raster, pixel_m
        self.project = pyproj.Transformer.from_crs(4269, crs, always_xy=True).transform

    def at(self, longitude: np.ndarray, latitude: np.ndarray, band: Any = 1) -> np.ndarray:
        raster = self.raster
        x, y = self.project(longitude, latitude)
        if (
            raster.bounds.right > 180 > raster.bounds.left >= 0
            or 180 <= raster.bounds.left < raster.bounds.right <= 360
        ):
            x = np.where((x < 0) & (x == longitude), x + 360, x)
        with np.errstate(invalid="ignore"):
            inverse = ~raster.transform
            column, row = (np.floor(a * x + b * y + c) for a, b, c in (inverse[0:3], inverse[3:6]))
        band = np.broadcast_to(band, row.shape)
        inside = np.flatnonzero(
            (row >= 0) & (row < raster.height) & (column >= 0) & (column < raster.width) & (band > 0)
        )
        row, column, band = (each[inside].astype(int) for each in (row, column, band))
        values = np.full(len(longitude), np.nan)
        tile = (band * 10**5 + row // WINDOW) * 10**5 + column // WINDOW
        for points in pd.Series(tile).groupby(tile).indices.values():
            rows, columns, index = row[points], column[points], int(band[points[0]])
            window = Window.from_slices((rows.min(), rows.max() + 1), (columns.min(), columns.max() + 1))
            pixels = raster.read(index, window=window, masked=True)[rows - rows.min(), columns - columns.min()]
            scale, offset = raster.scales[index - 1], raster.offsets[index - 1]
            values[inside[points]] = pixels.astype(float).filled(np.nan) * scale + offset
        return values

    def around(self, points: pd.DataFrame, east_m: float, north_m: float) -> np.ndarray:
        latitude = points.latitude.to_numpy()
        longitude = points.longitude.to_numpy() + east_m / 111_200 / np.cos(np.radians(latitude))
        return self.at(longitude, latitude + north_m / 111_200)


def sample(raster_row: Any, points: pd.DataFrame) -> pd.DataFrame:
    """The covariates that one row of the rasters table gives the points; missing where it has no data."""
    with opened(raster_row.source) as raster:
        sampler = Sampler(raster, raster_row.crs, raster_row.pixel_m)
        if raster_row.layer in WEATHER:
            # gridMET's day ends at 07:00 UTC on the next, so this is the latest one that was over.
            days, spellings = pd.factorize((points.acquired_at - timedelta(hours=7 + 24)).dt.floor("D"))
            bands = np.array([raster_row.days.get(datetime.date(day).isoformat(), 0) for day in spellings])[days]
            found = {raster_row.layer: sampler.at(points.longitude.to_numpy(), points.latitude.to_numpy(), bands)}
        elif raster_row.layer == "elevation":
            found = _terrain(sampler, points)
        else:
            found = {raster_row.layer: sampler.around(points, 0, 0)}
            if raster_row.layer == "land_cover":
                found |= _cover(sampler, points, found["land_cover"], raster_row.scheme)
    return pd.DataFrame(found, points.index)


def _terrain(sampler: Sampler, points: pd.DataFrame) -> dict[str, np.ndarray]:
    step, here = sampler.pixel_m, sampler.around(points, 0, 0)
    around = [sampler.around(points, *offset) for offset in ((step, 0), (-step, 0), (0, step), (0, -step))]
    east, west, north, south = (np.where(np.isnan(each), here, each) for each in around)

    def rise(ahead: np.ndarray, behind: np.ndarray, sampled: list[np.ndarray]) -> np.ndarray:
        return (ahead - behind) / (step * np.maximum(np.isfinite(sampled).sum(axis=0), 1))

    eastward, northward = rise(east, west, around[:2]), rise(north, south, around[2:])
    slope = np.degrees(np.arctan(np.hypot(eastward, northward)))
    return {
        "elevation_m": here,
        "slope_deg": slope,
        "aspect_deg": np.where(slope > 0, np.degrees(np.arctan2(-eastward, -northward)) % 360, np.nan),
        "prominence_m": here - (east + west + north + south) / 4,
    }


def _cover(sampler: Sampler, points: pd.DataFrame, here: np.ndarray, legend: str) -> dict[str, np.ndarray]:
    """What the class means, and the make-up of nine points 5 km apart, whatever the raster's resolution."""
    if legend not in LEGENDS:
        return {}
    steps = (-5000, 0, 5000)
    classes = np.array([sampler.around(points, east, north) for east in steps for north in steps])
    known = np.where(np.isnan(here), np.nan, np.isfinite(classes).sum(axis=0))
    return {
        f"{cover}_share": np.isin(classes, LEGENDS[legend][cover]).sum(axis=0) / known
        for cover in ("crop", "forest", "grass", "built")
    }
