"""Squares of the projected plane, numbered as sql/core/grid.sql numbers them."""

from typing import Any

import numpy as np

SQUARE_M = 1000
STEP_EAST = 10**5


def cell_number(east: Any, north: Any) -> Any:
    return east * STEP_EAST + north


def east_and_north(cells: np.ndarray) -> np.ndarray:
    """A row for each cell."""
    east = np.round(cells / STEP_EAST).astype(int)
    return np.column_stack([east, cells - cell_number(east, 0)])


def centres_m(squares: np.ndarray) -> np.ndarray:
    return (east_and_north(squares) + 0.5) * SQUARE_M
