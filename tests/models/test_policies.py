"""Calls, their prices, and the statistics on them."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from world import PAPER_COSTS

from firesift.models.evaluation import severity, significance
from firesift.models.forecast import policies

SEEDS = st.integers(0, 10**6)


@given(SEEDS, st.integers(0, 5), st.lists(st.integers(0, 3), min_size=3, max_size=3), st.booleans())
def test_dispatch_is_the_cheapest_of_all_possible_assignments(seed, clusters, available, is_papers):
    random = np.random.default_rng(seed)
    chances, matrix = random.dirichlet([0.3] * 4, clusters), PAPER_COSTS if is_papers else random.uniform(0, 9, (4, 4))

    def cost(tiers):
        fits = (np.bincount(np.array(tiers, int), minlength=4)[1:] <= available).all()
        return (chances @ matrix)[np.arange(clusters), np.array(tiers, int)].sum() if fits else np.inf

    cheapest = min(map(cost, product(range(4), repeat=clusters)))
    assert cost(policies.dispatch(chances, matrix, available)) == pytest.approx(cheapest)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=40), SEEDS)
def test_ranking_makes_exactly_the_budgets_calls_and_favours_no_tie(scores, seed):
    scores, shares = np.array(scores), np.random.default_rng(seed).dirichlet([1] * 4)
    calls = policies.ranked(scores, shares)
    assert calls.mean(axis=0) == pytest.approx(shares)
    assert calls.sum(axis=1) == pytest.approx(1)
    gravity = calls @ np.arange(4)
    assert (gravity[:, None] >= gravity - 1e-9)[scores[:, None] >= scores].all()


def test_the_papers_saving_is_matched_without_looking_and_cost_bayes_calls_large_from_a_tiny_chance():
    actual = np.repeat([0, 3], [600, 400])
    blind = severity.cost_each(actual, policies.blind(1000, np.array([0, 0, 0.25, 0.75])), PAPER_COSTS).sum()
    assert blind == pytest.approx(600 * (0.25 * 45e3 + 0.75 * 85e3) + 400 * 0.25 * 9.5e6)
    chances = np.array([[0.999, 0, 0, 0.001], [0.995, 0, 0, 0.005]])
    assert policies.cost_bayes(chances, PAPER_COSTS).argmax(axis=1).tolist() == [1, 3]


def test_large_calls_beyond_the_budget_fall_back_least_certain_first():
    chances = np.array([[0.3, 0, 0.2, 0.5], [0, 0, 0.1, 0.9], [0, 0.1, 0.3, 0.6], [0, 0.6, 0, 0.4]])
    assert [policies.capped(chances, most).argmax(axis=1).tolist() for most in (4, 2, 0)] == [
        [3, 3, 3, 1],
        [0, 3, 3, 1],
        [0, 2, 2, 1],
    ]


@given(SEEDS)
def test_figures_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    actual, chances = np.r_[0:4, random.integers(4, size=30)], random.dirichlet([1] * 4, 34)
    called = chances.argmax(axis=1)
    ours = severity.Resamples(actual, np.arange(34) // 5, 20, seed).figures(policies.likeliest(chances), PAPER_COSTS)
    expected = {
        "total_cost": PAPER_COSTS[actual, called].sum(),
        "accuracy": metrics.accuracy_score(actual, called),
        "kappa": metrics.cohen_kappa_score(actual, called),
        "macro_f1": metrics.f1_score(actual, called, average="macro"),
        "f1_small": metrics.f1_score(actual == 1, called == 1),
        "recall_large": metrics.recall_score(actual == 3, called == 3),
        "catastrophic_misses": ((actual == 3) & (called == 0)).sum(),
        "overcalls": (called > actual).sum(),
    }
    assert {name: ours[name].value for name in expected} == pytest.approx(expected)
    calibration = severity.calibration(actual, chances)
    assert calibration["brier"] == pytest.approx(metrics.brier_score_loss(actual, chances))
    assert calibration["log_loss"] == pytest.approx(metrics.log_loss(actual, chances))


def test_ece_is_the_gap_between_confidence_and_accuracy():
    chances = np.repeat([[0.85, 0.15, 0, 0], [0.2, 0.45, 0.35, 0]], 4, axis=0)
    actual = np.array([0, 0, 0, 1, 1, 1, 1, 1])
    assert severity.calibration(actual, chances)["ece"] == pytest.approx((0.1 + 0.55) / 2)


@pytest.mark.parametrize(("fires_helped", "is_real"), [(1, False), (12, True)])
def test_many_days_of_one_fire_convince_only_the_papers_tests(fires_helped, is_real):
    fires, actual = np.repeat(np.arange(20), 30), np.full(600, 3)
    ours, theirs = policies.calling(np.where(fires < fires_helped, 3, 0)), policies.calling(np.zeros(600, int))
    for p in significance.tests(actual, ours, theirs, PAPER_COSTS, fires, 1).values():
        assert p.by_image < 0.01
        assert (p.by_fire < 0.01) == is_real
    costs = (severity.cost_each(actual, each, PAPER_COSTS) for each in (ours, theirs))
    assert (severity.Resamples(actual, fires, 500, 1).saving(*costs).low > 0) == is_real


def test_other_matrices_keep_right_calls_free_and_vary_each_mistake_apart():
    matrices = severity.other_matrices(PAPER_COSTS, 2000, 1)
    logs = np.log(matrices[:, [3, 0], [0, 3]] / [42.5e6, 85e3])
    assert not np.einsum("nii->ni", matrices).any()
    assert logs.std(axis=0) == pytest.approx(np.sqrt((0.6**3 - 0.05**3) / 3 / 0.55), rel=0.07)
    assert abs(np.corrcoef(logs.T)[0, 1]) < 0.1
    misses = np.zeros((4, 4))
    misses[3, 0] = 1
    assert severity.monte_carlo(misses, 4 * misses, matrices) == pytest.approx(
        {"win_rate": 1, "saving_p5": 0.75, "saving_median": 0.75, "saving_p95": 0.75}
    )
