import numpy as np
import pandas as pd
import pytest
from heat import START, goes_pixel, incident, report, scans
from hypothesis import given, settings
from hypothesis import strategies as st
from world import km, perimeter, square_km

IN_ORDER = "JOIN goes_pixels AS p USING (detection_id) ORDER BY p.acquired_at, p.satellite, p.longitude, p.latitude"


def features(world, columns="f.*"):
    world.refresh()
    return world.frame(f"SELECT {columns} FROM goes_features AS f {IN_ORDER}").drop(
        columns="detection_id", errors="ignore"
    )


def test_heat_adds_up_over_both_satellites_and_doubtful_pixels_add_nothing(db):
    earlier = [goes_pixel(km(), START - pd.Timedelta(days=days)) for days in (1, 10, 40)]
    doubtful = goes_pixel(km(3), START + pd.Timedelta(minutes=26), frp=None, quality="low")
    db.add(*earlier, *scans(6, frp=100), doubtful)
    last = features(db).iloc[-1]
    assert (last.pixels_12km_scan, last.frp_12km_scan, last.pixels_12km_15min, last.pixels_12km_hour) == (2, 200, 8, 12)
    assert (last.paired_12km_hour, last.pixels_12km_earlier, last.hot_12km_week, last.hot_12km_month) == (6, 1, 1, 2)


def test_a_spark_is_a_square_that_was_cold_for_an_hour(db):
    db.add(*scans(3), *(goes_pixel(km(100 * n), START + pd.Timedelta(minutes=11)) for n in (1, 2, 15)))
    western = features(db, "p.satellite, sparks_scan, sparks_900km_15min").query("satellite == 'GOES-18'")
    assert western.sparks_scan.tolist() == [1, 0, 3, 3, 3, 3]
    assert western.sparks_900km_15min.iloc[-1] == 1


def test_the_sun_mirrors_into_the_satellite_only_where_they_stand_opposite(db):
    # At an equinox the sun stands over 90 W at 18:00 UTC, and over 45 W at 15:00.
    (overhead, mirrored) = db.rows(
        """SELECT * FROM sun_angles('2025-03-22 18:00Z', 0, -90, -90)
        UNION ALL SELECT * FROM sun_angles('2025-03-22 15:00Z', 0, -90, -128.8)"""
    )
    np.testing.assert_allclose(overhead, (90, 0, 0, 0), atol=2)
    np.testing.assert_allclose(mirrored, (45, 0, 90, 0), atol=2)


def test_only_a_dated_fire_that_is_burning_labels_goes_pixels(db):
    db.add_perimeters(perimeter("Undated", square_km(2, km(200)), year=2025), covers=("2025-01-01", "2025-12-30"))
    report(db, incident("Ridge", acres=5))
    places = {"long before": (0, -5), "just before": (0, -0.1), "near": (3, 0), "apart": (12, 0.01)}
    places |= {"undated": (200, 0.02), "not covered": (100, 3)}
    db.add(*(goes_pixel(km(east), START + pd.Timedelta(days=day)) for east, day in places.values()))
    assert db.column(f"SELECT is_wildfire FROM goes_labels {IN_ORDER}") == [False, True, True, False, None, None]


MINUTES = st.sampled_from([1, 6, 16, 61, 66, 126, 181, 1621, 7 * 1440, 29 * 1440, 31 * 1440])
PIXELS = st.lists(
    st.builds(
        lambda east, minutes, satellite, quality: goes_pixel(
            km(east), START + pd.Timedelta(minutes=minutes), satellite, quality=quality
        ),
        st.sampled_from([0, 3.5, 7, 30, 500]),
        MINUTES,
        st.sampled_from(["G18", "G19"]),
        st.sampled_from(["good", "medium", "low"]),
    ),
    min_size=6,
    max_size=40,
)


@settings(max_examples=5)
@given(pixels=PIXELS, random=st.randoms(use_true_random=False))
def test_features_read_nothing_later_and_pieces_in_any_order_equal_one_load(new_world, pixels, random):
    pixels = sorted(pixels, key=lambda row: (row["acq_date"], row["acq_time"]))
    moment = pixels[len(pixels) // 2]["acq_date"], pixels[len(pixels) // 2]["acq_time"]
    earlier = [row for row in pixels if (row["acq_date"], row["acq_time"]) <= moment]
    with new_world() as at_once, new_world() as pieces:
        at_once.add(*pixels)
        whole = features(at_once)
        random.shuffle(earlier)
        for start in range(3):
            pieces.add(*earlier[start::3])
            known = features(pieces)
        pd.testing.assert_frame_equal(known, whole.head(len(known)), check_exact=True)
        pieces.add(*pixels)
        pd.testing.assert_frame_equal(features(pieces), whole, check_exact=True)


@pytest.mark.parametrize("raster_first", [True, False])
def test_goes_pixels_get_land_cover_whichever_came_first(db, raster_first):
    cover = db.raster("land_cover.tif", np.full((4, 4), 12, "uint8"))
    for path in [cover, db.csv(scans(1))][:: 1 if raster_first else -1]:
        db.ok("load", path)
        db.refresh()
    assert features(db).crop_share.tolist() == [1, 1]
