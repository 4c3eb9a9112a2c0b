"""WildfireSpreadTS: one GeoTIFF of 23 bands for each fire and day, as fire_<id>/<YYYY-MM-DD>.tif."""

import hashlib
import re
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import rasterio
import shapely

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats.raster_files import is_url, kind_by_name, name_of, opened
from firesift.pipeline.load.formats.table import Hints

BANDS = 23
MAX_SIDE = 2048


def is_scene(source: str, hints: Hints) -> bool:
    """A name that says what a raster holds comes first: 23 days of weather have 23 bands too."""
    if hints.kind or is_url(source) or kind_by_name(name_of(source)):
        return hints.kind == "scenes"
    with opened(source) as raster:
        return raster.count == BANDS or Path(source).resolve().parent.name.startswith("fire_")


def fingerprint(source: str) -> str:
    with Path(source).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def pixels(raster: rasterio.DatasetReader, **options: Any) -> np.ndarray:
    """With NaN wherever a value is missing."""
    values = raster.read(out_dtype="float32", **options)
    values[np.isinf(values) | (values == (np.nan if raster.nodata is None else raster.nodata))] = np.nan
    return values


def read_scene(source: str, hints: Hints) -> dict[str, Any]:
    """Its row of the scenes table. Every pixel is read, so that a damaged file is found now and not in training."""
    path = Path(source).absolute()
    with opened(source) as raster:
        if raster.count != BANDS:
            raise FiresiftError(f"{source}: a scene has WildfireSpreadTS's {BANDS} bands, and this has {raster.count}.")
        if max(raster.shape) > MAX_SIDE:
            raise FiresiftError(f"{source}: a scene may be {MAX_SIDE} pixels a side. Cut it to its fire.")
        if not (hints.crs or raster.crs) or raster.transform.is_identity:
            raise FiresiftError(f"{source}: the scene is not placed on the map. Give its coordinate system with --crs.")
        values, box, crs, names = pixels(raster), shapely.box(*raster.bounds), raster.crs, raster.descriptions
    if "active fire" in names[:-1] or (values[-1] < 0).any() or (values[-1] > 2400).any():
        raise FiresiftError(f"{source}: band {BANDS} must hold the times of active fire. Put the bands in their order.")
    try:
        project = pyproj.Transformer.from_crs(hints.crs or crs.to_wkt(), 4269, always_xy=True).transform
    except pyproj.exceptions.ProjError:
        raise FiresiftError(f"{source}: its coordinate system is not known. Give one with --crs.") from None
    return {
        "fire": path.resolve().parent.name,
        "observed_on": _day(path).isoformat(),
        "fire_pixels": int((values[-1] > 0).sum()),
        "missing_bands": (np.flatnonzero(np.isnan(values[:-1]).all(axis=(1, 2))) + 1).tolist(),
        "source": str(path.resolve()),
        "fingerprint": fingerprint(source),
        "geom": f"SRID=4326;{shapely.transform(box, project, interleaved=False).wkt}",
    }


def _day(path: Path) -> date:
    found = re.search(r"(\d{4})[-_]?(\d\d)[-_]?(\d\d)", path.name)
    try:
        return date.fromisoformat("".join(found.groups()) if found else "")
    except ValueError:
        raise FiresiftError(f"{path}: a scene is named after its day, as in 2021-02-04.tif. Rename it.") from None
