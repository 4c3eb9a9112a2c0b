import csv
import io

import numpy as np
import pandas as pd
import pytest
from heat import goes_pixel
from hypothesis import given, settings
from hypothesis import strategies as st
from world import PAPER_COSTS, km, pixel

from firesift.models.evaluation.sightings import Sightings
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
    east, north, half = np.transpose(sorted(spots, key=lambda spot: spot[2]))
    rows = pd.DataFrame(
        {"half": half, "square": east * 10**5 + north, "acquired_at": START + pd.to_timedelta(12 * half, "h")}
    )
    return rows.assign(x_m=east * 1e3, y_m=north * 1e3, tied_to=np.nan, halves_seen=np.nan, squares_seen=np.nan)


def groups(labels):
    return pd.factorize(np.asarray(labels))[0].tolist()


@settings(max_examples=40)
@given(st.sets(st.tuples(st.integers(-3, 3), st.integers(0, 2), st.integers(0, 14)), min_size=1, max_size=25))
def test_small_scars_are_the_clusters_of_the_detections_so_far(spots):
    rows = hot_squares(spots)
    of_row = scars.follow(rows, 2).of_row
    for half, positions in rows.groupby("half").indices.items():
        spot_of_row, links = clustering.neighbours(rows[rows.half <= half], 48)
        then = clustering.connected(links, spot_of_row.max() + 1)[spot_of_row]
        assert groups(of_row[positions]) == groups(then[positions])


def test_two_fires_that_meet_stay_two_and_a_spot_fire_is_absorbed():
    fires = [(east, north, half) for east in (0, 7) for north in range(3) for half in range(10)]
    rows = hot_squares([*fires, (2, 2, 9), *((east, 1, 10) for east in range(1, 7))])
    of_row, found = scars.follow(rows, 30)
    west, *_, east = of_row[-6:]
    assert of_row[-6:].tolist() == [west] * 3 + [east] * 3
    assert found.loc[[west, east]].to_numpy().tolist() == [[*scars.OWN_FIRE.values(), -1]] * 2


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(10, 17))
def test_scars_resume_from_their_totals_as_if_never_stopped(seed, cut):
    random = np.random.default_rng(seed)
    fires = [(east, north, half) for east in (0, 4, 8) for north in range(3) for half in range(10)]
    rows = hot_squares({*fires, *map(tuple, random.integers([0, 0, 10], [9, 4, 18], (70, 3)))})
    whole = scars.follow(rows, 30)
    is_past = rows.half < cut
    latest, found = scars.follow(rows[is_past], 30)
    for _ in range(cut):
        latest = np.where(found.successor[latest] < 0, latest, found.successor[latest])
    rows.loc[is_past, ["tied_to", *scars.OWN_FIRE]] = np.column_stack([latest, found.loc[latest, list(scars.OWN_FIRE)]])
    order = random.permutation(len(rows))
    resumed = scars.follow(rows.iloc[order].reset_index(), 30).of_row[order.argsort()]
    assert groups(resumed[~is_past]) == groups(whole.of_row[~is_past])


@pytest.mark.parametrize(("others", "before_silence"), [(9, (None, None)), (1, (0, "insignificant"))])
def test_the_target_is_the_next_24_hours_unless_a_busy_feed_fell_silent(db, others, before_silence):
    db.add(*flares(others, *np.setdiff1d(np.arange(0, 8, 0.5), [5.5])))
    # The night sees some of the afternoon's ground again, which adds nothing.
    db.add(*heat(2), *heat(30, 1), *heat(9, 1.5), *heat(9, 2.5), *heat(3, 4.5), *heat(1, 6.5))
    db.refresh()
    assert db.rows(
        """SELECT to_char(as_of, 'DD HH24'), pixels, pixels_next_day, class FROM cluster_days
        WHERE longitude < -115 ORDER BY 1"""
    ) == [
        ("21 03", 2, 30, "large"),
        ("22 03", 30, 9, "medium"),
        ("22 11", 30, 9, "medium"),
        ("23 11", 9, 0, "insignificant"),
        ("25 11", 3, *before_silence),
        ("27 11", 1, None, None),
    ]


