"""A classifier's figures on its held-out blocks, as rows of the metrics table."""

from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import pandas as pd

from firesift.models import metrics
from firesift.models.detection import classifier
from firesift.models.detection.triage import Cutoffs
from firesift.models.evaluation.alerts import Alerts
from firesift.models.splits import balanced
from firesift.pipeline.training import runs


def validation(
    model: classifier.Classifier, rows: pd.DataFrame, scores: pd.DataFrame, cutoffs: Cutoffs, seed: int
) -> list[runs.Record]:
    validated = rows.is_validated.to_numpy(bool)
    is_listed = model.is_listed(rows, scores, cutoffs)[validated]
    rows, scores = rows.loc[validated, [*Alerts.COLUMNS, "block_id"]], scores[validated]
    y, folds = rows.is_wildfire.to_numpy(bool), scores.fold.to_numpy()

    def by_detection(sampling: str) -> list[runs.Record]:
        parts = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
        probability = scores.probability.to_numpy(float)
        if sampling == "balanced":
            parts = [balanced(part, y, seed) for part in parts]
            probability = metrics.at_even_odds(probability, y.mean())
        pooled = np.concatenate(parts)
        estimates = metrics.bootstrap(y[pooled], probability[pooled], rows.block_id.iloc[pooled], seed=seed)
        return [
            {"sampling": sampling, "metric": name, "value": value, "ci_low": low, "ci_high": high, "n": len(pooled)}
            for name, (value, low, high) in estimates.items()
        ] + [
            {"sampling": sampling, "fold": fold, "metric": name, "value": value, "n": len(part)}
            for fold, part in enumerate(parts)
            for name, value in metrics.evaluate(y[part], probability[part]).items()
        ]

    with ThreadPoolExecutor(2) as pool:
        measured = pool.map(by_detection, ["natural", "balanced"])
        alerts = Alerts(rows)
        by_fire = runs.alert_metrics(alerts, scores.priority.to_numpy())
        surfaced = runs.flag_metrics(alerts, is_listed)
        results = [*chain.from_iterable(measured), *by_fire]
    common = {"experiment": "validation", "model": model.kind, "regime": "spatial_block"}
    return [common | row for row in results] + [common | row | {"experiment": "validation_tiers"} for row in surfaced]
