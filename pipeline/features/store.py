"""Bring features up to date, and read them for a model."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa

from firesift.models import inputs
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import read_frame, write_frame
from firesift.pipeline.errors import FiresiftError

BULK_ROWS = 20_000
ROWS_PER_SAMPLING = 500_000
# What the models need to know about a row, apart from its features.
FACTS = ["detection_id", "acquired_at", "satellite", "latitude", "longitude", "x_m", "y_m", "cell", "block_id"]
TRUTH = ["is_wildfire", "fire_id", "acres"]


def hold_still(connection: Connection) -> None:
    """Until this transaction ends, no load can change a feature."""
    connection.execute("SELECT firesift.take_lock('stream')")


@contextmanager
def up_to_date(connection: Connection, kind: str) -> Iterator[None]:
    """A transaction in which none of that kind of model's features is pending."""
    is_costly = kind != "paper"
    if is_costly:
        # Committed on its own, so that the work outlives a failure of what follows.
        refresh(connection)
    with connection.transaction():
        hold_still(connection)
        if is_costly:
            refresh(connection)
        yield


def refresh(connection: Connection) -> None:
    """Compute the context, the covariates and the cluster-day of every pending detection."""
    from firesift.pipeline.features.cluster_days import refresh_cluster_days

    with connection.transaction():
        written = scalar(connection, "SELECT firesift.refresh_context()") + _refresh_covariates(connection)
        if written + refresh_cluster_days(connection) >= BULK_ROWS:
            connection.execute("SET LOCAL default_statistics_target = 10")
            connection.execute("ANALYZE context_store, covariate_store, hot_squares, cluster_day_store")


def _refresh_covariates(connection: Connection) -> int:
    # Where rasters of one layer overlap, the finest wins.
    layers = read_frame(
        connection,
        """SELECT source, layer, scheme, crs, pixel_m, days, ST_XMin(geom) AS west, ST_YMin(geom) AS south,
            ST_XMax(geom) AS east, ST_YMax(geom) AS north FROM rasters ORDER BY pixel_m, source""",
    )
    written = 0
    while len(layers):
        points = read_frame(
            connection,
            """SELECT detection_id, acquired_at, latitude, longitude FROM viirs_detections AS d
            WHERE acquired_at >= pending_since('covariates')
                AND NOT EXISTS (SELECT FROM covariate_store AS v WHERE v.detection_id = d.detection_id OFFSET 0)
            LIMIT %s""",
            ROWS_PER_SAMPLING,
        )
        if points.empty:
            break
        values = points[["detection_id"]].copy()
        for raster in layers.assign(days=layers.days.map(json.loads)).itertuples():
            inside = points.latitude.between(raster.south, raster.north)
            inside &= points.longitude.between(raster.west, raster.east)
            if inside.any():
                for name, column in _sampled(connection, raster, points[inside]).astype("float32").items():
                    values[name] = values[name].fillna(column) if name in values else column
        write_frame(connection, "covariate_store", values)
        written += len(values)
    connection.execute("SELECT mark_done('covariates')")
    return written


def _sampled(connection: Connection, raster: Any, points: pd.DataFrame) -> pd.DataFrame:
    """A lost raster must not stop new fires from being scored. The model knows how to do without it."""
    from firesift.pipeline.features import covariates

    try:
        return covariates.sample(raster, points)
    except FiresiftError as error:
        logging.getLogger("firesift").warning("%s Until then, new detections go without it.", error)
        # With no fingerprint it counts as changed when it is loaded again, and is sampled afresh.
        connection.execute("UPDATE rasters SET fingerprint = '' WHERE source = %s", [raster.source])
        return pd.DataFrame()


def raster_schemes(connection: Connection) -> dict[str, str]:
    """What each loaded layer's values mean."""
    return dict(connection.execute("SELECT DISTINCT layer, scheme FROM rasters").fetchall())


def foreign_layers(connection: Connection, learnt: dict[str, str]) -> list[str]:
    """Layers that now mean something other than what a model learnt. It gets them as missing."""
    return [layer for layer, scheme in raster_schemes(connection).items() if learnt.get(layer) != scheme]


def without_layers(rows: pd.DataFrame, layers: list[str]) -> pd.DataFrame:
    return rows.assign(**{name: float("nan") for layer in layers for name in inputs.RASTER_FEATURES[layer]})


def read_inputs(connection: Connection, columns: list[str], condition: str, *parameters: Any) -> pd.DataFrame:
    """Rows of model_inputs with their ecoregion, in an order that does not depend on the order of loading."""
    names = ", ".join(dict.fromkeys([*FACTS, "frp", *columns]))
    rows = read_frame(connection, f"SELECT {names} FROM model_inputs AS m WHERE {condition}", *parameters)
    key = ["acquired_at", "satellite", "latitude", "longitude", "frp"]
    order = rows[key].sort_values(key).index.to_numpy()
    # A column at a time, so that the rows are never held twice.
    for name in rows:
        rows[name] = rows[name].array.take(order)
    pa.default_memory_pool().release_unused()
    # One lookup for each 2 km square is precise enough to group by, and ten times quicker than one for each row.
    regions = connection.execute(
        """SELECT cell, region
        FROM unnest(%s::bigint[]) AS cell, region_at('ecoregion', centre_of(cell, 2000)) AS region
        WHERE EXISTS (SELECT FROM ecoregions)""",
        [rows.cell.unique().tolist()],
    )
    return rows.assign(ecoregion=rows.cell.map(dict(regions.fetchall())).astype("str"))
