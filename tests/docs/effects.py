"""What each documented command must have done. A row is a command's first words, and a check of its outcome."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyogrio
from world import World

from firesift.pipeline import __version__
from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.database.ready import ready


@dataclass
class Done:
    world: World
    words: list[str]
    said: str

    def after(self, option):
        return self.words[self.words.index(option) + 1]

    def holds(self, condition):
        with connect(ready(self.world.url or None, "--demo" in self.words or "demo" in self.words)) as connection:
            return scalar(connection, f"SELECT {condition}")

    def has(self, rows):
        return self.holds(f"EXISTS (SELECT FROM {rows})")

    def printed(self):
        return list(csv.DictReader(io.StringIO(self.said)))

    def written(self):
        path = self.after("-o")
        readers = {".csv": pd.read_csv, ".parquet": pd.read_parquet}
        return readers.get(Path(path).suffix, pyogrio.read_dataframe)(path)


def classified(done):
    rows, given = done.written(), pd.read_csv(done.words[1])
    if "--fires" in done.words:
        return len(rows) > 0 and (rows.probability >= 0.5).all() and rows.detections.sum() <= len(given)
    return rows[given.columns].equals(given) and rows.probability.between(0, 1).all()


def loaded(done):
    paths = [word for word in done.words[1:] if Path(word).exists()]
    return all(done.has(f"loads WHERE source LIKE '%{path.rstrip('/')}%'") for path in paths) and paths


def listed(done):
    rows = done.printed()
    if "--state" in done.words:
        return rows and {row["state"] for row in rows} == {done.after("--state")}
    return len(rows) == done.holds("count(*) FROM review_queue") > 0


def dispatched(done):
    responses = [row["response"] for row in done.printed()]
    return responses and all(responses.count(size) <= int(done.after(f"--{size}")) for size in set(responses))


def studied(done):
    wanted = done.after("--only")
    return done.has(f"current_metrics WHERE experiment = '{wanted.split(',')[0]}'")


def connects(done):
    with connect(done.said.strip()) as connection:
        return done.after("--name") in scalar(connection, "SELECT current_user")


ALL_SCORED = "NOT EXISTS (SELECT FROM unscored_detections) AND EXISTS (SELECT FROM scored_detections)"
EFFECTS = {
    "--version": lambda done: __version__ in done.said,
    "alerts add": lambda done: done.has(f"subscriptions WHERE name = '{done.after('--name')}'"),
    "alerts list": lambda done: "Night desk" in done.said and "nobody-can-guess" not in done.said,
    "alerts remove": lambda done: "Night desk" not in done.world.ok("alerts", "list"),
    "classify": classified,
    "db backup": lambda done: Path(done.words[-1]).read_bytes().startswith(b"PGDMP"),
    "db restore": lambda done: done.has("pg_database WHERE datname LIKE 'firesift_until_%'"),
    "db url": connects,
    "demo": lambda done: done.has("review_queue") and "simulated" in done.said,
    "export": lambda done: len(done.written()) > 0,
    "fetch": lambda done: done.has("fetches WHERE failure IS NULL"),
    "load": loaded,
    "model export": lambda done: "manifest.json" in zipfile.ZipFile(done.after("-o")).namelist(),
    "model import": lambda done: done.holds("(SELECT model_id FROM active_model) = (SELECT max(model_id) FROM models)"),
    "model list": lambda done: len(done.printed()) > 1 and "shipped" in done.said,
    "model show": lambda done: re.search(r"0\.\d\d", done.said),
    "model use": lambda done: done.has("model_list JOIN active_model USING (model_id) WHERE origin = 'shipped'"),
    "queue": listed,
    "report": lambda done: "Study: " in Path(done.said.strip()).read_text(),
    "review": lambda done: done.has(f"verdicts WHERE note = '{done.after('--note')}'"),
    "run": lambda done: done.holds(ALL_SCORED) and Path(done.said.split("Report: ")[1].strip()).exists(),
    "score": lambda done: done.holds(ALL_SCORED),
    "severity costs": lambda done: done.said.splitlines()[-1] == "large,42500000,21000000,9500000,0",
    "severity demo": lambda done: done.has("current_metrics WHERE model = 'hybrid'"),
    "severity dispatch": dispatched,
    "severity study": lambda done: done.has(
        f"current_metrics WHERE experiment = 'severity_{'chips' if 'chips' in done.words else 'scenes'}'"
    ),
    "severity train": lambda done: done.has("forecast_models WHERE weights IS NOT NULL"),
    "show": lambda done: done.said.split()[:2] == ["Cluster", done.words[1]],
    "study": studied,
    "train": lambda done: done.has(
        f"runs JOIN models USING (run_id) WHERE data_until::date <= '{done.after('--until')}'"
    ),
    "unload": lambda done: not done.has(f"loads WHERE source LIKE '%{done.words[1]}'"),
    "users add": lambda done: done.has(f"app_users WHERE (login, role) = ('{done.words[2]}', 'reviewer')"),
    "users list": lambda done: [row["name"] for row in done.printed()] == ["Sam Reyes"],
    "users password": lambda done: done.said.strip() == "Changed." and done.has("app_users"),
    "users remove": lambda done: not done.has("app_users"),
    "watch": lambda done: done.has("scored_detections WHERE frp = 900"),
}


def effect_of(words):
    return EFFECTS.get(" ".join(words[:2])) or EFFECTS[words[0]]
