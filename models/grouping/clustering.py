"""Group detections into clusters, and decide which cluster keeps which id."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from firesift.models.grid import SQUARE_M, cell_number

# More than there have been since 1970, so that a square and a minute make one number.
MINUTES = 10**8


def components(rows: pd.DataFrame, gap_hours: int) -> np.ndarray:
    """Detections in the same or touching squares, at most the gap apart, are one cluster. So are rows `tied_to` one id.

    Links depend only on the two detections, so the result does not depend on the order in which they arrived.
    """
    spot_of_row, links = neighbours(rows, gap_hours)
    tied = pd.Series(spot_of_row).groupby(rows.tied_to.to_numpy()).transform("first").dropna()
    links = np.hstack([links, [spot_of_row[tied.index], tied.to_numpy(int)]])
    return connected(links, spot_of_row.max() + 1)[spot_of_row]


def neighbours(rows: pd.DataFrame, gap_hours: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's spot, which is a square and a minute, and the pairs of spots that touch, the later one first."""
    minute = rows.acquired_at.dt.as_unit("s").astype("int64").to_numpy() // 60
    square = cell_number(rows.x_m // SQUARE_M, rows.y_m // SQUARE_M).to_numpy("int64")
    spots, spot_of_row = np.unique(square * MINUTES + minute, return_inverse=True)
    links = []
    # Linking each spot to the latest one before it in each square around it connects all that should be.
    for east in (-1, 0, 1):
        for north in (-1, 0, 1):
            wanted = spots + cell_number(east, north) * MINUTES
            latest = spots.searchsorted(wanted, "left" if east == north == 0 else "right") - 1
            near = np.flatnonzero((latest >= 0) & (wanted - spots[latest] <= gap_hours * 60))
            links.append([near, latest[near]])
    return spot_of_row, np.hstack(links)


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
