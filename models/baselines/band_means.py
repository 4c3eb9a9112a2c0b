"""The paper's four learners that see only each band's mean."""

import numpy as np

from firesift.models.forecast.policies import CLASSES

BASELINES = ["dummy", "logistic_regression", "random_forest", "xgboost"]


def rate(name: str, means: np.ndarray, actual: np.ndarray, train: np.ndarray, seed: int) -> np.ndarray:
    """Every sample's probabilities, from a fit on the training positions."""
    from sklearn.dummy import DummyClassifier
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    estimators = {
        "dummy": DummyClassifier(strategy="stratified", random_state=seed),
        "logistic_regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        "random_forest": RandomForestClassifier(random_state=seed),
    }
    if name == "xgboost":
        from xgboost import XGBClassifier

        estimators[name] = XGBClassifier(random_state=seed)
    present, codes = np.unique(actual[train], return_inverse=True)
    chances = np.zeros((len(means), len(CLASSES)))
    chances[:, present] = estimators[name].fit(means[train], codes).predict_proba(means)
    return chances
