"""One scene for the app's tests. Those that only read share a server, and the others get a copy."""

import pytest
from app import add_user, serving
from heat import front, incident, report, see
from world import HOSTILE, feature, km, square_km


@pytest.fixture(scope="session")
def scene_template(new_world, season_template):
    """From west to east: a large new fire by a town, two small ones close together, a recorded one, and one far off."""
    with new_world(season_template.name) as world:
        towns = [("Elder", km(-5), 900), (HOSTILE, km(150, 20), 50)]
        rows = [
            {"town": name, "state": "ID", "population": people, "longitude": x, "latitude": y}
            for name, (x, y), people in towns
        ]
        county = feature(square_km(160, km(40)), fips="16001", name="Ash County")
        state = feature(square_km(400), STATE_NAME="Idaho", STUSPS="ID")
        world.ok("load", world.csv(rows), world.geojson(county), world.geojson(state))
        report(world, incident("Cold Creek", east=100, discovered=-0.1, acres=150))
        see(world, *front(24), *front(2, east=50), *front(2, east=56), *front(3, east=100), *front(2, east=150))
        add_user(world, "sam", "Sam Reyes", "reviewer")
        add_user(world, "val", "Val Chen", "viewer")
        yield world


@pytest.fixture
def scene(new_world, scene_template):
    with new_world(scene_template.name) as world:
        yield world


@pytest.fixture
def app(scene):
    with serving(scene.url) as running:
        yield running


@pytest.fixture(scope="session")
def still_scene(new_world, scene_template):
    with new_world(scene_template.name) as world:
        yield world


@pytest.fixture(scope="session")
def still_app(still_scene):
    with serving(still_scene.url) as running:
        yield running
