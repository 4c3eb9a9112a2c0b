"""Score every pixel that has no current score, cluster it, and forecast its cluster."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import pandas as pd
from psycopg.rows import dict_row

from firesift.pipeline.database.connection import Connection, analyse_after, connect, scalar
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.database.settings import read_cutoffs
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.scoring.budget import ration_reviews
from firesift.pipeline.scoring.clusters import update_clusters
from firesift.pipeline.scoring.forecasting import Forecaster
from firesift.pipeline.scoring.outlines import update_outlines
from firesift.pipeline.scoring.surroundings import prepare_surroundings

if TYPE_CHECKING:
    from firesift.models.detection.classifier import Classifier

ROWS_PER_BATCH = 100_000
UNSCORED = {"VIIRS": "unscored_detections", "GOES": "goes_pixels_in(pending('scores'))"}
Classifiers = dict[str, "Classifier"]


def _ready_classifiers(kind: str, goes: dict[str, Any] | None, **viirs: Any) -> Classifiers:
    from firesift.models.detection.classifier import Classifier

    models = {"VIIRS": Classifier(kind, **viirs)} | ({"GOES": Classifier("goes", **goes)} if goes else {})
    for model in models.values():
        model.prepare()
    return models


class Scorer:
    """It keeps the active models loaded from one call to the next."""

    def __init__(self, progress: Progress = silent) -> None:
        self.progress = progress
        self._say_once = cache(progress)
        self._forecaster = Forecaster(self._say_once)
        self._loaded: tuple[tuple, Future[Classifiers]] | None = None

    def score(self, url: str) -> int:
        """Scores, clusters, outlines, forecasts and the queue's record, all or nothing. Returns the pixels scored."""
        with connect(url) as connection, connection.transaction():
            features.hold_still(connection)
            if not (active := connection.execute("SELECT model_id, kind, activated_at FROM active_model").fetchone()):
                raise FiresiftError("There is no model to score with. Run firesift train first.")
            model_id, kind, _ = active
            is_needed = scalar(connection, "SELECT NOT isempty(pending('scores'))")
            # It loads while the database works out the features.
            loading = self._classifiers(connection, active) if is_needed else None
            if kind != "paper" or scalar(connection, "SELECT true FROM active_forecast_model"):
                features.refresh(connection)
            scored = self._predict_all(connection, model_id, loading.result()) if loading else 0
            self._forecaster.update(connection)
            analyse_after(connection, scored, "predictions (detection_id)")
            ration_reviews(connection)
            update_clusters(connection)
            update_outlines(connection)
            analyse_after(connection, scored, "cluster_store, forecast_store")
            prepare_surroundings(connection)
            connection.execute("SELECT list_clusters(), record_queue(), prune_history()")
        return scored

    def _classifiers(self, connection: Connection, active: tuple) -> Future[Classifiers]:
        if not self._loaded or self._loaded[0] != active:
            query = "SELECT kind, goes, features, boosters, settings FROM models WHERE model_id = %s"
            stored = connection.cursor(row_factory=dict_row).execute(query, [active[0]]).fetchall()[0]
            loader = ThreadPoolExecutor(1)
            self._loaded = active, loader.submit(_ready_classifiers, **stored)
            loader.shutdown(wait=False)
        return self._loaded[1]

    def _predict_all(self, connection: Connection, model_id: int, models: Classifiers) -> int:
        if "GOES" not in models and scalar(connection, f"SELECT EXISTS (SELECT FROM {UNSCORED['GOES']})"):
            connection.execute("SELECT leave_goes_unscored()")
            self._say_once("The model has not learnt from GOES and ignores it. Run firesift train to use it.")
        return sum(self._predict(connection, model_id, sensor, model) for sensor, model in models.items())

    def _predict(self, connection: Connection, model_id: int, sensor: str, model: "Classifier") -> int:
        batches = connection.execute(
            f"""SELECT array_agg(detection_id)::text FROM (
                SELECT detection_id, (row_number() OVER (ORDER BY detection_id) - 1) / %s AS batch
                FROM {UNSCORED[sensor]}
            ) AS pending GROUP BY batch ORDER BY batch""",
            [ROWS_PER_BATCH],
        ).fetchall()
        if not batches:
            return 0
        cutoffs, scored = read_cutoffs(connection), 0
        foreign = features.foreign_layers(connection, model.settings["rasters"]) if model.kind != "paper" else []
        for layer in foreign:
            self._say_once(
                f"The model has not learnt from this {layer} raster and ignores it. Run firesift train to use it."
            )

        def read(ids: str) -> pd.DataFrame:
            # Others see the old scores until the new ones are committed.
            connection.execute("DELETE FROM predictions WHERE detection_id = ANY (%s::bigint[])", [ids], prepare=False)
            chosen = "SELECT unnest(%s::bigint[]) AS detection_id"
            return features.without_layers(features.read_inputs(connection, model.kind, chosen, ids), foreign)

        def predict(rows: pd.DataFrame) -> pd.DataFrame:
            return rows[["detection_id", "acquired_at"]].join(model.predict(rows, cutoffs)).assign(model_id=model_id)

        # The trees work on one batch while the database takes the last and gives the next.
        with ThreadPoolExecutor(1) as trees:
            started = (trees.submit(predict, read(ids)) for (ids,) in batches)
            for batch, _ in pairwise(chain(started, [Future()])):
                write_frame(connection, "predictions", batch.result())
                scored += len(batch.result())
                self.progress(f"Scored {scored:,} {sensor} pixels")
        return scored
