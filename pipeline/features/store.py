"""Bring features up to date, and read them for a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa

from firesift.models import inputs
from firesift.pipeline.database.connection import Connection, analyse_after, scalar
from firesift.pipeline.database.frames import id_array, read_frame
from firesift.pipeline.features.cluster_days import refresh_cluster_days

# What the models need to know about a row, apart from its features.
FACTS = ["acquired_at", "satellite", "latitude", "longitude", "frp", "x_m", "y_m", "cell", "block_id"]


def hold_still(connection: Connection) -> None:
    """Until this transaction ends, no load can change a feature."""
    connection.execute("SELECT take_lock('stream')")


@contextmanager
def up_to_date(connection: Connection, kind: str) -> Iterator[None]:
    """A transaction in which none of that kind of model's features is pending."""
    with connection.transaction():
        hold_still(connection)
        if kind != "paper":
            refresh(connection)
        yield


def refresh(connection: Connection) -> None:
    """Compute the activity, history, covariates and cluster-day of every pending detection."""
    with connection.transaction():
        hold_still(connection)
        pending = {store for (store,) in connection.execute("SELECT store FROM store_state WHERE pending <> '{}'")}
        for store in sorted(pending & {"activity", "history"}):
            analyse_after(connection, scalar(connection, f"SELECT refresh_{store}()"), f"{store}_store")
        if "covariates" in pending:
            if raster_schemes(connection):
                from firesift.pipeline.features.covariates import refresh_covariates

                analyse_after(connection, refresh_covariates(connection), "covariate_store")
            connection.execute("SELECT mark_done('covariates')")
        analyse_after(connection, refresh_cluster_days(connection), "hot_squares, cluster_day_store")


def raster_schemes(connection: Connection) -> dict[str, str]:
    """What each loaded layer's values mean."""
    return dict(connection.execute("SELECT DISTINCT layer, scheme FROM rasters").fetchall())


def foreign_layers(connection: Connection, learnt: dict[str, str]) -> list[str]:
    """Layers that now mean something other than what a model learnt. It gets them as missing."""
    return [layer for layer, scheme in raster_schemes(connection).items() if learnt.get(layer) != scheme]


def without_layers(rows: pd.DataFrame, layers: list[str]) -> pd.DataFrame:
    return rows.assign(**{name: float("nan") for layer in layers for name in inputs.RASTER_FEATURES[layer]})


def read_inputs(connection: Connection, features: list[str], chosen: str, *parameters: Any) -> pd.DataFrame:
    """A query's detections with its columns, these features and their ecoregion, in an order that ids do not affect."""
    names = ", ".join(dict.fromkeys([*FACTS, *features]))
    # OFFSET 0 looks each detection up. The planner would read every store whole, even for one pass.
    lookup = f"SELECT {names} FROM model_inputs AS m WHERE m.detection_id = chosen.detection_id OFFSET 0"
    rows = read_frame(connection, f"SELECT * FROM ({chosen}) AS chosen, LATERAL ({lookup}) AS inputs", *parameters)
    query = "SELECT detection_id, ecoregion FROM detection_regions WHERE detection_id = ANY (%s::bigint[])"
    regions = read_frame(connection, query, id_array(rows.detection_id)).set_index("detection_id")
    rows["ecoregion"] = rows.detection_id.map(regions.ecoregion).astype("str")
    key = ["acquired_at", "satellite", "latitude", "longitude", "frp"]
    order = rows[key].sort_values(key).index.to_numpy()
    # A column at a time, so that the rows are never held twice.
    for name in rows:
        rows[name] = rows[name].array.take(order)
    pa.default_memory_pool().release_unused()
    return rows
