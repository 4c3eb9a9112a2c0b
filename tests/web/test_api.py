import io
import json
import shutil
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyogrio
import pytest
from app import TOKEN, eventually
from heat import START, front, listed, see
from hypothesis import given
from hypothesis import strategies as st
from world import HOSTILE, km

from firesift.pipeline.review.positions import position_in

COLLECTIONS = {"review_queue": "cluster_id", "scored_pixels": "detection_id", "fire_outlines": "outline_id"}


def ids(rows):
    return [int(row["cluster_id"]) for row in rows]


@pytest.mark.parametrize(
    ("filters", "options", "count"),
    [
        ({}, [], 5),
        ({"state": "id"}, ["--state", "id"], 5),
        ({"county": "Ash, ID"}, ["--county", "Ash, ID"], 4),
        ({"near": "Elder", "radius_km": 58}, ["--near", "Elder", "--radius", "58km"], 2),
        ({"box": "-90,30,-89,31"}, ["--box", -90, 30, -89, 31], 0),
        ({"in_us": True}, ["--in-us"], 5),
    ],
)
def test_the_list_is_the_commands(still_scene, still_app, filters, options, count):
    found = still_app.get("/api/queue", **filters)
    assert ids(found["clusters"]) == ids(listed(still_scene, "--all", *options))
    assert (len(found["clusters"]), found["everywhere"]) == (count, 5)


def test_an_entry_has_the_facts_of_show_whether_listed_or_not(still_scene, still_app):
    for cluster_id in (still_app.rows()[3]["cluster_id"], still_scene.value("SELECT min(cluster_id) FROM clusters")):
        entry = still_app.get(f"/api/clusters/{cluster_id}")
        shown = still_scene.rows(f"SELECT topic, fact FROM cluster_facts({cluster_id}) WHERE topic <> 'Cluster'")
        assert [(topic, fact) for topic, facts in entry["facts"].items() for fact in facts or ["not known"]] == shown
        assert entry["heat"]


@pytest.mark.parametrize(
    "path",
    [
        "/api/queue?state=Atlantis",
        "/api/queue?state=%00",
        "/api/queue?box=1,2,nan,4",
        "/api/queue?near=200,200",
        "/api/queue?as_of=0001-01-01T00:00%2B14:00",
        "/api/clusters/999999999",
        "/api/clusters/99999999999999999999999",
        "/api/search?q=a%00",
        "/api/dispatch?large=-1",
        "/api/log?since=yesterday",
        "/tiles/heat/3/8/0.mvt",
        "/tiles/accounts/3/1/1.mvt",
        "/ogc/collections/accounts/items",
        "/ogc/collections/scored_pixels/items?bbox=1,2,3",
        "/ogc/collections/scored_pixels/items?datetime=soon",
        "/ogc/collections/scored_pixels/items?sortby=frp",
        "/ogc/collections/scored_pixels/items/0",
    ],
)
def test_a_bad_request_gets_one_sentence(still_app, path):
    reply = still_app.http.get(path)
    assert reply.status_code in (400, 404)
    assert reply.json()["detail"].endswith(".")


@pytest.mark.parametrize(
    ("words", "kind", "name"),
    [
        ("eld", "town", "Elder, ID"),
        (" ELDER , Idaho", "town", "Elder, ID"),
        ("cold creek fire", "fire", "Cold Creek"),
        ("ash county", "county", "Ash County, ID"),
        ("ID", "state", "Idaho"),
        (HOSTILE[:9], "town", f"{HOSTILE}, ID"),
        ("43°30.00'N 116°15.00'W", "position", "43.5000, -116.2500"),
    ],
)
def test_search(still_app, words, kind, name):
    best = still_app.get("/api/search", q=words)[0]
    assert (best["kind"], best["name"]) == (kind, name)
    assert still_app.get("/api/search", q="%") == still_app.get("/api/search", q="Elder, CA") == []


