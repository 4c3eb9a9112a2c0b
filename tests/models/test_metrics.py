import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from firesift.models import metrics
from firesift.models.evaluation.alerts import Alerts

# Few distinct scores, so that ties are common. None lies on the edge of a calibration bin.
ROWS = st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.03, 0.21, 0.27, 0.55, 0.84, 0.99, 1])), min_size=2)


def by_scikit_learn(y, score, weight=None):
    weight = np.ones(len(y)) if weight is None else weight
    y, score = np.repeat(y, weight.astype(int)), np.repeat(score, weight.astype(int))
    flagged = score >= 0.5
    tn, fp, fn, tp = sk.confusion_matrix(y, flagged).ravel()
    observed, predicted = calibration_curve(y, score, n_bins=10)
    sizes = np.histogram(score, 10, (0, 1))[0]
    return {
        "precision": sk.precision_score(y, flagged, zero_division=0),
        "recall": sk.recall_score(y, flagged),
        "f1": sk.f1_score(y, flagged),
        "mcc": sk.matthews_corrcoef(y, flagged),
        "fpr": 1 - sk.recall_score(~y, ~flagged),
        "fnr": 1 - sk.recall_score(y, flagged),
        "pr_auc": sk.average_precision_score(y, score),
        "roc_auc": sk.roc_auc_score(y, score),
        "brier": sk.brier_score_loss(y, score),
        "ece": np.average(np.abs(observed - predicted), weights=sizes[sizes > 0]),
        **{"tp": tp, "fp": fp, "fn": fn, "tn": tn},
    }


@given(ROWS.filter(lambda rows: len({y for y, _ in rows}) == 2))
def test_every_metric_equals_scikit_learns(rows):
    y, score = map(np.array, zip(*rows, strict=True))
    expected = by_scikit_learn(y, score)
    assert set(metrics.METRICS) <= set(expected)
    assert metrics.evaluate(y, score, expected) == pytest.approx(expected, abs=1e-6)


@pytest.fixture
def fires():
    """Forty groups whose rows are near copies, as the pixels of a fire are."""
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 25)
    y = groups % 2 == 0
    return y, np.clip(0.35 + 0.3 * y + random.normal(0, 0.2, 40)[groups] + random.normal(0, 0.03, 1000), 0, 1), groups


def test_grouped_intervals_equal_a_loop_over_the_same_resamples(fires):
    y, score, groups = fires
    random = np.random.default_rng(7)
    draws = [np.bincount(random.integers(40, size=40), minlength=40)[groups] for _ in range(60)]
    resampled = pd.DataFrame([by_scikit_learn(y, score, weight) for weight in draws])
    resampled["ece"] += by_scikit_learn(y, score)["ece"] - resampled.ece.median()
    expected = resampled.quantile([0.025, 0.975])
    for name, estimate in metrics.bootstrap(y, score, groups, resamples=60, seed=7).items():
        assert estimate[1:] == pytest.approx(expected[name].tolist(), abs=1e-5)


def test_row_intervals_match_scipys_and_are_far_narrower(fires):
    y, score, groups = fires
    rows, grouped = (metrics.bootstrap(y, score, each, ["brier"])["brier"] for each in (None, groups))
    expected = stats.bootstrap([(score - y) ** 2], np.mean, method="percentile", rng=0).confidence_interval
    assert rows[1:] == pytest.approx(tuple(expected), abs=0.002)
    assert grouped.high - grouped.low > 3 * (rows.high - rows.low)


def test_a_paired_test_finds_a_real_gap_and_no_false_one(fires):
    y, score, groups = fires
    gap, p_value = metrics.paired_test(y, y * 1.0, score, groups)
    assert gap.value == pytest.approx(1 - sk.f1_score(y, score >= 0.5))
    assert gap.low > 0
    assert p_value < 0.01
    assert metrics.paired_test(y, score, score, groups) == ((0, 0, 0), 1)


def test_even_odds_move_the_base_rate_to_a_half():
    assert metrics.at_even_odds(np.array([0, 0.2, 0.5, 1]), 0.2) == pytest.approx([0, 0.5, 0.8, 1])


def test_alerts_count_fires_and_places_not_pixels():
    rows = pd.DataFrame(
        [
            ("2024-07-01 09:00", 0, "early", 0.2),
            ("2024-07-01 09:10", 0, "early", 0.9),
            ("2024-07-01 09:00", 0, None, 0.99),  # in a fire's square and day, so no false alarm
            ("2024-07-01 09:00", 20, "late", 0.1),
            ("2024-07-01 20:00", 20, "late", 0.9),
            ("2024-07-01 09:00", 40, None, 0.8),
            ("2024-07-01 20:00", 41, None, 0.7),
            ("2024-07-01 09:00", 60, None, 0.5),
        ],
        columns=["acquired_at", "km", "fire_id", "score"],
    )
    times = pd.to_datetime(rows.acquired_at, utc=True)
    alerts = Alerts(
        rows.assign(acquired_at=times, x_m=rows.km * 1000, y_m=0, is_wildfire=rows.fire_id.notna(), acres=5)
    )
    score = rows.score.to_numpy()
    assert alerts.alarms(score).tolist() == [0.8, 0.5]
    hits = alerts.hits(score, alerts.threshold(score, alarms_per_day=1))
    assert hits["first_pass_recall", "all fires"].tolist() == [True, False]
    assert hits["within_24h_recall", "under 100 acres"].tolist() == [True, True]
    assert hits["first_pass_recall", "November to April"].tolist() == []


@given(st.integers(0, 1000), st.integers(3, 30))
def test_an_interval_holds_its_estimate_even_for_a_calibrated_model_in_few_groups(seed, groups):
    random = np.random.default_rng(seed)
    score = random.random(600)
    found = metrics.bootstrap(random.random(600) < score, score, random.integers(groups, size=600), resamples=50)
    assert all(low <= value <= high for value, low, high in found.values())
    assert found["ece"].low < found["ece"].value
