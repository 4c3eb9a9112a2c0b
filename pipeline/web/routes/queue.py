"""The list, its entries and the verdicts on them."""

from typing import Annotated, Literal, Self
from uuid import UUID, uuid4

from fastapi import APIRouter, Depends, Path, Request, Response
from psycopg.types.json import Jsonb
from pydantic import BaseModel, Field, model_validator

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.web.access import Visitor, anyone, reviewer
from firesift.pipeline.web.desk import TheDesk
from firesift.pipeline.web.filters import Moment, Selected, Time

MOST_AT_ONCE, NOTE_LETTERS = 100, 2000
GREATEST_ID = 2**62
router = APIRouter(prefix="/api", tags=["queue"])
open_router = APIRouter(prefix="/api", tags=["queue"])


class Shown(BaseModel):
    """A cluster as the list or its entry gave it."""

    cluster_id: int = Field(ge=1, le=GREATEST_ID)
    last_seen: Time
    detections: int = Field(ge=0, lt=2**31)
    verdict_id: int | None = Field(None, ge=1, le=GREATEST_ID)


class Review(BaseModel):
    verdict: Literal["confirm", "dismiss", "undo", "note"]
    clusters: list[Shown] = Field(min_length=1, max_length=MOST_AT_ONCE)
    reason: str | None = None
    note: str | None = Field(None, max_length=NOTE_LETTERS)
    request_id: UUID = Field(default_factory=uuid4, description="A request that repeats an id changes nothing.")

    @model_validator(mode="after")
    def _has_its_reason(self) -> Self:
        if (self.verdict == "dismiss") != (self.reason is not None):
            raise ValueError("dismiss, and nothing else, needs a reason")
        return self


@open_router.get("/pulse")
async def pulse(request: Request, desk: TheDesk) -> Response:
    """Each part's revision, and the health of the sources. It is answered from memory, so ask as often as you like.

    A stranger gets only a null visitor.
    """
    visitor = await anyone(request)
    return Response(desk.pulse(visitor) if visitor else '{"visitor":null}', media_type="application/json")


@router.get("/queue")
async def queue(request: Request, desk: TheDesk, selection: Selected) -> Response:
    """Every active cluster in brief, by rank. Those with `needs_review` are the review queue. Nulls are left out."""
    return (await desk.listing(selection)).to(request)


@router.get("/clusters/{cluster_id}")
async def cluster(
    request: Request, desk: TheDesk, cluster_id: Annotated[int, Path(ge=1, le=GREATEST_ID)], as_of: Moment = None
) -> Response:
    """Its whole row, its facts in words, its heat and its history. Any id that was ever issued will do."""
    return (await desk.entry(cluster_id, as_of)).to(request)


@router.post("/verdicts", responses={409: {"description": "A colleague's verdict came first. Nothing is recorded."}})
async def give_verdicts(
    desk: TheDesk, review: Review, visitor: Annotated[Visitor, Depends(reviewer)]
) -> dict[Literal["is_repeat"], bool]:
    """One verdict or note on each of the clusters, as they were shown: all or none."""
    is_new = await desk.live.run("verdicts", _record, review, visitor.name)
    await desk.live.catch_up()
    return {"is_repeat": not is_new}


def _record(connection: Connection, review: Review, name: str) -> bool:
    shown = Jsonb([each.model_dump(mode="json") for each in review.clusters])
    words = review.verdict, review.reason, review.note or None, name
    return scalar(connection, "SELECT review_as_shown(%s, %s, %s, %s, %s, %s)", review.request_id, shown, *words)
