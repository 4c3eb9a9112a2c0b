"""What the loaded rasters say of each detection: land cover, fuel, terrain and weather."""

import json
import logging
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from firesift.models.inputs import WEATHER
from firesift.models.land import LEGENDS
from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import read_frame, write_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features.sampling import Sampler
from firesift.pipeline.load.formats.rasters import opened

ROWS_AT_A_TIME = 500_000


def refresh_covariates(connection: Connection) -> int:
    """Of every pending pixel."""
    layers = read_frame(
        connection,
        """SELECT source, layer, scheme, crs, pixel_m, days, year, ST_XMin(geom) AS west, ST_YMin(geom) AS south,
            ST_XMax(geom) AS east, ST_YMax(geom) AS north FROM rasters_best_first()""",
    )
    query = " UNION ALL ".join(
        f"SELECT detection_id, acquired_at, latitude, longitude FROM {pixels}(pending('covariates'))"
        for pixels in ("viirs_detections_in", "goes_pixels_in")
    )
    pending = read_frame(connection, query)
    for start in range(0, len(pending), ROWS_AT_A_TIME):
        points = pending.iloc[start : start + ROWS_AT_A_TIME]
        values = points[["detection_id"]].copy()
        for raster in layers.assign(days=layers.days.map(json.loads)).itertuples():
            inside = points.latitude.between(raster.south, raster.north)
            inside &= points.longitude.between(raster.west, raster.east)
            # A map shows the scars of its own year's fires and of earlier ones, which would give their labels away.
            inside &= ~(points.acquired_at.dt.year <= raster.year)
            if inside.any():
                for name, column in _sampled(connection, raster, points[inside]).astype("float32").items():
                    values[name] = values[name].fillna(column) if name in values else column
        write_frame(connection, "covariate_store", values)
    return len(pending)


def _sampled(connection: Connection, raster: Any, points: pd.DataFrame) -> pd.DataFrame:
    """A lost raster must not stop new fires from being scored. The model knows how to do without it."""
    try:
        return sample(raster, points)
    except FiresiftError as error:
        logging.getLogger("firesift").warning("%s Until then, new detections go without it.", error)
        # With no fingerprint it counts as changed when it is loaded again, and is sampled afresh.
        connection.execute("UPDATE rasters SET fingerprint = '' WHERE source = %s", [raster.source])
        return pd.DataFrame()


def sample(raster_row: Any, points: pd.DataFrame) -> pd.DataFrame:
    """The covariates that one row of the rasters table gives the points; missing where it has no data."""
    with opened(raster_row.source) as raster:
        sampler = Sampler(raster, raster_row.crs)
        if raster_row.layer in WEATHER:
            # gridMET's day ends at 07:00 UTC on the next, so this is the latest one that was over.
            days, spellings = pd.factorize((points.acquired_at - timedelta(hours=7 + 24)).dt.floor("D"))
            bands = np.array([raster_row.days.get(f"{day:%Y-%m-%d}", 0) for day in spellings])[days]
            found = {raster_row.layer: sampler.read(sampler.locate(points), bands)}
        elif raster_row.layer == "elevation":
            found = _terrain(sampler, points)
        else:
            found = {raster_row.layer: sampler.read(sampler.locate(points))}
            if raster_row.layer == "land_cover":
                found |= _cover(sampler, points, found["land_cover"], raster_row.scheme)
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
