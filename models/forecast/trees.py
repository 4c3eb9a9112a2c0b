"""The class of the next 24 hours from the severity_features view, by LightGBM.

One set of trees answers "will there be at least k pixels?" for any k, so that the rare large days borrow from the rest.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
from scipy.special import expit, logit

from firesift.models import inputs
from firesift.models.detection import boosting
from firesift.models.detection.classifier import platt
from firesift.models.splits import (
    ALL,
    UnsplittableError,
    block_folds,
    periods_by_block,
    stored_basis,
    stored_folds,
    with_their_fires,
)

HALF = "{0}_pixels {0}_frp {0}_peak_frp {0}_new_share {0}_first_hour {0}_last_hour {0}_pixel_frp"
FEATURES = [
    *HALF.format("daytime").split(),
    *HALF.format("night").split(),
    *("has_night", "pixels", "spread_km", "pixels_per_km2", "new_pixels", "night_to_daytime"),
    *("latest_pixels", "latest_frp", "latest_new_frp", "latest_growth"),
    *("nearby_pixels", "nearby_night_pixels", "nearby_growth", "nearby_growth_week", "nearby_pixels_yesterday"),
    *("nearby_night_pixels_yesterday", "nearby_pixels_two_days_ago", "nearby_pixels_week_before"),
    *("region_daytime_heat", "region_daytime_heat_yesterday", "region_daytime_trend"),
    *("region_night_heat", "region_night_heat_yesterday", "region_night_trend"),
    *("mean_frp_12km_week", "night_share_12km_week", "sites_300km_week", "size_300km_week", "night_share_300km_week"),
    *("site_heat_month", "site_heat_years", "site_night_share", "area_heat_month", "area_heat_years"),
    *("forest_around", "open_around", "crop_around", "built_around", "mean_elevation_m", "relief_m"),
    *("local_slope_deg", "weekday"),
    *("temperature_c", "wind_vs_normal", "dryness_vs_normal", "humidity_vs_normal", "rain_mm", "rain_week_mm"),
    *("rain_month_mm", "days_since_rain", "next_wind_vs_normal", "next_dryness_vs_normal", "next_rain_mm"),
    *inputs.FORECAST_ONLY,
    *inputs.SEASON,
    *inputs.WEATHER,
]
# Chosen by training on 2022 and judging on 2023, and the other way round.
SETTINGS = {
    "num_iterations": 250,
    "learning_rate": 0.06,
    "num_leaves": 28,
    "bagging_fraction": 0.5,
    "bagging_freq": 1,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.4,
    "extra_trees": True,
    "lambda_l2": 100,
    "max_bin": 63,
    "bin_construct_sample_cnt": 30_000,
}
SIZES_LEARNT = [1, 2, 4, 9, 16, 29, 60]
FOLDS, FEWEST_DAYS, MOST_DAYS = 3, 200, 40_000
SMALL_SHARE, REHEARSAL_SHARE = 0.15, 0.25
# Wildfires are what crews are sent to, so the days of flares and planned burns count for less.
OTHER_WEIGHT = 0.1


@dataclass
class Forecast:
    """Like the classifier, it keeps the trees of each fold, and rates a training day by those that never saw it."""

    boosters: dict[str, str]
    settings: dict[str, Any]

    def __post_init__(self) -> None:
        self._booster = cache(lambda fold: lgb.Booster(model_str=self.boosters[str(fold)]))

    def folds(self, rows: pd.DataFrame) -> np.ndarray:
        return stored_folds(rows.block_id, rows.day, self.settings)

    def basis(self, rows: pd.DataFrame) -> np.ndarray:
        return stored_basis(rows.block_id, rows.day, self.settings)

    def raw_chances(self, rows: pd.DataFrame) -> np.ndarray:
        features, starts = self.settings["features"], self.settings["class_starts"]
        folds, reaching = self.folds(rows), np.empty((len(rows), len(starts)))
        for fold in np.unique(folds):
            asked = _questions(inputs.matrix(rows[folds == fold], features), features, starts)
            answers = self._booster(fold).predict(asked)
            reaching[folds == fold] = np.reshape(answers, (len(starts), -1)).T
        return -np.diff(np.minimum.accumulate(reaching, axis=1), prepend=1, append=0)

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return calibrated(self.raw_chances(rows), self.settings["calibration"])


def _steps(chances: np.ndarray) -> np.ndarray:
    """Log odds of going beyond each class, having reached it."""
    reaching = np.cumsum(np.maximum(chances, 1e-6)[:, ::-1], axis=1, dtype=float)[:, ::-1]
    return logit(np.minimum(reaching[:, 1:] / reaching[:, :-1], 0.99))


def calibration(chances: np.ndarray, actual: np.ndarray, weight: np.ndarray) -> list[list[float]]:
    """Platt's slope and intercept for each step up, where a few days took it and a few did not."""
    lines: list[list[float]] = []
    for below, margins in enumerate(_steps(chances).T):
        reached = actual >= below
        went_on = actual[reached] > below
        is_mixed = 10 <= went_on.sum() <= len(went_on) - 10
        lines.append(platt(margins[reached], went_on, weight[reached]) if is_mixed else [1, 0])
    return lines


def calibrated(chances: np.ndarray, lines: list[list[float]]) -> np.ndarray:
    slopes, intercepts = np.transpose(lines)
    return -np.diff(np.cumprod(expit(slopes * _steps(chances) + intercepts), axis=1), prepend=1, append=0)


