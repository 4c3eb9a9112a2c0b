"""The analyst's list, now or as it stood, as a table, CSV, GeoJSON or a page."""

import io
import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from psycopg import sql

from firesift.pipeline.cli.printing import print_result
from firesift.pipeline.database import demo
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.errors import FiresiftError

BRIEF = """rank, cluster_id AS id, status, tier, round(priority::numeric, 2) AS priority, pixels,
    (SELECT string_agg(round(100 * p)::text, ' ') FROM unnest(ARRAY[p_insignificant, p_small, p_medium, p_large]) AS p)
        AS "tomorrow % I S M L",
    round((expected_cost / 1e6)::numeric, 1) AS "simulated $M", built_up_km AS "built-up km",
    round(latitude::numeric, 3) || ', ' || round(longitude::numeric, 3) AS position,
    to_char(last_seen, 'Mon DD HH24:MI') AS "last seen", state, nearest_fire AS near, reasons"""


@dataclass(frozen=True)
class Selection:
    tiers: tuple[str, ...] = ()
    states: tuple[str, ...] = ()
    box: tuple[float, float, float, float] | None = None
    everything: bool = False
    as_of: datetime | None = None

    def query(self, connection: Connection) -> str:
        known = {name for (name,) in connection.execute("SELECT lower(name) FROM states")}
        if unknown := [state for state in self.states if state.lower() not in known]:
            raise FiresiftError(f"No state named {unknown[0]} is loaded. Give its full name, and load the states.")
        conditions: list[sql.Composable] = [sql.SQL("true")]
        if not self.everything:
            conditions.append(sql.SQL("is_open(status)" if "low" in self.tiers else "needs_review"))
        if self.tiers:
            conditions.append(sql.SQL("tier = ANY ({})").format(list(self.tiers)))
        if self.states:
            conditions.append(sql.SQL("lower(state) = ANY ({})").format([state.lower() for state in self.states]))
        if self.box:
            conditions.append(sql.SQL("ST_Intersects(geom, ST_MakeEnvelope({}, {}, {}, {}, 4326))").format(*self.box))
        source = sql.SQL("clusters_as_of({})").format(self.as_of) if self.as_of else sql.SQL("active_clusters")
        return (
            sql.SQL(
                "SELECT row_number() OVER (ORDER BY queue_order(status, priority), cluster_id) AS rank, * "
                "FROM {} WHERE {} ORDER BY rank"
            )
            .format(source, sql.SQL(" AND ").join(conditions))
            .as_string()
        )


def queue(url: str, selection: Selection, form: str) -> tuple[str, str]:
    """The list in that form, and a line that says how fresh it is."""
    with connect(url) as connection:
        clock, heading = freshness(connection, selection)
        chosen = f"({selection.query(connection)}) AS q"
        if form in ("table", "csv"):
            names = [column.name for column in connection.execute(f"SELECT * FROM {chosen} LIMIT 0").description or []]
            columns = BRIEF if form == "table" else ", ".join(name for name in names if name != "geom")
            text = io.StringIO()
            print_result(url, f"SELECT {columns} FROM {chosen}", text, as_table=form == "table")
            return text.getvalue(), heading
        features = [
            json.loads(row) for (row,) in connection.execute(f"SELECT ST_AsGeoJSON(q, 'geom', 5) FROM {chosen}")
        ]
        if form == "geojson":
            return json.dumps({"type": "FeatureCollection", "features": features}) + "\n", heading
        return _page(connection, features, selection, clock, heading), heading


def freshness(connection: Connection, selection: Selection) -> tuple[datetime, str]:
    """The time of the list's newest detection, and a line that says how old that is."""
    if selection.as_of:
        clock = scalar(connection, "SELECT clock FROM snapshot_at(%s)", selection.as_of)
        if not clock:
            raise FiresiftError("Nothing was on record at that moment. Give a later one.")
    elif not scalar(connection, "SELECT EXISTS (SELECT FROM cluster_ids)"):
        raise FiresiftError("Nothing has been scored yet. Run firesift run, or load, train and score.")
    else:
        clock = scalar(connection, "SELECT clock()")
    hours = ((selection.as_of or datetime.now(UTC)) - clock).total_seconds() / 3600
    age = f"{hours:.1f} hours" if hours < 72 else f"{hours / 24:.0f} days"
    heading = f"Newest detection: {clock:%Y-%m-%d %H:%M} UTC, {age} {'earlier' if selection.as_of else 'ago'}."
    waiting = "SELECT EXISTS (SELECT FROM unscored_detections WHERE acquired_at > (SELECT queue_start()))"
    if not selection.as_of and scalar(connection, waiting):
        heading += " Some detections are not in this list yet: run firesift score."
    return clock, heading


def _page(connection: Connection, features: list[Any], selection: Selection, clock: datetime, heading: str) -> str:
    from firesift.pipeline.report.templates import render

    history = connection.execute(
        """SELECT cluster_id, json_agg(json_build_array(
            to_char(clock, 'YYYY-MM-DD HH24:MI'), item -> 'status', item -> 'tier', item -> 'priority',
            item -> 'pixels', item -> 'p_large', concat_ws(': ', item ->> 'reason', item ->> 'note')
        ) ORDER BY snapshot_id DESC)
        FROM queue_history JOIN queue_snapshots USING (snapshot_id)
        WHERE cluster_id = ANY (%s::bigint[]) AND item IS NOT NULL
            AND snapshot_id <= (SELECT snapshot_id FROM snapshot_at(%s))
        GROUP BY cluster_id""",
        [[feature["properties"]["cluster_id"] for feature in features], selection.as_of or "infinity"],
    )
    land = connection.execute(
        """SELECT ST_AsSVG(ST_Simplify(geom, 0.02), 0, 3) FROM states WHERE geom && scope()
        UNION ALL SELECT ST_AsSVG(to_degrees(rough_outline()), 0, 3) WHERE NOT EXISTS (SELECT FROM states)"""
    )
    content = {
        "features": features,
        "history": dict(history.fetchall()),
        "land": [path for (path,) in land if path],
        "heading": heading,
        "clock": clock,
        "is_simulated": connection.info.dbname == demo.NAME,
    }
    return render("queue.html", content)
