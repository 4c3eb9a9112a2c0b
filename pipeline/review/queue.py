"""The analyst's list, now or as it stood."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from psycopg import sql

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.area import Area

RECENT_DAYS = 30


@dataclass(frozen=True)
class Selection(Area):
    tiers: tuple[str, ...] = ()
    everything: bool = False
    as_of: datetime | None = None

    def query(self) -> str:
        """Rows of the one ranking that review_queue shows, each with its rank in the whole."""
        conditions: list[sql.Composable] = [sql.SQL("true"), *self.cluster_conditions()]
        if not self.everything:
            conditions.append(sql.SQL("(needs_review OR is_open(status))" if "low" in self.tiers else "needs_review"))
        if self.tiers:
            conditions.append(sql.SQL("tier = ANY ({})").format(list(self.tiers)))
        ranked = sql.SQL("SELECT * FROM (SELECT rank, (cluster).* FROM queue_at({})) AS c WHERE {} ORDER BY rank")
        return ranked.format(self.as_of, sql.SQL(" AND ").join(conditions)).as_string()


@dataclass(frozen=True)
class Standing:
    """How far a list can be trusted."""

    clock: datetime
    age: timedelta
    is_past: bool
    is_behind: bool
    is_simulated: bool
    places_without_data: list[str]


def require_scores(connection: Connection) -> datetime:
    """The time of the newest scored detection."""
    if not (clock := scalar(connection, "SELECT clock()")):
        raise FiresiftError("Nothing has been scored yet. Run firesift watch, or load and score.")
    return clock


def ids_in_area(connection: Connection, selection: Selection) -> frozenset[int]:
    """Of the active clusters, whatever their tier. Without ranks, this is quick."""
    rows = sql.SQL("clusters_as_of({})" if selection.as_of else "active_clusters").format(selection.as_of)
    query = sql.SQL("SELECT cluster_id FROM {} WHERE {}").format(
        rows, sql.SQL(" AND ").join(selection.cluster_conditions())
    )
    return frozenset(cluster_id for (cluster_id,) in connection.execute(query))


def without_data(connection: Connection, boxes: dict[str, str], clock: datetime) -> list[str]:
    """The places that lie outside the last month's data."""
    has_data = """SELECT EXISTS (
        SELECT FROM daily_spans WHERE day_number(%s) - day BETWEEN 0 AND %s
            AND ST_MakeEnvelope(west, south, east + 1, north + 1, 4326) && %s::geometry
    )"""
    return [name for name, box in boxes.items() if not scalar(connection, has_data, clock, RECENT_DAYS, box)]


def standing(connection: Connection, selection: Selection) -> Standing:
    """An empty list must never stand for a place that firesift does not watch, or for a time that it has not seen."""
    places = selection.boxes(connection)
    if selection.as_of:
        clock = scalar(connection, "SELECT clock_at(%s)", selection.as_of)
        if not clock:
            raise FiresiftError("Nothing was on record at that moment. Give a later one.")
    else:
        clock = require_scores(connection)
    waiting = "SELECT EXISTS (SELECT FROM unscored_detections WHERE acquired_at > (SELECT queue_start()))"
    return Standing(
        clock=clock,
        age=(selection.as_of or datetime.now(UTC)) - clock,
        is_past=bool(selection.as_of),
        is_behind=not selection.as_of and scalar(connection, waiting),
        is_simulated=scalar(connection, "SELECT is_simulated()"),
        places_without_data=without_data(connection, places, clock),
    )


def features(connection: Connection, selection: Selection) -> list[dict[str, Any]]:
    query = f"SELECT ST_AsGeoJSON(q, 'geom', 5) FROM ({selection.query()}) AS q"
    return [json.loads(row) for (row,) in connection.execute(query)]
