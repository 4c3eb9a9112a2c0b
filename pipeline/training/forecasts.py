"""Fit, validate and store the LightGBM forecast."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from psycopg.types.json import Jsonb

from firesift.models.evaluation import severity
from firesift.models.forecast import trees as forecast
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.costs import read_matrix
from firesift.pipeline.features import store as features
from firesift.pipeline.training.severity_measures import OWN, Judge


@dataclass
class Candidate:
    kind: str
    settings: dict[str, Any]
    chances: np.ndarray
    """Calibrated, for rows that it did not learn from."""
    boosters: dict[str, str] | None = None
    weights: bytes | None = None

    def store(self, connection: Connection, run_id: int, activate: bool) -> None:
        features.hold_still(connection)
        connection.execute(
            """INSERT INTO forecast_models (run_id, kind, settings, boosters, weights, activated_at)
            VALUES (%s, %s, %s, %s, %b, CASE WHEN %s THEN clock_timestamp() END)""",
            [run_id, self.kind, Jsonb(self.settings), self.boosters and Jsonb(self.boosters), self.weights, activate],
        )
        connection.execute("SELECT mark_undone('{forecasts}') WHERE %s", [activate])


def fit_trees(connection: Connection, rows: pd.DataFrame, rasters: dict[str, str], seed: int) -> Candidate:
    model, chances = forecast.train(rows, scalar(connection, "SELECT class_starts()"), seed)
    return Candidate("lightgbm", model.settings | {"rasters": rasters}, chances, model.boosters)


def validation(connection: Connection, rows: pd.DataFrame, chances: dict[str, np.ndarray], seed: int) -> Judge:
    """Calibration over all cluster-days, and costs over those of recorded wildfires, where there are some."""
    is_fire = rows.fire_id.notna().to_numpy()
    judged = is_fire if is_fire.any() else ~is_fire
    some = rows.assign(group=rows.fire_id.fillna(rows.block_id))[judged]
    judge = Judge(some, read_matrix(connection)[1], "forecast", "spatial_block", seed=seed)
    for name, each in chances.items():
        judge.model(name, each[None, judged])
        for metric, value in severity.calibration(rows.severity.to_numpy(int), each).items():
            judge.note(name, "all clusters", metric, value, n=len(rows))
    judge.without_a_model()
    return judge


def summary(judge: Judge, kind: str) -> str:
    figure = {(row["model"], row["setting"], row["metric"]): row["value"] for row in judge.metrics}
    return (
        f"Tomorrow's size, on {len(judge.rows):,} held-out fire-days: kappa {figure[kind, OWN, 'kappa']:.2f}, "
        f'against {figure["same_as_today", OWN, "kappa"]:.2f} for "same as today"'
    )
