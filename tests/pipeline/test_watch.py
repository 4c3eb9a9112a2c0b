"""Nothing holds up a watch, and nothing ends it. Against the local stand-in in services.py."""

import json
import time
from threading import Thread

import pandas as pd
import pytest
from served import feed, scan
from world import km, pixel

from firesift.pipeline.progress import silent
from firesift.pipeline.review import alerts
from firesift.pipeline.scoring import watch as watching
from firesift.pipeline.sources import context, schedule

NOW = pd.Timestamp.now("UTC").floor("min")
RECENTLY = NOW - pd.Timedelta(hours=3)
PATIENCE_SECONDS = 60


def eventually(condition):
    until = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.1)


@pytest.fixture
def start_watch(season, services, monkeypatch):
    """Starts a watch that polls every half second, and returns the lines that it says."""
    for name, value in (("START_SECONDS", 0), ("IDLE_SECONDS", 0.5)):
        monkeypatch.setattr(watching, name, value)
    monkeypatch.setitem(schedule.POLL_SECONDS, "scans", 0.5)
    feed(services)
    season.rows("UPDATE settings SET value = 1e-9 WHERE name = 'alert_priority'")
    said = []
    watch = watching.Watch(lambda: season.url, f"{services.url}/hook", said.append, silent)
    thread = Thread(target=watch.keep_up, args=[0.5 / 60])
    yield lambda: thread.start() or said
    watch.stop()
    thread.join()


def posts(services):
    return [json.loads(post["body"])["id"] for post in services.requests("hook")]


def test_pixels_and_alerts_wait_for_no_other_source_or_slow_post(season, services, start_watch, monkeypatch):
    monkeypatch.setattr(alerts, "POST_SECONDS", 2 * PATIENCE_SECONDS)
    for pattern in ("Perimeters", "Incident", "Map.tif", "J2_", "goes18", "hook", "gfs.*idx", "gfs/.list", "alerts"):
        services.fault(pattern, trickle="body")
    start_watch()
    fires = [pixel(km(100 * n), RECENTLY, frp=300) for n in range(2)]
    feed(services, N20=fires[:1])
    eventually(lambda: posts(services))
    feed(services, N20=fires)
    scan(services, 19, NOW, [{"latitude": 35.0, "longitude": -100.0, "frp": 80}])
    eventually(lambda: season.value("SELECT count(delivered_at) FROM alerts"))
    eventually(lambda: season.value("SELECT count(*) FROM goes_pixels"))
    assert posts(services).count(posts(services)[0]) == 1
    assert season.value("SELECT count(*) FROM fetches WHERE product ~ 'current'") == 0


def test_a_watch_outlives_any_answer_a_failed_score_and_the_loss_of_its_connections(
    season, services, start_watch, monkeypatch
):
    def fail_once(*_, **__):
        monkeypatch.setattr(watching.Scorer, "score", score)
        raise ZeroDivisionError

    score = watching.Scorer.score
    monkeypatch.setattr(watching.Scorer, "score", fail_once)
    services.fault("Incident", times=5, body='{"count":null}')
    services.fault("Perimeters.*CountOnly", body='{"count":1}')
    services.fault("Perimeters.*Offset", body='{"features":[null]}')
    said = start_watch()
    for failure in ("ZeroDivisionError", "has no count", "current perimeters: "):
        eventually(lambda failure=failure: any(failure in line for line in said))
    season.rows(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
        " WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    feed(services, N20=[pixel(on=RECENTLY, frp=300)])
    eventually(lambda: season.value("SELECT count(delivered_at) FROM alerts"))
    eventually(lambda: not season.rows("SELECT FROM problems WHERE problem ~ 'failed'"))
    assert "Another firesift watch" in season.run("watch", "--once").stderr


@pytest.mark.parametrize("part", ["head", "body"])
def test_a_reply_that_trickles_is_ended(db, services, monkeypatch, part):
    monkeypatch.setitem(context.DEADLINE_SECONDS, "current", 1)
    services.fault("Incident", trickle=part)
    assert "not done within 1 seconds" in db.error("fetch", "--only", "current")
    assert len(services.requests("Incident")) == 1


def test_a_backlog_that_another_command_finished_does_not_keep_a_watch_going(db):
    watch = watching.Watch(lambda: db.url, None, silent, silent)
    watch._url = db.url
    watch._score()
    watch.scorer.has_backlog = True
    watch._score()
    assert not watch.scorer.has_backlog
