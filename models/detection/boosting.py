"""How each of the product's tree ensembles is fitted."""

from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd

from firesift.models import inputs
from firesift.models.detection import goes, triage
from firesift.models.evaluation.alerts import Alerts, is_fire_season
from firesift.models.splits import balanced

Settings = dict[str, Any]
PAPER: Settings = {"num_iterations": 300, "max_depth": 8, "num_leaves": 31, "is_unbalance": True}
# Chosen on held-out blocks of 2022 and 2023.
CONTEXT: Settings = {
    "extra_trees": True,
    "feature_fraction": 0.5,
    "min_data_in_leaf": 40,
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
    "cat_smooth": 50,
    "cat_l2": 50,
}
GOES: Settings = CONTEXT | {"min_data_in_leaf": 20, "num_leaves": 16, "lambda_l2": 20}
SETTINGS = {
    "paper": PAPER,
    "probability": CONTEXT | {"num_iterations": 200, "learning_rate": 0.12, "num_leaves": 40, "lambda_l2": 100},
    "priority": CONTEXT
    | {"num_iterations": 300, "learning_rate": 0.08, "num_leaves": 63, "lambda_l2": 150, "feature_fraction": 0.3},
    # The priority's were chosen on held-out blocks of 1 to 23 June 2026.
    "goes probability": GOES | {"num_iterations": 150, "learning_rate": 0.1},
    "goes priority": GOES | {"num_iterations": 300, "learning_rate": 0.05},
}
ROWS_PER_UNIT = 4
LIGHT = {"probability": 2, "priority": 0.35, "goes probability": 0.05, "goes priority": 0.05}
MOST_ROWS = 400_000
REHEARSAL_SHARE, REHEARSAL_WEIGHT = 0.3, 0.3


def repeatable(threads: int = 0) -> Settings:
    """Histograms by row are a quarter quicker, but their sums would depend on the number of threads."""
    layout = "force_row_wise" if threads == 1 else "force_col_wise"
    return {"objective": "binary", "deterministic": True, layout: True, "num_threads": threads, "verbose": -1}


def fit(
    rows: pd.DataFrame, among: np.ndarray, features: list[str], role: str, seed: int, threads: int = 0
) -> lgb.Booster:
    """Fit the trees of one role, which is a key of SETTINGS, on the rows at those positions."""
    random = np.random.default_rng(seed)
    y = rows.is_wildfire.to_numpy(bool)[among]
    settings = repeatable(threads) | SETTINGS[role] | {"seed": seed}
    if role == "paper":
        chosen = balanced(np.arange(len(y)), y, seed)
        weight = np.ones(len(chosen))
    else:
        is_persistent = goes.is_persistent if role.startswith("goes") else triage.is_persistent
        alerts = Alerts(rows.filter(Alerts.COLUMNS).iloc[among])
        chosen, weight = _sample(alerts, is_persistent(rows).to_numpy()[among], role, random)
        settings["monotone_constraints"] = [int(inputs.DECLARED[name].is_rising) for name in features]
    seen = inputs.matrix(rows[features].iloc[among[chosen]], features)
    # Rows are rehearsed with inputs missing: all of the heavy ones, and a share of the light ones for the rest.
    share = np.minimum(1, REHEARSAL_SHARE * weight / np.median(weight))
    again = np.flatnonzero(random.random(len(chosen)) < share)
    dataset = lgb.Dataset(
        np.vstack([seen, inputs.with_outages(seen[again], features, random)]),
        np.concatenate([y[chosen], y[chosen][again]]),
        weight=np.concatenate([weight, (weight * REHEARSAL_WEIGHT / share)[again]]),
        feature_name=features,
        categorical_feature=[name for name in features if inputs.DECLARED[name].is_class],
    )
    return lgb.train(settings, dataset)


def _weights(alerts: Alerts, role: str, random: np.random.Generator) -> np.ndarray:
    """A few rows of each unit, since its pixels are near copies, weighted by what the unit is worth to the role."""
    if role == "goes priority":
        return goes.worth(alerts)
    if role == "goes probability":
        return goes.share_of_place(alerts.rows)
    pixels = np.bincount(alerts.unit)[alerts.unit]
    rank = pd.Series(random.random(len(pixels))).groupby(alerts.unit).rank().to_numpy()
    if role == "priority":
        kept = np.minimum(pixels, ROWS_PER_UNIT)
        worth = _urgency(alerts, pixels)
    else:
        kept = np.minimum(pixels, np.maximum(ROWS_PER_UNIT, 2 * np.sqrt(pixels).astype(int)))
        worth = pixels
    return np.where(rank <= kept, worth / kept, 0)


def _sample(
    alerts: Alerts, is_flare: np.ndarray, role: str, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    weight = _weights(alerts, role, random)
    # Light rows, and the flares that any tree gets right, are thinned and weighted up to match.
    is_easy = ~alerts.y & is_flare
    share = np.minimum(1, weight / LIGHT[role] / np.where(is_easy, 5, 1))
    share = np.where(alerts.is_first, weight > 0, share * min(1, MOST_ROWS / share.sum()))
    chosen = np.flatnonzero(random.random(len(share)) < share)
    return chosen, weight[chosen] / share[chosen]


def _urgency(alerts: Alerts, pixels: np.ndarray) -> np.ndarray:
    """A false alarm costs one. A new fire is worth several, and the quiet days of a known one next to nothing.

    Winter fires count double, because they are so rare that the trees would otherwise learn that winter is safe.
    """
    is_winter = ~is_fire_season(alerts.rows.acquired_at).to_numpy()
    first = 8 * (1 + np.log1p(pixels / 3)) * np.where(is_winter, 2, 1)
    fire_days = pd.Series(alerts.unit).groupby(alerts.fire).transform("nunique").to_numpy()
    later = np.where(pixels >= 20, 3, 0.05) / np.sqrt(fire_days)
    return np.select([alerts.is_first, alerts.y], [first, later], 1)
