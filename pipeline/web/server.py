"""Listen, and keep a companion process running meanwhile."""

import getpass
import multiprocessing
import os
import secrets
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from ipaddress import ip_address
from threading import Event, Thread

import psycopg
import uvicorn
from filelock import FileLock

from firesift.pipeline.database.roles import app_url
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.home import folder_in_home
from firesift.pipeline.output import replacing
from firesift.pipeline.progress import Progress
from firesift.pipeline.sources.context import in_words
from firesift.pipeline.web.app import Site, build

SHORTEST_SHARED_TOKEN = 16
RESTART_SECONDS = 10


def listen(host: str, port: int, public_url: str | None, token: str | None) -> tuple[socket.socket, Site]:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        bound = ip_address(address[0])
        if bound.is_unspecified and not public_url:
            raise FiresiftError(f"With --host {host}, give the address that people will use with --public-url.")
        if token and len(token) < SHORTEST_SHARED_TOKEN and (public_url or not bound.is_loopback):
            raise FiresiftError(
                f"Others can reach the app, so FIRESIFT_TOKEN needs {SHORTEST_SHARED_TOKEN} characters."
            )
        listener = socket.create_server(address, family=family, backlog=512)
    except OSError as error:
        raise FiresiftError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Give another with --port or --host."
        ) from error
    return listener, Site(
        host, listener.getsockname()[1], public_url, _secret("key"), token or _secret("token"), _login()
    )


def address_of(site: Site) -> str:
    return site.public_url or f"http://{f'[{site.host}]' if ':' in site.host else site.host}:{site.port}"


def serve(
    listener: socket.socket,
    site: Site,
    ready_url: Callable[[], str],
    on_ready: Callable[[], None],
    progress: Progress,
    companion: Callable[[], None] | None = None,
) -> None:
    """Until it is stopped. The app itself works only in its own account."""
    app_url(ready_url())
    app = build(site, lambda: app_url(ready_url()), on_ready)
    settings = uvicorn.Config(
        app, log_level="warning", server_header=False, ws="none", timeout_keep_alive=75, timeout_graceful_shutdown=3
    )
    with _kept_running(companion, progress) if companion else nullcontext(), suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])


def _secret(name: str) -> str:
    """It is kept in the home, so that a restart signs nobody out."""
    path = folder_in_home("web") / name
    with FileLock(path.with_suffix(".lock")):
        if not (path.exists() and path.read_text().strip()):
            with replacing(path, 0o600) as draft:
                draft.write_text(secrets.token_urlsafe(32))
        return path.read_text().strip()


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "operator"


@contextmanager
def _kept_running(work: Callable[[], None], progress: Progress) -> Iterator[None]:
    """In a process of its own, so that it never holds up a request. If it fails it is started again."""
    is_over = Event()
    running: list[multiprocessing.process.BaseProcess] = []

    def keep() -> None:
        while not is_over.is_set():
            process = multiprocessing.get_context("spawn").Process(target=_while_parent_lives, args=[work])
            process.start()
            running[:] = [process]
            process.join()
            if process.exitcode == 0 or is_over.is_set():
                return
            progress(f"The background work stopped with code {process.exitcode}, and starts again shortly.")
            is_over.wait(RESTART_SECONDS)

    Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
        for process in running:
            process.terminate()


def give_way() -> None:
    """On a small machine, people's requests come before this process."""
    if hasattr(os, "nice"):
        os.nice(10)


def _while_parent_lives(work: Callable[[], None]) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    Thread(target=end_with_parent, daemon=True).start()
    give_way()
    try:
        work()
    except KeyboardInterrupt:
        pass
    except (FiresiftError, psycopg.Error, OSError) as error:
        sys.exit(in_words(error))
