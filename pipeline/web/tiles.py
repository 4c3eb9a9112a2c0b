"""Vector tiles, kept for as long as nothing in them changes.

Heat and records have revisions of their own here, which move on when the tiles in use have been made afresh. So the
list never waits for the map, and the clients' rush after a score finds its tiles ready.
"""

import asyncio
import math
import time
from collections import Counter
from datetime import datetime
from functools import lru_cache

import numpy as np
import psycopg

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.web.answers import Answer, answer
from firesift.pipeline.web.live import RETRY_SECONDS, DatabaseDownError, Live, Shared

MEDIA_TYPE = "application/vnd.mapbox-vector-tile"
MARKED = ("heat", "records")
# A tile draws a little beyond its edges, and an outline may reach a little beyond its cluster's.
MARGIN_TILES, MARGIN_DEG = 1 / 16, 0.02
PREPARING_SECONDS, LOOK_SECONDS = 1, 0.05
TILES_KEPT = 4000
Address = tuple[int, int, int]


class Marks:
    """The rows of map_marks()."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self.of_tile = lru_cache(TILES_KEPT)(self._of_tile)

    def of_all(self) -> str:
        return _total(self.rows)

    def _of_tile(self, z: int, x: int, y: int) -> str:
        west, east = (360 * edge / 2**z - 180 for edge in (x - MARGIN_TILES, x + 1 + MARGIN_TILES))
        north, south = (
            math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * edge / 2**z))))
            for edge in (y - MARGIN_TILES, y + 1 + MARGIN_TILES)
        )
        starts_before = (self.rows[:, 0] <= east + MARGIN_DEG) & (self.rows[:, 1] <= north + MARGIN_DEG)
        ends_after = (self.rows[:, 2] >= west - MARGIN_DEG) & (self.rows[:, 3] >= south - MARGIN_DEG)
        return _total(self.rows[starts_before & ends_after])


def _total(rows: np.ndarray) -> str:
    """Empty if there are none."""
    return f"{len(rows)}:{rows[:, 4].sum():.0f}" if len(rows) else ""


EMPTY = answer(b"", MEDIA_TYPE)


class Tiles:
    def __init__(self, live: Live) -> None:
        self._live = live
        self._shared = Shared(live, TILES_KEPT)
        self._marks: dict[str, Marks] = {}
        self._asked: dict[str, Counter[Address]] = {name: Counter() for name in MARKED}
        self.revisions = dict.fromkeys(MARKED, "")

    async def tile(self, tile_set: str, address: Address, moment: datetime | None) -> Answer:
        if tile_set in self._marks and not moment:
            self._asked[tile_set][address] += 1
            return await self._marked(tile_set, address, self._marks[tile_set])
        return await self._shared.read(self._live.revisions[tile_set], "tiles", _tile, tile_set, address, moment)

    async def follow(self) -> None:
        """Until it is cancelled. Records come and go with the clock, so a score can change them too."""
        followed = None
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if (latest := [self._live.revisions[name] for name in MARKED]) != followed:
                try:
                    for tile_set in MARKED:
                        await self._move_on(tile_set)
                    followed = latest
                except (DatabaseDownError, psycopg.Error):
                    # Without marks, tiles are read at each change.
                    self._marks.clear()
                    self.revisions = {name: self._live.revisions[name] for name in MARKED}
                    await asyncio.sleep(RETRY_SECONDS)

    async def _move_on(self, tile_set: str) -> None:
        marks, until = await self._live.run("upkeep", _marks, tile_set), time.monotonic() + PREPARING_SECONDS
        if tile_set in self._marks and marks.of_all() == self.revisions[tile_set]:
            return
        for address, _ in self._asked[tile_set].most_common():
            if time.monotonic() < until:
                await self._marked(tile_set, address, marks)
        self._asked[tile_set].clear()
        self._marks[tile_set], self.revisions[tile_set] = marks, marks.of_all()

    async def _marked(self, tile_set: str, address: Address, marks: Marks) -> Answer:
        if not (revision := marks.of_tile(*address)):
            return EMPTY
        return await self._shared.read(revision, "tiles", _tile, tile_set, address, None)


def _marks(connection: Connection, tile_set: str) -> Marks:
    rows = connection.execute("SELECT * FROM map_marks(%s)", [tile_set], binary=True).fetchall()
    return Marks(np.array(rows, float).reshape(-1, 5))


def _tile(connection: Connection, tile_set: str, address: Address, moment: datetime | None) -> Answer:
    return answer(scalar(connection, "SELECT map_tile(%s, %s, %s, %s, %s)", tile_set, *address, moment), MEDIA_TYPE)
