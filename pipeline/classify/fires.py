"""One row for each cluster of a file that is likely a wildfire."""

import pandas as pd

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.database.settings import read_cutoffs

# What is loaded may tell where each is, and name it.
ON_RECORD = """SELECT cluster_id, is_in_country(ST_Point(x, y, 4326)) AS is_in_us, place, f.name AS recorded_fire
    FROM unnest(%s::bigint[], %s::float8[], %s::float8[], %s::text[]) AS c (cluster_id, x, y, fire_id)
    LEFT JOIN LATERAL place_at(ST_Point(x, y, 4326)) ON true LEFT JOIN fires AS f USING (fire_id)"""


def likely(connection: Connection, scored: pd.DataFrame) -> pd.DataFrame:
    """The largest first, and those across a border last. Each is placed, and explained, by its likeliest pixel."""
    is_likely = scored.groupby("cluster_id").probability.transform("max") >= read_cutoffs(connection).review
    of_fire = scored[is_likely].sort_values("probability", ascending=False, kind="stable").groupby("cluster_id")
    fires = of_fire.agg(
        latitude=("latitude", "first"),
        longitude=("longitude", "first"),
        first_seen=("acquired_at", "min"),
        last_seen=("acquired_at", "max"),
        detections=("frp", "size"),
        peak_frp=("frp", "max"),
        probability=("probability", "first"),
        priority=("priority", "max"),
        tier=("tier", "first"),
        reasons=("reasons", "first"),
        basis=("basis", "first"),
        fire_id=("fire_id", "first"),
    ).reset_index()
    given = fires[["cluster_id", "longitude", "latitude", "fire_id"]].to_numpy(object, na_value=None).T.tolist()
    fires = fires.drop(columns="fire_id").merge(read_frame(connection, ON_RECORD, *given))
    return fires.sort_values(
        ["is_in_us", "detections", "cluster_id"], ascending=[False, False, True], ignore_index=True
    )
