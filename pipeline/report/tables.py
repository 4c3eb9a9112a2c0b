"""The report's tables, as rows of data, and the one function that lays them out."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from firesift.pipeline.report import terms
from firesift.pipeline.report.names import dollars, spoken
from firesift.pipeline.training.severity_measures import OWN


@dataclass(frozen=True)
class Spec:
    title: str
    experiment: str
    rows: str
    metrics: str
    note: str = ""
    sampling: str | None = None
    by_fold: bool = False
    own_calls: bool | None = None
    """Only each model's own calls, or only calls within a budget."""


SCORES = "precision recall f1 pr_auc"
FIRES = "first_pass_recall_at_2 first_pass_recall_at_5 within_24h_recall_at_2 within_24h_recall_at_5"
FLAGS = "first_pass_recall within_24h_recall false_alarms_per_day"
BUDGET = "The share of wildfires flagged, when the threshold is set to allow so many false alarms a day."
UNSEEN = "Over all detections, in places that the model had not seen."
COSTS = "total_cost blind_cost same_as_today_cost always_large_cost saving_over_same_as_today"
AGREEMENT = "accuracy kappa macro_f1 brier ece catastrophic_misses overcalls"
BY_CLASS = "f1_insignificant f1_small f1_medium f1_large recall_large"
TESTS = "saving permutation_p fisher_p mann_whitney_p permutation_row_p fisher_row_p mann_whitney_row_p"
NEW_FIRES, FORECAST = "Finding new wildfires", "Size in the next 24 hours"
SKILL = "skill blow_up_precision blow_up_precision_by_size"
SIGHTINGS = "A case is a wildfire with a perimeter, on one afternoon or night, in a place that the model had not seen."


def _severity(experiment: str, unit: str) -> list[Spec]:
    return [
        Spec("Cost, when all make the same number of calls", experiment, "setting model", COSTS, unit, own_calls=False),
        Spec(
            "Cost, when each calls as it likes",
            experiment,
            "model",
            f"calls_large {COSTS}",
            "These rows cannot be compared with each other, because more Large calls always cost less.",
            own_calls=True,
        ),
        Spec("How often the call is right", experiment, "model", AGREEMENT, own_calls=True),
        Spec("The same by size class", experiment, "model", BY_CLASS, own_calls=True),
        Spec("How true the probabilities are", experiment, "setting model", "log_loss brier ece", own_calls=False),
        Spec("The hybrid loss against cross-entropy", experiment, "setting", TESTS),
        Spec("Under 2,000 other cost matrices", experiment, "setting", "win_rate saving_p5 saving_median saving_p95"),
        Spec("The search for the hybrid loss's weights", experiment, "setting", "validation_cost classes_called"),
    ]


