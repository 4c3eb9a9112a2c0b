"""Read a loaded raster's values at places, or on a grid, a window at a time, so that its size does not matter."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyproj
import rasterio
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from firesift.models.land import meanings
from firesift.pipeline.load.formats import raster_files
from firesift.pipeline.load.formats.rasters import METRES_PER_DEGREE

WINDOW = 512


@cache
def _from_degrees(crs: str) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(4269, crs, always_xy=True)


class Sampler:
    """Nearest-pixel values of one raster."""

    def __init__(self, raster: rasterio.DatasetReader, crs: str, layer: str, scheme: str) -> None:
        self.raster, self.crs, self.layer = raster, crs, layer
        self.band, self.grid = raster_files.band_of(raster, layer) or 1, raster_files.grid_of(raster)
        self.classes = list(meanings(scheme))
        self.project = _from_degrees(crs).transform
        self.runs_to_360 = pyproj.CRS(crs).is_geographic and max(raster.bounds) > 190

    def locate(self, points: pd.DataFrame, east_m: float = 0, north_m: float = 0) -> np.ndarray:
        """Fractional columns and rows of places at an offset from the points."""
        latitude = points.latitude.to_numpy()
        longitude = points.longitude.to_numpy() + east_m / METRES_PER_DEGREE / np.cos(np.radians(latitude))
        x, y = self.project(longitude, latitude + north_m / METRES_PER_DEGREE)
        with np.errstate(invalid="ignore"):
            places = [x % 360 if self.runs_to_360 else x, y, np.ones(len(x))]
            return np.reshape(~self.grid, (3, 3))[:2] @ places

    def read(self, places: np.ndarray, band: Any = None) -> np.ndarray:
        """`band` gives each place its own, or 0 for none."""
        raster, (column, row) = self.raster, np.floor(places)
        values, band = np.full(len(row), np.nan), np.broadcast_to(self.band if band is None else band, row.shape)
        on_raster = (row >= 0) & (row < raster.height) & (column >= 0) & (column < raster.width)
        inside = np.flatnonzero(on_raster & (band > 0))
        row, column, band = (each[inside].astype(int) for each in (row, column, band))
        tile = (band * 10**5 + row // WINDOW) * 10**5 + column // WINDOW
        for points in pd.Series(tile).groupby(tile).indices.values():
            rows, columns, index = row[points], column[points], int(band[points[0]])
            window = Window.from_slices((rows.min(), rows.max() + 1), (columns.min(), columns.max() + 1))
            pixels = raster.read(index, window=window, masked=True)[rows - rows.min(), columns - columns.min()]
            values[inside[points]] = self._unpacked(pixels.astype(float).filled(np.nan), index)
        return values

    def read_square(self, west_m: float, north_m: float, side: int, step_m: float) -> np.ndarray:
        """A square grid of EPSG:5070, row by row from its north-western corner."""
        transform = rasterio.Affine(step_m, 0, west_m, 0, -step_m, north_m)
        grid = {"crs": "EPSG:5070", "transform": transform, "width": side, "height": side}
        with WarpedVRT(
            self.raster, src_crs=self.crs, src_transform=self.grid, dtype="float32", nodata=np.nan, **grid
        ) as view:
            return self._unpacked(view.read(self.band), self.band)

    def _unpacked(self, stored: np.ndarray, band: int) -> np.ndarray:
        values = raster_files.unpacked(self.raster, self.layer, band, stored)
        return np.where(np.isin(values, self.classes), values, np.nan) if self.classes else values


@contextmanager
def sampling(source: str, crs: str, layer: str, scheme: str = "") -> Iterator[Sampler]:
    with raster_files.opened_at(source, layer) as raster:
        yield Sampler(raster, crs, layer, scheme)
