"""The web app under load: 50 clients on five million detections, while a real day's scans and passes are scored.

The history is the West ten times over, as in scale.py. The list is that of the night after 14 July 2026, the
busiest day of that summer's data, and what arrives includes VIIRS passes.
"""

import argparse
import multiprocessing
import os
import shutil
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import real_data
import web_rival
from arrivals import Season
from scale import write_west
from web_clients import Room

from firesift.pipeline.database import schema
from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.database.embedded import Server
from firesift.pipeline.load.job import load
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.web.server import give_way

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from app import BROWSER_FLAGS, DESKTOP, TOKEN, serving

DAY_START, START = pd.Timestamp("2026-07-14 11:00", tz="UTC"), pd.Timestamp("2026-07-15 06:15", tz="UTC")
SCAN_INTERVAL = pd.Timedelta(minutes=5)
FIRST_SCREENS = 5


def prepare(url, season):
    """What was known by the start, scored by the shipped model. A database that has it already is left as it is."""
    schema.ensure_current(url)
    with connect(url) as connection:
        is_empty = not scalar(connection, "SELECT clock()")
    if is_empty:
        with TemporaryDirectory() as west, TemporaryDirectory() as summer:
            write_west(Path(west), 10)
            load(url, [west, real_data.folder() / "places", *season.write_past(Path(summer), DAY_START, DAY_START)])
        Scorer().score(url)
    with connect(url) as connection:
        clock = pd.Timestamp(scalar(connection, "SELECT clock()")).tz_convert("UTC")
        if clock < START - pd.Timedelta(hours=1):
            arrive(url, season, Scorer(), DAY_START, START)
            connection.execute("VACUUM ANALYZE")
    return max(clock, START)


def arrive(url, season, scorer, since, until):
    with TemporaryDirectory() as folder:
        for name, rows in season.tables.items():
            if len(come := rows[rows.came.between(since, until, "right")]):
                come.select_dtypes(exclude="datetimetz").to_csv(f"{folder}/{name}.csv", index=False)
        if any(Path(folder).iterdir()):
            load(url, [folder])
    scorer.score(url)


def keep_scoring(url, start, scores):
    """Five minutes of arrivals at a time, without a pause, in a process like that of serve --watch."""
    give_way()
    season, scorer = Season(real_data.folder()), Scorer()
    while True:
        began = time.time()
        arrive(url, season, scorer, start, start := start + SCAN_INTERVAL)
        ended = time.time()
        with connect(url) as connection:
            scores.put((began, ended, scalar(connection, "SELECT clock()").timestamp()))


def spread(what, seconds):
    median, high, worst = 1000 * np.percentile(seconds, [50, 95, 100])
    print(f"| {what} | {len(seconds):,} | {median:,.0f} | {high:,.0f} | {worst:,.0f} |", flush=True)


def under_load(app, url, start, given):
    context = multiprocessing.get_context("spawn")
    scores = context.SimpleQueue()
    scoring = context.Process(target=keep_scoring, args=[url, start, scores])
    scoring.start()
    # The first score loads the model.
    scores.get()
    room = Room(app.url, TOKEN, given.clients, given.seconds)
    room.work()
    scoring.kill()
    done = [scores.get() for _ in iter(scores.empty, True)]
    busy = sum(ended - began for began, ended, _ in done)
    print(f"{given.clients} clients for {given.seconds} s, beside {len(done)} scores that took {busy:.0f} s.")
    print("| Milliseconds | Count | Median | 95th percentile | Worst |")
    for kind, timings in sorted(room.timings.items()):
        spread(kind, timings)
    spread("a verdict, until a colleague has it", room.verdict_delays())
    spread("a score, until a client has it", room.score_delays([(ended, clock) for _, ended, clock in done]))
    with connect(url) as connection:
        stored = [note for (note,) in connection.execute("SELECT note FROM verdicts WHERE note ^@ %s", [room.name])]
    lost, doubled = set(room.verdicts) - set(stored), len(stored) - len(set(stored))
    print(f"{len(room.failures)} requests failed{': ' * bool(room.failures)}{', '.join(room.failures[:5])}.")
    print(f"{len(room.verdicts)} verdicts taken, {len(lost)} lost, {doubled} doubled, {room.refused} too late.")


def first_screen(app):
    """In a fresh browser profile each time, from the request for the page."""
    from playwright.sync_api import sync_playwright

    marks = {"list": "#list li", "sketch": "#sketch circle", "full map": "#map[data-state=drawn]"}
    script = """addEventListener("DOMContentLoaded", () => new MutationObserver(() => {
        for (const mark of %s) if (document.querySelector(mark)) (window.seenAt ??= {})[mark] ??= performance.now();
    }).observe(document, {subtree: true, childList: true, attributes: true}))"""
    seen = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
        for _ in range(FIRST_SCREENS):
            with browser.new_context(**DESKTOP) as profile:
                page = profile.new_page()
                page.add_init_script(script % list(marks.values()))
                page.goto(app.link)
                page.wait_for_selector(marks["full map"])
                seen.append(page.evaluate("seenAt"))
    for what, mark in marks.items():
        spread(f"first screen: {what}", [each[mark] / 1000 for each in seen])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="keep the database here, and go on with it if it is there")
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--tipg", type=Path, help="a Python that has tipg and uvicorn, to compare the OGC API with")
    given = parser.parse_args()
    with ExitStack() as stack:
        server = Server((given.home or Path(stack.enter_context(TemporaryDirectory()))).resolve())
        stack.callback(server.stop)
        os.environ["FIRESIFT_HOME"] = str(server.home)
        start = prepare(url := server.start(), Season(real_data.folder()))
        with connect(url) as connection:
            counts = "SELECT count(*), (SELECT count(*) FROM active_clusters) FROM detections"
            print("{:,} detections, {:,} active clusters.".format(*connection.execute(counts).fetchone()))
        app = stack.enter_context(serving(url))
        under_load(app, url, start, given)
        first_screen(app)
        if given.tipg:
            web_rival.compare(app, url, given.tipg)


if __name__ == "__main__":
    main()
