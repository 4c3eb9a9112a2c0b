"""From a trial's held-out scores to rows of the result tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from firesift.models import metrics, splits
from firesift.models.baselines.learners import RULES
from firesift.models.detection import triage
from firesift.models.evaluation.alerts import Alerts
from firesift.models.inputs import PAPER_GROUPS
from firesift.pipeline.studies.detection.fits import Bench, Fit, Result, UnsupportedError
from firesift.pipeline.studies.detection.plan import Trial
from firesift.pipeline.training import runs
from firesift.pipeline.training.runs import Record

ASSIGNMENTS = 5
CURVE_POINTS = 100
THRESHOLDS = (0.9, 0.8, 0.7, 0.5, 0.4)
CONFIDENCE = {0: "low", 1: "nominal", 2: "high"}


def trials_behind(trial: Trial) -> list[Trial]:
    """Every trial whose fits this one's measures read, itself first."""
    if not trial.model:
        return []
    others = [replace(trial, model=trial.rival)] if trial.rival else []
    if "assignments" in trial.measures:
        others += [replace(trial, split=replace(trial.split, assignment=n)) for n in range(1, ASSIGNMENTS)]
    return [trial, *others]


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    bench: Bench
    result_of: Callable[[Fit], Result]
    resamples: int
    cutoffs: triage.Cutoffs

    def tested(self, sampling: str = "balanced") -> pd.DataFrame:
        """The held-out rows of every fold, with their fold, resampling unit and score."""
        split = self.trial.split
        rows = self.bench.labelled(split).assign(unit=self.bench.units(split))
        parts = []
        for fit, fold in zip(self.bench.fits(self.trial), self.bench.folds(split), strict=True):
            scores = pd.Series(self.result_of(fit)["scores"], fold.test, float)
            if sampling == "balanced":
                scores = scores[fold.balanced_test]
                if fit.learner == "context":
                    scores = metrics.at_even_odds(scores, rows.is_wildfire.to_numpy()[fold.train].mean())
            parts.append(pd.DataFrame({"score": scores, "fold": fit.fold, "held_out": fold.name}))
        return pd.concat(parts).join(rows)

    def with_intervals(
        self, rows: pd.DataFrame, names: tuple[str, ...], threshold: float = 0.5, by_row: bool = True
    ) -> Iterator[Record]:
        """Intervals from resampling whole units, and beside them the paper's kind, from resampling detections."""
        resample = partial(
            metrics.bootstrap,
            rows.is_wildfire,
            rows.score,
            threshold=threshold,
            resamples=self.resamples,
            seed=self.bench.seed,
        )
        cheap = [name for name in names if name not in metrics.RANK_METRICS]
        narrow = resample(names=cheap) if by_row else {}
        for name, (value, low, high) in resample(groups=rows.unit, names=names).items():
            record = {"metric": name, "value": value, "ci_low": low, "ci_high": high, "n": len(rows)}
            yield record | (
                {"row_ci_low": narrow[name].low, "row_ci_high": narrow[name].high} if name in narrow else {}
            )

    @property
    def metric_names(self) -> tuple[str, ...]:
        return metrics.CUT_METRICS if self.trial.model in RULES else metrics.METRICS


def _plain(values: dict[str, float], **common: object) -> Iterator[Record]:
    return ({"metric": name, "value": value, **common} for name, value in values.items())


def scores(outcome: Outcome) -> Iterator[Record]:
    return outcome.with_intervals(outcome.tested(), outcome.metric_names)


def natural(outcome: Outcome) -> Iterator[Record]:
    for record in outcome.with_intervals(outcome.tested("natural"), outcome.metric_names, by_row=False):
        yield record | {"sampling": "natural"}


def folds(outcome: Outcome) -> Iterator[Record]:
    for sampling in ("balanced", "natural"):
        for (fold, name), rows in outcome.tested(sampling).groupby(["fold", "held_out"]):
            values = metrics.evaluate(rows.is_wildfire, rows.score, outcome.metric_names)
            yield from _plain(values, sampling=sampling, fold=fold, setting=name, n=len(rows))


