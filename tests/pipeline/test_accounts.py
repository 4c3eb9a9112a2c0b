import json
import shutil
import subprocess

import pandas as pd
import psycopg
import pytest
from heat import active, front, see

from firesift.pipeline.database.binaries import programs


@pytest.fixture
def roles(season):
    see(season, *front(1))
    if not season.value("SELECT rolcreaterole FROM pg_roles WHERE rolname = user"):
        pytest.skip("this account may not create roles")
    return {role: season.ok("db", "url", "--role", role).strip() for role in ("reader", "reviewer")}


def run_as(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        return connection.execute(statement).fetchall()


def test_the_reader_only_reads_and_the_reviewer_only_adds_verdicts(season, roles):
    review = f"SELECT review({active(season)[0]}, 'dismiss', 'artefact')"
    private = {"accounts", "own_accounts", "app_users", "subscription_addresses"}
    relations = season.column("SELECT table_name FROM information_schema.tables WHERE table_schema = 'firesift'")
    forbidden = [
        *(f"SELECT * FROM {relation}" for relation in private),
        *(
            f"DELETE FROM {table}"
            for table in season.column("SELECT tablename FROM pg_tables WHERE schemaname = 'firesift'")
        ),
        "CREATE TABLE firesift.mine ()",
        "INSERT INTO verdict_detections VALUES (1, 1)",
        "SELECT refill('scores')",
        "SELECT give_verdict(1, 'confirm', NULL, NULL, 'The chief', NULL)",
        "SELECT append_verdict(1, 'confirm', NULL, NULL, 'The chief')",
    ]
    run_as(roles["reviewer"], review)
    for role, url in roles.items():
        with psycopg.connect(url, autocommit=True) as connection:
            for relation in set(relations) - private:
                connection.execute(f"SELECT * FROM {relation} LIMIT 1")
            for statement in [*forbidden, review] if role == "reader" else forbidden:
                with pytest.raises(psycopg.errors.InsufficientPrivilege):
                    connection.execute(statement)
    assert season.ok("db", "url", "--role", "reader").strip() == roles["reader"]


def test_a_reviewer_signs_only_the_accounts_own_name(season, roles):
    review = f"SELECT review({active(season)[0]}, 'confirm', reviewer => 'The chief')"
    run_as(roles["reviewer"], review)
    run_as(season.ok("db", "url", "--role", "reviewer", "--name", "Sam").strip(), review)
    season.rows(review)
    shared, personal, owner = season.column("SELECT reviewer FROM verdicts ORDER BY verdict_id")
    assert (shared, personal[-13:], owner) == (f"{season.name}_reviewer", "_reviewer_sam", "The chief")


def test_no_password_is_in_the_database(season, roles):
    dump = subprocess.check_output([programs() / "pg_dump", season.url], text=True)
    assert "Simulated" in dump
    assert [url for url in roles.values() if psycopg.conninfo.conninfo_to_dict(url)["password"] in dump] == []


def test_no_password_is_ever_reset(db, roles, season, tmp_path, monkeypatch):
    db.rows(f"CREATE ROLE {db.name}_reader LOGIN PASSWORD 'theirs'")
    ours = db.ok("db", "url", "--role", "reader").strip()
    assert run_as(ours, "SELECT count(*) FROM fires") == [(0,)]
    theirs = psycopg.conninfo.make_conninfo(db.url, user=f"{db.name}_reader", password="theirs")
    assert run_as(theirs, "SELECT has_schema_privilege('firesift', 'usage')") == [(False,)]

    monkeypatch.setenv("FIRESIFT_HOME", str(tmp_path / "a colleague's home"))
    for url in (season.ok("db", "url", "--role", "reader").strip(), roles["reader"]):
        assert run_as(url, "SELECT count(*) FROM review_queue") == [(1,)]


def test_after_a_restore_the_reader_still_cannot_review_and_a_demo_still_says_so(season, roles, new_world):
    season.ok("db", "backup", path := season.path(".dump"))
    with new_world() as restored:
        restored.ok("db", "restore", path)
        reader = restored.ok("db", "url", "--role", "reader").strip()
        assert run_as(reader, "SELECT count(*) FROM firesift.review_queue") == [(1,)]
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            run_as(reader, "SELECT firesift.review(1, 'confirm')")
        assert "simulated data" in restored.ok("queue", "--format", "html")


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
