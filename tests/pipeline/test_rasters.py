import tracemalloc
import zipfile

import numpy as np
import pyproj
import pytest
import rasterio
from scipy.io import netcdf_file
from world import CENTRE, km, perimeter, pixel, square_km

HALVES = np.array([[1, 12], [1, 12]], "uint8")
ALBERS = pyproj.Transformer.from_crs(4269, 5070, always_xy=True).transform(*CENTRE)


def sampled(db, columns):
    db.refresh()
    return db.each(columns, "features")


def test_classes_are_never_blended_and_later_detections_get_theirs(db):
    db.add(pixel(km(-0.01)))
    db.ok("load", db.raster("land_cover.tif", HALVES))
    assert sampled(db, "land_cover") == [1]
    db.add(pixel(km(0.01)), pixel(km(20)), pixel(km(200)))
    assert sampled(db, "land_cover, crop_share") == [
        (1, pytest.approx(1 / 3)),
        (12, pytest.approx(2 / 3)),
        (12, 1),
        (None, None),
    ]


def test_slope_and_aspect_hold_in_a_projected_raster(db):
    x, y = np.meshgrid(
        *(centre + sign * np.arange(-2985, 3000, 30) for centre, sign in zip(ALBERS, (1, -1), strict=True))
    )
    _, latitude = pyproj.Transformer.from_crs(5070, 4269, always_xy=True).transform(x, y)
    rising_north = (1000 + (latitude - CENTRE[1]) * 111_200 * 0.5).astype("float32")
    bounds = (ALBERS[0] - 3000, ALBERS[1] - 3000, ALBERS[0] + 3000, ALBERS[1] + 3000)
    db.ok("load", db.raster("dem.tif", rising_north, bounds, "EPSG:5070"))
    db.add(pixel(km(0.007, 0.007)))
    ((elevation, slope, aspect),) = sampled(db, "elevation_m, slope_deg, aspect_deg")
    assert elevation == pytest.approx(1000, abs=15)
    assert slope == pytest.approx(26.6, abs=1)
    assert aspect == pytest.approx(180, abs=3)


def test_weather_comes_from_the_last_day_that_was_over(db):
    days = np.array([23, 24, 25], "float32")[:, None, None] * np.ones((2, 2), "float32")
    db.ok("load", db.raster("vpd_2024-07-23.tif", days))
    db.add(
        *(pixel(on=time) for time in ("2024-07-25 06:00", "2024-07-25 09:00", "2024-07-25 21:00", "2024-07-28 09:00"))
    )
    assert sampled(db, "vpd") == [23, 24, 24, None]


def test_tiles_join_nodata_is_missing_and_a_changed_file_is_sampled_again(db):
    db.add(pixel(km(-10)), pixel(km(10)), pixel(km(70)))
    west = db.raster("fuel_west.tif", np.array([[101, 255]], "uint8"), nodata=255)
    db.ok("load", west, db.raster("fuel_east.tif", np.array([[165]], "uint8"), (-116, 42.5, -115, 43.5)))
    assert sampled(db, "fuel") == [101, None, 165]
    assert "1 already there" in db.ok("load", west)
    db.ok("load", db.raster("fuel_west.tif", np.array([[102, 103]], "uint8")))
    assert sampled(db, "fuel") == [102, 103, 165]


def test_a_national_30_m_raster_is_read_in_small_windows(db):
    path, transform = db.folder / "nlcd.tif", rasterio.Affine(30, 0, -2_400_000, 0, -30, 3_300_000)
    profile = {"tiled": True, "blockxsize": 1024, "blockysize": 1024, "sparse_ok": True, "compress": "deflate"}
    with rasterio.open(
        path, "w", "GTiff", 160_000, 100_000, 1, "EPSG:5070", transform, "uint8", nodata=0, **profile
    ) as out:
        row, column = out.index(*ALBERS)
        out.write(np.full((1, 20, 20), 82, "uint8"), window=((row - 10, row + 10), (column - 10, column + 10)))
    db.add(pixel(), pixel((-80, 30)), pixel((-70, 45)))
    tracemalloc.start()
    db.ok("load", path, "--legend", "nlcd")
    values = sampled(db, "land_cover")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values == [82, None, None]
    assert peak < 50 * 2**20


