"""Against the local stand-in in services.py."""

import json

import pandas as pd
import pytest
from heat import active, front, incident, report, see
from served import empty_scans, feed
from world import perimeter, pixel, square_km

NOW = pd.Timestamp.now("UTC").tz_localize(None)


@pytest.fixture
def watch(season, services):
    """A round of watch, and the events that the webhook has taken since the last."""
    feed(services)
    season.rows("UPDATE settings SET value = 1e-9 WHERE name = 'alert_priority'")

    def one_round(succeeds=True):
        before = len(services.requests("hook"))
        result = season.run("watch", "--once", "--webhook", f"{services.url}/hook")
        assert (result.exit_code == 0) == succeeds, result.output
        return [json.loads(post["body"]) for post in services.requests("hook")[before:]]

    return one_round


def events(posts):
    return [post["event"] for post in posts]


def test_each_escalation_is_announced_once(season, watch):
    season.add(*front(2))
    (first,) = watch()
    season.add(*front(4, day=1))
    assert watch() == []
    season.add(*front(14, day=2))
    (second,) = watch()
    assert (first["event"], second["event"], second["id"]) == ("new", "grown", f"{first['id']}-2")

    season.add(*front(1, day=4))
    watch()
    season.ok("review", *active(season), "dismiss", "--reason", "agricultural")
    season.add(*front(20, day=5))
    assert events(watch()) == ["returned"]
    assert watch() == []


def test_a_rekindled_fire_is_announced_and_a_burn_only_when_it_escapes(season, watch):
    season.add_perimeters(perimeter("Old", square_km(5), "2025-12-01", year=2025), covers=None)
    report(season, incident("Unit", east=100, kind="RX", acres=50))
    season.add(*front(2), *front(8, east=100))
    assert events(watch()) == ["rekindled"]
    season.add(*front(40, day=1, east=100))
    assert events(watch()) == ["escaped"]


def test_a_refused_post_holds_up_no_other_and_is_dropped_once_dismissed(season, services, watch):
    see(season, *front(24), *front(2, east=100))
    large, small = active(season)
    services.fault("hook", status=400, body="No")
    assert [post["id"] for post in watch(succeeds=False)] == [f"firesift-{large}", f"firesift-{small}"]
    assert "1 alerts have not been delivered" in season.error("db", "check")
    season.ok("review", large, "dismiss", "--reason", "artefact")
    assert watch() == []
    assert season.rows("SELECT * FROM undelivered_alerts") == []


def test_the_check_fails_when_fetching_has_stopped_or_fire_records_fail(season, services):
    feed(services, N20=[pixel(on=NOW - pd.Timedelta(hours=15))])
    empty_scans(services)
    season.ok("watch", "--once")
    season.ok("db", "check")
    season.rows("UPDATE fetches SET fetched_at = fetched_at - interval '15 hours'")
    assert "No VIIRS satellite is delivering" in season.error("db", "check")

    services.fault("Incident_Locations", times=5, status=500, body="Oops")
    season.error("watch", "--once")
    assert "current incidents failed" in season.error("db", "check")
    season.ok("watch", "--once")
    season.ok("db", "check")


def test_a_feeds_row_from_the_future_is_set_aside(season, services):
    feed(services, N20=[pixel(on=NOW - pd.Timedelta(hours=1), frp=300), pixel(on=NOW + pd.Timedelta(days=2))])
    season.ok("watch", "--once")
    assert season.rows("SELECT detections, clock < now() FROM review_queue") == [(1, True)]
    assert season.column("SELECT set_aside FROM loads WHERE skipped > 0") == [["line 3: dated in the future"]]
