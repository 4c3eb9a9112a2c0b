"""Places and times as whole numbers. Squares of the projected plane are numbered as sql/core/grid.sql numbers them."""

from typing import Any

import numpy as np
import pandas as pd

SQUARE_M = 1000
STEP_EAST = 10**5
MINUTES_PER_DAY = 24 * 60


def cell_number(east: Any, north: Any) -> Any:
    return east * STEP_EAST + north


def east_and_north(cells: np.ndarray) -> np.ndarray:
    """A row for each cell."""
    east = np.round(cells / STEP_EAST).astype(int)
    return np.column_stack([east, cells - cell_number(east, 0)])


def centres_m(squares: np.ndarray) -> np.ndarray:
    return (east_and_north(squares) + 0.5) * SQUARE_M


def minute_numbers(rows: pd.DataFrame) -> np.ndarray:
    """When each row was acquired, in minutes since 1970."""
    return rows.acquired_at.dt.as_unit("s").astype("int64").to_numpy() // 60
