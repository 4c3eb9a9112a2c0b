"""Move GOES pixels from the ellipsoid to the ground.

A satellite over the equator looks at the country from low in the sky, so its line of sight meets high ground
kilometres before it would meet the ellipsoid, where every source places the pixel.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import pandas as pd
import pyproj

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import read_frame, write_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features.sampling import sampling
from firesift.pipeline.load.formats import fixed_grid

SQUARE = ["satellite", "grid_x", "grid_y"]
# A height moves the place, which has another height. A few rounds settle that to well within a pixel.
ROUNDS = 3
# More than lies between a pixel's reported place and the centre of its square.
MARGIN_DEG = 0.1


def with_shifts(connection: Connection, pixels: pd.DataFrame) -> pd.DataFrame:
    """With the degrees from the ellipsoid to the ground. They are zero where no elevation is loaded."""
    squares = pixels[SQUARE].drop_duplicates().assign(shift_north_deg=0.0, shift_east_deg=0.0)
    if (rasters := _locked_terrain(connection)) and len(squares):
        longitudes: dict[str, float] = dict(connection.execute("SELECT satellite, longitude FROM sensors").fetchall())
        for satellite, of_satellite in squares.dropna().groupby("satellite"):
            sight = LinesOfSight(longitudes[satellite], of_satellite[["grid_x", "grid_y"]].to_numpy(float).T)
            height_m = np.full(len(of_satellite), np.nan)
            latitude, longitude = sight.on_ellipsoid.T
            for source, crs, _, west, south, east, north in rasters:
                is_under = (west <= longitude) & (longitude <= east) & (south <= latitude) & (latitude <= north)
                if np.isnan(height_m[is_under]).any():
                    height_m = np.where(np.isnan(height_m), _ground_m(connection, sight, source, crs), height_m)
            squares.loc[of_satellite.index, ["shift_north_deg", "shift_east_deg"]] = sight.shifts_deg(height_m)
    return pixels.merge(squares, on=SQUARE)


@contextmanager
def following_terrain(connection: Connection) -> Iterator[None]:
    """Around a change of rasters, in its transaction. Stored pixels move if the terrain is no longer the same."""
    before = _locked_terrain(connection)
    yield
    if changed := set(before) ^ set(_locked_terrain(connection)):
        bounds = np.array([raster[-4:] for raster in changed])
        (west, south), (east, north) = bounds[:, :2].min(axis=0).tolist(), bounds[:, 2:].max(axis=0).tolist()
        query = f"""SELECT DISTINCT {", ".join(SQUARE)} FROM goes_pixels
            WHERE reported_longitude BETWEEN %s AND %s AND reported_latitude BETWEEN %s AND %s"""
        squares = read_frame(connection, query, west, east, south, north)
        connection.execute("SELECT stage_goes_pixels()")
        write_frame(connection, "staged_goes_pixels", with_shifts(connection, squares))
        connection.execute("SELECT shift_goes_pixels()")


class LinesOfSight:
    """From one satellite through the centres of squares of its grid."""

    def __init__(self, satellite_longitude: float, squares: np.ndarray) -> None:
        latitude, longitude = fixed_grid.centres_of(satellite_longitude, squares)
        self.on_ellipsoid = np.column_stack([latitude, longitude])
        self.foot, above = (
            np.array(_to_cartesian().transform(longitude, latitude, np.full(len(latitude), height_m)))
            for height_m in (0.0, 1.0)
        )
        satellite = np.array(_to_cartesian().transform(satellite_longitude, 0, fixed_grid.HEIGHT_M))
        with np.errstate(invalid="ignore"):
            towards = satellite[:, None] - self.foot
            self.step_per_metre_up = towards / (towards * (above - self.foot)).sum(axis=0)

    def at(self, height_m: np.ndarray) -> pd.DataFrame:
        """Where each line is at a height."""
        x, y, z = self.foot + self.step_per_metre_up * height_m
        longitude, latitude, _ = _to_cartesian().transform(x, y, z, direction="INVERSE")
        return pd.DataFrame({"latitude": latitude, "longitude": longitude})

    def shifts_deg(self, height_m: np.ndarray) -> np.ndarray:
        """North and east, to a decimetre. Zero where the height is unknown."""
        with np.errstate(invalid="ignore"):
            shifts = self.at(height_m).to_numpy() - self.on_ellipsoid
        return np.where(np.isfinite(shifts), shifts.round(6), 0)


@cache
def _to_cartesian() -> pyproj.Transformer:
    return pyproj.Transformer.from_pipeline("+proj=cart +ellps=GRS80")


def _locked_terrain(connection: Connection) -> list[tuple]:
    """The elevation rasters, best first, with their bounds. No other job changes them, or adds pixels, meanwhile."""
    connection.execute("SELECT take_lock('records', shared => true), take_lock('stream')")
    query = """SELECT source, crs, fingerprint, ST_XMin(box), ST_YMin(box), ST_XMax(box), ST_YMax(box)
        FROM rasters_best_first(), ST_Expand(geom, %s) AS box WHERE layer = 'elevation'"""
    return connection.execute(query, [MARGIN_DEG]).fetchall()


def _ground_m(connection: Connection, sight: LinesOfSight, source: str, crs: str) -> np.ndarray:
    """The height at which each line meets one raster's ground. A lost raster must not stop new fires from loading."""
    height_m = np.full(len(sight.on_ellipsoid), np.nan)
    try:
        with sampling(source, crs, "elevation") as sampler:
            for _ in range(ROUNDS):
                found = sampler.read(sampler.locate(sight.at(np.nan_to_num(height_m))))
                height_m = np.where(np.isnan(found), height_m, found)
    except FiresiftError as error:
        logging.getLogger("firesift").warning("%s Until then, new GOES pixels are not corrected for it.", error)
        # With no fingerprint it counts as changed when it is loaded again.
        connection.execute("UPDATE rasters SET fingerprint = '' WHERE source = %s", [source])
    return height_m
