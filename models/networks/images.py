"""Images as the networks get them, one byte a value, and their augmentation.

A byte holds a z-score clipped at 3, or a direction. Zero is the mean, and also stands for a missing value.
"""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

STEPS_PER_SD = 127 / 3
DIRECTIONS = 254
MOST_TURN_DEG, MOST_ZOOM = 20, 0.2
# Oversampling brings every class up to this share of the commonest.
LEAST_SHARE = 0.5


class Images(Protocol):
    shape: tuple[int, int, int]
    angles: Mapping[int, int]
    """The bands that are compass directions, each with the degrees after which it repeats."""

    def read(self, position: int) -> np.ndarray: ...


class InMemory:
    def __init__(self, stack: np.ndarray, angles: Mapping[int, int] | None = None) -> None:
        self.stack, self.shape, self.angles = stack, stack.shape[1:], angles or {}

    def read(self, position: int) -> np.ndarray:
        return self.stack[position]


def z_bytes(z_scores: np.ndarray) -> np.ndarray:
    return np.rint(np.nan_to_num(np.clip(z_scores, -3, 3) * STEPS_PER_SD, copy=False)).astype("int8")


def angle_bytes(degrees: np.ndarray, period: int) -> np.ndarray:
    known = np.isfinite(degrees)
    step = np.rint(np.where(known, degrees, 0) / period * DIRECTIONS) % DIRECTIONS - DIRECTIONS // 2
    return np.where(known, step + (step >= 0), 0).astype("int8")


def angle_degrees(codes: np.ndarray, period: int) -> np.ndarray:
    return np.where(codes == 0, np.nan, (codes.astype(float) - (codes > 0) + DIRECTIONS // 2) * period / DIRECTIONS)


class Warp(NamedTuple):
    mirror: bool = False
    upside_down: bool = False
    anticlockwise_deg: float = 0
    zoom: float = 1


def random_warp(random: np.random.Generator) -> Warp:
    mirror, upside_down, turn, zoom = random.uniform(-1, 1, 4)
    return Warp(mirror > 0, upside_down > 0, turn * MOST_TURN_DEG, 1 + zoom * MOST_ZOOM)


def warped(image: np.ndarray, warp: Warp, angles: Mapping[int, int]) -> np.ndarray:
    """Flipped, then turned and zoomed. Each pixel is copied from the nearest, so no class or direction is blended."""
    height, width, bands = image.shape
    turn = np.radians(warp.anticlockwise_deg)
    cos, sin = np.cos(turn) / warp.zoom, np.sin(turn) / warp.zoom
    down, right = np.arange(height)[:, None] - (height - 1) / 2, np.arange(width) - (width - 1) / 2
    row = np.rint((cos * down + sin * right) * (-1 if warp.upside_down else 1) + (height - 1) / 2).astype(int)
    column = np.rint((cos * right - sin * down) * (-1 if warp.mirror else 1) + (width - 1) / 2).astype(int)
    result = image.reshape(-1, bands).take(row * width + column, axis=0, mode="clip")
    result[(row < 0) | (row >= height) | (column < 0) | (column >= width)] = 0
    for band, period in angles.items():
        degrees = angle_degrees(np.arange(256).astype("int8"), period) * (-1 if warp.mirror else 1)
        degrees = (180 - degrees if warp.upside_down else degrees) - warp.anticlockwise_deg
        result[..., band] = angle_bytes(degrees, period)[result[..., band].view("uint8")]
    return result


def oversampled(actual: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Every position once and some of the rarer classes again, shuffled."""
    counts = np.bincount(actual)
    again = [
        random.choice(np.flatnonzero(actual == each), max(0, int(LEAST_SHARE * counts.max()) - counts[each]))
        for each in np.flatnonzero(counts)
    ]
    return random.permutation(np.concatenate([np.arange(len(actual)), *again]))
