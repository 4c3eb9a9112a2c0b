"""What is particular to GOES: what each pixel is worth, the rules on top of its trees, and what it tells VIIRS."""

import numpy as np
import pandas as pd

from firesift.models.detection import triage
from firesift.models.detection.budget import PLACE_M
from firesift.models.evaluation.alerts import Alerts, codes, place_days

# In false alarms.
NEW_FIRE_WORTH, LATER_DAY_WORTH = 8, 0.6
NEW_MINUTES, HALF_WORTH_MINUTES = 120, 20
WORTH_BY_ACRES = {1: 0.05, 10: 0.3, 100: 1, 1000: 1.3}
OUTBREAK_MW, STEADY_PIXELS = 2000, 6
# Of hot_6km_month. One fire can reach this too, but not with so little power.
PERSISTENT_DAYS = 8
# A solar farm shines day after day, for the few scans in which a high sun suits the tilt of its panels.
HIGH_SUN_DEG, PANEL_TILT_DEG, GLINT_DAYS, BRIEF_PIXELS = 30, (15, 30), 3, 20
# Of wildfires, and of other detections.
FEWEST_FOR_A_SCALE = 30


def share_of_place(rows: pd.DataFrame) -> np.ndarray:
    """Weights by which each place and day counts once. By pixel, a few large fires would be nearly everything."""
    place = place_days(rows, PLACE_M)
    return 1 / np.bincount(place)[place]


def worth(alerts: Alerts) -> np.ndarray:
    """Each place and day without a wildfire costs one. A fire is worth most at first, and more if it grows."""
    rows, is_new = alerts.rows, alerts.y & (alerts.age_minutes <= NEW_MINUTES)
    place = place_days(rows, PLACE_M)
    unit = codes(alerts.fire, np.select([is_new, alerts.y], [-1, alerts.day], place))
    haste = np.where(is_new, 1 / (1 + alerts.age_minutes / HALF_WORTH_MINUTES), 1)
    acres = np.log10(rows.acres.fillna(1).clip(lower=1))
    size = np.interp(acres, np.log10(list(WORTH_BY_ACRES)), list(WORTH_BY_ACRES.values()))
    whole = np.select([is_new, alerts.y], [NEW_FIRE_WORTH * size, LATER_DAY_WORTH * size], 1)
    return whole * haste / np.bincount(unit, haste)[unit]


def fit_scale(rows: pd.DataFrame, margins: np.ndarray) -> list[float] | None:
    """How to put VIIRS's held-out log-odds of urgency on GOES's scale, given whether GOES saw the heat too.

    It is three numbers beside the trees, because most of what those learn from is of years without GOES.
    """
    from sklearn.linear_model import LogisticRegression

    watched = rows.is_seen_by_goes.notna().to_numpy()
    rows = rows[watched]
    if min(rows.fire_id.nunique(), (~rows.is_wildfire).sum()) < FEWEST_FOR_A_SCALE:
        return None
    alerts, seen = Alerts(rows), np.column_stack([margins[watched], rows.is_seen_by_goes.to_numpy(float)])
    fitted = LogisticRegression().fit(seen, alerts.y, worth(alerts))
    slope, if_seen = fitted.coef_[0].tolist()
    return [slope, if_seen, float(fitted.intercept_[0])] if slope > 0 else None


def on_scale(scale: list[float], is_seen_by_goes: pd.Series, margins: np.ndarray) -> np.ndarray:
    """Where GOES was not reporting, they stay as they are."""
    slope, if_seen, intercept = scale
    seen = is_seen_by_goes.to_numpy(float, na_value=np.nan)
    return np.where(np.isnan(seen), margins, slope * margins + if_seen * seen + intercept)


def is_persistent(rows: pd.DataFrame) -> pd.Series:
    """Hot on many days, also before this week, and never strong."""
    is_old = rows.hot_6km_month >= rows.hot_6km_week + PERSISTENT_DAYS / 2
    return (rows.hot_6km_month >= PERSISTENT_DAYS) & is_old & (rows.frp_12km_scan < OUTBREAK_MW / 4)


def is_outbreak(rows: pd.DataFrame) -> pd.Series:
    """Very strong, for more than one scan, where nothing burnt before. It reads neither season nor land."""
    is_strong = (rows.frp_12km_scan >= OUTBREAK_MW) & (rows.pixels_12km_15min >= rows.pixels_12km_scan + STEADY_PIXELS)
    return is_strong & (rows.pixels_12km_earlier == 0) & (rows.hot_12km_month == 0)


def priority(rows: pd.DataFrame, _probability: np.ndarray, urgency: np.ndarray) -> np.ndarray:
    return triage.with_outbreaks_on_top(urgency, is_outbreak(rows))


def artefacts(rows: pd.DataFrame) -> pd.Series:
    """None by rule: the trees read the sun's angles, and learn glint from the records."""
    return pd.Series(None, rows.index, "str")


def likely_source(rows: pd.DataFrame, is_likely: pd.Series) -> np.ndarray:
    is_brief = (rows.pixels_6km_3h < BRIEF_PIXELS) & (rows.pixels_6km_earlier < BRIEF_PIXELS)
    suits_panels = (rows.sun_height_deg > HIGH_SUN_DEG) & rows.mirror_tilt_deg.between(*PANEL_TILT_DEG)
    sources = {
        "wildfire": is_likely,
        "glint": is_brief & suits_panels & (rows.hot_6km_week >= GLINT_DAYS),
        "persistent": is_persistent(rows),
        "agricultural": triage.is_cropland(rows) & ~is_outbreak(rows),
    }
    return np.select(list(sources.values()), list(sources), "unknown")


RULES = triage.Rules(priority, is_outbreak, is_outbreak, artefacts, likely_source)
