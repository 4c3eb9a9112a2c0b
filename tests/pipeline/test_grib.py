"""Forecasts in GRIB2, which the tests write themselves."""

from datetime import UTC, datetime

import grib
import numpy as np
import pytest

RUN = "2024-07-25 06:00"


def test_gfs_is_read_at_the_lattice_with_a_days_rain_from_two_totals(db):
    east, north = np.meshgrid(np.arange(720) / 2, 90 - np.arange(361) / 2)
    today = {"TMP": north / 2, "RH": east / 10, "UGRD": -3, "VGRD": -3, "APCP": 2, "REFC": 50}
    fields = [grib.field(name, values, RUN, 15, grib.GLOBE) for name, values in today.items()]
    fields += [grib.field("APCP", mm, RUN, 39, grib.GLOBE, since=since) for mm, since in ((7, 0), (1, 36))]
    (db.folder / "gfs.t06z.pgrb2.0p25.f015").write_bytes(b"".join(fields))
    (db.folder / "gfs.t06z.pgrb2.0p25.f015.idx").write_text("1:0:d=2024072506:PRMSL:mean sea level:15 hour fcst:\n")
    db.ok("load", db.folder)

    columns = "valid_at, issued_at, temperature_c, humidity_pct, wind_ms, wind_from_deg, rain_mm"
    issued_at = datetime(2024, 7, 25, 10, tzinfo=UTC)
    assert db.rows(f"SELECT {columns} FROM weather WHERE (latitude, longitude) = (39.5, -121.5) ORDER BY 1") == [
        (datetime(2024, 7, 25, 21, tzinfo=UTC), issued_at, 19.75, 23.85, 4.24, 45, None),
        (datetime(2024, 7, 26, 21, tzinfo=UTC), issued_at, None, None, None, None, 5),
    ]
    # Key West, Cape Flattery, Brownsville and Maine's tip have a site near them. Chihuahua has none.
    near = "SELECT count(*) > 0 FROM weather_sites WHERE abs(latitude - {}) <= 0.25 AND abs(longitude - {}) <= 0.25"
    places = [(24.55, -81.8), (48.4, -124.7), (25.9, -97.5), (47.4, -69.2), (28.6, -106.1)]
    assert [db.value(near.format(*place)) for place in places] == [True] * 4 + [False]


def test_hrrr_winds_are_turned_from_its_grid_to_true_north(db):
    values = {"UGRD": 0, "VGRD": 10, "TMP": 30, "DPT": 10}
    fields = [grib.field(name, value, RUN, 5, grib.LAMBERT, grib.HRRR) for name, value in values.items()]
    db.ok("load", db.text(b"".join(fields), ".grib2"))
    rows = db.frame("SELECT * FROM weather")
    assert set(rows.issued_at) == {datetime(2024, 7, 25, 8, tzinfo=UTC)}
    turn = np.sin(np.radians(38.5)) * (rows.longitude + 97.5)
    assert turn.min() < -15
    assert list(rows.wind_from_deg) == pytest.approx(list(180 + turn), abs=0.02)
    assert rows.humidity_pct[0] == pytest.approx(28.9, abs=0.2)


def test_a_grib_that_gives_nothing_says_why(db):
    warm = grib.field("TMP", 30, RUN, 15)
    for content, cause in (
        (grib.field("REFC", 50, RUN, 15), "none of the fields"),
        (grib.field("UGRD", 5, RUN, 15), "both components"),
        (grib.field("TMP", 30, RUN, 15, model=84), "neither GFS nor HRRR"),
        (warm + warm[:-9], "cut short"),
        (b"", "cut short"),
    ):
        assert cause in db.error("load", db.text(content, ".grib2"))
    assert db.value("SELECT count(*) FROM loads") == 0
