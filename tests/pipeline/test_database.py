import json
import os
import pwd
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import psycopg
import pytest
from world import FIRESIFT, crash, postgres

from firesift.pipeline.database import binaries, embedded
from firesift.pipeline.demo import player
from firesift.pipeline.errors import FiresiftError


def firesift(*arguments):
    return subprocess.run([*FIRESIFT, *arguments], capture_output=True, text=True, check=True).stdout.strip()


def test_two_first_commands_at_once_share_one_private_server(server):
    commands = [subprocess.Popen([*FIRESIFT, "db", "url"], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    (url,) = {command.communicate()[0].strip() for command in commands}
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT count(*) FROM firesift.labels").fetchone() == (0,)
        assert connection.execute("SHOW listen_addresses").fetchone() == ("127.0.0.1",)
        assert connection.execute("SELECT DISTINCT auth_method FROM pg_hba_file_rules").fetchall() == [
            ("scram-sha-256",)
        ]
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(url, password="guess")
    for path in (server.home, server.access_file, server.data):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_two_first_servers_of_root_get_the_same_account(monkeypatch, tmp_path):
    accounts, ids = {}, iter([999, 998])

    def useradd(command, **_):
        time.sleep(0.2)
        accounts[command[-1]] = SimpleNamespace(pw_uid=next(ids), pw_gid=1)

    monkeypatch.setattr(binaries, "is_root", lambda: True)
    monkeypatch.setattr(binaries, "programs", lambda: tmp_path)
    monkeypatch.setattr(pwd, "getpwnam", accounts.__getitem__)
    monkeypatch.setattr(subprocess, "run", useradd)
    with ThreadPoolExecutor(2) as pool:
        given = list(pool.map(lambda _: embedded._account()["user"], range(2)))
    assert given == [999, 999]
    assert accounts["firesift"].pw_uid == 999


def test_it_comes_back_after_a_crash_and_after_a_reboot(server):
    firesift("sql", "CREATE TABLE public.kept AS SELECT 7 AS n")
    url, lock = firesift("db", "url"), server.data / "postmaster.pid"

    crash(postgres(server))
    assert firesift("db", "url") == url
    crash(postgres(server))
    # After a reboot, anything may hold the old process id and port.
    lock.write_text(f"{os.getpid()}\n{lock.read_text().split(chr(10), 1)[1]}")
    with socket.create_server(("127.0.0.1", json.loads(server.access_file.read_text())["port"])):
        assert firesift("sql", "SELECT n FROM kept") == "n\n7"
    firesift("db", "stop")
    assert not lock.exists()


def test_the_demo_stays_apart_from_the_users_data(server, db, tmp_path, monkeypatch):
    monkeypatch.setattr(player, "write_season", partial(player.write_season, scale=0.3))
    printed = db.ok("demo", "--output", tmp_path / "demo.html")
    assert "simulated" in printed
    assert printed.endswith("serve --demo\n")
    assert "Simulated data" in (tmp_path / "demo.html").read_text()
    assert db.value("SELECT count(*) FROM detections") == 0
    assert firesift("sql", "SELECT count(*) FROM detections") == "count\n0"
    assert firesift("sql", "--demo", "SELECT count(DISTINCT tier) FROM scored_detections") == "count\n3"
    assert ",new," in firesift("queue", "--demo")


def test_without_an_embedded_build_the_error_points_to_compose(monkeypatch):
    monkeypatch.setattr(binaries, "PLATFORMS", set())
    with pytest.raises(FiresiftError, match=r"docker-compose\.yml"):
        binaries.programs()


@pytest.mark.parametrize(
    "url", ["postgresql://me:s3cret@127.0.0.1:{port}/x", "postgresql://me:s3cret@[broken", "s3cret"]
)
def test_a_bad_address_is_one_line_without_the_password(db, url):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        error = db.error("score", "--database-url", url.format(port=closed.getsockname()[1]))
    assert "URL" in error
    assert "s3cret" not in error


def test_everything_is_commented_keyed_and_typed(db):
    ours = "relnamespace = 'firesift'::regnamespace AND relkind IN ('r', 'v')"
    assert db.column(f"SELECT relname FROM pg_class WHERE {ours} AND obj_description(oid, 'pg_class') IS NULL") == []
    uncommented = f"""SELECT relname, attname FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid
        WHERE {ours} AND obj_description(c.oid, 'pg_class') NOT LIKE 'Internal%'
            AND attnum > 0 AND NOT attisdropped AND col_description(c.oid, attnum) IS NULL"""
    assert db.rows(uncommented) == []
    keyless = f"""SELECT relname FROM pg_class AS c WHERE {ours} AND relkind = 'r'
        AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)"""
    assert db.column(keyless) == []
    assert db.column("SELECT f_table_name FROM geometry_columns WHERE f_table_schema = 'firesift' AND srid = 0") == []


def test_every_view_answers_under_any_search_path_and_time_zone(season):
    views = season.column("SELECT viewname FROM pg_views WHERE schemaname = 'firesift'")
    with psycopg.connect(season.url, options="-c search_path=pg_catalog") as stranger:
        for view in views:
            query = f"SELECT count(*) FROM (SELECT * FROM firesift.{view} OFFSET 0) AS v WHERE v::text <> ''"
            assert stranger.execute(query).fetchone() == (season.value(query),)
        hours = "SELECT sum(utc_hour), sum(day_of_year) FROM firesift.features"
        assert stranger.execute(hours).fetchall() == season.rows(hours)


def test_sql_runs_any_statement_and_reports_a_bad_one(db):
    assert db.ok("sql", "CREATE TABLE public.t (n int); INSERT INTO t VALUES (1); SELECT * FROM t") == "n\n1\n"
    assert db.ok("sql", "WITH gone AS (DELETE FROM t RETURNING n) SELECT * FROM gone;") == "n\n1\n"
    assert db.ok("sql", "VACUUM t") == ""
    assert "nowhere" in db.error("sql", "SELECT * FROM nowhere")


def test_help_and_models_import_nothing_that_they_should_not():
    def imported(code):
        listing = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
        return set(listing.split())

    assert not {"pandas", "numpy", "psycopg", "sqlalchemy"} & imported("import firesift.pipeline.cli.root")
    assert not {"tensorflow", "keras"} & imported(
        "import firesift.pipeline.run, firesift.pipeline.studies.severity.protocol"
    )
    every_model = "import pkgutil, firesift.models as m;"
    every_model += "[__import__(i.name) for i in pkgutil.walk_packages(m.__path__, 'firesift.models.')]"
    found = imported(every_model)
    assert {"firesift.models.detection.classifier", "firesift.models.networks.training"} <= found
    assert not {"firesift.pipeline", "psycopg", "sqlalchemy"} & found
