"""Score every detection that has no current score, cluster it, and forecast its cluster."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import pandas as pd

from firesift.models import inputs
from firesift.pipeline.database.connection import Connection, analyse_after, connect, scalar
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.database.settings import read_cutoffs
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.scoring.clusters import update_clusters
from firesift.pipeline.scoring.forecasting import Forecaster

if TYPE_CHECKING:
    from firesift.models.detection.classifier import Classifier

ROWS_PER_BATCH = 100_000


def _ready_classifier(*stored: Any) -> "Classifier":
    from firesift.models.detection.classifier import Classifier

    model = Classifier(*stored)
    model.prepare()
    return model


class Scorer:
    """It keeps the active models loaded from one call to the next."""

    def __init__(self, progress: Progress = silent) -> None:
        self.progress = progress
        self._forecaster = Forecaster(progress)
        self._loaded: tuple[tuple, Future[Classifier]] | None = None

    def score(self, url: str) -> int:
        """Scores, clusters, forecasts and the queue's record, all or nothing. Returns how many detections it scored."""
        with connect(url) as connection, connection.transaction():
            features.hold_still(connection)
            if not (active := connection.execute("SELECT model_id, kind, activated_at FROM active_model").fetchone()):
                raise FiresiftError("There is no model to score with. Run firesift train first.")
            _, kind, _ = active
            if scalar(connection, "SELECT NOT isempty(pending('scores'))"):
                # It loads while the database works out the features.
                self._classifier(connection, active)
            if kind != "paper" or scalar(connection, "SELECT true FROM active_forecast_model"):
                features.refresh(connection)
            scored = self._predict(connection, active)
            self._forecaster.update(connection)
            update_clusters(connection)
            analyse_after(connection, scored, "cluster_store, forecast_store")
            connection.execute("SELECT list_clusters(), record_queue(), prune_history()")
        return scored

    def _classifier(self, connection: Connection, active: tuple) -> "Future[Classifier]":
        if not self._loaded or self._loaded[0] != active:
            query = "SELECT kind, features, boosters, settings FROM models WHERE model_id = %s"
            loader = ThreadPoolExecutor(1)
            self._loaded = (
                active,
                loader.submit(_ready_classifier, *connection.execute(query, [active[0]]).fetchall()[0]),
            )
            loader.shutdown(wait=False)
        return self._loaded[1]

    def _predict(self, connection: Connection, active: tuple) -> int:
        batches = connection.execute(
            """SELECT array_agg(detection_id)::text FROM (
                SELECT detection_id, (row_number() OVER (ORDER BY detection_id) - 1) / %s AS batch
                FROM unscored_detections
            ) AS pending GROUP BY batch ORDER BY batch""",
            [ROWS_PER_BATCH],
        ).fetchall()
        if not batches:
            return 0
        model, cutoffs, scored = self._classifier(connection, active).result(), read_cutoffs(connection), 0
        foreign = features.foreign_layers(connection, model.settings["rasters"]) if model.kind == "context" else []
        for layer in foreign:
            self.progress(
                f"The model has not learnt from this {layer} raster and ignores it. Run firesift train to use it."
            )

        def read(ids: str) -> pd.DataFrame:
            # Others see the old scores until the new ones are committed.
            connection.execute("DELETE FROM predictions WHERE detection_id = ANY (%s::bigint[])", [ids], prepare=False)
            chosen = "SELECT unnest(%s::bigint[]) AS detection_id"
            return features.without_layers(
                features.read_inputs(connection, inputs.FEATURES[model.kind], chosen, ids), foreign
            )

        def predict(rows: pd.DataFrame) -> pd.DataFrame:
            return rows[["detection_id", "acquired_at"]].join(model.predict(rows, cutoffs)).assign(model_id=active[0])

        # The trees work on one batch while the database takes the last and gives the next.
        with ThreadPoolExecutor(1) as trees:
            started = (trees.submit(predict, read(ids)) for (ids,) in batches)
            for batch, _ in pairwise(chain(started, [Future()])):
                write_frame(connection, "predictions", batch.result())
                scored += len(batch.result())
                self.progress(f"Scored {scored:,} detections")
        return scored
