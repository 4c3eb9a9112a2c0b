"""Which day each band of a weather raster shows."""

import re
from datetime import date, timedelta

import cftime
import rasterio

from firesift.pipeline.errors import FiresiftError


def year_in(name: str) -> int | None:
    found = re.search(r"(?<!\d)(19|20)\d\d(?!\d)", name)
    return int(found[0]) if found else None


def bands_by_day(raster: rasterio.DatasetReader, name: str) -> dict[str, int]:
    """By a NetCDF time axis, by band descriptions, or counted from the date or year in the name."""
    days = _along_time_axis(raster, name) or [_day_in(text) for text in raster.descriptions]
    if None in days:
        year = year_in(name)
        if not (first := _day_in(name) or (date(year, 1, 1) if year and raster.count > 1 else None)):
            raise FiresiftError(f"{name}: its days are unknown. Put the first in its name, as in vpd_2024-07-01.tif.")
        days = [first + timedelta(band) for band in range(raster.count)]
    if len(set(days)) < len(days):
        raise FiresiftError(f"{name}: it has several bands for one day. Reduce it to one value a day.")
    return {str(day): band for band, day in enumerate(days, 1)}


def _along_time_axis(raster: rasterio.DatasetReader, name: str) -> list[date | None]:
    tags = raster.tags()
    for key in raster.tags(1):
        axis = key.removeprefix("NETCDF_DIM_")
        if " since " in (units := tags.get(f"{axis}#units", "")):
            steps = [float(raster.tags(band)[key]) for band in raster.indexes]
            try:
                moments = cftime.num2date(steps, units, tags.get(f"{axis}#calendar", "standard"))
                return [date(moment.year, moment.month, moment.day) for moment in moments]
            except (ValueError, OverflowError) as error:
                raise FiresiftError(f"{name}: its time axis gives no real days ({error}).") from error
    return []


def _day_in(text: str | None) -> date | None:
    found = re.search(r"(?<!\d)((?:19|20)\d\d)-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])(?!\d)", text or "")
    return date(int(found[1]), int(found[2]), 1) + timedelta(int(found[3]) - 1) if found else None
