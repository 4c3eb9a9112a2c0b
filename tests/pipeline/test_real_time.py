"""FIRMS's real-time rows, as they come, vanish and are replaced. Against the local stand-in in services.py."""

import json

import pandas as pd
import pytest
from served import feed, real_time
from services import KEY
from world import km, pixel

from firesift.pipeline.progress import silent
from firesift.pipeline.sources.job import live_sources

NOW = pd.Timestamp.now("UTC").floor("min")
PASS = NOW - pd.Timedelta(hours=3)
NRT = {"version": "2.0NRT"}


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("FIRMS_MAP_KEY", KEY)


def at(east, minute=0, **columns):
    return pixel(km(east), PASS + pd.Timedelta(minutes=minute), **columns)


def poll(db, services, rows, now=NOW):
    """The kilometres east of each pixel that stands after this answer."""
    real_time(services, rows)
    (source,) = (each for each in live_sources(db.url) if (each.part, each.of) == ("real-time", "NOAA-20"))
    assert source.fetch(db.url, now.to_pydatetime(), silent, silent) == []
    west, step = km()[0], km(1)[0] - km()[0]
    return [
        round((longitude - west) / step, 1) for longitude in db.column("SELECT longitude FROM detections ORDER BY 1")
    ]


def test_a_row_that_is_listed_again_with_another_rounding_stays(db, services):
    for frp in (5.56, 5.6):
        assert poll(db, services, [at(0), at(20, frp=frp), at(40)]) == [0, 20, 40]


def test_a_row_that_its_pass_no_longer_has_leaves_and_can_come_back(db, services):
    rows = [at(0), at(20), at(40)]
    assert poll(db, services, rows) == [0, 20, 40]
    assert poll(db, services, [at(0), at(40)]) == [0, 40]
    assert poll(db, services, rows) == [0, 20, 40]
    assert db.value("SELECT count(*) FROM labels") == 3


def test_a_pass_that_vanishes_whole_or_from_one_end_waits_for_its_successor(db, services):
    start, end = [at(0), at(20)], [at(40, minute=5), at(60, minute=5), at(80, minute=5)]
    for answer in (start + end, end, [], [row | NRT for row in end]):
        assert poll(db, services, answer) == [0, 20, 40, 60, 80]
    # Reprocessing moves rows by metres and minutes, and has dropped the second.
    assert poll(db, services, [at(0.1, minute=-1) | NRT, *(row | NRT for row in end)]) == [0.1, 40, 60, 80]


def test_a_row_without_a_successor_leaves_at_last_unless_firms_is_down(db, services):
    later = NOW + pd.Timedelta(hours=10)
    poll(db, services, [at(0)])
    assert poll(db, services, [at(50, minute=100) | NRT]) == [0, 50]
    assert poll(db, services, [], later) == [0, 50]
    assert poll(db, services, [at(50, minute=100) | NRT], later) == [50]


def test_the_feed_leaves_real_time_rows_to_their_own_source(db, services):
    poll(db, services, [at(0), at(20), at(40)])
    feed(services, N20=[at(0.1), at(20.1)])
    db.ok("fetch", "--only", "feeds")
    assert db.each("stage", "detections") == [3, 3, 1]


def test_just_after_midnight_yesterdays_last_pass_is_brought(db, services):
    midnight = NOW.floor("D") - pd.Timedelta(days=1)
    rows = [pixel(km(10 * n), midnight + pd.Timedelta(minutes=n)) for n in (-1, 1)]
    assert poll(db, services, rows, midnight + pd.Timedelta(minutes=5)) == [-10, 10]


def test_a_fire_keeps_its_place_id_and_single_alert_through_the_gap(season, services):
    def queue_after(rows):
        real_time(services, rows)
        season.ok("watch", "--once", "--webhook", f"{services.url}/hook")
        return season.rows("SELECT cluster_id, detections FROM review_queue")

    feed(services)
    season.rows("UPDATE settings SET value = 1e-9 WHERE name = 'alert_priority'")
    (first,) = queue_after([at(0, frp=300)])
    assert queue_after([]) == [first]
    # It comes back too far away to be taken for the same pixel by its position alone.
    assert queue_after([at(0.6, minute=2, frp=310) | NRT]) == [first]
    assert [json.loads(post["body"])["id"] for post in services.requests("hook")] == [f"firesift-{first[0]}"]


def test_a_refused_key_is_a_problem_and_is_never_shown(db, services):
    services.fault("NOAA20", body=f"latitude,longitude,acq_date,acq_time,satellite,frp\n1,2,3,4,{KEY},5")
    services.fault("NOAA21", body=f"Invalid MAP_KEY. {KEY}")
    said = db.run("fetch", "--only", "real-time").output + db.run("db", "check").output
    assert "The real-time rows of NOAA-21 failed" in said
    assert KEY not in f"{said} {db.rows('TABLE fetches')} {db.rows('TABLE loads')}"
