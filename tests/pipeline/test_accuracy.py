"""Floors just under today's accuracy, on data hard enough for a loss to show."""

import json

import numpy as np
import pandas as pd
from world import real_data

from firesift.models import inputs
from firesift.pipeline.demo.season import Season

HARD_SEASON = {"pr_auc": 0.98, "mcc": 0.80, "first_pass_recall_at_0.5": 0.7}
WEST_2023 = {"pr_auc": 0.965, "f1": 0.915, "first_pass_recall_at_2": 0.62, "large_day_recall_at_2": 0.93}


def missed(figures, floors):
    return [name for name, floor in floors.items() if figures[name] < floor]


def validated(world):
    world.ok("train", "--force")
    return dict(
        world.rows(
            """SELECT metric, value FROM current_metrics WHERE experiment = 'validation' AND sampling = 'natural'
            AND fold IS NULL AND setting IN ('', 'all fires')"""
        )
    )


def load_a_hard_season(world):
    """Simulated. Wildfires, burns and flares share their months and their power, so only context tells them apart."""
    season = Season(seed=5)
    random = season.random
    for kind, longest, spread in (("WF", 7, -0.9), ("RX", 4, -1.3)):
        for _ in range(150):
            days, power = int(random.integers(1, longest)), random.lognormal(1, 0.5)
            season.spreading_fire(kind, int(random.integers(120, 300)), days, random.lognormal(spread, 0.4), power)
    for _ in range(25):
        season.flare(season.place(), 60, 240)
    records = world.text(json.dumps({"type": "FeatureCollection", "features": season.perimeters}), ".geojson")
    paths = [world.csv(season.firms_rows()), world.csv(pd.DataFrame(season.incidents)), records]
    world.ok("load", *paths, "--covers", "2024-01-01", "2024-12-31")


def test_a_hard_simulated_season_needs_the_context(db, monkeypatch):
    load_a_hard_season(db)
    assert missed(validated(db), HARD_SEASON) == []

    # The floors are ones that a model without its history would miss.
    whole = inputs.matrix

    def without_history(rows, features):
        is_history = np.array(
            [name.startswith(("site_", "area_", "growth_")) or name.endswith(("_day", "_week")) for name in features]
        )
        return np.where(is_history, 0, whole(rows, features))

    monkeypatch.setattr(inputs, "matrix", without_history)
    assert missed(validated(db), HARD_SEASON) == list(HARD_SEASON)


def test_a_real_year_of_the_west(db):
    data = real_data()
    db.ok("load", *data.glob("west/*2023*"), data / "regions", data / "rasters")
    assert missed(validated(db), WEST_2023) == []
