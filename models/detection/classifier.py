"""A trained classifier: its trees, its calibration, its review threshold and what it has seen."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any

import lightgbm as lgb
import numpy as np
import pandas as pd
from scipy.special import expit

from firesift.models import inputs
from firesift.models.detection import boosting, reasons, triage
from firesift.models.evaluation.alerts import Alerts
from firesift.models.splits import GroupFolds, UnsplittableError, with_their_fires

ROLES = {"paper": {"probability": "paper"}, "context": {"probability": "probability", "priority": "priority"}}
FOLDS = 5
ALL = -1
FEWEST_FIRES, FEWEST_ROWS = 10, 100
FAMILIAR_ROWS = 30
ROWS_AT_A_TIME = 200_000


@dataclass
class Classifier:
    """Beside the trees fitted on everything, it keeps those of each fold. A detection from the training period is
    scored by the trees that never saw its block, so no stored score is ever in-sample."""

    kind: str
    features: list[str]
    boosters: dict[str, str] = field(default_factory=dict)
    """LightGBM's text format, keyed by output and fold, such as 'priority/3'."""
    settings: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._booster = cache(lambda output, fold: lgb.Booster(model_str=self.boosters[f"{output}/{fold}"]))
        self._explainer = cache(lambda *key: reasons.Explainer(self._booster(*key), reasons.themes_of(self.features)))

    def folds(self, rows: pd.DataFrame) -> np.ndarray:
        trained_on = rows.acquired_at <= pd.Timestamp(self.settings["trained_until"])
        return rows.block_id.map(self.settings["fold_of_block"]).where(trained_on).fillna(ALL).to_numpy(int)

    def margins(self, output: str, seen: np.ndarray, folds: np.ndarray) -> np.ndarray:
        margins = np.empty(len(seen))
        for fold in np.unique(folds):
            margins[folds == fold] = self._booster(output, fold).predict(seen[folds == fold], raw_score=True)
        return margins

    def scores(self, rows: pd.DataFrame) -> pd.DataFrame:
        seen, folds = inputs.matrix(rows, self.features), self.folds(rows)
        margins = {output: self.margins(output, seen, folds) for output in ROLES[self.kind]}
        return self._finished(rows, margins)

    def _finished(self, rows: pd.DataFrame, margins: dict[str, np.ndarray]) -> pd.DataFrame:
        slope, intercept = self.settings["calibration"]
        probability = priority = expit(slope * margins["probability"] + intercept)
        if "priority" in margins:
            priority = triage.priority(rows, probability, expit(margins["priority"]))
        return pd.DataFrame({"probability": probability, "priority": priority}, rows.index, dtype="float32")

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Scores, tier, reasons, likely source and what is unfamiliar, for rows of model inputs."""
        seen, folds = inputs.matrix(rows, self.features), self.folds(rows)
        result, strange = self.scores(rows), self._unfamiliar(rows)
        if self.kind == "context":
            # What it learnt about other places or months must not count against these: take the higher opinion.
            doubted = np.zeros(seen.shape, bool)
            doubted[np.ix_(strange.ecoregion, np.isin(self.features, inputs.COVARIATES))] = True
            doubted[np.ix_(strange.season, np.isin(self.features, inputs.SEASON))] = True
            again = doubted.any(axis=1)
            blind = self.margins("priority", np.where(doubted, np.nan, seen)[again], folds[again])
            result.loc[again, "priority"] = np.maximum(result.priority[again], expit(blind).astype("float32"))
        return result.assign(
            tier=self.tiers(rows, result),
            basis=np.where(folds == ALL, "unseen", "out_of_fold"),
            likely_source=triage.likely_source(rows, result.probability, self.settings["rasters"].get("land_cover")),
            reasons=self._reasons(rows, seen, folds, result.probability.to_numpy()),
            unfamiliar=reasons.listed(strange),
        )

    def tiers(self, rows: pd.DataFrame, scores: pd.DataFrame) -> np.ndarray:
        raised = False
        if self.kind == "context":
            raised = (scores.priority > self.settings["review_priority"]) | triage.is_alarming(rows)
        return triage.tiers(scores.probability, raised)

    def _unfamiliar(self, rows: pd.DataFrame) -> pd.DataFrame:
        familiar = self.settings["familiar"]
        return pd.DataFrame(
            {
                name: values.notna() & ~values.isin(familiar[name]) & bool(familiar[name])
                for name, values in _traits(rows).items()
            }
        )

    def _reasons(self, rows: pd.DataFrame, seen: np.ndarray, folds: np.ndarray, probability: np.ndarray) -> pd.Series:
        """A likely wildfire is explained by its probability, anything else by its place in the ranking."""
        themes = reasons.themes_of(self.features)
        pushes = np.zeros((len(rows), len(set(themes))), "float32")
        outputs = np.where(probability >= triage.REVIEW, "probability", list(ROLES[self.kind])[-1])
        for (output, fold), some in rows.groupby([outputs, folds]).indices.items():
            pushes[some] = self._explainer(output, fold).contributions(seen[some])
        return reasons.in_words(rows, pushes, sorted(set(themes)), self.settings["rasters"].get("land_cover"))


def _traits(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {"ecoregion": rows.ecoregion, "sensor": rows.satellite, "season": rows.acquired_at.dt.month}


def train(
    rows: pd.DataFrame,
    kind: str,
    rasters: dict[str, str],
    alarm_budget: float = 5,
    seed: int = 42,
    on_fit: Callable[[int, int], None] = lambda *_: None,
) -> tuple[Classifier, pd.DataFrame]:
    """Fit on labelled rows. Also returns each row's fold and out-of-fold scores.

    The alarm budget is in false alarms a day per million square miles.
    """
    y = rows.is_wildfire.to_numpy(bool)
    folds = _block_folds(rows, y, seed)
    model = Classifier(kind, inputs.usable(rows, inputs.FEATURES[kind]))

    def fit(key: tuple[str, int]) -> tuple[str, str]:
        output, fold = key
        held_out = with_their_fires(rows, folds == fold)
        if y[~held_out].all() or not y[~held_out].any():
            raise UnsplittableError("every wildfire crosses into the same held-out blocks")
        booster = boosting.fit(rows, np.flatnonzero(~held_out), model.features, ROLES[kind][output], seed, threads=1)
        return f"{output}/{fold}", booster.model_to_string()

    # Fits side by side use the cores better than one fit with many threads.
    keys = list(product(ROLES[kind], [ALL, *np.unique(folds)]))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for name, trees in pool.map(fit, keys):
            model.boosters[name] = trees
            on_fit(len(model.boosters), len(keys))

    margins = {output: np.empty(len(rows)) for output in ROLES[kind]}
    for start in range(0, len(rows), ROWS_AT_A_TIME):
        some = slice(start, start + ROWS_AT_A_TIME)
        seen = inputs.matrix(rows.iloc[some], model.features)
        for output, values in margins.items():
            values[some] = model.margins(output, seen, folds[some])
    counts = {name: values.value_counts() for name, values in _traits(rows).items()}
    model.settings = {
        "trained_until": rows.acquired_at.max().isoformat(),
        "fold_of_block": pd.Series(folds).groupby(rows.block_id.to_numpy()).first().to_dict(),
        "calibration": platt(margins["probability"], y),
        "rasters": rasters,
        "familiar": {name: sorted(count.index[count >= FAMILIAR_ROWS].tolist()) for name, count in counts.items()},
    }
    scores = model._finished(rows, margins)
    if kind == "context":
        alerts = Alerts(rows)
        per_day = alarm_budget * alerts.million_square_miles()
        threshold = alerts.threshold(scores.priority.to_numpy(), per_day)
        # A budget too large to spend must not send everything to review.
        model.settings |= {"review_priority": max(threshold, triage.LOWEST_REVIEW_PRIORITY), "alarms_per_day": per_day}
    return model, scores.assign(fold=folds)


def _block_folds(rows: pd.DataFrame, y: np.ndarray, seed: int) -> np.ndarray:
    fires, others = rows.fire_id.nunique(), int((~y).sum())
    if fires < FEWEST_FIRES or min(y.sum(), others) < FEWEST_ROWS:
        raise UnsplittableError(
            f"there are {y.sum():,} wildfire detections of {fires:,} fires and {others:,} others, "
            f"and it takes {FEWEST_ROWS} of each and {FEWEST_FIRES} fires"
        )
    count = max(2, min(FOLDS, rows.block_id[y].nunique(), rows.block_id[~y].nunique()))
    folds = np.empty(len(rows), int)
    for fold, (_, test) in enumerate(GroupFolds(count, seed=seed).split(rows, y, rows.block_id)):
        folds[test] = fold
    return folds


def platt(margins: np.ndarray, y: np.ndarray) -> list[float]:
    """Platt's slope and intercept. Two numbers cannot memorise the few huge fires, as an isotonic curve would."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression().fit(margins[:, None], y)
    return [float(fitted.coef_[0, 0]), float(fitted.intercept_[0])]
