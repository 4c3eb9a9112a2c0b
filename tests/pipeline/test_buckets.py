"""GOES scans from their buckets. Against the local stand-in in services.py."""

import pandas as pd
import pytest
from served import scan

from firesift.pipeline.progress import silent
from firesift.pipeline.sources.job import live_sources

FIRE = [{"latitude": 43.0, "longitude": -116.5, "frp": 80}]
FETCH = ["fetch", "--only", "scans"]


@pytest.fixture
def ago(season_template):
    """Minutes before the test began, once its slow set-up is done."""
    now = pd.Timestamp.now("UTC").floor("min")
    return lambda minutes: now - pd.Timedelta(minutes=minutes)


def health(db):
    return db.column("SELECT health FROM freshness WHERE satellite LIKE 'GOES%' ORDER BY satellite")


def test_each_scan_is_taken_once_and_a_late_one_too(db, services, ago):
    assert health(db) == ["not fetched"] * 2
    scan(services, 18, ago(5), FIRE)
    scan(services, 19, ago(5))
    db.ok(*FETCH)
    scan(services, 18, ago(70), FIRE)
    db.ok(*FETCH)
    polls = db.value("SELECT count(*) FROM fetches")
    db.ok(*FETCH)
    assert len(services.requests(r"\.nc")) == 3
    assert db.column("SELECT acquired_at FROM goes_pixels ORDER BY 1") == [ago(70), ago(5)]
    assert health(db) == ["ok"] * 2
    assert db.value("SELECT count(*) FROM fetches") == polls


def test_catching_up_is_bounded_and_crosses_pages_and_the_new_year(db, services):
    now = pd.Timestamp("2026-01-01 00:55", tz="UTC")
    # Too old, though some are in a folder that is listed.
    for minute in range(60):
        scan(services, 19, now - pd.Timedelta(minutes=185 + minute), content=b"Never asked for")
    wanted = [now - pd.Timedelta(minutes=minutes) for minutes in (179, 59, 54)]
    for moment in wanted:
        scan(services, 19, moment, FIRE)
    (source,) = (each for each in live_sources(db.url) if each.of == "GOES-19")
    assert source.fetch(db.url, now.to_pydatetime(), silent, silent) == []
    assert db.column("SELECT acquired_at FROM goes_pixels ORDER BY detection_id") == wanted
    assert len(services.requests("continuation-token")) == 1


def test_a_broken_scan_holds_up_no_other_and_is_not_asked_for_at_every_poll(db, services, ago):
    broken = scan(services, 18, ago(10), content=b"Not NetCDF")
    scan(services, 18, ago(5), FIRE)
    assert [db.run(*FETCH).exit_code for _ in range(4)] == [1, 1, 1, 0]
    assert (len(services.requests(broken)), db.value("SELECT count(*) FROM goes_pixels")) == (3, 1)
    scan(services, 18, ago(10), FIRE)
    db.rows("UPDATE fetches SET fetched_at = fetched_at - interval '11 minutes'")
    db.ok(*FETCH)
    assert db.value("SELECT count(*) FROM goes_pixels") == 2


def test_a_satellite_without_recent_scans_is_a_problem(db, services, ago):
    scan(services, 18, ago(60), FIRE)
    scan(services, 19, ago(5))
    db.ok(*FETCH)
    assert health(db) == ["silent", "ok"]
    services.fault("goes18", times=5, body="<html>Down for maintenance</html>")
    assert "not a list of files" in db.error(*FETCH)
    assert health(db) == ["failing", "ok"]
    said = db.error("db", "check")
    assert "No recent scan has come from GOES-18" in said
    assert "No VIIRS satellite is delivering" in said
    assert "GOES-19" not in said


def test_an_old_scan_without_scores_is_a_problem_and_a_new_one_is_not(season, services, ago):
    for minutes in (60, 5):
        scan(services, 18, ago(minutes), FIRE)
    season.ok(*FETCH)
    assert season.column("SELECT problem FROM problems WHERE problem ~ 'score'") == ["1 detections wait for a score."]