def test_a_url_is_read_by_ranges(db, services):
    services.put("land_cover.tif", db.raster("land_cover.tif", HALVES).read_bytes())
    assert "secret" in db.error("load", f"{services.url}/land_cover.tif?token=1")
    db.ok("load", f"{services.url}/land_cover.tif")
    db.add(pixel(km(5)))
    assert sampled(db, "land_cover") == [12]
    assert any("Range" in request["headers"] for request in services.requests())


def test_bad_rasters_are_refused_by_name(db):
    assert "--as" in db.error("load", db.raster("map.tif", HALVES))
    assert "whole numbers" in db.error("load", db.raster("land_cover.tif", HALVES / 7))
    assert "--crs" in db.error("load", db.raster("dem.tif", HALVES, crs=None))
    assert "days are unknown" in db.error("load", db.raster("vpd.tif", HALVES))
    whole = db.raster("elevation.tif", np.ones((400, 400), "float32"))
    whole.write_bytes(whole.read_bytes()[:100_000])
    assert "cut short" in db.error("load", whole)
    assert db.value("SELECT count(*) FROM rasters") == 0


def netcdf(path, axes, units, steps, names=("value",)):
    """A cell holds its day's number, plus 0.5 in the north and 0.25 in the east. It is packed, as gridMET's are."""
    coordinates = {
        "day": (steps, units),
        "lat": ([43.25, 42.75], "degrees_north"),
        "lon": ([-116.75, -116.25], "degrees_east"),
    }
    values = np.add.outer(np.add.outer(np.arange(1, len(steps) + 1), [0.5, 0]), [0, 0.25])
    with netcdf_file(path, "w") as file:
        for axis, (points, unit) in coordinates.items():
            file.createDimension(axis, len(points))
            variable = file.createVariable(axis, "d", [axis])
            variable[:], variable.units = points, unit
        for offset, name in enumerate(names):
            variable = file.createVariable(name, "h", axes)
            variable[:] = 4 * values.transpose([list(coordinates).index(axis) for axis in axes])
            variable.scale_factor, variable.add_offset = 0.25, 10.0 * offset
    return path


@pytest.mark.parametrize("axes", [["day", "lat", "lon"], ["day", "lon", "lat"]])
def test_a_netcdf_file_is_read_with_either_axis_across(db, axes):
    db.ok("load", netcdf(db.folder / "erc_2024.nc", axes, "days since 1900-01-01", [45494, 45495, 45496]))
    db.add(pixel(km(-9, 9), "2024-07-24 20:00"), pixel(km(9, -9), "2024-07-25 20:00"))
    assert sampled(db, "erc") == [1.5, 2.25]


def test_a_netcdf_file_gives_its_own_days_and_variable(db):
    axes, hours = ["day", "lat", "lon"], "hours since 2024-07-01 00:00:00"
    path = netcdf(db.folder / "vs_2024.nc", axes, hours, [528, 552], ["gust", "wind_speed"])
    assert "vs: 2024-07-23 to 2024-07-24" in db.ok("load", path)
    db.add(pixel(km(-9, 9)))
    assert sampled(db, "vs") == [12.5]
    assert "several bands for one day" in db.error("load", netcdf(db.folder / "erc.nc", axes, hours, [0, 6]))
    assert "ncpdq" in db.error("load", netcdf(db.folder / "rmin.nc", ["lat", "lon", "day"], hours, [0, 24]))
    assert "(a, b)" in db.error("load", netcdf(db.folder / "vpd.nc", axes, hours, [0, 24], ["a", "b"]))


