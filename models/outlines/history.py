"""A row for each cluster and half-day, from its pixels."""

import numpy as np
import pandas as pd
import shapely

from firesift.models.outlines import growth, spread

STEP = ["cluster_id", "half_day"]
# A half-day can end in the middle of a pass, and minutes between two looks would make any fire seem fast.
LEAST_HOURS = 6


def history(pixels: pd.DataFrame, earlier: pd.DataFrame) -> pd.DataFrame:
    """`earlier` has the `geom` and `last_seen` from which a cluster goes on, by its id. The others start afresh."""
    # Whole metres and a fixed order, so that the same pixels give the same shapes and sums however they came.
    pixels = pixels.round({"x_m": 0, "y_m": 0}).sort_values([*STEP, "x_m", "y_m", "frp"])
    by_step = pixels.groupby(STEP)
    steps = by_step.agg(last_seen=("acquired_at", "max"), detections=("frp", "size"), frp=("frp", "sum")).reset_index()
    points, step_of_point = pixels[["x_m", "y_m"]].to_numpy(), by_step.ngroup().to_numpy()
    start, is_first = earlier.reindex(steps.cluster_id).set_axis(steps.index), ~steps.cluster_id.duplicated()
    first_outlines = start.geom.to_numpy(object, na_value=None)

    outlines = growth.grow(first_outlines, steps.cluster_id.to_numpy(), points, step_of_point)
    before = np.where(is_first, first_outlines, np.roll(outlines, 1))
    advance_m, heading = spread.advances(before, outlines, points, step_of_point)
    hours = (steps.last_seen - steps.last_seen.shift().mask(is_first, start.last_seen)) / pd.Timedelta(hours=1)
    return steps.assign(
        geom=outlines,
        front=spread.fronts(outlines, points, step_of_point),
        new_square_m=shapely.area(outlines) - np.nan_to_num(shapely.area(before)),
        speed_kmh=advance_m / 1000 / hours.clip(lower=LEAST_HOURS),
        grid_direction=np.where(heading.any(axis=1), np.arctan2(*heading.T), np.nan),
    )
