"""What earlier releases stored opens whole.

data/demo_0.2.dump is a small simulated season as firesift 0.2 left it: trained, scored, reviewed and announced, with a
cost matrix, a reader role and a user's own views. Its tables public.kept_* are copies of what 0.2's views showed.
"""

import re
import subprocess
import time
from pathlib import Path

import psycopg
import pytest
from heat import front
from psycopg.conninfo import make_conninfo
from world import FIRESIFT, pixel

from firesift.pipeline.database import binaries, schema
from firesift.pipeline.database.connection import connect

DUMP = Path(__file__).parents[1] / "data/demo_0.2.dump"
KEPT = {
    "kept_scores": "scored_detections",
    "kept_labels": "labels",
    "kept_clusters": "clusters",
    "kept_forecasts": "detection_forecasts",
}


def dumped(world):
    options = ["--schema-only", "--no-privileges", "--schema=firesift", "--restrict-key=x"]
    command = [binaries.programs() / "pg_dump", *options, world.url]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def changed(world, kept):
    columns = ", ".join(world.frame(f"SELECT * FROM {kept} LIMIT 0").columns)
    return world.rows(f"TABLE {kept} EXCEPT SELECT {columns} FROM {KEPT[kept]}")


@pytest.fixture
def old(new_world):
    """Put back as 0.2's own restore did it: without privileges, so that anyone could review."""
    with new_world("template1") as world:
        if world.value("SELECT current_setting('server_version_num')::integer") < 180000:
            pytest.skip("the dump was written by PostgreSQL 18")
        restore = [binaries.programs() / "pg_restore", "--no-owner", "--no-privileges", "--dbname", world.url, DUMP]
        subprocess.run(restore, check=True)
        yield world


@pytest.mark.parametrize("by", ["upgrade", "restore"])
def test_a_database_of_the_last_release_comes_through_whole(old, db, by):
    fresh, past, verdicts = dumped(db), old.rows("TABLE my_past ORDER BY 1"), old.rows("TABLE verdicts ORDER BY 1")
    hot_days = old.rows("SELECT day, wildfire FROM my_hot_days ORDER BY 1")
    world = old if by == "upgrade" else db
    world.ok("db", by, *[DUMP] * (by == "restore"))

    assert {kept: changed(world, kept) for kept in KEPT} == {kept: [] for kept in KEPT}
    assert [row[: len(verdicts[0])] for row in world.rows("TABLE verdicts ORDER BY 1")] == verdicts
    assert world.column("SELECT status FROM clusters WHERE verdict IS NOT NULL ORDER BY 1") == [
        "confirmed",
        "dismissed",
    ]
    assert world.rows("SELECT day, wildfire FROM my_hot_days ORDER BY 1") == hot_days
    assert world.rows("TABLE my_queue") != []
    as_it_was = "SELECT cluster_id, status FROM clusters_as_of((SELECT max(given_at) + '1 s' FROM verdicts)) ORDER BY 1"
    assert world.rows(as_it_was) == past
    assert world.column("SELECT DISTINCT matrix FROM costs ORDER BY 1") == ["agency", "paper"]
    assert not world.value(
        "SELECT has_function_privilege('public', oid, 'execute') FROM pg_proc WHERE proname = 'review'"
    )
    (password,) = world.column("SELECT password FROM kept_password")
    with psycopg.connect(reader := world.ok("db", "url", "--role", "reader").strip()) as connection:
        assert password in reader
        assert connection.execute("SELECT FROM firesift.review_queue").rowcount > 0

    # The stored models give the same again, apart from glint, and what was announced is not announced twice.
    world.ok("score")
    glint = world.column("SELECT detection_id FROM scored_detections WHERE likely_source = 'glint'")
    assert (
        [row for row in changed(world, "kept_scores") if row[0] not in glint] == changed(world, "kept_forecasts") == []
    )
    world.rows("SELECT raise_alerts()")
    assert world.value("SELECT max(number) FROM alerts") == 1
    assert world.column("SELECT horizon FROM detection_forecasts UNION SELECT horizon FROM forecast_models") == [
        "next day"
    ]
    assert world.value("SELECT count(p_large) FROM review_queue") > 0
    world.add(*front(2))
    assert "Run firesift train" in world.run("score").stderr
    assert "Left out for lack of a forecast: 1 " in world.run("severity", "dispatch", "--large", 1).stderr
    if by == "upgrade":
        world.ok("train", "--force")
        world.ok("score")
        assert world.rows("SELECT horizon, count(*) FROM detection_forecasts GROUP BY 1") == [
            ("next 24 hours", world.value("SELECT count(*) FROM scored_detections"))
        ]
        assert world.value("SELECT count(*) FROM forecast_models WHERE horizon = 'next day'") > 0
    assert "by its id" in world.error("unload", 0)
    world.ok("unload", fire_id := world.value("SELECT min(fire_id) FROM labels"))
    assert world.rows(f"SELECT FROM labels WHERE fire_id = '{fire_id}'") == []

    world.rows("DROP VIEW my_hot_days")
    # A check that has been through a dump comes back with fewer brackets.
    assert re.sub("[()]", "", dumped(world)).splitlines() == re.sub("[()]", "", fresh).splitlines()


