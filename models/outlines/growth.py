"""Grow outlines, half-day by half-day. Each is made from the one before and the half-day's pixels, and nothing else.

The lengths were chosen against the perimeters of 2022 and 2023.
"""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import Delaunay

# Narrower than a pixel, whose fire seldom fills it. Over many passes, errors of position widen a scar enough.
FOOTPRINT_M = 150
CORNERS = FOOTPRINT_M / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
# Ground between pixels has burnt unless a circle fits there. Its radius is the least plus the fire's advance, because
# a running fire leaves more ground that burnt and cooled between two passes.
LEAST_RADIUS_M, GREATEST_RADIUS_M = 400, 5000
# A fire no wider than this has no shape that pixels can show, and gets its hull.
SHAPELESS_M = 1500


def grow(previous: np.ndarray, fire_of_step: np.ndarray, points: np.ndarray, step_of_point: np.ndarray) -> np.ndarray:
    """The outline after each step, which is one half-day of one fire.

    Steps are in order of fire and time. `previous` has the outline before each fire's first step, or None.
    """
    outlines = previous.copy()
    turn_of_step = pd.Series(fire_of_step).groupby(fire_of_step).cumcount().to_numpy()
    steps_by_turn = pd.Series(turn_of_step).groupby(turn_of_step).indices
    # Every fire takes its first step together, then its second, so that most of the work is done on arrays.
    for turn, members in sorted(pd.Series(step_of_point).groupby(turn_of_step[step_of_point]).indices.items()):
        steps = steps_by_turn[turn]
        if turn:
            outlines[steps] = outlines[steps - 1]
        shapely.prepare(outlines[steps])
        fresh = members[~shapely.intersects_xy(outlines[step_of_point[members]], points[members])]
        if len(fresh):
            growing, owner = np.unique(step_of_point[fresh], return_inverse=True)
            before = outlines[growing]
            outlines[growing] = _extended(before, points[fresh], owner)
            shapely.destroy_prepared(before)
    return outlines


def _extended(outlines: np.ndarray, points: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Each outline with the points that it owns, which are in order of owner."""
    vertices, owner_of_vertex = shapely.get_coordinates(outlines, return_index=True)
    owners = np.concatenate([owner.repeat(len(CORNERS)), owner_of_vertex])
    order = owners.argsort(kind="stable")
    # A line is the cheapest shape that holds many points.
    everything = shapely.linestrings(np.vstack([_corners(points), vertices])[order], indices=owners[order])
    grown = shapely.multipolygons(shapely.convex_hull(everything)[:, None])
    west, south, east, north = shapely.bounds(everything).T
    for each in np.flatnonzero(np.hypot(east - west, north - south) > SHAPELESS_M):
        grown[each] = _bridged(outlines[each], points[slice(*owner.searchsorted([each, each + 1]))])
    return grown


def _corners(points: np.ndarray) -> np.ndarray:
    return (points[:, None] + CORNERS).reshape(-1, 2)


def _bridged(outline: shapely.MultiPolygon | None, points: np.ndarray) -> shapely.MultiPolygon:
    """An alpha shape of the points' footprints and the outline's vertices, joined to the outline, with no holes."""
    if outline is None:
        advance_m = np.hypot(*np.ptp(points, axis=0)) / 2
    else:
        advance_m = np.median(shapely.distance(outline, shapely.points(points)))
    radius_m = min(LEAST_RADIUS_M + advance_m, GREATEST_RADIUS_M)
    corners, old = _corners(points), shapely.get_coordinates(outline)
    # No triangle that is kept is wider than its circle.
    is_near = (old >= corners.min(axis=0) - 2 * radius_m) & (old <= corners.max(axis=0) + 2 * radius_m)
    vertices = np.vstack([corners, old[is_near.all(axis=1)]])
    mesh = Delaunay(vertices - vertices[0])
    triangles = vertices[mesh.simplices]
    is_burnt = _fit_in_circle(triangles, radius_m) & (mesh.simplices.min(axis=1) < len(corners))
    # A side on the mesh's rim has neighbour -1, which finds the appended False.
    triangle, opposite = np.nonzero(is_burnt[:, None] & ~np.append(is_burnt, False)[mesh.neighbors])
    sides = shapely.linestrings(triangles[triangle[:, None], opposite[:, None] - [1, 2]])
    joined = shapely.union_all([outline, *shapely.polygonize(sides).geoms])
    if not shapely.intersects_xy(joined, points).all():
        joined = shapely.union_all([joined, *shapely.polygons(points[:, None] + CORNERS)])
    return _without_holes(joined)


def _fit_in_circle(triangles: np.ndarray, radius_m: float) -> np.ndarray:
    """A triangle's circumradius is the product of its sides over four times its area."""
    east, north = (triangles - triangles[:, [1, 2, 0]]).T
    return np.hypot(east, north).prod(axis=0) <= radius_m * 2 * np.abs(east[0] * north[1] - north[0] * east[1])


def _without_holes(shape: shapely.Geometry) -> shapely.MultiPolygon:
    """Ground that a fire has gone around has nearly always burnt, in the agencies' perimeters too."""
    parts = shapely.get_parts(shape)
    filled = shapely.polygons(shapely.get_exterior_ring(parts))
    # A part may have lain in another's hole.
    if len(parts) > 1 and shapely.get_num_interior_rings(parts).any():
        filled = shapely.get_parts(shapely.union_all(filled))
    return shapely.multipolygons(filled)
