"""Every experiment, as rows of data."""

from dataclasses import dataclass, replace
from itertools import accumulate

from firesift.models import inputs
from firesift.models.baselines.learners import RULES
from firesift.models.inputs import COORDINATE_FREE, PAPER_GROUPS

WITH_COORDINATES = COORDINATE_FREE + PAPER_GROUPS["geographic"]
DENSITY = PAPER_GROUPS["cluster"]
OTHER_WINDOWS = [(3, 12), (12, 48)]
REGIMES = ["random", "event_aware", "spatial_block", "temporal"]

# A model is a learner and its features.
MODELS: dict[str, tuple[str, list[str]]] = {
    **{name: (name, rule.needs) for name, rule in RULES.items()},
    **{name: (name, WITH_COORDINATES) for name in ("logistic_regression", "random_forest", "xgboost", "mlp")},
    "lightgbm_coordinates": ("lightgbm", WITH_COORDINATES),
    "lightgbm": ("lightgbm", COORDINATE_FREE),
    "gcc_coordinates": ("lightgbm", WITH_COORDINATES + DENSITY),
    "gcc": ("lightgbm", COORDINATE_FREE + DENSITY),
    "gcc_coordinates_leaky": ("lightgbm", [*WITH_COORDINATES, "whole_year_density"]),
    "gcc_leaky": ("lightgbm", [*COORDINATE_FREE, "whole_year_density"]),
    "context": ("context", inputs.FEATURES["context"]),
    "context_priority": ("priority", inputs.FEATURES["context"]),
}
BOOSTED = ["lightgbm_coordinates", "lightgbm", "gcc_coordinates", "gcc"]
COMPARED = [*RULES, "logistic_regression", "random_forest", "xgboost", "lightgbm_coordinates", "mlp", "gcc_coordinates"]
HEADLINE = ["lightgbm_coordinates", "gcc", "context"]


@dataclass(frozen=True)
class Split:
    regime: str
    folds: int = 5
    """One fold is the paper's single 80/20 split."""
    block_deg: float = 5
    assignment: int = 0
    buffer_m: int = 1000
    gap_m: float = 0


@dataclass(frozen=True)
class Trial:
    """One model under one split, and the measures to take of it."""

    model: str
    split: Split
    measures: tuple[str, ...] = ("scores",)
    setting: str = ""
    features: tuple[str, ...] = ()
    """Instead of the model's own."""
    rival: str = ""


EVENT = Split("event_aware", folds=1)
BLOCK = Split("spatial_block", folds=1)
FULL = ("scores", "folds", "natural")
ABLATION = ["satellite", "engineered", "temporal", "geographic"]

EXPERIMENTS: dict[str, list[Trial]] = {
    "composition": [Trial("", EVENT, ("composition",))],
    "models": [
        Trial(model, EVENT, ("scores", "natural") if model in RULES else ("scores", "natural", "curves"))
        for model in [*COMPARED, "gcc", "context"]
    ],
    "paired_tests": [
        Trial(model, split, ("paired",), rival=rival)
        for model, rival, split in [
            ("random_forest", "lightgbm_coordinates", EVENT),
            ("random_forest", "xgboost", EVENT),
            ("lightgbm_coordinates", "gcc_coordinates", EVENT),
            ("lightgbm", "lightgbm_coordinates", Split("spatial_block")),
            ("gcc", "lightgbm_coordinates", Split("spatial_block")),
            ("gcc", "lightgbm", Split("spatial_block")),
            ("context", "gcc", Split("spatial_block")),
        ]
    ],
    "single_splits": [Trial(model, Split(regime, 1), ("scores", "natural")) for regime in REGIMES for model in BOOSTED],
    "regimes": [Trial(model, Split(regime), FULL) for regime in REGIMES for model in [*BOOSTED, "context"]],
    "leakage_audit": [
        Trial("", Split(regime, folds), ("audit",), "five folds" if folds > 1 else "single split")
        for regime in [*REGIMES, "leave_year_out", "leave_ecoregion_out"]
        for folds in ((5, 1) if regime in REGIMES else (5,))
    ],
    "block_size": [
        Trial(model, replace(BLOCK, block_deg=size), ("scores", "assignments"), f"{size:g} degrees")
        for size in (2.5, 5, 10)
        for model in ("lightgbm_coordinates", "lightgbm")
    ],
    "windows": [
        Trial(
            "gcc", split, setting=f"{short} h, {long} h", features=(*COORDINATE_FREE, f"dens_{short}h", f"dens_{long}h")
        )
        for split in (EVENT, BLOCK)
        for short, long in sorted([*OTHER_WINDOWS, (6, 24)])
    ],
    "confusion": [Trial("lightgbm_coordinates", EVENT, ("confusion",))],
    "thresholds": [Trial("lightgbm_coordinates", EVENT, ("thresholds",))],
    "tiers": [Trial("lightgbm_coordinates", EVENT, ("tiers",))],
    "ablation": [
        Trial("lightgbm", EVENT, setting=f"+ {group}", features=tuple(features))
        for group, features in zip(ABLATION, accumulate(PAPER_GROUPS[group] for group in ABLATION), strict=True)
    ],
    "importance": [Trial("lightgbm_coordinates", EVENT, ("importance",))],
    "label_buffer": [
        Trial(model, replace(EVENT, buffer_m=buffer_m), measures, f"{buffer_m / 1000:g} km")
        for buffer_m in (500, 1000, 2000, 5000)
        for model, measures in (("lightgbm_coordinates", ("scores",)), ("gcc", ("scores", "prevalence")))
    ],
    "errors": [Trial("lightgbm_coordinates", EVENT, ("by_confidence", "by_time_of_day"))],
    "worst_errors": [Trial("lightgbm_coordinates", EVENT, ("worst",))],
    "leak": [
        Trial(model, split)
        for split in (EVENT, BLOCK)
        for model in ("gcc_coordinates", "gcc_coordinates_leaky", "gcc", "gcc_leaky")
    ],
    "errors_by_ecoregion": [Trial(model, Split("spatial_block"), ("by_ecoregion",)) for model in ("gcc", "context")],
    "errors_by_land_cover": [Trial(model, Split("spatial_block"), ("by_land_cover",)) for model in ("gcc", "context")],
    "leave_year_out": [Trial(model, Split("leave_year_out"), FULL) for model in HEADLINE],
    "leave_ecoregion_out": [Trial(model, Split("leave_ecoregion_out"), FULL) for model in HEADLINE],
    "alerts": [
        Trial(model, Split("spatial_block"), ("alerts",))
        for model in ("not_static_source", "frp_over_10", "gcc", "context_priority")
    ],
}
