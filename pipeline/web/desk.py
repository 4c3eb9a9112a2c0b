"""The readings that clients share. Each is kept under the revisions of the parts that it depends on."""

import asyncio
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any

import psycopg
from anyio import to_thread
from async_lru import alru_cache
from fastapi import Depends, HTTPException, Request

from firesift.pipeline.review.queue import Selection
from firesift.pipeline.web import readings
from firesift.pipeline.web.answers import Answer, answer
from firesift.pipeline.web.live import DatabaseDownError, Live, Revisions

EVERYWHERE = Selection(everything=True)
STATUS_SECONDS = 5
# A database that has not answered for this long counts as lost, even if no connection has broken.
SILENT_SECONDS = 30


class Desk:
    def __init__(self, live: Live) -> None:
        self.live = live
        self.status: dict[str, Any] = {}
        self._status_at, self._status_of = float("-inf"), ""
        self._boards = alru_cache(16)(self._read_board)
        self._listings = alru_cache(64)(self._make_listing)
        self._areas = alru_cache(64)(self._read_area)
        self.shared = alru_cache(2000)(self._read)
        live.preparations += [lambda revisions: self.listing(EVERYWHERE, revisions), self._keep_status]

    @property
    def is_answering(self) -> bool:
        return self.live.is_connected and time.monotonic() - self._status_at < SILENT_SECONDS

    async def listing(self, selection: Selection, revisions: Revisions | None = None) -> Answer:
        revisions = revisions or self.live.revisions
        return await self._listings(selection, revisions["queue"], revisions["heat"] + revisions["places"])

    async def entry(self, any_id: int, moment: datetime | None) -> Answer:
        """It is made from the list's own row, so the two agree, and stands until that row changes."""
        revisions = self.live.revisions
        rows = (await self._boards(moment, revisions["queue"])).rows
        cluster_id = any_id if any_id in rows else await self.live.run("entries", readings.current_id, any_id)
        if row := rows.get(cluster_id or 0):
            unranked = replace(row, brief="")
            return await self.shared(
                revisions["alerts"] + revisions["records"], "entries", readings.entry, unranked, moment
            )
        if not cluster_id or moment:
            raise HTTPException(404, f"There {'was' if moment else 'is'} no cluster {any_id}{' then' * bool(moment)}.")
        return await self.shared(revisions["queue"], "entries", readings.unlisted_entry, cluster_id)

    async def watch_status(self) -> None:
        """Sources age without any change to tell of it."""
        while True:
            await asyncio.sleep(STATUS_SECONDS)
            with suppress(DatabaseDownError, psycopg.Error):
                await self._read_status()

    async def _keep_status(self, revisions: Revisions) -> None:
        if not self.is_answering or self._status_of != revisions["heat"]:
            self._status_of = revisions["heat"]
            await self._read_status()

    async def _read_status(self) -> None:
        self.status, self._status_at = await self.live.run("upkeep", readings.status), time.monotonic()

    async def _read_board(self, moment: datetime | None, _revision: str) -> readings.Board:
        return await self.live.run("reports" if moment else "upkeep", readings.board, moment)

    async def _read_area(self, selection: Selection, _revision: str) -> readings.Narrowed:
        return await self.live.run("entries", readings.narrowed, selection)

    async def _make_listing(self, selection: Selection, revision: str, area_revision: str) -> Answer:
        board = await self._boards(selection.as_of, revision)
        part = await self._areas(selection, area_revision) if selection.places else None
        return await to_thread.run_sync(lambda: answer(readings.listing(board, part)))

    async def _read(
        self, _revision: Hashable, lane: str, work: Callable[..., str | Answer], *arguments: Hashable
    ) -> Answer:
        def packed(connection: Any) -> Answer:
            found = work(connection, *arguments)
            return found if isinstance(found, Answer) else answer(found)

        return await self.live.run(lane, packed)


async def _desk(request: Request) -> Desk:
    return request.app.state.desk


TheDesk = Annotated[Desk, Depends(_desk)]
