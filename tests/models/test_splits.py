import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from firesift.models import splits

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame({"x_m": RANDOM.uniform(0, 1e5, 600), "y_m": RANDOM.uniform(0, 1e4, 600)})
Y = RANDOM.random(600) < 0.3
STRIPS = (ROWS.x_m // 1e4).to_numpy()
TIMES = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(RANDOM.uniform(0, 365, 600), "D")


@given(st.lists(st.tuples(st.integers(0, 11), st.booleans()), min_size=1, max_size=80), st.integers(1, 4))
def test_groups_are_held_out_whole_with_both_classes_or_refused(rows, n_splits):
    groups, y = map(np.array, zip(*rows, strict=True))
    try:
        folds = list(splits.GroupFolds(n_splits).split(y, y, groups))
    except splits.UnsplittableError:
        # Only a shortage of groups is a reason to refuse.
        assert min(len(set(groups[y])), len(set(groups[~y]))) < 2 * max(n_splits, 2)
        return
    assert len(folds) == n_splits
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert set(y[train]) == set(y[test]) == {True, False}
    if n_splits > 1:
        assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(y)))


@pytest.mark.parametrize(
    ("splitter", "groups", "folds"),
    [
        (splits.RandomFolds(), None, 5),
        (splits.GroupFolds(gap_m=2000), STRIPS, 5),
        (splits.TemporalFolds(3), TIMES, 3),
        (splits.LeaveOneOut(), STRIPS, 10),
    ],
)
def test_scikit_learn_takes_them(splitter, groups, folds):
    assert np.isfinite(cross_val_score(LogisticRegression(), ROWS / 1, Y, groups=groups, cv=splitter)).sum() == folds


def test_a_gap_keeps_training_rows_away_and_the_audit_shows_it():
    rows = ROWS.assign(fire_id=pd.Series(STRIPS // 2).where(Y))
    for train, test in splits.GroupFolds(gap_m=3000).split(rows, Y, STRIPS):
        nearest = cdist(ROWS.iloc[test], ROWS.iloc[train]).min()
        audit = splits.leakage(rows.iloc[train], rows.iloc[test])
        assert 3000 <= nearest == pytest.approx(audit["nearest_km_min"] * 1000)
        assert audit["shared_fires"] == len(set(rows.fire_id[train].dropna()) & set(rows.fire_id[test].dropna()))


def test_the_papers_temporal_split_tests_on_autumn():
    ((train, test),) = splits.TemporalFolds(1).split(ROWS, Y, TIMES)
    assert (TIMES[train].month.max(), TIMES[test].month.min()) == (8, 9)
    with pytest.raises(splits.UnsplittableError, match="test part"):
        list(splits.TemporalFolds(1).split(ROWS, Y & (TIMES.month < 9), TIMES))


def test_a_balanced_sample_stays_within_its_rows():
    sample = splits.balanced(np.arange(300), Y, most=50)
    assert (Y[sample].sum(), len(set(sample)), sample.max() < 300) == (50, 100, True)
