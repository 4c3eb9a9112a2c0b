"""HTTP with time-outs, bounded retries and resumed downloads. No error repeats an address: it may hold a key."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import tenacity

from firesift.pipeline import __version__
from firesift.pipeline.errors import FiresiftError

ADDRESSES = {
    "FIRMS": "https://firms.modaps.eosdis.nasa.gov",
    "NIFC": "https://services3.arcgis.com/T4QMspbfLg3qTGWY/arcgis/rest/services",
    "ECOREGIONS": "https://dmap-prod-oms-edc.s3.us-east-1.amazonaws.com/ORD/Ecoregions/us/us_eco_l3.zip",
    "STATES": "https://www2.census.gov/geo/tiger/GENZ2023/shp/cb_2023_us_state_5m.zip",
    "LAND_COVER": "https://esa-worldcover.s3.eu-central-1.amazonaws.com/v200/2021/map",
    "ELEVATION": "https://copernicus-dem-30m.s3.amazonaws.com",
}
ATTEMPTS = 5
POST_SECONDS = 15
PAUSE_SECONDS, QUOTA_PAUSE_SECONDS = 2.0, 60.0
T = TypeVar("T")


class TransientError(Exception):
    """Worth another try."""


class QuotaError(TransientError):
    pass


class NotThereError(FiresiftError):
    pass


def address(service: str) -> str:
    return os.environ.get(f"FIRESIFT_{service}_URL", ADDRESSES[service]).rstrip("/")


def _pause(state: tenacity.RetryCallState) -> float:
    is_quota = state.outcome and isinstance(state.outcome.exception(), QuotaError)
    return QUOTA_PAUSE_SECONDS if is_quota else PAUSE_SECONDS * 2 ** (state.attempt_number - 1)


def retried(what: str, attempt: Callable[[], T]) -> T:
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type((TransientError, httpx.RequestError)),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=_pause,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except (TransientError, httpx.RequestError, httpx.InvalidURL) as error:
        raise FiresiftError(f"{what}: no good answer in {ATTEMPTS} tries ({cause_of(error)}).") from None


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, TransientError) else type(error).__name__


def check_status(what: str, response: httpx.Response) -> None:
    status = response.status_code
    if status == 429 or status >= 500:
        raise (QuotaError if status == 429 else TransientError)(f"HTTP {status}")
    if not response.is_success:
        raise (NotThereError if status == 404 else FiresiftError)(f"{what}: refused with HTTP {status}.")


class Web:
    def __enter__(self) -> Self:
        headers = {"User-Agent": f"firesift/{__version__}"}
        self.client = httpx.Client(timeout=httpx.Timeout(120, connect=15), headers=headers, follow_redirects=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def post(self, what: str, url: str, body: Any, key: str) -> None:
        """One try."""
        headers = {"Idempotency-Key": key}
        check_status(
            what, self.client.post(url, json=body, headers=headers, follow_redirects=False, timeout=POST_SECONDS)
        )

    def get(self, what: str, url: str) -> httpx.Response:
        def attempt() -> httpx.Response:
            check_status(what, response := self.client.get(url))
            return response

        return retried(what, attempt)

    def download(self, what: str, url: str, path: Path) -> Path:
        """For large files that seldom change. A finished one is kept, and an unfinished one is resumed."""
        part, tag = (path.with_name(f".{path.name}.{ending}") for ending in ("part", "tag"))
        path.parent.mkdir(parents=True, exist_ok=True)

        def attempt() -> None:
            headers = {"Accept-Encoding": "identity"}
            if have := part.stat().st_size if part.exists() else 0:
                # If the file has changed since, the server sends all of it.
                known = {"If-Range": tag.read_text()} if tag.exists() and tag.read_text() else {}
                headers |= {"Range": f"bytes={have}-", **known}
            with self.client.stream("GET", url, headers=headers) as response:
                if response.status_code == 416:
                    part.unlink()
                    raise TransientError("the unfinished download no longer fits")
                check_status(what, response)
                tag.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified", ""))
                with part.open("ab" if response.status_code == 206 else "wb") as file:
                    file.writelines(response.iter_bytes())
            part.replace(path)
            tag.unlink()

        if not path.exists():
            retried(what, attempt)
        return path
