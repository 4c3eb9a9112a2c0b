"""Models read only the weather that had been issued, or observations in its place."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_forecast import FORECASTS, START, heat
from world import CENTRE, km

DAY = START.normalize()
READ = "SELECT DISTINCT weather_source, temperature_c, next_temperature_c FROM features WHERE weather_source <> ''"


def table(world, days, issued_at=None, at=CENTRE, **measures):
    rows = pd.DataFrame({"date": DAY + pd.to_timedelta(days, "D"), "latitude": at[1], "longitude": at[0]} | measures)
    return world.csv(rows if issued_at is None else rows.assign(issued_at=issued_at))


def test_a_forecast_counts_if_issued_before_the_day_and_observations_stand_in(db):
    def read_after(*command):
        db.ok(*command)
        assert db.column("SELECT is_pending FROM features") == [True]
        db.refresh()
        return db.rows(READ)

    db.add(*heat(1))
    assert read_after("load", table(db, [0, 1], at=km(230), tmax_c=1)) == []
    assert read_after("load", table(db, [0, 1, 2], tmax_c=[30, 31, 32])) == [("observed", 30, 31)]
    assert read_after("load", table(db, [0, 1], "2025-07-20 11:01", tmax_c=40)) == [("observed", 30, 31)]
    assert read_after("load", table(db, [0], "2025-07-19 10:00", tmax_c=20)) == [("forecast", 20, None)]
    latest = table(db, [0, 1], "2025-07-20 10:00", tmax_c=[25, 26])
    assert read_after("load", latest) == [("forecast", 25, 26)]
    assert read_after("unload", latest) == [("forecast", 20, None)]


@pytest.fixture(scope="module")
def weathered(new_world, season_template):
    """The simulated season, trained again with simulated observations."""
    with new_world(season_template.name) as world:
        random = np.random.default_rng(1)
        grid = [range(36, 49, 2), range(-121, -102, 2), pd.date_range("2024-01-01", "2024-10-05")]
        rows = pd.MultiIndex.from_product(grid, names=["latitude", "longitude", "date"]).to_frame(index=False)
        rows = rows.assign(tmax_c=random.normal(25, 6, len(rows)), wind_ms=random.exponential(4, len(rows)))
        world.ok("load", world.csv(rows))
        world.said = world.ok("train", "--until", "2024-09-30", "--force")
        world.ok("score")
        yield world


def test_a_model_that_learnt_from_observations_says_that_it_is_an_upper_bound(weathered):
    assert "upper bounds" in weathered.said
    assert weathered.column("SELECT weather FROM active_model UNION SELECT weather FROM active_forecast_model") == [
        "observed"
    ]
    weathered.ok("report", "--output", page := weathered.folder / "report.html")
    assert "upper bounds" in page.read_text()
    # Past the end of the weather, scores and forecasts go on without it.
    late = "SELECT DISTINCT weather_source FROM detection_forecasts WHERE day >= '2024-10-06'"
    assert weathered.column(late) == [None]


@settings(max_examples=2)
@example(spots=[(0, 0, 12), (0, 7, 4), (1, 3, 12), (1, 5, 12), (2, 0, 1)], cut=1, seed=0)
@given(
    spots=st.lists(
        st.tuples(st.integers(0, 5) | st.integers(58, 64), st.integers(0, 9), st.sampled_from([1, 4, 12])),
        min_size=5,
        max_size=8,
    ),
    cut=st.integers(1, 5),
    seed=st.integers(0, 100),
)
def test_later_pixels_and_later_weather_change_no_earlier_forecast_in_any_order(new_world, weathered, spots, cut, seed):
    """The cut is the end of a half-day. In the example, the night joins what the afternoon saw apart."""
    random, end = np.random.default_rng(seed), DAY + pd.Timedelta(days=cut // 2, hours=11 + 16 * (cut % 2))
    earlier, everything = (FORECASTS.format(moment) for moment in (end, "infinity"))
    with new_world(weathered.name) as in_order, new_world(weathered.name) as shuffled:
        known, later = [in_order.csv(heat(2))], []
        for half in {half for half, *_ in spots}:
            rows = [row for at, east, pixels in spots if at == half for row in heat(pixels, half / 2, east)]
            (known if half < cut else later).append(in_order.csv(rows))
        # Later issues revise the same days, from a site that is nearer.
        for files, issued_at, east in ((known, DAY, 30), (later, end + pd.Timedelta(minutes=1), 0)):
            measures = {"tmax_c": random.normal(25, 9, 36), "wind_ms": random.exponential(4, 36)}
            files.append(table(in_order, range(-2, 34), issued_at, km(east), **measures))

        in_order.ok("load", *known[:-1])
        in_order.ok("score")
        without_weather = in_order.rows(earlier)
        in_order.ok("load", known[-1])
        in_order.ok("score")
        assert (then := in_order.rows(earlier)) != without_weather
        in_order.ok("load", *later)
        in_order.ok("score")
        assert in_order.rows(earlier) == then

        for files in np.array_split(random.permutation(known + later), 3):
            shuffled.ok("load", *files)
            shuffled.ok("score")
        for query in (everything, "SELECT cluster_day_id, successor_id FROM cluster_day_store ORDER BY 1"):
            assert shuffled.rows(query) == in_order.rows(query)
