import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
from world import feature, km, perimeter, pixel, square_km

from firesift.models import inputs
from firesift.models.detection import reasons
from firesift.models.evaluation.alerts import Alerts

SCORES = (
    "SELECT probability, priority, tier, reasons FROM scored_detections ORDER BY acquired_at, latitude, longitude, frp"
)
LATER = "2025-01-08 09:30"


def new_scores(world, columns):
    world.ok("score")
    return world.rows(
        f"SELECT {columns} FROM scored_detections WHERE acquired_at > '2025-01-05' ORDER BY longitude, latitude"
    )


def test_every_detection_is_scored_by_trees_that_never_saw_it(season):
    rows = season.frame("SELECT * FROM model_inputs JOIN predictions USING (detection_id, acquired_at)")
    assert len(rows) == season.value("SELECT count(*) FROM detections")
    trained_on = rows[
        rows.detection_id.isin(season.column("SELECT detection_id FROM training_set"))
        & (rows.acquired_at < "2024-10-01")
    ]
    assert set(trained_on.basis) == {"out_of_fold"}
    assert set(rows.basis[rows.acquired_at >= "2024-10-01"]) == {"unseen"}
    # So a dashboard that computes performance from the scores gets the validated figure.
    validated = season.value(
        "SELECT value FROM metrics WHERE experiment = 'validation' AND metric = 'brier' AND sampling = 'natural' "
        "AND fold IS NULL"
    )
    assert ((trained_on.probability - trained_on.is_wildfire) ** 2).mean() == pytest.approx(validated, abs=1e-6)
    assert validated < 0.15


def test_nothing_after_the_last_day_is_learnt_and_training_repeats_exactly(season):
    season.rows(
        "UPDATE label_store SET is_wildfire = NOT is_wildfire "
        "WHERE detection_id IN (SELECT detection_id FROM detections WHERE acquired_at >= '2024-10-01')"
    )
    season.ok("train", "--until", "2024-09-30")
    assert season.rows("SELECT count(*), count(DISTINCT (boosters, settings)) FROM models") == [(2, 1)]
    assert season.value("SELECT bool_and(data_until < '2024-10-01' AND libraries ? 'lightgbm') FROM runs")


def test_tiers_follow_the_probability_and_the_budget(season):
    season.ok("train", "--alarm-budget", 0.2)
    season.ok("score")
    rows = season.frame(
        "SELECT * FROM model_inputs JOIN predictions USING (detection_id, acquired_at) WHERE is_wildfire IS NOT NULL"
    )
    assert ((rows.tier == "high") == (rows.probability >= 0.8)).all()
    assert (rows.probability[rows.tier == "low"] < 0.5).all()
    settings, alerts = season.value("SELECT settings FROM models WHERE model_id = 2"), Alerts(rows)
    raised = rows.priority > settings["review_priority"]
    assert ((rows.tier != "low") | rows.is_rationed)[raised].all()
    assert alerts.alarms(raised.to_numpy(float)).sum() == pytest.approx(
        0.2 * alerts.million_square_miles() * alerts.days, abs=3
    )


def test_a_clearly_worse_model_is_stored_but_not_activated(season):
    before = season.rows(SCORES)
    season.rows("UPDATE label_store SET is_wildfire = hashtext(detection_id::text) % 2 = 0")
    season.rows("UPDATE label_store SET fire_id = CASE WHEN is_wildfire THEN detection_id::text END")
    assert "stored but not activated" in season.ok("train")
    assert season.rows("SELECT model_id, activated_at IS NOT NULL FROM models ORDER BY 1") == [(1, True), (2, False)]
    assert season.rows(SCORES) == before
    assert "not activated" not in season.ok("train", "--force")
    assert season.rows(SCORES) == before
    assert season.column("SELECT DISTINCT is_stale FROM scored_detections") == [True]


def test_the_papers_model_reads_no_coordinates_and_is_stored_as_text(season):
    assert "stored but not activated" in season.ok("train", "--features", "paper")
    assert season.value("SELECT kind FROM active_model") == "context"
    season.ok("train", "--features", "paper", "--force")
    season.ok("score")
    stored = lgb.Booster(model_str=season.value("SELECT boosters ->> 'probability/-1' FROM models WHERE model_id = 3"))
    assert stored.feature_name() == inputs.COORDINATE_FREE + inputs.PAPER_GROUPS["cluster"]
    assert season.rows("SELECT DISTINCT model_id, priority = probability FROM scored_detections") == [(3, True)]


