"""Put stored pixels through a model, a batch at a time."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import pandas as pd

from firesift.models import inputs
from firesift.models.bundle.archive import Bundle
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import id_array, write_frame
from firesift.pipeline.database.settings import read_cutoffs
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress

if TYPE_CHECKING:
    from firesift.models.detection.lineup import Lineup

ROWS_PER_BATCH = 100_000
UNSCORED = {"VIIRS": "unscored_detections", "GOES": "goes_pixels_in(pending('scores'))"}
Lineups = dict[str, "Lineup"]


def start_loading(connection: Connection, bundle: Bundle) -> Future[Lineups]:
    """LightGBM and the trees that will most likely be needed load while the database works."""
    has_maps, has_weather, has_goes = (
        scalar(connection, f"SELECT EXISTS (SELECT FROM {table})")
        for table in ("rasters", "weather_sites", "goes_pixels")
    )

    stand_in = inputs.PIXELS_ALONE if not has_maps else "" if has_weather else inputs.NO_WEATHER
    loader = ThreadPoolExecutor(1)
    loading = loader.submit(prepared, bundle, stand_in, has_goes)
    loader.shutdown(wait=False)
    return loading


@lru_cache(maxsize=1)
def prepared(bundle: Bundle, stand_in: str, has_goes: bool) -> Lineups:
    from firesift.models.detection.lineup import lineups

    models = lineups(bundle)
    for sensor, lineup in models.items():
        if sensor == "VIIRS" or has_goes:
            lineup.prepare(stand_in)
    return models


def predict(connection: Connection, lineup: "Lineup", sensor: str, progress: Progress) -> Iterator[pd.DataFrame]:
    """Rows for the predictions table, for the sensor's pixels whose scores are pending."""
    batches = connection.execute(
        f"""SELECT array_agg(detection_id)::text FROM (
            SELECT detection_id, (row_number() OVER (ORDER BY detection_id) - 1) / %s AS batch
            FROM {UNSCORED[sensor]}
        ) AS pending GROUP BY batch ORDER BY batch""",
        [ROWS_PER_BATCH],
    ).fetchall()
    if not batches:
        return
    model, cutoffs = lineup.main, read_cutoffs(connection)
    foreign = features.foreign_layers(connection, model.settings["rasters"]) if model.kind != "paper" else []
    for layer in features.ignored_layers(foreign, lineup.features):
        progress(f"The model has not learnt from this {layer} raster and ignores it. Run firesift train to use it.")

    def read(ids: str) -> pd.DataFrame:
        chosen = "SELECT unnest(%s::bigint[]) AS detection_id"
        return features.without_layers(
            features.read_inputs(connection, model.kind, chosen, ids, also=lineup.features), foreign
        )

    def scores(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[["detection_id", "acquired_at"]].join(lineup.predict(rows, cutoffs))

    # The trees work on one batch while the database takes the last and gives the next.
    with ThreadPoolExecutor(1) as trees:
        started = (trees.submit(scores, read(ids)) for (ids,) in batches)
        for batch, _ in pairwise(chain(started, [Future()])):
            yield batch.result()


def replace_scores(connection: Connection, rows: pd.DataFrame) -> None:
    query = "DELETE FROM predictions WHERE detection_id = ANY (%s::bigint[])"
    connection.execute(query, [id_array(rows.detection_id)], prepare=False)
    write_frame(connection, "predictions", rows)
