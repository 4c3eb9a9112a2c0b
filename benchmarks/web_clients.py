"""Clients that ask for what the page asks for, when it does. Each is a busy officer."""

import gzip
import json
import math
import random
import threading
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import lru_cache
from http.client import HTTPConnection
from itertools import product

PULSE_SECONDS = 0.9
# On average a client opens another entry so often, and gives a verdict on so many of them.
ENTRY_SECONDS, VERDICT_SHARE = 15, 0.25
# A browser's connections to one host, less the one for the list.
TILES_AT_ONCE = 5
MAP_DOTS, TILE_DOTS, FULL_ZOOM = (700, 780), 512, 9
TILE_SETS = ["places", "records", "heat"]
# Every fifth client has its list narrowed to one of these.
STATES = ["CA", "CO", "ID", "MN", "OR", "UT", "WA", "AZ", "MT", "FL"]


@lru_cache(64)
def parsed(packed):
    """Clients share this machine with the server, so a list is read once between them."""
    found = json.loads(gzip.decompress(packed))
    notes = {row["last_note"].rpartition(": ")[2] for row in found["clusters"] if "last_note" in row}
    return found["clusters"], datetime.fromisoformat(found["clock"]).timestamp(), notes


def tiles_around(row, zoom):
    """Beyond the full zoom a map enlarges that zoom's tiles."""
    z = min(zoom, FULL_ZOOM)
    x = 2**z * (row["longitude"] + 180) / 360
    y = 2**z * (1 - math.asinh(math.tan(math.radians(row["latitude"]))) / math.pi) / 2
    half_x, half_y = (dots / 2 / TILE_DOTS / 2 ** (zoom - z) for dots in MAP_DOTS)
    across, down = (range(int(middle - half), int(middle + half) + 1) for middle, half in ((x, half_x), (y, half_y)))
    return [f"{z}/{column}/{line}" for column, line in product(across, down)]


class Room:
    def __init__(self, url, token, clients, seconds):
        self.host, self.token, self.clients, self.seconds = url.removeprefix("http://"), token, clients, seconds
        self.name = uuid.uuid4().hex[:8]
        self.timings, self.failures, self.verdicts, self.refused = defaultdict(list), [], {}, 0
        self.lists_seen = defaultdict(list)
        self._own = threading.local()

    def ask(self, kind, path, body=None):
        if not hasattr(self._own, "connection"):
            self._own.connection = HTTPConnection(self.host, timeout=60)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        headers |= {"Accept-Encoding": "identity" if kind == "pulse" else "gzip"}
        began = time.time()
        try:
            self._own.connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            reply = self._own.connection.getresponse()
            status, content = reply.status, reply.read()
        except OSError as error:
            status, content = error, None
        self.timings[kind].append(time.time() - began)
        if status not in (200, 409):
            self.failures.append(f"{path}: {status}")
        return content if status == 200 else None

    def work(self):
        with ThreadPoolExecutor(self.clients) as pool:
            list(pool.map(self._officer, range(self.clients)))

    def _officer(self, number):
        chance, until = random.Random(number), time.time() + self.seconds
        area = f"?state={STATES[number // 5 % len(STATES)]}" if number % 5 == 4 else ""
        known, rows, row, view = {}, [], None, tiles_around({"longitude": -100, "latitude": 39}, 3)
        time.sleep(chance.uniform(0, ENTRY_SECONDS))
        with ThreadPoolExecutor(TILES_AT_ONCE) as fetcher:
            while time.time() < until:
                revisions = json.loads(self.ask("pulse", "/api/pulse"))["revisions"]
                stale = [name for name in TILE_SETS if revisions[name] != known.get(name)]
                is_scored = revisions["scores"] != known.get("scores")
                if revisions["queue"] != known.get("queue"):
                    rows, clock, notes = parsed(self.ask("list", f"/api/queue{area}"))
                    self.lists_seen[number, area].append((time.time(), clock, notes))
                known = revisions
                if rows and chance.random() < PULSE_SECONDS / ENTRY_SECONDS:
                    if row and chance.random() < VERDICT_SHARE:
                        self._judge(row, chance)
                    # Mostly from the top of the list, where the large fires are.
                    row = rows[min(int(chance.expovariate(1 / 40)), len(rows) - 1)]
                    view, stale = tiles_around(row, chance.choice([8, 9, 10, 10])), TILE_SETS
                    self.ask("entry, opened", f"/api/clusters/{row['cluster_id']}")
                elif row:
                    before, row = row, next((each for each in rows if each["cluster_id"] == row["cluster_id"]), row)
                    if is_scored or row | {"rank": None} != before | {"rank": None}:
                        self.ask("entry, kept open", f"/api/clusters/{row['cluster_id']}")
                for name, tile in product(stale, view):
                    fetcher.submit(self.ask, "tile", f"/tiles/{name}/{tile}.mvt")
                time.sleep(PULSE_SECONDS)

    def _judge(self, row, chance):
        """Every third is sent twice, as after a lost answer."""
        words = chance.choice([{"verdict": "confirm"}, {"verdict": "dismiss", "reason": "already known"}])
        note = f"{self.name}-{uuid.uuid4().hex}"
        body, began = words | {"clusters": [row], "note": note, "request_id": str(uuid.uuid4())}, time.time()
        if not self.ask("verdict", "/api/verdicts", body):
            self.refused += 1
            return
        self.verdicts[note] = began
        if chance.random() < 1 / 3:
            self.ask("verdict", "/api/verdicts", body)

    def _delays(self, since, has_it):
        """For each client that was there, and sees everywhere."""
        lists = [seen for (_, area), seen in self.lists_seen.items() if not area and seen[0][0] < since]
        found = [next((each[0] for each in seen if has_it(*each[1:])), None) for seen in lists]
        return [max(at - since, 0) for at in found if at]

    def verdict_delays(self):
        verdicts = self.verdicts.items()
        return [each for note, at in verdicts for each in self._delays(at, lambda _, notes, note=note: note in notes)]

    def score_delays(self, scores):
        return [each for at, new in scores for each in self._delays(at, lambda clock, _, new=new: clock >= new)]
