import csv
import io
import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from world import HOSTILE, feature, km, perimeter, pixel, square_km

from firesift.models.grouping import clustering
from firesift.pipeline.database.binaries import programs

START = pd.Timestamp("2025-12-29 20:00")


def front(pixels, day=0, east=0, north=0, **columns):
    """A block of pixels, hot enough never to be low."""
    on = START + pd.Timedelta(days=day)
    return [pixel(km(east + n % 4 * 0.4, north + n // 4 * 0.4), on, frp=250, **columns) for n in range(pixels)]


def see(world, *pixels):
    world.add(*pixels)
    world.ok("score")


def active(world, columns="cluster_id"):
    rows = world.rows(f"SELECT {columns} FROM active_clusters ORDER BY longitude")
    return [row[0] if len(row) == 1 else row for row in rows]


def listed(world, *options):
    return list(csv.DictReader(io.StringIO(world.ok("queue", *options))))


def events(world):
    return world.rows("SELECT event, cluster_id, other_cluster_id FROM cluster_events ORDER BY event_id")


@given(
    st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 3), st.sampled_from([0, 1, 119, 120, 121, 241])), min_size=1)
)
def test_clusters_are_the_connected_groups_of_near_detections(spots):
    east, north, hours = map(np.array, zip(*spots, strict=True))
    times = START.tz_localize("UTC") + pd.to_timedelta(hours, "h")
    found = clustering.components(
        pd.DataFrame({"x_m": east * 1000.0, "y_m": north * 1000.0, "acquired_at": times, "bond": np.nan})
    )
    near = [abs(values[:, None] - values) <= reach for values, reach in ((east, 1), (north, 1), (hours, 120))]
    assert pd.factorize(found)[0].tolist() == connected_components(np.all(near, axis=0))[1].tolist()


def test_an_id_lasts_across_passes_new_year_reloads_retraining_and_reprocessing(season):
    see(season, *front(2, version="2.0NRT"))
    (cluster_id,) = active(season)
    season.ok("review", cluster_id, "confirm")
    see(season, *front(2, north=0.1, version="2"))
    see(season, *front(4, day=4, version="2"))
    season.ok("train", "--features", "paper")
    see(season, *front(2, version="2.0NRT"))
    assert active(season, "cluster_id, detections, status") == [(cluster_id, 6, "confirmed")]
    assert events(season) == []


def test_merges_and_splits_are_recorded_and_verdicts_follow_their_detections(season):
    see(season, *front(2), *front(1, east=4.6))
    west, east = active(season)
    season.ok("review", east, "dismiss", "--reason", "agricultural")
    bridge = [pixel(km(x), START - pd.Timedelta(days=1), version="2.0URT") for x in (1, 2, 3, 4)]
    see(season, *bridge)
    assert active(season, "cluster_id, status") == [(west, "dismissed")]
    assert f"into which {east} has merged" in season.ok("review", east, "confirm")

    # A fetch of a later version no longer has the bridge.
    withdraw = (
        "SELECT retire(array_agg(detection_id)), detections_changed(min(acquired_at), max(acquired_at)) FROM detections"
    )
    season.rows(f"{withdraw} WHERE stage = 1")
    season.ok("score")
    (_, kept), (apart, carried) = active(season, "cluster_id, status")
    assert (kept, carried) == ("confirmed", "confirmed")
    season.rows(
        f"{withdraw} WHERE detection_id IN (SELECT detection_id FROM cluster_members WHERE cluster_id = {apart})"
    )
    season.ok("score")
    assert events(season) == [("merged", east, west), ("split", west, apart), ("emptied", apart, None)]
    assert season.rows(f"SELECT current_cluster({east}), current_cluster({apart})") == [(west, apart)]
    assert "emptied" in season.error("review", apart, "confirm")
    assert "no cluster 999999" in season.error("review", 999999, "confirm")