def thinned(rows: pd.DataFrame, most: int, random: np.random.Generator) -> pd.DataFrame:
    """Most days are a pixel or two of a flare or a field. A few of them, with a `weight` to match, teach as much."""
    share = np.where((rows.pixels > 3) | rows.fire_id.notna(), 1, SMALL_SHARE if len(rows) > most / 10 else 1)
    share = share * min(1, most / share.sum())
    return rows.assign(weight=1 / share)[random.random(len(rows)) < share]


def folds_by_block(rows: pd.DataFrame, seed: int) -> dict[str, int]:
    if len(rows) < FEWEST_DAYS or rows.block_id.nunique() < 2 or rows.severity.nunique() < 2:
        raise UnsplittableError(
            f"there are {len(rows):,} half-days of clusters whose next 24 hours are known, "
            f"and it takes {FEWEST_DAYS} in two blocks"
        )
    return block_folds(rows.block_id, rows.severity, FOLDS, seed)


def outside(rows: pd.DataFrame, held_out: pd.Series) -> pd.DataFrame:
    """What may be learnt from, if those rows are to judge it."""
    rest = rows[~with_their_fires(rows, held_out)]
    if rest.empty:
        raise UnsplittableError("every fire crosses into the same held-out blocks")
    return rest


def worth(rows: pd.DataFrame) -> np.ndarray:
    return np.where(rows.fire_id.notna(), 1, OTHER_WEIGHT)


def fit(rows: pd.DataFrame, features: list[str], seed: int, threads: int = 0) -> str:
    random = np.random.default_rng(seed)
    chosen = thinned(rows, MOST_DAYS, random)
    chosen["weight"] *= worth(chosen)
    # Some are shown again with history, rasters or weather missing.
    gaps = chosen[random.random(len(chosen)) < REHEARSAL_SHARE]
    seen = np.vstack(
        [inputs.matrix(chosen, features), inputs.with_outages(inputs.matrix(gaps, features), features, random)]
    )
    shown = pd.concat([each[["pixels_next_day", "weight"]] for each in (chosen, gaps)])
    dataset = lgb.Dataset(
        _questions(seen, features, SIZES_LEARNT),
        np.concatenate([shown.pixels_next_day >= size for size in SIZES_LEARNT]),
        weight=np.tile(shown.weight, len(SIZES_LEARNT)),
    )
    return lgb.train(boosting.repeatable(threads) | SETTINGS | {"seed": seed}, dataset).model_to_string()


def train(rows: pd.DataFrame, class_starts: list[int], seed: int) -> tuple[Forecast, np.ndarray]:
    """Fit on samples whose next 24 hours are known. Also returns their out-of-fold probabilities."""
    fold_of_block, features = folds_by_block(rows, seed), usable(rows)
    folds = rows.block_id.map(fold_of_block)
    keys = [ALL, *sorted(set(folds))]

    def fit_without(fold: int) -> str:
        return fit(outside(rows, folds == fold), features, seed, threads=1)

    settings = {
        "features": features,
        "class_starts": class_starts,
        # The last day's target is the next one, so that has been seen too.
        "trained_until": (rows.day.max() + pd.Timedelta(days=1)).isoformat(),
        "fold_of_block": fold_of_block,
        "learnt": periods_by_block(rows.block_id, rows.day),
        "weather": inputs.weather_learnt(rows),
    }
    with ThreadPoolExecutor(min(os.cpu_count() or 1, len(keys))) as pool:
        model = Forecast(dict(zip(map(str, keys), pool.map(fit_without, keys), strict=True)), settings)
    chances = model.raw_chances(rows)
    settings["calibration"] = lines = calibration(chances, rows.severity.to_numpy(int), worth(rows))
    return model, calibrated(chances, lines)


def unchecked(rows: pd.DataFrame, class_starts: list[int], seed: int) -> Forecast:
    """One fit on all the rows, uncalibrated, for a study that holds out its own."""
    settings = {"features": usable(rows), "class_starts": class_starts, "calibration": [[1, 0]] * len(class_starts)}
    trees = fit(rows, usable(rows), seed)
    return Forecast({str(ALL): trees}, settings | {"trained_until": "2000-01-01", "fold_of_block": {}})


def usable(rows: pd.DataFrame) -> list[str]:
    """Without those of a source that is not loaded."""
    return [name for name in FEATURES if name not in inputs.DECLARED or rows[name].notna().any()]


def width(features: list[str]) -> int:
    """How many inputs the trees take."""
    return _questions(np.ones((1, len(features))), features, [1]).shape[1]


def _questions(seen: np.ndarray, features: list[str], sizes: list[int]) -> np.ndarray:
    """The rows once for each size, with that size against each measure of what is burning now."""
    column = dict(zip(features, np.nan_to_num(seen.T), strict=True))
    lately = column["pixels"] + 0.7 * column["nearby_pixels_yesterday"] + 0.15 * column["nearby_pixels_week_before"]
    scales = [np.ones(len(seen)), column["pixels"], column["latest_pixels"], 1 + lately]
    scales += [1 + column["daytime_pixels"], 1 + column["night_pixels"], 1 + column["latest_frp"].clip(0) ** 0.7]
    return np.vstack([np.hstack([seen, size / np.column_stack(scales)], dtype="float32") for size in sizes])
