"""Which fire a cluster is, what it is said to be, and where it stands in the list."""

import pandas as pd
import pytest
from heat import active, dispatched, front, incident, listed, report, see
from hypothesis import given
from hypothesis import strategies as st
from world import km, perimeter, pixel, square_km

from firesift.models.detection import triage


def fire(name, side_km, east, discovered, **more):
    return perimeter(name, square_km(side_km, km(east)), discovered, year=2025, **more)


def test_known_steady_fires_keep_out_of_the_way(season):
    fires = [fire("Steady", 3, 0, "2025-12-28", attr_POOLandownerCategory="BLM"), fire("Running", 3, 50, "2025-12-28")]
    fires += [fire("Recent", 3, 100, "2025-12-10"), fire("Undated", 3, 150, None)]
    fires += [fire("Contained", 3, 200, "2025-12-27", attr_ContainmentDateTime="2025-12-28")]
    season.add_perimeters(*fires, perimeter("Last year", square_km(3, km(250))), covers=None)
    see(season, *(row for east in (0, 100, 150, 200, 250) for row in front(2, east=east)), *front(24, east=50))
    assert active(season, "status, nearest_fire, land_owner") == [
        ("known", "Steady", "BLM"),
        ("running", "Running", None),
        ("rekindled", "Recent", None),
        ("rekindled", "Undated", None),
        ("rekindled", "Contained", None),
        ("new", None, None),
    ]
    assert (len(listed(season)), len(listed(season, "--all"))) == (5, 6)
    assert [int(row["cluster_id"]) for row in listed(season)] == season.column("SELECT cluster_id FROM review_queue")


def test_an_outbreak_that_touches_last_months_scar_stays_new_and_first(season):
    season.add_perimeters(fire("Old", 6, -6, "2025-11-25"), covers=None)
    see(season, *front(53, east=3, across=8), *front(1, east=100))
    see(season, *front(380, day=1, east=-3, across=20), *front(1, day=1, east=100))
    first = listed(season)[0]
    assert (first["status"], first["nearest_fire"], first["is_nearest_fire"]) == ("new", "Old", "f")
    assert first["nearest_fire_discovered_at"].startswith("2025-11-25")
    assert "mi from Old (Nov 25)" in " ".join(season.ok("queue", "--format", "table").split())


@pytest.mark.parametrize("names", ["AB", "BA"])
def test_of_two_neighbours_with_one_outline_the_order_of_loading_picks_neither(season, names):
    for name in names:
        season.add_perimeters(fire(name, 2, -8, "2025-11-25"), covers=None)
    see(season, *front(4))
    assert active(season, "nearest_fire") == ["A"]


def test_a_small_incident_of_months_ago_is_only_a_neighbour(season):
    report(season, incident("March", east=-0.5, discovered=-280, acres=0.1))
    see(season, *front(40))
    assert active(season, "status, nearest_fire, is_nearest_fire, needs_review") == [("new", "March", False, True)]


def test_a_fire_that_outruns_its_report_is_still_that_fire(season):
    see(season, *front(4), *front(2, east=100))
    report(season, incident("Park", discovered=-0.1, acres=0.1))
    assert active(season, "status") == ["known", "new"]
    for day in range(1, 9, 2):
        see(season, *front(24, day, north=1.5 * day - 1))
    assert active(season, "status, nearest_fire") == [("running", "Park")]


def test_a_flare_is_not_the_grass_fire_that_was_reported_beside_it(season):
    report(season, incident("Verge", east=0.3, discovered=-4))
    see(season, *(row for day in range(-12, 1, 2) for row in front(1, day)), *front(6, east=0.5))
    assert active(season, "status") == ["new"]


def test_a_cluster_takes_the_name_of_the_fire_that_holds_most_of_it(season):
    season.add_perimeters(fire("A small one", 1, 0, "2025-12-28"), fire("Large", 8, 6.5, "2025-12-28"), covers=None)
    see(season, *front(72, across=18))
    assert active(season, "nearest_fire, is_nearest_fire") == [("Large", True)]


def test_a_growing_fire_stands_above_every_small_cluster_whoever_knows_of_it(season):
    report(season, incident("Reported", east=0, discovered=-0.1))
    small = [row for east in (150, 200, 250) for row in front(4, east=east)]
    see(season, *(row for east in (0, 50, 100) for row in front(20, east=east)), *small)
    season.rows("UPDATE cluster_store SET priority = CASE WHEN pixels < 5 THEN 1 ELSE 0.1 END, probability = 0.5")
    season.ok("review", active(season)[1], "confirm")
    top, rest = listed(season)[:3], listed(season)[3:]
    assert sorted(row["status"] for row in top) == ["confirmed", "new", "running"]
    assert [row["pixels"] for row in rest] == ["4"] * 3


