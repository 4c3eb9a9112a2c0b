"""Tell where a raster lies and what it holds. Its pixels stay in the file."""

import hashlib
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import pyproj
import rasterio
import shapely
from rasterio.windows import Window

from firesift.models.inputs import WEATHER
from firesift.models.land import legends_of
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats.table import Hints

NAMES = {
    "land_cover": r"land[ _-]?cover|nlcd|worldcover|mcd12",
    "fuel": r"fuel|fbfm|_f40_|_f13_",
    "elevation": r"elev|srtm|(^|[^a-z])(dem|dsm|dtm)([^a-z]|$)",
    "weather": f"weather|gridmet|^({'|'.join(WEATHER)})[^a-z0-9]",
}
METRES_PER_DEGREE = 111_200
GDAL = {"GDAL_CACHEMAX": 64 * 2**20, "GDAL_HTTP_TIMEOUT": 60, "GDAL_HTTP_MAX_RETRY": 3}


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def name_of(source: str) -> str:
    """Without a URL's query, which can hold a token."""
    return Path(urlsplit(source).path if is_url(source) else source).name


def kind_by_name(source: str) -> str | None:
    return next((kind for kind, pattern in NAMES.items() if re.search(pattern, name_of(source).lower())), None)


@contextmanager
def opened(source: str, **options: str) -> Iterator[rasterio.DatasetReader]:
    remote = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR"} if is_url(source) else {}
    try:
        with (
            rasterio.Env(**GDAL, **remote),
            warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
            rasterio.open(source, **options) as raster,
        ):
            yield raster
    except rasterio.errors.RasterioError as error:
        raise FiresiftError(
            f"{source.split('?')[0]}: the raster cannot be read. "
            "If it is missing, moved or cut short, load it again from a whole copy."
        ) from error


def read_raster(source: str, hints: Hints) -> tuple[str, dict[str, Any]]:
    """The raster's kind, and its row of the rasters table."""
    name = name_of(source)
    if is_url(source) and (urlsplit(source).query or urlsplit(source).password):
        raise FiresiftError(f"{name}: the address would be stored with its secret. Use a public one, or a local copy.")
    source = source if is_url(source) else str(Path(source).resolve())
    kind = hints.kind or kind_by_name(source)
    if kind not in NAMES:
        raise FiresiftError(f"{name}: its name does not tell what it holds. Say so with --as {'|'.join(NAMES)}.")
    with opened(source) as raster:
        return kind, _describe(raster, name, kind, hints) | {"source": source}


def _describe(raster: rasterio.DatasetReader, name: str, kind: str, hints: Hints) -> dict[str, Any]:
    # gridMET names its coordinate system where GDAL does not look.
    stated = hints.crs or (raster.crs and raster.crs.to_wkt()) or raster.tags().get("NC_GLOBAL#coordinate_system")
    if not stated or raster.transform.is_identity:
        raise FiresiftError(f"{name}: the raster is not placed on the map. Give its coordinate system with --crs.")
    try:
        crs = pyproj.CRS(stated)
    except pyproj.exceptions.CRSError:
        raise FiresiftError(f"{name}: {stated[:60]} is not a known coordinate system. Give one with --crs.") from None
    bounds = pyproj.Transformer.from_crs(crs, 4269, always_xy=True).transform_bounds(*raster.bounds)
    if not np.isfinite(bounds).all() or bounds[0] > bounds[2] or bounds[2] > 180:
        bounds = (-180, -90, 180, 90)
    pixel_m = abs(raster.res[1]) * (METRES_PER_DEGREE if crs.is_geographic else crs.axis_info[0].unit_conversion_factor)

    # Small windows across the raster show its classes, and its last one whether the file is whole.
    rows, columns = (np.unique(np.linspace(0, max(size - 128, 0), 8).astype(int)) for size in raster.shape)
    windows = [Window(column, row, 128, 128) for row in rows for column in columns]
    seen = np.ma.concatenate([raster.read(raster.count, window=window, masked=True).ravel() for window in windows])
    values = np.unique(seen.compressed())
    values = values[np.isfinite(values)]

    layer, schemes, days, year = kind, [""], {}, None
    if kind in ("land_cover", "fuel") and (values % 1).any():
        raise FiresiftError(f"{name}: its classes are not whole numbers. Resample by nearest neighbour instead.")
    if kind == "land_cover":
        schemes, year = [hints.legend] if hints.legend else legends_of(values), hints.year or _year_in(name)
    elif kind == "fuel":
        # Both schemes share the classes from 91 to 99, for what cannot burn.
        is_forty, is_thirteen = (values > 100).any(), ((values >= 1) & (values <= 13)).any()
        schemes = ["40 models"] if is_forty else ["13 models"] if is_thirteen else ["40 models", "13 models"]
        year = hints.year or _year_in(name)
    elif kind == "elevation":
        # Slope measured over 30 m and over 9 km are different things.
        schemes = [f"pixels near {10 ** round(np.log10(pixel_m) - 0.3):g} m"]
    else:
        layer, days = _variable(name), _days(raster, name)
    size = 0 if is_url(raster.name) else Path(raster.name).stat().st_size
    fingerprint = hashlib.sha256(seen.data.tobytes() + repr((size, raster.transform, days)).encode()).hexdigest()
    return {
        "geom": f"SRID=4326;{shapely.box(*bounds).wkt}",
        "layer": layer,
        "schemes": schemes,
        "year": year,
        "crs": crs.to_wkt(),
        "pixel_m": pixel_m,
        "days": days,
        "fingerprint": fingerprint,
    }


def _year_in(name: str) -> int | None:
    found = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name)
    return int(found[0]) if found else None


def _variable(name: str) -> str:
    for word in re.split("[^a-z0-9]+", name.lower()):
        if word in WEATHER:
            return word
    raise FiresiftError(f"{name}: its name does not tell the weather variable. Include one of {', '.join(WEATHER)}.")


def _days(raster: rasterio.DatasetReader, name: str) -> dict[str, int]:
    """Each day's band: by a NetCDF time axis, by band descriptions, or counted from the date or year in the name."""

    def day_in(text: str | None) -> date | None:
        found = re.search(r"(?<!\d)((?:19|20)\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])(?!\d)", text or "")
        return date(int(found[1]), int(found[2]), 1) + timedelta(int(found[3]) - 1) if found else None

    axes = {key[:-6]: day_in(units) for key, units in raster.tags().items() if units.startswith("days since")}
    year = _year_in(name)
    first = day_in(name) or (date(year, 1, 1) if year and raster.count > 1 else None)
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
