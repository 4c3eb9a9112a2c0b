"""Faults that people who work with FIRMS and fire records have reported in other tools."""

import os
import subprocess

import geopandas as gpd
import pandas as pd
import pytest
from world import FIRESIFT, feature, km, perimeter, pixel, real_data, square_km

COUNT = "SELECT count(*) FROM detections"


def test_blank_coordinates_never_become_null_island(db):
    assert "blank" in db.error("load", db.csv([pixel(), pixel() | {"latitude": None, "longitude": None}]))
    fires = [{"UniqueFireIdentifier": f"2024-A-{x}", "x": x, "y": y} for x, y in ((None, None), (0, 0), (-116, 43))]
    assert "1 added" in db.ok("load", db.csv(fires))
    assert db.rows("SELECT ST_X(geom), (SELECT count(*) FROM detections) FROM incidents") == [(-116, 0)]


@pytest.mark.parametrize("order", [1, -1])
def test_one_pixel_under_two_versions_counts_once(db, order):
    for version in [pixel(version="2.0NRT"), pixel(km(0.05), version="2", frp=5.5)][::order]:
        db.add(version)
    assert db.each("frp, dens_24h", "features") == [(5.5, 1)]


def test_real_repeats_at_one_place_are_no_duplicates(db):
    db.add(pixel(), pixel(frp=7), pixel(on="2024-07-25 21:40"), pixel(on="2024-07-26 20:00"), pixel(satellite="N20"))
    assert db.value(COUNT) == 5


def test_a_short_file_followed_by_the_full_one_equals_the_full_one(db, new_world):
    rows = [pixel(km(n % 3), pd.Timestamp("2024-07-25 20:00") + n * pd.Timedelta("7h")) for n in range(9)]
    path = db.csv(rows[:4])
    db.ok("load", path)
    db.refresh()
    path.write_text(db.csv(rows).read_text())
    assert "5 added, 4 already there" in db.ok("load", path)
    with new_world() as whole:
        whole.add(*rows)
        pd.testing.assert_frame_equal(db.everything(), whole.everything())


def test_a_gap_of_days_is_shown_and_is_not_read_as_a_quiet_spell(db):
    db.add(
        *(
            pixel(km(east), f"2024-07-{day} {time}")
            for day, east in ((10, 0), (11, 0), (15, 0), (15, 20))
            for time in ("09:30", "20:00")
        )
    )
    db.refresh()
    assert db.rows("SELECT gap_from::text, gap_days FROM freshness WHERE satellite = 'SNPP'") == [("2024-07-12", 3)]
    assert db.each("pixels_3km_day", "features")[4:6] == [None, None]
    # With one site, silence could be either. With many it is an outage, and the day before it has no target.
    db.add(*(pixel(km(5 * site, 50), "2024-07-11 20:00") for site in range(40)))
    db.refresh()
    assert db.column("SELECT DISTINCT severity FROM cluster_days WHERE day = '2024-07-11'") == [None]


def test_modis_and_viirs_in_one_folder_stay_apart(db):
    db.csv([pixel(bright_ti4=330)])
    db.csv([pixel(satellite=name, confidence=85, brightness=310) for name in ("T", "Aqua")])
    db.ok("load", db.folder)
    assert db.column("SELECT dens_24h FROM density") == [1, 1, 1]
    assert db.rows("SELECT bright_ti4, pixels_3km_now FROM features") == [(330, None)]
    db.refresh()
    assert db.rows("SELECT pixels_3km_now FROM features") == [(1,)]


def test_a_machine_and_a_session_far_from_utc_change_nothing(db, new_world):
    rows = db.csv([pixel(on="2024-12-31 23:50"), pixel(on="2025-01-01 00:10"), pixel(on="2025-01-01 10:59")])
    fires = db.geojson(perimeter("Eve", square_km(2), out="2024-12-01 23:55"))
    far = os.environ | {"TZ": "Pacific/Kiritimati", "PGTZ": "America/Adak", "PGDATESTYLE": "German"}
    subprocess.run([*FIRESIFT, "load", "--database-url", db.url, rows, fires], env=far, check=True)
    assert db.each("is_wildfire", "labels") == [True, None, None]
    with new_world() as greenwich:
        greenwich.rows(f"ALTER DATABASE {greenwich.name} SET timezone = 'UTC'")
        greenwich.ok("load", rows, fires)
        pd.testing.assert_frame_equal(db.everything(), greenwich.everything())


def test_several_perimeters_and_two_agencies_make_one_fire(db):
    db.add(pixel(), pixel(km(10)), pixel(km(20)))
    ours = [perimeter("Park", square_km(2, km(east)), attr_IrwinID="{AB-1}") for east in (0, 10)]
    db.add_perimeters(*ours, perimeter("Theirs", square_km(30, km(10)), attr_IrwinID="ab-1"))
    assert db.each("fire_id", "labels") == ["2024-TEST-Park"] * 3


