"""The readings that clients share. Each is kept under the revisions of the parts that it depends on."""

import asyncio
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Generic, TypeVar

import psycopg
from anyio import to_thread
from async_lru import alru_cache
from fastapi import Depends, HTTPException, Request

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review import queue
from firesift.pipeline.review.queue import Selection
from firesift.pipeline.web import readings
from firesift.pipeline.web.answers import Answer, answer
from firesift.pipeline.web.live import DatabaseDownError, Live, Revisions, Shared
from firesift.pipeline.web.readings import json_text
from firesift.pipeline.web.tiles import Tiles

EVERYWHERE = Selection(everything=True)
STATUS_SECONDS = 5
# A database that has not answered for this long counts as lost, even if no connection has broken.
SILENT_SECONDS = 30
# The longest that a new list is held back while the areas and entries in use are read.
PREPARING_SECONDS = 0.3
IN_USE_SECONDS = 300
Key = TypeVar("Key")


class InUse(Generic[Key]):
    """What clients have asked for lately. They ask again at every score."""

    def __init__(self) -> None:
        self._asked_at: dict[Key, float] = {}

    def note(self, key: Key) -> None:
        self._asked_at[key] = time.monotonic()

    def latest_first(self) -> list[Key]:
        self._asked_at = {key: at for key, at in self._asked_at.items() if at > time.monotonic() - IN_USE_SECONDS}
        return sorted(self._asked_at, key=self._asked_at.__getitem__, reverse=True)


class Desk:
    def __init__(self, live: Live) -> None:
        self.live, self.tiles, self.reports = live, Tiles(live), Shared(live, 16)
        self._boards, self._areas, self._entries = Shared(live, 16), Shared(live, 200), Shared(live, 1000)
        self._listings = alru_cache(100)(self._make_listing)
        self._open_ids, self._open_areas = InUse[int](), InUse[Selection]()
        self._clock: datetime | None = None
        self._status, self._status_at = "{}", float("-inf")
        live.preparations += [self._prepare_list, self._keep_status]

    @property
    def is_answering(self) -> bool:
        return self.live.is_connected and time.monotonic() - self._status_at < SILENT_SECONDS

    def pulse(self, visitor: object) -> str:
        revisions = self.live.revisions | self.tiles.revisions | {"scores": self.live.revisions["heat"]}
        news = {"visitor": visitor, "now": datetime.now(UTC), "has_database": self.is_answering, "revisions": revisions}
        news["clock"] = self._clock
        return f"{json_text(news)[:-1]},{self._status[1:]}"

    async def listing(self, selection: Selection) -> Answer:
        found = await self._listing(selection, self.live.revisions)
        if not selection.as_of:
            self._open_areas.note(selection)
        return found

    async def entry(self, any_id: int, moment: datetime | None) -> Answer:
        revisions = self.live.revisions
        rows = (await self._board(moment, revisions["queue"])).rows
        cluster_id = any_id if any_id in rows else await self.live.run("entries", readings.current_id, any_id)
        if cluster_id and cluster_id in rows:
            self._open_ids.note(cluster_id)
            return await self._listed_entry(rows[cluster_id], moment, revisions)
        if moment:
            raise HTTPException(404, f"Cluster {any_id} was not in the list then.")
        if not cluster_id:
            raise HTTPException(404, f"There is no cluster {any_id}.")
        return await self._entries.read(revisions["queue"], "entries", _unlisted_entry, cluster_id)

    async def watch_status(self) -> None:
        """Sources age without any change to tell of it."""
        while True:
            await asyncio.sleep(STATUS_SECONDS)
            with suppress(DatabaseDownError, psycopg.Error):
                await self._read_status()

    async def _prepare_list(self, revisions: Revisions) -> None:
        await self._listing(EVERYWHERE, revisions)
        board, until = await self._board(None, revisions["queue"]), time.monotonic() + PREPARING_SECONDS
        for selection in self._open_areas.latest_first():
            # Its place may have been unloaded, which its client will be told.
            with suppress(FiresiftError):
                if time.monotonic() < until:
                    await self._listing(selection, revisions)
        for cluster_id in self._open_ids.latest_first():
            if cluster_id in board.rows and time.monotonic() < until:
                await self._listed_entry(board.rows[cluster_id], None, revisions)
        self._clock = board.clock

    async def _listing(self, selection: Selection, revisions: Revisions) -> Answer:
        return await self._listings(selection, revisions["queue"], revisions["heat"], revisions["places"])

    async def _listed_entry(self, row: readings.Row, moment: datetime | None, revisions: Revisions) -> Answer:
        """It is made from the list's own row, so the two agree, and stands until that row changes."""
        revision = row.handled, revisions["alerts"], revisions["records"]
        return await self._entries.read(revision, "entries", _entry, row.whole, moment)

    async def _keep_status(self, _: Revisions) -> None:
        if not self.is_answering:
            await self._read_status()

    async def _read_status(self) -> None:
        self._status, self._status_at = json_text(await self.live.run("upkeep", readings.status)), time.monotonic()

    async def _board(self, moment: datetime | None, revision: str) -> readings.Board:
        return await self._boards.read(revision, "reports" if moment else "upkeep", readings.board, moment)

    async def _make_listing(self, selection: Selection, revision: str, heat: str, places: str) -> Answer:
        board = await self._board(selection.as_of, revision)
        ids = area = None
        if selection.places:
            hour = board.clock and f"{board.clock:%F %H}"
            area = await self._areas.read((places, hour), "entries", readings.area, selection)
            ids = await self._areas.read((places, heat), "entries", queue.ids_in_area, selection)
        return await to_thread.run_sync(lambda: answer(readings.listing(board, ids, area)))


def _entry(connection: Connection, whole_row: str, moment: datetime | None) -> Answer:
    return answer(readings.entry(connection, whole_row, moment))


def _unlisted_entry(connection: Connection, cluster_id: int) -> Answer:
    return answer(readings.unlisted_entry(connection, cluster_id))


async def _desk(request: Request) -> Desk:
    return request.app.state.desk


TheDesk = Annotated[Desk, Depends(_desk)]