ACTIVE: dict[str, list[Spec]] = {
    NEW_FIRES: [
        Spec("Wildfires put on the review list, by size and season", "validation_tiers", "setting", FLAGS),
        Spec("The same from GOES", "goes_validation_tiers", "setting", FLAGS),
        Spec("With fewer or more false alarms", "validation", "setting", FIRES, BUDGET),
        Spec("Detection by detection", "validation", "sampling", f"{SCORES} brier ece", terms.BLOCKS),
    ],
    FORECAST: [
        Spec("Against going by today's size", "forecast", "model", SKILL, SIGHTINGS, own_calls=True),
        *_severity("forecast", SIGHTINGS),
    ],
}
DETECTION_STUDY = {
    "Does the test leak?": [
        Spec(
            "Four ways to split the data, each done five times",
            "regimes",
            "regime model",
            SCORES,
            terms.ROWS["balanced"],
            "balanced",
        ),
        Spec("The same over all detections", "regimes", "regime model", SCORES, sampling="natural"),
        Spec(
            "The same with one 80/20 split (Tables 5 and 6)",
            "single_splits",
            "regime model",
            SCORES,
            "The paper's protocol. One split of a few large fires is largely luck.",
            "balanced",
        ),
        Spec(
            "Leakage audit",
            "leakage_audit",
            "regime setting",
            "shared_fires share_in_shared_fires share_within_2_km nearest_km_min nearest_km_median",
            "Fires on both sides of a split, and how near test rows lie to a training row. Means over folds.",
        ),
        Spec("Block size (Table 7)", "block_size", "setting model", "blocks f1 f1_mean f1_sd f1_worst"),
        Spec(
            "Counting the future (section 5.4)",
            "leak",
            "regime model",
            "f1 pr_auc",
            "The leaky models count a square's detections over the whole year. They cannot be trained for use.",
        ),
        Spec("Leave one year out", "leave_year_out", "setting model", SCORES, "", "balanced", by_fold=True),
        Spec("Leave one ecoregion out", "leave_ecoregion_out", "setting model", SCORES, "", "balanced", by_fold=True),
    ],
    "Models": [
        Spec(
            "Rules and classifiers (Table 4)",
            "models",
            "model",
            f"{SCORES} roc_auc mcc",
            "One event-aware split, balanced. Logistic regression, the forest, XGBoost and the MLP see coordinates.",
            "balanced",
        ),
        Spec("Paired tests", "paired_tests", "model setting regime", "f1_difference p_value row_p_value"),
        Spec("Calibration (section 4.9)", "models", "model", "brier ece", sampling="balanced"),
        Spec("Over all detections (section 4.10)", "models", "model", SCORES, sampling="natural"),
        Spec("Confusion matrix (Table 9)", "confusion", "model", "tp fp fn tn"),
        Spec("Thresholds (Table 10)", "thresholds", "setting", "alerts tp fp precision recall fpr"),
        Spec(
            "Tiers (Table 11)",
            "tiers",
            "setting",
            "detections wildfire_detections precision share_of_wildfire share_of_other",
        ),
    ],
    "New fires": [
        Spec("Classifiers", "alerts", "setting model", FIRES, f"{BUDGET} On held-out blocks."),
        Spec("Rules", "alerts", "setting model", FLAGS),
    ],
    "Features": [
        Spec("Adding one group of inputs at a time (Table 12)", "ablation", "setting", SCORES),
        Spec("Gain by group (Table 13)", "importance", "setting", "group_gain_share"),
        Spec("Importance (Table 13)", "importance", "setting", "gain_share permutation_f1_drop"),
        Spec("Hours over which nearby detections are counted (Table 8)", "windows", "regime setting", "f1 pr_auc"),
    ],
    "Labels": [
        Spec("What the other detections are (Table 2)", "composition", "setting", "detections share"),
        Spec(
            "How near a perimeter counts as wildfire (Table 14)",
            "label_buffer",
            "setting model",
            "f1 pr_auc positives prevalence",
        ),
    ],
    "Errors": [
        Spec("By confidence and time of day (Table 15)", "errors", "setting", "fpr fnr"),
        Spec("By ecoregion", "errors_by_ecoregion", "setting model", "fpr fnr", UNSEEN),
        Spec("By land cover", "errors_by_land_cover", "setting model", "fpr fnr", UNSEEN),
    ],
}
SEVERITY_STUDY = {
    "On scenes": _severity("severity_scenes", "A scene is a WildfireSpreadTS image of one fire and day."),
    "On chips": _severity("severity_chips", "A chip is a 16 km image of a recorded wildfire's heat and land."),
}
WHOLE = {"tp", "fp", "fn", "tn", "alerts", "detections", "wildfire_detections", "positives", "blocks", "shared_fires"}
WHOLE |= {"calls_large", "catastrophic_misses", "overcalls", "classes_called"}


def _number(metric: str, value: float) -> str:
    if pd.isna(value):
        return ""
    if metric.endswith("_cost"):
        return dollars(value)
    if metric.startswith("saving"):
        return f"{value:z.0%}"
    if metric.endswith("_p") and value < 0.001:
        return "< 0.001"
    if metric in WHOLE:
        return f"{value:,.0f}"
    return f"{value:,.1f}" if metric.startswith(("nearest", "false_alarms")) else f"{value:.3f}"


def _cell(row: Any) -> dict[str, str]:
    def span(low: float, high: float) -> str:
        return "" if not low <= row.value <= high else f"{_number(row.metric, low)} to {_number(row.metric, high)}"

    return {
        "value": _number(row.metric, row.value),
        "interval": span(row.ci_low, row.ci_high),
        "row_interval": span(row.row_ci_low, row.row_ci_high) if row.metric.startswith("f1") else "",
        "published": _number(row.metric, row.published),
    }


def lay_out(spec: Spec, metrics: pd.DataFrame) -> dict[str, Any] | None:
    """A table for the template, or None where its experiment has no results."""
    keys, names = spec.rows.split(), spec.metrics.split()
    chosen = metrics[(metrics.experiment == spec.experiment) & metrics.metric.isin(names)]
    chosen = chosen if spec.by_fold else chosen[chosen.fold.isna()]
    chosen = chosen[chosen.sampling == spec.sampling] if spec.sampling else chosen
    chosen = chosen if spec.own_calls is None else chosen[(chosen.setting == OWN) == spec.own_calls]
    if chosen.empty:
        return None
    names = [name for name in names if name in set(chosen.metric)]
    meanings = {spoken(name): terms.meaning(name) for name in names}
    meanings |= {
        spoken(key): terms.ROWS[key] for key in pd.unique(chosen[keys].to_numpy().ravel()) if key in terms.ROWS
    }
    rows = []
    for _, block in chosen.groupby(keys[0], sort=False):
        for position, (key, group) in enumerate(block.groupby(keys, sort=False)):
            cells = {row.metric: _cell(row) for row in group.itertuples()}
            heads = [spoken(part) or "All" for part in key]
            rows.append({"heads": heads, "is_first": position == 0, "cells": [cells.get(name) for name in names]})
    return {
        "title": spec.title,
        "note": spec.note,
        "keys": keys,
        "columns": list(map(spoken, names)),
        "rows": rows,
        "meanings": meanings,
    }
