"""HTTP with deadlines, bounded retries and resumed downloads. No error repeats an address: it may hold a key."""

import asyncio
import os
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

import httpx
import socksio
import tenacity

from firesift.pipeline import __version__
from firesift.pipeline.errors import FiresiftError

ADDRESSES = {
    "FIRMS": "https://firms.modaps.eosdis.nasa.gov",
    "GOES": "https://{bucket}.s3.amazonaws.com",
    "NIFC": "https://services3.arcgis.com/T4QMspbfLg3qTGWY/arcgis/rest/services",
    "ECOREGIONS": "https://dmap-prod-oms-edc.s3.us-east-1.amazonaws.com/ORD/Ecoregions/us/us_eco_l3.zip",
    "STATES": "https://www2.census.gov/geo/tiger/GENZ2023/shp/cb_2023_us_state_5m.zip",
    "COUNTIES": "https://www2.census.gov/geo/tiger/GENZ2025/shp/cb_2025_us_county_5m.zip",
    "TOWNS": "https://www2.census.gov/geo/docs/maps-data/data/gazetteer/2025_Gazetteer/2025_Gaz_place_national.zip",
    "PEOPLE": "https://www2.census.gov/geo/docs/reference/cenpop2020/blkgrp/CenPop2020_Mean_BG.txt",
    "ROADS": "https://www2.census.gov/geo/tiger/TIGER2025/PRIMARYROADS/tl_2025_us_primaryroads.zip",
    "GFS": "https://noaa-gfs-bdp-pds.s3.amazonaws.com",
    "NWS": "https://api.weather.gov",
    "LAND_COVER": "https://esa-worldcover.s3.eu-central-1.amazonaws.com/v200/2021/map",
    "ELEVATION": "https://copernicus-dem-30m.s3.amazonaws.com",
}
ATTEMPTS = 5
PAUSE_SECONDS, QUOTA_PAUSE_SECONDS = 2.0, 60.0
CONNECT_SECONDS, SILENCE_SECONDS = 15, 120
LARGEST_ANSWER_MB = 500
T = TypeVar("T")


class TransientError(Exception):
    """Worth another try."""


class QuotaError(TransientError):
    pass


class NotThereError(FiresiftError):
    pass


def address(service: str) -> str:
    return os.environ.get(f"FIRESIFT_{service}_URL", ADDRESSES[service]).rstrip("/")


def check_status(what: str, response: httpx.Response) -> None:
    status = response.status_code
    if status == 429 or status >= 500:
        raise (QuotaError if status == 429 else TransientError)(f"HTTP {status}")
    if not response.is_success:
        raise (NotThereError if status == 404 else FiresiftError)(f"{what}: refused with HTTP {status}.")


def _pause(state: tenacity.RetryCallState) -> float:
    is_quota = state.outcome and isinstance(state.outcome.exception(), QuotaError)
    return QUOTA_PAUSE_SECONDS if is_quota else PAUSE_SECONDS * 2 ** (state.attempt_number - 1)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Requests run on an event loop, because only there can one be ended while its reply is still trickling in."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="web", daemon=True).start()
    return loop


@cache
def _client(_: asyncio.AbstractEventLoop) -> httpx.AsyncClient:
    """A client's connections belong to one loop."""
    timeout = httpx.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS)
    try:
        return httpx.AsyncClient(timeout=timeout, headers={"User-Agent": f"firesift/{__version__}"})
    except (ValueError, httpx.InvalidURL):
        raise FiresiftError(
            "ALL_PROXY, HTTPS_PROXY or HTTP_PROXY is no address that firesift can use. "
            "Start it with http://, https://, socks5:// or socks5h://."
        ) from None


def _stream(method: str, url: str, **options: Any) -> AbstractAsyncContextManager[httpx.Response]:
    """Unless it is told otherwise, only a GET follows redirects."""
    options.setdefault("follow_redirects", method == "GET")
    return _client(asyncio.get_running_loop()).stream(method, url, **options)


async def _body(response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > LARGEST_ANSWER_MB * 2**20:
            raise TransientError(f"the answer is over {LARGEST_ANSWER_MB} MB")
    return bytes(body)


@dataclass
class Web:
    """The network, with so many seconds to spend waiting for it: on all requests, their retries and the pauses."""

    seconds: float

    def __post_init__(self) -> None:
        self._seconds_left = self.seconds

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self._seconds_left -= time.monotonic() - start

    def _run(self, exchange: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(exchange, _loop())
        try:
            with self._waiting():
                return future.result(max(self._seconds_left, 0))
        except TimeoutError:
            raise TransientError(f"not done within {self.seconds:g} seconds") from None
        except (httpx.RequestError, httpx.InvalidURL, socksio.SOCKSError) as error:
            raise TransientError(type(error).__name__) from None
        finally:
            future.cancel()

    def retried(self, what: str, attempt: Callable[[], T]) -> T:
        def pause(seconds: float) -> None:
            with self._waiting():
                time.sleep(seconds)

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=lambda state: state.attempt_number >= ATTEMPTS or _pause(state) >= self._seconds_left,
            wait=_pause,
            sleep=pause,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except TransientError as error:
            tries = retrying.statistics["attempt_number"]
            raise FiresiftError(f"{what}: no good answer{f' in {tries} tries' * (tries > 1)} ({error}).") from None

    def request(self, method: str, url: str, **options: Any) -> httpx.Response:
        """One try, whatever its status."""

        async def exchange() -> httpx.Response:
            async with _stream(method, url, **options) as response:
                return httpx.Response(response.status_code, content=await _body(response))

        return self._run(exchange())

    def get(self, what: str, url: str, **options: Any) -> httpx.Response:
        def attempt() -> httpx.Response:
            check_status(what, response := self.request("GET", url, **options))
            return response

        return self.retried(what, attempt)

    def get_range(self, what: str, url: str, start: int, end: int | None) -> bytes:
        """The bytes from a start to just before an end. If the server offers any others, they are left unread."""
        span = f"{start}-{end - 1 if end else ''}"

        async def exchange() -> bytes:
            headers = {"Range": f"bytes={span}", "Accept-Encoding": "identity"}
            async with _stream("GET", url, headers=headers) as response:
                check_status(what, response)
                if not response.headers.get("Content-Range", "").startswith(f"bytes {span}{'/' if end else ''}"):
                    raise FiresiftError(f"{what}: the server does not send the byte ranges that it is asked for.")
                return await _body(response)

        return self.retried(what, lambda: self._run(exchange()))

    def download(self, what: str, url: str, path: Path) -> Path:
        """For large files that seldom change. A finished one is kept, and an unfinished one is resumed."""
        part, tag = (path.with_name(f".{path.name}.{ending}") for ending in ("part", "tag"))
        path.parent.mkdir(parents=True, exist_ok=True)

        async def exchange() -> None:
            headers = {"Accept-Encoding": "identity"}
            if have := part.stat().st_size if part.exists() else 0:
                # If the file has changed since, the server sends all of it.
                known = {"If-Range": tag.read_text()} if tag.exists() and tag.read_text() else {}
                headers |= {"Range": f"bytes={have}-", **known}
            async with _stream("GET", url, headers=headers) as response:
                if response.status_code == 416:
                    part.unlink()
                    raise TransientError("the unfinished download no longer fits")
                check_status(what, response)
                tag.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified", ""))
                with part.open("ab" if response.status_code == 206 else "wb") as file:
                    async for chunk in response.aiter_bytes():
                        file.write(chunk)
            part.replace(path)
            tag.unlink()

        if not path.exists():
            self.retried(what, lambda: self._run(exchange()))
        return path