def assignments(outcome: Outcome) -> Iterator[Record]:
    tests = [replace(outcome, trial=trial).tested() for trial in trials_behind(outcome.trial)]
    f1 = np.array([metrics.evaluate(rows.is_wildfire, rows.score, ["f1"])["f1"] for rows in tests])
    blocks = outcome.bench.units(outcome.trial.split).nunique()
    return _plain({"f1_mean": f1.mean(), "f1_sd": f1.std(ddof=1), "f1_worst": f1.min(), "blocks": blocks})


def paired(outcome: Outcome) -> Iterator[Record]:
    rows, theirs = (replace(outcome, trial=trial).tested() for trial in trials_behind(outcome.trial))
    test = partial(
        metrics.paired_test,
        rows.is_wildfire,
        rows.score,
        theirs.score,
        resamples=outcome.resamples,
        seed=outcome.bench.seed,
    )
    (gap, p_value), (narrow, row_p_value) = test(rows.unit), test()
    common = {"setting": f"against {outcome.trial.rival}", "n": len(rows)}
    intervals = {"ci_low": gap.low, "ci_high": gap.high, "row_ci_low": narrow.low, "row_ci_high": narrow.high}
    yield {"metric": "f1_difference", "value": gap.value, **intervals, **common}
    yield from _plain({"p_value": p_value, "row_p_value": row_p_value}, **common)


def confusion(outcome: Outcome) -> Iterator[Record]:
    rows = outcome.tested()
    return _plain(metrics.evaluate(rows.is_wildfire, rows.score, metrics.COUNTS), n=len(rows))


def thresholds(outcome: Outcome) -> Iterator[Record]:
    rows = outcome.tested()
    for threshold in THRESHOLDS:
        counts = metrics.evaluate(rows.is_wildfire, rows.score, ["tp", "fp"], threshold)
        rates = outcome.with_intervals(rows, ("precision", "recall", "fpr"), threshold)
        for record in (*_plain({"alerts": sum(counts.values()), **counts}), *rates):
            yield record | {"setting": f"p >= {threshold}"}


def tiers(outcome: Outcome) -> Iterator[Record]:
    rows = outcome.tested()
    y = rows.is_wildfire
    for tier in ("high", "review", "low"):
        inside = triage.tiers(rows.score, False, outcome.cutoffs) == tier
        values = {
            "detections": inside.sum(),
            "wildfire_detections": y[inside].sum(),
            "precision": y[inside].mean(),
            "share_of_wildfire": inside[y].mean(),
            "share_of_other": inside[~y].mean(),
        }
        yield from _plain(values, setting=tier)


def importance(outcome: Outcome) -> Iterator[Record]:
    (fit,) = outcome.bench.fits(outcome.trial)
    result = outcome.result_of(fit)
    shares = pd.Series(result["gains"] / result["gains"].sum(), fit.features)
    for (name, share), drop in zip(shares.items(), result["drops"], strict=True):
        yield from _plain({"gain_share": share, "permutation_f1_drop": drop}, setting=name)
    for group, names in PAPER_GROUPS.items():
        if shares.index.isin(names).any():
            yield {"metric": "group_gain_share", "setting": group, "value": shares.filter(names).sum()}


def _traits(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        confidence=rows.confidence.map(CONFIDENCE),
        time_of_day=rows.is_day.map({True: "day", False: "night"}),
        land_cover=rows.mapped_cover,
    )


def errors_by(trait: str, column: str, sampling: str, outcome: Outcome) -> Iterator[Record]:
    rows = _traits(outcome.tested(sampling))
    if rows[column].isna().all():
        raise UnsupportedError(f"no {trait} is loaded")
    for name, some in rows.groupby(column):
        # A rate with nobody to be wrong about is left out, not written as zero.
        rates = ("fpr",) * (not some.is_wildfire.all()) + ("fnr",) * bool(some.is_wildfire.any())
        for record in outcome.with_intervals(some, rates, by_row=sampling == "balanced"):
            yield record | {"setting": f"{trait}: {name}", "sampling": sampling}


