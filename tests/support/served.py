"""What tests put on the stand-in services."""

import io
import json
import zipfile

import grib
import numpy as np
import pandas as pd
from scans import scan_bytes, scan_name
from world import feature, km, pixel, square_km

from firesift.pipeline.demo import season as simulate
from firesift.pipeline.sources import nifc

FEEDS = {
    "N": "suomi-npp-viirs-c2/csv/SUOMI_VIIRS_C2",
    "N20": "noaa-20-viirs-c2/csv/J1_VIIRS_C2",
    "N21": "noaa-21-viirs-c2/csv/J2_VIIRS_C2",
}
API_SOURCES = {"N": "VIIRS_SNPP", "N20": "VIIRS_NOAA20", "N21": "VIIRS_NOAA21"}


def as_csv(rows):
    return pd.DataFrame(rows, columns=[*pixel(), "version"]).to_csv(index=False)


def feed(services, **rows):
    for code, path in FEEDS.items():
        text = as_csv([{"version": "2.0NRT"} | row | {"satellite": code} for row in rows.get(code, [])])
        services.put(f"data/active_fire/{path}_USA_contiguous_and_Hawaii_7d.csv", text)


def real_time(services, rows, code="N20"):
    text = as_csv([{"version": "2.0URT"} | row | {"satellite": code} for row in rows])
    services.put(f"{API_SOURCES[code]}_NRT.csv", text)


def scan(services, number, moment, pixels=(), content=None):
    """Puts a scan of GOES-18 or -19 in its bucket, and returns its path there."""
    path = f"noaa-goes{number}/ABI-L2-FDCC/{moment:%Y/%j/%H}/{scan_name(number, moment)}"
    services.put(path, content or scan_bytes(number, moment, pixels))
    return path


def empty_scans(services):
    for number in (18, 19):
        scan(services, number, pd.Timestamp.now("UTC"))


def yearly(services, year, text):
    services.put(f"data/country/viirs-snpp/{year}/viirs-snpp_{year}_United_States.csv", text)


def zipped(*features):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("layer.geojson", json.dumps({"type": "FeatureCollection", "features": features}))
    return content.getvalue()


def census(services):
    """One made-up county, town, block group and road."""
    x, y = km(north=8)
    services.put("counties.zip", zipped(feature(square_km(100), GEOID="16999", NAMELSAD="Sage County")))
    services.put(
        "towns.zip", zipped(feature({"type": "Point", "coordinates": [x, y]}, GEOID="1699999", NAME="Elm city"))
    )
    services.put("people.txt", f"GEOID,POPULATION,LATITUDE,LONGITUDE\n169990001001,900,{y},{x}\n")
    services.put("roads.zip", zipped(feature({"type": "LineString", "coordinates": [km(), (x, y)]}, FULLNAME="I- 99")))


def gfs_run(services, day, steps=(15, 39)):
    """The 06 UTC run, on a small grid. Each step is as many degrees warm, and has had as many millimetres of rain."""
    folder = f"gfs/gfs.{day:%Y%m%d}/06{'/atmos' * (f'{day:%Y%m%d}' > '20210322')}"
    for step in steps:
        values = {"GUST": 9, "REFC": 1, "TMP": step, "RH": 20, "UGRD": 3, "VGRD": 4, "APCP": step}
        fields = [grib.field(name, value, f"{day:%Y-%m-%d} 06:00", step) for name, value in values.items()]
        services.put(path := f"{folder}/gfs.t06z.pgrb2.0p25.f{step:03}", b"".join(fields))
        services.put(f"{path}.idx", grib.index(values, fields, day, step))


def whole_year(db, services):
    """A simulated 2024, with regions, places and rasters. Returns its perimeters."""
    simulate.write_season(db.folder, scale=0.2)
    yearly(services, 2024, (db.folder / "simulated_viirs_2024.csv").read_text())
    fires = json.loads((db.folder / "simulated_perimeters_2024.geojson").read_text())["features"]
    services.layer(nifc.PERIMETERS, fires)
    services.layer(nifc.INCIDENTS, [feature({"type": "Point", "coordinates": km()}, UniqueFireIdentifier="2024-A-1")])
    services.put("states.zip", zipped(feature(square_km(100), NAME="Idaho", STUSPS="ID")))
    services.put("ecoregions.zip", zipped(feature(square_km(100), US_L3NAME="Plain")))
    census(services)
    cover = db.raster("cover.tif", np.full((30, 30), 40, "uint8"), (-117, 42, -114, 45))
    services.put("ESA_WorldCover_10m_2021_v200_N42W117_Map.tif", cover.read_bytes())
    dem = "Copernicus_DSM_COG_10_N43_00_W117_00_DEM"
    services.put(
        f"{dem}/{dem}.tif", db.raster("dem.tif", np.full((30, 30), 900, "float32"), (-117, 43, -116, 44)).read_bytes()
    )
    return fires
