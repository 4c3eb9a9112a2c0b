"""Fetching weather, warnings and places, against the local stand-in in services.py."""

import json
from datetime import UTC, date, datetime, timedelta

import pandas as pd
from served import census, feed, gfs_run
from world import feature, km, pixel, square_km

from firesift.pipeline.progress import silent
from firesift.pipeline.sources import gfs, places
from firesift.pipeline.sources.job import live_sources

NOON = datetime(2025, 7, 25, 12, tzinfo=UTC)
ARCHIVE = ["fetch", "--only", "weather", "--year"]
AT_ONE_SITE = "FROM weather WHERE (latitude, longitude) = (43, -116)"
RUNS = "SELECT DISTINCT (issued_at AT TIME ZONE 'UTC')::date FROM weather ORDER BY 1"


def poll(db, of, now=NOON):
    (source,) = (each for each in live_sources(db.url) if each.of == of)
    return source.fetch(db.url, now, silent, silent)


def problems(db):
    return " ".join(db.column("SELECT problem FROM problems"))


def test_the_archive_comes_newest_first_by_field_and_is_resumed(db, services, monkeypatch):
    monkeypatch.setattr(gfs, "WORKERS", 1)
    old, broken, late, newest = date(2021, 1, 5), date(2022, 3, 1), date(2022, 6, 1), date(2022, 12, 31)
    for day in (old, broken, newest, date(2023, 1, 1)):
        gfs_run(services, day)
    gfs_run(services, late, steps=[15])
    services.fault("20220301.*f039$", times=5, status=503, body="Busy")
    services.fault("20221231.*f015$", cut=20)
    assert "GFS afternoons of 2022-03-01: no good answer" in db.error(*ARCHIVE, 2022)
    assert "GFS archive failed" in problems(db)
    assert db.column("SELECT right(source, 10)::date FROM loads ORDER BY load_id") == [newest, old]
    assert all("Range" in request["headers"] for request in services.requests(r"f0\d\d$"))
    assert len(services.requests(r"20210105.*f0\d\d$")) == 10
    assert services.requests("alerts|20220602") == []

    gfs_run(services, late, steps=[39])
    db.ok(*ARCHIVE, 2022)
    assert db.column(RUNS) == [old, broken, late, newest]
    assert len(services.requests(r"20210105.*f0\d\d$")) == 10
    assert "GFS" not in problems(db)
    assert db.rows(f"SELECT DISTINCT temperature_c, wind_ms, gust_ms, rain_mm {AT_ONE_SITE} ORDER BY 1") == [
        (15, 5, None, None),
        (39, 5, None, 24),
    ]


def test_a_pixel_gets_its_days_run_and_the_rain_that_the_run_before_foresaw(db, services):
    for ago in (0, 1):
        gfs_run(services, NOON.date() - timedelta(ago), range(9, 40, 6))
    db.add(pixel(on="2025-07-25 20:00"))
    assert poll(db, "forecast") == poll(db, "recent") == []
    db.refresh()
    assert db.rows("SELECT weather_source, temperature_c, next_temperature_c, rain_mm, next_rain_mm FROM features") == [
        ("forecast", 15, 39, 24, 24)
    ]


def test_the_current_run_is_taken_when_it_comes_and_the_days_behind_it_even_from_a_plain_mirror(db, services):
    today = NOON.date()
    assert poll(db, "forecast") == []
    gfs_run(services, today, range(9, 40, 6))
    assert poll(db, "forecast", NOON.replace(hour=9)) == []
    assert db.column(RUNS) == []
    poll(db, "forecast")
    assert db.rows(f"SELECT temperature_c, gust_ms, rain_mm {AT_ONE_SITE} ORDER BY valid_at") == [
        (step, 9, 24 if step == 39 else None) for step in range(9, 40, 6)
    ]
    asked = len(services.requests())
    poll(db, "forecast")
    assert len(services.requests()) == asked

    for ago in (90, 91):
        gfs_run(services, today - timedelta(ago))
    services.fault("list-type", status=403, body="No listing")
    assert poll(db, "recent") == []
    assert db.column(RUNS) == [today - timedelta(90), today]
    assert "GFS" not in problems(db)
    db.rows("UPDATE loads SET loaded_at = now() - interval '2 days'")
    assert "No GFS forecast has come since" in problems(db)


