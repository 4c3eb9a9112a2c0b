"""Keep each cluster's days in step with the detections, from the first day that changed."""

import pandas as pd

from firesift.models import clustering
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import read_frame, write_frame


def refresh_cluster_days(connection: Connection) -> int:
    """Part of a transaction that holds the stream still. Returns how many hot squares were grouped."""
    if scalar(connection, "SELECT pending_since('cluster_days') = 'infinity'"):
        return 0
    connection.execute("SELECT stage_cluster_days()")
    squares = read_frame(connection, "SELECT * FROM squares_to_group()")
    if len(squares):
        x_m, y_m = clustering.centres_m(squares.square.to_numpy()).T
        placed = squares[["day", "bond"]].assign(x_m=x_m, y_m=y_m)
        # A square's first and last sightings of a day make every link that its other detections would.
        lineage = clustering.day_by_day(
            pd.concat([placed.assign(acquired_at=squares[end]) for end in ("first_seen", "last_seen")]),
            gap_hours=24 * scalar(connection, "SELECT scar_days()"),
        )
        cluster_day = lineage.of_row[: len(squares)]
        ids = squares.id.groupby(cluster_day).min().to_numpy()
        members = squares[["day", "square"]].assign(cluster_day_id=ids[cluster_day])
        write_frame(connection, "staged_squares", members[squares.bond.isna()])
        successors = pd.DataFrame({"cluster_day_id": ids, "successor_id": ids[lineage.successor]})
        write_frame(connection, "staged_successors", successors[lineage.successor >= 0])
    connection.execute("SELECT merge_cluster_days()")
    return len(squares)
