"""Keep outlines in step with the clusters. Only the half-days from a cluster's earliest change onward are read."""

import pandas as pd
import shapely

from firesift.models.outlines.history import history
from firesift.pipeline.database.connection import Connection, analyse_after, scalar
from firesift.pipeline.database.frames import read_frame, write_frame


def update_outlines(connection: Connection) -> None:
    if scalar(connection, "SELECT isempty(pending('outlines'))"):
        return
    connection.execute("SELECT stage_outlines()")
    pixels = read_frame(connection, "SELECT * FROM pixels_to_outline()")
    if len(pixels):
        earlier = read_frame(connection, "SELECT * FROM outlines_to_extend()").set_index("cluster_id")
        rows = history(pixels, earlier.assign(geom=shapely.from_wkb(earlier.geom.to_numpy(object))))
        write_frame(connection, "staged_outlines", rows.assign(geom=_as_hex(rows.geom), front=_as_hex(rows.front)))
    connection.execute("SELECT merge_outlines()")
    analyse_after(connection, len(pixels), "outline_store (cluster_id, half_day)")


def _as_hex(shapes: pd.Series) -> list[str | None]:
    """GEOS's own hex is several times slower."""
    return [wkb and wkb.hex() for wkb in shapely.to_wkb(shapes.to_numpy())]
