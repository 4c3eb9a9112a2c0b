"""Replay summer 2026 through `watch` and the stand-in services, each row arriving when it really did.

The clock runs at its real speed while the watch works, and jumps ahead while all of it waits. So a delay includes the
wait for the next poll and for whatever else is being loaded or scored, but not a real network's.
"""

import argparse
import json
import os
import sys
import time
from bisect import bisect_right
from contextlib import ExitStack, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
import pandas as pd
import psutil
import pyproj
import real_data
from arrivals import Season

from firesift.pipeline.database import schema
from firesift.pipeline.database.connection import connect, drop_database, scalar, with_database
from firesift.pipeline.database.embedded import Server
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.load.job import load
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.scoring.watch import Watch
from firesift.pipeline.sources.schedule import POLL_SECONDS, Clock
from firesift.pipeline.training.job import train

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from services import KEY, running

TRAINED_BEFORE = pd.Timestamp("2026-06-24", tz="UTC")
EVERY_MINUTES = 15
MEMORY_SAMPLES = 12
# An entry is a wildfire's if it lies within this of its edge, taking the fire for a disc around its origin.
FIRE_REACH_M, SQUARE_METRES_PER_ACRE = 5000, 4047
ENTRIES = """SELECT cluster_id, current_cluster(cluster_id) AS merged_id, (item ->> 'latitude')::float8 AS latitude,
        (item ->> 'longitude')::float8 AS longitude, (item ->> 'last_seen')::timestamptz AS seen_at,
        EXISTS (SELECT FROM alerts AS a WHERE a.cluster_id = first.cluster_id AND number = 1) AS is_announced
    FROM (
        SELECT DISTINCT ON (cluster_id) * FROM queue_history WHERE (item ->> 'needs_review')::boolean
        ORDER BY cluster_id, snapshot_id
    ) AS first
    WHERE snapshot_id > %s"""


class ReplayClock(Clock):
    def __init__(self, start):
        self.jumps = [(time.time(), start.to_pydatetime())]
        self.waiting = {}

    def at(self, real_time):
        since, moment = self.jumps[bisect_right(self.jumps, real_time, key=lambda jump: jump[0]) - 1]
        return moment + timedelta(seconds=real_time - since)

    def now(self):
        return self.at(time.time())

    def wait(self, wake, seconds):
        self.waiting[wake] = self.now() + timedelta(seconds=seconds)
        wake.wait(seconds)
        del self.waiting[wake]

    def run_until(self, moment, watch):
        while self.now() < moment:
            waiting = self.waiting.copy()
            if len(waiting) == len(watch.routines()) and not any(wake.is_set() for wake in waiting):
                self.jumps.append((time.time(), max(self.now(), min(moment, *waiting.values()))))
            for wake, due in waiting.items():
                if due <= self.now():
                    wake.set()
            time.sleep(0.002)


class Stopwatch:
    """When each scan appeared and was loaded, and when each score began and ended, by the replay's clock."""

    def __init__(self, clock):
        self.clock, self.appeared, self.loaded, self.scores = clock, {}, {}, []

    def on_loaded(self, loaded):
        if loaded.source in self.appeared and loaded.counts.get("added"):
            self.loaded[loaded.source] = self.clock.now()

    def timed(self, score, url):
        began = self.clock.now()
        score(url)
        self.scores.append((began, self.clock.now()))

    def scans(self, polls):
        """The scans that had pixels, each with the poll that found it and the end of the first score after its load."""
        scans = pd.DataFrame({"appeared": self.appeared, "loaded": self.loaded}).dropna().sort_values("loaded")
        scans["found"] = [polls[name] for name in scans.index]
        scores = pd.DataFrame(self.scores, columns=["began", "scored"])
        return pd.merge_asof(scans, scores, left_on="loaded", right_on="began", direction="forward").dropna()


