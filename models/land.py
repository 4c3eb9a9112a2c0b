"""What the classes of the common land-cover maps mean, and the few covers on which they all agree."""

import numpy as np

LEGENDS = {
    "igbp": {
        "forest": [1, 2, 3, 4, 5],
        "shrub": [6, 7],
        "woodland": [8],
        "savanna": [9],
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

# In the order of their numbers. The maps disagree on what is grass, shrub or bare, so those are one.
COVERS = {
    "forest": ["forest", "woodland"],
    "open": ["savanna", "shrub", "grass", "bare"],
    "crop": ["crop"],
    "built": ["built"],
    "water": ["water", "wetland"],
}
COVER_NUMBERS = {cover: number for number, cover in enumerate(COVERS)}
USUAL_GAPS = [0, 127, 128, 250, 255]
MOST_STRAY_SHARE = 0.05


def covers_of(classes: np.ndarray, legend: str) -> np.ndarray:
    """Each class's cover, by number. Missing for a class that the legend lacks."""
    codes = LEGENDS.get(legend, {})
    are_of = [np.isin(classes, [code for name in names for code in codes.get(name, [])]) for names in COVERS.values()]
    return np.select(are_of, list(COVER_NUMBERS.values()), np.nan)


def meanings(legend: str) -> dict[int, str]:
    return {code: cover for cover, codes in LEGENDS.get(legend, {}).items() for code in codes}


def legends_of(classes: np.ndarray) -> list[str]:
    """The legends that explain these pixels, apart from gaps and a few strays. The likeliest comes first."""
    seen = classes[~np.isin(classes, USUAL_GAPS)]
    strays = {legend: (~np.isin(seen, list(meanings(legend)))).sum() for legend in ("worldcover", "igbp", "nlcd")}
    fewest = min(strays.values())
    is_known = fewest <= MOST_STRAY_SHARE * len(seen)
    return [legend for legend, count in strays.items() if count == fewest] if is_known else ["other"]
