"""Open a raster, and find a layer's variable, band and grid in it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import rasterio

from firesift.models.inputs import WEATHER
from firesift.pipeline.errors import FiresiftError

NAMES = {
    "land_cover": r"land[ _-]?cover|nlcd|worldcover|mcd12|lc_type|lulc",
    "fuel": r"fuel|fbfm|(^|_)f(40|13)(_|$)",
    "elevation": r"elev|srtm|(^|[^a-z])(dem|dsm|dtm)([^a-z]|$)",
    "weather": f"weather|gridmet|^({'|'.join(WEATHER)})[^a-z0-9]",
}
# As gridMET calls them inside its files.
VARIABLES = {
    "erc": "energy_release",
    "vs": "wind_speed",
    "rmin": "relative_humidity",
    "tmmx": "air_temperature",
    "vpd": "vapor_pressure_deficit",
    "fm100": "moisture_100",
}
# Beyond these a value marks a gap, whether or not the file says so.
POSSIBLE = {"elevation": (-500, 9000), "fuel": (0, 9998), "land_cover": (0, 9998)}
POSSIBLE_WEATHER = (-98, 998)
GDAL = {"GDAL_CACHEMAX": 64 * 2**20, "GDAL_HTTP_TIMEOUT": 60, "GDAL_HTTP_MAX_RETRY": 3}


def is_url(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def name_of(source: str) -> str:
    """Without a URL's query, which can hold a token."""
    return Path(urlsplit(source).path if is_url(source) else source).name


def kind_by_name(*names: str) -> str | None:
    found = (kind for name in names for kind, pattern in NAMES.items() if re.search(pattern, name.lower()))
    return next(found, None)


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


@contextmanager
def opened_at(source: str, layer: str) -> Iterator[rasterio.DatasetReader]:
    """Of a NetCDF file with several variables, the layer's."""
    with opened(source) as raster:
        if raster.count:
            yield raster
            return
        variables = {name.rsplit(":", 1)[-1]: name for name in raster.subdatasets}
    pattern = NAMES.get(layer) or f"^{layer}$|{VARIABLES[layer]}"
    if len(fitting := [name for name in variables if re.search(pattern, name.lower())]) != 1:
        raise FiresiftError(
            f"{name_of(source)}: none of its variables ({', '.join(variables)}) is clearly {layer}. "
            "Save the right one as a file of its own."
        )
    with opened(variables[fitting[0]]) as raster:
        yield raster


def band_of(raster: rasterio.DatasetReader, layer: str) -> int | None:
    """The one that is described as the layer. Of two fuel maps, that of 40 models."""
    described = {band: (text or "").lower() for band, text in enumerate(raster.descriptions, 1)}
    fitting = [band for band, text in described.items() if kind_by_name(text) == layer]
    return min(fitting, key=lambda band: not re.search("f(bfm)?40", described[band]), default=None)


def has_swapped_axes(raster: rasterio.DatasetReader) -> bool:
    """A file whose rows are longitudes seems to lie beyond a pole or, if of the eastern states, in Antarctica."""
    (west, east), (south, north) = sorted(raster.bounds[::2]), sorted(raster.bounds[1::2])
    is_in_degrees = not raster.crs or raster.crs.is_geographic
    could_be = is_in_degrees and max(-west, east) < 91 and max(-south, north) < 361
    return could_be and (max(-south, north) > 91 or (north < -60 and west > 17 and east < 72))


def grid_of(raster: rasterio.DatasetReader) -> rasterio.Affine:
    """From a column and row to east and north."""
    swap = rasterio.Affine.permutation()
    return swap @ raster.transform if has_swapped_axes(raster) else raster.transform


def unpacked(raster: rasterio.DatasetReader, layer: str, band: int, stored: np.ndarray) -> np.ndarray:
    """What stored numbers stand for, with NaN for a gap."""
    values = stored * raster.scales[band - 1] + raster.offsets[band - 1]
    lowest, highest = POSSIBLE.get(layer, POSSIBLE_WEATHER)
    return np.where((values >= lowest) & (values <= highest), values, np.nan)
