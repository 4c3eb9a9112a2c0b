"""Fit, validate, store and activate a classifier, and the forecast that goes with it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

import numpy as np
import pandas as pd
from psycopg.types.json import Jsonb

from firesift.models import inputs, metrics
from firesift.models.detection import boosting, classifier
from firesift.models.detection.triage import Cutoffs
from firesift.models.evaluation.alerts import Alerts
from firesift.models.splits import UnsplittableError, balanced
from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.database.settings import read_cutoffs
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import samples
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.training import forecasts, registry, runs


@dataclass(frozen=True)
class Trained:
    model_id: int
    kind: str
    detections: int
    fires: int
    figures: dict[tuple[str, str], float]
    objection: str | None
    """Why it was not activated."""
    forecast: forecasts.Skill | str
    """Or why there is none."""


def train(
    url: str,
    kind: str = "context",
    before: datetime | None = None,
    alarm_budget: float = 5,
    seed: int = 42,
    force: bool = False,
    progress: Progress = silent,
) -> Trained:
    with connect(url) as connection:
        progress("Reading features")
        with features.up_to_date(connection, kind):
            rasters, chosen = features.raster_schemes(connection), "SELECT * FROM training_set_at(%s)"
            rows = features.read_inputs(connection, inputs.FEATURES[kind], chosen, before or "infinity")
            days = samples.with_targets(connection, before) if kind == "context" else None
        model, scores = _fit(rows, kind, rasters, alarm_budget, seed, progress)
        results = _validation(model, rows, scores, read_cutoffs(connection), seed)
        forecast: forecasts.Validated | str = "the paper's model comes without a forecast"
        if days is not None:
            progress("Fitting the forecast")
            try:
                forecast = forecasts.fit_and_validate(connection, days, rasters, seed)
            except UnsplittableError as error:
                forecast = str(error)
        settings = {
            "features": kind,
            "before": before and before.isoformat(),
            "alarm_budget": alarm_budget,
            "lightgbm": {output: boosting.SETTINGS[role] for output, role in classifier.ROLES[kind].items()},
        }
        with connection.transaction():
            features.hold_still(connection)
            run_id = runs.start_run(connection, "train", rows.acquired_at, seed, settings, runs.library_versions())
            runs.finish_run(connection, run_id, results)
            stored = {"features": model.features, "settings": Jsonb(model.settings), "boosters": Jsonb(model.boosters)}
            model_id = registry.store(connection, "models", run_id=run_id, kind=kind, **stored)
            objection = None if force else scalar(connection, "SELECT objection_to(%s)", model_id)
            if not objection:
                registry.activate(connection, "models", model_id)
            if not isinstance(forecast, str):
                forecast.scorecard.store(connection, run_id)
                forecast.candidate.store(connection, run_id, activate=not objection)
    figures = {
        (row["sampling"], row["metric"]): row["value"]
        for row in results
        if row.get("fold") is None and row.get("setting", "all fires") == "all fires"
    }
    skill = forecast if isinstance(forecast, str) else forecast.skill()
    return Trained(model_id, kind, len(rows), rows.fire_id.nunique(), figures, objection, skill)


def _fit(
    rows: pd.DataFrame, kind: str, rasters: dict[str, str], alarm_budget: float, seed: int, progress: Progress
) -> tuple[classifier.Classifier, pd.DataFrame]:
    try:
        return classifier.train(
            rows, kind, rasters, alarm_budget, seed, lambda done, total: progress(f"Fitted {done} of {total}")
        )
    except UnsplittableError as error:
        raise FiresiftError(
            f"Too few labels to train on and validate by 5-degree block: {error}. "
            "Load more VIIRS detections with the perimeters of their years, and check the coverage table."
        ) from error


def _validation(
    model: classifier.Classifier, rows: pd.DataFrame, scores: pd.DataFrame, cutoffs: Cutoffs, seed: int
) -> list[runs.Record]:
    validated = rows.is_validated.to_numpy(bool)
    is_listed = (model.tiers(rows, scores, cutoffs) != "low")[validated]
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
