"""GOES pixels from tables and scans, and where the terrain puts them."""

import gzip
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scans import scan_bytes, scan_name
from world import CENTRE, km, pixel, real_data

from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.load.job import load
from firesift.pipeline.load.merging import Hints
from firesift.pipeline.load.source import Source
from firesift.pipeline.load.unload import unload

NOON = "2025-07-25 20:01"
STORED = """SELECT acquired_at, satellite, latitude, longitude, x_m, y_m, cell, ST_AsText(geom), reported_latitude,
    reported_longitude, frp, fire_temperature_k, confidence FROM goes_pixels ORDER BY 1, 2, 3, 4"""
# Hooks that note the pixels as they are when each is called.
NOTING_HOOKS = """CREATE TABLE public.calls (turn serial, hook text, latitudes float8[]);""" + "".join(
    f"""CREATE OR REPLACE FUNCTION firesift.{hook}(ids int8multirange) RETURNS void LANGUAGE sql AS $$
        INSERT INTO public.calls (hook, latitudes)
        SELECT '{hook}', array_agg(latitude) FROM firesift.goes_pixels WHERE detection_id <@ ids $$;"""
    for hook in ("goes_changed", "goes_leaving")
)


def row(at=CENTRE, on=NOON, satellite="G19", **columns):
    return pixel(at, on, satellite=satellite, confidence=None) | columns


def hot(at=CENTRE, frp=50.0, **more):
    return {"longitude": at[0], "latitude": at[1], "frp": frp} | more


def scan(db, *pixels, satellite="GOES-19", on=NOON):
    (path := db.folder / scan_name(satellite, on)).write_bytes(scan_bytes(satellite, on, pixels))
    return path


def plateau(db, height_m, name="elevation.tif", **options):
    return db.raster(name, np.full((20, 20), height_m, "float32"), **options)


def test_a_mixed_file_is_parted_by_sensor_with_ids_from_one_sequence(db):
    said = db.add(pixel(), row(), row(satellite="GOES-18"), row((-100, 19)), row((20, 40)))
    assert "3 added, 0 already there, 0 repaired, 2 skipped, 2 outside CONUS" in said
    assert db.column("SELECT satellite FROM detections") == ["SNPP"]
    assert db.column("SELECT satellite FROM goes_pixels ORDER BY 1") == ["GOES-18", "GOES-19"]
    assert db.rows("SELECT FROM goes_pixels JOIN detections USING (detection_id)") == []
    assert len(db.rows("SELECT x_m, y_m, cell FROM detections UNION SELECT x_m, y_m, cell FROM goes_pixels")) == 1
    assert set(db.value("SELECT scored_satellites()")) == {"SNPP", "NOAA-20", "NOAA-21"}


def test_each_source_says_how_sure_it_is_in_its_own_way(db):
    words = ["good", "Saturated", "high", "medium", "low", "cloudy", None]
    db.add(*(row(km(north=10 * n), quality=word) for n, word in enumerate(words)))
    assert db.column("SELECT confidence FROM goes_pixels ORDER BY latitude") == [3, 3, 2, 1, 0, 0, None]
    db.add(
        row(on="2025-01-09 00:20", satellite="G18", confidence="30.0000", bright_ti4=-999, scan=1004, frp=-9),
        row(on="2025-01-09 00:32", satellite="G18FRP", confidence=30),
        row(on="2025-01-09 00:40", satellite="G18", confidence=-999, fire_temperature_k=0),
    )
    assert db.rows(
        """SELECT to_char(acquired_at, 'HH24:MI'), confidence, frp, fire_temperature_k FROM goes_pixels
        WHERE satellite = 'GOES-18' ORDER BY 1"""
    ) == [("00:20", 3, None, None), ("00:30", 1, 5, None), ("00:40", None, 5, None)]
    assert "line 2: quality is fine. It must be" in db.error("load", db.csv([row(quality="fine")]))


