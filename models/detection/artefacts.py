"""VIIRS detections that are no fire on the ground: the sun's reflection, a faulty scan, or hot smoke."""

import numpy as np
import pandas as pd

# Columns of artefact_store, which sql/features/artefacts.sql explains.
SIGNS = ["doubtful_share", "is_on_line", "blaze_id"]
REASONS = {
    "glint": "against: it looks like the sun's reflection off panels, roofs or water",
    "artefact": "against: a straight line many kilometres long, as a faulty scan leaves",
}
# What is left of such a detection's scores. They keep their order.
DAMPING = 0.02
DOUBTFUL_SHARE = 0.3
SOME_PIXELS, MANY_PIXELS = 8, 20
FAINT_MW = 2


def named(rows: pd.DataFrame) -> pd.Series:
    """'artefact', 'glint' or 'plume', and missing for any other detection."""
    is_plume = rows.blaze_id.notna() & (rows.mean_frp_3km_now < FAINT_MW) & ~(rows.pixels_3km_day > 0)
    found = {"artefact": rows.is_on_line.fillna(False).astype(bool), "glint": _is_glint(rows), "plume": is_plume}
    return pd.Series(np.select(list(found.values()), list(found), ""), rows.index, "str").replace("", None)


def _is_glint(rows: pd.DataFrame) -> pd.Series:
    """Doubtful heat out of nowhere, at a place that has only ever shone by day, or too wide for none to be saturated.

    Low confidence alone proves little: FIRMS gives it to real fires too, wherever the sun stands right for glint.
    """
    is_sudden = ~(rows.pixels_12km_day > 0) & ~(rows.night_share_12km_week > 0)
    site_shines = ((rows.site_heat_years > 0) | (rows.site_heat_month > 0)) & ~(rows.site_night_share > 0)
    area_shines = (rows.area_night_share == 0) & (rows.pixels_12km_now >= SOME_PIXELS)
    is_wide = rows.pixels_12km_now >= MANY_PIXELS
    return (rows.doubtful_share >= DOUBTFUL_SHARE) & is_sudden & (site_shines | area_shines | is_wide)
