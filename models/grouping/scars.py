"""Follow burn scars from half-day to half-day, using only those so far. A scar in one of them is a sample."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from firesift.models.grid import centres_m
from firesift.models.grouping import clustering

# A scar that has come this far is a fire of its own, and stays so when it meets another. A smaller one is a spot fire,
# and is absorbed. Chosen on held-out blocks of 2022 and 2023.
OWN_FIRE = {"halves_seen": 10, "squares_seen": 30}
STEP_KM = 0.3


class Lineage(NamedTuple):
    of_row: np.ndarray
    samples: pd.DataFrame
    """Each one's `halves_seen` and `squares_seen` so far, and the `successor` in which it is next seen, or -1. The
    totals stop where more makes no difference, so that a change to one half-day fades from those after it."""


def follow(squares: pd.DataFrame, gap_days: int) -> Lineage:
    """Group rows of a `half` and a hot `square`. Earlier results come as rows `tied_to` their scar, with its totals."""
    count, is_past = len(squares), squares.tied_to.notna().to_numpy()
    links, lengths = _links(squares, 2 * gap_days)
    links_of_half = pd.Series(links[0]).groupby(squares.half.to_numpy()[links[0]]).indices
    # Until its half-day comes, a square stands for itself. Samples are numbered after the squares.
    first, leads_to, (halves, sizes) = np.arange(count), np.arange(2 * count), np.zeros((2, 2 * count), int)
    first[is_past] = count + pd.factorize(squares.tied_to[is_past])[0]
    halves[first[is_past]], sizes[first[is_past]] = squares.loc[is_past, list(OWN_FIRE)].to_numpy(int).T
    sizes[:count], issued = 1, max(count, first.max() + 1)
    for half, hot in sorted(squares.groupby(squares.half.mask(is_past)).indices.items()):
        some = links_of_half.get(half, [])
        ends = first[links[:, some]]
        while (leads_to[ends] != ends).any():
            ends = leads_to[ends]
        nodes = np.union1d(hot, ends)
        is_fire = (halves[nodes] >= OWN_FIRE["halves_seen"]) & (sizes[nodes] >= OWN_FIRE["squares_seen"])
        group = _shared_out(nodes.searchsorted(ends), lengths[some], is_fire)
        is_hot = np.isin(group, group[nodes.searchsorted(hot)])
        nodes, successors = nodes[is_hot], issued + pd.factorize(group[is_hot])[0]
        leads_to[nodes] = successors
        np.maximum.at(halves, successors, halves[nodes] + 1)
        np.add.at(sizes, successors, sizes[nodes])
        first[hot], issued = leads_to[hot], successors.max() + 1
    made = np.arange(count, issued)
    successor = np.where(leads_to[made] == made, -1, leads_to[made] - count)
    totals = pd.DataFrame({"halves_seen": halves[made], "squares_seen": sizes[made]}).clip(
        upper=pd.Series(OWN_FIRE), axis=1
    )
    return Lineage(first - count, totals.assign(successor=successor))


def _links(squares: pd.DataFrame, gap_halves: int) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a row and an earlier or equal one beside it, shortest first. Older heat counts as farther."""
    places, half = centres_m(squares.square.to_numpy()), squares.half.to_numpy("int64")
    rows = pd.DataFrame(places, columns=["x_m", "y_m"]).assign(acquired_at=(12 * half).astype("datetime64[h]"))
    spot_of_row, links = clustering.neighbours(rows, 12 * gap_halves)
    later, earlier = links = spot_of_row.argsort()[links]
    age = (half[later] - half[earlier]) / gap_halves
    lengths = STEP_KM + np.hypot(*(places[later] - places[earlier]).T) / 1000 + age
    # Ties are broken by the squares themselves, so that the order of loading cannot break them.
    lengths += pd.util.hash_array(squares.square.to_numpy("int64") * 10**6 + half)[earlier] / 2**84
    order = lengths.argsort()
    return links[:, order], lengths[order]


def _shared_out(links: np.ndarray, lengths: np.ndarray, is_fire: np.ndarray) -> np.ndarray:
    """Each node's group: the fire that it is nearest to along the links, or else all that it is connected with."""
    count = len(is_fire)
    group = clustering.connected(links, count)
    if np.bincount(group, is_fire).max() < 2:
        return group
    shortest = np.unique(links[0] * count + links[1], return_index=True)[1]
    graph = sparse.csr_array((lengths[shortest], tuple(links[:, shortest])), (count, count))
    *_, nearest = dijkstra(graph, False, np.flatnonzero(is_fire), return_predecessors=True, min_only=True)
    return np.where(nearest < 0, group, count + nearest)
