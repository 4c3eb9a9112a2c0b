"""A researcher's own estimator and columns, under the study's splits and measures. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from firesift.models import inputs
from firesift.pipeline.database.connection import connect
from firesift.pipeline.database.settings import read_cutoffs
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.studies.detection.data import Scope, read_study_rows
from firesift.pipeline.studies.detection.fits import Bench, Fit, Result
from firesift.pipeline.studies.detection.measures import Outcome
from firesift.pipeline.studies.detection.plan import MODELS, REGIMES, WITH_COORDINATES, Split, Trial
from firesift.pipeline.studies.detection.runner import Skipped, measure, require_both_classes

OWN = "yours"
ANY_REGIME = [*REGIMES, "leave_year_out", "leave_ecoregion_out"]
# No label or fire record is among them.
OFFERED = list(dict.fromkeys([*inputs.FEATURES["context"], *inputs.FEATURES["paper"], *WITH_COORDINATES]))
COLUMNS = ["experiment", "model", "regime", "sampling", "setting", "metric", "value", "ci_low", "ci_high", "n"]


class OwnBench(Bench):
    def __init__(self, rows: pd.DataFrame, seed: int, estimator: Any, given: pd.DataFrame) -> None:
        """`given` is what the estimator reads of each of the rows."""
        super().__init__(rows, seed)
        self.estimator, self.given = estimator, given

    def fits(self, trial: Trial) -> list[Fit]:
        if trial.model != OWN:
            return super().fits(trial)
        return [Fit(OWN, (), trial.split, number, False) for number in range(len(self.folds(trial.split)))]

    def run(self, fit: Fit) -> Result:
        """Like the paper's classifiers, it learns from a balanced sample of the fold."""
        if fit.learner != OWN:
            return super().run(fit)
        rows, fold = self.labelled(fit.split), self.folds(fit.split)[fit.fold]
        train, test = (self.given.iloc[rows.place.iloc[part]] for part in (fold.balanced_train, fold.test))
        estimator = clone(self.estimator, safe=False)
        if self.given.isna().any(axis=None) and not _takes_missing(estimator):
            estimator = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), estimator)
            estimator[0].set_output(transform="pandas")
        estimator.fit(train, rows.is_wildfire.iloc[fold.balanced_train].to_numpy(int))
        if hasattr(estimator, "predict_proba"):
            return {"scores": estimator.predict_proba(test)[:, 1]}
        if hasattr(estimator, "decision_function"):
            return {"scores": expit(estimator.decision_function(test))}
        return {"scores": np.clip(estimator.predict(test), 0, 1)}


def _takes_missing(estimator: Any) -> bool:
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    if any(type(step).__module__.startswith("sklearn.impute") for step in steps):
        return True
    return all(hasattr(step, "__sklearn_tags__") and get_tags(step).input_tags.allow_nan for step in steps)


def study(
    url: str,
    estimator: Any,
    features: Sequence[str] | None,
    extra: pd.DataFrame | None,
    scope: Scope,
    regimes: Sequence[str],
    against: str | None,
    gap_km: float,
    seed: int,
    resamples: int,
    progress: Progress = silent,
) -> pd.DataFrame:
    _require("feature", features or [], OFFERED)
    _require("regime", regimes, ANY_REGIME)
    _require("model", [against] if against else [], list(MODELS))
    trials = []
    for regime in regimes:
        own = Trial(OWN, Split(regime, gap_m=1000 * gap_km * (regime == "spatial_block")), ("scores", "natural"))
        models = [own, replace(own, model=against)] if against else [own]
        trials += [("regimes", trial) for trial in models]
        trials += [("alerts", replace(trial, measures=("alerts",))) for trial in models if regime == "spatial_block"]
        trials += [("paired_tests", replace(own, measures=("paired",), rival=against))] if against else []
        trials += [("leakage_audit", Trial("", own.split, ("audit",)))]
    with connect(url) as connection:
        rows = read_study_rows(connection, scope, [Split("random"), *(trial.split for _, trial in trials)])
        cutoffs = read_cutoffs(connection)
    names = inputs.usable(rows, inputs.FEATURES["context"]) if features is None else list(features)
    given = pd.DataFrame(inputs.matrix(rows, names), rows.index, names)
    bench = OwnBench(rows, seed, estimator, given if extra is None else given.join(_aligned(extra, rows, names)))
    require_both_classes(bench)
    skipped: Skipped = {}
    result_of = cache(bench.run)
    tables = measure(trials, lambda trial: Outcome(trial, bench, result_of, resamples, cutoffs), skipped, progress)
    if skipped:
        raise FiresiftError(f"{next(iter(skipped.values()))[0]}. Leave it out, or load more data.")
    return pd.DataFrame(tables["metrics"]).reindex(columns=COLUMNS)


def _require(what: str, asked: Sequence[str], known: list[str]) -> None:
    if unknown := [name for name in asked if name not in known]:
        raise FiresiftError(f"There is no {what} {unknown[0]}. Choose from: {', '.join(known)}.")


def _aligned(extra: pd.DataFrame, rows: pd.DataFrame, taken: list[str]) -> pd.DataFrame:
    """A detection that it does not list gets missing values."""
    if "detection_id" in extra:
        extra = extra.set_index("detection_id")
    if extra.index.name != "detection_id" or not extra.index.is_unique or not rows.detection_id.isin(extra.index).any():
        raise FiresiftError("extra needs a column or an index detection_id, with each detection at most once.")
    for name, column in extra.items():
        if name in taken or not pd.api.types.is_numeric_dtype(column):
            raise FiresiftError(f"extra's column {name} must be numeric, and have a name that no other feature has.")
    return extra.astype(float).reindex(rows.detection_id).set_axis(rows.index).rename(columns=str)
