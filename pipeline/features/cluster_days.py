"""Keep each scar's half-days in step with the detections, for as many days as a change still shows."""

from datetime import date

from firesift.models.grouping import scars
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import read_frame, write_frame


def refresh_cluster_days(connection: Connection) -> int:
    """Part of a transaction that holds the stream still. Returns how many hot squares were grouped."""
    grouped = 0
    while pending := connection.execute("SELECT * FROM next_pending_days()").fetchone():
        first_day, last_day = pending
        grouped += _group(connection, first_day, last_day)
        while not scalar(connection, "SELECT scars_rejoin_the_stored(%s)", last_day):
            last_day += last_day - first_day
            grouped += _group(connection, first_day, last_day)
        connection.execute("SELECT merge_cluster_days(%s, %s)", [first_day, last_day])
    return grouped


def _group(connection: Connection, first_day: date, last_day: date) -> int:
    connection.execute("SELECT stage_cluster_days(%s, %s)", [first_day, last_day])
    squares = read_frame(connection, "SELECT * FROM squares_to_group(%s)", first_day)
    if len(squares):
        of_row, found = scars.follow(squares, scalar(connection, "SELECT scar_days()"))
        ids = squares.id.groupby(of_row).min()
        members = squares[["half", "square"]].assign(cluster_day_id=ids.to_numpy()[of_row])
        write_frame(connection, "staged_squares", members[squares.tied_to.isna()])
        successors = found.pop("successor").map(ids.astype("Int64"))
        write_frame(connection, "staged_scars", found.assign(cluster_day_id=ids, successor_id=successors))
    return len(squares)