@pytest.mark.parametrize(
    "typed",
    ["43.5,-116.25", " 43.5°, \u2212116.25° ", "43.5N 116.25W", "N43 30 W116 15", "43°30'0\"N, 116°15'00\"w"],
)
def test_positions_as_people_type_them(typed):
    assert position_in(typed) == (43.5, -116.25)
    assert position_in("43 75 N 116 15 W") is position_in("Elder") is None


@given(st.integers(0, 89), st.integers(0, 179), st.integers(0, 5999), st.sampled_from(["NW", "SE"]))
def test_a_position_as_the_list_writes_it_is_read_back(north, west, hundredths, letters):
    minutes, sign = hundredths / 100, 1 if letters == "NW" else -1
    typed = f"{north}°{minutes:05.2f}'{letters[0]} {west}°{minutes:05.2f}'{letters[1]}"
    assert position_in(typed) == pytest.approx((sign * (north + minutes / 60), -sign * (west + minutes / 60)))


def tile(app, tile_set, layer, x=45, **parameters):
    """By default the one that holds the town and the large fire, as GDAL reads it."""
    content = app.http.get(f"/tiles/{tile_set}/8/{x}/94.mvt", params=parameters).content
    has_layer = content and layer in pyogrio.list_layers(io.BytesIO(content))[:, 0]
    return pyogrio.read_dataframe(io.BytesIO(content), layer=layer) if has_layer else pd.DataFrame()


def test_tiles_follow_the_scores_and_can_show_the_past(scene, app):
    assert "Elder" in set(tile(app, "places", "towns").name)
    assert tile(app, "records", "incidents", x=46).name.tolist() == ["Cold Creek"]
    eventually(lambda: ":" in app.get("/api/pulse")["revisions"]["records"])
    reported = tile(app, "records", "incidents", x=46).geometry[0]
    scene.rows("UPDATE incidents SET geom = ST_Translate(geom, 0.02, 0) WHERE name = 'Cold Creek'")
    eventually(lambda: tile(app, "records", "incidents", x=46).geometry[0] != reported)
    before = tile(app, "heat", "pixels")
    assert (len(before), set(before.sensor)) == (28, {"VIIRS"})
    see(scene, *front(4, day=1, north=-2))
    eventually(lambda: len(tile(app, "heat", "pixels")) == 32)
    assert len(tile(app, "heat", "pixels", as_of=START.isoformat())) == 28
    assert len(tile(app, "heat", "outlines")) == len(tile(app, "heat", "outlines", as_of=START.isoformat())) + 1
    then = app.rows(as_of=START.isoformat())[0]
    entry = app.get(f"/api/clusters/{then['cluster_id']}", as_of=START.isoformat())
    assert (then["detections"], len(entry["heat"]), app.rows()[0]["detections"]) == (24, 1, 28)


@pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL's programs are not on PATH")
@pytest.mark.parametrize(("collection", "key"), COLLECTIONS.items())
def test_gdal_reads_each_collection_page_by_page(still_scene, still_app, collection, key):
    (west, south), (east, north) = km(-10, -10), km(70, 10)
    command = [
        "ogr2ogr",
        "-f",
        "GeoJSON",
        "/vsistdout/",
        f"OAPIF:{still_app.url}/ogc",
        collection,
        "-oo",
        "PAGE_SIZE=2",
    ]
    command += ["-spat", *map(str, (west, south, east, north))]
    command += ["--config", "GDAL_HTTP_HEADERS", f"Authorization: Bearer {TOKEN}"]
    found = json.loads(subprocess.check_output(command, env={"PATH": "/usr/bin:/usr/local/bin"}))["features"]
    inside = f"ST_Intersects(geom, ST_MakeEnvelope({west}, {south}, {east}, {north}, 4326))"
    expected = still_scene.column(f"SELECT {key} FROM {collection} WHERE {inside} ORDER BY 1")
    assert sorted(each["properties"][key] for each in found) == expected
    assert len(expected) > 2
    assert still_app.get(f"/ogc/collections/{collection}/items/{expected[0]}")["id"] == expected[0]


