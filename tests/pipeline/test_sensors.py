"""One fire is one entry, whichever sensors see it."""

import json
import random
from itertools import product

import pandas as pd
import pytest
from heat import START, active, front, goes_pixel, incident, listed, report, scans, see
from served import feed, scan
from world import km, perimeter, pixel, square_km

from firesift.pipeline.demo import season as simulate

RESULTS = """SELECT s.acquired_at, s.satellite, s.latitude, s.longitude, s.priority, s.tier, s.likely_source,
        c.first_seen, c.detections, c.pixels, c.latitude, c.seen_by, c.status, c.tier, c.reasons, ST_AsText(c.geom)
    FROM scored_pixels AS s JOIN clusters AS c USING (cluster_id)
    WHERE s.acquired_at > '2025-01-01' ORDER BY 1, 2, 3, 4"""


@pytest.fixture(scope="module")
def with_goes(new_world, season_template):
    with new_world(season_template.name) as world:
        simulate.write_season(world.folder, seed=1, scale=0.3, goes=True)
        world.ok("load", world.folder / "simulated_goes_2024.csv")
        assert "For GOES it learnt from" in world.ok("train", "--until", "2024-09-30")
        world.ok("score")
        yield world.name


@pytest.fixture
def sky(new_world, with_goes):
    """The simulated season, with a model that has learnt from GOES too."""
    with new_world(with_goes) as world:
        yield world


def test_goes_opens_an_entry_and_viirs_sharpens_it_without_changing_its_id_or_verdict(sky):
    see(sky, *scans(4, minutes=-90, east=2))
    (entry,) = listed(sky)
    assert (entry["status"], entry["seen_by"], entry["position_m"]) == ("new", "GOES-18, GOES-19", "3000")
    sky.ok("review", entry["cluster_id"], "confirm")

    see(sky, *front(3))
    assert active(sky, "cluster_id, status, seen_by, position_m, pixels, detections") == [
        (int(entry["cluster_id"]), "confirmed", "GOES-18, GOES-19, SNPP", 375, 3, 11)
    ]
    assert active(sky, "(latitude, longitude) IN (SELECT latitude, longitude FROM detections)") == [True]
    heat = sky.rows(f"SELECT sum(frp) FROM cluster_heat WHERE cluster_id = {entry['cluster_id']} GROUP BY acquired_at")
    assert sorted(heat) == [(750,), *[(800,)] * 4]
    assert sky.value("SELECT count(*) FROM scored_detections WHERE acquired_at > '2025-01-01'") == 3
    assert sky.value("SELECT count(*) FROM goes_training_set_at('infinity') WHERE NOT is_validated") == 8


def test_a_detection_ranks_higher_once_goes_turns_out_to_have_seen_its_heat_and_lower_if_not(sky):
    sky.rows("""UPDATE models SET settings = settings || '{"goes_scale": [1, 2, -1]}'""")
    query = "SELECT priority FROM scored_detections WHERE acquired_at > '2025-01-01' ORDER BY longitude"
    see(sky, *front(1, frp=2), *front(1, east=100, frp=2))
    before = sky.column(query)
    see(sky, *scans(1, minutes=-120), *scans(1, minutes=5, east=100))
    seen, missed = sky.column(query)
    assert (seen > before[0], missed < before[1]) == (True, True)


def test_a_new_scan_is_announced_by_watch(sky, services):
    now = pd.Timestamp.now("UTC").floor("5min")
    fire = {"latitude": 43, "longitude": -116.5, "frp": 1500}
    feed(services)
    for satellite, ago in product((18, 19), (19, 14, 9)):
        scan(services, satellite, now - pd.Timedelta(minutes=ago), [fire])
    sky.rows("UPDATE settings SET value = 1e-9 WHERE name = 'alert_priority'")
    sky.ok("watch", "--once", "--webhook", f"{services.url}/hook")
    (post,) = services.requests("hook")
    assert json.loads(post["body"])["text"].startswith("Possible wildfire within 3 km of 4")


