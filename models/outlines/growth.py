"""Grow outlines, half-day by half-day. Each is made from the one before and the half-day's pixels, and nothing else.

The lengths were chosen against the perimeters of 2022 and 2023.
"""

import numpy as np
import pandas as pd
import shapely

# Narrower than a pixel, whose fire seldom fills it. Over many passes, errors of position widen a scar enough.
FOOTPRINT_M = 150
CORNERS = FOOTPRINT_M / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
# Ground between pixels has burnt unless a circle fits there. Its radius is the least plus the fire's advance, because
# a running fire leaves more ground that burnt and cooled between two passes.
LEAST_RADIUS_M, GREATEST_RADIUS_M = 400, 5000
# A fire no wider than this has no shape that pixels can show, and gets its hull.
SHAPELESS_M = 1500
# Vertices, and the number of the outline that each belongs to.
Owned = tuple[np.ndarray, np.ndarray]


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
    """Each outline with the points that it owns. Points are in order of owner."""
    everything = _gathered(_corners(points, owner), shapely.get_coordinates(outlines, return_index=True))
    grown = shapely.multipolygons(shapely.convex_hull(everything)[:, None])
    if (is_wide := _width_m(everything) > SHAPELESS_M).any():
        theirs = is_wide[owner]
        grown[is_wide] = _bridged(outlines[is_wide], points[theirs], is_wide.cumsum()[owner[theirs]] - 1)
    return grown


def _corners(points: np.ndarray, owner: np.ndarray) -> Owned:
    return (points[:, None] + CORNERS).reshape(-1, 2), owner.repeat(len(CORNERS))


def _gathered(*sets: Owned) -> np.ndarray:
    """Each owner's vertices as a line, which is the cheapest shape that holds many."""
    vertices, owner = map(np.concatenate, zip(*sets, strict=True))
    order = owner.argsort(kind="stable")
    return shapely.linestrings(vertices[order], indices=owner[order])


def _width_m(shapes: np.ndarray) -> np.ndarray:
    west, south, east, north = shapely.bounds(shapes).T
    return np.hypot(east - west, north - south)


def _bridged(outlines: np.ndarray, points: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """Each outline, joined to an alpha shape of its vertices and its points' footprints, with no holes."""
    corners = _corners(points, owner)
    heat = _gathered(corners)
    beyond_m = pd.Series(shapely.distance(outlines[owner], shapely.points(points))).groupby(owner).median()
    # At first sight, it has come from its middle.
    advance_m = np.where(shapely.is_missing(outlines), (_width_m(heat) - FOOTPRINT_M) / 2, beyond_m)
    radius_m = np.minimum(LEAST_RADIUS_M + advance_m, GREATEST_RADIUS_M)

    old, owner_of_old = shapely.get_coordinates(outlines, return_index=True)
    # No triangle is wider than its circle.
    box, reach_m = shapely.bounds(heat)[owner_of_old], 2 * radius_m[owner_of_old, None]
    is_near = ((old >= box[:, :2] - reach_m) & (old <= box[:, 2:] + reach_m)).all(axis=1)
    burnt = _alpha_shapes(corners, (old[is_near], owner_of_old[is_near]), radius_m)
    joined = shapely.union_all(np.column_stack([outlines, burnt]), axis=1)
    shapely.prepare(joined)
    # A point in a notch of the outline can lie in a triangle that has no new vertex.
    for missed in np.flatnonzero(~shapely.intersects_xy(joined[owner], points)):
        joined[owner[missed]] |= shapely.Polygon(points[missed] + CORNERS)
    return _without_holes(joined)


def _alpha_shapes(new: Owned, old: Owned, radius_m: np.ndarray) -> np.ndarray:
    """The ground under each owner's Delaunay triangles that have a new vertex and fit in a circle of its radius."""
    vertices, owner = map(np.concatenate, zip(new, old, strict=True))
    # Each vertex takes its number through GEOS as its height.
    meshes = shapely.delaunay_triangles(_gathered((np.column_stack([vertices, np.arange(len(owner))]), owner)))
    rings = shapely.get_coordinates(meshes, include_z=True)[:, 2].astype(int).reshape(-1, 4)
    rings = rings[rings.min(axis=1) < len(new[0])]
    rings = rings[_fit_in_circle(vertices[rings], radius_m[owner[rings[:, 0]]])]
    start, end = rings[:, :-1], rings[:, 1:]
    sides, uses = np.unique(np.minimum(start, end) * len(owner) + np.maximum(start, end), return_counts=True)
    rim = np.column_stack(np.divmod(sides[uses == 1], len(owner)))
    rim = rim[owner[rim[:, 0]].argsort(kind="stable")]
    rims = shapely.multilinestrings(shapely.linestrings(vertices[rim]), indices=owner[rim[:, 0]])
    return shapely.polygonize(rims[:, None])


def _fit_in_circle(rings: np.ndarray, radius_m: np.ndarray) -> np.ndarray:
    """A triangle's circumradius is the product of its sides over four times its area."""
    east, north = np.diff(rings, axis=1).T
    return np.hypot(east, north).prod(axis=0) <= radius_m * 2 * np.abs(east[0] * north[1] - north[0] * east[1])


def _without_holes(shapes: np.ndarray) -> np.ndarray:
    """Ground that a fire has gone around has nearly always burnt, in the agencies' perimeters too."""
    parts, owner = shapely.get_parts(shapes, return_index=True)
    filled = shapely.multipolygons(shapely.polygons(shapely.get_exterior_ring(parts)), indices=owner)
    # A part may have lain in another's hole.
    for each in np.unique(owner[shapely.get_num_interior_rings(parts) > 0]):
        filled[each] = shapely.multipolygons(shapely.get_parts(shapely.union_all(filled[each].geoms)))
    return filled