def test_ogc_pages_are_limited_and_times_include_their_ends(still_app):
    def pixels(**parameters):
        return still_app.get("/ogc/collections/scored_pixels/items", **parameters)["numberReturned"]

    moment = f"{START.isoformat()}Z"
    assert pixels(datetime=moment) == pixels(datetime=f"{moment}/..") == pixels(datetime=f"2025-12-01/{moment}") == 33
    assert pixels(datetime=moment, bbox="170,40,-116.2,50") == 24
    assert pixels() == 1000
    assert 1000 < pixels(limit=10**9) <= 10_000


def test_a_verdict_is_about_the_heat_that_was_shown(scene, app):
    shown = app.rows()[1]
    # It joins its neighbour, and runs.
    see(scene, *front(30, day=0.5, east=50.5, across=12))
    assert app.judge([shown], "dismiss", reason="agricultural").status_code == 200
    assert scene.value("SELECT count(*) FROM verdict_detections") == 2
    assert scene.rows("SELECT shown -> 'detections', ST_NumGeometries(footprint) FROM verdicts") == [(2, 2)]
    now = app.get(f"/api/clusters/{shown['cluster_id']}")["cluster"]
    assert (now["detections"], now["needs_review"]) == (34, True)
    assert app.judge([shown | {"detections": 77, "verdict_id": now["verdict_id"]}], "confirm").status_code == 409


def test_no_verdict_is_doubled_half_given_or_given_over_an_unseen_one(scene, app):
    large, small, other, *_ = app.rows()
    request = str(uuid.uuid4())
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: app.judge([small, other], "confirm", request_id=request).json(), range(6)))
        rivals = list(pool.map(lambda _: app.judge([large], "dismiss", reason="artefact").status_code, range(6)))
    assert sorted(reply["is_repeat"] for reply in replies) == [False] + [True] * 5
    assert sorted(rivals) == [200] + [409] * 5

    late = app.judge([app.rows()[4], small], "dismiss", reason="industrial")
    assert (late.status_code, "has confirmed" in late.text) == (409, True)
    for wrong in ({"reason": "a hunch"}, {}, {"reason": "artefact", "note": "\0"}):
        assert app.judge([app.rows()[4]], "dismiss", **wrong).status_code == 400
    assert app.judge([small], "note", note=" ").status_code == 400
    assert scene.value("SELECT count(*) FROM verdicts") == 3


def test_not_ours_leaves_the_queue_and_the_plan_until_it_spreads_and_labels_nothing(scene, app):
    large = app.rows()[0]
    assert large["cluster_id"] in ids(app.get("/api/dispatch", large=9)["plan"])
    labels = scene.rows("SELECT count(*) FROM training_set WHERE NOT is_wildfire")
    app.judge([large], "dismiss", reason="not ours")
    assert not app.rows()[0]["needs_review"]
    assert large["cluster_id"] not in ids(app.get("/api/dispatch", large=9)["plan"])
    assert scene.rows("SELECT count(*) FROM training_set WHERE NOT is_wildfire") == labels
    see(scene, *front(24, day=0.1))
    assert scene.column(f"SELECT needs_review FROM active_clusters WHERE cluster_id = {large['cluster_id']}") == [False]
    see(scene, *front(12, day=0.2, east=2.2))
    eventually(lambda: app.rows()[0]["needs_review"])


def test_the_log_tells_what_the_shift_did(scene, app):
    since = pd.Timestamp.now("UTC").isoformat()
    large, *_, far = ids(app.rows())
    scene.ok("review", large, "note", "--note", "Engine 4 is looking", "--by", "Kim")
    scene.ok("review", far, "confirm", "--by", "Kim")
    see(scene, *front(2, day=0.1, east=20))
    events = [(each["event"], each["note"]) for each in app.get("/api/log", since=since)["events"]]
    assert events == [("confirm", None), ("note", "Engine 4 is looking"), ("queued", None)]
    assert len(app.get("/api/log", since=since, county="Ash")["events"]) == 2
    assert "note by Kim: Engine 4 is looking" in scene.ok("show", large)
