"""The list's filters, as the parameters of a request."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, Query
from pydantic import AfterValidator, Field

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.positions import GREATEST_RADIUS_KM, is_box
from firesift.pipeline.review.queue import Selection

MOST_PLACES = 60


def _in_utc(moment: datetime) -> datetime:
    if not 2000 <= moment.year <= 2200:
        raise ValueError("give a time between the years 2000 and 2200")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_in_utc)]
Moment = Annotated[Time | None, Query(description="As it stood then. UTC, unless it names a zone.")]
Names = tuple[Annotated[str, Field(max_length=200)], ...]


def box_of(text: str) -> tuple[float, float, float, float]:
    try:
        west, south, east, north = map(float, text.split(","))
    except ValueError:
        west = south = east = north = 0
    if not is_box(west, south, east, north):
        raise FiresiftError("Give a box as west,south,east,north, like -122.5,39.5,-121,40.6.")
    return west, south, east, north


async def _selection(
    state: Annotated[Names, Query(max_length=MOST_PLACES, description="A code or name.")] = (),
    county: Annotated[Names, Query(max_length=MOST_PLACES, description="Like Butte, CA.")] = (),
    near: Annotated[Names, Query(max_length=MOST_PLACES, description="A town, or LAT,LON.")] = (),
    radius_km: Annotated[float | None, Query(gt=0, le=GREATEST_RADIUS_KM, description="How near.")] = None,
    box: Annotated[str | None, Query(description="west,south,east,north")] = None,
    in_us: Annotated[bool, Query(description="Leave out Canada and Mexico, beyond some 30 miles.")] = False,
    as_of: Moment = None,
) -> Selection:
    return Selection(
        states=state,
        counties=county,
        near=near,
        radius_m=1000 * radius_km if radius_km and near else None,
        box=box_of(box) if box else None,
        in_us=in_us,
        everything=True,
        as_of=as_of,
    )


Selected = Annotated[Selection, Depends(_selection)]