def test_an_afternoon_looks_ahead_to_its_night_and_back_to_the_last(db):
    db.add(pixel(on="2025-07-20 10:59"), *heat(4), *heat(30, 0.5), *flares(1, 2))
    query = """SELECT has_night, daytime_pixels, night_pixels, pixels_next_day
        FROM severity_features JOIN cluster_days USING (cluster_day_id) WHERE longitude < -115 ORDER BY as_of"""
    assert db.rows(query) == []
    db.refresh()
    assert db.rows(query) == [(True, 0, 1, 30), (False, 4, 1, 30), (True, 4, 30, 0)]


def test_three_satellites_give_the_sizes_of_one(db, new_world):
    """Each sees the fire on a grid of its own, so together they light up more squares."""
    passes = [(20, 0), (12, 0.5), (24, 1), (1, 3)]
    sizes = "SELECT pixels, nearby_pixels, latest_frp, pixels_next_day FROM severity_features"
    sizes += " JOIN cluster_days USING (cluster_day_id, pixels) ORDER BY as_of LIMIT 3"
    db.add(*(row for pixels, day in passes for row in heat(pixels, day)))
    with new_world() as three:
        for shift, satellite in enumerate(["N", "N20", "N21"]):
            three.add(*(row for pixels, day in passes for row in heat(pixels, day, shift / 5, satellite=satellite)))
        assert three.value("SELECT count(DISTINCT cell_of(x_m, y_m, pixel_m())) FROM detections") > 30
        for world in (db, three):
            world.refresh()
        np.testing.assert_allclose(three.frame(sizes), db.frame(sizes), rtol=1e-6)


def test_goes_after_the_pass_gives_a_trend_and_outdates_the_forecast(season):
    def scan(minutes, frp):
        return goes_pixel(km(), START + pd.Timedelta(minutes=minutes), frp=frp)

    see(season, *heat(4), scan(-20, 100), scan(-10, 300))
    # The last belongs to the night.
    season.add(scan(30, 600), scan(8 * 60, 9000))
    assert season.column("SELECT DISTINCT is_stale FROM detection_forecasts WHERE day = '2025-07-20'") == [True]
    season.refresh()
    assert season.rows("SELECT goes_frp_before, goes_trend FROM severity_features WHERE day = '2025-07-20'") == [
        (200, 3)
    ]


def test_fires_are_judged_whole_and_by_their_gravest_forecast():
    columns = ["fire_id", "half", "pixel", "cluster_day_id"]
    seen = [("a", 0, 1, 10), ("b", 0, 2, 11), ("apart", 0, 3, 12), *(("b", 2, square, 13) for square in range(29))]
    touching = pd.DataFrame({"one": ["a"], "other": ["b"]})
    fires = Sightings.of(pd.DataFrame(seen, columns=columns).assign(satellite="N"), touching, [1, 9, 29])
    ids, chances = pd.Series([12, 11, 10]), np.eye(4)[[0, 1, 2]]
    assert fires.among(ids)[["today", "severity", "is_first"]].to_numpy().tolist() == [[2, 3, True], [1, 0, True]]
    assert fires.gravest(ids, chances, PAPER_COSTS).argmax(axis=1).tolist() == [2, 0]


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
    assert (large.forecast_from, large.horizon) == (START.tz_localize("UTC"), "next 24 hours")
    assert f"{small.built_up_km / 1.609344:.1f} mi to built-up" in " ".join(
        season.ok("queue", "--format", "table").split()
    )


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
        afternoon, night = chips.chips(connection, rows.query("day.dt.day == 20"), ["land_cover"])
    places = {name: np.argwhere(afternoon[..., channel]).tolist() for channel, name in enumerate(chips.HEAT)}
    assert places["daytime"] == places["own"] == [[7, 8]]
    assert np.array(places["yesterday"]) == pytest.approx(np.array([[2, 9]]), abs=1)
    assert places["earlier"] == places["night"] == []
    assert np.argwhere(night[..., chips.HEAT.index("daytime")]) == pytest.approx(np.array([[7, 4]]), abs=1)
    forest = afternoon[..., len(chips.HEAT)]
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
    season.add(*heat(1, 0.5, east=100))
    assert "[tensorflow]" in season.run("score").stderr
    assert season.rows(latest)[0][0] == "lightgbm"


def test_only_fires_with_a_perimeter_judge_the_forecast(season):
    judged = set(season.column("SELECT fire_id FROM wildfire_squares()"))
    labelled = set(season.column("SELECT fire_id FROM labels WHERE is_wildfire"))
    assert judged == labelled & set(season.column("SELECT fire_id FROM perimeters")) != labelled
