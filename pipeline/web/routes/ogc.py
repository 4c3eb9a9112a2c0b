"""OGC API - Features, part 1, as GeoJSON. Pages follow a key and are never counted, so each costs the same."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Path, Query, Request, Response
from psycopg import sql
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.web.desk import TheDesk
from firesift.pipeline.web.filters import Time
from firesift.pipeline.web.readings import json_text

JSON, GEOJSON = "application/json", "application/geo+json"
CONFORMS_TO = [f"http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/{part}" for part in ("core", "geojson")]
PAGE, LARGEST_PAGE = 1000, 10_000
ABOUT = (
    """SELECT obj_description(%s::regclass), ARRAY[ST_XMin(s), ST_YMin(s), ST_XMax(s), ST_YMax(s)] FROM scope() AS s"""
)
FEATURES = """SELECT {order}, '{{"id":' || {key} || ',' || substr(ST_AsGeoJSON(q, 'geom', 6), 2)
    FROM (SELECT {columns} FROM {view} WHERE {conditions} ORDER BY {order} LIMIT {limit}) AS q ORDER BY 1"""


@dataclass(frozen=True)
class Collection:
    key: str
    order: str
    time: str
    columns: str = "*"
    near: str = "true"
    """A quick test that keeps all that may touch the box."""
    largest_page: int = LARGEST_PAGE


# An outline's shape is made as it is read, so its cluster's is what an index knows. The front is a second shape.
COLLECTIONS = {
    "review_queue": Collection("cluster_id", "rank", "last_seen"),
    "scored_pixels": Collection("detection_id", "detection_id", "acquired_at"),
    "fire_outlines": Collection(
        "outline_id",
        "outline_id",
        "as_of",
        """outline_id, cluster_id, as_of, acres, geom, new_acres, last_seen, detections, frp, front_km, speed_kmh,
            direction_deg""",
        "cluster_id = ANY (ARRAY(SELECT cluster_id FROM cluster_store WHERE outline && ST_Expand({box}, 0.05)))",
        PAGE,
    ),
}
router = APIRouter(prefix="/ogc", tags=["OGC API - Features"])


class Page(BaseModel):
    model_config = ConfigDict(extra="forbid")

    bbox: str | None = Field(None, description="west,south,east,north")
    datetime: str | None = Field(None, description="A time, or START/END with .. for an open end.")
    limit: int = Field(PAGE, ge=1, description=f"More than {LARGEST_PAGE} counts as that.")
    after: int | None = Field(None, ge=0, le=2**62, description="As in the link to the next page.")
    f: Literal["json", "geojson"] | None = None


def _link(request: Request, path: str, rel: str, media_type: str = JSON) -> dict[str, str]:
    base = request.app.state.public_url or str(request.base_url).rstrip("/")
    return {"href": f"{base}{path}", "rel": rel, "type": media_type}


def _known(name: str) -> Collection:
    if name not in COLLECTIONS:
        raise HTTPException(404, f"The collections are {', '.join(COLLECTIONS)}.")
    return COLLECTIONS[name]


@router.get("")
@router.get("/", include_in_schema=False)
async def landing_page(request: Request) -> dict[str, Any]:
    return {
        "title": "firesift",
        "description": "Satellite heat, sifted for new wildfires. It never confirms a fire.",
        "links": [
            _link(request, "/ogc", "self"),
            _link(request, "/api/openapi.json", "service-desc", "application/vnd.oai.openapi+json;version=3.1"),
            _link(request, "/ogc/conformance", "conformance"),
            _link(request, "/ogc/collections", "data"),
        ],
    }


@router.get("/conformance")
async def conformance() -> dict[str, list[str]]:
    return {"conformsTo": CONFORMS_TO}


@router.get("/collections")
async def collections(request: Request, desk: TheDesk) -> dict[str, Any]:
    return {
        "collections": [await collection(request, desk, name) for name in COLLECTIONS],
        "links": [_link(request, "/ogc/collections", "self")],
    }


@router.get("/collections/{name}")
async def collection(request: Request, desk: TheDesk, name: str) -> dict[str, Any]:
    _known(name)
    description, box = await desk.live.run("entries", lambda connection: connection.execute(ABOUT, [name]).fetchone())
    path = f"/ogc/collections/{name}"
    return {
        "id": name,
        "title": name,
        "description": description,
        "itemType": "feature",
        "extent": {"spatial": {"bbox": [box]}},
        "links": [_link(request, path, "self"), _link(request, f"{path}/items", "items", GEOJSON)],
    }


@router.get("/collections/{name}/items")
async def items(request: Request, desk: TheDesk, name: str, page: Annotated[Page, Query()]) -> Response:
    source = _known(name)
    limit, conditions = (
        min(page.limit, source.largest_page),
        _in_box(source, page.bbox) + _in_time(source, page.datetime),
    )
    if page.after is not None:
        conditions.append(sql.SQL("{} > {}").format(sql.Identifier(source.order), page.after))
    rows = await desk.live.run("reports", _features, name, conditions, limit + 1)
    rows, is_last = rows[:limit], len(rows) <= limit
    pages = {"self": request.url} | ({} if is_last else {"next": request.url.include_query_params(after=rows[-1][0])})
    links = [_link(request, f"{url.path}?{url.query}", rel, GEOJSON) for rel, url in pages.items()]
    head = json_text({"type": "FeatureCollection", "numberReturned": len(rows), "links": links})
    return Response(f'{head[:-1]},"features":[{",".join(feature for _, feature in rows)}]}}', media_type=GEOJSON)


@router.get("/collections/{name}/items/{key}")
async def item(request: Request, desk: TheDesk, name: str, key: Annotated[int, Path(ge=0, le=2**62)]) -> Response:
    condition = sql.SQL("{} = {}").format(sql.Identifier(_known(name).key), key)
    if not (rows := await desk.live.run("entries", _features, name, [condition], 1)):
        raise HTTPException(404, f"{name} has no feature {key}.")
    links = [
        _link(request, request.url.path, "self", GEOJSON),
        _link(request, f"/ogc/collections/{name}", "collection"),
    ]
    return Response(f'{rows[0][1][:-1]},"links":{json_text(links)}}}', media_type=GEOJSON)


def _features(connection: Connection, name: str, conditions: list[sql.Composable], limit: int) -> list[tuple]:
    source = COLLECTIONS[name]
    query = sql.SQL(FEATURES).format(
        view=sql.Identifier(name),
        key=sql.Identifier(source.key),
        order=sql.Identifier(source.order),
        columns=sql.SQL(source.columns),
        conditions=sql.SQL(" AND ").join([sql.SQL("true"), *conditions]),
        limit=limit,
    )
    return connection.execute(query).fetchall()


def _in_box(source: Collection, text: str | None) -> list[sql.Composable]:
    """The standard allows heights, a box of no size, and one that crosses the antimeridian."""
    if text is None:
        return []
    try:
        edges = [float(edge) for edge in text.split(",")]
        west, south, east, north = edges[:2] + edges[3:5] if len(edges) == 6 else edges
        if not (-90 <= south <= north <= 90 and abs(west) <= 180 and abs(east) <= 180):
            raise ValueError
    except ValueError:
        raise FiresiftError("Give bbox as west,south,east,north, in degrees.") from None
    spans = [(west, east)] if west <= east else [(west, 180), (-180, east)]
    boxes = [sql.SQL("ST_Envelope(ST_MakeEnvelope({}, {}, {}, {}, 4326))").format(w, south, e, north) for w, e in spans]
    touches = sql.SQL(f"{source.near} AND ST_Intersects(geom, {{box}})")
    return [sql.SQL("({})").format(sql.SQL(" OR ").join(touches.format(box=box) for box in boxes))]


def _in_time(source: Collection, text: str | None) -> list[sql.Composable]:
    if text is None:
        return []
    try:
        ends = [None if end in ("", "..") else TypeAdapter(Time).validate_python(end) for end in text.split("/", 1)]
    except ValidationError:
        raise FiresiftError("Give datetime like 2026-07-14T21:00:00Z, or two of them with a / between.") from None
    tests = zip(("{} >= {}", "{} <= {}"), (ends[0], ends[-1]), strict=True)
    return [sql.SQL(test).format(sql.Identifier(source.time), end) for test, end in tests if end]
