"""The unit of work: one learner fitted on one fold. It needs only the rows, so it can run anywhere."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from firesift.models import inputs, splits
from firesift.models.baselines import learners
from firesift.models.metrics import evaluate
from firesift.pipeline.studies.detection.plan import MODELS, Split, Trial
from firesift.pipeline.training.workers import Result

PERMUTATIONS = 3
LABELS = ("is_wildfire", "fire_id", "acres", "category")
CONTEXT = [name for name in inputs.FEATURES["context"] if name not in inputs.FEATURES["paper"]]


class UnsupportedError(Exception):
    """The data cannot support a trial. The message says why."""


class Fold(NamedTuple):
    """Positions among a labelling's rows."""

    train: np.ndarray
    test: np.ndarray
    balanced_train: np.ndarray
    balanced_test: np.ndarray
    name: str


@dataclass(frozen=True)
class Fit:
    learner: str
    features: tuple[str, ...]
    split: Split
    fold: int
    with_importance: bool

    def __str__(self) -> str:
        return f"{self.learner}, {self.split.regime}"


class Bench:
    """The study's rows, with their labellings and folds worked out once."""

    def __init__(self, rows: pd.DataFrame, seed: int) -> None:
        self.rows, self.seed = rows.reset_index(drop=True), seed
        self._labelled: dict[int, pd.DataFrame] = {}
        self._folds: dict[Split, list[Fold]] = {}

    def __reduce__(self) -> tuple[type, tuple]:
        return Bench, (self.rows, self.seed)

    def labelled(self, split: Split) -> pd.DataFrame:
        """Without the context features, which are most of the memory: `place` says where in the rows they are."""
        if split.buffer_m not in self._labelled:
            names = {f"{name}_{split.buffer_m}": name for name in LABELS}
            others = [
                name for name in self.rows if re.fullmatch(f"({'|'.join(LABELS)})_\\d+", name) and name not in names
            ]
            rows = self.rows.drop(columns=CONTEXT + others).rename(columns=names).dropna(subset="is_wildfire")
            rows = rows.reset_index(names="place")
            self._labelled[split.buffer_m] = rows.assign(event=splits.event_groups(rows)).astype({"is_wildfire": bool})
        return self._labelled[split.buffer_m]

    def units(self, split: Split) -> pd.Series:
        """What is resampled for an interval: blocks where blocks are held out, else fires and tiles."""
        return self.labelled(split)[f"block_{split.block_deg:g}" if split.regime == "spatial_block" else "event"]

    def folds(self, split: Split) -> list[Fold]:
        if split not in self._folds:
            rows = self.labelled(split)
            y = rows.is_wildfire.to_numpy()
            kind, groups = {
                "random": (splits.RandomFolds, None),
                "temporal": (splits.TemporalFolds, rows.acquired_at),
                "leave_year_out": (splits.LeaveOneOut, rows.acquired_at.dt.year),
                "leave_ecoregion_out": (splits.LeaveOneOut, rows.level1),
            }.get(split.regime, (splits.GroupFolds, self.units(split)))
            try:
                parts = list(kind(split.folds, split.gap_m, self.seed + split.assignment).split(rows, y, groups))
            except splits.UnsplittableError as error:
                raise UnsupportedError(f"{split.regime} cannot be split: {error}") from error
            names = groups if kind is splits.LeaveOneOut else None
            self._folds[split] = [
                Fold(
                    train.astype("int32"),
                    test.astype("int32"),
                    splits.balanced(train, y, self.seed),
                    splits.balanced(test, y, self.seed),
                    "" if names is None else str(names.iloc[test[0]]),
                )
                for train, test in parts
            ]
        return self._folds[split]

    def fits(self, trial: Trial) -> list[Fit]:
        folds = self.folds(trial.split)
        learner, own = MODELS[trial.model]
        if not learners.is_available(learner):
            raise UnsupportedError(f"{learner} is not installed; add it with pip install '.[{learner}]'")
        wanted = list(trial.features or own)
        features = [name for name in wanted if self._with(self.labelled(trial.split), [name])[name].notna().any()]
        if learner in learners.RULES and features != wanted:
            raise UnsupportedError(f"{trial.model} needs {', '.join(wanted)}, which the data lacks")
        return [
            Fit(learner, tuple(features), trial.split, number, "importance" in trial.measures)
            for number in range(len(folds))
        ]

    def run(self, fit: Fit) -> Result:
        """Scores for the fold's test rows."""
        rows, fold, features = self.labelled(fit.split), self.folds(fit.split)[fit.fold], list(fit.features)
        read = inputs.FEATURES["context"] if fit.learner in learners.OWN else features
        rows = rows[["place", "is_wildfire", "fire_id", "acquired_at", "x_m", "y_m"]]
        sample = fold.train.searchsorted(fold.balanced_train)
        fitted = learners.fit(fit.learner, self._with(rows.iloc[fold.train], read), sample, features, self.seed)
        result = {"scores": fitted.score(self._with(rows.iloc[fold.test], read)).astype("float32")}
        if fit.with_importance and fitted.gains is not None:
            drops = self._permutation_drops(fitted.score, self._with(rows.iloc[fold.balanced_test], read), features)
            result |= {"gains": fitted.gains, "drops": drops}
        return result

    def _with(self, some: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        return some.assign(**{name: self.rows[name].array.take(some.place.to_numpy()) for name in names})

    def _permutation_drops(self, score: learners.Scorer, test: pd.DataFrame, features: list[str]) -> np.ndarray:
        random = np.random.default_rng(self.seed)

        def f1(rows: pd.DataFrame) -> float:
            return evaluate(test.is_wildfire, score(rows), ["f1"])["f1"]

        def shuffled(name: str) -> pd.DataFrame:
            return test.assign(**{name: test[name].array[random.permutation(len(test))]})

        return f1(test) - np.array([np.mean([f1(shuffled(name)) for _ in range(PERMUTATIONS)]) for name in features])