def test_an_upgrade_waits_for_a_reader_says_so_and_holds_nobody_up(db):
    db.rows("UPDATE schema_state SET digest = 'older'")
    with connect(db.url) as reader:
        reader.execute("BEGIN; SELECT FROM verdicts")
        with subprocess.Popen(
            [*FIRESIFT, "db", "upgrade", "--database-url", db.url], stderr=subprocess.PIPE, text=True
        ) as upgrade:
            assert f"session {reader.info.backend_pid}" in upgrade.stderr.readline()
            for relation in ("detections", "review_queue", "labels"):
                reader.execute(f"SELECT FROM {relation}")
                time.sleep(0.3)
            reader.execute("COMMIT")
            upgrade.communicate()
    assert upgrade.returncode == 0


@pytest.mark.parametrize("revision", ["0001", "0004", "0006", "0012"])
def test_an_upgraded_schema_equals_a_fresh_one(db, new_world, revision):
    with new_world("template1") as old:
        old.rows("CREATE EXTENSION IF NOT EXISTS postgis SCHEMA public")
        schema.upgrade(old.url, revision)
        old.rows("INSERT INTO states (name, geom) VALUES ('Kept', ST_Multi(ST_MakeEnvelope(0, 0, 1, 1, 4326)))")
        old.ok("db", "upgrade")
        assert old.column("SELECT name FROM states") == ["Kept"]
        assert dumped(old) == dumped(db)


def test_an_owner_who_is_no_superuser_can_upgrade(new_world):
    with new_world("template1") as world:
        if not world.value("SELECT rolsuper FROM pg_roles WHERE rolname = user"):
            pytest.skip("every other test already runs as such an owner")
        world.rows("CREATE EXTENSION IF NOT EXISTS postgis SCHEMA public")
        world.rows(f"CREATE ROLE {world.name} LOGIN PASSWORD 'plain'")
        world.rows(f"GRANT ALL ON DATABASE {world.name} TO {world.name}")
        world.url = make_conninfo(world.url, user=world.name, password="plain")
        schema.upgrade(world.url, "0006")
        world.ok("db", "upgrade")
        world.rows("UPDATE schema_state SET digest = 'older'")
        world.ok("db", "upgrade")
        assert world.value("SELECT digest FROM schema_state") != "older"


def test_definitions_are_replaced_in_place_under_a_users_view(db):
    fresh = dumped(db)
    db.add(pixel())
    db.rows("CREATE VIEW public.mine AS SELECT block_id FROM firesift.spatial_blocks")
    db.rows("CREATE OR REPLACE VIEW spatial_blocks AS SELECT detection_id, 'old' AS block_id FROM detections")
    db.rows("UPDATE schema_state SET digest = 'older'")
    assert db.ok("sql", "SELECT * FROM mine") == 'block_id\n"40,-120"\n'
    assert dumped(db) == fresh


@pytest.mark.parametrize("change", ["alembic_version SET version_num = '9999'", "schema_state SET version = '99.0.0'"])
def test_a_newer_database_is_refused(db, change):
    db.rows(f"UPDATE {change}")
    assert "newer than this firesift" in db.error("sql", "SELECT 1")
