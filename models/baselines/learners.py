"""The detection paper's baselines and classifiers, and firesift's own, as the study runs them."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from firesift.models import inputs
from firesift.models.detection import boosting, triage

OWN = ("context", "priority")
Scorer = Callable[[pd.DataFrame], np.ndarray]


class Rule(NamedTuple):
    needs: list[str]
    flags: Callable[[pd.DataFrame], pd.Series]


RULES = {
    "confidence_high": Rule(["confidence"], lambda rows: rows.confidence >= 2),
    "confidence_nominal": Rule(["confidence"], lambda rows: rows.confidence >= 1),
    "frp_over_10": Rule(["frp"], lambda rows: rows.frp > 10),
    "brightness_over_320": Rule(["bright_ti4"], lambda rows: rows.bright_ti4 > 320),
    # The paper names this rule without defining it.
    "confidence_and_frp": Rule(
        ["confidence", "frp"], lambda rows: (rows.confidence >= 2) | ((rows.confidence >= 1) & (rows.frp > 5))
    ),
    "not_static_source": Rule(["earlier_in_400m"], lambda rows: rows.earlier_in_400m < 5),
}


def is_available(learner: str) -> bool:
    """XGBoost is an extra."""
    return learner != "xgboost" or find_spec("xgboost") is not None


def paper_estimator(name: str, seed: int) -> Any:
    """A scikit-learn estimator with the paper's settings."""
    from lightgbm import LGBMClassifier
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if name == "xgboost":
        from xgboost import XGBClassifier

        # Training samples are balanced, so the paper's scale_pos_weight is 1.
        return XGBClassifier(n_estimators=300, max_depth=8, scale_pos_weight=1, random_state=seed)

    def scaled(estimator: Any) -> Any:
        return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), estimator)

    return {
        "logistic_regression": scaled(LogisticRegression(class_weight="balanced", max_iter=1000)),
        "random_forest": RandomForestClassifier(300, max_depth=20, random_state=seed, n_jobs=-1),
        "lightgbm": LGBMClassifier(
            **boosting.repeatable(), **boosting.PAPER, random_state=seed, importance_type="gain"
        ),
        "mlp": scaled(MLPClassifier((256, 128, 64), early_stopping=True, random_state=seed)),
    }[name]


class Fitted(NamedTuple):
    score: Scorer
    gains: np.ndarray | None = None


def fit(learner: str, rows: pd.DataFrame, sample: np.ndarray, features: list[str], seed: int) -> Fitted:
    """The paper's classifiers learn from the balanced sample of the rows; firesift's weigh all of them."""
    if learner in RULES:
        return Fitted(lambda test: RULES[learner].flags(test).to_numpy(float))
    if learner in OWN:
        roles = ["probability"] if learner == "context" else ["probability", "priority"]
        boosters = [boosting.fit(rows, np.arange(len(rows)), features, role, seed) for role in roles]

        def score(test: pd.DataFrame) -> np.ndarray:
            outputs = [np.asarray(booster.predict(inputs.matrix(test, features))) for booster in boosters]
            return outputs[0] if learner == "context" else triage.priority(test, *outputs)

        return Fitted(score)

    def seen(some: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(inputs.matrix(some, features), columns=features)

    chosen = rows.iloc[sample]
    estimator = paper_estimator(learner, seed).fit(seen(chosen), chosen.is_wildfire.to_numpy(bool))
    if learner == "random_forest":
        # Threads would add up the trees in a different order each time.
        estimator.set_params(n_jobs=1)
    gains = estimator.feature_importances_ if learner == "lightgbm" else None
    return Fitted(lambda test: estimator.predict_proba(seen(test))[:, 1], gains)
