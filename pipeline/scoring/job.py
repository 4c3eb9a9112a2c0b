"""Score every detection that the active model has not scored yet, cluster it, and forecast its cluster."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import pandas as pd

from firesift.models import inputs
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.scoring.clusters import update_clusters
from firesift.pipeline.scoring.forecasting import update_forecasts

if TYPE_CHECKING:
    from firesift.models.detection.classifier import Classifier

ROWS_PER_BATCH = 100_000


def score(url: str, progress: Progress = silent) -> int:
    """Scores, clusters, forecasts and the queue's record, all or nothing. Returns how many detections were scored."""
    with connect(url) as connection:
        _, kind = _active(connection)
        with features.up_to_date(connection, kind):
            model_id, now_active = _active(connection)
            if now_active != kind:
                features.refresh(connection)
            if scalar(connection, "SELECT model_id FROM predictions LIMIT 1") != model_id:
                connection.execute("DELETE FROM predictions")
            batches = connection.execute(
                """SELECT min(detection_id), max(detection_id), min(acquired_at) FROM (
                    SELECT *, (row_number() OVER (ORDER BY detection_id) - 1) / %s AS batch FROM unscored_detections
                ) AS pending GROUP BY batch ORDER BY 1""",
                [ROWS_PER_BATCH],
            ).fetchall()
            scored = _predict(connection, _stored(connection, model_id), model_id, batches, progress) if batches else 0
            update_forecasts(connection, progress)
            update_clusters(connection, min((since for _, _, since in batches), default=None))
            connection.execute("SELECT mark_done('scores')")
        if scored >= features.BULK_ROWS:
            connection.execute("SET default_statistics_target = 10")
            connection.execute("ANALYZE predictions, cluster_members, cluster_store, forecast_store")
    return scored


def _predict(
    connection: Connection, model: "Classifier", model_id: int, batches: list[tuple], progress: Progress
) -> int:
    foreign = features.foreign_layers(connection, model.settings["rasters"]) if model.kind == "context" else []
    for layer in foreign:
        progress(f"The model has not learnt from this {layer} raster and ignores it. Run firesift train to use it.")
    scored = 0

    def read(first: int, last: int) -> pd.DataFrame:
        condition = """detection_id BETWEEN %s AND %s
            AND NOT EXISTS (SELECT FROM predictions AS p WHERE p.detection_id = m.detection_id OFFSET 0)"""
        rows = features.read_inputs(connection, inputs.FEATURES[model.kind], condition, first, last)
        return features.without_layers(rows, foreign)

    def predict(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[["detection_id", "acquired_at"]].join(model.predict(rows)).assign(model_id=model_id)

    # The trees work on one batch while the database takes the last and hands over the next.
    with ThreadPoolExecutor(1) as trees:
        started = (trees.submit(predict, read(first, last)) for first, last, _ in batches)
        for batch, _ in pairwise(chain(started, [Future()])):
            write_frame(connection, "predictions", batch.result())
            scored += len(batch.result())
            progress(f"Scored {scored:,} detections")
    return scored


def _active(connection: Connection) -> tuple[int, str]:
    active = connection.execute("SELECT model_id, kind FROM active_model").fetchone()
    if not active:
        raise FiresiftError("There is no model to score with. Run firesift train first.")
    return active


def _stored(connection: Connection, model_id: int) -> "Classifier":
    from firesift.models.detection.classifier import Classifier

    query = "SELECT kind, features, boosters, settings FROM models WHERE model_id = %s"
    return Classifier(*connection.execute(query, [model_id]).fetchall()[0])
