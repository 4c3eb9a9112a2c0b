"""Keep clusters in step with the detections. Only new rows, their neighbours, and clusters that lost a row are read."""

from datetime import timedelta

import numpy as np
import pandas as pd

from firesift.models.grouping import clustering
from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import read_frame, write_frame


def components(connection: Connection, rows: pd.DataFrame) -> np.ndarray:
    (gaps,) = connection.execute("SELECT reach('grouping'), link_gap()")
    return clustering.components(rows, *(gap // timedelta(hours=1) for gap in gaps))


def update_clusters(connection: Connection) -> None:
    """The last step of score's transaction: after it, the detections that were scored are no longer pending."""
    connection.execute("SELECT stage_clusters()")
    rows = read_frame(connection, "SELECT * FROM rows_to_cluster() ORDER BY acquired_at, x_m, y_m")
    if len(rows):
        component = components(connection, rows)
        ids, merged, split = clustering.succession(component, rows.former_id)
        # New ids go out in the order of first sight.
        unnamed = pd.unique(component[ids.isna().to_numpy()[component]])
        issued = connection.execute(
            "INSERT INTO cluster_ids (merged_into) SELECT NULL FROM generate_series(1, %s) RETURNING cluster_id",
            [len(unnamed)],
        )
        id_of = ids.fillna(0).to_numpy("int64", copy=True)
        id_of[unnamed] = sorted(cluster_id for (cluster_id,) in issued)
        members = rows[["detection_id", "acquired_at", "link_m", "plume_of", "fire_id"]].assign(
            cluster_id=id_of[component]
        )
        write_frame(connection, "staged_members", members[rows.tied_to.isna()].astype({"plume_of": "Int64"}))
        for event, former, other in (("merged", merged.index, merged), ("split", split.former_id, split.component)):
            events = pd.DataFrame({"cluster_id": former.to_numpy(), "other_cluster_id": id_of[other.to_numpy(int)]})
            write_frame(connection, "staged_events", events.assign(event=event))
    connection.execute("SELECT merge_clusters()")
