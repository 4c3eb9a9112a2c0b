"""Outlines from pixels, with no database. Places are in metres east and north."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from firesift.models.outlines.growth import FOOTPRINT_M
from firesift.models.outlines.history import STEP, history

START = pd.Timestamp("2024-07-25 20:00Z")
NOTHING = pd.DataFrame({"geom": [], "last_seen": pd.to_datetime([], utc=True)})


def block(columns, rows, east=0, north=0):
    return [(east + 375 * column, north + 375 * row) for column in range(columns) for row in range(rows)]


def frame(rows):
    pixels = pd.DataFrame(rows, columns=[*STEP, "x_m", "y_m"]).astype({"x_m": float, "y_m": float})
    return pixels.assign(acquired_at=START + pd.to_timedelta(12 * pixels.half_day, "h"), frp=1.5)


def fire(*half_days):
    return history(frame([(1, n, *place) for n, places in enumerate(half_days) for place in places]), NOTHING)


def test_one_pixel_is_its_footprint_and_has_not_spread():
    (row,) = fire([(0, 0)]).itertuples()
    assert (row.geom.area, row.front.length) == (FOOTPRINT_M**2, 4 * FOOTPRINT_M)
    assert np.isnan([row.speed_kmh, row.grid_direction]).all()


def test_a_bay_that_a_slow_fire_goes_around_is_left_out_until_it_is_closed():
    arms = [block(2, 1, 0, 375 * n) + block(2, 1, 3750, 375 * n) for n in range(2, 12)]
    *_, open_bay, closed = fire(block(12, 2), *arms, block(12, 1, 0, 4500)).geom
    assert not open_bay.contains(shapely.Point(2000, 3000))
    assert closed.contains(shapely.Point(2000, 3000))


def test_a_run_burns_the_ground_that_it_crossed_unseen_and_only_its_head_is_active():
    run = fire(block(4, 8), block(1, 8, 1125 + 75 + 3600)).iloc[-1]
    assert run.geom.contains(shapely.Point(3000, 1300))
    assert run.speed_kmh == pytest.approx(3.6 / 12)
    assert np.degrees(run.grid_direction) == pytest.approx(90)
    assert run.front.bounds[0] > 4000
    assert run.front.length > 7 * 375


def test_heat_inside_or_far_away_is_no_advance():
    _, inside, apart = fire(block(9, 9), [(1500, 1500)], [(30_000, 0)]).itertuples()
    assert (inside.front, inside.new_square_m, inside.speed_kmh) == (None, 0, 0)
    assert (len(apart.geom.geoms), apart.speed_kmh) == (2, 0)
    assert np.isnan([inside.grid_direction, apart.grid_direction]).all()


def test_a_pass_that_two_half_days_share_is_no_sprint():
    pixels = frame([(1, 0, 0, 0), (1, 1, 0, 675)])
    rows = history(pixels.assign(acquired_at=[START, START + pd.Timedelta(minutes=1)]), NOTHING)
    assert rows.speed_kmh[1] == pytest.approx(0.1)


# Coarse places make the lines, repeats and right angles that trouble geometry.
PLACE = st.integers(0, 16).map(lambda n: 375 * n) | st.floats(0, 15_000)
PIXELS = st.lists(st.tuples(st.integers(1, 2), st.integers(0, 3), PLACE, PLACE), min_size=1, max_size=40)


@settings(max_examples=25)
@given(PIXELS)
def test_an_outline_is_valid_and_holds_its_pixels_and_all_that_burnt_before(rows):
    outlines = history(frame(rows), NOTHING).set_index(STEP).geom
    assert shapely.is_valid(outlines).all()
    assert all(outlines[cluster, half_day].contains(shapely.Point(x, y)) for cluster, half_day, x, y in rows)
    before = outlines.groupby("cluster_id").shift().dropna()
    assert (shapely.area(shapely.difference(before, outlines[before.index])) < 1).all()


@settings(max_examples=25)
@given(PIXELS, st.integers(0, 2), st.randoms())
def test_later_pixels_change_no_row_and_going_on_from_a_row_equals_starting_afresh(rows, cut, random):
    rows += [(1, 0, 0, 0), (1, 3, 500, 500)]
    whole, pixels = history(frame(rows), NOTHING), frame(random.sample(rows, len(rows)))
    early = history(pixels[pixels.half_day <= cut], NOTHING)
    late = history(pixels[pixels.half_day > cut], early.groupby("cluster_id")[["geom", "last_seen"]].last())
    pd.testing.assert_frame_equal(
        pd.concat([early, late]).sort_values(STEP, ignore_index=True), whole, check_exact=True
    )
