"""Play a simulated day into the demo's database, through the same load and score as real data."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from firesift.pipeline.database.connection import connect, scalar, try_session_lock
from firesift.pipeline.demo.day import simulate_day
from firesift.pipeline.demo.places import write_places
from firesift.pipeline.demo.season import EAST, NORTH, SOUTH, WEST, write_season
from firesift.pipeline.load.job import load
from firesift.pipeline.progress import Progress
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.training.job import train

SEED = 42
# The West's morning.
DAY_START = pd.Timedelta(hours=15)
STEP, STEP_SECONDS = pd.Timedelta(minutes=10), 3
FLARES = """SELECT longitude, latitude FROM clusters
    WHERE likely_source = 'persistent' AND last_seen > clock() - days(3) ORDER BY cluster_id"""
TOWNS = f"""SELECT ST_X(geom), ST_Y(geom) FROM towns
    WHERE population > 3000 AND geom && ST_MakeEnvelope({WEST}, {SOUTH}, {EAST}, {NORTH}, 4326) ORDER BY town_id"""


def write_demo(folder: Path, seed: int) -> None:
    write_season(folder, seed, live_week=True, goes=True)
    write_places(folder, seed)


def play(url: str, progress: Progress) -> None:
    """A day after the last that the database holds. An empty one gets the simulated season first."""
    with connect(url) as connection, TemporaryDirectory(prefix="firesift-") as name:
        if not try_session_lock(connection, "demo"):
            progress("Another firesift serve is playing the simulated day.")
            return
        folder, scorer = Path(name), Scorer()
        if not scalar(connection, "SELECT clock()"):
            progress("Simulating a season and learning from it, once. That takes a minute or two.")
            write_demo(folder, SEED)
            load(url, [folder])
            train(url, seed=SEED, force=True)
            scorer.score(url)
        # The list has emptied by then, so the day's fires stand out.
        emptied = pd.Timestamp(scalar(connection, "SELECT clock() + queue_window()")).tz_convert("UTC")
        start = (emptied - DAY_START).ceil("D") + DAY_START
        day = simulate_day(start, *(np.array(connection.execute(query).fetchall()) for query in (FLARES, TOWNS)))
        progress(f"Playing the simulated day of {start:%Y-%m-%d}, at ten minutes a step.")
        (outlines := folder / "simulated_perimeters.geojson").write_text(
            json.dumps({"type": "FeatureCollection", "features": day.perimeters})
        )
        load(url, [outlines])
        waiting = dict(day.tables)
        for now in pd.date_range(start, start + pd.Timedelta(days=1), freq=STEP, inclusive="left"):
            began, due = time.monotonic(), []
            for kind, rows in waiting.items():
                if (has_come := rows.arrives <= now).any():
                    due.append(folder / f"simulated_{kind}_{now:%Y%m%d_%H%M}.csv")
                    rows[has_come].drop(columns="arrives").to_csv(due[-1], index=False)
                    waiting[kind] = rows[~has_come]
            if due:
                load(url, due)
                scorer.score(url)
                time.sleep(max(STEP_SECONDS - (time.monotonic() - began), 0))
        progress("The simulated day is over. The map stays open; serve it again for the next day.")
