"""Fit, validate and store the LightGBM forecast."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from firesift.models.evaluation import severity, sightings
from firesift.models.evaluation.sightings import Sightings
from firesift.models.forecast import trees as forecast
from firesift.models.metrics import Estimate
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.costs import read_matrix
from firesift.pipeline.training import registry
from firesift.pipeline.training.severity_measures import OWN, Scorecard


@dataclass
class Candidate:
    kind: str
    settings: dict[str, Any]
    chances: np.ndarray
    """Calibrated, for rows that it did not learn from."""
    boosters: dict[str, str] | None = None
    weights: bytes | None = None

    def store(self, connection: Connection, run_id: int, activate: bool) -> None:
        stored = {"settings": self.settings, "boosters": self.boosters, "weights": self.weights}
        model_id = registry.store(connection, "forecast_models", run_id=run_id, kind=self.kind, **stored)
        if activate:
            registry.activate(connection, "forecast_models", model_id)


class Skill(NamedTuple):
    sightings: int
    over_size: Estimate


class Validated(NamedTuple):
    candidate: Candidate
    scorecard: Scorecard

    def skill(self) -> Skill:
        (row,) = (row for row in self.scorecard.metrics if row["metric"] == "skill")
        estimate = Estimate(row["value"], row["ci_low"], row["ci_high"])
        return Skill(len(self.scorecard.rows), estimate)


def fit_trees(connection: Connection, rows: pd.DataFrame, rasters: dict[str, str], seed: int) -> Candidate:
    model, chances = forecast.train(rows, scalar(connection, "SELECT class_starts()"), seed)
    return Candidate("lightgbm", model.settings | {"rasters": rasters}, chances, model.boosters)


def validation(
    connection: Connection, rows: pd.DataFrame, fires: Sightings, chances: dict[str, np.ndarray], seed: int
) -> Scorecard:
    """Calibration over all samples. Skill and costs over whole mapped wildfires or, without any, all samples."""
    ids, matrix = rows.cluster_day_id, read_matrix(connection)[1]
    seen = fires.among(ids)
    judged = seen if len(seen) else rows.assign(group=rows.block_id, is_first=False)
    scorecard, actual = Scorecard(judged, matrix, "forecast", "spatial_block", seed=seed), judged.severity.to_numpy(int)
    rival = sightings.ranked_errors(actual, sightings.by_size(judged))
    for name, each in chances.items():
        gravest = fires.gravest(ids, each, matrix) if len(seen) else each
        scorecard.model(name, gravest[None])
        scorecard.note(name, OWN, "skill", scorecard.by_fire.saving(sightings.ranked_errors(actual, gravest), rival))
        for metric, value in sightings.blow_up_precision(judged, gravest).items():
            scorecard.note(name, OWN, metric, value)
        for metric, value in severity.calibration(rows.severity.to_numpy(int), each).items():
            scorecard.note(name, "all clusters", metric, value, n=len(rows))
    scorecard.without_a_model()
    return scorecard


def fit_and_validate(
    connection: Connection, rows: pd.DataFrame, fires: Sightings, rasters: dict[str, str], seed: int
) -> Validated:
    trees = fit_trees(connection, rows, rasters, seed)
    return Validated(trees, validation(connection, rows, fires, {trees.kind: trees.chances}, seed))
