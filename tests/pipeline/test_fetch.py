"""Against the local stand-in in services.py. None of this has met the live services."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
import rasterio.shutil
from served import as_csv, empty_scans, feed, scan, whole_year, yearly
from services import KEY
from world import FIRESIFT, feature, km, perimeter, pixel, square_km

from firesift.pipeline.database.connection import connect
from firesift.pipeline.sources import nifc, tiles

NOW = pd.Timestamp.now("UTC").tz_localize(None).floor("min")
RECENTLY = NOW - pd.Timedelta(hours=3)


def health(db):
    return db.column("SELECT health FROM freshness WHERE sensor = 'VIIRS' ORDER BY satellite_id")


def test_run_downloads_a_year_and_trains(db, services):
    fires = whole_year(db, services)
    db.add(pixel(km(north=5)))

    assert "Tiers:" in db.ok("run", "--year", 2024, "--output", db.folder / "report.html")
    assert db.rows("SELECT failure FROM fetches WHERE failure IS NOT NULL") == []
    assert db.rows("SELECT (SELECT count(*) FROM perimeters), (SELECT count(*) FROM incidents)") == [(len(fires), 1)]
    assert db.rows("SELECT stated_for, covered_until::date::text FROM coverage") == [("WFIGS 2024", "2025-01-01")]
    assert db.rows("SELECT land_cover, elevation_m FROM features WHERE detection_id = 1") == [(40, 900)]
    files = len(services.requests(r"snpp_2024|\.tif|\.zip"))
    db.ok("fetch", "--year", 2024)
    assert len(services.requests(r"snpp_2024|\.tif|\.zip")) == files


def test_a_dropped_download_resumes(db, services):
    yearly(services, 2024, as_csv([pixel(km(n), version="2") for n in range(50)]))
    services.fault("snpp_2024", cut=1000)
    services.fault("snpp_2024", status=503, body="Busy")
    db.ok("fetch", "--year", 2024, "--only", "history")
    assert [request["headers"].get("Range") for request in services.requests("snpp_2024")] == [
        None,
        *["bytes=1000-"] * 2,
    ]
    assert db.value("SELECT count(*) FROM detections") == 50


def test_one_failing_satellite_does_not_stop_the_others(db, services):
    feed(services, N20=[pixel(on=RECENTLY)], N21=[pixel(on=NOW - pd.Timedelta(hours=30))])
    services.fault("J1_", times=5, status=500, body="Oops")
    assert "NOAA-20 feed: no good answer in 5 tries" in db.error("fetch", "--only", "feeds")
    assert health(db) == ["retired", "failing", "quiet"]
    services.fault("J2_", body="<html>Down for maintenance</html>")
    assert "not a table" in db.error("fetch", "--only", "feeds")
    assert health(db) == ["retired", "ok", "failing"]


def test_a_retired_satellite_is_no_failure(db, services, monkeypatch):
    monkeypatch.setenv("FIRMS_MAP_KEY", KEY)
    feed(services)
    services.fault("SUOMI", status=404, body="Gone")
    db.ok("fetch", "--only", "feeds", "--only", "real-time")
    assert health(db) == ["retired", "silent", "silent"]
    assert services.requests("VIIRS_SNPP") == []


def test_the_api_fills_the_gap_and_its_key_is_never_shown_or_stored(db, services, monkeypatch):
    yearly(services, 2023, as_csv([pixel(on="2023-12-31 20:00", version="2")]))
    services.put(
        "availability.csv",
        "data_id,min_date,max_date\nVIIRS_SNPP_SP,2012-01-20,2024-01-07\nVIIRS_SNPP_NRT,2024-01-08,2024-01-19",
    )
    days = [pixel(on=day) for day in pd.date_range("2024-01-01 20:00", "2024-01-19 20:00")]
    services.put("VIIRS_SNPP_SP.csv", as_csv([row | {"version": "2"} for row in days[:7]]))
    services.put("VIIRS_SNPP_NRT.csv", as_csv([row | {"version": "2.0NRT"} for row in days[7:]]))
    fetch = ["fetch", "--year", 2024, "--only", "history"]
    db.add(pixel(on="2024-01-20 20:00"))
    assert "Set FIRMS_MAP_KEY" in db.run(*fetch).stderr
    assert db.rows("SELECT gap_from::text, gap_days FROM freshness WHERE satellite = 'SNPP'") == [("2024-01-01", 19)]

    monkeypatch.setenv("FIRMS_MAP_KEY", KEY)
    services.fault("area", body=f"Invalid MAP_KEY. {KEY}")
    refused = db.run(*fetch)
    services.fault("area", times=5, status=502, body=KEY)
    broken = db.run(*fetch)
    services.fault("area", body="Exceeding allowed transaction limit")
    done = db.run(*fetch)
    assert [result.exit_code for result in (refused, broken, done)] == [1, 1, 0]
    assert KEY not in f"{refused.output} {broken.output} {done.output} {db.rows('SELECT * FROM fetches')}"
    assert db.rows("SELECT gap_days, (SELECT count(*) FROM detections) FROM freshness WHERE satellite = 'SNPP'") == [
        (0, 21)
    ]


def test_pages_are_checked_against_the_count_and_a_small_answer_removes_nothing(db, services):
    fires = [perimeter(f"F{n}", square_km(1, km(n * 5)), "2024-07-01") for n in range(30)]
    fetch = ["fetch", "--year", 2024, "--only", "fires"]
    services.layer(nifc.PERIMETERS, fires)
    services.fault("Offset=14", body='{"features": []}')
    assert "14 of 30 records arrived" in db.error(*fetch)
    assert db.value("SELECT count(*) FROM perimeters") == 0
    services.fault("Offset=7", body='{"error": {"code": 429, "message": "Too many requests"}}')
    services.fault("Offset=21", cut=50)
    db.ok(*fetch)
    for few in ([], fires[:2]):
        services.layer(nifc.PERIMETERS, few)
        db.ok(*fetch)
        assert db.rows("SELECT count(*), (SELECT count(*) FROM coverage) FROM perimeters") == [(30, 1)]


def test_the_history_layer_is_there_for_the_papers_labels(db, services):
    services.layer(nifc.HISTORY, [feature(square_km(1), UNQE_FIRE_ID="2024-A-1", FIRE_YEAR_INT=2024, INCIDENT="Park")])
    db.ok("fetch", "--year", 2024, "--only", "fires", "--history-layer")
    assert db.column("SELECT name FROM fires") == ["Park"]


@pytest.mark.parametrize("fetch_first", [True, False])
def test_fetched_standard_processing_replaces_its_passes_whichever_came_first(db, services, fetch_first):
    passes = {"2024-07-25 20:00": 3, "2024-07-26 20:00": 1, "2024-07-27 20:00": 0}
    early = [pixel(km(n * 5), time, version="2.0NRT") for time in passes for n in range(4)]
    yearly(
        services,
        2024,
        as_csv([pixel(km(n * 5, 2), time, version="2") for time, kept in passes.items() for n in range(kept)]),
    )
    steps = [lambda: db.ok("fetch", "--year", 2024, "--only", "history"), lambda: db.add(*early)]
    for step in steps if fetch_first else steps[::-1]:
        step()
    # The second pass came back much smaller and the third empty, so what was stored of them stays.
    assert db.column(
        "SELECT count(*) FROM detections JOIN labels USING (detection_id) GROUP BY acquired_at ORDER BY acquired_at"
    ) == [3, 5, 4]


def test_a_feed_withdraws_only_what_it_no_longer_lists(db, services):
    first, second, third = (pixel(km(n * 20), RECENTLY, version="2.0URT") for n in range(3))
    for rows, stages in (
        ([first, second, third], [1, 1, 1]),
        ([], [1, 1, 1]),
        ([pixel(km(1), RECENTLY), pixel(km(2), RECENTLY), third], [3, 3, 1]),
    ):
        feed(services, N20=rows)
        db.ok("fetch", "--only", "feeds")
        assert db.each("stage", "detections") == stages


def test_watch_queues_a_new_fire_and_announces_it_once(season, services):
    assert "No satellite is delivering" in season.error("db", "check")
    feed(services, N20=[pixel(km(n % 6 * 0.4, n // 6 * 0.4), RECENTLY, frp=60) for n in range(30)])
    active = [
        perimeter(f"F{n}", square_km(1, km(50 + n * 9)), NOW - pd.Timedelta(days=5 * n), year=NOW.year)
        for n in range(25)
    ]
    services.layer(f"{nifc.PERIMETERS}_Current", active)
    empty_scans(services)
    watch = ["watch", "--once", "--webhook", f"{services.url}/hook"]
    services.fault("hook", times=99, status=500, body="")
    assert "webhook" in season.error(*watch)
    refused = len(services.requests("hook"))
    services.put("faults", "[]")
    services.fault("hook", status=500, body="")
    season.ok(*watch)
    season.ok(*watch)

    posts = services.requests("hook")
    cluster_id = season.value("SELECT cluster_id FROM review_queue")
    assert refused >= 5
    assert len(posts) == refused + 2
    assert {(json.loads(post["body"])["id"], post["headers"]["Idempotency-Key"]) for post in posts} == {
        (f"firesift-{cluster_id}",) * 2
    }
    assert "NOAA-20: ok" in season.ok("db", "check")
    assert season.value("SELECT max(covered_until) < '2025-01-02' FROM coverage")


def test_watch_is_safe_beside_a_second_copy_and_when_killed(season, services):
    feed(services, N20=[pixel(on=RECENTLY, frp=300)])
    command = [*FIRESIFT, "watch", "--once", "--database-url", season.url]
    with connect(season.url) as blocker, blocker.transaction():
        # The first copy gets as far as clustering, with its scores written but not committed.
        blocker.execute("LOCK cluster_ids")
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as first:
            assert any(line.startswith("Scored") for line in first.stderr)
            assert "Another firesift watch" in season.run("watch", "--once").stderr
            first.kill()
    season.rows("SELECT pg_advisory_lock(hashtext('firesift.watch'))")
    assert season.value("SELECT count(*) FROM unscored_detections") == 1
    season.ok("watch", "--once")
    assert season.rows("SELECT status, detections FROM review_queue") == [("new", 1)]


def test_a_year_whose_incidents_did_not_arrive_is_not_covered(db, services):
    services.layer(nifc.PERIMETERS, [perimeter(f"F{n}", square_km(1, km(n * 5)), "2024-07-01") for n in range(30)])
    services.fault("Incident_Locations.*2024-01-01.*2025", times=5, status=500, body="Oops")
    db.error("fetch", "--year", 2024, "--only", "fires")
    assert db.rows("SELECT count(*), (SELECT count(*) FROM coverage) FROM perimeters") == [(30, 0)]
    db.ok("fetch", "--year", 2024, "--only", "fires")
    assert db.value("SELECT count(*) FROM coverage") == 1


def test_fetched_land_cover_is_read_only_after_its_own_year(db, services):
    whole_year(db, services)
    db.add(*(pixel(km(north=5), f"{year}-07-25") for year in (2021, 2022)))
    db.ok("fetch", "--only", "rasters")
    db.refresh()
    assert db.each("land_cover, elevation_m", "features") == [(None, 900), (40, 900)]


def test_this_years_run_fetches_the_records_of_the_newest_year_that_has_a_file(db, services):
    year = NOW.year - 2
    yearly(services, year, as_csv([pixel(on=f"{year}-07-25 20:00", version="2")]))
    fires = [perimeter(f"F{n}", square_km(1, km(n * 5)), f"{year}-07-24", year=year) for n in range(20)]
    services.layer(nifc.PERIMETERS, fires)
    db.ok("fetch", "--year", NOW.year, "--only", "history", "--only", "fires")
    assert db.column("SELECT is_wildfire FROM training_set") == [True]


def test_overlapping_days_are_fetched_once_and_an_empty_day_is_asked_for_again(db, services, monkeypatch):
    def asked():
        before = len(services.requests("area"))
        db.ok("fetch", "--year", 2024, "--only", "history")
        parts = [request["path"].split("/") for request in services.requests("area")[before:]]
        return [(source.removeprefix("VIIRS_NOAA21_"), first[-2:], days) for *_, source, _, days, first in parts]

    monkeypatch.setenv("FIRMS_MAP_KEY", KEY)
    spans = "VIIRS_NOAA21_SP,2024-01-17,2024-01-20\nVIIRS_NOAA21_NRT,2024-01-17,2024-01-23"
    services.put("availability.csv", f"data_id,min_date,max_date\n{spans}")
    days = [pixel(on=day, satellite="N21") for day in pd.date_range("2024-01-17 20:00", "2024-01-23 20:00")]
    services.put("VIIRS_NOAA21_SP.csv", as_csv([row | {"version": "2"} for row in days[:4]]))
    assert asked() == [("SP", "17", "4"), ("NRT", "21", "3")]
    services.put("VIIRS_NOAA21_NRT.csv", as_csv([row | {"version": "2.0NRT"} for row in days[:6]]))
    assert asked() == [("NRT", "21", "3")]
    assert asked() == [("NRT", "23", "1")]
    assert db.each("stage", "detections") == [4, 4, 4, 4, 3, 3]


def test_only_changed_fires_are_asked_for_and_one_that_leaves_gets_its_final_record(db, services):
    def record(name, acres, **more):
        facts = {"UniqueFireIdentifier": name and f"2024-{name}", "IncidentName": name, "IncidentSize": acres}
        return feature({"type": "Point", "coordinates": km(acres)}, FireDiscoveryDateTime="2024-07-01", **facts, **more)

    def fetched(*current):
        services.layer(f"{nifc.INCIDENTS}_Current", current)
        before = db.value("SELECT coalesce(max(load_id), 0) FROM loads")
        db.ok("fetch", "--only", "current")
        return db.column(f"SELECT added + updated + already_there FROM loads WHERE load_id > {before} ORDER BY load_id")

    steady = [record("O'Neil", 1), record(None, 2)]
    assert fetched(*steady, record("Park", 10)) == [3]
    whole = len(services.requests("returnGeometry=true"))
    assert fetched(*steady, record("Park", 10)) == []
    assert len(services.requests("returnGeometry=true")) == whole
    assert fetched(*steady, record("Park", 20)) == [1]
    services.layer(nifc.INCIDENTS, [record("Park", 30, FireOutDateTime="2024-08-01"), record("Other", 5)])
    assert fetched(*steady) == [1]
    assert db.rows("SELECT acres, out_at::date::text FROM fires WHERE acres > 2") == [(30, "2024-08-01")]
    assert fetched(*steady) == []


def put_dem(db, services, south, content=None):
    name = f"Copernicus_DSM_COG_10_N{south}_00_W117_00_DEM"
    flat = db.raster("dem.tif", np.full((30, 30), 900, "float32"), (-117, south, -116, south + 1))
    services.put(f"{name}/{name}.tif", content or flat.read_bytes())


def test_only_a_tiles_overview_is_fetched_and_a_cut_one_again(db, services, monkeypatch):
    monkeypatch.setattr(tiles, "FIRST_BYTES", 2**16)
    rough = np.random.default_rng(0).uniform(900, 1000, (1800, 1800)).astype("float32")
    whole = db.folder / "whole.tif"
    rasterio.shutil.copy(db.raster("rough.tif", rough, (-117, 43, -116, 44)), whole, driver="COG", blocksize=256)
    put_dem(db, services, 43, whole.read_bytes())
    # Only GOES has seen heat there.
    db.ok("load", services.folder / scan(services, 18, RECENTLY, [{"latitude": 43.5, "longitude": -116.5, "frp": 50}]))
    services.fault("DEM", cut=1000)
    db.ok("fetch", "--only", "rasters")
    with rasterio.open(db.value("SELECT source FROM rasters")) as kept, rasterio.open(whole) as original:
        assert np.array_equal(kept.read(1), original.read(1, out_shape=kept.shape))
    last_byte = int(services.requests("DEM")[-1]["headers"]["Range"].split("-")[1])
    assert last_byte < whole.stat().st_size / 4


def test_nothing_is_trained_on_a_part_of_a_layer(db, services):
    db.add(*(pixel((-116.5, south + 0.5)) for south in (41, 42)))
    put_dem(db, services, 41)
    put_dem(db, services, 42, b"II*\0 and no more")
    assert "2 tiles of elevation are not loaded" in db.error("fetch", "--only", "rasters")
    assert db.value("SELECT count(*) FROM rasters") == 0
    put_dem(db, services, 42)
    db.ok("fetch", "--only", "rasters")
    assert db.value("SELECT count(*) FROM rasters") == 2

    put_dem(db, services, 43, b"II*\0 and no more")
    assert "Tiles are missing (1 of elevation)" in db.error("run", db.csv([pixel((-116.5, 43.5))]), "--year", 2024)
    assert "1 tiles of elevation are missing" in db.run("train").stderr
