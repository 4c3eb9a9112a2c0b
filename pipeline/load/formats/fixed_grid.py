"""The fixed grid of a GOES satellite: squares of equal scan angle, counted east and north of the point below it."""

from functools import cache

import numpy as np
import pyproj

HEIGHT_M = 35_786_023
SQUARE_RAD = 56e-6


@cache
def _view(longitude: float) -> pyproj.Proj:
    """Its coordinates are scan angles times the satellite's height."""
    return pyproj.Proj(proj="geos", h=HEIGHT_M, lon_0=longitude, sweep="x", ellps="GRS80")


def squares_of(satellite_longitude: float, latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
    """The grid's x and y for each place on the ellipsoid. They are infinite beyond the satellite's horizon."""
    return np.floor(np.array(_view(satellite_longitude)(longitude, latitude)) / HEIGHT_M / SQUARE_RAD)


def centres_of(satellite_longitude: float, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The latitude and longitude at which the line of sight through each square meets the ellipsoid."""
    x, y = (squares + 0.5) * SQUARE_RAD * HEIGHT_M
    longitude, latitude = _view(satellite_longitude)(x, y, inverse=True)
    return latitude, longitude