def test_the_described_band_is_read_also_from_a_zip(db):
    path = db.raster("job.tif", np.array([1850, 9, 165], "int16")[:, None, None] * np.ones((2, 2), "int16"))
    assert "none of its 3 bands" in db.error("load", path, "--as", "fuel")
    with rasterio.open(path, "r+") as raster:
        raster.descriptions = ("US_ELEV2020", "US_240FBFM13", "US_240FBFM40")
    with zipfile.ZipFile(packed := db.path(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "Tif/job.tif")
        archive.writestr("CSV_Data/legend.csv", "VALUE,R,G,B")
    assert "fuel: band 3" in db.ok("load", packed)
    db.ok("load", path, "--as", "elevation")
    db.add(pixel())
    assert sampled(db, "fuel, elevation_m") == [(165, 1850)]
    db.ok("unload", packed)
    assert sampled(db, "fuel") == [None]


def test_a_zip_of_a_perimeter_and_its_pictures_loads_the_perimeter(db):
    with zipfile.ZipFile(packed := db.path(".zip"), "w") as archive:
        archive.write(db.raster("dnbr.tif", HALVES), "dnbr.tif")
        archive.write(db.geojson(perimeter("Park", square_km(2))), "boundary.geojson")
    assert "(dnbr.tif): not loaded" in db.ok("load", packed)
    assert db.column("SELECT name FROM fires") == ["Park"]


def test_a_gap_that_the_file_does_not_declare_is_missing(db):
    db.add(pixel(km(-10)), pixel(km(10)))
    db.ok("load", db.raster("dem.tif", np.array([[1500, -9999]], "int16")))
    assert "legend: nlcd" in db.ok("load", db.raster("land_cover.tif", np.array([[42, 127]], "uint8")))
    assert sampled(db, "elevation_m, mean_elevation_m, land_cover") == [(1500, 1500, 42), (None, None, None)]
    assert "legend: none" in db.ok("load", db.raster("land_cover.tif", np.array([[176, 152]], "uint8")))


def test_a_lost_raster_reads_as_missing_until_it_is_loaded_again(db, caplog):
    path = db.raster("land_cover.tif", HALVES)
    db.ok("load", path)
    moved = path.rename(db.folder / "moved_land_cover.tif")
    db.add(pixel(km(5)))
    assert sampled(db, "land_cover, is_pending") == [(None, False)]
    assert "load it again" in caplog.text
    db.ok("load", moved)
    assert sampled(db, "land_cover") == [12]
    assert db.value("SELECT count(*) FROM rasters") == 1


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("layer", "land", "water"), [("land_cover", 42, 11), ("fuel", 165, 98)])
def test_a_tile_of_water_takes_the_legend_of_the_others(db, order, layer, land, water):
    db.add(pixel(), pixel(km(70)))
    tiles = [(f"{layer}_a.tif", land, (-117, 42.5, -116, 43.5)), (f"{layer}_b.tif", water, (-116, 42.5, -115, 43.5))]
    for name, value, bounds in tiles[::order]:
        db.ok("load", db.raster(name, np.full((2, 2), value, "uint8"), bounds))
    assert sampled(db, layer) == [land, water]
    assert db.column("SELECT DISTINCT scheme FROM rasters") == [{"land_cover": "nlcd", "fuel": "40 models"}[layer]]


def test_a_tile_that_fits_no_legend_of_the_others_is_refused_and_removes_none(db):
    db.ok("load", db.raster("land_cover_a.tif", np.full((2, 2), 42, "uint8")))
    odd = db.raster("land_cover_b.tif", np.full((2, 2), 133, "uint8"), (-116, 42.5, -115, 43.5))
    assert "--legend" in db.error("load", odd)
    db.ok("load", odd, "--legend", "nlcd")
    assert db.value("SELECT count(*) FROM rasters") == 2


def test_a_map_is_not_read_for_the_fires_whose_scars_it_shows(db):
    db.add(*(pixel(on=f"{year}-07-25") for year in (2019, 2021, 2022)))
    db.ok(
        "load",
        *(db.raster(f"nlcd_{year}.tif", np.full((2, 2), cover, "uint8")) for year, cover in ((2019, 42), (2021, 71))),
    )
    assert sampled(db, "land_cover") == [None, 42, 71]
