"""The source's latest version of a record wins, and a wrong record does no harm."""

from itertools import permutations

import pytest
from world import feature, km, perimeter, pixel, square_km


def record(kind="WF", modified=None, east=0, **columns):
    x, y = km(east)
    facts = {"UniqueFireIdentifier": "2024-TEST-1", "IncidentTypeCategory": kind, "FireDiscoveryDateTime": "2024-07-25"}
    return facts | {"ModifiedOnDateTime_dt": modified, "x": x, "y": y} | columns


def labels(db):
    return db.each("is_wildfire", "labels")


@pytest.fixture
def covered(db):
    db.add_perimeters(perimeter("Far", square_km(1, km(200))))
    db.add(pixel(), pixel(km(30)))
    return db


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        (record("RX"), record("WF"), [True, False]),
        (record("WF"), record("RX"), [False, False]),
        (record("WF"), record("FA", x=None, y=None), [False, False]),
        (record(), record(east=30), [False, True]),
        (record(FireDiscoveryDateTime="2024-03-01"), record(), [True, False]),
        (record(IncidentSize=1e6), record(IncidentSize=1), [True, False]),
    ],
    ids=["refiled as a wildfire", "refiled as a burn", "false alarm", "moved", "dated later", "made smaller"],
)
def test_the_latest_version_wins_in_any_order(covered, order, earlier, later, expected):
    versions = [row | {"ModifiedOnDateTime_dt": day} for row, day in ((earlier, "2024-07-26"), (later, "2024-07-27"))]
    for version in versions[::order]:
        covered.ok("load", covered.csv([version]))
    assert labels(covered) == expected


def test_a_blank_keeps_a_name_and_takes_back_a_containment(new_world):
    versions = [
        record(modified="2024-07-26", IncidentName="Park", ContainmentDateTime="2024-07-26"),
        record(modified="2024-07-27", IncidentName=None, ContainmentDateTime=None),
        record(modified="2024-07-28", IncidentSize=5),
    ]
    for order in list(permutations(versions))[::2]:
        with new_world() as db:
            db.ok("load", *(db.csv([version]) for version in order))
            assert db.rows("SELECT name, contained_at, acres FROM fires") == [("Park", None, 5)]


def test_without_times_the_later_load_wins_and_an_old_file_reverts_nothing(covered):
    wrong, right = (covered.geojson(perimeter("Pine", square_km(4), day)) for day in ("2023-07-24", "2024-07-24"))
    for path, expected in (
        (wrong, False),
        (right, True),
        (wrong, True),
        (covered.text(wrong.read_text(), ".json"), True),
    ):
        covered.ok("load", path)
        assert labels(covered)[0] is expected
    covered.ok("load", covered.geojson(perimeter("Pine", square_km(4, km(30)), "2024-07-24")))
    assert labels(covered) == [False, True]


def test_files_of_one_command_count_in_the_order_given(db):
    slow = db.csv([record("WF", UniqueFireIdentifier=f"2024-TEST-{n}") for n in range(1, 3000)])
    db.ok("load", slow, db.csv([record("RX")]))
    assert db.column("SELECT fire_id FROM fires WHERE is_prescribed") == ["2024-TEST-1"]


def test_a_version_that_is_out_of_date_is_counted(db):
    db.ok("load", db.csv([record(modified="2024-07-27")]))
    assert "1 outdated" in db.ok("load", db.csv([record("RX", modified="2024-07-26")]))
    assert "1 withdrawn" in db.ok("load", db.csv([record("FA", modified="2024-07-28")]))
    assert db.rows("SELECT FROM fires UNION ALL SELECT FROM incidents") == []


def test_an_outline_wildly_at_odds_with_its_size_hides_nothing(covered):
    tiny = perimeter("Tiny", square_km(300, km(90)), "2024-07-24", attr_IncidentSize=12, poly_GISAcres=2e7)
    assert "1 oversized" in covered.add_perimeters(tiny)
    assert labels(covered) == [False, False]
    # If it is the size that was wrong, the outline counts after all.
    covered.add_incident("Tiny", km(90), acres=2e7)
    assert labels(covered) == [True, True]


def test_an_outline_that_has_collapsed_to_a_line_is_kept_as_a_point(covered):
    line = {"type": "Polygon", "coordinates": [[km(0), km(0.1), km(0.1), km(0)]]}
    said = covered.add_perimeters(perimeter("Line", line, "2024-07-25"), perimeter("Park", square_km(2, km(30))))
    assert "2 added" in said
    assert "1 kept as points" in said
    assert covered.each("fire_id", "labels") == ["2024-TEST-Line", "2024-TEST-Park"]


def test_a_shell_that_is_a_single_point_loses_neither_its_fire_nor_its_other_rings(covered):
    speck, (ring,) = [km(30)] * 4, square_km(2, km(30))["coordinates"]
    shapes = {"Speck": [[km(0)] * 4], "Park": [speck, ring]}
    said = covered.add_perimeters(
        *(perimeter(name, {"type": "Polygon", "coordinates": rings}, "2024-07-25") for name, rings in shapes.items())
    )
    assert "1 kept as points" in said
    assert covered.each("fire_id", "labels") == ["2024-TEST-Speck", "2024-TEST-Park"]
    assert covered.value("SELECT ST_Area(to_albers(geom)) FROM perimeters WHERE name = 'Park'") == pytest.approx(
        4e6, rel=0.02
    )


def test_a_listed_burn_explains_heat_that_an_unmapped_wildfire_left_in_doubt(covered):
    covered.add_incident("Small", km(3), acres=1000, discovered="2024-05-01")
    assert labels(covered) == [None, False]
    covered.ok("load", covered.csv([record("RX")]))
    assert covered.each("is_wildfire, is_prescribed", "labels") == [(False, True), (False, False)]


def test_outside_coverage_wildfires_are_labelled_and_neither_learnt_nor_judged(season):
    season.ok("load", season.geojson(feature(square_km(9), FIRE_NAME="Late", YEAR_=2025)))
    season.add(*(pixel(km(east), "2025-07-25 20:00") for east in (0, 1, 50)))
    season.ok("score")
    assert season.each("is_wildfire, is_covered", "labels")[-3:] == [(True, False), (True, False), (None, False)]
    assert season.value("SELECT max(first_day) < '2025-01-01' FROM monthly_quality")
    season.ok("train", "--features", "paper")
    assert season.value("SELECT max(data_until) < '2025-01-01' FROM runs")
    assert "lack them" in season.error("study", "--year", 2025)
