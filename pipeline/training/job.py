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
from firesift.models.evaluation.alerts import Alerts
from firesift.models.splits import UnsplittableError, balanced
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import samples
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.training import forecasts, runs

# How far a validated figure may fall below the previous model's before the new model is held back.
CLEARLY_WORSE = {("balanced", "f1"): 0.05, ("natural", "first_pass_recall_at_5"): 0.15}


@dataclass(frozen=True)
class Trained:
    model_id: int
    kind: str
    detections: int
    fires: int
    figures: dict[tuple[str, str], float]
    held_back: str | None
    outlook: str

    def __str__(self) -> str:
        lines = [
            f"Model {self.model_id} ({self.kind}) learnt from {self.detections:,} detections and {self.fires:,} "
            "wildfires. On held-out 5-degree blocks:",
            f"  F1 {self.figures['balanced', 'f1']:.3f} balanced, "
            f"{self.figures['natural', 'f1']:.3f} at natural prevalence",
            f"  {self.figures['natural', 'first_pass_recall_at_2']:.0%} of wildfires flagged on their first pass "
            "at 2 false alarms a day",
            self.outlook,
        ]
        if self.held_back:
            lines.append(f"It is stored but not activated: {self.held_back}. To use it anyway, train with --force.")
        return "\n".join(lines)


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
            rasters = features.raster_schemes(connection)
            rows = _labelled(connection, kind, before or "infinity")
            days = samples.with_targets(connection, before) if kind == "context" else None
        try:
            model, scores = classifier.train(
                rows, kind, rasters, alarm_budget, seed, lambda done, total: progress(f"Fitted {done} of {total}")
            )
        except UnsplittableError as error:
            raise FiresiftError(
                f"Too few labels to train on and validate by 5-degree block: {error}. "
                "Load more VIIRS detections with the perimeters of their years, and check the coverage table."
            ) from error
        results = _validation(model, rows, scores, seed)
        figures = {
            (row["sampling"], row["metric"]): row["value"]
            for row in results
            if row.get("fold") is None and row.get("setting", "all fires") == "all fires"
        }
        forecast, judge, outlook = None, None, "The paper's model comes without a forecast of tomorrow's size."
        if days is not None:
            progress("Fitting the forecast")
            try:
                forecast = forecasts.fit_trees(connection, days, rasters, seed)
                judge = forecasts.validation(connection, days, {forecast.kind: forecast.chances}, seed)
                outlook = forecasts.summary(judge, forecast.kind)
            except UnsplittableError as error:
                outlook = f"Tomorrow's size was not learnt: {error}."
        settings = {
            "features": kind,
            "before": before and before.isoformat(),
            "alarm_budget": alarm_budget,
            "lightgbm": {output: boosting.SETTINGS[role] for output, role in classifier.ROLES[kind].items()},
        }
        with connection.transaction():
            features.hold_still(connection)
            held_back = None if force else _shortfall(connection, kind, figures)
            run_id = runs.start_run(connection, "train", rows.acquired_at, seed, settings, runs.library_versions())
            runs.finish_run(connection, run_id, results)
            model_id = scalar(
                connection,
                """INSERT INTO models (run_id, kind, features, settings, boosters, activated_at)
                VALUES (%s, %s, %s, %s, %s, CASE WHEN %s THEN clock_timestamp() END) RETURNING model_id""",
                *(run_id, kind, model.features, Jsonb(model.settings), Jsonb(model.boosters), held_back is None),
            )
            connection.execute("SELECT mark_undone('{scores}')")
            if forecast and judge:
                judge.store(connection, run_id)
                forecast.store(connection, run_id, activate=held_back is None)
    return Trained(model_id, kind, len(rows), rows.fire_id.nunique(), figures, held_back, outlook)


def _labelled(connection: Connection, kind: str, before: datetime | str) -> pd.DataFrame:
    """Rows that the records label, with what analysts' verdicts add or correct."""
    reviewed = read_frame(connection, "SELECT * FROM reviewed_labels(%s)", before).set_index("detection_id")
    condition = "acquired_at < %s AND (is_wildfire IS NOT NULL OR detection_id = ANY (%s::bigint[]))"
    columns = inputs.FEATURES[kind] + features.TRUTH
    rows = features.read_inputs(connection, columns, condition, before, reviewed.index.tolist())
    for name, values in reviewed.items():
        rows[name] = rows[name].mask(rows.detection_id.isin(reviewed.index), rows.detection_id.map(values))
    return rows


def _validation(model: classifier.Classifier, rows: pd.DataFrame, scores: pd.DataFrame, seed: int) -> list[runs.Record]:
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
        surfaced = runs.flag_metrics(alerts, model.tiers(rows, scores) != "low")
        results = [*chain.from_iterable(measured), *by_fire]
    common = {"experiment": "validation", "model": model.kind, "regime": "spatial_block"}
    return [common | row for row in results] + [common | row | {"experiment": "validation_tiers"} for row in surfaced]


def _shortfall(connection: Connection, kind: str, figures: dict[tuple[str, str], float]) -> str | None:
    previous = connection.execute(
        """SELECT m.model_id, sampling, metric, value
        FROM (SELECT * FROM models WHERE kind = %s AND activated_at IS NOT NULL ORDER BY activated_at DESC LIMIT 1) AS m
        JOIN metrics USING (run_id)
        WHERE experiment = 'validation' AND fold IS NULL AND setting IN ('', 'all fires') ORDER BY metric_id""",
        [kind],
    )
    for model_id, sampling, metric, value in previous:
        if (margin := CLEARLY_WORSE.get((sampling, metric))) and figures[sampling, metric] < value - margin:
            return f"its {metric} is {figures[sampling, metric]:.3f}, and model {model_id}'s was {value:.3f}"
    return None