@pytest.fixture(scope="module")
def empty(new_world):
    with new_world() as world:
        yield world


@given(
    st.sampled_from(["new", "running", "known", "rekindled", "confirmed"]),
    st.floats(0, 1, width=16),
    st.integers(0, 900),
    st.just(0) | st.integers(0, 10**7),
)
def test_neither_growth_nor_people_lower_the_stake_or_lift_a_small_cluster(empty, status, chance, gain, people):
    stakes = empty.column(
        f"""SELECT stake('{status}', {chance}, {chance}, weighted_gain({gain} + grown, exposure, 20), exposure, 20, 0.5)
        FROM unnest('{{0, 1, 0}}'::int[], '{{0, 0, 500}}'::int[]) AS more (grown, settled),
            exposure({people} + settled, 'unknown', 1)"""
    )
    assert stakes[0] == min(stakes)
    assert (stakes[0] > 1) or gain < 20
    assert (stakes[0] <= 1) or gain >= 5


def test_a_cluster_shows_the_priority_that_was_validated(season):
    assert (
        season.rows(
            """SELECT FROM clusters AS c WHERE priority <> (
            SELECT max(priority) FROM cluster_members JOIN predictions USING (detection_id, acquired_at)
            WHERE cluster_id = c.cluster_id AND acquired_at > last_seen - interval '24 hours'
        )"""
        )
        == []
    )


def test_source_reasons_and_power_describe_the_whole_cluster(season):
    season.rows("""UPDATE models SET settings = settings || '{"calibration": [1, -30]}'""")
    see(season, *front(24, frp=200, across=12))
    ((source, reasons, power),) = active(season, "likely_source, reasons, peak_frp")
    assert (source, power) == ("unknown", 4800)
    assert reasons.startswith("24 hot squares in a day, 24 new; 4,800 MW; ")
    assert reasons.count("MW") == 1


def test_farmland_explains_a_small_burn_and_not_an_intense_one():
    rows = pd.DataFrame({"frp_3km_now": [5, 900], "cover": 2, "pixels_3km_now": 2, "pixels_12km_now": 2})
    rows[["crop_around", "site_heat_years", "site_night_share", "area_heat_years", "area_night_share"]] = 0
    assert triage.likely_source(rows, pd.Series([False, False])).tolist() == ["agricultural", "unknown"]


def test_a_listed_burn_is_named_until_it_outgrows_its_plan(season):
    report(season, incident("Unit 7", discovered=-1, acres=100, kind="RX"), incident("Spring", 50, -200, kind="RX"))
    see(season, *front(6), *front(6, east=50))
    assert active(season, "status, burn, likely_source = 'prescribed'") == [
        ("prescribed", "Unit 7", True),
        ("new", None, False),
    ]
    assert dispatched(season) == active(season)[1:]
    assert season.each("is_prescribed", "labels")[-12:] == [True] * 6 + [False] * 6
    see(season, *front(60, day=1))
    assert listed(season)[0]["status"] == "escaped"


def test_a_row_from_the_future_is_never_stored(db):
    tomorrow = pd.Timestamp.now("UTC") + pd.Timedelta(hours=5)
    assert "line 3" in (said := db.error("load", db.csv([pixel(), pixel(on=tomorrow)])))
    assert "future" in said
    assert db.value("SELECT count(*) FROM detections") == 0


def test_a_place_that_is_not_watched_is_never_all_clear(season):
    states = {"Alaska": (-150, 64), "Florida": (-82, 28)}
    features = [
        {"type": "Feature", "geometry": square_km(90, at), "properties": {"NAME": name, "STUSPS": name[:2]}}
        for name, at in states.items()
    ]
    season.ok("load", season.geojson(*features))
    assert "Alaska is outside" in season.error("queue", "--state", "Alaska")
    assert "outside" in season.error("queue", "--box", -9.5, 37, -6, 42)
    assert "outside" in season.error("severity", "dispatch", "--large", 1, "--state", "Alaska")
    assert "Florida lies outside the last month's data" in season.run("queue", "--state", "Florida").stderr
