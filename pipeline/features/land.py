"""Loaded rasters on the grid of 1 km squares, a block at a time, and how far squares are from built-up land."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firesift.models.grid import cell_number, centres_m, east_and_north
from firesift.models.land import LEGENDS
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.errors import FiresiftError

BLOCK_KM = 200
FARTHEST_KM = 50
POINTS_PER_KM = 2


def blocks_around(places_m: np.ndarray, reach_km: float) -> list[int]:
    corners = [(places_m / 1000 + np.multiply(reach_km, (x, y))) // BLOCK_KM for x in (-1, 1) for y in (-1, 1)]
    return np.unique(cell_number(*np.vstack(corners).T)).astype(int).tolist()


def corner_km(block: int) -> np.ndarray:
    return east_and_north(np.array([block]))[0] * BLOCK_KM


def gridded(connection: Connection, layer: str, blocks: list[int]) -> Iterator[tuple[int, np.ndarray]]:
    """Each block's values by square east, square north and point within it.

    A raster that has gone reads as missing. Sampling it for new detections has said so, and loading it again marks
    the forecasts as undone.
    """
    from firesift.pipeline.features.sampling import sampling

    side = BLOCK_KM * POINTS_PER_KM
    for block in blocks:
        west, south = corner_km(block) * 1000.0
        values = np.full((side, side), np.nan, "float32")
        for source, crs in connection.execute(
            """SELECT source, crs FROM rasters_best_first()
            WHERE layer = %s AND geom && to_degrees(ST_Segmentize(ST_Expand(centre_of(%s, %s), %s), 20000))""",
            [layer, block, BLOCK_KM * 1000, BLOCK_KM * 500],
        ).fetchall():
            with suppress(FiresiftError), sampling(source, crs, layer) as sampler:
                found = sampler.read_square(west, south + BLOCK_KM * 1000, side, 1000 / POINTS_PER_KM)
                values = np.where(np.isnan(values), found, values)
        by_square = values[::-1].T.reshape(BLOCK_KM, POINTS_PER_KM, BLOCK_KM, POINTS_PER_KM)
        yield block, by_square.transpose(0, 2, 1, 3).reshape(BLOCK_KM, BLOCK_KM, -1)


def legend(connection: Connection) -> dict[str, list[int]]:
    return LEGENDS.get(scalar(connection, "SELECT scheme FROM rasters WHERE layer = 'land_cover'"), {})


def built_up_km(connection: Connection, ids: list[int]) -> pd.Series:
    """From each sample's nearest hot square, by id. Missing beyond 50 km, and without a known land-cover map.

    A square is built up if most of it is, so that a road is not.
    """
    hot = read_frame(
        connection,
        """SELECT cluster_day_id, square FROM hot_squares WHERE cluster_day_id = ANY (%s::bigint[])
            AND half = ANY (ARRAY(SELECT DISTINCT half_of_sample(id) FROM unnest(%s::bigint[]) AS id))""",
        *(ids, ids),
    )
    places, built = centres_m(hot.square.to_numpy()), []
    if classes := legend(connection).get("built"):
        blocks = blocks_around(places, FARTHEST_KM)
        known = dict(connection.execute("SELECT * FROM built_blocks WHERE block = ANY (%s)", [blocks]).fetchall())
        unknown = [block for block in blocks if block not in known]
        for block, values in gridded(connection, "land_cover", unknown) if unknown else ():
            squares = np.argwhere(np.isin(values, classes).mean(axis=2) > 0.5) + corner_km(block)
            known[block] = cell_number(*squares.T).tolist()
            connection.execute("INSERT INTO built_blocks VALUES (%s, %s::integer[])", [block, known[block]])
        built = [square for squares in known.values() for square in squares]
    metres, _ = KDTree(centres_m(np.array(built, int)), balanced_tree=False).query(
        places, distance_upper_bound=FARTHEST_KM * 1000
    )
    return pd.Series(metres / 1000).groupby(hot.cluster_day_id).min().round(1).replace(np.inf, np.nan)
