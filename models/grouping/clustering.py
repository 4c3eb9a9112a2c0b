"""Group detections into clusters, and decide which cluster keeps which id."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

CELL_M = 1000
# Long enough to bridge a few days of cloud, or a short outage.
GAP_HOURS = 120


def centres_m(squares: np.ndarray) -> np.ndarray:
    """Easting and northing of 1 km squares, which are numbered as SQL's cell_of numbers them."""
    east = np.round(squares / 10**5)
    return (np.column_stack([east, squares - east * 10**5]) + 0.5) * CELL_M


def components(rows: pd.DataFrame) -> np.ndarray:
    """Detections in the same or touching squares, at most the gap apart, are one cluster. So are rows with one `bond`.

    Links depend only on the two detections, so the result does not depend on the order in which they arrived.
    """
    spot_of_row, links = neighbours(rows, GAP_HOURS)
    bonded = pd.Series(spot_of_row).groupby(rows.bond.to_numpy()).transform("first").dropna()
    links = np.hstack([links, [spot_of_row[bonded.index], bonded.to_numpy(int)]])
    return connected(links, spot_of_row.max() + 1)[spot_of_row]


def neighbours(rows: pd.DataFrame, gap_hours: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's spot, which is a square and a minute, and the pairs of spots that touch, the later one first."""
    minute = rows.acquired_at.dt.as_unit("s").astype("int64").to_numpy() // 60
    square = ((rows.x_m // CELL_M) * 10**5 + rows.y_m // CELL_M).to_numpy("int64")
    spots, spot_of_row = np.unique(square * 10**8 + minute, return_inverse=True)
    links = []
    # Linking each spot to the latest one before it in each square around it connects all that should be.
    for east in (-1, 0, 1):
        for north in (-1, 0, 1):
            wanted = spots + (east * 10**5 + north) * 10**8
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
    is_heir = ~shares.former_id.duplicated()
    heirs = shares[is_heir].set_index("former_id").component
    kept = heirs.index.to_series().groupby(heirs).min()
    return Succession(kept.reindex(range(component.max() + 1)), heirs.drop(kept), shares[~is_heir])
