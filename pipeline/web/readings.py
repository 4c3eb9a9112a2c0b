"""What the screen shows, read from the database as JSON. The live app and the snapshot both use these."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from psycopg import sql
from psycopg.rows import dict_row
from pydantic_core import to_json

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review import queue

OUTLINE_DEGREES = 0.002


@dataclass(frozen=True)
class Row:
    brief: str
    """As the list shows it, in JSON."""
    whole: str
    """Its row of active_clusters, as PostgreSQL writes one."""
    handled: int | None


@dataclass(frozen=True)
class Board:
    """Every active cluster, in the queue's order."""

    rows: dict[int, Row]
    clock: datetime | None


def json_text(content: Any) -> str:
    return to_json(content, inf_nan_mode="null").decode()


def dicts(connection: Connection, query: str | sql.Composed, *parameters: Any) -> list[dict[str, Any]]:
    return connection.cursor(row_factory=dict_row).execute(query, parameters or None).fetchall()


def board(connection: Connection, moment: datetime | None) -> Board:
    clock = scalar(connection, "SELECT clock_at(%s)", moment)
    query = sql.SQL("SELECT cluster_id, brief::text, whole::text, handled FROM list_rows({})").format(moment)
    return Board({cluster_id: Row(*row) for cluster_id, *row in connection.execute(query)}, clock)


def area(connection: Connection, selection: queue.Selection) -> dict[str, Any]:
    """In words and as a shape."""
    boxes, clock = selection.boxes(connection), scalar(connection, "SELECT clock_at(%s)", selection.as_of)
    outline = sql.SQL("SELECT ST_AsGeoJSON(ST_Multi(ST_SimplifyPreserveTopology({}, {})), 4)::json")
    return {
        "names": list(boxes),
        "without_data": queue.without_data(connection, boxes, clock) if clock else [],
        "shape": scalar(connection, outline.format(selection.shape(), OUTLINE_DEGREES).as_string()),
    }


def listing(whole: Board, ids: Container[int] | None, of_area: dict[str, Any] | None) -> str:
    """The rows are JSON already, and are only joined."""
    rows = [row.brief for cluster_id, row in whole.rows.items() if ids is None or cluster_id in ids]
    about = json_text({"clock": whole.clock, "everywhere": len(whole.rows), "area": of_area})
    return f'{about[:-1]},"clusters":[{",".join(rows)}]}}'


def entry(connection: Connection, whole_row: str, moment: datetime | None) -> str:
    return scalar(connection, "SELECT cluster_entry(%s::active_clusters, %s)::text", whole_row, moment)


def current_id(connection: Connection, any_id: int) -> int | None:
    return scalar(connection, "SELECT current_cluster(%s)", any_id)


def unlisted_entry(connection: Connection, cluster_id: int) -> str:
    if not (found := scalar(connection, "SELECT cluster_entry(c, NULL)::text FROM unlisted_cluster(%s) c", cluster_id)):
        raise FiresiftError(f"Cluster {cluster_id} was emptied when its detections were reprocessed or unloaded.")
    return found


def status(connection: Connection) -> dict[str, Any]:
    """How far the list can be trusted, and the choices that the screen offers."""
    (known,) = dicts(
        connection,
        """SELECT is_simulated(), setting('queue_hours') AS queue_hours,
            (SELECT clock FROM queue_snapshots WHERE snapshot_id >= (SELECT oldest_whole_snapshot())
                ORDER BY snapshot_id LIMIT 1) AS record_from""",
    )
    return known | {
        "sources": dicts(connection, "SELECT source, health, is_delivering, newest_at FROM source_ages ORDER BY 1"),
        "problems": dicts(connection, "SELECT problem, remedy FROM problems"),
        "reasons": dicts(connection, "SELECT reason, denies_wildfire FROM dismissal_reasons ORDER BY 2 DESC, 1"),
    }
