"""Every service is a stand-in here: what the library would send is caught before it reaches a socket."""

import email
import json
import smtplib
import socket
from unittest.mock import MagicMock
from urllib.parse import unquote_plus

import psycopg
import pytest
import requests
from apprise import URLBase
from heat import active, front, see
from served import feed
from world import feature, km, square_km

SECRET = "s3cretS3cretS3cretS3cret"
# An address, and where the service wants the words.
SERVICES = {
    "Slack": (f"https://hooks.slack.com/services/T1JJ3T3L2/A1BRTD4JD/{SECRET}", "attachments"),
    "Power Automate": (
        "https://prod-1.westus.logic.azure.com:443/workflows/643e69f83c8944438d68119179a10a64/triggers/manual/paths/invoke"
        f"?api-version=2016-06-01&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={SECRET}",
        "AdaptiveCard",
    ),
    "Discord": (f"https://discord.com/api/webhooks/123456789012345678/{SECRET}", "content"),
    "ntfy": (f"ntfy://{SECRET}", "message"),
    "Twilio": (f"twilio://AC{'a' * 32}:{SECRET}@+12085550100/+12085550101", "Body="),
}


@pytest.fixture
def wire(monkeypatch):
    def send(_adapter, request, **_):
        sent.append(request)
        reply = requests.Response()
        reply.status_code, reply._content, reply.url = sent.status, b"ok", request.url
        return reply

    class Sent(list):
        status = 200

    def loopback_only(host, *more, resolve=socket.getaddrinfo, **options):
        assert host in ("127.0.0.1", "localhost", "::1", None), "the library went round the stand-in"
        return resolve(host, *more, **options)

    sent = Sent()
    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    monkeypatch.setattr(URLBase, "throttle", lambda *_, **__: None)
    monkeypatch.setattr(smtplib, "SMTP", mail := MagicMock())
    monkeypatch.setattr(smtplib, "SMTP_SSL", mail)
    sent.mail = mail.return_value.sendmail
    sent.mail.return_value = {}
    return sent


def body(request):
    return request.body.decode() if isinstance(request.body, bytes) else request.body


def test_each_service_gets_place_size_time_people_and_a_link_in_its_own_form(season, services, wire):
    feed(services)
    town = {"town": "@everyone <!here>", "state": "ID", "population": 900, "longitude": km(-5)[0], "latitude": 43}
    people = {"GEOID": "160010001001", "population": 1200, "longitude": km(1)[0], "latitude": 43}
    season.ok("load", season.csv([town]), season.csv([people]))
    for address, _ in SERVICES.values():
        season.ok("alerts", "add", address)
    season.ok("alerts", "add", "--name", "Chief", input=f"mailtos://chief:{SECRET}@mail.example.org?to=c@example.org\n")
    season.add(*front(24))
    for _ in range(2):
        season.ok("watch", "--once", "--public-url", "https://fires.example.org")

    link = f"https://fires.example.org/#cluster={active(season)[0]}"
    letter = email.message_from_string(wire.mail.call_args.args[2])
    texts = [next(part for part in letter.walk() if not part.is_multipart()).get_payload(decode=True).decode()]
    assert (len(wire), wire.mail.call_count) == (len(SERVICES), 1)
    for _, field in SERVICES.values():
        assert any(field in body(request) for request in wire)
    texts += [unquote_plus(body(request)).replace("\\", "") for request in wire]
    for text in texts:
        for words in ("Possible wildfire 3 mi E of", "24 hot squares", "seen Dec 29 13:00 MST", "1,200 people", link):
            assert words in text
        assert "@everyone" not in text
        assert "<!here>" not in text
    assert [row.split(",")[5] for row in season.ok("alerts", "list").splitlines()[1:]] == ["1"] * 6
    assert "announced as new to Chief" in season.ok("show", *active(season))


def test_each_subscription_hears_of_its_own_area_and_level_and_only_of_later_heat(season, services, wire):
    feed(services)
    season.ok("load", season.geojson(feature(square_km(100), STATE_NAME="Idaho", STUSPS="ID")))
    season.rows("UPDATE settings SET value = 1 WHERE name IN ('alert_priority', 'high_probability')")
    see(season, *front(24, north=-30))
    for topic, options in {
        "idaho": ["--state", "ID"],
        "all_in_idaho": ["--state", "ID", "--level", "review"],
        "far": ["--near", "{1},{0}".format(*km(200)), "--level", "fast"],
    }.items():
        season.ok("alerts", "add", f"ntfy://{topic}", *options)
    season.add(*front(24, day=0.1), *front(2, day=0.1, east=20), *front(24, day=0.1, east=200))
    season.ok("watch", "--once")
    heard = sorted((post["topic"], "24 hot" in post["message"]) for post in map(json.loads, map(body, wire)))
    assert heard == [("all_in_idaho", False), ("all_in_idaho", True), ("far", True), ("idaho", True)]
    assert "https://www.openstreetmap.org/?mlat=43." in body(wire[0])
    assert "already" in season.error("alerts", "add", "ntfy://idaho", "--state", "Idaho")
    assert "overlap" in season.error("alerts", "add", "ntfy://x", "--state", "ID", "--near", "30,-90")


def test_a_failure_is_told_and_repeated_and_the_address_never_shown(season, services, wire, caplog):
    feed(services)
    said = [season.error("alerts", "test"), season.error("alerts", "add", f"nothing://{SECRET}")]
    said.append(season.ok("alerts", "add", SERVICES["Slack"][0]))
    season.add(*front(24))
    wire.status = 404
    said += [season.error("alerts", "test"), season.error("watch", "--once"), season.error("db", "check")]
    assert all("Slack answered 404" in line for line in said[-3:])
    said += [season.ok("alerts", "list"), caplog.text]
    with psycopg.connect(season.ok("db", "url", "--role", "reader").strip(), autocommit=True) as reader:
        said += [str(reader.execute(f"TABLE {name}").fetchall()) for name in ("alerts", "subscriptions", "problems")]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            reader.execute("TABLE subscription_addresses")
    assert SECRET[:6] not in "".join(said)

    wire.status = 200
    season.ok("watch", "--once")
    season.ok("alerts", "test", 1)
    assert "only a test" in body(wire[-1])
    season.ok("alerts", "remove", 1)
    assert season.rows("SELECT count(delivered_at), (SELECT count(*) FROM subscription_addresses) FROM alerts") == [
        (1, 0)
    ]
    assert "no subscription 1" in season.error("alerts", "remove", 1)
