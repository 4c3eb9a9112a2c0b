"""The shift's other pages: the hand-over, the dispatch plan, and quality and workload."""

import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from psycopg import sql

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.review import dispatch as plans
from firesift.pipeline.review.queue import Selection, standing
from firesift.pipeline.web.answers import Answer, answer
from firesift.pipeline.web.desk import TheDesk
from firesift.pipeline.web.filters import Selected, Time
from firesift.pipeline.web.readings import dicts, json_text

LOG_ROWS = 2000
LOG = """SELECT at, cluster_id, event, reason, reviewer, note, place FROM shift_log({}) WHERE {}
    ORDER BY event = 'queued', at DESC LIMIT {}"""
# Each reads much of the database, so it is kept for so many seconds.
TABLES = {
    "workload": ("SELECT * FROM daily_reviews ORDER BY day DESC LIMIT 30", 30),
    "ranks": ("SELECT * FROM queue_quality ORDER BY band_id", 3600),
    "months": ("SELECT * FROM monthly_quality ORDER BY first_day DESC, basis LIMIT 24", 3600),
}
Count = Annotated[int, Query(ge=0, le=10_000)]
router = APIRouter(prefix="/api", tags=["shift"])


@router.get("/log")
async def log(desk: TheDesk, since: Time, selection: Selected) -> dict[str, Any]:
    """What has happened since then: clusters queued, verdicts, notes and alerts. A cut takes the first of these."""
    return await desk.live.run("reports", _log, since, selection)


def _log(connection: Connection, since: Time, selection: Selection) -> dict[str, Any]:
    selection.boxes(connection)
    inside = sql.SQL(" AND ").join([sql.SQL("true"), *selection.cluster_conditions()])
    events = dicts(connection, sql.SQL(LOG).format(since, inside, LOG_ROWS + 1))
    return {"events": events[:LOG_ROWS], "is_cut": len(events) > LOG_ROWS}


@router.get("/dispatch")
async def dispatch(
    desk: TheDesk,
    selection: Selected,
    small: Count = 0,
    medium: Count = 0,
    large: Count = 0,
    people_weight: Annotated[float | None, Query(ge=0, le=1000)] = None,
) -> Response:
    """Where so many responses of each size would save the most simulated cost, as `severity dispatch` gives it."""
    plan = await desk.live.run("reports", _plan, [small, medium, large], selection, people_weight)
    return Response(plan, media_type="application/json")


def _plan(connection: Connection, available: list[int], selection: Selection, people_weight: float | None) -> str:
    standing(connection, selection)
    plan = plans.dispatch(connection, available, selection, None, people_weight)
    figures = {name: value for name, value in vars(plan).items() if name != "query"}
    return json_text(
        figures | {"plan": scalar(connection, f"SELECT coalesce(json_agg(q), '[]') FROM ({plan.query}) q")}
    )


@router.get("/quality/{table}")
async def quality(request: Request, desk: TheDesk, table: Literal["card", "workload", "ranks", "months"]) -> Response:
    """The active model's card, or the latest rows of daily_reviews, queue_quality or monthly_quality."""
    model_id = await desk.live.run("entries", scalar, "SELECT model_id FROM active_model")
    if table == "card":
        return (await desk.reports.read(model_id, "reports", _card)).to(request)
    query, seconds = TABLES[table]
    return (await desk.reports.read((model_id, time.time() // seconds), "reports", _rows, query)).to(request)


def _rows(connection: Connection, query: str) -> Answer:
    return answer(json_text(dicts(connection, query)))


def _card(connection: Connection) -> Answer:
    from firesift.pipeline.training import registry

    return answer(json_text(registry.read(connection).card))
