"""Fit, validate and store the LightGBM forecast."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from psycopg.types.json import Jsonb

from firesift.models.evaluation import severity
from firesift.models.forecast import trees as forecast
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
        stored = {
            "settings": Jsonb(self.settings),
            "boosters": self.boosters and Jsonb(self.boosters),
            "weights": self.weights,
        }
        model_id = registry.store(connection, "forecast_models", run_id=run_id, kind=self.kind, **stored)
        if activate:
            registry.activate(connection, "forecast_models", model_id)


class Skill(NamedTuple):
    days: int
    kappa: float
    kappa_of_same_as_today: float


class Validated(NamedTuple):
    candidate: Candidate
    scorecard: Scorecard

    def skill(self) -> Skill:
        kappas = {
            row["model"]: row["value"]
            for row in self.scorecard.metrics
            if (row["setting"], row["metric"]) == (OWN, "kappa")
        }
        return Skill(len(self.scorecard.rows), kappas[self.candidate.kind], kappas["same_as_today"])


def fit_trees(connection: Connection, rows: pd.DataFrame, rasters: dict[str, str], seed: int) -> Candidate:
    model, chances = forecast.train(rows, scalar(connection, "SELECT class_starts()"), seed)
    return Candidate("lightgbm", model.settings | {"rasters": rasters}, chances, model.boosters)


def validation(connection: Connection, rows: pd.DataFrame, chances: dict[str, np.ndarray], seed: int) -> Scorecard:
    """Calibration over all cluster-days, and costs over those of recorded wildfires, where there are some."""
    is_fire = rows.fire_id.notna().to_numpy()
    judged = is_fire if is_fire.any() else ~is_fire
    some = rows.assign(group=rows.fire_id.fillna(rows.block_id))[judged]
    scorecard = Scorecard(some, read_matrix(connection)[1], "forecast", "spatial_block", seed=seed)
    for name, each in chances.items():
        scorecard.model(name, each[None, judged])
        for metric, value in severity.calibration(rows.severity.to_numpy(int), each).items():
            scorecard.note(name, "all clusters", metric, value, n=len(rows))
    scorecard.without_a_model()
    return scorecard


def fit_and_validate(connection: Connection, rows: pd.DataFrame, rasters: dict[str, str], seed: int) -> Validated:
    trees = fit_trees(connection, rows, rasters, seed)
    return Validated(trees, validation(connection, rows, {trees.kind: trees.chances}, seed))
