"""Keep outlines in step with the clusters. Only the half-days from a cluster's earliest change onward are read."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pandas as pd
import shapely

from firesift.models.outlines.history import history
from firesift.pipeline.database.connection import Connection, analyse_after, scalar
from firesift.pipeline.database.frames import read_frame, write_frame

PIXELS_PER_BATCH, THREADS = 100_000, 2


def update_outlines(connection: Connection) -> None:
    if scalar(connection, "SELECT isempty(pending('outlines'))"):
        return
    connection.execute("SELECT stage_outlines()")
    pixels = read_frame(connection, "SELECT * FROM pixels_to_outline()")
    if len(pixels):
        earlier = read_frame(connection, "SELECT * FROM outlines_to_extend()").set_index("cluster_id")
        earlier["geom"] = shapely.from_wkb(earlier.geom.to_numpy(object))
        batches = pixels.groupby(pixels.cluster_id % math.ceil(len(pixels) / PIXELS_PER_BATCH))
        # GEOS lets other threads run.
        with ThreadPoolExecutor(THREADS) as pool:
            for rows in pool.map(partial(_staged, earlier), (batch for _, batch in batches)):
                write_frame(connection, "staged_outlines", rows)
    connection.execute("SELECT merge_outlines()")
    analyse_after(connection, len(pixels), "outline_store (cluster_id, half_day)")


def _staged(earlier: pd.DataFrame, pixels: pd.DataFrame) -> pd.DataFrame:
    rows = history(pixels, earlier)
    return rows.assign(geom=_as_hex(rows.geom), front=_as_hex(rows.front))


def _as_hex(shapes: pd.Series) -> list[str | None]:
    """GEOS's own hex is several times slower."""
    return [wkb and wkb.hex() for wkb in shapely.to_wkb(shapes.to_numpy())]
