"""Land cover and terrain around each pixel, with one meaning and one scale whatever the map.

Every map is first reduced to the same coarse cells, so a model that learnt from one can read any other.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from firesift.models.land import COVER_NUMBERS, covers_of
from firesift.pipeline.features.sampling import Sampler
from firesift.pipeline.load.formats.rasters import METRES_PER_DEGREE

MOST_POINTS_ACROSS = 7
# A map with pixels up to this size can tell what is at a detection itself.
FINE_M = 600
STEPS = list(product((-1, 0, 1), repeat=2))
OWN = STEPS.index((0, 0))


class Lattice(NamedTuple):
    cells_per_degree: int
    reduce: Callable[[np.ndarray, str], np.ndarray]
    """A map's values, by cell and point within it, and its scheme, to one value a cell."""
    describe: Callable[[pd.DataFrame], dict[str, Any]]
    """The values of each pixel's nine cells to its features."""

    def cells_around(self, points: pd.DataFrame, by_year: bool) -> tuple[pd.DataFrame, np.ndarray]:
        """The centres of all the cells that the points need, and each point's nine among them."""
        year = points.acquired_at.dt.year.to_numpy("int64") * by_year
        column, row = ((points[["longitude", "latitude"]].to_numpy() + 180) * self.cells_per_degree).astype("int64").T
        across = 360 * self.cells_per_degree
        of_point, own = pd.factorize((year * across + row) * across + column)
        places, keys = pd.factorize(np.add.outer(own, [north * across + east for east, north in STEPS]).ravel())
        centres = {
            "longitude": (keys % across + 0.5) / self.cells_per_degree - 180,
            "latitude": (keys // across % across + 0.5) / self.cells_per_degree - 180,
            "year": keys // across**2,
        }
        return pd.DataFrame(centres), places.reshape(-1, len(STEPS))[of_point]

    def read(self, sampler: Sampler, raster: Any, cells: pd.DataFrame) -> pd.DataFrame:
        """Each cell's `value`, from points spread evenly over it."""
        pixels_across = round(METRES_PER_DEGREE / self.cells_per_degree / raster.pixel_m)
        across = min(max(pixels_across, 1), MOST_POINTS_ACROSS)
        east, north = np.meshgrid(*[((np.arange(across) + 0.5) / across - 0.5) / self.cells_per_degree] * 2)
        points = {
            name: np.add.outer(cells[name].to_numpy(), offsets.ravel()).ravel()
            for name, offsets in (("longitude", east), ("latitude", north))
        }
        values = sampler.read(sampler.locate(pd.DataFrame(points))).reshape(len(cells), -1)
        return pd.DataFrame({"value": self.reduce(values, raster.scheme)}, cells.index)


def _commonest_cover(classes: np.ndarray, legend: str) -> np.ndarray:
    covers = covers_of(classes, legend)
    counts = np.array([(covers == number).sum(axis=1) for number in COVER_NUMBERS.values()])
    return np.where(counts.any(axis=0), counts.argmax(axis=0), np.nan)


def _cover(cells: pd.DataFrame) -> dict[str, Any]:
    known = cells.count(axis=1).where(cells[OWN].notna())
    return {"cover": cells[OWN]} | {
        f"{cover}_around": (cells == COVER_NUMBERS[cover]).sum(axis=1) / known
        for cover in ("forest", "open", "crop", "built")
    }


def _terrain(cells: pd.DataFrame) -> dict[str, Any]:
    return {
        "mean_elevation_m": cells[OWN],
        "relief_m": (cells.max(axis=1) - cells.min(axis=1)).where(cells[OWN].notna()),
        "rise_m": cells[OWN] - cells.mean(axis=1),
    }


# As fine as MODIS's global land cover, and as the common global grids of height.
LATTICES = {
    "land_cover": Lattice(20, _commonest_cover, _cover),
    "elevation": Lattice(12, lambda heights, _: pd.DataFrame(heights).mean(axis=1).to_numpy(), _terrain),
}


def at_the_pixel(sampler: Sampler, raster: Any, points: pd.DataFrame) -> dict[str, np.ndarray]:
    """What only a fine map can tell."""
    if raster.pixel_m > FINE_M:
        return {}
    if raster.layer == "land_cover":
        return {"cover_here": covers_of(sampler.read(sampler.locate(points)), raster.scheme)}
    east, north = (
        sampler.read(sampler.locate(points, *step)) - sampler.read(sampler.locate(points, *-step))
        for step in FINE_M * np.eye(2)
    )
    return {"local_slope_deg": np.degrees(np.arctan(np.hypot(east, north) / (2 * FINE_M)))}
