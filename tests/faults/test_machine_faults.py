"""Kills, a full disk and rivals: nothing committed is lost, nothing partial shows, and a second run finishes."""

import resource
import shutil
import stat
import subprocess
import time
import zipfile
from contextlib import closing, contextmanager

import pytest
from heat import goes_pixel
from world import FIRESIFT, World, crash, km, pixel, postgres

from firesift.models.bundle.archive import SHIPPED
from firesift.pipeline.database import schema
from firesift.pipeline.database.connection import connect, scalar

# Each job, and a table that it writes when most of its work is done.
JOBS = {
    "load": "daily_spans",
    "layers": "towns",
    "unload": "store_state",
    "train": "forecast_models",
    "import": "forecast_models",
    "score": "queue_state",
    "upgrade": "schema_state",
}
RESULTS = """SELECT d.acquired_at, d.latitude, d.longitude, is_wildfire, dens_24h, s.probability, p_large, pixels
    FROM detections AS d JOIN labels USING (detection_id) JOIN density USING (detection_id)
    LEFT JOIN scored_detections AS s USING (detection_id) LEFT JOIN detection_forecasts USING (detection_id)
    LEFT JOIN cluster_members USING (detection_id) LEFT JOIN cluster_store USING (cluster_id) ORDER BY 1, 2, 3"""


def late_pass(world, east=0):
    return world.csv([pixel(km(east + n / 3), "2024-12-20 20:00") for n in range(9)])


def several_kinds(world):
    place = {"latitude": 43, "longitude": -116.5}
    layers = {
        "goes": [goes_pixel(km(), "2024-12-20 20:01")],
        "incidents": [place | {"name": "Ash", "discovered_at": "2024-12-20"}],
        "rain": [place | {"date": "2024-12-20", "rain_mm": 3}],
        "towns": [place | {"town": "Kuna"}],
    }
    with zipfile.ZipFile(path := world.path(".zip"), "w") as archive:
        for name, rows in layers.items():
            archive.write(world.csv(rows), f"{name}.csv")
    return path