def worst(outcome: Outcome) -> Iterator[Record]:
    """The three most confident mistakes of each kind, no two from one fire or tile."""
    rows = _traits(outcome.tested()).rename(columns={"score": "probability"})
    columns = ["detection_id", "acquired_at", "latitude", "longitude", "frp", "probability"]
    columns += ["confidence", "time_of_day", "ecoregion"]
    for error, wrong, lowest in (
        ("false positive", ~rows.is_wildfire & (rows.probability >= 0.5), False),
        ("false negative", rows.is_wildfire & (rows.probability < 0.5), True),
    ):
        ranked = rows[wrong].sort_values("probability", ascending=lowest, kind="stable").drop_duplicates("event")
        yield from (
            {"table": "worst_errors", "error": error, **row} for row in ranked[columns].head(3).to_dict("records")
        )


def curves(outcome: Outcome) -> Iterator[Record]:
    from sklearn.metrics import precision_recall_curve, roc_curve

    rows = outcome.tested()
    precision, recall, _ = precision_recall_curve(rows.is_wildfire, rows.score)
    bins = rows.groupby(metrics.probability_bin(rows.score.to_numpy()))[["score", "is_wildfire"]].mean()
    lines = {
        "roc": roc_curve(rows.is_wildfire, rows.score)[:2],
        "precision_recall": (recall[-2::-1], precision[-2::-1]),
        "reliability": (bins.score.to_numpy(), bins.is_wildfire.to_numpy()),
    }
    for curve, (x, y) in lines.items():
        for point in np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).astype(int)):
            yield {"table": "curves", "curve": curve, "x": x[point], "y": y[point]}


def alerts(outcome: Outcome) -> list[Record]:
    rows = outcome.tested("natural")
    if outcome.trial.model in RULES:
        return runs.flag_metrics(Alerts(rows), rows.score.to_numpy() > 0)
    return runs.alert_metrics(Alerts(rows), rows.score.to_numpy())


def prevalence(outcome: Outcome) -> Iterator[Record]:
    y = outcome.bench.labelled(outcome.trial.split).is_wildfire
    return _plain({"positives": y.sum(), "prevalence": y.mean()}, sampling="natural", n=len(y))


def composition(outcome: Outcome) -> Iterator[Record]:
    rows = outcome.bench.labelled(outcome.trial.split)
    counts = rows.category[~rows.is_wildfire].value_counts()
    for category in ("persistent", "isolated", "other") if counts.any() else ():
        values = {"detections": counts.get(category, 0), "share": counts.get(category, 0) / counts.sum()}
        yield from _plain(values, sampling="natural", regime="", setting=category, n=counts.sum())


def audit(outcome: Outcome) -> Iterator[Record]:
    rows = outcome.bench.labelled(outcome.trial.split)[["fire_id", "x_m", "y_m"]]
    parts = outcome.bench.folds(outcome.trial.split)
    audits = pd.DataFrame([splits.leakage(rows.iloc[fold.train], rows.iloc[fold.test]) for fold in parts])
    for number, values in audits.iterrows():
        yield from _plain(values.to_dict(), sampling="natural", fold=number)
    yield from _plain(audits.mean().to_dict() | {"nearest_km_min": audits.nearest_km_min.min()}, sampling="natural")


MEASURES: dict[str, Callable[[Outcome], Iterator[Record] | list[Record]]] = {
    measure.__name__: measure
    for measure in (
        scores, natural, folds, assignments, paired, confusion, thresholds, tiers, importance, worst, curves, alerts,
        prevalence, composition, audit,
    )
} | {
    "by_confidence": partial(errors_by, "confidence", "confidence", "balanced"),
    "by_time_of_day": partial(errors_by, "time of day", "time_of_day", "balanced"),
    "by_ecoregion": partial(errors_by, "ecoregion", "level1", "natural"),
    "by_land_cover": partial(errors_by, "land cover", "land_cover", "natural"),
}  # fmt: skip
