"""The analyst's list, now or as it stood."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from psycopg import sql

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.area import Area

RECENT_DAYS = 30
CHART_DAYS = 3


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


def standing(connection: Connection, selection: Selection) -> Standing:
    """An empty list must never stand for a place that firesift does not watch, or for a time that it has not seen."""
    places = selection.boxes(connection)
    if selection.as_of:
        clock = scalar(connection, "SELECT clock FROM snapshot_at(%s)", selection.as_of)
        if not clock:
            raise FiresiftError("Nothing was on record at that moment. Give a later one.")
    else:
        clock = require_scores(connection)
    has_data = """SELECT EXISTS (
        SELECT FROM daily_spans WHERE day_number(%s) - day BETWEEN 0 AND %s
            AND ST_MakeEnvelope(west, south, east + 1, north + 1, 4326) && %s::geometry
    )"""
    waiting = "SELECT EXISTS (SELECT FROM unscored_detections WHERE acquired_at > (SELECT queue_start()))"
    return Standing(
        clock=clock,
        age=(selection.as_of or datetime.now(UTC)) - clock,
        is_past=bool(selection.as_of),
        is_behind=not selection.as_of and scalar(connection, waiting),
        is_simulated=scalar(connection, "SELECT is_simulated()"),
        places_without_data=[
            name for name, box in places.items() if not scalar(connection, has_data, clock, RECENT_DAYS, box)
        ],
    )


def features(connection: Connection, selection: Selection) -> list[dict[str, Any]]:
    query = f"SELECT ST_AsGeoJSON(q, 'geom', 5) FROM ({selection.query()}) AS q"
    return [json.loads(row) for (row,) in connection.execute(query)]


def page(connection: Connection, selection: Selection, state: Standing, heading: str) -> str:
    """One offline page, with a map and each cluster's heat and history."""
    from firesift.pipeline.templates import render

    clusters = features(connection, selection)
    ids = [cluster["properties"]["cluster_id"] for cluster in clusters]
    heat = connection.execute(
        """SELECT id, json_agg(json_build_array(date_part('epoch', acquired_at), frp, satellite) ORDER BY acquired_at)
        FROM unnest(%(ids)s::bigint[]) AS id, LATERAL (
            SELECT * FROM cluster_heat WHERE cluster_id = current_cluster(id)
                AND acquired_at BETWEEN %(clock)s - days(%(days)s) AND %(clock)s OFFSET 0
        ) AS h GROUP BY id""",
        {"ids": ids, "clock": state.clock, "days": CHART_DAYS},
    )
    history = connection.execute(
        """SELECT cluster_id, json_agg(json_build_array(
            to_char(clock, 'YYYY-MM-DD HH24:MI'), item -> 'status', item -> 'tier', item -> 'priority',
            item -> 'pixels', item -> 'p_large', concat_ws(': ', item ->> 'reason', item ->> 'note')
        ) ORDER BY snapshot_id DESC)
        FROM (
            SELECT *, item IS DISTINCT FROM lag(item) OVER (PARTITION BY cluster_id ORDER BY snapshot_id) AS is_news
            FROM queue_history WHERE cluster_id = ANY (%s::bigint[])
        ) AS h JOIN queue_snapshots USING (snapshot_id)
        WHERE is_news AND item IS NOT NULL AND snapshot_id <= (SELECT snapshot_id FROM snapshot_at(%s))
        GROUP BY cluster_id""",
        [ids, selection.as_of or "infinity"],
    )
    land = connection.execute(
        """SELECT ST_AsSVG(ST_Simplify(geom, 0.02), 0, 3) FROM states WHERE geom && scope()
        UNION ALL SELECT ST_AsSVG(to_degrees(rough_outline()), 0, 3) WHERE NOT EXISTS (SELECT FROM states)"""
    )
    content = {
        "features": clusters,
        "history": dict(history.fetchall()),
        "heat": dict(heat.fetchall()),
        "land": [path for (path,) in land if path],
        "heading": heading,
        "clock": state.clock,
        "is_simulated": state.is_simulated,
    }
    return render(Path(__file__).with_name("queue.html"), content)
