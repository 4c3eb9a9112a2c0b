"""A 1,000-resample bootstrap of six metrics on 27,444 simulated rows, beside a loop over scikit-learn's metrics."""

from time import perf_counter

import numpy as np
from sklearn import metrics as sk

from firesift.models.metrics import bootstrap

ROWS, RESAMPLES, SEED = 27_444, 1000, 42
CUT = {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score, "mcc": sk.matthews_corrcoef}
RANK = {"pr_auc": sk.average_precision_score, "roc_auc": sk.roc_auc_score}


def loop(y, score):
    random, results = np.random.default_rng(SEED), []
    for _ in range(RESAMPLES):
        rows = random.integers(ROWS, size=ROWS)
        truth, scores = y[rows], score[rows]
        results.append([f(truth, scores >= 0.5) for f in CUT.values()] + [f(truth, scores) for f in RANK.values()])
    return np.percentile(results, [2.5, 97.5], axis=0).T


def ours(y, score):
    return [estimate[1:] for estimate in bootstrap(y, score, None, [*CUT, *RANK], 0.5, RESAMPLES, SEED).values()]


def main():
    random = np.random.default_rng(0)
    y = random.random(ROWS) < 0.5
    score = 1 / (1 + np.exp(-random.normal(2 * y - 1, 1.5)))
    seconds, intervals = [], []
    for method in (loop, ours):
        start = perf_counter()
        intervals.append(method(y, score))
        seconds.append(perf_counter() - start)
    np.testing.assert_allclose(*intervals, atol=1e-5)
    print(f"scikit-learn {seconds[0]:.2f} s, firesift {seconds[1]:.2f} s: {seconds[0] / seconds[1]:.0f} times as fast")


if __name__ == "__main__":
    main()
