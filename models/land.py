"""What the classes of the common land-cover maps mean."""

import numpy as np

LEGENDS = {
    "igbp": {
        "forest": [1, 2, 3, 4, 5],
        "shrub": [6, 7],
        "woodland": [8, 9],
        "grass": [10],
        "wetland": [11],
        "crop": [12, 14],
        "built": [13],
        "bare": [15, 16],
        "water": [0, 17],
    },
    "nlcd": {
        "forest": [41, 42, 43],
        "shrub": [51, 52],
        "grass": [71, 72, 73, 74, 81],
        "wetland": [90, 95],
        "crop": [82],
        "built": [21, 22, 23, 24],
        "bare": [12, 31],
        "water": [11],
    },
    "worldcover": {
        "forest": [10],
        "shrub": [20],
        "grass": [30, 100],
        "wetland": [90, 95],
        "crop": [40],
        "built": [50],
        "bare": [60, 70],
        "water": [80],
    },
}


def meanings(legend: str) -> dict[int, str]:
    return {code: cover for cover, codes in LEGENDS.get(legend, {}).items() for code in codes}


def legends_of(classes: np.ndarray) -> list[str]:
    """The legends that explain every class seen, leaving aside the usual fill values. The likeliest comes first."""
    seen = set(classes.astype(int).tolist()) - {0, 250, 255}
    return [legend for legend in ("worldcover", "igbp", "nlcd") if seen <= set(meanings(legend))] or ["other"]