@pytest.mark.parametrize("satellite", ["GOES-18", "GOES-19"])
def test_a_scan_gives_its_fire_pixels_where_and_when_they_were(db, satellite):
    places = [km(north=20 * n) for n in range(5)]
    pixels = [
        hot(places[0], 120.5, fire_temperature_k=2900, mask=30),
        hot(places[1], None),
        hot(places[2], mask=14),
        hot(places[3], None, mask=35),
        hot(places[4], mask=40),
    ]
    assert "GOES pixels: 4 added" in db.ok("load", scan(db, *pixels, satellite=satellite))
    stored = db.frame("SELECT * FROM goes_pixels ORDER BY latitude")
    assert set(zip(stored.satellite, stored.acquired_at, strict=True)) == {(satellite, pd.Timestamp(NOON, tz="UTC"))}
    np.testing.assert_allclose(stored[["longitude", "latitude"]], places[:4], atol=0.04)
    np.testing.assert_allclose(stored.frp, [120.5, np.nan, 50, np.nan])
    np.testing.assert_allclose(stored.fire_temperature_k, [2900, np.nan, np.nan, np.nan], atol=0.1)
    assert stored.confidence.tolist() == [3, 3, 1, 0]
    assert "0 added, 4 already there" in db.ok("load", db.folder)


def test_the_real_scan_sees_the_kincade_fire(db):
    db.ok("load", real_data() / "formats/goes")
    near_geyserville = "ST_DWithin(geom::geography, ST_Point(-122.78, 38.65)::geography, 15000)"
    assert db.value(f"SELECT sum(frp) FROM goes_pixels WHERE {near_geyserville}") > 1000


def test_a_fetched_scan_is_known_by_its_content_and_may_have_no_fire(db):
    for minute in ("20:01", "20:06"):
        path = db.text(scan_bytes("GOES-19", f"2025-07-25 {minute}", []), "")
        (loaded,) = load(db.url, [path], fetched_as=minute)
        assert (loaded.source, loaded.kind, loaded.counts["added"]) == (minute, "GOES pixels", 0)
    assert db.rows("SELECT count(*), count(DISTINCT fingerprint) FROM loads") == [(2, 2)]


