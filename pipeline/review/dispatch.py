"""Where a limited number of responses would save the most."""

import numpy as np
from psycopg import sql

from firesift.models.forecast import policies
from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.database.costs import read_matrix
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.queue import Selection, freshness

# Known fires need crews too. Flares do not, nor does a cluster whose forecast day has passed unseen. Clusters that
# share a forecast need one response between them, which goes to the hottest.
CANDIDATES = """SELECT DISTINCT ON (cluster_day_id) * FROM ({}) AS q
    WHERE status <> 'dismissed' AND (tier <> 'low' OR status <> 'new') AND forecast_from + interval '24 hours' > {}
    ORDER BY cluster_day_id, pixels_last_day DESC, cluster_id"""
LISTING = """SELECT cluster_id, severity_name(response) AS response, round(saving) AS simulated_saving,
        round(p_large::numeric, 2) AS p_large, scar_pixels, built_up_km, round(latitude::numeric, 3) AS latitude,
        round(longitude::numeric, 3) AS longitude, state, status, nearest_fire
    FROM unnest({}::bigint[], {}::integer[], {}::float8[]) AS plan (cluster_id, response, saving)
    JOIN ({}) AS q USING (cluster_id) ORDER BY plan.response DESC, saving DESC, cluster_id"""


def dispatch(url: str, available: list[int], selection: Selection, costs: str | None = None) -> tuple[str, str]:
    """A query that lists the assignment, and a summary of it."""
    with connect(url) as connection:
        clock, heading = freshness(connection, selection)
        name, matrix = read_matrix(connection, costs)
        if not scalar(connection, "SELECT EXISTS (SELECT FROM forecast_store)"):
            raise FiresiftError("There are no forecasts yet. Run firesift train, then firesift score.")
        source = sql.SQL(CANDIDATES).format(sql.SQL(selection.query(connection)), clock)
        rows = read_frame(connection, source.as_string())
    chances = rows[policies.CHANCES].to_numpy(float)
    tiers, expected = policies.dispatch(chances, matrix, available), chances @ matrix
    saving, sent = expected[:, 0] - expected[np.arange(len(rows)), tiers], tiers > 0
    plan = [values[sent].tolist() for values in (rows.cluster_id.to_numpy(), tiers, saving)]
    summary = (
        f"{heading}\n{sent.sum()} responses for {len(rows)} clusters cut the simulated expected cost from "
        f"${expected[:, 0].sum():,.0f} to ${expected[:, 0].sum() - saving.sum():,.0f}, under the matrix {name}. "
        "It counts hot pixels, not homes: look at built_up_km."
    )
    return sql.SQL(LISTING).format(*plan, source).as_string(), summary