def test_a_dismissal_holds_when_the_other_sensor_sees_the_same_heat(sky):
    see(sky, *scans(2, minutes=-60, east=2), *front(1, east=100))
    for cluster_id in active(sky):
        sky.ok("review", cluster_id, "dismiss", "--reason", "agricultural")
    see(sky, *front(1), *scans(1, minutes=30, east=101.5))
    assert active(sky, "status") == ["dismissed", "dismissed"]


def test_a_verdict_outlasts_unloading_and_a_later_terrain_correction(sky):
    sky.ok("load", path := sky.csv(scans(3)))
    sky.ok("score")
    sky.ok("review", *active(sky), "confirm")
    sky.ok("unload", path)
    sky.ok("score")
    assert sky.value("SELECT count(*) FROM clusters WHERE last_seen > '2025-01-01'") == 0
    sky.ok("load", path)
    sky.ok("score")
    (before,) = active(sky, "cluster_id, status, latitude")
    sky.ok("load", sky.raster("elevation.tif", [[900.0] * 4] * 4))
    sky.ok("score")
    (after,) = active(sky, "cluster_id, status, latitude")
    assert after[:2] == before[:2] == (before[0], "confirmed")
    assert after[2] < before[2]


def test_goes_heat_takes_the_name_of_a_fire_that_began_with_it_and_not_of_an_earlier_small_one(sky):
    report(sky, incident("Ridge", east=2.5), incident("Roadside", east=103.5, discovered=-2))
    see(sky, *scans(4), *scans(4, east=100))
    assert active(sky, "status, nearest_fire") == [("known", "Ridge"), ("new", "Roadside")]


def test_a_model_that_has_not_learnt_from_goes_leaves_it_out_and_says_so(sky):
    see(sky, *scans(2))
    sky.ok("unload", sky.value("SELECT min(load_id) FROM loads WHERE source LIKE '%simulated_goes%'"))
    assert "GOES was not learnt" in sky.ok("train", "--until", "2024-08-15", "--force")
    assert "has not learnt from GOES" in sky.run("score").stderr
    assert sky.column("SELECT DISTINCT sensor FROM scored_pixels") == ["VIIRS"]
    assert sky.column("SELECT DISTINCT seen_by FROM clusters") == ["SNPP"]


def test_scores_tiers_and_clusters_of_every_sensor_do_not_depend_on_the_order_of_loading(sky, new_world, with_goes):
    luck = random.Random(0)

    def somewhere():
        return km(luck.uniform(0, 60) + 300 * luck.randrange(2), luck.uniform(0, 30))

    def sometime():
        return START + pd.Timedelta(minutes=1 + 360 * luck.randrange(12))

    rows = [goes_pixel(somewhere(), sometime(), luck.choice(["G18", "G19"])) for _ in range(45)]
    rows += [pixel(somewhere(), sometime(), frp=luck.uniform(200, 300), satellite=name) for name in ["N", "N20"] * 25]
    fire = perimeter("Ridge", square_km(20, km(15, 15)), "2025-12-29", year=2025)
    luck.shuffle(rows)
    for start in range(3):
        see(sky, *rows[start::3])
    sky.add_perimeters(fire, covers=None)
    sky.ok("score")
    with new_world(with_goes) as at_once:
        at_once.add_perimeters(fire, covers=None)
        see(at_once, *rows)
        for in_pieces, whole in zip(sky.rows(RESULTS), at_once.rows(RESULTS), strict=True):
            assert in_pieces == whole
    rationed = "SELECT DISTINCT tier FROM predictions WHERE is_rationed AND acquired_at > '2025-01-01' ORDER BY 1"
    assert sky.column(rationed) == ["low", "review"]


def test_the_fronts_of_one_mapped_fire_are_one_entry_until_its_outline_is_taken_back(season):
    see(season, *front(4, east=-8), *front(4, day=1, east=6), *front(4, east=14))
    first, _, other = active(season)
    season.ok("load", path := season.geojson(perimeter("Park", square_km(20), "2025-12-28", year=2025)))
    season.ok("score")
    assert active(season, "cluster_id, detections, is_nearest_fire") == [(first, 8, True), (other, 4, False)]
    season.ok("unload", path)
    season.ok("score")
    assert active(season, "detections") == [4, 4, 4]
