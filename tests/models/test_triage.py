import numpy as np
import pandas as pd

from firesift.models.detection import triage


def test_an_outbreak_is_lifted_to_the_top_unless_the_whole_region_is_alight():
    rows = pd.DataFrame({"pixels_900km_now": [30, 300], "size_900km_now": [15, 3]}).assign(
        pixels_3km_now=24, pixels_12km_now=24, pixels_12km_day=0, site_heat_years=0, site_night_share=np.nan
    )
    alone, among_many = triage.priority(rows, np.full(2, 0.1), np.full(2, 0.2))
    assert triage.is_outbreak(rows).all()
    assert (alone >= triage.OUTBREAK_PRIORITY, among_many) == (True, 0.2)