def started(world, *arguments):
    command = [*FIRESIFT, "--database-url", world.url, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def contents(world):
    """A checksum of every table."""
    tables = world.column("SELECT tablename FROM pg_tables WHERE schemaname = 'firesift'")
    return {
        name: world.value(f"SELECT md5(string_agg(t::text, '' ORDER BY t::text)) FROM {name} AS t") for name in tables
    }


@pytest.fixture(scope="module")
def backup(season_template, tmp_path_factory):
    season_template.ok("db", "backup", path := tmp_path_factory.mktemp("backup") / "season.dump")
    return path


@pytest.fixture
def own(server, tmp_path):
    return World(server.start(), "firesift", tmp_path)


def prepared(world, job, backup):
    """The job's arguments, in a database that is ready for it."""
    if job == "upgrade":
        world.rows("CREATE EXTENSION IF NOT EXISTS postgis SCHEMA public")
        schema.upgrade(world.url, "0001")
        world.rows("INSERT INTO states (name, geom) VALUES ('Kept', ST_Multi(ST_MakeEnvelope(0, 0, 1, 1, 4326)))")
        return ["db", "upgrade"]
    world.ok("db", "restore", backup)
    if job == "layers":
        return ["load", several_kinds(world)]
    if job == "unload":
        world.ok("load", path := late_pass(world))
        return ["unload", path]
    if job == "import":
        return ["model", "import", SHIPPED, "--use"]
    if job == "score":
        world.ok("load", late_pass(world))
        world.refresh()
    return ["load", late_pass(world)] if job == "load" else [job]


@contextmanager
def held_up(world, table, *arguments):
    """A command that has got as far as writing that table."""
    with closing(connect(world.url)) as holder, closing(connect(world.url)) as watcher:
        holder.execute(f"BEGIN; LOCK {table} IN SHARE MODE")
        with started(world, *arguments) as command:
            while not scalar(watcher, "SELECT true FROM pg_locks WHERE NOT granted"):
                assert command.poll() is None, command.stderr.read()
                time.sleep(0.05)
            try:
                yield command
            finally:
                command.kill()


@pytest.mark.parametrize("job", JOBS)
def test_killing_the_command_and_then_the_database(server, own, new_world, backup, job):
    arguments = prepared(own, job, backup)
    before = contents(own)
    with held_up(own, JOBS[job], *arguments) as command:
        assert contents(own) == before
        command.kill()
    assert contents(own) == before

    with held_up(own, JOBS[job], *arguments) as command:
        crash(postgres(server))
        assert command.wait() == 1
        said = command.stderr.read()
    assert said.splitlines()[-1].startswith("Error: ")
    assert "Traceback" not in said
    server.start()
    assert contents(own) == before

    own.ok(*arguments)
    with new_world("template1") as undisturbed:
        undisturbed.ok(*prepared(undisturbed, job, backup))
        for query in (RESULTS, "SELECT boosters FROM models ORDER BY model_id", "SELECT name FROM states"):
            assert own.rows(query) == undisturbed.rows(query)


def test_killing_classify_stores_nothing_and_writes_nothing(season):
    arguments, before = ["classify", late_pass(season), "-o", season.folder / "scored.csv"], contents(season)
    with held_up(season, "predictions", *arguments) as command:
        command.kill()
    assert contents(season) == before
    assert not list(season.folder.glob("*scored*"))
    season.ok(*arguments)
    assert contents(season) == before


def files_up_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.skipif(not shutil.which("prlimit"), reason="prlimit is not on PATH")
@pytest.mark.parametrize("job", JOBS)
def test_a_database_that_cannot_write(server, own, backup, job):
    """A limit on the size of its files stands in for a full disk, which only root could make."""
    arguments = prepared(own, job, backup)
    before = contents(own)
    family = postgres(server)
    account = {"user": family[0].uids().real, "group": family[0].gids().real}
    for process in family:
        subprocess.run(["prlimit", f"--pid={process.pid}", "--fsize=250000"], **account)
    assert "run the command again" in own.error(*arguments)
    crash(postgres(server) if (server.data / "postmaster.pid").exists() else [])
    server.start()
    assert contents(own) == before
    own.ok(*arguments)
    assert contents(own) != before


@pytest.mark.parametrize(
    "command",
    [
        "report -o kept.html",
        "db backup kept",
        "model export -o kept.zip",
        "queue -o kept.html",
        "classify VIIRS -o kept.csv",
        *(f"export pixels -o kept.{ending}" for ending in ("csv", "xlsx", "geojson", "gpkg", "parquet", "kml")),
    ],
)
def test_a_full_disk_leaves_the_last_file_whole(season, season_template, command):
    *words, name = command.replace("VIIRS", str(season_template.folder / "simulated_viirs_2024.csv")).split()
    (path := season.folder / name).write_text("yesterday's")
    done = subprocess.run(
        [*FIRESIFT, "--database-url", season.url, *words, path],
        preexec_fn=files_up_to(50_000),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: ")
    assert "Traceback" not in done.stderr
    assert [each.read_text() for each in season.folder.iterdir()] == ["yesterday's"]


def test_two_loads_and_a_score_at_once_equal_one_after_another(season, new_world, season_template):
    first, second = late_pass(season), late_pass(season, east=2)
    season.add(pixel(on="2024-12-19 20:00"))
    with connect(season.url) as gate:
        gate.execute("BEGIN; SELECT take_lock('records'), take_lock('stream')")
        commands = [started(season, *each) for each in (["load", first], ["score"], ["load", second])]
        while scalar(gate, "SELECT count(*) FROM pg_locks WHERE NOT granted") < 3:
            assert all(command.poll() is None for command in commands)
            time.sleep(0.05)
    for command in commands:
        _, said = command.communicate()
        assert command.returncode == 0, said
    season.ok("score")
    with new_world(season_template.name) as in_turn:
        in_turn.add(pixel(on="2024-12-19 20:00"))
        in_turn.ok("load", first, second)
        in_turn.ok("score")
        assert season.rows(RESULTS) == in_turn.rows(RESULTS)


def firesift(*arguments):
    return subprocess.run([*FIRESIFT, *map(str, arguments)], capture_output=True, text=True)


def test_a_backup_brings_back_everything_and_never_overwrites(server, own, backup, new_world):
    own.ok("db", "restore", backup)
    own.ok("review", 1, "confirm", "--note", "Seen from the air")
    own.rows("CREATE VIEW public.mine AS SELECT note FROM firesift.verdicts")
    reader = own.ok("db", "url", "--role", "reader").strip()
    before, file = contents(own), own.folder / "all.dump"
    assert firesift("db", "backup", file).returncode == 0
    assert not file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)

    own.ok("review", 2, "confirm")
    later = contents(own)
    assert "already holds data" in own.error("db", "restore", file)
    for damaged in (own.text(file.read_bytes()[:-5000]), own.text("not a dump")):
        assert "Nothing was changed" in firesift("db", "restore", damaged, "--replace").stderr
    assert contents(own) == later

    assert "1 verdicts" in firesift("db", "restore", file, "--replace").stdout
    assert contents(own) == before
    with connect(reader) as connection:
        assert scalar(connection, "SELECT note FROM verdicts") == own.value("SELECT * FROM mine") == "Seen from the air"
    assert len(own.column("SELECT datname FROM pg_database WHERE datname LIKE 'firesift_until_%'")) == 1
    # Ids go on where they left off.
    own.ok("review", 2, "confirm")
    own.ok("load", late_pass(own))
    own.ok("score")