def test_a_scan_that_cannot_be_used_names_the_cause(db):
    path = scan(db, hot())
    whole = path.read_bytes()
    for content, cause in (
        (whole[: len(whole) // 2], "cut short"),
        (gzip.compress(whole), "unpacked"),
        (b"<Error>NoSuchKey</Error>", "cannot be read as a GOES scan"),
        (whole.replace(b"G19", b"G15"), "no other sensor"),
        (whole.replace(b"Mask", b"Cmip"), "Take the fire product"),
        (scan_bytes("GOES-19", "2099-01-01", [hot()]), "in the future"),
    ):
        path.write_bytes(content)
        assert cause in db.error("load", path)
    assert db.rows("SELECT FROM loads") == []


def test_a_pixel_from_two_sources_is_one_row_and_either_can_be_taken_out(db):
    first = scan(db, hot(frp=50.04, fire_temperature_k=700))
    db.ok("load", first)
    alone = db.rows(STORED)
    ((longitude, latitude),) = db.rows("SELECT longitude, latitude FROM goes_pixels")
    second = db.csv([row((round(longitude, 3), round(latitude, 3)), frp=50.1)])
    assert "0 added, 0 already there, 0 repaired, 0 skipped, 1 updated" in db.ok("load", second)
    assert db.rows("SELECT frp, round(fire_temperature_k), confidence FROM goes_pixels") == [(50.1, 700, 3)]
    assert "0 added, 1 already there" in db.ok("load", second)
    db.ok("unload", second)
    assert db.rows(STORED) == alone
    assert "Removed 1 detections" in db.ok("unload", first)
    assert db.rows("SELECT FROM goes_pixels UNION ALL SELECT FROM goes_variants") == []


@pytest.mark.parametrize(("satellite", "longitude"), [("G18", -137), ("G19", -75)])
def test_high_ground_moves_a_pixel_towards_its_satellite(db, satellite, longitude):
    height_m = 2500
    db.ok("load", plateau(db, height_m), db.csv([row(satellite=satellite), row((-100, 35), satellite=satellite)]))
    (moved_m, bearing), (off_the_raster_m, _) = db.rows(
        """SELECT ST_Distance(reported, geom::geography), ST_Azimuth(reported, geom::geography) FROM goes_pixels,
        geography(ST_Point(reported_longitude, reported_latitude, 4326)) AS reported ORDER BY longitude"""
    )
    # The look angles of a dish, on a round Earth.
    north, apart, orbit_radii = math.radians(CENTRE[1]), math.radians(longitude - CENTRE[0]), 6.61
    arc = math.acos(math.cos(north) * math.cos(apart))
    assert moved_m == pytest.approx(height_m * math.sin(arc) / (math.cos(arc) - 1 / orbit_radii), rel=0.01)
    assert bearing == pytest.approx(math.pi - math.atan(math.tan(apart) / math.sin(north)), abs=0.01)
    assert off_the_raster_m == 0


def test_a_mark_for_no_data_is_no_height_and_the_next_raster_gives_one(db):
    db.ok("load", db.csv([row()]), plateau(db, -9999))
    assert db.rows("SELECT longitude, latitude FROM goes_pixels") == [CENTRE]
    db.ok("load", plateau(db, 1000, "coarser_elevation.tif", bounds=(-117.1, 42.4, -115.9, 43.6)))
    assert db.value("SELECT latitude FROM goes_pixels") < CENTRE[1]


def test_a_lost_raster_stops_no_pixel_and_corrects_it_when_it_is_back(db):
    db.ok("load", path := plateau(db, 2000))
    path.unlink()
    db.add(row())
    assert db.value("SELECT latitude FROM goes_pixels") == CENTRE[1]
    db.ok("load", plateau(db, 2000))
    assert db.value("SELECT latitude FROM goes_pixels") < CENTRE[1]


def test_upkeep_hears_of_a_pixel_wherever_it_comes_moves_and_goes(db):
    with connect(db.url) as connection:
        connection.execute(NOTING_HOOKS)
    for path in (pixels := db.csv([row()]), pixels, plateau(db, 2000)):
        db.ok("load", path)
    reported, moved = [CENTRE[1]], db.column("SELECT latitude FROM goes_pixels")
    db.ok("unload", pixels)
    assert db.rows("SELECT hook, latitudes FROM calls ORDER BY turn") == [
        ("goes_changed", reported),
        ("goes_changed", reported),
        ("goes_changed", moved),
        ("goes_leaving", moved),
    ]


ROWS = st.builds(
    row,
    at=st.sampled_from([CENTRE, km(0.01, 0.01), km(-0.01), km(20, 5)]),
    on=st.sampled_from([NOON, "2025-07-25 20:06"]),
    frp=st.sampled_from([None, 20, 20.1]),
    quality=st.sampled_from([None, "good", "high"]),
)


@settings(max_examples=6)
@given(st.lists(st.lists(ROWS, min_size=1, max_size=5), min_size=2, max_size=4), st.randoms(use_true_random=False))
def test_any_order_of_loads_and_unloads_gives_what_the_remaining_files_give(new_world, files, random):
    with new_world() as db, new_world() as fresh:
        paths = [*map(db.csv, files), db.raster("elevation.tif", np.arange(0, 4000, 10, "int16").reshape(20, 20))]
        for path in random.sample(paths * 2, 2 * len(paths)):
            load(db.url, [path])
        taken_out = random.sample(paths, random.randrange(len(paths)))
        for path in taken_out:
            unload(db.url, [str(path)])
        load(fresh.url, [path for path in paths if path not in taken_out])
        assert db.rows(STORED) == fresh.rows(STORED)


def test_a_scan_reads_no_more_from_a_larger_store(db):
    minutes = pd.date_range("2025-06-01", periods=500, freq="5min")
    db.add(*(row(km(north=10 * n), minute) for minute in minutes for n in range(40)))
    with connect(db.url) as connection, connection.transaction():
        connection.execute(NOTING_HOOKS.replace("WHERE detection_id <@ ids", "WHERE false"))
        path = scan(db, *(hot(km(north=10 * n)) for n in range(40)), on=minutes[250])
        Source(connection, str(path), [], Hints()).load()
        read = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'goes_pixels'"
        assert 40 <= scalar(connection, read) < 1000