@settings(max_examples=4)
@given(
    st.lists(
        st.tuples(st.integers(0, 7), st.integers(0, 9), st.sampled_from(["2", "2.0NRT"])), min_size=6, max_size=14
    ),
    st.randoms(use_true_random=False),
)
def test_pass_by_pass_in_any_order_equals_all_at_once(new_world, season_template, spots, random):
    passes = {}
    for east, day, version in spots:
        passes.setdefault((day, version), []).extend(front(1, day, east, north=0.05 * len(version), version=version))
    result = """SELECT first_seen, last_seen, detections, pixels, peak_frp, c.priority, c.tier, c.geom,
            array_agg((acquired_at, p.probability, p.priority, p.reasons)::text ORDER BY acquired_at, p.priority)
        FROM cluster_store AS c JOIN cluster_members USING (cluster_id)
        JOIN predictions AS p USING (detection_id, acquired_at)
        WHERE first_seen > '2025-06-01' GROUP BY cluster_id ORDER BY first_seen, c.geom"""
    with new_world(season_template.name) as at_once, new_world(season_template.name) as replay:
        see(at_once, *(row for rows in passes.values() for row in rows))
        for rows in random.sample(list(passes.values()), len(passes)):
            see(replay, *rows)
        assert replay.rows(result) == at_once.rows(result)
        orphans = (
            "SELECT FROM cluster_ids WHERE current_cluster(cluster_id) NOT IN (SELECT cluster_id FROM cluster_store)"
        )
        assert replay.rows(orphans) == []


def test_known_steady_fires_keep_out_of_the_way(season):
    def fire(name, east, discovered, **more):
        return perimeter(name, square_km(3, km(east)), discovered, year=2025, attr_POOLandownerCategory="BLM", **more)

    fires = [fire("Steady", 0, "2025-12-28"), fire("Running", 50, "2025-12-28"), fire("June", 100, "2025-06-01")]
    fires += [fire("Undated", 150, None), fire("Contained", 200, "2025-12-27", attr_ContainmentDateTime="2025-12-28")]
    season.add_perimeters(*fires, perimeter("Last year", square_km(3, km(250))), covers=None)
    see(season, *(row for east in (0, 100, 150, 200, 250) for row in front(2, east=east)), *front(24, east=50))
    assert active(season, "status, nearest_fire, land_owner") == [
        ("known", "Steady", "BLM"),
        ("running", "Running", "BLM"),
        ("rekindled", "June", "BLM"),
        ("rekindled", "Undated", "BLM"),
        ("rekindled", "Contained", "BLM"),
        ("new", None, None),
    ]
    assert [row["status"] for row in listed(season)][:2] == ["new", "running"]
    assert (len(listed(season)), len(listed(season, "--all"))) == (5, 6)
    assert season.value("SELECT count(*) FROM review_queue") == 5


def test_a_dismissed_site_stays_away_until_it_grows_like_a_wildfire(season):
    see(season, *front(1))
    season.ok("review", *active(season), "dismiss", "--reason", "industrial")
    see(season, *front(1, day=20))
    assert (active(season, "status"), listed(season)) == (["dismissed"], [])
    see(season, *front(12, day=21))
    see(season, *front(1, day=23))
    assert [row["status"] for row in listed(season)] == ["returned"]


def test_filters_forms_and_the_past(season):
    season.ok("load", season.geojson(feature(square_km(60), NAME="Idaho", STUSPS="ID")))
    see(season, *front(1), *front(1, east=100), pixel(km(200), START - pd.Timedelta(hours=12), frp=0.3))
    season.rows("UPDATE cluster_store SET tier = 'low' WHERE peak_frp < 1")
    season.rows("SELECT record_queue()")
    inside, outside, faint = map(str, active(season))
    for options, expected in (
        (["--state", "idaho"], [inside]),
        (["--box", -115.5, 42, -115, 44], [outside]),
        (["--tier", "low"], [faint]),
    ):
        assert [row["cluster_id"] for row in listed(season, *options)] == expected
    assert "No state named" in season.error("queue", "--state", "ID")
    assert "Newest detection: 2025-12-29 20:00 UTC" in season.run("queue", "--format", "table").stderr
    shapes = json.loads(season.ok("queue", "--format", "geojson"))["features"]
    assert [(shape["geometry"]["type"], shape["properties"]["rank"]) for shape in shapes] == [
        ("Polygon", 1),
        ("Polygon", 2),
    ]

    then, moment = listed(season, "--all"), season.value("SELECT clock_timestamp()").isoformat()
    season.ok("review", inside, "confirm")
    see(season, *front(8, day=-0.5, east=100), *front(1, day=3, east=300))
    assert listed(season, "--all") != then == listed(season, "--all", "--as-of", moment)
    assert [row["detections"] for row in listed(season, "--as-of", "2025-12-30", "--box", -115.5, 42, -115, 44)] == [
        "1"
    ]
    assert "Nothing was on record" in season.error("queue", "--as-of", "2020-01-01")


