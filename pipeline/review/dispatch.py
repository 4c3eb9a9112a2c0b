"""Where a limited number of responses would save the most."""

from dataclasses import dataclass

import numpy as np
from psycopg import sql

from firesift.models.forecast import policies
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.costs import read_matrix
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.queue import Selection

# A scar's one response is for all of its clusters, so it has the exposure of the most exposed.
CANDIDATES = """WITH chosen AS MATERIALIZED ({})
    SELECT * FROM needing_crews(ARRAY(SELECT cluster_id FROM chosen), {}) JOIN (
        SELECT cluster_day_id, max(exposure(people_at_risk, likely_source, {})) AS exposure FROM chosen
        WHERE status <> 'dismissed' GROUP BY cluster_day_id
    ) AS scars USING (cluster_day_id)"""
UNFORECAST = "SELECT cluster_id FROM ({}) AS chosen WHERE needs_review AND forecast_from IS NULL"
LISTING = """SELECT cluster_id, severity_name(response) AS response, round(saving) AS simulated_saving,
        round(p_large::numeric, 2) AS p_large, scar_pixels, built_up_km, round(latitude::numeric, 3) AS latitude,
        round(longitude::numeric, 3) AS longitude, state, status, nearest_fire, place, acres, people_within_5km,
        round(exposure::numeric, 2) AS exposure, horizon
    FROM unnest({}::bigint[], {}::integer[], {}::float8[]) AS plan (cluster_id, response, saving)
    JOIN ({}) AS q USING (cluster_id) ORDER BY plan.response DESC, saving DESC, cluster_id"""


@dataclass(frozen=True)
class Assignment:
    query: str
    """Lists the responses."""
    responses: int
    candidates: int
    matrix: str
    cost_without: float
    saving: float
    people_weight: float
    left_out: int
    """Clusters that need review and have no forecast."""


def dispatch(
    connection: Connection,
    available: list[int],
    selection: Selection,
    costs: str | None,
    people_weight: float | None = None,
) -> Assignment:
    name, matrix = read_matrix(connection, costs)
    if not scalar(connection, "SELECT EXISTS (SELECT FROM cluster_forecasts)"):
        raise FiresiftError(
            "There are no forecasts yet. Run firesift score, or firesift train if the model has no forecast."
        )
    if people_weight is None:
        people_weight = scalar(connection, "SELECT setting('dispatch_people_weight')")
    source = sql.SQL(CANDIDATES).format(sql.SQL(selection.query()), selection.as_of, people_weight)
    rows = read_frame(connection, source.as_string())
    chances, matrix = _weighted(rows[policies.CHANCES].to_numpy(float), matrix, rows.exposure.to_numpy(float))
    tiers, expected = policies.dispatch(chances, matrix, available), chances @ matrix
    saving, sent = expected[:, 0] - expected[np.arange(len(rows)), tiers], tiers > 0
    plan = [values[sent].tolist() for values in (rows.cluster_id.to_numpy(), tiers, saving)]
    query = sql.SQL(LISTING).format(*plan, source).as_string()
    left_out = len(read_frame(connection, UNFORECAST.format(selection.query())))
    totals = expected[:, 0].sum(), saving.sum()
    return Assignment(query, int(sent.sum()), len(rows), name, *totals, people_weight, left_out)


def _weighted(chances: np.ndarray, matrix: np.ndarray, exposure: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """People multiply the harm of sending too little, and not the price of sending enough or too much.

    So each true class stands twice, once with each part of its costs, and the expected cost is still one product.
    """
    harm = np.tril(matrix, -1)
    return np.hstack([exposure[:, None] * chances, chances]), np.vstack([harm, matrix - harm])
