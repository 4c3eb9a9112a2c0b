"""One real PostGIS for the whole run. Each test gets a database cloned from a template."""

import os
import uuid
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, settings
from world import World

from firesift.pipeline import simulate
from firesift.pipeline.database import schema
from firesift.pipeline.database.connection import connect, drop_database, with_database
from firesift.pipeline.database.embedded import Server

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_data(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIRESIFT_HOME", str(home))
        patch.delenv("FIRESIFT_DATABASE_URL", raising=False)
        yield
    Server(home).stop()


@pytest.fixture(scope="session")
def server_url(away_from_the_users_data):
    """FIRESIFT_TEST_URL names another server: a role that may create databases, with PostGIS in template1."""
    from firesift.pipeline.database.embedded import default_home

    return os.environ.get("FIRESIFT_TEST_URL") or Server(default_home()).start()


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