def test_verdicts_feed_training_unless_late_or_outranked(season):
    season.add_perimeters(perimeter("Real", square_km(3, km(50)), year=2025), covers=None)
    see(season, *(row for east in (0, 50, 100, 150) for row in front(2, east=east)))
    verdicts = [["confirm"], *(["dismiss", "--reason", reason] for reason in ("artefact", "prescribed", "duplicate"))]
    for cluster_id, verdict in zip(active(season), verdicts, strict=True):
        season.ok("review", cluster_id, *verdict, "--by", "Sam")
    assert season.each("is_wildfire", "reviewed_labels()") == [True, True, False, False]
    season.ok("train", "--features", "paper", "--until", "2025-12-31")
    season.ok("train", "--features", "paper")
    _, without, with_verdicts = season.column("SELECT detections FROM runs ORDER BY run_id")
    assert with_verdicts == without + 4
    assert season.rows("SELECT sum(verdicts), count(minutes_to_confirm) FROM daily_reviews") == [(4, 1)]
    assert season.run("review", 1, "dismiss").exit_code == 2
    for change in ("UPDATE verdicts SET note = ''", "DELETE FROM queue_history", "TRUNCATE verdicts"):
        assert "append-only" in season.error("sql", change)


def test_names_and_notes_stay_text_on_the_page_and_in_a_spreadsheet(season, page):
    season.add_perimeters(perimeter(HOSTILE, square_km(1, km(55)), year=2025), covers=None)
    see(season, *front(24), *front(1, east=50))
    cluster_id = active(season)[1]
    season.ok("review", cluster_id, "confirm", "--note", f"={HOSTILE}")
    season.ok("queue", "--all", "--output", season.folder / "queue.html")
    page.goto((season.folder / "queue.html").as_uri())
    page.click("#list tr:nth-child(2)")
    page.click("#zoom")
    assert page.inner_text("#title").startswith(f"Cluster {cluster_id}: confirmed")
    assert page.inner_text("#facts").count(HOSTILE) == 2
    assert page.locator("#history tr").count() == 2
    assert page.locator("img").count() == 0
    assert listed(season, "--all")[1]["note"] == f"'={HOSTILE}"


@pytest.fixture
def roles(season):
    see(season, *front(1))
    if not season.value("SELECT rolcreaterole FROM pg_roles WHERE rolname = user"):
        pytest.skip("this account may not create roles")
    return {role: season.ok("db", "url", "--role", role).strip() for role in ("reader", "reviewer")}


def test_the_reader_only_reads_and_the_reviewer_only_adds_verdicts(season, roles):
    review = f"SELECT review({active(season)[0]}, 'dismiss', 'artefact')"
    relations = season.column("SELECT table_name FROM information_schema.tables WHERE table_schema = 'firesift'")
    forbidden = [
        "SELECT * FROM role_passwords",
        "CREATE TABLE firesift.mine ()",
        "INSERT INTO verdict_detections VALUES (1, 1)",
        "SELECT mark_pending('-infinity', now())",
        *(
            f"DELETE FROM {table}"
            for table in season.column("SELECT tablename FROM pg_tables WHERE schemaname = 'firesift'")
        ),
    ]
    for role, url in roles.items():
        with psycopg.connect(url, autocommit=True) as connection:
            for relation in set(relations) - {"role_passwords"}:
                connection.execute(f"SELECT * FROM {relation} LIMIT 1")
            for statement in [*forbidden, review] if role == "reader" else forbidden:
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    connection.execute(statement)
            if role == "reviewer":
                connection.execute(review)
    assert season.column("SELECT reviewer FROM verdicts") == [f"{season.name}_reviewer"]
    assert season.ok("db", "url", "--role", "reader").strip() == roles["reader"]


def test_psql_and_pandas_read_the_queue(roles):
    query = "SELECT status FROM review_queue"
    assert subprocess.check_output([programs() / "psql", "-XAtc", query, roles["reader"]], text=True) == "new\n"
    assert pd.read_sql(query, roles["reader"].replace("postgresql:", "postgresql+psycopg:")).status.tolist() == ["new"]


@pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL's programs are not on PATH")
def test_gdal_reads_the_queue(roles):
    assert b"review_queue (Polygon)" in subprocess.check_output(["ogrinfo", "-ro", f"PG:{roles['reader']}"])
    command = ["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", f"PG:{roles['reader']}", "firesift.review_queue"]
    (exported,) = json.loads(subprocess.check_output(command))["features"]
    assert exported["properties"]["status"] == "new"
