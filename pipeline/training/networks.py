"""Fit the forecast as trees and as a network with each loss, and activate whichever validates best."""

from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from firesift.models.evaluation import severity
from firesift.models.forecast import trees as forecast
from firesift.models.networks import splits
from firesift.models.networks.images import InMemory
from firesift.models.networks.recipe import LOSSES, Recipe
from firesift.models.splits import UnsplittableError, event_groups
from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.database.costs import read_matrix
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import chips, samples
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.training import forecasts, runs, tensorflow, workers
from firesift.pipeline.training.bench import Bench, results
from firesift.pipeline.training.forecasts import Candidate

HELD_OUT_FOLD = 0
MOST_CHIPS, MOST_JUDGED = 15_000, 30_000


@dataclass(frozen=True)
class Choice:
    winner: str
    days: int
    log_losses: dict[str, float]
    """On days that played no part in fitting, calibrating or choosing."""


def train_and_choose(
    url: str,
    base: Recipe,
    before: datetime | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Choice:
    """None learns from one fold's blocks. Half of that fold calibrates them and picks one, and the other half tests."""
    tensorflow.require()
    with connect(url) as connection:
        started_at = scalar(connection, "SELECT now()")
        with features.up_to_date(connection, "context"):
            rows, rasters = samples.with_targets(connection, before), features.raster_schemes(connection)
            try:
                shown = _parts(rows, base.seed)
                held_out = shown[shown.part == "test"]
                is_tested = _tested_half(held_out, base.seed)
            except UnsplittableError as error:
                raise FiresiftError(f"Too little to learn the forecast from: {error}. Load more.") from error
            stack, fires = chips.chips(connection, shown, rasters), samples.fire_sightings(connection)
        actual = held_out.severity.to_numpy(int)

        def calibrated(kind: str, raw: np.ndarray, settings: dict[str, Any], **stored: Any) -> Candidate:
            lines = forecast.calibration(raw[~is_tested], actual[~is_tested], forecast.worth(held_out)[~is_tested])
            return Candidate(kind, settings | {"calibration": lines}, forecast.calibrated(raw, lines), **stored)

        trees = forecasts.fit_trees(connection, rows, rasters, base.seed)
        raw = forecast.Forecast(trees.boosters or {}, trees.settings).raw_chances(held_out)
        candidates = [calibrated(trees.kind, raw, trees.settings, boosters=trees.boosters)]

        learnt = (shown.severity.to_numpy(int), shown.part.to_numpy(str), read_matrix(connection)[1])
        bench = Bench(InMemory(stack), *learnt, workers.digest(stack.tobytes()), keeps_weights=True)
        pool = workers.Workers(connection, bench, scheduler, progress, tensorflow.libraries())
        recipes = [replace(base, learner=loss) for loss in LOSSES]
        for recipe, result in zip(recipes, results(pool, recipes), strict=True):
            settings = trees.settings | asdict(recipe) | {"held_out": HELD_OUT_FOLD, "weather": None}
            candidates.append(calibrated(recipe.learner, result["test"], settings, weights=result["weights"].tobytes()))

        def log_losses(half: np.ndarray) -> dict[str, float]:
            return {
                each.kind: severity.calibration(actual[half], each.chances[half])["log_loss"] for each in candidates
            }

        winner = min(choosing := log_losses(~is_tested), key=choosing.__getitem__)
        tested = {each.kind: each.chances[is_tested] for each in candidates}
        scorecard = forecasts.validation(connection, held_out[is_tested], fires, tested, base.seed)
        with connection.transaction():
            settings = asdict(base) | {"before": before and before.isoformat(), "chosen_by": choosing}
            libraries = workers.versions(*tensorflow.libraries())
            run_id = runs.start_run(connection, "severity train", rows.day, base.seed, settings, libraries, started_at)
            scorecard.store(connection, run_id)
            for each in candidates:
                each.store(connection, run_id, each.kind == winner)
    return Choice(winner, int(is_tested.sum()), log_losses(is_tested))


def _tested_half(rows: pd.DataFrame, seed: int) -> np.ndarray:
    """Whole fires, and for other heat whole places, so that no scar's days lie in both halves."""
    return splits.held_out(pd.Series(event_groups(rows)), 0.5, seed).to_numpy()


def _parts(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The judged fold at its natural mix, and a thinned rest."""
    random = np.random.default_rng(seed)
    folds = rows.block_id.map(forecast.folds_by_block(rows, seed))
    judged = rows[folds == HELD_OUT_FOLD]
    rest = forecast.thinned(forecast.outside(rows, folds == HELD_OUT_FOLD), MOST_CHIPS, random)
    groups = rest.fire_id.fillna(rest.cluster_day_id.astype("str")).reset_index(drop=True)
    rest["part"] = np.where(splits.held_out(groups, splits.HELD_OUT, seed), "validation", "train")
    return pd.concat([rest, judged.sample(min(len(judged), MOST_JUDGED), random_state=seed).assign(part="test")])
