"""Fit, validate, store and activate a classifier, and the forecast that goes with it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import TypeVar

import numpy as np
import pandas as pd
from psycopg.types.json import Jsonb

from firesift.models import metrics
from firesift.models.detection import boosting, classifier
from firesift.models.detection.triage import Cutoffs
from firesift.models.evaluation.alerts import Alerts
from firesift.models.splits import UnsplittableError, balanced
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.database.settings import read_cutoffs
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import samples
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.training import forecasts, registry, runs

T = TypeVar("T")
TRAINING_SETS = {"paper": "training_set_at", "context": "training_set_at", "goes": "goes_training_set_at"}


@dataclass(frozen=True)
class Learnt:
    """One sensor's classifier, and how it did on held-out blocks."""

    model: classifier.Classifier
    times: pd.Series
    fires: int
    results: list[runs.Record]

    @property
    def figures(self) -> dict[tuple[str, str], float]:
        return {
            (row["sampling"], row["metric"]): row["value"]
            for row in self.results
            if row.get("fold") is None and row.get("setting", "all fires") == "all fires"
        }


@dataclass(frozen=True)
class Trained:
    model_id: int
    viirs: Learnt
    goes: Learnt | str | None
    """Or why there is none, if there are GOES pixels."""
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
            rasters, cutoffs = features.raster_schemes(connection), read_cutoffs(connection)
            has_goes = kind == "context" and scalar(connection, "SELECT EXISTS (SELECT FROM goes_pixels)")
            rows = {each: _training_rows(connection, each, before) for each in ([kind, "goes"] if has_goes else [kind])}
            if kind == "context":
                days, fires = samples.with_targets(connection, before), samples.fire_sightings(connection)

        def learn(each: str) -> Learnt:
            taught = rows.pop(each)
            model, scores = classifier.train(
                taught, each, rasters, alarm_budget, seed, lambda done, total: progress(f"Fitted {done} of {total}")
            )
            results = _validation(model, taught, scores, cutoffs, seed)
            return Learnt(model, taught.acquired_at, taught.fire_id.nunique(), results)

        if isinstance(viirs := _or_why_not(lambda: learn(kind)), str):
            raise FiresiftError(
                f"Too few labels to train on and validate by 5-degree block: {viirs}. "
                "Load more VIIRS detections with the perimeters of their years, and check the coverage table."
            )
        goes = None
        if has_goes:
            progress("Fitting the classifier for GOES")
            goes = _or_why_not(lambda: learn("goes"))
        forecast: forecasts.Validated | str = "the paper's model comes without a forecast"
        if kind == "context":
            progress("Fitting the forecast")
            forecast = _or_why_not(lambda: forecasts.fit_and_validate(connection, days, fires, rasters, seed))
        settings = {"features": kind, "before": before and before.isoformat(), "alarm_budget": alarm_budget}
        with connection.transaction():
            features.hold_still(connection)
            run_id, model_id = _store(connection, viirs, goes if isinstance(goes, Learnt) else None, seed, settings)
            objection = None if force else scalar(connection, "SELECT objection_to(%s)", model_id)
            if not objection:
                registry.activate(connection, "models", model_id)
            if not isinstance(forecast, str):
                forecast.scorecard.store(connection, run_id)
                forecast.candidate.store(connection, run_id, activate=not objection)
    return Trained(model_id, viirs, goes, objection, forecast if isinstance(forecast, str) else forecast.skill())


def _training_rows(connection: Connection, kind: str, before: datetime | None) -> pd.DataFrame:
    return features.read_inputs(connection, kind, f"SELECT * FROM {TRAINING_SETS[kind]}(%s)", before or "infinity")


def _or_why_not(fit: Callable[[], T]) -> T | str:
    try:
        return fit()
    except UnsplittableError as error:
        return str(error)


def _store(
    connection: Connection, viirs: Learnt, goes: Learnt | None, seed: int, settings: runs.Record
) -> tuple[int, int]:
    """The ids of the run and of its model."""
    model = viirs.model
    trees = {output: boosting.SETTINGS[role] for output, role in classifier.ROLES[model.kind].items()}
    results, of_goes = viirs.results, None
    if goes:
        trees |= {role: boosting.SETTINGS[role] for role in classifier.ROLES["goes"].values()}
        results = results + [row | {"experiment": f"goes_{row['experiment']}"} for row in goes.results]
        of_goes = Jsonb({name: getattr(goes.model, name) for name in ("features", "boosters", "settings")})
    settings = settings | {"lightgbm": trees}
    run_id = runs.start_run(connection, "train", viirs.times, seed, settings, runs.library_versions())
    runs.finish_run(connection, run_id, results)
    stored = {"features": model.features, "settings": Jsonb(model.settings), "boosters": Jsonb(model.boosters)}
    return run_id, registry.store(connection, "models", run_id=run_id, kind=model.kind, goes=of_goes, **stored)


def _validation(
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
