"""Tell where a raster lies and what it holds. Its pixels stay in the file."""

import hashlib
import re
from dataclasses import dataclass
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
from firesift.pipeline.load.formats import raster_files
from firesift.pipeline.load.formats.files import in_zip
from firesift.pipeline.load.formats.raster_days import bands_by_day, year_in
from firesift.pipeline.load.formats.raster_files import NAMES, is_url, kind_by_name, name_of, opened, opened_at
from firesift.pipeline.load.formats.table import Hints, UnknownContentError

METRES_PER_DEGREE = 111_200
WINDOWS_ACROSS, WINDOW_SIDE = 8, 128


@dataclass(frozen=True)
class Raster:
    kind: str
    facts: dict[str, Any]
    """Its row of the rasters table."""
    notes: list[str]


def read_raster(path: str, member: str, hints: Hints) -> Raster:
    """`member` names it within a zip."""
    name = f"{name_of(path)} ({member})" if member else name_of(path)
    if is_url(path) and (urlsplit(path).query or urlsplit(path).password):
        raise FiresiftError(f"{name}: the address would be stored with its secret. Use a public one, or a local copy.")
    source = path if is_url(path) else in_zip(Path(path), member) if member else str(Path(path).resolve())
    names = [Path(member).name, name_of(path)]
    kind = hints.kind or kind_by_name(*names) or _kind_by_bands(source)
    if kind not in NAMES:
        raise UnknownContentError(f"{name}: its name does not tell what it holds. Say so with --as {'|'.join(NAMES)}.")
    layer = _variable(name) if kind == "weather" else kind
    with opened_at(source, layer) as raster:
        notes: list[str] = []
        band = raster.count if kind == "weather" else _band(raster, name, layer, notes)
        facts: dict[str, Any] = _place(raster, name, hints) | {"source": source, "layer": layer}
        facts["days"] = days = bands_by_day(raster, name) if kind == "weather" else {}
        seen = _some_pixels(raster, band)
        values = raster_files.unpacked(raster, layer, band, seen.compressed())
        size = 0 if is_url(path) else Path(path).stat().st_size
        fingerprint = hashlib.sha256(seen.data.tobytes() + repr((size, raster.transform, days)).encode()).hexdigest()
    schemes = _schemes(values[np.isfinite(values)], name, kind, facts["pixel_m"], hints)
    year = hints.year or year_in(name) if kind in ("land_cover", "fuel") else None
    if days:
        notes.append(f"{layer}: {min(days)} to {max(days)}")
    elif schemes == ["other"]:
        notes.append("legend: none that firesift knows, so only a model of your own can use it. See --legend")
    elif kind != "elevation":
        notes.append(f"legend: {' or '.join(schemes)}")
    return Raster(kind, facts | {"schemes": schemes, "year": year, "fingerprint": fingerprint}, notes)


def _kind_by_bands(source: str) -> str | None:
    """A LANDFIRE landscape has terrain too, but is loaded for its fuel."""
    with opened(source) as raster:
        return kind_by_name(" ".join(text or "" for text in raster.descriptions))


def _variable(name: str) -> str:
    for word in re.split("[^a-z0-9]+", name.lower()):
        if word in WEATHER:
            return word
    raise FiresiftError(f"{name}: its name does not tell the weather variable. Include one of {', '.join(WEATHER)}.")


def _band(raster: rasterio.DatasetReader, name: str, layer: str, notes: list[str]) -> int:
    data_bands = [meaning for meaning in raster.colorinterp if meaning.name != "alpha"]
    if len(data_bands) == 1:
        return 1
    if not (band := raster_files.band_of(raster, layer)):
        raise FiresiftError(
            f"{name}: none of its {raster.count} bands is described as {layer}. "
            "Save the right one as a file of its own, as gdal_translate -b does."
        )
    notes.append(f"{layer}: band {band}, {raster.descriptions[band - 1]}")
    return band


def _place(raster: rasterio.DatasetReader, name: str, hints: Hints) -> dict[str, Any]:
    tags = raster.tags()
    # gridMET names its coordinate system where GDAL does not look, and many NetCDF files give only their units.
    stated = hints.crs or (raster.crs and raster.crs.to_wkt()) or tags.get("NC_GLOBAL#coordinate_system")
    stated = stated or ("EPSG:4326" if "degrees_east" in tags.values() else None)
    if any(
        tags.get(f"{axis}#units", "").startswith("degree")
        for axis in re.findall(r"\w+", tags.get("NETCDF_DIM_EXTRA", ""))
    ):
        raise FiresiftError(f"{name}: time must be its first dimension. Reorder it, as ncpdq -a time,lat,lon does.")
    if raster.transform.is_identity:
        raise FiresiftError(f"{name}: the raster is not placed on the map. Export it as a GeoTIFF that is.")
    if not stated:
        raise FiresiftError(f"{name}: the raster names no coordinate system. Give it with --crs.")
    try:
        crs = pyproj.CRS(stated)
    except pyproj.exceptions.CRSError:
        raise FiresiftError(f"{name}: {stated[:60]} is not a known coordinate system. Give one with --crs.") from None
    grid = raster_files.grid_of(raster)
    x, y = grid @ (np.array([0, 0, 1, 1]) * raster.width, np.array([0, 1, 0, 1]) * raster.height)
    bounds = pyproj.Transformer.from_crs(crs, 4269, always_xy=True).transform_bounds(min(x), min(y), max(x), max(y))
    if not np.isfinite(bounds).all() or bounds[0] > bounds[2] or bounds[2] > 180:
        bounds = (-180, -90, 180, 90)
    pixel_m = abs(raster.res[1]) * (METRES_PER_DEGREE if crs.is_geographic else crs.axis_info[0].unit_conversion_factor)
    return {"geom": f"SRID=4326;{shapely.box(*bounds).wkt}", "crs": crs.to_wkt(), "pixel_m": pixel_m}


def _some_pixels(raster: rasterio.DatasetReader, band: int) -> np.ma.MaskedArray:
    """Small windows across the raster show its classes, and the last one whether the file is whole."""
    rows, columns = (
        np.unique(np.linspace(0, max(size - WINDOW_SIDE, 0), WINDOWS_ACROSS).astype(int)) for size in raster.shape
    )
    windows = [Window(column, row, WINDOW_SIDE, WINDOW_SIDE) for row in rows for column in columns]
    return np.ma.concatenate([raster.read(band, window=window, masked=True).ravel() for window in windows])


def _schemes(values: np.ndarray, name: str, kind: str, pixel_m: float, hints: Hints) -> list[str]:
    """What its values may mean, the likeliest first."""
    if kind in ("land_cover", "fuel") and (values % 1).any():
        raise FiresiftError(f"{name}: its classes are not whole numbers. Resample by nearest neighbour instead.")
    if kind == "land_cover":
        return [hints.legend] if hints.legend else legends_of(values)
    if kind == "fuel":
        # Both schemes share the classes from 91 to 99, for what cannot burn.
        is_forty, is_thirteen = ((values > 100) & (values < 205)).any(), ((values >= 1) & (values <= 13)).any()
        return ["40 models"] if is_forty else ["13 models"] if is_thirteen else ["40 models", "13 models"]
    # Slope measured over 30 m and over 9 km are different things.
    return [f"pixels near {10 ** round(np.log10(pixel_m) - 0.3):g} m" if kind == "elevation" else ""]