def test_too_few_labels_are_a_plain_error(db):
    assert "Too few labels" in db.error("train")
    db.add_perimeters(perimeter("Park", square_km(2)))
    db.add(pixel(), pixel(km(9)))
    assert "1 wildfire detections of 1 fires and 1 others" in db.error("train")
    assert "nothing to report" in db.error("report", "-o", db.folder / "report.html")
    assert "perimeters" in db.error("study", "--year", 2020)


def test_a_late_pass_gives_the_scores_of_a_timely_one(season, new_world, season_template):
    first, second = pixel(on="2025-01-07 20:00"), pixel(on=LATER)
    season.add(first, second)
    with new_world(season_template.name) as late:
        late.add(second)
        assert "Scored 1 " in late.ok("score")
        late.add(first)
        assert new_scores(late, "probability, priority, reasons") == new_scores(
            season, "probability, priority, reasons"
        )
        assert "Scored 0 " in late.ok("score")


def test_a_large_or_intense_first_pass_in_january_is_never_low(season):
    season.rows("""UPDATE models SET settings = settings || '{"review_priority": 1, "calibration": [1, -30]}'""")
    front = [pixel(km(n % 7 * 0.4, n // 7 * 0.4), LATER) for n in range(50)]
    season.add(*front, pixel(km(100), LATER, frp=400), pixel(km(200), LATER))
    assert new_scores(season, "tier") == [("review",)] * 51 + [("low",)]


def test_modis_is_stored_and_not_scored_and_a_new_sensor_or_season_is_marked(season):
    season.add(pixel(on=LATER, satellite="Terra", confidence=90), pixel(km(50), "2025-06-01 20:00", satellite="N21"))
    season.add(pixel(km(60), "2025-06-01 20:00"), pixel(km(70), "2025-12-01 20:00"))
    assert new_scores(season, "satellite, unfamiliar") == [("NOAA-21", "sensor"), ("SNPP", None), ("SNPP", "season")]


def test_rasters_are_learnt_and_a_finer_one_is_read_unless_the_model_knows_only_its_own(season):
    west = (-125, 30, -100, 50)
    hills = np.random.default_rng(0).uniform(0, 3000, (40, 50)).astype("float32")
    regions = [
        feature(square_km(1500, (-112, 42)), US_L3NAME="West"),
        feature(square_km(200, (-84, 33)), US_L3NAME="East"),
    ]
    season.ok("load", season.raster("elevation.tif", hills, west), season.geojson(*regions))
    season.ok("train")
    assert season.value("SELECT 'relief_m' = ANY (features) FROM models WHERE model_id = 2")
    season.add(pixel(on="2025-07-01"), pixel((-84, 33), "2025-07-01"))
    assert new_scores(season, "unfamiliar") == [(None,), ("ecoregion",)]
    learnt = season.rows(SCORES)

    season.ok("load", season.raster("dem.tif", np.kron(hills, np.ones((20, 20), "float32")), west))
    assert "ignores it" not in season.run("score").stderr
    assert [row[:3] for row in season.rows(SCORES)] == [row[:3] for row in learnt]
    # As a model of 0.2 has them.
    season.rows(
        """UPDATE models SET activated_at = now(), features = array_replace(array_replace(array_replace(features,
            'mean_elevation_m', 'elevation_m'), 'relief_m', 'slope_deg'), 'rise_m', 'prominence_m')
        WHERE model_id = 2"""
    )
    assert "ignores it" in season.run("score").stderr
    ignored = [row[:3] for row in season.rows(SCORES)]
    season.ok("unload", season.folder / "dem.tif", season.folder / "elevation.tif")
    assert [row[:3] for row in learnt] != ignored == [row[:3] for row in season.rows(SCORES)]


def test_flares_are_persistent_and_say_why(season):
    sources = season.frame(
        """SELECT likely_source, reasons, tier FROM scored_detections JOIN persistence USING (detection_id)
        WHERE is_persistent AND acquired_at > '2024-04-01'"""
    )
    assert (sources.likely_source == "persistent").mean() > 0.95
    assert (sources.tier == "low").mean() > 0.95
    assert sources.reasons.str.contains("against: (?:site|area) often hot before").mean() > 0.9


def test_contributions_add_up_to_the_score():
    seen = np.random.default_rng(0).normal(size=(500, 3))
    booster = lgb.train({"objective": "binary", "verbose": -1}, lgb.Dataset(seen, seen[:, 0] + seen[:, 1] > 0), 20)
    contributions = reasons.Explainer(booster, ["signal", "signal", "noise"]).contributions(seen)
    assert np.ptp(booster.predict(seen, raw_score=True) - contributions.sum(axis=1)) < 1e-4
    noise, signal = pd.DataFrame(contributions).abs().mean()
    assert signal > 10 * noise
