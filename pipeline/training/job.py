"""Fit, validate, store and activate a classifier, and the forecast that goes with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TypeVar

import pandas as pd

from firesift.models.bundle.archive import Part
from firesift.models.detection import boosting, classifier
from firesift.models.detection.lineup import Lineup, lineups
from firesift.models.evaluation import contest
from firesift.models.forecast.trees import Forecast
from firesift.models.splits import UnsplittableError
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.database.settings import read_cutoffs
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import samples
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.training import forecasts, registry, runs
from firesift.pipeline.training.rivals import Rivals, retire_forecasts
from firesift.pipeline.training.validation import validation

T = TypeVar("T")
TRAINING_SETS = {"paper": "training_set_at", "context": "training_set_at", "goes": "goes_training_set_at"}


class TooFewLabelsError(FiresiftError):
    """Nothing was trained."""


@dataclass(frozen=True)
class Learnt:
    """One sensor's classifier, and how it did on held-out blocks."""

    model: classifier.Classifier
    times: pd.Series
    fires: int
    results: list[runs.Record]
    objection: str | None
    """What its rival has over it."""

    @property
    def figures(self) -> dict[tuple[str, str], float]:
        return {
            (row["sampling"], row["metric"]): row["value"]
            for row in self.results
            if row.get("fold") is None and row.get("setting", "all fires") == "all fires"
        }


@dataclass(frozen=True)
class Trained:
    model_id: int
    viirs: Learnt
    goes: Learnt | str | None
    """Or why there is none, if there are GOES pixels."""
    objection: str | None
    """Why it was not activated."""
    forecast: forecasts.Skill | str
    """Or why there is none."""
    kept: dict[str, str]
    """The parts of another model that stay in use beside it, each with the reason."""


def train(
    url: str,
    kind: str = "context",
    before: datetime | None = None,
    alarm_budget: float = 5,
    seed: int = 42,
    force: bool = False,
    progress: Progress = silent,
) -> Trained:
    with connect(url) as connection:
        progress("Reading features")
        with features.up_to_date(connection, kind):
            rasters, cutoffs = features.raster_schemes(connection), read_cutoffs(connection)
            rivals = Rivals.of(connection, before)
            contested = {} if force or rivals.is_back_test or kind == "paper" else _contested(rivals)
            has_goes = kind == "context" and scalar(connection, "SELECT EXISTS (SELECT FROM goes_pixels)")
            rows = {
                each: training_rows(connection, each, before, contested[each].features if each in contested else [])
                for each in ([kind, "goes"] if has_goes else [kind])
            }
            if kind == "context":
                days, fires = samples.with_targets(connection, before), samples.fire_sightings(connection)

        as_known_to = partial(features.as_known_to, connection)

        def learn(each: str) -> Learnt:
            taught = rows.pop(each)
            model, scores = classifier.train(
                taught, each, rasters, alarm_budget, seed, lambda done, total: progress(f"Fitted {done} of {total}")
            )
            results, rival = validation(model, taught, scores, cutoffs, seed), contested.get(each)
            objection = contest.objection(as_known_to(rival.main.settings, taught), scores, rival) if rival else None
            return Learnt(model, taught.acquired_at, taught.fire_id.nunique(), results, objection)

        if isinstance(viirs := _or_why_not(lambda: learn(kind)), str):
            raise TooFewLabelsError(
                f"Too few labels to train on and validate by 5-degree block: {viirs}. "
                "Load more VIIRS detections with the perimeters of their years, and check the coverage table. "
                "firesift score needs no training, and firesift model recalibrate needs fewer labels."
            )
        goes, kept = None, {}
        forecast: forecasts.Validated | str = "the paper's model comes without a forecast"
        if has_goes:
            progress("Fitting the classifier for GOES")
            goes = _or_why_not(lambda: learn("goes"))
        if kind == "context":
            progress("Fitting the forecast")
            forecast = _or_why_not(lambda: forecasts.fit_and_validate(connection, days, fires, rasters, seed))
        of_goes = rivals.goes if kind == "context" else None
        if isinstance(goes, Learnt) and goes.objection:
            kept["classifier for GOES"] = f"{rivals.name} {goes.objection}"
        elif isinstance(goes, Learnt):
            of_goes = goes.model.part()
        if rivals.forecast and not force and not isinstance(forecast, str):
            rival = Forecast(rivals.forecast["boosters"], rivals.forecast["settings"])
            if lost := contest.forecast_objection(as_known_to(rival.settings, days), forecast.candidate.chances, rival):
                kept["forecast"] = f"{rivals.name} {lost}"

        settings = {"features": kind, "before": before and before.isoformat(), "alarm_budget": alarm_budget}
        with connection.transaction():
            features.hold_still(connection)
            if not rivals.is_back_test:
                registry.ensure_active(connection)
            run_id, model_id = _store(connection, viirs, goes, of_goes, seed, settings)
            objection = None if force else _objection(connection, model_id, viirs, rivals)
            if not objection:
                registry.activate(connection, "models", model_id)
                if rivals.is_back_test:
                    retire_forecasts(connection)
            if not isinstance(forecast, str):
                forecast.scorecard.store(connection, run_id)
                forecast.candidate.store(connection, run_id, activate=not objection and "forecast" not in kept)
    skill = forecast if isinstance(forecast, str) else forecast.skill()
    return Trained(model_id, viirs, goes, objection, skill, {} if objection else kept)


def _contested(rivals: Rivals) -> dict[str, Lineup]:
    """By the kind of classifier that has to beat each."""
    viirs = {"context": lineups(rivals.bundle)["VIIRS"]} if rivals.bundle and rivals.bundle.kind == "context" else {}
    return viirs | ({"goes": Lineup(classifier.Classifier("goes", **rivals.goes))} if rivals.goes else {})


def _objection(connection: Connection, model_id: int, viirs: Learnt, rivals: Rivals) -> str | None:
    if rivals.bundle and rivals.is_back_test:
        return None
    if viirs.objection:
        return f"{rivals.name} {viirs.objection}"
    return scalar(connection, "SELECT objection_to(%s)", model_id)


def training_rows(connection: Connection, kind: str, before: datetime | None, also: Sequence[str] = ()) -> pd.DataFrame:
    chosen = f"SELECT * FROM {TRAINING_SETS[kind]}(%s)"
    return features.read_inputs(connection, kind, chosen, before or "infinity", also=also)


def _or_why_not(fit: Callable[[], T]) -> T | str:
    try:
        return fit()
    except UnsplittableError as error:
        return str(error)


def _store(
    connection: Connection,
    viirs: Learnt,
    goes: Learnt | str | None,
    of_goes: Part | None,
    seed: int,
    settings: runs.Record,
) -> tuple[int, int]:
    """The ids of the run and of its model."""
    model = viirs.model
    trees = {output: boosting.SETTINGS[role] for output, role in classifier.ROLES[model.kind].items()}
    results = viirs.results
    if isinstance(goes, Learnt) and not goes.objection:
        trees |= {role: boosting.SETTINGS[role] for role in classifier.ROLES["goes"].values()}
        results = results + [row | {"experiment": f"goes_{row['experiment']}"} for row in goes.results]
    settings = settings | {"lightgbm": trees}
    run_id = runs.start_run(connection, "train", viirs.times, seed, settings, runs.library_versions())
    runs.finish_run(connection, run_id, results)
    return run_id, registry.store(connection, "models", run_id=run_id, kind=model.kind, goes=of_goes, **model.part())
