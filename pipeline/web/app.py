"""The app: its routes, what stands before them, and how a failure is told."""

import asyncio
import gc
import hashlib
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from urllib.parse import urlsplit

import psycopg
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.sessions import SessionMiddleware

from firesift.pipeline import __version__
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.messages import LOOPBACK
from firesift.pipeline.web import access, assets
from firesift.pipeline.web.answers import Answer, answer
from firesift.pipeline.web.desk import Desk
from firesift.pipeline.web.guard import Guard
from firesift.pipeline.web.live import DatabaseDownError, Live
from firesift.pipeline.web.routes import map as map_routes
from firesift.pipeline.web.routes import ogc, queue, reports

LARGEST_BODY = 64 * 1024
SESSION_SECONDS = 7 * 24 * 3600
# The first that fits says what the database's refusal means.
STATUS_OF = {
    psycopg.errors.ObjectNotInPrerequisiteState: 409,
    psycopg.errors.NoDataFound: 404,
    psycopg.DataError: 400,
}


@dataclass(frozen=True)
class Site:
    host: str
    port: int
    public_url: str | None
    key: str
    """It signs the cookies."""
    token: str
    token_holder: str
    """The name on the verdicts that are given with the token."""


def build(site: Site, ready_url: Callable[[], str], on_ready: Callable[[], None]) -> FastAPI:
    # The first filter by state would import it, and hold up every request for a second.
    import_module("firesift.pipeline.load.formats.place_names")
    live = Live(ready_url)
    desk = Desk(live)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(work) for work in (live.follow(), desk.watch_status(), desk.tiles.follow())]
        while not desk.is_answering:
            await live.catch_up()
        # The libraries' objects live to the end, and each sweep of them would hold up every request.
        gc.freeze()
        on_ready()
        yield
        for task in tasks:
            task.cancel()

    app = FastAPI(
        title="firesift",
        version=__version__,
        lifespan=lifespan,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.desk, app.state.public_url = desk, site.public_url
    app.state.gate = access.Gate(live, site.key, site.token, site.token_holder)
    for router in (access.router, queue.open_router, _files()):
        app.include_router(router)
    for router in (queue.router, map_routes.router, reports.router, ogc.router):
        app.include_router(router, dependencies=[Depends(access.admitted)])
    for failure in (FiresiftError, RequestValidationError, DatabaseDownError, psycopg.Error, UnicodeError):
        app.add_exception_handler(failure, _told)

    app.add_middleware(GZipMiddleware, compresslevel=3, minimum_size=4096)
    app.add_middleware(
        SessionMiddleware,
        secret_key=site.key,
        # Browsers share cookies between the ports of a host.
        session_cookie=f"firesift_{site.port}",
        max_age=SESSION_SECONDS,
        same_site="strict",
        https_only=(site.public_url or "").startswith("https:"),
    )
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_BODY)
    hosts = {*LOOPBACK, site.host, urlsplit(site.public_url or "").hostname or site.host}
    app.add_middleware(Guard, hosts=hosts, public_origin=site.public_url)
    return app


def _files() -> APIRouter:
    router, found = APIRouter(include_in_schema=False), assets.assets()
    page = answer(assets.page(found), "text/html")
    files = {name: _revalidated(name, text) for name, text in found.items()}

    @router.get("/")
    async def the_page(request: Request) -> Response:
        return page.to(request)

    @router.get("/static/{name}")
    async def a_file(request: Request, name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        if request.headers.get("if-none-match") == files[name].headers["etag"]:
            return Response(status_code=304, headers=files[name].headers)
        return files[name].to(request)

    return router


def _revalidated(name: str, text: str) -> Answer:
    headers = {"etag": f'W/"{hashlib.sha256(text.encode()).hexdigest()[:16]}"', "cache-control": "no-cache"}
    return answer(text, assets.MEDIA_TYPES[PurePath(name).suffix], **headers)


async def _told(_: Request, failure: Exception) -> JSONResponse:
    """One sentence, which never repeats what was sent: that may be a password."""
    status, said = 400, str(failure)
    if isinstance(failure, RequestValidationError):
        first = failure.errors()[0]
        said = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    elif isinstance(failure, UnicodeError):
        said = "That text is not valid Unicode."
    elif isinstance(failure, psycopg.errors.QueryCanceled):
        status, said = 503, "That took too long. Ask for less."
    elif isinstance(failure, psycopg.Error | DatabaseDownError):
        status = next((code for kind, code in STATUS_OF.items() if isinstance(failure, kind)), 503)
        if status == 503 and not isinstance(failure, psycopg.OperationalError | DatabaseDownError):
            raise failure
        words = said.partition("\n")[0]
        said = "The database cannot be reached." if status == 503 else f"{words[:1].upper()}{words[1:]}."
    return JSONResponse({"detail": said.encode(errors="replace").decode()}, status)