def prepare(server, season, start):
    """A database with all that was known at the start, trained and scored. It is kept, and each replay gets a copy."""
    url, name, data = server.start(), f"before_{start:%Y%m%d_%H%M}", real_data.folder()
    with connect(url) as admin:
        if not scalar(admin, "SELECT true FROM pg_database WHERE datname = %s", name):
            drop_database(admin, "draft")
            admin.execute("CREATE DATABASE draft")
            schema.ensure_current(draft := with_database(url, "draft"))
            with TemporaryDirectory() as folder:
                past = season.write_past(Path(folder), start, TRAINED_BEFORE)
                load(draft, [data / "west", data / "regions", data / "rasters", *past])
            train(draft, before=TRAINED_BEFORE)
            admin.execute(f"ALTER DATABASE draft RENAME TO {name}")
        schema.ensure_current(with_database(url, name))
        Scorer().score(with_database(url, name))
        drop_database(admin, "replay")
        admin.execute(f"CREATE DATABASE replay TEMPLATE {name}")
    with connect(url := with_database(url, "replay")) as connection:
        connection.execute("ANALYZE; SELECT raise_alerts(); UPDATE alerts SET delivered_at = now()")
        return url, scalar(connection, "SELECT coalesce(max(snapshot_id), 0) FROM queue_snapshots")


def megabytes(server):
    postmaster = psutil.Process(int((server.data / "postmaster.pid").read_text().split()[0]))
    of_server = 0
    for process in [postmaster, *postmaster.children()]:
        with suppress(psutil.NoSuchProcess):
            of_server += process.memory_full_info().pss
    return psutil.Process().memory_info().rss >> 20, of_server >> 20


def replay(url, server, services, arrivals, start, end):
    def complain(line):
        if line.startswith("Failed"):
            print(f"{clock.now():%m-%d %H:%M} {line}")

    def note_memory():
        print(
            "{:%m-%d %H:%M}: watch and replay {} MB, server {} MB".format(clock.now(), *megabytes(server)), flush=True
        )

    for _, publish in (each for each in arrivals if each[0] <= start):
        publish()
    clock = ReplayClock(start)
    stopwatch = Stopwatch(clock)
    watch = Watch(lambda: url, f"{services.url}/hook", complain, stopwatch.on_loaded, clock)
    watch.scorer.score = partial(stopwatch.timed, watch.scorer.score)
    (thread := Thread(target=watch.keep_up, args=[EVERY_MINUTES], daemon=True)).start()
    samples = [(moment, note_memory) for moment in pd.date_range(start, end, MEMORY_SAMPLES + 1)[1:]]
    for moment, act in sorted([each for each in arrivals if each[0] > start] + samples, key=lambda each: each[0]):
        clock.run_until(moment.to_pydatetime(warn=False), watch)
        if scan := act():
            stopwatch.appeared[scan] = clock.now()
    clock.run_until(clock.now() + timedelta(minutes=1), watch)
    watch.stop()
    thread.join()
    return stopwatch


def spread(what, delays):
    seconds = delays.dt.total_seconds()
    figures = f"median {seconds.median():.1f}, 95th percentile {seconds.quantile(0.95):.1f}, worst {seconds.max():.1f}"
    print(f"  {what} ({len(seconds):,}): {figures if len(seconds) else 'none'}")


def report_delays(stopwatch, services):
    def moment_of(request):
        return stopwatch.clock.at(request["time"])

    found, listed_at = {}, {}
    for request in services.requests("noaa-goes"):
        bucket, *_, name = request["path"].strip("/").split("/")
        if name.endswith(".nc"):
            found.setdefault(name, listed_at[bucket])
        else:
            listed_at[bucket] = moment_of(request)
    scans = stopwatch.scans(found)
    posts = services.requests("hook")
    print(f"{len(stopwatch.appeared):,} scans, polled every {POLL_SECONDS['scans']} s; {len(posts):,} alerts. Seconds:")
    # An alert is put down to the earliest scan of the score that it followed, if that score had any.
    ends = [ended for _, ended in stopwatch.scores]
    alerts = pd.DataFrame({"posted": pd.to_datetime([moment_of(post) for post in posts], utc=True)})
    alerts["scored"] = pd.to_datetime([ends[bisect_right(ends, posted) - 1] for posted in alerts.posted], utc=True)
    alerts = alerts.merge(scans.groupby("scored", as_index=False)[["appeared", "found"]].min())
    spread("from a scan's appearance to its alert", alerts.posted - alerts.appeared)
    spread("from the poll that found it to its alert", alerts.posted - alerts.found)
    spread("from a scan's appearance to its scores", scans.scored - scans.appeared)
    spread("from the poll that found it to its scores", scans.scored - scans.found)
    ids = [json.loads(post["body"])["id"] for post in posts]
    assert len(ids) == len(set(ids)), "an alert was posted twice"


