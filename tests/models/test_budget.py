import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firesift.models.detection import budget

START = pd.Timestamp("2025-07-01", tz="UTC")
CONUS_M, CONUS_MILLION_SQUARE_MILES = (4.0e6, 2.0e6), 3.1


def places(per_day, days=20, size_m=CONUS_M, probability=0.0, seed=0):
    random, count = np.random.default_rng(seed), per_day * days
    return pd.DataFrame(random.uniform(0, size_m, (count, 2)), columns=["x_m", "y_m"]).assign(
        acquired_at=START + pd.to_timedelta(np.sort(random.integers(0, 1440 * days, count)), "min"),
        priority=random.random(count),
        probability=probability,
        is_rationed=True,
    )


@pytest.mark.parametrize("per_day", [60, 600])
def test_a_flood_of_any_height_spends_about_the_budget(per_day):
    rows = places(per_day)
    listed = rows[budget.is_affordable(rows, 5, 0.5) & (rows.acquired_at >= START + pd.Timedelta(days=1))]
    assert len(listed) / 19 == pytest.approx(5 * CONUS_MILLION_SQUARE_MILES, rel=0.3)
    assert listed.priority.median() > 1 - 15 / per_day


def test_the_burning_season_gets_half_as_much_again():
    summer = places(300)
    spring = summer.assign(acquired_at=summer.acquired_at - pd.DateOffset(months=4))
    listed = [budget.is_affordable(rows, 5, 0.5).sum() for rows in (spring, summer)]
    assert listed[0] / listed[1] == pytest.approx(1.5, rel=0.15)


def test_a_flood_in_the_east_costs_the_west_nothing_and_fires_and_outbreaks_crowd_out_nobody():
    quiet = places(1, size_m=(5e5, 5e5)).assign(priority=0.01)
    flood = places(300, size_m=(5e5, 5e5), seed=1)

    def listed_beside(others):
        return budget.is_affordable(pd.concat([quiet, others], ignore_index=True), 5, 0.5)[: len(quiet)]

    assert not listed_beside(flood).any()
    assert listed_beside(flood.assign(x_m=flood.x_m + 2e6)).all()
    assert listed_beside(flood.assign(probability=1.0)).all()
    assert listed_beside(flood.assign(is_rationed=False)).all()


@given(st.integers(0, 1000), st.integers(1, 89))
def test_a_tier_depends_on_nothing_later_nor_on_the_order_of_rows(seed, known):
    rows = places(30, days=3, size_m=(1e6, 3e4), probability=0.2, seed=seed)
    whole, earlier = budget.is_affordable(rows, 5, 0.5), rows.acquired_at <= rows.acquired_at[known]
    shuffled = rows[earlier].sample(frac=1, random_state=seed)
    assert (budget.is_affordable(shuffled, 5, 0.5) == whole[shuffled.index]).all()
