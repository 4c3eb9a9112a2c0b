"""Read samples with their features and, to learn from, with what their next 24 hours brought."""

from datetime import datetime

import pandas as pd

from firesift.models.evaluation.sightings import Sightings
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import id_array, read_frame

# OFFSET 0 looks each sample up. The planner would work out every one, even for one pass.
FEATURES = "LATERAL (SELECT * FROM severity_features WHERE cluster_day_id = c.cluster_day_id OFFSET 0) AS f"


def with_targets(connection: Connection, before: datetime | None = None, only_wildfires: bool = False) -> pd.DataFrame:
    """Those whose next 24 hours were seen, and were over by that moment."""
    rows = read_frame(
        connection,
        f"""SELECT f.*, x_m, y_m, latitude, longitude, block_id, half_day(last_seen) AS half, fire_id,
            c.pixels AS today, severity_of(c.pixels) AS severity_today, pixels_next_day, severity
        FROM (
            SELECT * FROM cluster_days
            WHERE severity IS NOT NULL AND known_at <= %s AND (fire_id IS NOT NULL OR NOT %s) OFFSET 0
        ) AS c, {FEATURES}""",
        *(before or "infinity", only_wildfires),
    )
    # A copy joins the columns into blocks. Without that, pandas warns at each one that is added.
    return rows.copy().sort_values("cluster_day_id", ignore_index=True)


def with_ids(connection: Connection, ids: list[int]) -> pd.DataFrame:
    query = f"""SELECT f.*, x_m, y_m, block_of(latitude, longitude) AS block_id, half, last_seen
        FROM unnest(%s::bigint[]) AS id, LATERAL (
            SELECT * FROM cluster_day_store JOIN detections ON detection_id = lead_detection_id
            WHERE cluster_day_id = id OFFSET 0
        ) AS c, {FEATURES}"""
    return read_frame(connection, query, id_array(ids)).sort_values("cluster_day_id", ignore_index=True)


def fire_sightings(connection: Connection) -> Sightings:
    """Every half-day of every wildfire that has a perimeter."""
    queries = (f"SELECT * FROM {each}()" for each in ("wildfire_squares", "touching_wildfires"))
    squares, touching = (read_frame(connection, query) for query in queries)
    return Sightings.of(squares, touching, scalar(connection, "SELECT class_starts()"))
