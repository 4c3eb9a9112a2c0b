import pytest
from world import CENTRE, feature, km, perimeter, pixel, ring, square_km

MEXICO, CANADA, HAWAII = (-110.0, 30.0), (-116.5, 49.4), (-155.3, 19.4)


def labels(db, view="labels"):
    return db.each("is_wildfire", view)


def many_fires(year=2024, days=("01-10", "12-20")):
    """Enough, over southern Idaho, to stand for an agency's whole record."""
    return [
        perimeter(f"F{n}", square_km(1, km(n % 5 * 60 - 30, n // 5 * 40 - 70)), f"{year}-{days[n % 2]}", year=year)
        for n in range(25)
    ]


def test_the_buffer_is_a_kilometre_and_can_be_any_other(db):
    db.add_perimeters(perimeter("Park", square_km(4)))
    db.add(*(pixel(km(east)) for east in (0, 2.9, 3.1, 6)))
    assert labels(db) == [True, True, False, False]
    assert labels(db, "labels_at(500)") == [True, False, False, False]
    assert labels(db, "labels_at(5000)") == [True] * 4


def test_the_nearest_perimeter_gives_the_fire(db):
    db.add_perimeters(perimeter("West", square_km(2)), perimeter("East", square_km(2, km(3))))
    db.add(pixel(km(1.4)), pixel(km(1.6)))
    assert db.each("fire_id", "labels") == ["2024-TEST-West", "2024-TEST-East"]


def test_heat_before_a_fire_or_long_after_it_is_that_fire_only_under_the_papers_rule(db):
    db.add_perimeters(perimeter("Park", square_km(5), discovered="2024-07-24", out="2024-09-01"))
    db.add(
        *(pixel(on=day) for day in ["2024-07-21 20:00", "2024-07-22 09:00", "2024-09-30", "2024-10-02", "2025-07-25"])
    )
    assert labels(db) == [False, True, True, False, False]
    assert labels(db, "paper_labels") == [True, True, True, True, False]


def test_a_dated_fire_crosses_new_year_and_an_undated_one_does_not(db):
    db.add(pixel(on="2025-01-02"), pixel(km(20), on="2025-01-02"))
    db.add_perimeters(perimeter("Dated", square_km(2), "2024-12-30"), perimeter("Undated", square_km(2, km(20))))
    assert labels(db) == [True, False]


def test_a_prescribed_burn_is_no_wildfire_even_if_one_category_says_so(db):
    db.add_perimeters(
        perimeter("Burn", square_km(2), kind="RX", poly_FeatureCategory="Wildfire Daily Fire Perimeter"),
        perimeter("Other", square_km(2, km(20)), poly_FeatureCategory="Prescribed Fire"),
    )
    db.add(pixel(), pixel(km(20)), pixel(km(40)))
    assert db.each("is_wildfire, is_prescribed", "labels") == [(False, True), (False, True), (False, False)]


def test_a_fires_year_comes_from_its_best_source(db):
    late = {"poly_PolygonDateTime": "2025-03-01"}
    db.add_perimeters(
        feature(
            square_km(1), UniqueFireIdentifier="2022-A-1", FIRE_YEAR=2021, FireDiscoveryDateTime="2020-06-01", **late
        ),
        feature(square_km(1), UniqueFireIdentifier="2022-A-2", FIRE_YEAR=2021, **late),
        feature(square_km(1), UniqueFireIdentifier="2022-A-3", FIRE_YEAR=9999, **late),
        feature(square_km(1), **late),
    )
    assert db.column("SELECT year FROM fires ORDER BY 1") == [2020, 2021, 2022, 2025]


def test_near_an_unmapped_wildfire_the_records_cannot_tell(db):
    db.add_perimeters(perimeter("Far", square_km(1, km(200))))
    db.add(pixel(on="2024-05-01"), *(pixel(km(east)) for east in (0.5, 3, 3.8)), pixel(km(0.5), on="2024-08-10"))
    db.add_incident("Small", acres=1000, discovered="2024-07-25T01:00:00Z")
    assert labels(db) == [False, True, None, False, None]


def test_a_perimeter_settles_the_doubt_around_its_incident_point(db):
    db.add_incident("Park", acres=10_000)
    db.add(pixel(), pixel(km(5)))
    db.add_perimeters(perimeter("Park", square_km(2)))
    assert labels(db) == [True, False]


def test_one_fires_file_covers_nothing(db):
    assert "--covers" in db.add_perimeters(perimeter("Park", square_km(2)), covers=None)
    db.add(pixel(), pixel(km(10)))
    assert labels(db) == [True, None]


def test_coverage_is_inferred_for_the_area_and_year_of_the_records_however_they_arrive(db):
    fires = many_fires()
    db.add(pixel(km(15, 15), on="2023-07-01"), pixel(km(15, 15)), pixel((-84, 33)))
    db.add_perimeters(*fires[:12], covers=None)
    assert labels(db) == [None, None, None]
    assert "2024-01-01 to 2024-12-31" in db.add_perimeters(*fires[12:], covers=None)
    assert labels(db) == [None, False, None]


def test_the_weeks_too_recent_to_be_mapped_are_not_covered(db):
    db.add_perimeters(*many_fires(days=("01-10", "08-01")), covers=None)
    db.add(*(pixel(km(15, 15), on=day) for day in ("2024-07-10", "2024-07-25", "2024-09-01")))
    assert labels(db) == [False, None, None]


def test_stating_coverage_again_corrects_it(db):
    path = db.geojson(perimeter("Park", square_km(2)))
    db.add(pixel(km(10)), pixel(km(100)))
    db.ok("load", path, "--covers", "2024-01-01", "2024-12-31")
    assert labels(db) == [False, False]
    db.ok("load", path, "--covers", "2024-01-01", "2024-12-31", "--covers-box", -117, 42, -116, 44)
    assert labels(db) == [False, None]


def test_abroad_is_never_a_negative_and_hawaii_is_only_stored(db):
    db.add_perimeters(perimeter("Park", square_km(2)))
    assert "1 outside CONUS" in db.add(pixel(MEXICO), pixel(CANADA), pixel(HAWAII))
    assert labels(db) == [None, None]
    assert db.value("SELECT count(*) FROM features") == 2


def test_a_part_sent_as_a_hole_keeps_its_area(db):
    broken = {"type": "Polygon", "coordinates": [ring(1), ring(6, km(20))]}
    assert "1 repaired" in db.add_perimeters(perimeter("Pack", broken))
    db.add(pixel(), pixel(km(20)))
    assert labels(db) == [True, True]


@pytest.mark.parametrize("order", [1, -1])
def test_a_final_outline_replaces_an_oversized_daily_one(db, order):
    db.add(pixel(), pixel(km(8)))
    daily = perimeter("Park", square_km(20), poly_FeatureCategory="Wildfire Daily Fire Perimeter")
    final = perimeter("Park", square_km(2), poly_FeatureCategory="Wildfire Final Fire Perimeter")
    for outline in [daily, final][::order]:
        db.add_perimeters(outline)
    assert labels(db) == [True, False]


def test_one_fire_filed_by_two_agencies_is_one_fire(db):
    db.add_perimeters(
        perimeter("Federal", square_km(2), attr_IrwinID="{abc-1}"),
        perimeter("State", square_km(2, km(10)), attr_IrwinID="ABC-1"),
    )
    db.add(pixel(), pixel(km(10)))
    assert db.each("fire_id", "labels") == ["2024-TEST-Federal"] * 2


def test_negatives_are_persistent_isolated_or_other(db):
    db.add_perimeters(perimeter("Park", square_km(2)))
    db.add(pixel(km(-70), on="2024-03-01"), pixel(), pixel(km(50.3)), pixel(km(52)))
    assert db.each("category", "negative_composition") == ["isolated", "other", "isolated"]
    db.add(pixel(km(-70), on="2024-04-05"))
    assert db.each("category", "negative_composition") == ["persistent", "persistent", "other", "isolated"]


def test_blocks_lie_on_a_fixed_grid(db):
    db.add(pixel((-120.01, 39.99)), pixel((-120, 40)))
    assert db.each("block_id", "spatial_blocks") == ["35,-125", "40,-120"]
    assert db.value("SELECT block_of(43, -116.5, 2.5)") == "42.5,-117.5"


def test_a_point_just_off_a_region_takes_it_and_a_far_one_none(db):
    halves = [feature(square_km(20, km(north=n)), US_L3NAME="Plain", NA_L1NAME="Deserts") for n in (0, 20)]
    db.ok("load", db.geojson(*halves), db.geojson(feature(square_km(20), NAME="Idaho", STUSPS="ID")))
    db.add(pixel(CENTRE), pixel(km(1, 25)), pixel(km(14)), pixel(km(60)))
    assert db.each("ecoregion, level1_name, state", "detection_regions") == [
        ("Plain", "Deserts", "Idaho"),
        ("Plain", "Deserts", None),
        ("Plain", "Deserts", "Idaho"),
        (None, None, None),
    ]
