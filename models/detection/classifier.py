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
from firesift.models.bundle.archive import Part
from firesift.models.detection import artefacts, boosting, budget, goes, reasons, triage
from firesift.models.evaluation.alerts import Alerts
from firesift.models.splits import (
    ALL,
    UnsplittableError,
    block_folds,
    periods_by_block,
    stored_basis,
    stored_folds,
    with_their_fires,
)

ROLES = {
    "paper": {"probability": "paper"},
    "context": {"probability": "probability", "priority": "priority"},
    "goes": {"probability": "goes probability", "priority": "goes priority"},
}
# The paper's model has none.
RULES = {"context": triage.VIIRS, "goes": goes.RULES}
FOLDS = 5
FEWEST_FIRES, FEWEST_ROWS = 10, 100
FAMILIAR_ROWS = 30
ROWS_AT_A_TIME = 200_000


@dataclass
class Classifier:
    """Beside the trees fitted on everything, it keeps those of each fold. A detection from the training period is
    scored by the trees that never saw its block. The shipped model has no room for them, and marks such scores."""

    kind: str
    features: list[str]
    boosters: dict[str, str] = field(default_factory=dict)
    """LightGBM's text format, keyed by output and fold, such as 'priority/3'."""
    settings: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._booster = cache(lambda output, fold: lgb.Booster(model_str=self.boosters[f"{output}/{fold}"]))
        self._explainer = cache(lambda *key: reasons.Explainer(self._booster(*key), reasons.themes_of(self.features)))

    def part(self) -> Part:
        return Part(features=self.features, settings=self.settings, boosters=self.boosters)

    def prepare(self) -> None:
        """Parse now the trees that new detections will need."""
        for output in ROLES[self.kind]:
            self._explainer(output, ALL)

    def folds(self, rows: pd.DataFrame) -> np.ndarray:
        return stored_folds(rows.block_id, rows.acquired_at, self.settings)

    def basis(self, rows: pd.DataFrame) -> np.ndarray:
        return stored_basis(rows.block_id, rows.acquired_at, self.settings)

    def margins(self, output: str, seen: np.ndarray, folds: np.ndarray) -> np.ndarray:
        margins = np.empty(len(seen))
        for fold in np.unique(folds):
            margins[folds == fold] = self._booster(output, fold).predict(seen[folds == fold], raw_score=True)
        return margins

    def scores(self, rows: pd.DataFrame, margins: dict[str, np.ndarray], folds: np.ndarray) -> pd.DataFrame:
        """Probability and priority, exactly as they are validated and as they are shown."""
        slope, intercept = self.settings["calibration"]
        probability = priority = expit(slope * margins["probability"] + intercept)
        if rules := RULES.get(self.kind):
            priority = rules.priority(rows, probability, self._urgency(rows, margins["priority"]))
            # What it learnt about other places or months must not count against these: take the higher opinion.
            strange = self._unfamiliar(rows)
            again = (strange.ecoregion | strange.season).to_numpy()
            seen = inputs.matrix(rows[again], self.features).copy()
            seen[np.ix_(strange.ecoregion[again], np.isin(self.features, inputs.COVARIATES))] = np.nan
            seen[np.ix_(strange.season[again], np.isin(self.features, inputs.SEASON))] = np.nan
            other_opinion = self._urgency(rows[again], self.margins("priority", seen, folds[again]))
            priority[again] = np.maximum(priority[again], other_opinion)
            left = np.where(rules.artefacts(rows).isin(artefacts.REASONS), artefacts.DAMPING, 1)
            probability, priority = left * probability, left * priority
        return pd.DataFrame({"probability": probability, "priority": priority}, rows.index, dtype="float32")

    def score(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Probability, priority and basis, for rows of model inputs."""
        seen, folds = inputs.matrix(rows, self.features), self.folds(rows)
        margins = {output: self.margins(output, seen, folds) for output in ROLES[self.kind]}
        return self.scores(rows, margins, folds).assign(basis=self.basis(rows))

    def predict(self, rows: pd.DataFrame, cutoffs: triage.Cutoffs) -> pd.DataFrame:
        """Scores, tier, reasons, likely source and what is unfamiliar, for rows of model inputs.

        The tier of a row that `is_rationed` is review only if the alarm budget allows.
        """
        result = self.score(rows)
        is_likely, rules = result.probability >= cutoffs.review, RULES.get(self.kind, triage.VIIRS)
        result = result.join(self._put_forward(rows, result, cutoffs)).assign(
            likely_source=rules.likely_source(rows, is_likely),
            reasons=self._reasons(rows, is_likely.to_numpy()),
            unfamiliar=reasons.listed(self._unfamiliar(rows)),
        )
        if self.kind in RULES:
            named = rules.artefacts(rows)
            result["likely_source"] = named.fillna(result.likely_source)
            result["reasons"] = named.map(artefacts.REASONS).astype("str").fillna(result.reasons)
        return result

    def _put_forward(self, rows: pd.DataFrame, scores: pd.DataFrame, cutoffs: triage.Cutoffs) -> pd.DataFrame:
        raised = is_rationed = pd.Series(False, rows.index)
        if rules := RULES.get(self.kind):
            raised = (scores.priority > self.settings["review_priority"]) | rules.is_alarming(rows)
            raised &= ~rules.artefacts(rows).isin(artefacts.REASONS)
            is_rationed = raised & (scores.probability < cutoffs.review) & ~rules.is_outbreak(rows)
        return pd.DataFrame({"tier": triage.tiers(scores.probability, raised, cutoffs), "is_rationed": is_rationed})

    def is_listed(self, rows: pd.DataFrame, scores: pd.DataFrame, cutoffs: triage.Cutoffs) -> np.ndarray:
        """Whether each row's tier would be above low, if these rows alone shared the alarm budget."""
        proposed = self._put_forward(rows, scores, cutoffs)
        listed = (proposed.tier != "low").to_numpy(copy=True)
        if self.kind in RULES:
            bids = rows[["acquired_at", "x_m", "y_m"]].join([scores, proposed])[listed]
            listed[listed] = budget.is_affordable(bids, self.settings["alarm_budget"], cutoffs.review)
        return listed

    def _urgency(self, rows: pd.DataFrame, margins: np.ndarray) -> np.ndarray:
        scale = self.settings.get("goes_scale")
        return expit(goes.on_scale(scale, rows.is_seen_by_goes, margins) if scale else margins)

    def _unfamiliar(self, rows: pd.DataFrame) -> pd.DataFrame:
        familiar = self.settings["familiar"]
        return pd.DataFrame(
            {
                name: values.notna() & ~values.isin(familiar[name]) & bool(familiar[name])
                for name, values in _traits(rows).items()
            }
        )

    def _reasons(self, rows: pd.DataFrame, is_likely: np.ndarray) -> pd.Series:
        """A likely wildfire is explained by its probability, anything else by its place in the ranking."""
        seen, folds, themes = inputs.matrix(rows, self.features), self.folds(rows), reasons.themes_of(self.features)
        contributions = np.zeros((len(rows), len(set(themes))), "float32")
        outputs = np.where(is_likely, "probability", list(ROLES[self.kind])[-1])
        for (output, fold), some in rows.groupby([outputs, folds]).indices.items():
            contributions[some] = self._explainer(output, fold).contributions(seen[some])
        return reasons.in_words(rows, contributions, sorted(set(themes)))


def _traits(rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {"ecoregion": rows.ecoregion, "sensor": rows.satellite, "season": rows.acquired_at.dt.month}


def train(
    rows: pd.DataFrame,
    kind: str,
    rasters: dict[str, str],
    alarm_budget: float = 5,
    seed: int = 42,
    on_fit: Callable[[int, int], None] = lambda *_: None,
    features: list[str] | None = None,
    most_folds: int = FOLDS,
) -> tuple[Classifier, pd.DataFrame]:
    """Fit on labelled rows. Also returns each row's fold and out-of-fold scores.

    Rows that are not `is_validated` teach the trees, and take no part in the calibration or the review threshold.
    The alarm budget is in false alarms a day per million square miles.
    """
    y, validated = rows.is_wildfire.to_numpy(bool), rows.is_validated.to_numpy(bool)
    folds = _folds_of(rows, validated, most_folds, seed)
    model = Classifier(kind, inputs.usable(rows, features or inputs.FEATURES[kind]))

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
    weight = goes.share_of_place(rows)[validated] if kind == "goes" else None
    model.settings = {
        "trained_until": rows.acquired_at.max().isoformat(),
        "fold_of_block": pd.Series(folds).groupby(rows.block_id.to_numpy()).first().to_dict(),
        "learnt": periods_by_block(rows.block_id, rows.acquired_at),
        "calibration": platt(margins["probability"][validated], y[validated], weight),
        "rasters": rasters,
        "weather": inputs.weather_learnt(rows) if "temperature_c" in model.features else None,
        "familiar": {name: sorted(count.index[count >= FAMILIAR_ROWS].tolist()) for name, count in counts.items()},
    }
    if kind == "context":
        known = rows.loc[validated, [*Alerts.COLUMNS, "is_seen_by_goes"]]
        model.settings["goes_scale"] = goes.fit_scale(known, margins["priority"][validated])
    scores = model.scores(rows, margins, folds)
    if kind in RULES:
        alerts = Alerts(rows.loc[validated, Alerts.COLUMNS])
        per_day = alarm_budget * alerts.million_square_miles()
        threshold = alerts.threshold(scores.priority.to_numpy()[validated], per_day)
        # A budget too large to spend must not send everything to review.
        review_priority = max(threshold, triage.LOWEST_REVIEW_PRIORITY)
        model.settings |= {"review_priority": review_priority, "alarms_per_day": per_day, "alarm_budget": alarm_budget}
    return model, scores.assign(fold=folds)


def _folds_of(all_rows: pd.DataFrame, validated: np.ndarray, most: int, seed: int) -> np.ndarray:
    """The validated rows' blocks are dealt so that each fold has both classes. Any other block joins the first fold."""
    rows = all_rows.loc[validated, ["is_wildfire", "fire_id", "block_id"]]
    y = rows.is_wildfire.to_numpy(bool)
    fires, others = rows.fire_id.nunique(), int((~y).sum())
    if fires < FEWEST_FIRES or min(y.sum(), others) < FEWEST_ROWS:
        raise UnsplittableError(
            f"there are {y.sum():,} wildfire detections of {fires:,} fires and {others:,} others, "
            f"and it takes {FEWEST_ROWS} of each and {FEWEST_FIRES} fires"
        )
    with_fires, with_others = rows.block_id[y].nunique(), rows.block_id[~y].nunique()
    if (count := min(most, with_fires, with_others)) < 2:
        raise UnsplittableError(
            f"wildfires lie in {with_fires} blocks and other detections in {with_others}; each needs 2"
        )
    return all_rows.block_id.map(block_folds(rows.block_id, y, count, seed)).fillna(0).to_numpy(int)


def platt(margins: np.ndarray, y: np.ndarray, weight: np.ndarray | None = None) -> list[float]:
    """Platt's slope and intercept. Two numbers cannot memorise the few huge fires, as an isotonic curve would."""
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression().fit(margins[:, None], y, weight)
    return [float(fitted.coef_[0, 0]), float(fitted.intercept_[0])]
