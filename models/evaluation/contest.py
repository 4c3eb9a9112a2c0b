"""Is a new model better than one from elsewhere? Only rows that neither learnt from can tell."""

import numpy as np
import pandas as pd

from firesift.models import metrics
from firesift.models.detection.classifier import FEWEST_FIRES
from firesift.models.detection.lineup import Lineup
from firesift.models.evaluation.alerts import Alerts
from firesift.models.evaluation.sightings import ranked_errors
from firesift.models.forecast import trees
from firesift.models.splits import IN_SAMPLE

# False alarms a day per million square miles. One budget alone would leave the result to a few fires.
BUDGETS = (1, 2, 5)
TOO_FEW = "has learnt from these places and days too, or nearly all, so the two cannot be compared"


def objection(rows: pd.DataFrame, held_out: pd.DataFrame, rival: Lineup) -> str | None:
    """What the rival has over a classifier with these held-out scores, or None if the classifier is better."""
    rows = rows[rows.is_validated.to_numpy(bool) & (rival.main.basis(rows) != IN_SAMPLE)]
    if rows.fire_id.nunique() < FEWEST_FIRES or rows.is_wildfire.all():
        return TOO_FEW
    alerts = Alerts(rows[Alerts.COLUMNS])
    ours, theirs = (_merits(alerts, scores) for scores in (held_out.loc[rows.index], rival.score(rows)))
    if sum(ours) > sum(theirs):
        return None
    return (
        f"does at least as well on {len(rows):,} pixels that neither learnt from (F1 {theirs[0]:.3f} against "
        f"{ours[0]:.3f}, and {theirs[1]:.0%} of wildfires flagged on their first pass against {ours[1]:.0%})"
    )


def forecast_objection(rows: pd.DataFrame, held_out: np.ndarray, rival: trees.Forecast) -> str | None:
    """The same for a forecast, by the error of its chances."""
    is_fair = rival.basis(rows) != IN_SAMPLE
    rows = rows[is_fair]
    if len(rows) < trees.FEWEST_DAYS:
        return TOO_FEW
    ours, theirs = (
        np.average(ranked_errors(rows.severity.to_numpy(int), chances), weights=trees.worth(rows))
        for chances in (held_out[is_fair], rival.predict(rows))
    )
    return None if ours < theirs else f"does at least as well on {len(rows):,} half-days that neither learnt from"


def _merits(alerts: Alerts, scores: pd.DataFrame) -> tuple[float, float]:
    """F1, and first-pass recall over the budgets."""
    priority, area = scores.priority.to_numpy(), alerts.million_square_miles()
    first_passes = alerts.fires(priority).first_pass
    recall = np.mean([first_passes > alerts.threshold(priority, budget * area) for budget in BUDGETS])
    return metrics.evaluate(alerts.y, scores.probability, ["f1"])["f1"], float(recall)
