import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from world import PAPER_COSTS, km, pixel

from firesift.models.forecast import trees as forecast
from firesift.models.grouping import clustering, scars
from firesift.pipeline.database.connection import connect
from firesift.pipeline.features import chips, samples
from firesift.pipeline.training import networks, tensorflow

START = pd.Timestamp("2025-07-20 20:00")
CHANCES = "p_insignificant, p_small, p_medium, p_large"
FORECASTS = f"""SELECT acquired_at, latitude, longitude, {CHANCES} FROM detection_forecasts
    WHERE acquired_at BETWEEN '2025-01-01' AND '{{}}' ORDER BY 1, 2, 3"""


def heat(pixels, day=0.0, east=0.0, north=0.0, **columns):
    """Whole days are afternoons, and halves the nights after them."""
    on = START + pd.Timedelta(days=day, hours=1.5 * (day % 1 > 0))
    return [pixel(km(east + n % 6 * 0.55, north + n // 6 * 0.55), on, frp=250, **columns) for n in range(pixels)]


def flares(count, *half_days):
    return [row for day in half_days for n in range(count) for row in heat(1, day, east=300, north=5 * n)]


def see(world, *pixels):
    world.add(*pixels)
    world.ok("score")


def hot_squares(spots):
    east, north, day = np.transpose(sorted(spots, key=lambda spot: spot[2]))
    rows = pd.DataFrame({"day": START.floor("D") + pd.to_timedelta(day, "D"), "square": east * 10**5 + north})
    return rows.assign(x_m=east * 1e3, y_m=north * 1e3, tied_to=np.nan, days_seen=np.nan, squares_seen=np.nan)


def groups(labels):
    return pd.factorize(np.asarray(labels))[0].tolist()


@given(st.sets(st.tuples(st.integers(-3, 3), st.integers(0, 2), st.integers(0, 14)), min_size=1, max_size=25))
def test_small_scars_are_the_clusters_of_the_detections_so_far(spots):
    rows = hot_squares(spots)
    of_row = scars.day_by_day(rows, 5).of_row
    for today, positions in rows.groupby("day").indices.items():
        spot_of_row, links = clustering.neighbours(rows[rows.day <= today].assign(acquired_at=rows.day), 120)
        then = clustering.connected(links, spot_of_row.max() + 1)[spot_of_row]
        assert groups(of_row[positions]) == groups(then[positions])


def test_two_fires_that_meet_stay_two_and_a_spot_fire_is_absorbed():
    fires = [(east, north, day) for east in (0, 7) for north in range(3) for day in range(5)]
    rows = hot_squares([*fires, (2, 2, 4), *((east, 1, 5) for east in range(1, 7))])
    of_row, found = scars.day_by_day(rows, 30)
    west, *_, east = of_row[-6:]
    assert of_row[-6:].tolist() == [west] * 3 + [east] * 3
    assert found.loc[[west, east]].to_numpy().tolist() == [[*scars.OWN_FIRE.values(), -1]] * 2


@given(st.integers(0, 10**6), st.integers(5, 12))
def test_scars_resume_from_their_totals_as_if_never_stopped(seed, cut):
    random = np.random.default_rng(seed)
    fires = [(east, north, day) for east in (0, 4, 8) for north in range(3) for day in range(5)]
    rows = hot_squares({*fires, *map(tuple, random.integers([0, 0, 5], [9, 4, 13], (70, 3)))})
    whole = scars.day_by_day(rows, 30)
    is_past = rows.day < rows.day[0] + pd.Timedelta(days=cut)
    latest, found = scars.day_by_day(rows[is_past], 30)
    for _ in range(cut):
        latest = np.where(found.successor[latest] < 0, latest, found.successor[latest])
    rows.loc[is_past, ["tied_to", *scars.OWN_FIRE]] = np.column_stack([latest, found.loc[latest, list(scars.OWN_FIRE)]])
    order = random.permutation(len(rows))
    resumed = scars.day_by_day(rows.iloc[order].reset_index(), 30).of_row[order.argsort()]
    assert groups(resumed[~is_past]) == groups(whole.of_row[~is_past])


@pytest.mark.parametrize(("others", "after_silence"), [(9, (None, None)), (1, (0, "insignificant"))])
def test_the_target_is_the_next_days_pixels_unless_a_busy_feed_fell_silent(db, others, after_silence):
    db.add(*flares(others, *np.setdiff1d(np.arange(0, 8, 0.5), [5.5])))
    # A second satellite and the night see the same ground again, and add nothing.
    db.add(
        *heat(2), *heat(30, 1), *heat(30, 1, satellite="N20"), *heat(9, 1.5), *heat(9, 2.5), *heat(3, 4), *heat(1, 6)
    )
    db.refresh()
    assert db.rows(
        "SELECT day - '2025-07-20', pixels, pixels_next_day, class FROM cluster_days WHERE longitude < -115 ORDER BY 1"
    ) == [
        (0, 2, 30, "large"),
        (1, 30, 9, "medium"),
        (2, 9, 0, "insignificant"),
        (4, 3, *after_silence),
        (6, 1, None, None),
    ]


def test_a_day_ends_at_eleven_and_its_night_is_unknown_until_flown(db):
    db.add(pixel(on="2025-07-20 10:59"), pixel(on="2025-07-20 11:00"), pixel(km(1500), "2025-07-21 07:40"))
    night = "SELECT day::text, night_pixels FROM severity_features ORDER BY cluster_day_id"
    assert db.rows(night) == []
    db.refresh()
    assert db.rows(night) == [("2025-07-19", 1), ("2025-07-20", None), ("2025-07-20", 1)]
    assert db.frame("SELECT * FROM severity_features WHERE NOT has_night")[forecast.NIGHT].isna().all(axis=None)
    db.add(pixel(km(200), "2025-07-21 09:30"))
    assert db.rows(night) == [("2025-07-19", 1)]
    db.refresh()
    assert db.rows(night)[1] == ("2025-07-20", 0)


@settings(max_examples=4)
@given(
    st.lists(
        st.tuples(st.integers(0, 9) | st.integers(58, 68), st.integers(0, 9), st.sampled_from([1, 4, 12])),
        min_size=6,
        max_size=10,
    ),
    st.randoms(use_true_random=False),
)
def test_forecasts_depend_neither_on_later_days_nor_on_the_order_of_loading(new_world, season_template, spots, random):
    passes = {}
    for half_day, east, pixels in spots:
        passes.setdefault(half_day / 2, []).extend(heat(pixels, half_day / 2, east))
    with new_world(season_template.name) as at_once, new_world(season_template.name) as shuffled:
        cut = int(np.median(list(passes))) + 1
        earlier = FORECASTS.format(f"{START + pd.Timedelta(days=cut):%Y-%m-%d} 11:00")
        see(at_once, *(row for day, rows in passes.items() if day < cut for row in rows))
        then = at_once.rows(earlier)
        see(at_once, *(row for rows in passes.values() for row in rows))
        assert at_once.rows(earlier) == then != []
        for rows in random.sample(list(passes.values()), len(passes)):
            see(shuffled, *rows)
        for query in (
            FORECASTS.format("infinity"),
            "SELECT cluster_day_id, successor_id FROM cluster_day_store ORDER BY 1",
        ):
            assert shuffled.rows(query) == at_once.rows(query)


def test_clusters_that_merge_later_keep_their_own_forecasts(season):
    see(season, *heat(24), *heat(1, east=7))
    apart = season.rows(FORECASTS.format("2025-07-21"))
    see(season, *heat(6, 1, east=3.5))
    assert season.rows(FORECASTS.format("2025-07-21")) == apart
    assert season.rows("SELECT pixels FROM severity_predictions WHERE day >= '2025-07-20' ORDER BY day") == [
        (24,),
        (6,),
    ]


@pytest.mark.parametrize(("days_ago", "scar_pixels"), [(30, [13, 13, 13]), (31, [1, 2, 10])])
def test_clusters_on_one_scar_share_a_forecast_and_a_response(season, days_ago, scar_pixels):
    see(season, *(row for east in range(0, 12, 3) for row in heat(6, -days_ago, east)))
    see(season, *heat(1), *heat(2, east=4), *heat(10, east=9))
    clusters = season.frame("SELECT * FROM active_clusters ORDER BY pixels")
    assert (clusters.pixels.tolist(), clusters.scar_pixels.tolist()) == ([1, 2, 10], scar_pixels)
    assert season.column("SELECT pixels FROM severity_predictions WHERE day = '2025-07-20' ORDER BY 1") == scar_pixels
    sent = pd.read_csv(io.StringIO(season.ok("severity", "dispatch", "--large", 3))).cluster_id
    assert len(sent) == len(set(scar_pixels))
    assert clusters.cluster_id.iloc[-1] in sent.tolist()

    # A front that has gone quiet follows its scar's newer forecast, and gets no second response.
    see(season, *heat(2, 1, east=4))
    assert season.value("SELECT count(DISTINCT cluster_day_id) FROM active_clusters") == len(set(scar_pixels))


def test_every_detection_has_a_forecast_by_trees_that_never_saw_it(season):
    sums = season.column(f"SELECT {CHANCES.replace(',', ' +')} FROM detection_forecasts")
    assert sums == pytest.approx([1] * season.value("SELECT count(*) FROM detections"), abs=1e-5)
    assert season.value("SELECT data_until FROM runs").month == 9
    assert season.rows("SELECT DISTINCT basis FROM severity_predictions WHERE day >= '2024-09-30'") == [("unseen",)]
    assert season.rows("SELECT DISTINCT basis FROM severity_predictions WHERE day < '2024-09-01' AND pixels > 8") == [
        ("out_of_fold",)
    ]


def test_the_queue_shows_the_forecast_its_cost_and_the_way_to_town(season):
    cover = np.full((400, 400), 42, "uint8")
    cover[190:210, 250:] = 23
    cover[:, 220] = 22
    season.ok("load", season.raster("nlcd.tif", cover))
    see(season, *heat(1), *heat(30, east=-100))
    large, small = season.frame("SELECT * FROM review_queue ORDER BY longitude").itertuples()
    assert small.built_up_km == pytest.approx(10.5, abs=1.5)
    assert np.isnan(large.built_up_km)
    chances = [large.p_insignificant, large.p_small, large.p_medium, large.p_large]
    assert large.expected_cost == pytest.approx(chances @ PAPER_COSTS[:, 0], abs=9)
    assert large.expected_cost > small.expected_cost
    assert large.forecast_from == pd.Timestamp("2025-07-21 11:00Z")
    assert f"{small.built_up_km:g}" in season.ok("queue", "--format", "table")


def test_dispatch_sends_the_largest_response_where_it_saves_most(season):
    see(season, *heat(30, -1, east=150), *heat(2), *heat(36, east=50), *heat(10, east=100), *heat(36, east=200))
    stale, *ids = season.column("SELECT cluster_id FROM active_clusters ORDER BY last_seen, longitude")
    season.ok("review", ids[3], "dismiss", "--reason", "prescribed")

    def plan(*options):
        rows = csv.DictReader(io.StringIO(season.ok("severity", "dispatch", *options)))
        return [(int(row["cluster_id"]), row["response"]) for row in rows]

    assert plan("--large", 1, "--small", 1, "--box", -117, 42, -115, 44) == [(ids[1], "large"), (ids[2], "small")]
    assert {cluster for cluster, _ in plan("--medium", 9)} == {stale, *ids[:3]}
    see(season, *heat(1, 0.5, east=50), *heat(1, 0.9, east=50))
    assert stale not in dict(plan("--medium", 9))
    assert plan("--large", 1, "--box", -100, 30, -99, 31) == []


def test_a_chip_shows_the_past_with_north_up_and_never_the_future(db):
    db.ok("load", db.raster("land_cover.tif", np.repeat([[1], [10]], 8, axis=1).astype("uint8")))
    db.add(*heat(1), *heat(1, 0.5, east=4), *heat(1, -1, north=5), *heat(1, -10, east=-4), *heat(12, 1))
    db.refresh()
    with connect(db.url) as connection:
        rows = samples.with_ids(connection, db.column("SELECT cluster_day_id FROM cluster_days"))
        rows = rows.query("day.dt.day == 20 and daytime_pixels > 0")
        both = pd.concat([rows, forecast.before_night(rows)])
        whole, afternoon = chips.chips(connection, both, ["land_cover"])
    places = {name: np.argwhere(whole[..., channel]).tolist() for channel, name in enumerate(chips.HEAT)}
    assert places["daytime"] == places["own"] == [[7, 8]]
    assert np.array(places["night"] + places["yesterday"]) == pytest.approx(np.array([[8, 12], [2, 9]]), abs=1)
    assert places["earlier"] == []
    assert not afternoon[..., chips.HEAT.index("night")].any()
    forest = whole[..., len(chips.HEAT)]
    assert forest[:4].all()
    assert not forest[-4:].any()


def test_the_best_on_validation_becomes_active_and_trees_stand_in_without_tensorflow(season, monkeypatch):
    quick = ["severity", "train", "--epochs", 1, "--architecture", "small"]
    calibrated_on, calibration = [], forecast.calibration
    monkeypatch.setattr(
        forecast, "calibration", lambda *given: calibrated_on.append(len(given[1])) or calibration(*given)
    )
    held_out, tested_half = [], networks._tested_half
    monkeypatch.setattr(
        networks, "_tested_half", lambda rows, seed: held_out.append(len(rows)) or tested_half(rows, seed)
    )
    season.ok(*quick)
    # The days that it reports on are not those that it was calibrated and chosen on.
    tested = season.value("SELECT DISTINCT n FROM current_metrics WHERE setting = 'all clusters'")
    assert calibrated_on[-1] + tested == held_out[0]
    ranking = "SELECT model FROM current_metrics WHERE (setting, metric) = ('all clusters', 'log_loss') ORDER BY value"
    assert len(season.column(ranking)) == 6
    assert season.value("SELECT kind FROM active_forecast_model") == "lightgbm"

    monkeypatch.setitem(forecast.SETTINGS, "min_data_in_leaf", 10**6)
    monkeypatch.setattr(networks, "LOSSES", ["hybrid"])
    assert "hybrid is now the active forecast" in season.ok(*quick)
    see(season, *heat(30), *heat(1, east=100))
    latest = "SELECT model, p_large FROM severity_predictions WHERE day = '2025-07-20' ORDER BY pixels"
    (_, small), (model, large) = season.rows(latest)
    assert model == "hybrid"
    assert large > small

    monkeypatch.setattr(tensorflow, "find_spec", lambda _: None)
    season.add(*heat(1, 0.5))
    assert "[tensorflow]" in season.run("score").stderr
    assert season.rows(latest)[0][0] == "lightgbm"
