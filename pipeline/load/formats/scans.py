"""One scan of the ABI fire product (L2 FDC), as NOAA publishes it in NetCDF-4."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyproj

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats.goes import CONFIDENCE_BY_MASK, on_their_grids
from firesift.pipeline.load.formats.satellites import OTHER_SENSOR, Satellite, by_spelling

PROJECTION = "goes_imager_projection"
VARIABLES = (PROJECTION, "x", "y", "Mask", "Power", "Temp")
# A full disk has 5,424 pixels a side.
MOST_PIXELS = 6000**2
CHUNK_CACHE_BYTES = 2**25
DAMAGE = (OSError, KeyError, ValueError, IndexError, TypeError, RuntimeError)


@dataclass(frozen=True)
class Scan:
    satellite: str
    started_at: datetime
    pixels: pd.DataFrame


def is_scan(source: str) -> bool:
    """By its content, or by its name if it is too damaged to tell."""
    with suppress(*DAMAGE):
        if h5py.is_hdf5(source):
            with h5py.File(source) as file:
                return PROJECTION in file
    return "ABI-L2-FDC" in Path(source).name


def read_scan(source: str, named: str, satellites: list[Satellite], latest: datetime) -> Scan:
    """Messages call it by the name."""
    try:
        with h5py.File(source, rdcc_nbytes=CHUNK_CACHE_BYTES) as file:
            if missing := [name for name in VARIABLES if name not in file]:
                raise FiresiftError(f"{named}: it has no {', '.join(missing)}. Take the fire product, ABI-L2-FDC.")
            if file["Mask"].size > MOST_PIXELS:
                raise FiresiftError(f"{named}: it has more pixels than a full disk. Load each scan as its own file.")
            platform = _attribute(file, "platform_ID")
            started_at = pd.to_datetime(_attribute(file, "time_coverage_start"), utc=True).floor("min")
            rows = _fire_pixels(file)
    except DAMAGE as error:
        raise FiresiftError(
            f"{named}: cannot be read as a GOES scan. Give the NetCDF file itself, on this machine and unpacked; "
            "if it is cut short or damaged, fetch it again."
        ) from error
    if not (satellite := by_spelling(satellites).get(platform)):
        raise FiresiftError(f"{named}: its satellite is {platform}. {OTHER_SENSOR}")
    if not started_at <= latest:
        raise FiresiftError(f"{named}: its scan of {started_at} is in the future. Check this machine's clock.")
    pixels = on_their_grids(rows.assign(acquired_at=started_at, satellite=satellite), satellites)
    return Scan(satellite, started_at, pixels)


def _fire_pixels(file: h5py.File) -> pd.DataFrame:
    mask = file["Mask"][:]
    rows, columns = np.nonzero((mask >= min(CONFIDENCE_BY_MASK)) & (mask <= max(CONFIDENCE_BY_MASK)))
    # Only the chunks that hold a fire are unpacked.
    frp, temperature = (
        _unpacked(image, np.array([image[place] for place in zip(rows, columns, strict=True)], image.dtype))
        for image in (file["Power"], file["Temp"])
    )
    x_rad, y_rad = _unpacked(file["x"], file["x"][:])[columns], _unpacked(file["y"], file["y"][:])[rows]
    longitude, latitude = _in_degrees(file[PROJECTION], x_rad, y_rad)
    pixels = pd.DataFrame(
        {
            "latitude": latitude.round(6),
            "longitude": longitude.round(6),
            "frp": frp,
            "fire_temperature_k": temperature,
            "confidence": pd.array([CONFIDENCE_BY_MASK.get(code) for code in mask[rows, columns]], "Int64"),
        }
    )
    return pixels[pixels.confidence.notna() & np.isfinite(latitude)]


def _in_degrees(projection: h5py.Dataset, x_rad: np.ndarray, y_rad: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    height_m = _attribute(projection, "perspective_point_height")
    view = pyproj.Proj(
        proj="geos",
        h=height_m,
        lon_0=_attribute(projection, "longitude_of_projection_origin"),
        a=_attribute(projection, "semi_major_axis"),
        b=_attribute(projection, "semi_minor_axis"),
        sweep=_attribute(projection, "sweep_angle_axis"),
    )
    return view(x_rad * height_m, y_rad * height_m, inverse=True)


def _unpacked(variable: h5py.Dataset, stored: np.ndarray) -> np.ndarray:
    """By the CF conventions for fill values, unsigned integers and packing."""
    given = {"_FillValue": np.nan, "_Unsigned": "false", "scale_factor": 1.0, "add_offset": 0.0}
    given |= {name: _attribute(variable, name) for name in given if name in variable.attrs}
    numbers = stored.astype(f"u{stored.itemsize}") if given["_Unsigned"] == "true" else stored
    values = numbers.astype(float) * given["scale_factor"] + given["add_offset"]
    return np.where(stored == given["_FillValue"], np.nan, values)


def _attribute(owner: h5py.HLObject, name: str) -> Any:
    """NetCDF keeps a number as an array of one, and text as bytes."""
    value = np.asarray(owner.attrs[name]).item()
    return value.decode() if isinstance(value, bytes) else value
