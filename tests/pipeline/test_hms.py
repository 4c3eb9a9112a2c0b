"""NOAA's HMS points, which repeat other sources' pixels."""

import zipfile

import pytest
from world import CENTRE, feature, km, pixel

HEADER = "        Lon,        Lat, YearDay, Time,       Satellite,     Method, Ecosystem,        FRP\n"
STORED = "SELECT to_char(acquired_at, 'YYYY-MM-DD HH24:MI'), satellite, frp FROM {} ORDER BY 1, 2"


def line(satellite="SUOMI NPP", method="VIIRS", frp=4.25, at=CENTRE, day=2024207, time="0933"):
    return f"{at[0]:11.6f},{at[1]:11.6f},{day:>8},{time:>5},{satellite:>16},{method:>11},{22:10},{frp:11.3f}\n"


def text(db, *lines):
    return db.text(HEADER + "".join(lines), ".txt")


def test_each_point_goes_to_its_sensor_or_is_set_aside(db):
    path = text(
        db,
        line(),
        line("NOAA 21"),
        line("MODIS\u00a0AQUA", "MODIS"),
        line("GOES-EAST", "FDC", -999),
        line("GOES-EAST", "ANALYSIS", -999, km(30)),
        line("NOAA 20", "ANALYSIS", -999),
        line("METOP-B", "FIMMA", -999),
        line("NOAA 20", "VIIRS", -999),
    )
    assert "4 added, 0 already there, 0 repaired, 4 skipped" in db.ok("load", path)
    assert db.rows(STORED.format("detections")) == [
        ("2024-07-25 09:33", satellite, 4.25) for satellite in ("Aqua", "NOAA-21", "SNPP")
    ]
    assert db.rows(STORED.format("goes_pixels")) == [("2024-07-25 09:33", "GOES-16", None)]
    assert db.value("SELECT set_aside FROM loads") == [
        "line 6: placed by an analyst, with no FRP",
        "line 7: placed by an analyst, with no FRP",
        "line 8: of a satellite that firesift does not take",
        "line 9: no FRP",
    ]
    assert "0 added, 4 already there" in db.ok("load", path)
    assert "Removed 4 detections" in db.ok("unload", path)


def test_east_and_west_are_the_satellites_of_their_day(db):
    days = [2016100, 2022100, 2024100, 2025200]
    said = db.ok("load", text(db, *(line(slot, "FDC", day=day) for day in days for slot in ("GOES-EAST", "GOES-West"))))
    assert "2 skipped" in said
    assert [satellite[-2:] for _, satellite, _ in db.rows(STORED.format("goes_pixels"))] == [
        *("16", "17"),
        *("16", "18"),
        *("18", "19"),
    ]


def test_a_layer_with_the_older_names_and_a_zip_of_days(db):
    columns = {"YearDay": 2024366, "Time": 5, "Satellite": "NOAA 20", "Method of Detect": "VIIRS", "Fire RadPower": 2}
    point = feature({"type": "Point", "coordinates": CENTRE}, Lon=CENTRE[0], Lat=CENTRE[1], **columns)
    with zipfile.ZipFile(archive := db.path(".zip"), "w") as packed:
        packed.writestr("first.txt", HEADER + line(day=2024001))
        packed.writestr("second.txt", HEADER + line(day=2024002, method="ANALYSIS", frp=-999))
    db.ok("load", db.geojson(point), archive)
    assert db.rows(STORED.format("detections")) == [
        ("2024-01-01 09:33", "SNPP", 4.25),
        ("2024-12-31 00:05", "NOAA-20", 2),
    ]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"day": 2023366}, "YearDay is 2023366"),
        ({"day": 20245}, "YearDay is 20245"),
        ({"day": ""}, "YearDay is blank"),
        ({"day": 2099001}, "future"),
        ({"time": "2460"}, "Time is 2460"),
        ({"time": ""}, "Time is blank"),
        ({"satellite": ""}, "is blank"),
    ],
)
def test_a_bad_point_refuses_its_file(db, changed, message):
    error = db.error("load", text(db, line(), line(**changed)))
    assert "line 3" in error
    assert message in error
    assert db.rows("SELECT FROM detections") == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_pixel_that_firms_has_too_counts_once_as_firms_gives_it(db, order):
    firms = db.csv([pixel(km(0.1), "2024-07-25 09:36", frp=4.5)])
    for path in [firms, text(db, line(), line(at=km(5), frp=1))][::order]:
        db.ok("load", path)
    assert db.each("frp, stage", "detections") == [(1, -1), (4.5, 0)]
    db.ok("unload", firms)
    assert db.each("frp", "detections") == [4.25, 1]
