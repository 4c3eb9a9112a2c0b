"""Where a fire is active, and how it moved. Arrays have an item for each step, which is one half-day of one fire."""

import numpy as np
import shapely
from scipy.spatial import KDTree

# The edge is active this near to a pixel. It is judged in pieces of at most that length.
FRONT_M = 500


def fronts(outlines: np.ndarray, points: np.ndarray, step_of_point: np.ndarray) -> np.ndarray:
    """The stretches of each outline that lie beside its step's points, or None."""
    parts, step_of_part = shapely.get_parts(shapely.segmentize(outlines, FRONT_M), return_index=True)
    vertices, part = shapely.get_coordinates(parts, return_index=True)
    starts = np.flatnonzero(part[:-1] == part[1:])
    middles = (vertices[starts] + vertices[starts + 1]) / 2
    # Each step has a plane of its own, out of the others' reach.
    heat = KDTree(np.column_stack([points, 2 * FRONT_M * step_of_point]), balanced_tree=False)
    edges = np.column_stack([middles, 2 * FRONT_M * step_of_part[part[starts]]])
    leads_on = np.zeros(len(vertices), bool)
    leads_on[starts] = np.isfinite(heat.query(edges, distance_upper_bound=FRONT_M)[0])
    is_reached, found = np.roll(leads_on, 1), np.full(len(outlines), None)
    if leads_on.any():
        is_kept, begins_line = leads_on | is_reached, leads_on & ~is_reached
        lines = shapely.linestrings(vertices[is_kept], indices=begins_line.cumsum()[is_kept] - 1)
        shapely.multilinestrings(lines, indices=step_of_part[part[begins_line]], out=found)
    return found


def advances(
    before: np.ndarray, after: np.ndarray, points: np.ndarray, step_of_point: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far each step's farthest point lies beyond the outline before, and the sum of all their moves from it.

    A point in a patch of its own is a spot fire or another ignition, and is no advance.
    """
    farthest_m, heading = np.where(shapely.is_missing(before), np.nan, 0), np.zeros((len(before), 2))
    grew = np.flatnonzero(shapely.area(after) > shapely.area(before))
    parts, owner = shapely.get_parts(after[grew], return_index=True)
    is_attached = shapely.intersects(parts, before[grew[owner]])
    attached = np.full(len(before), None)
    if len(grew):
        shapely.multipolygons(parts[is_attached], indices=grew[owner[is_attached]], out=attached)
    shapely.prepare([attached, before])
    moved = shapely.intersects_xy(attached[step_of_point], points)
    moved[moved] = ~shapely.intersects_xy(before[step_of_point[moved]], points[moved])
    steps = step_of_point[moved]
    ends = shapely.get_coordinates(shapely.shortest_line(before[steps], shapely.points(points[moved])))
    moves = ends[1::2] - ends[::2]
    np.maximum.at(farthest_m, steps, np.hypot(*moves.T))
    np.add.at(heading, steps, moves)
    return farthest_m, heading
