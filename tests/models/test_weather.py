import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firesift.models import inputs, weather
from firesift.models.detection import reasons

TODAY = 200


def days(site_id=1, **measures):
    """Steady weather up to tomorrow, where the measures do not say otherwise."""
    steady = {"temperature_c": 25.0, "low_temperature_c": np.nan, "humidity_pct": 30.0, "wind_ms": 4.0, "rain_mm": 0.0}
    return pd.DataFrame({"site_id": site_id, "day": range(TODAY + 2), "days_ahead": 1} | steady | measures)


def features(values, day=TODAY):
    return weather.interpolated(values, pd.DataFrame({"row": [0], "site_id": 1, "day": day, "weight": 1.0})).iloc[0]


def test_wind_is_measured_against_its_own_normal_whatever_the_instrument():
    wind = np.r_[np.full(TODAY, 4.0), 8, 2]
    station, model = (features(days(wind_ms=wind * scale)) for scale in (1, 1.7))
    for found in (station, model):
        assert (found.wind_vs_normal, found.next_wind_vs_normal) == pytest.approx((2, 0.5), abs=0.08)


def test_a_cold_night_stands_in_for_dry_air():
    low = np.r_[np.full(TODAY, 12.0), 2, 24]
    found = features(days(humidity_pct=np.nan, low_temperature_c=low))
    assert found.humidity_vs_normal < 0.6
    assert found.dryness_vs_normal > 1.3 > 0.2 > found.next_dryness_vs_normal


def test_a_dry_run_is_counted_and_a_gap_is_no_drought():
    values = days(rain_mm=np.where(np.arange(TODAY + 2) == TODAY - 60, 5.0, 0))
    found = features(values)
    assert (found.days_since_rain, found.days_since_soaking, found.rain_season_mm) == pytest.approx((60, 90, 5))
    after_a_gap = features(values[~values.day.between(TODAY - 40, TODAY - 8)])
    assert np.isnan([after_a_gap.days_since_rain, after_a_gap.rain_month_mm]).all()
    assert after_a_gap.rain_week_mm == 0


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(0, TODAY))
def test_a_day_depends_only_on_its_last_ninety_and_the_next(seed, day):
    random = np.random.default_rng(seed)
    values = days(**{name: random.exponential(2, TODAY + 2) for name in ("wind_ms", "rain_mm", "temperature_c")})
    values = values[random.random(len(values)) < 0.9]
    every_day = pd.DataFrame({"row": range(TODAY + 1), "site_id": 1, "day": range(TODAY + 1), "weight": 1.0})
    alone = features(values[values.day.between(day - weather.NORMAL_DAYS, day + 1)], day)
    np.testing.assert_array_equal(weather.interpolated(values, every_day).loc[day], alone)


def test_the_nearest_sites_that_reported_count_and_none_beyond_reach():
    sites = pd.DataFrame({"site_id": range(7), "x_m": [1e3, 2e3, 3e3, 4e3, 5e3, 6e3, 3e5], "y_m": 0})
    reported = pd.DataFrame({"site_id": [*range(1, 7), 0, 6, 6], "day": [1] * 6 + [2, 2, 3]})
    nearest = weather.Places.around(np.zeros((1, 2)), sites, 2e5).nearest_with(reported, np.zeros(3, int), np.r_[1:4])
    assert nearest.groupby("day").site_id.agg(list).to_dict() == {1: [1, 2, 3, 4], 2: [0]}


def test_reasons_tell_unusual_weather_that_counted_and_never_the_month():
    rows = pd.DataFrame(
        {"wind_vs_normal": [2.1, 2.1, 1, 1], "days_since_rain": [60, 60, 5, 1], "humidity_vs_normal": np.nan}
    ).assign(is_day=True)
    pushes = np.array([[0.1, 9, 1], [0.1, 9, -1], [0.1, 9, 1], [0.1, 9, -1]])
    assert reasons.in_words(rows, pushes, ["hour", "season", "weather"]).tolist() == [
        "for: daytime pass; for: wind twice the usual, no rain for 60 days",
        "for: daytime pass",
        "for: daytime pass",
        "for: daytime pass; against: rain in the last few days",
    ]


def test_one_observed_row_makes_a_model_an_upper_bound():
    sources = (["forecast", "observed", None], ["forecast", None], [None])
    learnt = [inputs.weather_learnt(pd.DataFrame({"weather_source": each})) for each in sources]
    assert learnt == ["observed", "forecast", None]
