"""GRIB2 fields and their index, laid out as NOAA's are."""

from functools import cache
from itertools import accumulate

import numpy as np
import pandas as pd
import rasterio.shutil
from rasterio import Affine, MemoryFile

GFS, HRRR = 96, 83
# Category, number, kind of level, height, and the level as an index words it.
FIELDS = {
    "TMP": (0, 0, 103, 2, "2 m above ground"),
    "DPT": (0, 6, 103, 2, "2 m above ground"),
    "RH": (1, 1, 103, 2, "2 m above ground"),
    "UGRD": (2, 2, 103, 10, "10 m above ground"),
    "VGRD": (2, 3, 103, 10, "10 m above ground"),
    "GUST": (2, 22, 1, 0, "surface"),
    "APCP": (1, 8, 1, 0, "surface"),
    "REFC": (16, 196, 10, 0, "entire atmosphere"),
}
DEGREES = "+proj=longlat +R=6371229"
# Each is a coordinate system, a transform and a shape. The first holds the four sites at 43-43.5 N, 116.5-116 W.
SMALL = (DEGREES, Affine(0.25, 0, -116.625, 0, -0.25, 43.625), (3, 3))
GLOBE = (DEGREES, Affine(0.5, 0, -0.25, 0, -0.5, 90.25), (361, 720))
LAMBERT = (
    "+proj=lcc +lat_0=38.5 +lat_1=38.5 +lat_2=38.5 +lon_0=-97.5 +R=6371229",
    Affine(30_000, 0, -2_700_000, 0, -30_000, 1_590_000),
    (106, 180),
)


def field(name, values, run, step, grid=SMALL, model=GFS, since=0):
    """Rain is the total from a step `since`."""
    crs, transform, shape = grid
    run = pd.Timestamp(run)
    category, number, level, height, _ = FIELDS[name]
    template = f"{category} {number} 2 0 {model} 0 0 1 {since if name == 'APCP' else step} {level} 0 {height} 255 0 0"
    if name == "APCP":
        template += f" {run + pd.Timedelta(hours=step):%Y %-m %-d %-H} 0 0 1 0 1 2 1 {step - since} 255 0"
    with MemoryFile() as source, MemoryFile(ext=".grib2") as target:
        with source.open("GTiff", *shape[::-1], 1, _crs(crs), transform, "float32") as raster:
            raster.write(np.broadcast_to(np.float32(values), shape), 1)
        rasterio.shutil.copy(
            source.name,
            target.name,
            "GRIB",
            DISCIPLINE=0,
            IDS=f"CENTER=7 SUBCENTER=0 MASTER_TABLE=2 SIGNF_REF_TIME=1 REF_TIME={run:%Y-%m-%dT%H:%M:%SZ} TYPE=1",
            PDS_PDTN=8 if name == "APCP" else 0,
            PDS_TEMPLATE_ASSEMBLED_VALUES=template,
        )
        return target.read()


_crs = cache(rasterio.CRS.from_string)


def index(names, fields, day, step):
    starts = accumulate(map(len, fields), initial=0)
    return "".join(
        f"{number}:{start}:d={day:%Y%m%d}06:{name}:{FIELDS[name][-1]}:"
        f"{f'0-{step} hour acc' if name == 'APCP' else f'{step} hour'} fcst:\n"
        for number, (name, start) in enumerate(zip(names, starts, strict=False), 1)
    )
