"""One real PostGIS for the whole run. Each test gets a database cloned from a template."""

import os
import shutil
import uuid
from contextlib import contextmanager

import pytest
from app import browsing
from hypothesis import HealthCheck, settings
from services import running
from world import World

from firesift.models.detection import boosting
from firesift.models.forecast import trees as forecast
from firesift.pipeline.database import schema
from firesift.pipeline.database.connection import connect, drop_database, with_database
from firesift.pipeline.database.embedded import Server
from firesift.pipeline.demo import season as simulate
from firesift.pipeline.home import default_home
from firesift.pipeline.sources import web
from firesift.pipeline.training import tensorflow

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def pytest_configure():
    """Some test modules import Keras, which must start with the kernels that the commands and their workers use."""
    tensorflow.require()


def pytest_collection_modifyitems(items):
    for item in items:
        if {"server_url", "server"} & set(item.fixturenames):
            item.add_marker("server")


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_data(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIRESIFT_HOME", str(home))
        patch.delenv("FIRESIFT_DATABASE_URL", raising=False)
        for name in ("FIRMS_MAP_KEY", "FIRESIFT_WEBHOOK", "FIRESIFT_TOKEN", "FIRESIFT_PUBLIC_URL"):
            patch.delenv(name, raising=False)
        # No test can reach a real service: an address without a scheme fails before any connection. This is never
        # undone, because a watch's thread can outlive its test.
        os.environ.update({f"FIRESIFT_{service}_URL": "nowhere" for service in web.ADDRESSES})
        patch.setattr(web, "PAUSE_SECONDS", 0)
        patch.setattr(web, "QUOTA_PAUSE_SECONDS", 0)
        yield
    Server(home).stop()


@pytest.fixture(scope="session", autouse=True)
def few_trees():
    """A simulated season needs no more, and every train and score is quicker. Commands in other processes have all."""
    for trees in (forecast.SETTINGS, *(each for role, each in boosting.SETTINGS.items() if role != "paper")):
        trees["num_iterations"] //= 4
        trees["learning_rate"] *= 4


@pytest.fixture(scope="session")
def server_url(away_from_the_users_data):
    """FIRESIFT_TEST_URL names another server: a role that may create databases, with PostGIS in template1."""
    if given := os.environ.get("FIRESIFT_TEST_URL"):
        return given
    with connect(url := Server(default_home()).start()) as admin:
        # This server is thrown away. The tests of crashes start their own.
        for setting in ("fsync", "full_page_writes", "synchronous_commit"):
            admin.execute(f"ALTER SYSTEM SET {setting} = off")
        admin.execute("SELECT pg_reload_conf()")
    return url


@pytest.fixture(scope="session")
def new_world(server_url, tmp_path_factory):
    @contextmanager
    def clone(template):
        name = f"firesift_test_{uuid.uuid4().hex}"
        with connect(server_url) as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            # Nothing may depend on the server's time zone or search path.
            admin.execute(f"ALTER DATABASE {name} SET timezone = 'Pacific/Auckland'")
            try:
                yield World(with_database(server_url, name), name, tmp_path_factory.mktemp("files"))
            finally:
                drop_database(admin, name)

    with clone("template1") as migrated:
        schema.ensure_current(migrated.url)
        yield lambda template=migrated.name: clone(template)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """An embedded server that is the test's own, and not yet started."""
    monkeypatch.setenv("FIRESIFT_HOME", str(tmp_path / "my home"))
    server = Server(tmp_path / "my home")
    yield server
    server.stop()


@pytest.fixture
def db(new_world):
    with new_world() as world:
        yield world


@pytest.fixture(scope="session")
def season_template(new_world):
    with new_world() as world:
        simulate.write_season(world.folder, seed=1, scale=0.3)
        world.ok("run", world.folder, "--until", "2024-09-30", "--output", world.folder / "report.html")
        yield world


@pytest.fixture
def season(new_world, season_template):
    """A simulated season: loaded, trained until the end of September, and scored."""
    with new_world(season_template.name) as world:
        yield world


@pytest.fixture
def services(server_url, tmp_path, monkeypatch):
    monkeypatch.setenv("FIRESIFT_HOME", str(tmp_path / "home"))
    (tmp_path / "served").mkdir()
    with running(tmp_path / "served") as served:
        for name, address in served.settings().items():
            monkeypatch.setenv(name, address)
        yield served


@pytest.fixture
def open_page():
    with browsing() as opening:
        yield opening


@pytest.fixture
def page():
    """A page in a real browser with no network. Any console message, error or request for a resource fails the test."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    problems = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
        yield page
    assert [problem for problem in problems if not str(problem).startswith("data:")] == []