def test_a_new_watch_brings_the_current_run_before_the_days_behind_it(season, services):
    today = (datetime.now(UTC) - timedelta(hours=10)).date()
    feed(services)
    gfs_run(services, today, range(9, 40, 6))
    gfs_run(services, earlier := today - timedelta(30))
    season.ok("watch", "--once")
    fetched = "SELECT right(source, 10)::date FROM loads WHERE source ~ '^GFS' ORDER BY load_id"
    assert season.column(fetched) == [today, today, earlier]


def test_a_server_that_ignores_ranges_is_not_read(db, services):
    gfs_run(services, NOON.date())
    # This reply never ends, so whoever reads it runs into the deadline.
    services.fault("f015$", trickle="body")
    (failure,) = poll(db, "forecast")
    assert "does not send the byte ranges" in failure
    assert "GFS forecast failed" in problems(db)


def warning(name, shape=None, zones=(), **facts):
    times = {"sent": "2025-07-25T03:00:00-07:00", "onset": "2025-07-25T11:00:00-07:00", "ends": "2025-07-26T03:00:00Z"}
    return feature(shape, **{"id": name, "messageType": "Alert", "affectedZones": zones} | times | facts)


def test_warnings_take_their_zones_and_end_when_cancelled_or_dropped(db, services):
    for number in (1, 2):
        services.put(f"zones/fire/IDZ00{number}", json.dumps(feature(square_km(10, km(100 * number)))))
    zones = [f"{services.url}/elsewhere/zones/fire/IDZ00{number}" for number in (1, 2)]
    listed = [warning("kept", zones=zones), warning("cancelled", zones=zones[:1]), warning("dropped", square_km(5))]
    services.layer("alerts", [*listed, warning("drill", square_km(5), status="Test"), warning("odd", ends="soon")])
    services.fault("IDZ002", status=302, body="", headers={"Location": f"{services.url}/elsewhere"})
    assert poll(db, "warnings") == ["The zone IDZ002: refused with HTTP 302."]
    stored = "SELECT warning_id, ST_NumGeometries(geom), starts_at, ends_at FROM red_flag_warnings ORDER BY 1"
    period = (pd.Timestamp("2025-07-25 18:00Z"), pd.Timestamp("2025-07-26 03:00Z"))
    assert db.rows(stored) == [(name, 1, *period) for name in ("cancelled", "dropped", "kept")]

    services.fault("alerts", times=5, body="{}")
    assert poll(db, "warnings")
    assert "red flag warnings failed" in problems(db)
    assert {row[2:] for row in db.rows(stored)} == {period}

    cancellation = warning("word", zones=zones, messageType="Cancel", references=[{"identifier": "cancelled"}])
    services.layer("alerts", [*listed[:2], cancellation])
    assert poll(db, "warnings") == []
    assert db.rows(stored) == [("cancelled", 1, NOON, NOON), ("dropped", 1, NOON, NOON), ("kept", 2, *period)]
    assert (len(services.requests("IDZ001")), services.requests("elsewhere")) == (1, [])


def test_places_are_fetched_once_and_one_that_fails_stops_no_other(db, services):
    census(services)
    units = [feature(square_km(n + 1), JurisdictionalCategory=each) for n, each in enumerate(["USFS", "State", None])]
    services.layer(places.JURISDICTIONS, units)
    services.fault("counties", status=403, body="Denied")
    assert "The counties: refused with HTTP 403" in db.error("fetch", "--only", "places")
    assert "counties failed" in problems(db)
    db.ok("fetch", "--only", "places")
    assert "counties" not in problems(db)
    assert db.rows("SELECT c.name, t.name, r.name, p.population FROM counties c, towns t, roads r, people p") == [
        ("Sage County", "Elm", "I-99", 900)
    ]
    assert db.column("SELECT manager FROM lands ORDER BY 1") == ["Forest Service", "State government"]
    assert len(services.requests("towns|USFS.*geojson")) == 2
