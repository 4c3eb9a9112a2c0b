"""Small made-up scans in the format of NOAA's ABI fire product."""

import io

import h5py
import numpy as np
import pandas as pd
import pyproj

LONGITUDES = {"16": -75.0, "17": -137.0, "18": -137.0, "19": -75.0}
HEIGHT_M, EQUATOR_M, POLE_M = 35_786_023.0, 6_378_137.0, 6_356_752.31414
STEP_RAD = 56e-6
MARGIN = 2
GOOD, SATURATED, NO_FIRE = 10, 11, 100
KELVIN_STEP, LEAST_KELVIN = 0.05493667, 400.0
# As NOAA's do, a scan starts some seconds into its minute.
LATE, DURATION = pd.Timedelta("17.4s"), pd.Timedelta("157s")


def _start(moment):
    return pd.to_datetime(moment, utc=True).floor("min") + LATE


def scan_name(satellite, moment):
    """The satellite is like 'GOES-19', 'G19' or 19. A moment without a zone is in UTC."""
    start = _start(moment)
    times = {"s": start, "e": start + DURATION, "c": start + DURATION + LATE}
    stamps = (f"{letter}{time:%Y%j%H%M%S}{time.microsecond // 100_000}" for letter, time in times.items())
    return f"OR_ABI-L2-FDCC-M6_G{str(satellite)[-2:]}_{'_'.join(stamps)}.nc"


def scan_bytes(satellite, moment, pixels):
    """Pixels have latitude, longitude and frp, and may have fire_temperature_k and mask. Without frp one is saturated.

    Each lands on the square of the satellite's grid that holds it, whose centre can be 3 km away.
    """
    number = str(satellite)[-2:]
    view = pyproj.Proj(proj="geos", h=HEIGHT_M, lon_0=LONGITUDES[number], a=EQUATOR_M, b=POLE_M, sweep="x")
    places = [view(pixel["longitude"], pixel["latitude"]) for pixel in pixels] or [view(-110, 40)]
    squares = np.floor(np.array(places) / HEIGHT_M / STEP_RAD).astype(int)
    (west, south), (east, north) = squares.min(axis=0) - MARGIN, squares.max(axis=0) + MARGIN
    shape = (north - south + 1, east - west + 1)

    content = io.BytesIO()
    with h5py.File(content, "w") as file:
        start = _start(moment)
        _describe(file, platform_ID=f"G{number}", time_coverage_start=f"{start:%Y-%m-%dT%H:%M:%S.%f}"[:-5] + "Z")
        for name, size, first, step in (("x", shape[1], west, STEP_RAD), ("y", shape[0], north, -STEP_RAD)):
            axis = file.create_dataset(name, data=np.arange(size, dtype="int16"))
            _describe(axis, scale_factor=np.float32(step), add_offset=np.float32((first + 0.5) * STEP_RAD))
        _describe(
            file.create_dataset("goes_imager_projection", data=np.int32(0)),
            perspective_point_height=HEIGHT_M,
            semi_major_axis=EQUATOR_M,
            semi_minor_axis=POLE_M,
            longitude_of_projection_origin=LONGITUDES[number],
            sweep_angle_axis="x",
        )
        mask, power, temperature = (
            file.create_dataset(name, shape, fill.dtype, fillvalue=fill, compression="gzip")
            for name, fill in (("Mask", np.int16(NO_FIRE)), ("Power", np.float32(-9)), ("Temp", np.int16(-1)))
        )
        _describe(power, _FillValue=power.fillvalue)
        _describe(temperature, _FillValue=temperature.fillvalue, _Unsigned="true")
        _describe(temperature, scale_factor=np.float32(KELVIN_STEP), add_offset=np.float32(LEAST_KELVIN))
        for pixel, (x, y) in zip(pixels, squares, strict=False):
            place = (north - y, x - west)
            mask[place] = pixel.get("mask", SATURATED if pixel.get("frp") is None else GOOD)
            if pixel.get("frp") is not None:
                power[place] = pixel["frp"]
            if pixel.get("fire_temperature_k") is not None:
                steps = round((pixel["fire_temperature_k"] - LEAST_KELVIN) / KELVIN_STEP)
                temperature[place] = np.uint16(steps).astype("int16")
    return content.getvalue()


def _describe(owner, **attributes):
    for name, value in attributes.items():
        owner.attrs[name] = np.bytes_(value) if isinstance(value, str) else np.array([value])
