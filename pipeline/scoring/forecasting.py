"""Forecast every cluster-day that the active forecast has not seen as it now stands."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from firesift.models.forecast.policies import CHANCES
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.features import land, samples
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress
from firesift.pipeline.training import tensorflow

DAYS_PER_BATCH = 40_000
Forecaster = Callable[[pd.DataFrame], tuple[np.ndarray, np.ndarray]]


def update_forecasts(connection: Connection, progress: Progress) -> None:
    """Part of score's transaction."""
    if not scalar(connection, "SELECT pending_since('forecasts') < 'infinity' FROM active_forecast_model"):
        return
    features.refresh(connection)
    first_id = scalar(connection, "SELECT cluster_day_id(first_pending_day('forecasts'))")
    connection.execute("DELETE FROM forecast_store WHERE cluster_day_id >= %s", [first_id])
    batches = connection.execute(
        """SELECT min(cluster_day_id), max(cluster_day_id) FROM (
            SELECT cluster_day_id, (row_number() OVER (ORDER BY cluster_day_id) - 1) / %s AS batch
            FROM cluster_day_store WHERE cluster_day_id >= %s
        ) AS pending GROUP BY batch ORDER BY 1""",
        [DAYS_PER_BATCH, first_id],
    ).fetchall()
    model_id, forecaster = _forecaster(connection, progress)
    for first, last in batches:
        rows = samples.between(connection, first, last)
        chances, basis = forecaster(rows)
        forecasts = pd.DataFrame(chances, columns=CHANCES, dtype="float32").assign(
            cluster_day_id=rows.cluster_day_id,
            model_id=model_id,
            basis=basis,
            built_up_km=rows.cluster_day_id.map(land.built_up_km(connection, first, last)),
        )
        write_frame(connection, "forecast_store", forecasts.sort_values("cluster_day_id"))
    connection.execute("SELECT mark_done('forecasts')")


def _forecaster(connection: Connection, progress: Progress) -> tuple[int, Forecaster]:
    from firesift.models.forecast import trees as forecast

    ((model_id, run_id, kind),) = connection.execute("SELECT model_id, run_id, kind FROM active_forecast_model")
    if kind != "lightgbm" and not tensorflow.is_installed():
        progress(f"The active forecast is a network, so the trees trained beside it stand in. {tensorflow.REMEDY}")
        query = "SELECT model_id FROM forecast_models WHERE run_id = %s AND kind = 'lightgbm'"
        model_id = scalar(connection, query, run_id)
    query = "SELECT settings, boosters, weights FROM forecast_models WHERE model_id = %s"
    settings, boosters, weights = connection.execute(query, [model_id], binary=True).fetchall()[0]
    foreign = features.foreign_layers(connection, settings["rasters"])

    def by_trees(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        model = forecast.Forecast(boosters, settings)
        chances = model.predict(features.without_layers(rows, foreign))
        return chances, np.where(model.folds(rows) == forecast.ALL, "unseen", "out_of_fold")

    def by_network(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        tensorflow.require()
        from firesift.models.networks import images, network, training
        from firesift.pipeline.features import chips

        stack = images.InMemory(chips.chips(connection, rows, set(settings["rasters"]) - set(foreign)))
        stored = network.from_bytes(settings["architecture"], chips.SHAPE, weights)
        chances = training.predict(stored, stack, np.arange(len(rows)))
        folds = forecast.Forecast({}, settings).folds(rows)
        basis = np.select(
            [folds == forecast.ALL, folds == settings["held_out"]], ["unseen", "out_of_fold"], "in_sample"
        )
        return forecast.calibrated(chances, settings["calibration"]), basis

    return model_id, by_trees if boosters else by_network
