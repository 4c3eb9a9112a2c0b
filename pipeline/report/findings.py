"""The few things that each study's numbers say, in plain words."""

from functools import partial

import pandas as pd

from firesift.pipeline.report.names import less_or_more
from firesift.pipeline.training.severity_measures import HYBRIDS_CALLS, OWN


def _value(pooled: pd.DataFrame, experiment: str, metric: str, **where: str) -> float | None:
    rows = pooled[(pooled.experiment == experiment) & (pooled.metric == metric)]
    for column, wanted in where.items():
        rows = rows[rows[column] == wanted]
    return None if rows.empty else float(rows.value.iloc[0])


def of_detection(pooled: pd.DataFrame) -> list[str]:
    value = partial(_value, pooled)

    def f1(model: str, regime: str = "spatial_block") -> float | None:
        return value("regimes", "f1", model=model, regime=regime, sampling="balanced")

    found = []
    random, located, free, gcc, context = (
        f1("lightgbm_coordinates", "random"), f1("lightgbm_coordinates"), f1("lightgbm"), f1("gcc"), f1("context")
    )  # fmt: skip
    if random is not None and located is not None:
        verdict = "flatters a model" if random - located > 0.02 else "does not flatter a model here"
        found.append(
            f"Testing on detections picked at random {verdict}. One that reads latitude and longitude scores "
            f"F1 {random:.2f} that way, and {located:.2f} in places that it has not seen."
        )
    if located is not None and free is not None and gcc is not None:
        p_value = value("paired_tests", "p_value", model="lightgbm", setting="against lightgbm_coordinates")
        doubt = " With this few places, the first step could be chance." if p_value and p_value > 0.05 else ""
        found.append(
            f"In unseen places, dropping the coordinates {_change(located, free)}. "
            f"Adding counts of earlier detections nearby, as the paper recommends, {_change(free, gcc)}.{doubt}"
        )
    if gcc is not None and context is not None:
        found.append(f"Giving it firesift's inputs instead {_change(gcc, context)}.")

    theirs, ours = (
        value("alerts", "first_pass_recall_at_2", model=model, setting="all fires")
        for model in ("gcc", "context_priority")
    )
    if theirs is not None and ours is not None:
        found.append(
            f"Allowed two false alarms a day, the paper's model flags {theirs:.0%} of wildfires on their first pass, "
            f"and firesift's {ours:.0%}."
        )
    return found


def of_severity(pooled: pd.DataFrame) -> list[str]:
    found = []
    for source in ("scenes", "chips"):
        own, equal = (_value(pooled, f"severity_{source}", "saving", setting=each) for each in (OWN, HYBRIDS_CALLS))
        if own is not None and equal is not None:
            found.append(
                f"On {source}, the network that is trained with costs gives {less_or_more(own)} simulated cost, "
                "against the one trained without. "
                f"When both must call each size class equally often, it gives {less_or_more(equal)}."
            )
    return found


def _change(before: float, after: float) -> str:
    if abs(after - before) < 0.005:
        return f"leaves F1 at {after:.2f}"
    return f"{'raises' if after > before else 'lowers'} F1 from {before:.2f} to {after:.2f}"
