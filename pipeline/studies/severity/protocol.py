"""The severity paper's experiments, on scenes or on chips, into the result tables."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
import shapely

from firesift.models.baselines.band_means import BASELINES
from firesift.models.baselines.learners import is_available
from firesift.models.evaluation import severity
from firesift.models.forecast import policies
from firesift.models.forecast import trees as forecast
from firesift.models.metrics import Estimate
from firesift.models.networks import splits
from firesift.models.networks.images import InMemory
from firesift.models.networks.recipe import ALPHAS, BETAS, LOSSES, Recipe
from firesift.models.splits import UnsplittableError
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.database.costs import read_matrix
from firesift.pipeline.database.frames import read_frame, write_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.features import chips, samples, scenes
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.training import runs, tensorflow, workers
from firesift.pipeline.training.bench import Bench, results
from firesift.pipeline.training.severity_measures import HYBRIDS_CALLS, OWN, Scorecard

FEWEST_CLASSES = 3
# A scene's label is its own day's, so what was last seen is the day before.
SCENES = """SELECT s.scene_id, s.fire, s.observed_on AS day, s.source, s.fingerprint, c.severity,
        coalesce(before.fire_pixels, 0) AS today, severity_of(coalesce(before.fire_pixels, 0)) AS severity_today,
        ST_AsText(s.geom) AS footprint
    FROM scenes AS s JOIN scene_classes AS c USING (scene_id)
    LEFT JOIN scenes AS before ON (before.fire, before.observed_on) = (s.fire, s.observed_on - 1)
    ORDER BY s.fire COLLATE "C", s.observed_on"""


@dataclass(frozen=True)
class Plan:
    source: str = "scenes"
    split: str = "fire"
    test_year: int | None = None
    seeds: int = 1
    architectures: Sequence[str] = ("four_block", "small")
    """The grid is searched with the first."""
    alphas: Sequence[float] = ALPHAS
    betas: Sequence[float] = BETAS
    size: tuple[int, int] = scenes.PAPER_SIZE
    costs: str | None = None
    resamples: int = 1000


@dataclass(frozen=True)
class SeverityStudied:
    run_id: int
    fitted: int
    reused: int
    savings: dict[str, Estimate]
    """The share of simulated cost that the hybrid loss saves over cross-entropy, in each setting."""


def severity_study(
    url: str, plan: Plan, base: Recipe, scheduler: str | None = None, progress: Progress = silent
) -> SeverityStudied:
    tensorflow.require()
    with connect(url) as connection:
        started_at = scalar(connection, "SELECT now()")
        matrix_name, matrix = read_matrix(connection, plan.costs)
        rows, bench = (_scenes if plan.source == "scenes" else _chips)(connection, plan, matrix, base.seed)
        pool = workers.Workers(connection, bench, scheduler, progress, tensorflow.libraries())
        test = rows[rows.part == "test"]
        scorecard = Scorecard(test, matrix, f"severity_{plan.source}", plan.split, plan.resamples, base.seed)
        recipes = _models(plan, *_grid(pool, scorecard, plan, replace(base, architecture=plan.architectures[0])))
        seeds = range(base.seed, base.seed + plan.seeds)
        fitted = results(pool, [replace(recipe, seed=seed) for recipe in recipes.values() for seed in seeds])
        stacked = np.reshape([result["test"] for result in fitted], (len(recipes), len(seeds), len(test), -1))
        chances = dict(zip(recipes, stacked, strict=True))
        if plan.source == "chips":
            starts, past = scalar(connection, "SELECT class_starts()"), rows[rows.part == "train"]
            chances["lightgbm"] = np.array([forecast.unchecked(past, starts, seed).predict(test) for seed in seeds])
        _measure(scorecard, chances)

        settings = asdict(plan) | {"costs": matrix_name, "matrix": matrix.tolist(), "hybrid": asdict(recipes["hybrid"])}
        settings["parts"] = rows.part.value_counts().to_dict()
        with connection.transaction():
            libraries = workers.versions(*tensorflow.libraries())
            run_id = runs.start_run(connection, "severity study", rows.day, base.seed, settings, libraries, started_at)
            scorecard.store(connection, run_id)
            for model, by_seed in chances.items() if plan.source == "scenes" else ():
                ratings = pd.DataFrame(by_seed[0], test.index, policies.CHANCES, "float32")
                write_frame(
                    connection, "scene_ratings", ratings.assign(scene_id=test.scene_id, run_id=run_id, model=model)
                )
    savings = {
        row["setting"]: Estimate(row["value"], row["ci_low"], row["ci_high"])
        for row in scorecard.metrics
        if row["metric"] == "saving"
    }
    return SeverityStudied(run_id, pool.fitted, pool.reused, savings)


def _split(rows: pd.DataFrame, footprints: np.ndarray, plan: Plan, seed: int) -> pd.DataFrame:
    group = splits.overlapping(rows.fire, rows.day, footprints) if plan.split == "overlap" else rows.fire
    try:
        if plan.split == "year":
            part = splits.by_year(group, rows.day, plan.test_year or rows.day.max().year, seed)
        else:
            part = splits.by_group(group, seed)
        if rows.severity[part == "train"].nunique() < 2:
            raise UnsplittableError("the training part has only one class")
    except UnsplittableError as error:
        raise FiresiftError(f"The {plan.source} cannot be split by {plan.split}: {error}. Load more.") from error
    return rows.assign(group=group, part=part).dropna(subset="part").reset_index(drop=True)


def _scenes(connection: Connection, plan: Plan, matrix: np.ndarray, seed: int) -> tuple[pd.DataFrame, Bench]:
    rows = read_frame(connection, SCENES)
    if rows.empty:
        raise FiresiftError("No scenes are loaded. Load a WildfireSpreadTS folder, or use --source chips.")
    rows = _split(rows, shapely.from_wkt(rows.footprint.to_numpy(object)), plan, seed)
    files = list(zip(rows.source, rows.fingerprint, strict=True))
    images = scenes.SceneFiles(files, np.flatnonzero(rows.part == "train"), plan.size)
    content = workers.digest(" ".join(rows.fingerprint).encode())
    return rows, Bench(images, rows.severity.to_numpy(int), rows.part.to_numpy(str), matrix, content)


def _chips(connection: Connection, plan: Plan, matrix: np.ndarray, seed: int) -> tuple[pd.DataFrame, Bench]:
    with features.up_to_date(connection, "context"):
        rows = samples.with_targets(connection, only_wildfires=True)
        if rows.empty:
            raise FiresiftError("No recorded wildfire has been seen. Load detections with their years' perimeters.")
        reach = chips.SIDE * 500
        footprints = shapely.box(rows.x_m - reach, rows.y_m - reach, rows.x_m + reach, rows.y_m + reach).to_numpy()
        rows = _split(rows.assign(fire=rows.fire_id), footprints, plan, seed)
        stack = chips.chips(connection, rows, features.raster_schemes(connection))
    content = workers.digest(stack.tobytes())
    return rows, Bench(InMemory(stack), rows.severity.to_numpy(int), rows.part.to_numpy(str), matrix, content)


def _grid(pool: workers.Workers, scorecard: Scorecard, plan: Plan, base: Recipe) -> tuple[Recipe, Recipe | None]:
    """The hybrid that costs least on the validation images, and the one that does without the entropy term.

    A model that calls fewer than three classes has collapsed, and is chosen only if all have.
    """
    grid = [replace(base, learner="hybrid", alpha=alpha, beta=beta) for alpha, beta in product(plan.alphas, plan.betas)]
    grid = list(dict.fromkeys(grid))
    actual, ranks = pool.bench.actual[pool.bench.parts == "validation"], {}
    for recipe, result in zip(grid, results(pool, grid), strict=True):
        calls = policies.likeliest(result["validation"])
        classes, cost = int(calls.any(axis=0).sum()), severity.cost_each(actual, calls, scorecard.matrix).sum()
        ranks[recipe] = (-min(classes, FEWEST_CLASSES), cost)
        for metric, value in (("validation_cost", cost), ("classes_called", classes)):
            scorecard.note("grid", f"alpha {recipe.alpha:g}, beta {recipe.beta:g}", metric, value, n=len(actual))
    ordered = sorted(grid, key=ranks.__getitem__)
    return ordered[0], next((recipe for recipe in ordered if recipe.beta == 0), None)


def _models(plan: Plan, hybrid: Recipe, without_entropy: Recipe | None) -> dict[str, Recipe]:
    plain = replace(hybrid, alpha=Recipe.alpha, beta=Recipe.beta)
    losses = {loss: replace(plain, learner=loss) for loss in LOSSES} | {"hybrid": hybrid}
    models = losses | ({"hybrid_without_entropy": without_entropy} if without_entropy else {})
    for architecture in plan.architectures[1:]:
        models |= {f"{name}_{architecture}": replace(each, architecture=architecture) for name, each in losses.items()}
    return models | {name: Recipe(name) for name in BASELINES if is_available(name)}


def _measure(scorecard: Scorecard, chances: dict[str, np.ndarray]) -> None:
    scorecard.budgets[HYBRIDS_CALLS] = policies.likeliest(chances["hybrid"]).mean(axis=(0, 1))
    for name, each in chances.items():
        scorecard.model(name, each)
    scorecard.calls("cost_bayes", OWN, policies.cost_bayes(chances["cross_entropy"], scorecard.matrix))
    scorecard.without_a_model()
    scorecard.against_rival("hybrid", chances["hybrid"], chances["cross_entropy"])
    scorecard.budget_curve("cross_entropy", chances["cross_entropy"])
    scorecard.budget_curve("hybrid", chances["hybrid"], with_policies=True)
