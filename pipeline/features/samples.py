"""Read cluster-days with their features and, to learn from, with what their next day brought."""

from datetime import datetime

import pandas as pd

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import read_frame

COLUMNS = "f.*, c.x_m, c.y_m, c.latitude, c.longitude, c.block_id"
BOTH = "cluster_days AS c JOIN severity_features AS f USING (cluster_day_id)"


def with_targets(connection: Connection, before: datetime | None = None, only_wildfires: bool = False) -> pd.DataFrame:
    """Those whose next day was seen, and was over by that moment."""
    rows = read_frame(
        connection,
        f"""SELECT {COLUMNS}, c.fire_id, c.pixels AS today, severity_of(c.pixels) AS severity_today, c.pixels_next_day,
            c.severity
        FROM {BOTH}
        WHERE severity IS NOT NULL AND day_start(c.day + 2) <= %s AND (fire_id IS NOT NULL OR NOT %s)""",
        *(before or "infinity", only_wildfires),
    )
    return rows.sort_values("cluster_day_id", ignore_index=True)


def with_ids(connection: Connection, ids: list[int]) -> pd.DataFrame:
    query = f"SELECT {COLUMNS} FROM {BOTH} WHERE cluster_day_id = ANY (%s::bigint[]) ORDER BY cluster_day_id"
    return read_frame(connection, query, ids)
