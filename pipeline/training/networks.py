"""Fit the forecast as trees and as a network with each loss, and activate whichever validates best."""

from dataclasses import asdict, replace
from datetime import datetime

import numpy as np
import pandas as pd

from firesift.models.evaluation import severity
from firesift.models.forecast import trees as forecast
from firesift.models.networks import splits
from firesift.models.networks.images import InMemory
from firesift.models.networks.recipe import LOSSES, Recipe
from firesift.models.splits import UnsplittableError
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


def contest(
    url: str,
    base: Recipe,
    before: datetime | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> str:
    """All are judged by log loss, after calibration, on the blocks of one fold that none of them learnt from."""
    tensorflow.require()
    with connect(url) as connection:
        started_at = scalar(connection, "SELECT now()")
        with features.up_to_date(connection, "context"):
            rows, rasters = samples.with_targets(connection, before), features.raster_schemes(connection)
            try:
                shown = _parts(rows, base.seed)
            except UnsplittableError as error:
                raise FiresiftError(f"Too little to learn tomorrow's size from: {error}. Load more.") from error
            stack = chips.chips(connection, shown, rasters)
        judged = shown[shown.part == "test"]
        actual = judged.severity.to_numpy(int)
        trees = forecasts.fit_trees(connection, rows, rasters, base.seed)
        candidates = [replace(trees, chances=trees.chances[judged.index])]

        learnt = (shown.severity.to_numpy(int), shown.part.to_numpy(str), read_matrix(connection)[1])
        bench = Bench(InMemory(stack), *learnt, workers.digest(stack.tobytes()), keeps_weights=True)
        pool = workers.Workers(connection, bench, scheduler, progress, tensorflow.libraries())
        recipes = [replace(base, learner=loss) for loss in LOSSES]
        for recipe, result in zip(recipes, results(pool, recipes), strict=True):
            lines = forecast.calibration(result["test"], actual)
            settings = trees.settings | asdict(recipe) | {"calibration": lines, "held_out": HELD_OUT_FOLD}
            chances = forecast.calibrated(result["test"], lines)
            candidates.append(Candidate(recipe.learner, settings, chances, weights=result["weights"].tobytes()))

        losses = {each.kind: severity.calibration(actual, each.chances)["log_loss"] for each in candidates}
        winner = min(losses, key=losses.__getitem__)
        judge = forecasts.validation(connection, judged, {each.kind: each.chances for each in candidates}, base.seed)
        with connection.transaction():
            settings = asdict(base) | {"before": before and before.isoformat()}
            libraries = workers.versions(*tensorflow.libraries())
            run_id = runs.start_run(connection, "severity train", rows.day, base.seed, settings, libraries, started_at)
            judge.store(connection, run_id)
            for each in candidates:
                each.store(connection, run_id, each.kind == winner)
    table = [f"  {kind}: {loss:.4f}" for kind, loss in losses.items()]
    outcome = f"{winner} is now the active forecast. Run firesift score to apply it."
    return "\n".join([f"Log loss on {len(judged):,} held-out cluster-days:", *table, outcome])


def _parts(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The judged fold at its natural mix, and a thinned rest, in which some days come again before their night."""
    random = np.random.default_rng(seed)
    folds = rows.block_id.map(forecast.block_folds(rows, seed))
    judged = rows[folds == HELD_OUT_FOLD]
    rest = forecast.thinned(forecast.outside(rows, folds == HELD_OUT_FOLD), MOST_CHIPS, random)
    rest = pd.concat([rest, forecast.before_night(rest.sample(frac=forecast.REHEARSAL_SHARE, random_state=seed))])
    groups = rest.fire_id.fillna(rest.cluster_day_id.astype("str")).reset_index(drop=True)
    rest["part"] = np.where(splits.held_out(groups, splits.HELD_OUT, seed), "validation", "train")
    return pd.concat([rest, judged.sample(min(len(judged), MOST_JUDGED), random_state=seed).assign(part="test")])
