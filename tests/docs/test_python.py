"""The examples of docs/python.md, run as they are written, and what else the API promises."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC
from world import pixel

import firesift
from firesift.models.networks.losses import CostLoss
from firesift.pipeline.demo import season as simulate

EXAMPLES = re.findall("```python\n(.*?)```", (Path(__file__).parents[2] / "docs/python.md").read_text(), re.S)


@pytest.fixture(scope="module")
def ran(new_world):
    """The examples' variables, and their database."""
    with new_world() as world, pytest.MonkeyPatch.context() as patch:
        patch.chdir(world.folder)
        patch.setenv("FIRESIFT_DATABASE_URL", world.url)
        Path("my-data").mkdir()
        simulate.write_season(Path("my-data"), seed=1, scale=0.3, live_week=True)
        shutil.copy("my-data/simulated_feed_7d.csv", "firms_7_days.csv")
        keras.utils.set_random_seed(0)
        names = {"world": world}
        for example in EXAMPLES:
            exec(example, names)
        yield type("Ran", (), names)


def balanced_f1(results):
    rows = results.query("experiment == 'regimes' and metric == 'f1' and sampling == 'balanced'")
    return rows.set_index(["model", "regime"]).value


def test_a_frame_comes_back_with_its_scores(ran):
    pd.testing.assert_frame_equal(ran.scored[ran.week.columns], ran.week)
    assert set(ran.fires.cluster_id) <= set(ran.to_look_at.cluster_id)
    # The simulated flares are those that burnt in the year before too.
    is_flare = ran.db.classify(ran.week).likely_source == "persistent"
    assert ran.scored.probability[is_flare].mean() < ran.scored.probability[~is_flare].mean() / 2
    assert set(ran.fires.cluster_id) == set(ran.scored.cluster_id[ran.scored.probability >= 0.5]) != set()


def test_any_index_types_and_order_give_the_stored_scores(ran):
    week = ran.week.assign(acq_date=pd.to_datetime(ran.week.acq_date)).sample(frac=1, random_state=0)
    week = week.set_axis(["same"] * len(week)).rename(columns={"frp": "power"})
    before = week.copy()
    scored = ran.db.classify(week, columns={"frp": "power"})
    pd.testing.assert_frame_equal(week, before)
    pd.testing.assert_frame_equal(scored[week.columns], before)
    both = scored.merge(ran.db.pixels(since="2025-08-01"), on=["latitude", "longitude"])
    assert len(both) == len(week)
    assert (both.priority_x == both.priority_y).all()


def test_the_connection_returns_what_sql_holds(ran):
    assert ran.loaded.query("kind == 'detections'").added.sum() == ran.world.value("SELECT count(*) FROM detections")
    assert ran.training.is_active
    assert ran.training.metrics.query("metric == 'f1'").value.min() > 0.6
    assert ran.queue.cluster_id.tolist() == ran.world.column("SELECT cluster_id FROM review_queue ORDER BY rank") != []
    assert ran.queue.crs == ran.outlines.crs == "EPSG:4326"
    assert ran.outlines.cluster_id.is_unique
    assert (ran.outlines.to_crs(5070).area / 4046.86).tolist() == pytest.approx(ran.outlines.acres.tolist(), rel=0.02)
    assert len(ran.autumn) == ran.world.value("SELECT count(*) FROM detections WHERE acquired_at >= '2024-10-01'")
    assert ran.autumn.pixels_3km_now.min() == 1
    assert not {"is_wildfire", "fire_id", "latitude"} & set(ran.known)
    assert ran.db.sql("SELECT %s AS text; ", "'; --").text[0] == "'; --"
    with pytest.raises(firesift.FiresiftError, match="latitude is 134"):
        ran.db.load(ran.world.csv([pixel(latitude=134)]))


def test_an_estimator_of_ones_own_is_measured_beside_the_papers(ran):
    assert balanced_f1(ran.results).index.tolist() == [
        (model, regime) for regime in ("random", "spatial_block") for model in ("yours", "gcc")
    ]
    assert balanced_f1(ran.results).min() > 0.7
    shared = ran.results.query("metric == 'shared_fires'").groupby("regime").value.sum()
    assert shared["random"] > 5 * shared["spatial_block"]
    assert {"f1_difference", "first_pass_recall_at_2"} <= set(ran.results.metric)


def test_extra_columns_reach_the_estimator_row_for_row_and_the_splits_expose_a_leak(ran):
    def f1(estimator, **given):
        return balanced_f1(ran.db.study(estimator, against=None, resamples=20, **given))["yours"]

    answer = ran.y.rename("answer").sample(frac=1, random_state=0).reset_index()
    assert f1(LinearSVC(), features=[], extra=answer).tolist() == [1, 1]
    where = f1(ran.RandomForestClassifier(20, random_state=0), features=["latitude", "longitude"])
    assert where["random"] > 0.9 > 0.7 > where["spatial_block"]
    # The default features have missing values, which this one cannot take.
    assert f1(LogisticRegression(solver="liblinear"), regimes="random")["random"] > 0.7
    for given, cause in [
        ({"features": ["is_wildfire_1000"]}, "no feature is_wildfire_1000"),
        ({"extra": answer.drop(columns="detection_id")}, "detection_id"),
        ({"extra": answer.assign(answer="yes")}, "must be numeric"),
        ({"regimes": ["leave_year_out"]}, "cannot be split"),
    ]:
        with pytest.raises(firesift.FiresiftError, match=cause):
            f1(DummyClassifier(), **given)


def test_the_bootstrap_takes_our_own_fire_ids(ran):
    assert ran.judged.fire_id.isna().any()
    assert ran.low < ran.value == pytest.approx(f1_score(ran.y, ran.probability >= 0.5))
    by_row = ran.bootstrap(ran.y, ran.probability)["f1"]
    assert ran.high - ran.low > 1.5 * (by_row.high - by_row.low)
    assert len(ran.by_block) == 5
    for train, test in ran.GroupFolds(3).split(ran.X, ran.y, ran.judged.fire_id):
        assert not set(ran.judged.fire_id.iloc[train].dropna()) & set(ran.judged.fire_id.iloc[test].dropna())


def test_the_cost_loss_makes_cheaper_calls_and_is_saved_with_its_model(ran):
    dollars, actual = ran.db.costs(), ran.days.severity.to_numpy()
    plain = keras.models.clone_model(ran.model)
    plain.compile(keras.optimizers.Adam(0.1), "sparse_categorical_crossentropy")
    plain.fit(ran.size, actual, epochs=30, batch_size=512, verbose=0)
    assert dollars[actual, ran.calls].sum() < dollars[actual, plain(ran.size).numpy().argmax(axis=1)].sum()
    ran.model.save("mine.keras")
    assert keras.saving.load_model("mine.keras").loss.dollars.tolist() == dollars.tolist()


def test_the_cost_loss_takes_any_classes_and_either_kind_of_label():
    chances, loss = np.array([[0.75, 0.25], [0.5, 0.5]]), CostLoss([[0, 4e6], [20e6, 0]], alpha=1, beta=0)
    for labels in ([0, 1], [[0], [1]], np.eye(2)):
        assert float(loss(np.array(labels), chances)) == pytest.approx((1 + 10) / 2)
    with pytest.raises(ValueError, match="gives 3 chances"):
        loss(np.array([0]), np.full((1, 3), 1 / 3))


def test_importing_the_package_is_light_and_offers_its_names():
    code = "import sys, firesift; assert 'pandas' not in sys.modules; from firesift import *; Database.classify"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
