"""Group pixels into clusters, and decide which cluster keeps which id."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from firesift.models.grid import SQUARE_M, cell_number, minute_numbers

# More than there have been since 1970, so that a square and a minute make one number.
MINUTES = 10**8
# Any two squares of a cell touch.
CELL_M = 2 * SQUARE_M


def components(rows: pd.DataFrame, gap_hours: int, link_hours: int) -> np.ndarray:
    """Two pixels are of one cluster if any of these holds.

    - Neither `is_coarse`, and they lie in the same or touching squares, at most the gap apart.
    - Their 2 km cells are within the `link_m` of either, and they are at most the link's hours apart.
    - They have the same `fire_id`, and are at most the gap apart.
    - One is the `plume_of` the other, or both are `tied_to` one id.

    Links depend only on the two pixels, so the result does not depend on the order in which they arrived.
    """
    rows = rows.reset_index(drop=True)
    fine, minute = np.flatnonzero(~rows.is_coarse.to_numpy(bool)), minute_numbers(rows)
    spot_of_row, touching = neighbours(rows.iloc[fine], gap_hours)
    row_of_spot = fine[np.unique(spot_of_row, return_index=True)[1]]
    by_time = rows.fire_id.iloc[minute.argsort()].dropna()
    before = by_time.index.to_series().groupby(by_time).shift().dropna().astype(int)
    pairs = [
        before[minute[before.index] - minute[before] <= gap_hours * 60],
        rows.plume_of.dropna().map(rows.index.to_series().set_axis(rows.detection_id)).dropna(),
        rows.index.to_series().groupby(rows.tied_to).transform("first").dropna(),
    ]
    links = [[fine, row_of_spot[spot_of_row]], row_of_spot[touching], _within_reach(rows, link_hours)]
    return connected(np.hstack(links + [[each.index, each.to_numpy(int)] for each in pairs]).astype(int), len(rows))


def _spots(rows: pd.DataFrame, square_m: float) -> np.ndarray:
    """Each row's square and minute, as one number."""
    return cell_number(rows.x_m // square_m, rows.y_m // square_m).to_numpy("int64") * MINUTES + minute_numbers(rows)


def neighbours(rows: pd.DataFrame, gap_hours: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's spot, which is a square and a minute, and the pairs of spots that touch, the later one first."""
    spots, spot_of_row = np.unique(_spots(rows, SQUARE_M), return_inverse=True)
    links = []
    # Linking each spot to the latest one before it in each square around it connects all that should be.
    for east, north in product((-1, 0, 1), repeat=2):
        wanted = spots + cell_number(east, north) * MINUTES
        latest = spots.searchsorted(wanted, "left" if east == north == 0 else "right") - 1
        near = np.flatnonzero((latest >= 0) & (wanted - spots[latest] <= gap_hours * 60))
        links.append([near, latest[near]])
    return spot_of_row, np.hstack(links)


def _within_reach(rows: pd.DataFrame, link_hours: int) -> np.ndarray:
    """Pairs of rows. A cell's rows that are so close in time are all linked, so the nearest in time stands for them."""
    spot, reach = _spots(rows, CELL_M), rows.link_m.to_numpy()
    order = np.lexsort([reach, spot])
    spots, wide = spot[order], np.flatnonzero(reach[order] > 0)
    steps = range(-(reach.max() // CELL_M), reach.max() // CELL_M + 1)
    links = [np.empty((2, 0), int)]
    for east, north in product(steps, repeat=2):
        reaching = wide[reach[order[wide]] >= CELL_M * np.hypot(east, north)]
        wanted = spots[reaching] + cell_number(east, north) * MINUTES
        after = reaching + 1 if east == north == 0 else spots.searchsorted(wanted)
        before = reaching - 1 if east == north == 0 else after - 1
        for other in (before.clip(min=0), after.clip(max=len(spots) - 1)):
            is_near = np.abs(spots[other] - wanted) <= link_hours * 60
            links.append(order[[reaching[is_near], other[is_near]]])
    return np.hstack(links)


def connected(links: np.ndarray, nodes: int) -> np.ndarray:
    """Each node's component, given a column for each pair of linked nodes."""
    graph = sparse.coo_array((np.ones(links.shape[1], bool), tuple(links)), (nodes, nodes))
    return connected_components(graph, directed=False)[1]


class Succession(NamedTuple):
    id_of_component: pd.Series
    """Missing where a component needs a new id."""
    merged: pd.Series
    """The component into which each retired id went."""
    split: pd.DataFrame
    """Former ids, each with a component that broke away from it."""


def succession(component: np.ndarray, former_id: pd.Series) -> Succession:
    """An id follows most of its detections. Where several meet, the oldest stays."""
    shares = pd.DataFrame({"component": component, "former_id": former_id.to_numpy()}).dropna().astype("int64")
    shares = shares.value_counts(sort=False).reset_index().sort_values(["count", "component"], ascending=[False, True])
    is_largest = ~shares.former_id.duplicated()
    successors = shares[is_largest].set_index("former_id").component
    kept = successors.index.to_series().groupby(successors).min()
    return Succession(kept.reindex(range(component.max() + 1)), successors.drop(kept), shares[~is_largest])
