"""Runs and their metrics, as the jobs record them."""

from datetime import datetime
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from psycopg.types.json import Jsonb

from firesift.models.evaluation.alerts import Alerts
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import write_frame

LIBRARIES = ("firesift", "lightgbm", "numpy", "pandas", "scikit-learn", "scipy")
ALARM_BUDGETS = (0.5, 1, 2, 5, 10)
Record = dict[str, Any]


def library_versions(*others: str) -> dict[str, str]:
    return {name: version(name) for name in (*LIBRARIES, *others)}


def start_run(
    connection: Connection,
    job: str,
    times: pd.Series,
    seed: int,
    settings: Record,
    libraries: Record,
    started_at: datetime | None = None,
) -> int:
    """Times are those of the rows that the run used."""
    return scalar(
        connection,
        """INSERT INTO runs (job, data_from, data_until, detections, seed, settings, libraries, started_at)
        VALUES (%s, %s, %s, %s, %s, %s, %s, coalesce(%s, now())) RETURNING run_id""",
        *(job, times.min(), times.max(), len(times), seed, Jsonb(settings), Jsonb(libraries), started_at),
    )


def finish_run(connection: Connection, run_id: int, metrics: list[Record]) -> None:
    if metrics:
        frame = pd.DataFrame([{"run_id": run_id, "setting": "", "fold": None, "n": None} | row for row in metrics])
        write_frame(connection, "metrics", frame.astype({"fold": "Int64", "n": "Int64"}))
    connection.execute("UPDATE runs SET finished_at = clock_timestamp() WHERE run_id = %s", [run_id])


def share(hits: np.ndarray) -> Record:
    """A share of independent cases, such as fires, with Wilson's 95% interval."""
    from scipy.stats import binomtest

    interval = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return {"value": hits.mean(), "ci_low": interval.low, "ci_high": interval.high, "n": len(hits)}


def alert_metrics(alerts: Alerts, score: np.ndarray) -> list[Record]:
    """Fire-level recall at each budget of false alarms a day, such as first_pass_recall_at_2."""
    return [
        {"sampling": "natural", "metric": f"{measure}_at_{budget}", "setting": kind, **share(hits)}
        for budget in ALARM_BUDGETS
        for (measure, kind), hits in alerts.hits(score, alerts.threshold(score, budget)).items()
        if len(hits)
    ]


def flag_metrics(alerts: Alerts, flagged: np.ndarray) -> list[Record]:
    """The same for a fixed rule, with the false alarms that it costs."""
    score = flagged.astype(float)
    cost = {
        "metric": "false_alarms_per_day",
        "setting": "all fires",
        "value": alerts.alarms(score).sum() / alerts.days,
        "n": alerts.days,
    }
    recalls = [
        {"metric": measure, "setting": kind, **share(hits)}
        for (measure, kind), hits in alerts.hits(score, 0.5).items()
        if len(hits)
    ]
    return [{"sampling": "natural", **row} for row in (cost, *recalls)]
