"""Keep each cluster's days in step with the detections, from the first day that changed."""

from firesift.models.grouping import scars
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import read_frame, write_frame


def refresh_cluster_days(connection: Connection) -> int:
    """Part of a transaction that holds the stream still. Returns how many hot squares were grouped."""
    if scalar(connection, "SELECT pending_since('cluster_days') = 'infinity'"):
        return 0
    connection.execute("SELECT stage_cluster_days()")
    squares = read_frame(connection, "SELECT * FROM squares_to_group()")
    if len(squares):
        of_row, found = scars.day_by_day(squares, scalar(connection, "SELECT scar_days()"))
        ids = squares.id.groupby(of_row).min()
        members = squares[["day", "square"]].assign(cluster_day_id=ids.to_numpy()[of_row])
        write_frame(connection, "staged_squares", members[squares.bond.isna()])
        successors = found.pop("successor").map(ids.astype("Int64"))
        write_frame(connection, "staged_scars", found.assign(cluster_day_id=ids, successor_id=successors))
    connection.execute("SELECT merge_cluster_days()")
    return len(squares)
