"""Keep clusters in step with the detections. Only new rows, their neighbours in time, and damaged clusters are read."""

from datetime import datetime

import pandas as pd

from firesift.models.grouping import clustering
from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import read_frame, write_frame


def update_clusters(connection: Connection, since: datetime | None) -> None:
    """Part of score's transaction. `since` is the time of the earliest detection that was just scored."""
    connection.execute("SELECT firesift.stage_clusters(%s)", [since])
    rows = read_frame(
        connection, "SELECT * FROM firesift.rows_to_cluster(%s) ORDER BY acquired_at, x_m, y_m", clustering.GAP_HOURS
    )
    if len(rows):
        component = clustering.components(rows)
        ids, merged, split = clustering.succession(component, rows.former_id)
        # New ids go out in the order of first sight.
        unnamed = pd.unique(component[ids.isna().to_numpy()[component]])
        issued = connection.execute(
            "INSERT INTO cluster_ids (merged_into) SELECT NULL FROM generate_series(1, %s) RETURNING cluster_id",
            [len(unnamed)],
        )
        id_of = ids.fillna(0).to_numpy("int64", copy=True)
        id_of[unnamed] = sorted(cluster_id for (cluster_id,) in issued)
        members = rows[["detection_id", "acquired_at"]].assign(cluster_id=id_of[component])
        write_frame(connection, "staged_members", members[rows.bond.isna()])
        for event, former, other in (("merged", merged.index, merged), ("split", split.former_id, split.component)):
            events = pd.DataFrame({"cluster_id": former.to_numpy(), "other_cluster_id": id_of[other.to_numpy(int)]})
            write_frame(connection, "staged_events", events.assign(event=event))
    connection.execute("SELECT firesift.merge_clusters(%s)", [since])
