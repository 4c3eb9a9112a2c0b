"""Machines as people have them: short of memory or libraries, behind a proxy, with an old terminal."""

import os
import pty
import socket
import socketserver
import subprocess
import sys
import threading
from contextlib import suppress

import pyarrow as pa
import pytest
from served import feed
from world import FIRESIFT, pixel

from firesift.models.baselines import learners
from firesift.pipeline.load.formats import files
from firesift.pipeline.studies.detection.plan import EXPERIMENTS

NAME = "Cañón 火"


def command(world, *arguments, stdout=subprocess.PIPE, start=FIRESIFT, **variables):
    words = [*start, "--database-url", world.url, *map(str, arguments)]
    return subprocess.run(words, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | variables)


def on_a_terminal(world, *arguments, **variables):
    reading, writing = pty.openpty()
    done = command(world, *arguments, stdout=writing, **variables)
    os.close(writing)
    assert done.returncode == 0, done.stderr
    with os.fdopen(reading, "rb", buffering=0) as terminal:
        return terminal.read(4096)


def test_a_terminal_that_is_not_utf_8_shows_what_it_can_and_a_pipe_gets_all(db):
    db.ok("load", db.csv([{"name": NAME, "discovered_at": "2024-07-25", "x": -106, "y": 35}]))
    query = ["sql", "SELECT name FROM fires"]
    assert "Cañón ?" in on_a_terminal(db, *query, PYTHONIOENCODING="latin-1").decode("latin-1")
    assert NAME in command(db, *query, PYTHONIOENCODING="ascii").stdout.decode()


def test_control_codes_in_a_name_never_reach_the_terminal(db):
    name = "A\x1b]0;title\x07\x9b2J"
    said = db.ok("load", db.csv([{"name": name, f"acres{name}": 1, "discovered_at": "2024-07-25", "x": -106, "y": 35}]))
    assert db.column("SELECT name FROM fires") == [name]
    for printed in (
        said,
        db.ok("sql", "SELECT name FROM fires"),
        on_a_terminal(db, "classify", db.csv([pixel(note=name)])).decode(),
    ):
        assert "A ]0;title  2J" in printed


@pytest.mark.parametrize("error", [MemoryError(), pa.ArrowMemoryError("malloc of size 9 failed")])
def test_running_out_of_memory_is_said_and_blames_no_file(db, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(files, "read_delimited", fail)
    assert db.error("load", db.csv([pixel()])).startswith("Error: The machine ran out of memory")


@pytest.mark.parametrize(
    ("failure", "remedy"),
    [
        ("libgomp.so.1: cannot open shared object file: No such file or directory", "apt-get install libgomp1"),
        ("dlopen(lib_lightgbm.dylib): Library not loaded: @rpath/libomp.dylib", "brew install libomp"),
    ],
)
def test_a_missing_library_is_named_with_its_remedy(db, failure, remedy):
    (db.folder / "lightgbm.py").write_text(f"raise OSError({failure!r})")
    for done in (
        command(db, "score", PYTHONPATH=str(db.folder)),
        command(db, start=[sys.executable, "-m", "firesift.pipeline.system"], PYTHONPATH=str(db.folder)),
    ):
        assert done.returncode == 1
        assert remedy in done.stderr.decode()
        assert len(done.stderr.splitlines()) == 1


def test_a_study_without_xgboost_skips_its_rows_and_says_so(season, monkeypatch):
    monkeypatch.setattr(learners, "find_spec", lambda _: None)
    monkeypatch.setattr("firesift.pipeline.studies.detection.runner._chosen", two_paired_tests)
    assert "pip install '.[xgboost]'" in season.ok("study", "--resamples", 20)
    assert season.column("SELECT DISTINCT setting FROM metrics WHERE experiment = 'paired_tests'") == [
        "against gcc_coordinates"
    ]


def two_paired_tests(*_):
    return [("paired_tests", trial) for trial in EXPERIMENTS["paired_tests"][1:3]]


class Socks5(socketserver.BaseRequestHandler):
    """Relays to this machine's own ports only."""

    def handle(self):
        self.request.recv(257)
        self.request.sendall(b"\5\0")
        port = int.from_bytes(self.request.recv(262)[-2:])
        self.server.ports.add(port)
        with socket.create_connection(("127.0.0.1", port)) as service:
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            threading.Thread(target=relay, args=(service, self.request), daemon=True).start()
            relay(self.request, service)


def relay(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def test_fetch_goes_through_a_socks_proxy_or_says_why_not(db, services):
    def fetch(proxy):
        others = {f"{name}_proxy": "" for name in ("http", "https", "no")}
        return command(db, "fetch", "--only", "feeds", all_proxy=proxy, **others)

    feed(services, N=[pixel(on="2025-07-25 20:00")])
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks5) as proxy:
        proxy.ports, proxy.daemon_threads, address = set(), True, f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        refused, done = fetch(f"socks4://{address}"), fetch(f"socks5://{address}")
        proxy.shutdown()
    assert b"socks5://" in refused.stderr
    assert b"Traceback" not in refused.stderr
    assert done.returncode == 0, done.stderr
    assert proxy.ports == {int(services.url.rsplit(":", 1)[1])}
    assert db.value("SELECT count(*) FROM detections") == 1
