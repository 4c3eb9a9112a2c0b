"""How the report spells what the result tables call models, regimes and metrics."""

import re

from firesift.models.forecast.policies import CLASSES

NAMES = {
    "lightgbm_coordinates": "LightGBM with coordinates",
    "lightgbm": "LightGBM",
    "gcc_coordinates": "GCC with coordinates",
    "gcc": "GCC",
    "gcc_coordinates_leaky": "GCC with coordinates, future included",
    "gcc_leaky": "GCC, future included",
    "context": "firesift context",
    "context_priority": "firesift priority",
    "paper": "The paper's model",
    "xgboost": "XGBoost",
    "first_pass_recall": "On the first pass",
    "within_24h_recall": "Within 24 hours",
    "false_alarms_per_day": "False alarms a day",
    "mlp": "MLP",
    "confidence_high": "Rule: high confidence",
    "confidence_nominal": "Rule: nominal or high confidence",
    "frp_over_10": "Rule: FRP over 10 MW",
    "brightness_over_320": "Rule: brightness over 320 K",
    "confidence_and_frp": "Rule: confidence and FRP",
    "not_static_source": "Rule: not a static source",
    "event_aware": "Event-aware",
    "f1": "F1",
    "f1_mean": "Mean F1 of five",
    "f1_sd": "Spread",
    "f1_worst": "Worst",
    "f1_difference": "F1 difference",
    "pr_auc": "PR-AUC",
    "roc_auc": "ROC-AUC",
    "mcc": "MCC",
    "ece": "ECE",
    "fpr": "False-positive rate",
    "fnr": "Miss rate",
    "tp": "True positives",
    "fp": "False positives",
    "fn": "False negatives",
    "tn": "True negatives",
    "p_value": "p, by fire or block",
    "row_p_value": "p, by detection",
    "permutation_f1_drop": "F1 lost when shuffled",
    "nearest_km_min": "Nearest, km",
    "nearest_km_median": "Median distance, km",
    "cross_entropy": "Cross-entropy",
    "cross_entropy_small": "Cross-entropy small",
    "cost_bayes": "Cost-Bayes rule",
    "always_large": "Always Large",
    "total_cost": "Simulated cost",
    "blind_cost": "Blind",
    "same_as_today_cost": "Same as today",
    "always_large_cost": "Always Large",
    "saving_over_same_as_today": "Saving over same as today",
    "blow_up_precision": "Blow-ups, average precision",
    "blow_up_precision_by_size": "Blow-ups, by size alone",
    "calls_large": "Large calls",
    "macro_f1": "Macro F1",
    **{f"f1_{name}": f"F1, {name.capitalize()}" for name in CLASSES},
    "recall_large": "Recall, Large",
    "overcalls": "Calls too grave",
    "validation_cost": "Simulated cost",
    "permutation_p": "Permutation p, by fire",
    "fisher_p": "Sign test p, by fire",
    "mann_whitney_p": "Wilcoxon p, by fire",
    "permutation_row_p": "Permutation p, by image",
    "fisher_row_p": "Fisher p, by image",
    "mann_whitney_row_p": "Mann-Whitney p, by image",
    "saving_p5": "Saving, 5th percentile",
    "saving_median": "Median",
    "saving_p95": "95th",
}


def dollars(amount: float) -> str:
    return f"${amount / 1e9:,.2f}B" if amount >= 1e9 else f"${amount / 1e6:,.1f}M"


def less_or_more(saving: float) -> str:
    return f"{abs(saving):.0%} {'less' if saving > 0 else 'more'}" if round(saving, 2) else "about the same"


def spoken(name: str) -> str:
    if found := re.fullmatch(r"(first_pass|within_24h|large_day)_recall_at_(.+)", name):
        when = {"first_pass": "First pass", "within_24h": "Within 24 h", "large_day": "Large days"}[found[1]]
        return f"{when}, at {found[2]} a day"
    if name.startswith("against "):
        return f"against {spoken(name.removeprefix('against '))}"
    return NAMES.get(name) or (name[:1].upper() + name[1:]).replace("_", " ")
