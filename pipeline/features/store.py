"""Bring features up to date, and read them for a model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa

from firesift.models import inputs
from firesift.models.detection import artefacts
from firesift.pipeline.database.connection import Connection, analyse_after, scalar
from firesift.pipeline.database.frames import id_array, read_frame
from firesift.pipeline.features.cluster_days import refresh_cluster_days
from firesift.pipeline.features.weather import refresh_weather

# What the models need to know about a row, apart from its features.
FACTS = ["acquired_at", "satellite", "latitude", "longitude", "frp", "x_m", "y_m", "cell", "block_id", "weather_source"]
# What the default model's rules read, by relation. Few detections have a row there.
BESIDE_THE_TREES = {"artefact_store": artefacts.SIGNS, "goes_sightings": ["is_seen_by_goes"]}
# The stores that SQL fills by itself.
TABLES = {
    "activity": "activity_store",
    "history": "history_store",
    "artefacts": "artefact_store",
    "goes_activity": "goes_store",
}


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
    """Compute the features and sample of every pending pixel."""
    with connection.transaction():
        hold_still(connection)
        pending = {store for (store,) in connection.execute("SELECT store FROM store_state WHERE pending <> '{}'")}
        for store in sorted(pending & set(TABLES)):
            analyse_after(connection, scalar(connection, f"SELECT refresh_{store}()"), TABLES[store])
        if "covariates" in pending:
            if raster_schemes(connection):
                from firesift.pipeline.features.covariates import refresh_covariates

                analyse_after(connection, refresh_covariates(connection), "covariate_store")
            connection.execute("SELECT mark_done('covariates')")
        if "weather" in pending:
            analyse_after(connection, refresh_weather(connection), "weather_store")
        analyse_after(connection, refresh_cluster_days(connection), "hot_squares, cluster_day_store")


def raster_schemes(connection: Connection) -> dict[str, str]:
    """What each loaded layer's values mean."""
    return dict(connection.execute("SELECT DISTINCT layer, scheme FROM rasters").fetchall())


def foreign_layers(connection: Connection, learnt: dict[str, str]) -> list[str]:
    """Layers whose scheme is not the one that a model learnt from."""
    return [layer for layer, scheme in raster_schemes(connection).items() if learnt.get(layer) != scheme]


def without_layers(rows: pd.DataFrame, layers: list[str]) -> pd.DataFrame:
    """With those features of foreign layers missing that would be misread."""
    return rows.assign(**dict.fromkeys(_bound_to(layers) & set(rows), float("nan")))


def as_known_to(connection: Connection, settings: dict[str, Any], rows: pd.DataFrame) -> pd.DataFrame:
    """The rows as a model with these settings may read them."""
    return without_layers(rows, foreign_layers(connection, settings["rasters"]))


def ignored_layers(layers: list[str], features: list[str]) -> list[str]:
    """The foreign layers of which a model with these features reads nothing."""
    return [layer for layer in layers if not set(features) & set(inputs.RASTER_FEATURES[layer]) - _bound_to(layers)]


def _bound_to(layers: list[str]) -> set[str]:
    return {name for layer in layers for name in inputs.RASTER_FEATURES[layer] if name in inputs.SCHEME_BOUND}


def read_inputs(
    connection: Connection, kind: str, chosen: str, *parameters: Any, also: Sequence[str] = ()
) -> pd.DataFrame:
    """A query's pixels with its columns and all that a kind of model reads, in an order that ids do not affect."""
    names = ", ".join(dict.fromkeys([*FACTS, *also, *inputs.FEATURES[kind]]))
    view = "goes_inputs" if kind == "goes" else "model_inputs"
    # OFFSET 0 looks each pixel up. The planner would read every store whole, even for one pass.
    lookup = f"SELECT {names} FROM {view} AS m WHERE m.detection_id = chosen.detection_id OFFSET 0"
    rows = read_frame(connection, f"SELECT * FROM ({chosen}) AS chosen, LATERAL ({lookup}) AS inputs", *parameters)
    beside = [_by_id(connection, rows, *each) for each in BESIDE_THE_TREES.items() if kind == "context"]
    rows = pd.concat([rows, _ecoregions(connection, rows, kind).rename("ecoregion"), *beside], axis=1)
    key = ["acquired_at", "satellite", "latitude", "longitude", "frp"]
    order = rows[key].sort_values(key).index.to_numpy()
    # A column at a time, so that the rows are never held twice.
    for name in rows:
        rows[name] = rows[name].array.take(order)
    pa.default_memory_pool().release_unused()
    return rows


def _by_id(connection: Connection, rows: pd.DataFrame, relation: str, columns: list[str]) -> pd.DataFrame:
    query = f"SELECT detection_id, {', '.join(columns)} FROM {relation} WHERE detection_id = ANY (%s::bigint[])"
    found = read_frame(connection, query, id_array(rows.detection_id)).set_index("detection_id")
    return found.reindex(rows.detection_id).set_axis(rows.index)


def _ecoregions(connection: Connection, rows: pd.DataFrame, kind: str) -> pd.Series:
    """A GOES pixel is no more exact than its cell."""
    if kind != "goes":
        return _by_id(connection, rows, "detection_regions", ["ecoregion"]).ecoregion.astype("str")
    query = "SELECT * FROM unnest(%s::integer[]) AS cell, region_at('ecoregion', centre_of(cell, 2000))"
    return rows.cell.map(dict(connection.execute(query, [id_array(rows.cell.unique())]).fetchall())).astype("str")