def test_a_null_geometry_among_good_features_is_counted_and_skipped(db):
    db.add(pixel())
    empty = {"type": "Polygon", "coordinates": []}
    said = db.add_perimeters(perimeter("None", None), perimeter("Park", square_km(2)), perimeter("Empty", empty))
    assert "1 added, 0 already there, 0 repaired, 2 skipped" in said
    assert db.each("is_wildfire", "labels") == [True]


def test_a_coastal_point_in_no_ecoregion_is_still_scored(season):
    season.ok("load", season.geojson(feature(square_km(10), US_L3NAME="Coast")))
    season.add(*(pixel(km(east), "2025-07-25 20:00") for east in (8, 60)))
    season.ok("score")
    assert season.column("SELECT ecoregion FROM active_clusters ORDER BY longitude") == ["Coast", None]


def test_alaska_and_hawaii_are_stored_and_neither_labelled_nor_scored(season):
    places = [(-147.7, 64.8), (179.5, 51.9), (-155.3, 19.4)]
    season.add_perimeters(perimeter("Taiga", square_km(5, places[0])), covers=None)
    assert "3 outside CONUS" in season.add(*(pixel(place) for place in places))
    season.ok("score")
    for view in ("labels", "scored_detections", "detection_forecasts", "spatial_blocks"):
        assert season.rows(f"SELECT FROM {view} JOIN detections AS d USING (detection_id) WHERE d.cell IS NULL") == []


def test_a_period_with_no_fire_gives_an_empty_queue_and_a_plain_refusal_to_train(season):
    season.add(pixel(on="2025-12-25 09:30", frp=0.3))
    season.ok("score")
    season.rows("UPDATE cluster_store SET tier = 'low' WHERE last_seen > '2025-12-01'")
    assert (
        len(season.ok("queue").splitlines()) == len(season.ok("severity", "dispatch", "--large", 1).splitlines()) == 1
    )
    season.ok("queue", "--output", season.folder / "queue.html")
    season.ok("report", "--output", season.folder / "report.html")
    assert "Too few labels" in season.error("train", "--until", "2024-01-02")
    assert "lack them" in season.error("study", "--year", 2025)


def test_no_stored_result_outlives_its_settings_or_data(season):
    study = ["study", "--only", "confusion", "--resamples", 20]
    made = [
        season.ok(*study, *more).split(": ")[1].split()[0] for more in ([], [], ["--seed", 1], ["--labels", "paper"])
    ]
    assert [count != "0" for count in made] == [True, False, True, True]

    totals = "SELECT (SELECT sum(probability) FROM scored_detections), sum(p_large) FROM detection_forecasts"
    before = season.rows(totals)
    season.ok("train", "--seed", 7)
    views = ("scored_detections", "detection_forecasts")
    assert season.rows(totals) == before
    assert [season.column(f"SELECT DISTINCT is_stale FROM {view}") for view in views] == [[True], [True]]
    season.ok("score")
    assert all(new != old for new, old in zip(*season.rows(totals), *before, strict=True))

    season.add(pixel(on="2024-06-01 20:00"))
    for view in views:
        assert season.value(f"SELECT min(acquired_at) > '2024-06-01' FROM {view} WHERE is_stale")
    assert ": 0 fits made" not in season.ok(*study)


@pytest.mark.parametrize(
    ("suffix", "driver", "crs"),
    [
        (".fgb", None, 5070),
        (".gdb", "OpenFileGDB", 3310),
        (".gml", None, 4269),
        (".tab", "MapInfo File", 32611),
        (".db", "SQLite", 2241),
    ],
)
def test_a_perimeter_in_any_container_and_coordinate_system(db, suffix, driver, crs):
    shapes = gpd.GeoDataFrame.from_features([feature(square_km(2), FIRE_NAME="Park", YEAR_="2024")], 4326)
    shapes.to_crs(crs).to_file(path := db.path(suffix), driver=driver)
    db.ok("load", path)
    (found,) = db.rows("SELECT name, year, ST_X(ST_Centroid(geom)), ST_Y(ST_Centroid(geom)) FROM perimeters")
    assert found == ("Park", 2024, pytest.approx(-116.5, abs=1e-4), pytest.approx(43, abs=1e-4))


REFUSED = {
    "landsat": "no other sensor",
    ".idx": "no header with known column names",
    ".grib2": "none of the fields",
    "pandas_index": "no column",
    "no_prj": "--crs",
    "attributes_only": "no polygons",
    ".kml": "HTML",
    "python_repr": "not valid JSON",
}


def test_real_files_load_or_name_what_is_missing(db):
    for path in sorted(real_data().glob("formats/*/*")):
        result = db.run("load", path)
        cause = next((cause for part, cause in REFUSED.items() if part in path.name), None)
        if cause:
            assert cause in result.stderr, path
        elif result.exit_code:
            settled = ["--date-order", "dmy"] if "--date-order" in result.stderr else ["--year", 2020]
            assert settled[0] in result.stderr, path
            db.ok("load", path, *settled)
    assert db.value("SELECT count(*) FROM labels JOIN detections USING (detection_id) WHERE NOT geom && scope()") == 0
