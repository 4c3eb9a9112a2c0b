"""Small images of samples: the heat and the land in the 16 km around each one's hottest pixel."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from firesift.models.grid import east_and_north
from firesift.models.networks.images import z_bytes
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.features import land

SIDE, HALVES_BACK = 16, 19
HEAT = ["daytime", "night", "power", "own", "yesterday", "earlier", "is_afternoon"]
COVERS = ["forest", "grass", "crop", "built"]
SHAPE = (SIDE, SIDE, len(HEAT) + len(COVERS) + 1)


def chips(connection: Connection, rows: pd.DataFrame, layers: Collection[str]) -> np.ndarray:
    """North is up. Scales are fixed, so that a chip does not depend on what else is stored."""
    centres = (rows[["x_m", "y_m"]].to_numpy() // 1000).astype(int)
    stack = np.zeros((len(rows), *SHAPE), "int8")
    for channel, heat in enumerate(_heat(connection, rows, centres)):
        stack[..., channel] = z_bytes(heat)
    _add_land(connection, stack[..., len(HEAT) :], centres, layers)
    # A map shows the scars of its own year's fires and of earlier ones.
    mapped_in = scalar(connection, "SELECT coalesce(max(year), 0) FROM rasters WHERE layer = 'land_cover'")
    stack[(rows.day.dt.year <= mapped_in).to_numpy(), :, :, len(HEAT) : -1] = 0
    return np.ascontiguousarray(stack.transpose(0, 2, 1, 3)[:, ::-1])


def _heat(connection: Connection, rows: pd.DataFrame, centres: np.ndarray) -> list[np.ndarray]:
    query = "SELECT * FROM hot_squares WHERE half BETWEEN %s AND %s"
    hot = read_frame(connection, query, int(rows.half.min()) - HALVES_BACK, int(rows.half.max()))
    squares, halves = east_and_north(hot.square.to_numpy()), rows.half.to_numpy()
    # With time stretched to a chip's width, what belongs in a chip lies in a cube around its middle.
    stretch = SIDE / (HALVES_BACK + 1)
    middles = KDTree(np.column_stack([centres - 0.5, (halves - HALVES_BACK / 2) * stretch]))
    pairs = middles.sparse_distance_matrix(
        KDTree(np.column_stack([squares, hot.half * stretch])), SIDE / 2, p=np.inf, output_type="ndarray"
    )
    chip, seen = pairs["i"], hot.iloc[pairs["j"]]
    east, north = (squares[pairs["j"]] - centres[chip] + SIDE // 2).T
    days_ago, by_night = (halves[chip] - seen.half) // 2, seen.half % 2 == 1

    def drawn(values: pd.Series) -> np.ndarray:
        totals = np.bincount((chip * SIDE + east) * SIDE + north, values, len(rows) * SIDE**2)
        return np.log1p(np.maximum(totals, 0).astype("float32")).reshape(-1, SIDE, SIDE)

    return [
        drawn(seen.pixels * ((days_ago == 0) & ~by_night)),
        drawn(seen.pixels * ((days_ago == 0) & by_night)),
        drawn(seen.frp * (days_ago == 0)) / 3,
        drawn(seen.cluster_day_id == rows.cluster_day_id.to_numpy()[chip]),
        drawn(seen.pixels * (days_ago == 1)),
        drawn(seen.pixels * (days_ago > 1)) / 1.5,
        0.25 * (halves % 2 == 0)[:, None, None],
    ]


def _add_land(connection: Connection, stack: np.ndarray, centres: np.ndarray, layers: Collection[str]) -> None:
    """It is drawn faintly, because it fills the chip and the heat is a few pixels."""
    legend, steps = land.legend(connection), np.arange(SIDE) - SIDE // 2
    for layer in {"land_cover", "elevation"} & set(layers):
        for block, values in land.gridded(connection, layer, land.blocks_around(centres * 1000.0, SIDE)):
            if layer == "elevation":
                channels, picture = slice(-1, None), values[..., :1] / 6000
            else:
                shares = [np.isin(values, legend.get(cover, [])).mean(axis=2) for cover in COVERS]
                channels, picture = slice(-1), np.stack(shares, axis=2) / 4
            margin = np.pad(z_bytes(picture), ((SIDE, SIDE), (SIDE, SIDE), (0, 0)))
            within = centres - land.corner_km(block)
            near = np.flatnonzero(((within >= -SIDE // 2) & (within < land.BLOCK_KM + SIDE // 2)).all(axis=1))
            east, north = (within[near, axis, None] + SIDE + steps for axis in (0, 1))
            stack[near, :, :, channels] += margin[east[:, :, None], north[:, None, :]]
