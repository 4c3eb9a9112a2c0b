"""Run experiments: fit what is not stored yet, measure, and write the results in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import pandas as pd
from psycopg.types.json import Jsonb

from firesift.models import inputs
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.database.settings import read_cutoffs
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.studies.detection import fits
from firesift.pipeline.studies.detection.data import Scope, read_study_rows
from firesift.pipeline.studies.detection.fits import Bench, Fit, UnsupportedError
from firesift.pipeline.studies.detection.measures import MEASURES, Outcome, trials_behind
from firesift.pipeline.studies.detection.plan import EVENT, EXPERIMENTS, WITH_COORDINATES, Trial
from firesift.pipeline.training import runs, workers

# Why experiments were skipped, and the records for each result table.
Skipped = dict[str, list[str]]
Tables = dict[str, list[runs.Record]]


@dataclass(frozen=True)
class Studied:
    run_id: int
    fitted: int
    reused: int
    skipped: Skipped


def study(
    url: str,
    scope: Scope,
    only: Sequence[str] = (),
    gap_km: float = 0,
    seed: int = 42,
    resamples: int = 1000,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Studied:
    trials = _chosen(only, gap_km)
    skipped: Skipped = {}
    with connect(url) as connection:
        started_at = scalar(connection, "SELECT now()")
        progress("Reading features and labels")
        bench = Bench(read_study_rows(connection, scope, [EVENT, *(trial.split for _, trial in trials)]), seed)
        require_both_classes(bench)
        labelled = bench.labelled(EVENT)
        supported, needed = [], []
        for experiment, trial in trials:
            with _skipping(experiment, skipped):
                needed += [fit for each in trials_behind(trial) for fit in bench.fits(each)]
                supported.append((experiment, trial))
        fingerprints = _Fingerprints(bench)
        pool = workers.Workers(connection, bench, scheduler, progress)
        result_of, cutoffs = _fit_all(pool, fingerprints, needed), read_cutoffs(connection)
        tables = measure(
            supported, lambda trial: Outcome(trial, bench, result_of, resamples, cutoffs), skipped, progress
        )
        settings = {
            "years": scope.years,
            "labels": scope.label_rule,
            "only": list(only),
            "gap_km": gap_km,
            "resamples": resamples,
            "data": fingerprints.of_data(),
            "absent_features": sorted(set(WITH_COORDINATES) - set(inputs.usable(labelled, WITH_COORDINATES))),
        }
        with connection.transaction():
            run_id = runs.start_run(
                connection, "study", labelled.acquired_at, seed, settings, workers.versions(), started_at
            )
            _store(connection, run_id, tables, skipped)
    return Studied(run_id, pool.fitted, pool.reused, skipped)


def require_both_classes(bench: Bench) -> None:
    if bench.labelled(EVENT).is_wildfire.nunique() < 2:
        raise FiresiftError(
            "The study needs VIIRS detections of wildfires and of other things, and these years lack them. "
            "Load detections with the perimeters of their years."
        )


@contextmanager
def _skipping(experiment: str, skipped: Skipped) -> Iterator[None]:
    try:
        yield
    except UnsupportedError as error:
        if str(error) not in skipped.setdefault(experiment, []):
            skipped[experiment].append(str(error))


def measure(
    trials: list[tuple[str, Trial]], outcome_of: Callable[[Trial], Outcome], skipped: Skipped, progress: Progress
) -> Tables:
    tables: Tables = defaultdict(list)
    for number, (experiment, trial) in enumerate(trials):
        progress(f"Measuring {number + 1} of {len(trials)}: {experiment}")
        names = {"model": trial.model, "regime": trial.split.regime}
        defaults = {
            "metrics": names | {"experiment": experiment, "sampling": "balanced", "setting": trial.setting},
            "curves": names,
        }
        for name in trial.measures:
            with _skipping(experiment, skipped):
                for record in MEASURES[name](outcome_of(trial)):
                    table = record.pop("table", "metrics")
                    tables[table].append(defaults.get(table, {}) | record)
    return tables


def _store(connection: Connection, run_id: int, tables: Tables, skipped: Skipped) -> None:
    connection.execute("UPDATE runs SET skipped = %s WHERE run_id = %s", [Jsonb(skipped), run_id])
    runs.finish_run(connection, run_id, tables.pop("metrics", []))
    for table, records in tables.items():
        write_frame(connection, table, pd.DataFrame(records).assign(run_id=run_id))
    connection.execute("UPDATE worst_errors SET wildfire_km = wildfire_km(detection_id) WHERE run_id = %s", [run_id])


def _chosen(only: Sequence[str], gap_km: float) -> list[tuple[str, Trial]]:
    if unknown := [name for name in only if name not in EXPERIMENTS]:
        raise FiresiftError(f"There is no experiment {unknown[0]}. Choose from: {', '.join(EXPERIMENTS)}.")

    def with_gap(trial: Trial) -> Trial:
        gap_m = 1000.0 * gap_km if trial.split.regime == "spatial_block" else 0
        return replace(trial, split=replace(trial.split, gap_m=gap_m))

    return [
        (name, with_gap(trial)) for name, trials in EXPERIMENTS.items() if name in (only or [name]) for trial in trials
    ]


def _fit_all(
    pool: workers.Workers, fingerprints: "_Fingerprints", needed: list[Fit]
) -> Callable[[Fit], workers.Result]:
    """Returns a reader of the results."""
    # A fit with importance serves as the plain one too.
    serving = {replace(fit, with_importance=False): fit for fit in sorted(needed, key=lambda fit: fit.with_importance)}
    keys = {fit: workers.digest(f"{fingerprints.of(fit)} {fit!r}".encode()) for fit in serving.values()}
    pool.fit(keys)
    return lambda fit: pool.result(keys[serving[replace(fit, with_importance=False)]])


class _Fingerprints:
    """Everything that a fit's result depends on: code, libraries, seed, and the very values that it reads."""

    def __init__(self, bench: Bench) -> None:
        self.common = repr((bench.seed, workers.versions(), workers.code_digest(fits.__file__)))
        self.columns = {
            name: workers.digest(pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes())
            for name, column in bench.rows.items()
        }

    def of_data(self) -> str:
        read = [*inputs.FEATURES["context"], *WITH_COORDINATES, "is_wildfire_1000", "fire_id_1000", "level1"]
        return workers.digest(" ".join(self.columns[name] for name in read).encode())[:16]

    def of(self, fit: Fit) -> str:
        labels = [f"is_wildfire_{fit.split.buffer_m}", f"fire_id_{fit.split.buffer_m}"]
        read = [*fit.features, *labels, "acquired_at", "latitude", "longitude", "level1"]
        return " ".join([self.common, *(self.columns[name] for name in read)])
