"""The app's hold on the database. It hears of each change, so that all clients share one reading of it."""

import asyncio
import logging
import secrets
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from threading import Event, Thread
from typing import Any, TypeVar

import psycopg
from anyio import CapacityLimiter, to_thread
from async_lru import alru_cache
from psycopg.conninfo import make_conninfo
from psycopg_pool import ConnectionPool

from firesift.pipeline.database.connection import SESSION, Connection, connect, connection_settings
from firesift.pipeline.errors import FiresiftError

Result = TypeVar("Result")
Revisions = dict[str, str]
# The parts that sql/api/changes.sql tells of. A change to any of them may show in the list.
PARTS = ("queue", "heat", "records", "places", "alerts", "users")
# Each kind of work has so many connections, so that a slow report never holds up an entry or a verdict.
LANES = {"upkeep": 4, "entries": 3, "verdicts": 2, "tiles": 2, "reports": 2}
STATEMENT_SECONDS = 60
RETRY_SECONDS = 1
# Changes that come this close together are read once.
GATHER_SECONDS = 0.03


class DatabaseDownError(Exception):
    pass


class Live:
    """Each part has a revision, which moves on only when the readings that clients will ask for are ready."""

    def __init__(self, ready_url: Callable[[], str]) -> None:
        self._ready_url = ready_url
        self._pool: ConnectionPool[Connection] | None = None
        self._lanes = {lane: CapacityLimiter(size) for lane, size in LANES.items()}
        self._stopped = Event()
        self._changed: set[str] = set()
        self._has_changes = asyncio.Event()
        self._next_round = asyncio.Event()
        self.revisions: Revisions = defaultdict(str)
        self.preparations: list[Callable[[Revisions], Awaitable[object]]] = []

    @property
    def is_connected(self) -> bool:
        return self._pool is not None

    async def run(self, lane: str, work: Callable[..., Result], *arguments: Any) -> Result:
        """Call `work` with a connection and the arguments, in a thread."""

        def call() -> Result:
            if not (pool := self._pool):
                raise DatabaseDownError
            with pool.connection() as connection:
                return work(connection, *arguments)

        return await to_thread.run_sync(call, limiter=self._lanes[lane], abandon_on_cancel=True)

    async def catch_up(self) -> None:
        """Return when the list shows what has been committed."""
        self._hear("queue")
        await self._next_round.wait()

    async def follow(self) -> None:
        """Until it is cancelled."""
        Thread(target=self._listen, args=[asyncio.get_running_loop()], daemon=True).start()
        try:
            while True:
                await self._has_changes.wait()
                await asyncio.sleep(GATHER_SECONDS)
                self._has_changes.clear()
                changed, self._changed = self._changed, set()
                this_round, self._next_round = self._next_round, asyncio.Event()
                await self._publish(changed)
                this_round.set()
        finally:
            self._stopped.set()

    async def _publish(self, changed: set[str]) -> None:
        revisions = self.revisions | dict.fromkeys({*changed, "queue"}, secrets.token_hex(6))
        for failure in await asyncio.gather(*(each(revisions) for each in self.preparations), return_exceptions=True):
            if isinstance(failure, Exception) and not isinstance(failure, DatabaseDownError):
                logging.getLogger("firesift").warning("A reading failed, and will be tried again: %s", failure)
                asyncio.get_running_loop().call_later(RETRY_SECONDS, self._hear, *changed)
        self.revisions = revisions

    def _hear(self, *parts: str) -> None:
        self._changed.update(parts)
        self._has_changes.set()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        said = None
        while not self._stopped.is_set():
            try:
                url = self._ready_url()
                with connect(url) as listener, _pool(url) as self._pool:
                    listener.execute("LISTEN firesift")
                    said = None
                    loop.call_soon_threadsafe(self._hear, *PARTS)
                    while not self._stopped.is_set():
                        for notice in listener.notifies(timeout=RETRY_SECONDS):
                            if notice.payload in PARTS:
                                loop.call_soon_threadsafe(self._hear, notice.payload)
            except (psycopg.Error, FiresiftError, OSError) as error:
                self._pool = None
                if not self._stopped.is_set() and not said:
                    said = str(error).splitlines()[0]
                    logging.getLogger("firesift").warning("The database is lost, and will be tried again: %s", said)
                time.sleep(RETRY_SECONDS)


class Shared:
    """The latest readings. All who ask for one under the same revision share it, even while it is being read."""

    def __init__(self, live: Live, most: int) -> None:
        async def read(_revision: Hashable, lane: str, work: Callable[..., Any], *arguments: Hashable) -> Any:
            return await live.run(lane, work, *arguments)

        self._read = alru_cache(most)(read)

    async def read(self, revision: Hashable, lane: str, work: Callable[..., Result], *arguments: Hashable) -> Result:
        return await self._read(revision, lane, work, *arguments)


def _pool(url: str) -> ConnectionPool[Connection]:
    def set_up(connection: Connection) -> None:
        connection.execute(f"{SESSION}; SET statement_timeout = '{STATEMENT_SECONDS}s'")

    return ConnectionPool(
        make_conninfo(**connection_settings(url)),
        kwargs={"autocommit": True},
        min_size=sum(LANES.values()),
        configure=set_up,
        check=ConnectionPool.check_connection,
        timeout=5,
        open=False,
    )
