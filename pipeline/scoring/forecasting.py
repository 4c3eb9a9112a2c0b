"""Forecast every sample that the active forecast has not seen as it now stands."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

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


@dataclass
class StoredForecast:
    model_id: int
    settings: dict[str, Any]
    boosters: dict[str, str] | None
    weights: bytes | None

    @cached_property
    def _trees(self) -> Any:
        from firesift.models.forecast.trees import Forecast

        return Forecast(self.boosters or {}, self.settings)

    @cached_property
    def _network(self) -> Any:
        from firesift.models.networks import network
        from firesift.pipeline.features import chips

        return network.from_bytes(self.settings["architecture"], chips.SHAPE, self.weights or b"")

    def predict(self, connection: Connection, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The four chances of each row, and their basis."""
        from firesift.models.forecast import trees

        if self.boosters:
            return self._trees.predict(features.as_known_to(connection, self.settings, rows)), self._trees.basis(rows)
        foreign, folds = features.foreign_layers(connection, self.settings["rasters"]), self._trees.folds(rows)
        tensorflow.require()
        from firesift.models.networks import images, training
        from firesift.pipeline.features import chips

        stack = images.InMemory(chips.chips(connection, rows, set(self.settings["rasters"]) - set(foreign)))
        chances = training.predict(self._network, stack, np.arange(len(rows)))
        basis = np.select(
            [folds == trees.ALL, folds == self.settings["held_out"]], ["unseen", "out_of_fold"], "in_sample"
        )
        return trees.calibrated(chances, self.settings["calibration"]), basis


class Forecaster:
    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self._loaded: tuple[tuple, StoredForecast] | None = None

    def update(self, connection: Connection, held: str) -> None:
        """Part of score's transaction, while the detections that it scored still count as pending.

        Samples that are led by a detection in the set `held` are left until that is scored.
        """
        active = connection.execute("SELECT model_id, run_id, kind, activated_at FROM active_forecast_model").fetchone()
        if active and scalar(connection, "SELECT horizon = 'next day' FROM active_forecast_model"):
            self.progress("The stored forecast is for the next day, and makes no new ones. Run firesift train.")
            active = None
        pending = scalar(connection, "SELECT days_to_forecast(%s)", held) if active else []
        if pending:
            connection.execute("SELECT drop_next_day_forecasts()")
        for start in range(0, len(pending), DAYS_PER_BATCH):
            ids = pending[start : start + DAYS_PER_BATCH]
            model, rows = self._model(connection, active), samples.with_ids(connection, ids)
            chances, basis = model.predict(connection, rows)
            forecasts = pd.DataFrame(chances, columns=CHANCES, dtype="float32").assign(
                **rows[["cluster_day_id", "day", "pixels"]],
                forecast_from=rows.last_seen,
                weather_source=rows.weather_source if model.settings["weather"] else None,
                model_id=model.model_id,
                basis=basis,
                built_up_km=rows.cluster_day_id.map(land.built_up_km(connection, ids)),
            )
            connection.execute(
                "DELETE FROM forecast_store WHERE cluster_day_id = ANY (%s::bigint[])", [ids], prepare=False
            )
            write_frame(connection, "forecast_store", forecasts.sort_values("cluster_day_id"))
        connection.execute("SELECT mark_done('forecasts')")

    def _model(self, connection: Connection, active: Any) -> StoredForecast:
        if not self._loaded or self._loaded[0] != active:
            model_id, run_id, kind, _ = active
            if kind != "lightgbm" and not tensorflow.is_installed():
                self.progress(
                    f"The active forecast is a network, so the trees trained beside it stand in. {tensorflow.REMEDY}"
                )
                query = "SELECT model_id FROM forecast_models WHERE run_id = %s AND kind = 'lightgbm'"
                model_id = scalar(connection, query, run_id)
            query = "SELECT model_id, settings, boosters, weights FROM forecast_models WHERE model_id = %s"
            self._loaded = active, StoredForecast(*connection.execute(query, [model_id], binary=True).fetchall()[0])
        return self._loaded[1]