def report_entries(entries, wildfires, start):
    """Each entry goes to the largest wildfire that reaches it, among those known by a day after it was seen."""
    wildfires = wildfires.sort_values("acres", ascending=False, ignore_index=True)
    reach_m = FIRE_REACH_M + np.sqrt(wildfires.acres * SQUARE_METRES_PER_ACRE / np.pi)

    def fire_of(entry):
        here = np.broadcast_to([[entry.longitude], [entry.latitude]], (2, len(wildfires)))
        metres = pyproj.Geod(ellps="GRS80").inv(*here, wildfires.x, wildfires.y)[2]
        day = pd.Timedelta(days=1)
        is_burning = (wildfires.discovered - day <= entry.seen_at) & (entry.seen_at <= wildfires.last_listed + day)
        return wildfires.index[(metres <= reach_m) & is_burning].min()

    entries["fire"] = [fire_of(entry) for entry in entries.itertuples()]
    print(f"{len(entries):,} new queue entries, {entries.fire.count():,} of them at a recorded wildfire.")
    counts = entries.groupby("fire").agg(
        entries=("cluster_id", "size"), merged=("merged_id", "nunique"), alerts=("is_announced", "sum")
    )
    fires = wildfires[wildfires.discovered >= start].join(counts, how="inner")
    for size, some in (("any size", fires), ("100 acres or more", fires[fires.acres >= 100])):
        announced = some.alerts[some.alerts > 0].astype(float)
        print(
            f"  Wildfires of {size} that were discovered in the replay and queued: {len(some)}\n"
            f"    entries each: {some.entries.mean():.2f} ({some.merged.mean():.2f} after merges, "
            f"at most {some.entries.max():.0f})\n"
            f"    first alerts for each of the {len(announced)} announced: {announced.mean():.2f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", type=partial(pd.Timestamp, tz="UTC"), default="2026-06-30", help="in UTC")
    parser.add_argument("--hours", type=float, default=72)
    parser.add_argument("--home", type=Path, help="keep the trained database here, and use it again if it is there")
    given = parser.parse_args()
    start, end, season = given.start, given.start + pd.Timedelta(hours=given.hours), Season(real_data.folder())
    if start < TRAINED_BEFORE:
        parser.error(f"the model learns from the days before {TRAINED_BEFORE:%Y-%m-%d}, so start no earlier")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        server = Server((given.home or scratch).resolve())
        stack.callback(server.stop)
        url, last_snapshot = prepare(server, season, start)
        (scratch / "served").mkdir()
        services = stack.enter_context(running(scratch / "served"))
        os.environ.update(services.settings(), FIRMS_MAP_KEY=KEY, FIRESIFT_HOME=str(scratch))
        arrivals, began = season.arrivals(services, start, end), time.monotonic()
        stopwatch = replay(url, server, services, arrivals, start, end)
        print(f"{given.hours:g} hours from {start:%Y-%m-%d %H:%M} took {(time.monotonic() - began) / 60:.1f} minutes.")
        report_delays(stopwatch, services)
        with connect(url) as connection:
            report_entries(read_frame(connection, ENTRIES, last_snapshot), season.wildfires(), start)


if __name__ == "__main__":
    main()
