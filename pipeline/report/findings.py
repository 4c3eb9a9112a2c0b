"""The few things that the numbers say, in plain words."""

from functools import partial

import pandas as pd

from firesift.pipeline.training.severity_measures import HYBRIDS_CALLS, OWN

MOST_ON_DETECTION = 4


def findings(metrics: pd.DataFrame) -> list[str]:
    pooled = metrics[metrics.fold.isna()]
    return [*_of_the_study(pooled), *_of_the_active_model(pooled)][:MOST_ON_DETECTION] + _of_severity(pooled)


def _value(pooled: pd.DataFrame, experiment: str, metric: str, **where: str) -> float | None:
    rows = pooled[(pooled.experiment == experiment) & (pooled.metric == metric)]
    for column, wanted in where.items():
        rows = rows[rows[column] == wanted]
    return None if rows.empty else float(rows.value.iloc[0])


def _of_the_study(pooled: pd.DataFrame) -> list[str]:
    value = partial(_value, pooled)

    def f1(model: str, regime: str = "spatial_block") -> float | None:
        return value("regimes", "f1", model=model, regime=regime, sampling="balanced")

    found = []
    random, located, free, gcc, context = (
        f1("lightgbm_coordinates", "random"), f1("lightgbm_coordinates"), f1("lightgbm"), f1("gcc"), f1("context")
    )  # fmt: skip
    if random is not None and located is not None:
        verdict = "flatters the model" if random - located > 0.02 else "does not flatter the model here"
        found.append(
            f"A random split {verdict}: LightGBM with coordinates scores F1 {random:.2f} on it, "
            f"and {located:.2f} in places that it has not seen."
        )
    if located is not None and free is not None and gcc is not None:
        p_value = value("paired_tests", "p_value", model="lightgbm", setting="against lightgbm_coordinates")
        doubt = " With this few blocks, the first step could be chance." if p_value and p_value > 0.05 else ""
        found.append(
            f"In unseen places, dropping the coordinates {_change(located, free)}, "
            f"and adding causal density {_change(free, gcc)}.{doubt}"
        )
    if gcc is not None and context is not None:
        found.append(f"Replacing the paper's recommended features with firesift's context {_change(gcc, context)}.")

    theirs, ours = (
        value("alerts", "first_pass_recall_at_2", model=model, setting="all fires")
        for model in ("gcc", "context_priority")
    )
    if theirs is not None and ours is not None:
        found.append(
            f"At two false alarms a day, the paper's model flags {theirs:.0%} of wildfires on the first pass that sees "
            f"them, and firesift's priority {ours:.0%}."
        )
    return found


def _of_the_active_model(pooled: pd.DataFrame) -> list[str]:
    value = partial(_value, pooled)
    if (f1 := value("validation", "f1", sampling="natural")) is None:
        return []
    early = value("validation", "first_pass_recall_at_2", setting="all fires")
    caught = value("validation_tiers", "first_pass_recall", setting="all fires")
    return [
        f"In places that it has not seen, the active model scores F1 {f1:.2f} over all labelled detections.",
        f"At two false alarms a day, it flags {early:.0%} of wildfires on the first pass that sees them.",
        f"Its high and review tiers hold {caught:.0%} of first passes, "
        f"for {value('validation_tiers', 'false_alarms_per_day'):.1f} false alarms a day.",
    ]


def _of_severity(pooled: pd.DataFrame) -> list[str]:
    value = partial(_value, pooled)
    found = []
    forecasts = pooled[(pooled.experiment == "forecast") & (pooled.setting == "all clusters")]
    if len(forecasts):
        model = forecasts[forecasts.metric == "log_loss"].sort_values("value").model.iloc[0]
        saving = value("forecast", "saving_over_same_as_today", model=model, setting="tight")
        skill = value("forecast", "skill", model=model)
        found.append(
            (
                ""
                if skill is None
                else f"The forecast of the next 24 hours has a skill of {skill:.2f} over today's size. "
            )
            + f"With a tight budget of responses, going by the forecast {_saves(saving)} going by today's size."
        )
    for source in ("scenes", "chips"):
        own, equal = (value(f"severity_{source}", "saving", setting=each) for each in (OWN, HYBRIDS_CALLS))
        if own is not None:
            found.append(
                f"On {source}, the hybrid loss {_saves(own)} cross-entropy. "
                f"With the same calls in every tier, it {_saves(equal)} it."
            )
    return found


def _saves(share: float | None) -> str:
    return f"has {abs(share or 0):.0%} {'less' if share and share > 0 else 'more'} simulated cost than"


def _change(before: float, after: float) -> str:
    if abs(after - before) < 0.005:
        return f"leaves F1 at {after:.2f}"
    return f"{'raises' if after > before else 'lowers'} F1 from {before:.2f} to {after:.2f}"
