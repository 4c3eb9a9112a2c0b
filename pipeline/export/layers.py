"""What can be exported, each as a query."""

from dataclasses import dataclass
from datetime import datetime

from psycopg import sql

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.area import Area
from firesift.pipeline.review.queue import Selection, require_scores


@dataclass(frozen=True)
class Layer:
    name: str
    query: str
    shape: str | None = None
    """The type of its column geom, if it has one."""
    label: str = "cluster_id"
    """The column that names a row on a map."""


@dataclass(frozen=True)
class Source:
    rows: str
    shape: str
    time: str
    label: str


OUTLINES = """SELECT
        outline_id, cluster_id, as_of, acres, new_acres, o.last_seen, o.detections, frp, front_km, speed_kmh,
        direction_deg, status, likely_source, CASE WHEN is_nearest_fire THEN nearest_fire END AS fire, o.{} AS geom
    FROM fire_outlines AS o JOIN clusters USING (cluster_id)"""
SOURCES = {
    "pixels": Source("SELECT * FROM scored_pixels", "Point", "acquired_at", "detection_id"),
    "outlines": Source(OUTLINES.format("geom"), "MultiPolygon", "last_seen", "outline_id"),
    "fronts": Source(f"{OUTLINES.format('front')} WHERE front_km > 0", "MultiLineString", "last_seen", "outline_id"),
    "series": Source("SELECT * FROM fire_series", "Point", "acquired_at", "detection_id"),
}


def queue(selection: Selection) -> Layer:
    return Layer("queue", selection.query(), "Polygon")


def over_time(
    connection: Connection,
    name: str,
    area: Area,
    cluster_id: int | None = None,
    tiers: tuple[str, ...] = (),
    since: datetime | None = None,
    before: datetime | None = None,
    latest: bool = False,
) -> Layer:
    """One of the sources, oldest row first. `latest` keeps only each cluster's last row of the period."""
    require_scores(connection)
    if name != "pixels" and not scalar(connection, "SELECT isempty(pending('outlines'))"):
        raise FiresiftError("The outlines are to be made afresh after an upgrade. Run firesift score first.")
    source, holder = SOURCES[name], None if cluster_id is None else _holder(connection, cluster_id)
    asked = {
        "cluster_id = {}": holder,
        "tier = ANY ({})": list(tiers),
        f"{source.time} >= {{}}": since,
        f"{source.time} < {{}}": before,
    }
    rows = _narrowed(source.rows, [sql.SQL(test).format(value) for test, value in asked.items() if value])
    if latest:
        rows = f"SELECT DISTINCT ON (cluster_id) * FROM ({rows}) AS q ORDER BY cluster_id, {source.time} DESC"
    query = f"{_narrowed(rows, area.indexed_conditions(connection))} ORDER BY {source.time}, {source.label}"
    return Layer(name, query, source.shape, source.label)


def _narrowed(rows: str, conditions: list[sql.Composable]) -> str:
    return f"SELECT * FROM ({rows}) AS q WHERE {sql.SQL(' AND ').join([sql.SQL('true'), *conditions]).as_string()}"


def _holder(connection: Connection, cluster_id: int) -> int:
    query = "SELECT cluster_id FROM clusters WHERE cluster_id = current_cluster(%s)"
    if not (holder := scalar(connection, query, cluster_id)):
        raise FiresiftError(f"There is no cluster {cluster_id}. Take an id from firesift queue --all.")
    return holder


def study(connection: Connection, experiment: str | None) -> Layer:
    """The figures of one experiment, or of all."""
    measured = scalar(connection, "SELECT array_agg(DISTINCT experiment) FROM current_metrics")
    if not measured:
        raise FiresiftError("There are no results yet. Run firesift train or firesift study first.")
    if experiment and experiment not in measured:
        raise FiresiftError(f"There are no results of {experiment}. Run it, or give one of: {', '.join(measured)}.")
    chosen = sql.SQL("experiment = ANY ({})").format([experiment] if experiment else measured)
    return Layer("study", f"{_narrowed('TABLE current_metrics', [chosen])} ORDER BY metric_id")
