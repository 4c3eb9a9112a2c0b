"""Vector tiles, and finding things on the map."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response

from firesift.pipeline.review.area import state_spellings
from firesift.pipeline.review.positions import position_in
from firesift.pipeline.web.desk import TheDesk
from firesift.pipeline.web.filters import Moment
from firesift.pipeline.web.readings import dicts
from firesift.pipeline.web.tiles import MEDIA_TYPE

GREATEST_ZOOM = 18
MATCHES = """SELECT kind, name, detail, cluster_id,
        ARRAY[ST_XMin(geom), ST_YMin(geom), ST_XMax(geom), ST_YMax(geom)] AS box
    FROM search(%s, %s) LIMIT 10"""
router = APIRouter(tags=["map"])


@router.get(
    "/tiles/{tile_set}/{z}/{x}/{y}.mvt", responses={200: {"content": {MEDIA_TYPE: {}}}}, response_class=Response
)
async def tile(
    request: Request,
    desk: TheDesk,
    tile_set: Literal["places", "records", "heat"],
    z: Annotated[int, Path(ge=0, le=GREATEST_ZOOM)],
    x: Annotated[int, Path(ge=0)],
    y: Annotated[int, Path(ge=0)],
    as_of: Moment = None,
) -> Response:
    """A Mapbox vector tile in Web Mercator."""
    if max(x, y) >= 2**z:
        raise HTTPException(404, f"Zoom {z} has no such tile.")
    return (await desk.tiles.tile(tile_set, (z, x, y), as_of)).to(request)


@router.get("/api/search")
async def search(desk: TheDesk, q: Annotated[str, Query(min_length=1, max_length=100)]) -> list[dict[str, Any]]:
    """Towns, counties, states, fires and burns by the start of their name; a cluster's id; or a position."""
    if not (position := position_in(q)):
        name, _, state = (" ".join(part.split()) for part in q.partition(","))
        states = state_spellings(state) if state else None
        return await desk.live.run("entries", dicts, MATCHES, name, states) if name else []
    latitude, longitude = position
    if abs(latitude) > 90 or abs(longitude) > 180:
        return []
    return [{"kind": "position", "name": f"{latitude:.4f}, {longitude:.4f}", "box": [longitude, latitude] * 2}]
