"""What the loaded rasters say of each detection: land cover, fuel, terrain and weather."""

import json
import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from firesift.models.inputs import WEATHER
from firesift.models.land import LEGENDS
from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import read_frame, write_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features.landscape import LATTICES, at_the_pixel
from firesift.pipeline.features.sampling import Sampler, sampling

ROWS_AT_A_TIME = 500_000
Reader = Callable[[Sampler, Any, pd.DataFrame], pd.DataFrame]


def refresh_covariates(connection: Connection) -> int:
    """Of every pending pixel."""
    query = " UNION ALL ".join(
        f"SELECT detection_id, acquired_at, latitude, longitude FROM {pixels}(pending('covariates'))"
        for pixels in ("viirs_detections_in", "goes_pixels_in")
    )
    pending = read_frame(connection, query)
    for start in range(0, len(pending), ROWS_AT_A_TIME):
        points = pending.iloc[start : start + ROWS_AT_A_TIME]
        write_frame(connection, "covariate_store", points[["detection_id"]].join(covariates(connection, points)))
    return len(pending)


def covariates(connection: Connection, points: pd.DataFrame) -> pd.DataFrame:
    """Of places and moments: `latitude`, `longitude` and `acquired_at`."""
    rasters = read_frame(
        connection,
        """SELECT source, layer, scheme, crs, pixel_m, days, year, ST_XMin(geom) AS west, ST_YMin(geom) AS south,
            ST_XMax(geom) AS east, ST_YMax(geom) AS north FROM rasters_best_first()""",
    )
    rasters["days"] = rasters.days.map(json.loads)
    values = _from_the_best(connection, rasters, points.assign(year=points.acquired_at.dt.year), _at_points)
    for layer, lattice in LATTICES.items():
        if len(maps := rasters[rasters.layer == layer]):
            cells, around = lattice.cells_around(points, by_year=maps.year.notna().any())
            of_cells = _from_the_best(connection, maps, cells, lattice.read).reindex(columns=["value"]).value
            values = values.assign(**lattice.describe(pd.DataFrame(of_cells.to_numpy(float)[around], points.index)))
    return values.astype("float32")


def _from_the_best(connection: Connection, rasters: pd.DataFrame, places: pd.DataFrame, read: Reader) -> pd.DataFrame:
    """Each value from the first of the rasters that has it."""
    values = pd.DataFrame(index=places.index)
    for raster in rasters.itertuples():
        inside = places.latitude.between(raster.south, raster.north)
        inside &= places.longitude.between(raster.west, raster.east)
        # A map shows the scars of its own year's fires and of earlier ones, which would give their labels away.
        inside &= ~(places.year <= raster.year)
        if inside.any():
            for name, column in _unless_lost(connection, raster, places[inside], read).astype("float32").items():
                values[name] = values[name].fillna(column) if name in values else column
    return values


def _unless_lost(connection: Connection, raster: Any, places: pd.DataFrame, read: Reader) -> pd.DataFrame:
    """A lost raster must not stop new fires from being scored. The model knows how to do without it."""
    try:
        with sampling(raster.source, raster.crs, raster.layer, raster.scheme) as sampler:
            return read(sampler, raster, places)
    except FiresiftError as error:
        logging.getLogger("firesift").warning("%s Until then, new detections go without it.", error)
        # With no fingerprint it counts as changed when it is loaded again, and is sampled afresh.
        connection.execute("UPDATE rasters SET fingerprint = '' WHERE source = %s", [raster.source])
        return pd.DataFrame()


def _at_points(sampler: Sampler, raster: Any, points: pd.DataFrame) -> pd.DataFrame:
    """The covariates that one row of the rasters table gives the points; missing where it has no data."""
    if raster.layer in WEATHER:
        # gridMET's day ends at 07:00 UTC on the next, so this is the latest one that was over.
        days, spellings = pd.factorize((points.acquired_at - timedelta(hours=7 + 24)).dt.floor("D"))
        bands = np.array([raster.days.get(f"{day:%Y-%m-%d}", 0) for day in spellings])[days]
        found = {raster.layer: sampler.read(sampler.locate(points), bands)}
    elif raster.layer == "elevation":
        found = _terrain(sampler, points)
    else:
        found = {raster.layer: sampler.read(sampler.locate(points))}
        if raster.layer == "land_cover":
            found |= _cover(sampler, points, found["land_cover"], raster.scheme)
    if raster.layer in LATTICES:
        found |= at_the_pixel(sampler, raster, points)
    return pd.DataFrame(found, points.index)


def _terrain(sampler: Sampler, points: pd.DataFrame) -> dict[str, np.ndarray]:
    place = sampler.locate(points)
    here = sampler.read(place)
    around = np.array([[sampler.read(place + sign * step[:, None]) for sign in (1, -1)] for step in np.eye(2)])
    filled = np.where(np.isnan(around), here, around)
    rise_per_pixel = (filled[:, 0] - filled[:, 1]) / np.maximum(np.isfinite(around).sum(axis=1), 1)
    # The grid need not point north, so find how many columns and rows lie in a metre east and a metre north.
    eastward, northward = (
        (rise_per_pixel * (sampler.locate(points, *metre) - place)).sum(axis=0) for metre in np.eye(2)
    )
    slope = np.degrees(np.arctan(np.hypot(eastward, northward)))
    return {
        "elevation_m": here,
        "slope_deg": slope,
        "aspect_deg": np.where(slope > 0, np.degrees(np.arctan2(-eastward, -northward)) % 360, np.nan),
        "prominence_m": here - filled.mean(axis=(0, 1)),
    }


def _cover(sampler: Sampler, points: pd.DataFrame, here: np.ndarray, legend: str) -> dict[str, np.ndarray]:
    """What the class means, and the make-up of nine points 5 km apart, whatever the raster's resolution."""
    if legend not in LEGENDS:
        return {}
    steps = (-5000, 0, 5000)
    classes = np.array([sampler.read(sampler.locate(points, east, north)) for east in steps for north in steps])
    known = np.where(np.isnan(here), np.nan, np.isfinite(classes).sum(axis=0))
    return {
        f"{cover}_share": np.isin(classes, LEGENDS[legend][cover]).sum(axis=0) / known
        for cover in ("crop", "forest", "grass", "built")
    }
