import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from world import km, perimeter, pixel, square_km

from firesift.models import inputs


def daily(first, days, **columns):
    """A flare that is seen every night."""
    return [pixel(on=day + pd.Timedelta(hours=9), **columns) for day in pd.date_range(first, periods=days)]


def test_density_counts_its_own_satellite_and_square_with_both_ends_included(db):
    times = ["2024-07-24 19:59", "2024-07-24 20:00", "2024-07-25 14:00", "2024-07-25 20:00"]
    db.add(*(pixel(on=time) for time in times), pixel(frp=6), pixel(km(9)), pixel(km(9.001), satellite="N20"))
    assert db.each("dens_6h, dens_24h", "density") == [(1, 1), (2, 2), (1, 3), (3, 4), (3, 4), (1, 1), (1, 1)]
    assert db.each("dens_short, dens_long", "density_at()") == db.each("dens_6h, dens_24h", "density")
    assert db.each("dens_long", "density_at(1, 48)")[3] == 5


def test_context_adds_up_this_pass_and_the_past(db):
    db.add(*daily("2024-07-18", 7, frp=2), pixel(frp=10), pixel(km(0.4), frp=30), pixel(km(30)))
    db.refresh()
    columns = "pixels_3km_now, frp_3km_now, pixels_3km_day, mean_frp_3km_week, pixels_300km_now, site_heat_years"
    assert db.each(columns, "features")[-3] == (2, 40, 0, 2, 3, None)


def test_features_are_pending_never_stale(db):
    db.add(pixel(on="2024-07-20"), pixel())
    db.refresh()
    db.add(pixel(on="2024-07-25 09:00"))
    assert db.each("is_pending, pixels_3km_now, dens_24h", "features") == [
        (False, 1, 1),
        (True, None, 1),
        (True, None, 2),
    ]
    db.refresh()
    assert db.each("pixels_3km_day", "features")[-1] == 1


def test_a_second_satellite_doubles_nothing(db, new_world):
    db.add(*daily("2024-05-01", 60))
    with new_world() as both:
        both.add(*daily("2024-05-01", 60, satellite="N20"), *daily("2024-05-01", 60, satellite="N21"))
        ours, theirs = (world.everything()[inputs.FEATURES["context"]].iloc[-1] for world in (db, both))
    assert ours.site_heat_years == 1
    pd.testing.assert_series_equal(ours, theirs, check_names=False)


def test_no_history_is_not_never_hot(db):
    far, columns = (-84.0, 33.0), "site_heat_years, site_heat_month, pixels_3km_day"
    db.add(*daily("2023-01-01", 90), *daily("2024-07-24", 1), pixel(km(20)), pixel(far))
    db.refresh()
    after_the_gap, new_site, never_watched = db.each(columns, "features")[-3:]
    assert after_the_gap == (1, None, None)
    assert new_site == (0, None, 0)
    assert never_watched == (None, None, None)


@pytest.mark.parametrize(("view", "kinds"), [("features", ["paper", "context"]), ("goes_features", ["goes"])])
def test_the_view_holds_every_input_and_little_else(db, view, kinds):
    columns = set(db.frame(f"SELECT * FROM {view}").columns)
    read = {name for kind in kinds for name in inputs.FEATURES[kind]}
    for_the_forecast = {"next_temperature_c", "next_humidity_vs_normal"}
    assert columns - read - set(inputs.AS_MAPPED) <= {
        "detection_id",
        "is_pending",
        "history_days",
        "weather_source",
        *for_the_forecast,
    }
    assert read <= columns


# Few places and times, so that neighbours, ties and window edges are common.
HOURS = st.sampled_from([0, 0.2, 1.7, 6, 12, 24, 26, 96, 168, 400, 720, 1500, 9000])
PIXELS = st.lists(
    st.builds(
        lambda east, north, hours, satellite, frp, version: pixel(
            km(east, north),
            pd.Timestamp("2023-12-20 09:00") + pd.Timedelta(hours=hours),
            satellite=satellite,
            frp=frp,
            version=version,
        ),
        st.sampled_from([0, 0.05, 0.25, 0.45, 1.2, 5, 150]),
        st.sampled_from([0, 1.1]),
        HOURS,
        st.sampled_from(["N", "N", "N20"]),
        st.sampled_from([1.5, 40.25]),
        st.sampled_from(["2", "2.0NRT", "2.0URT"]),
    ),
    min_size=4,
    max_size=40,
)


@pytest.fixture(scope="module")
def watched(new_world):
    """Two months of history and rasters, so that no feature is NULL merely for lack of them."""
    with new_world() as world:
        world.add(*daily("2023-10-20", 60))
        slope = np.arange(400, dtype="float32").reshape(20, 20)
        weather = np.arange(1, 500, dtype="float32")[:, None, None] * np.ones((2, 2), "float32")
        rasters = {
            "elevation.tif": slope,
            "land_cover.tif": (slope % 17).astype("uint8"),
            "vpd_2023-12-01.tif": weather,
        }
        world.ok("load", *(world.raster(name, values) for name, values in rasters.items()))
        yield world.name


@settings(max_examples=6)
@given(pixels=PIXELS, hours=HOURS)
def test_later_detections_change_no_feature_of_earlier_ones(new_world, watched, pixels, hours):
    # One stage throughout: reprocessing is a correction of the past, not a later detection.
    pixels = [row | {"version": "2"} for row in pixels]
    moment = pd.Timestamp("2023-12-20 09:00") + pd.Timedelta(hours=hours)
    earlier = [row for row in pixels if f"{row['acq_date']} {row['acq_time']}" <= f"{moment:%Y-%m-%d %H%M}"]
    with new_world(watched) as past, new_world(watched) as whole:
        if earlier:
            past.add(*earlier)
        whole.add(*pixels)
        known = past.everything()
        pd.testing.assert_frame_equal(known, whole.everything().head(len(known)), check_exact=True)


@settings(max_examples=6)
@given(pixels=PIXELS, random=st.randoms(use_true_random=False))
def test_loading_in_pieces_in_any_order_equals_loading_at_once(new_world, watched, pixels, random):
    fires = [
        perimeter("Old", square_km(1), "2023-12-21", attr_ModifiedOnDateTime_dt="2023-12-22"),
        perimeter("Old", square_km(1), "2023-12-19", out="2024-01-02", attr_ModifiedOnDateTime_dt="2024-01-03"),
        perimeter("New", square_km(1, km(1.5))),
    ]
    covers = ("2023-01-01", "2024-12-31")
    with new_world(watched) as at_once, new_world(watched) as pieces:
        at_once.add_perimeters(*fires, covers=covers)
        at_once.add_incident("Small", km(5), 50, "2023-12-22")
        at_once.add(*pixels)
        steps = [
            *(lambda some=pixels[start::4]: pieces.add(*some) for start in range(4)),
            lambda: pieces.add(*pixels[:3]),
            *(lambda fire=fire: pieces.add_perimeters(fire, covers=covers) for fire in fires),
            lambda: pieces.add_incident("Small", km(5), 50, "2023-12-22"),
        ]
        random.shuffle(steps)
        for step in steps:
            step()
            pieces.refresh()
        pd.testing.assert_frame_equal(at_once.everything(), pieces.everything(), check_exact=True)
