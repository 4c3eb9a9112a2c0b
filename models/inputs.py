"""Which columns of the features view each model reads, and how they reach it."""

import numpy as np
import pandas as pd

PAPER_GROUPS = {
    "satellite": ["bright_ti4", "bright_ti5", "frp", "confidence", "is_day", "scan", "track"],
    "engineered": ["delta_t", "log_frp"],
    "temporal": ["month", "utc_hour"],
    "geographic": ["latitude", "longitude", "abs_latitude"],
    "cluster": ["dens_6h", "dens_24h"],
}
COORDINATE_FREE = [name for group in ("satellite", "engineered", "temporal") for name in PAPER_GROUPS[group]]

# gridMET's names: energy release, wind, least humidity, greatest temperature, vapour deficit, fuel moisture.
WEATHER = ["erc", "vs", "rmin", "tmmx", "vpd", "fm100"]
# The layer of raster that each covariate comes from.
RASTER_FEATURES = {
    "land_cover": ["land_cover", "crop_share", "forest_share", "grass_share", "built_share"],
    "fuel": ["fuel"],
    "elevation": ["elevation_m", "slope_deg", "aspect_deg", "prominence_m"],
    **{name: [name] for name in WEATHER},
}
COVARIATES = [name for names in RASTER_FEATURES.values() for name in names]
CLASSES = ["land_cover", "fuel"]
SEASON = ["day_of_year", "summer"]
BRIGHTNESS = ["bright_ti4", "bright_ti5", "delta_t"]


def _at(scales: str, patterns: str) -> list[str]:
    return [pattern.format(scale) for scale in scales.split() for pattern in patterns.split()]


# Features that tell one story. A prediction's reasons are given by theme.
THEMES = {
    "size": _at("3km 12km", "pixels_{}_now"),
    "intensity": [
        "frp",
        "confidence",
        "scan",
        "track",
        *BRIGHTNESS,
        *_at("3km 12km", "frp_{}_now"),
        "mean_frp_3km_now",
    ],
    "recent": _at("3km 12km", "pixels_{}_day pixels_{}_week mean_frp_{}_week growth_{}"),
    "nights": _at("3km 12km", "night_share_{}_week"),
    "region": _at(
        "300km 900km",
        "pixels_{}_now mean_frp_{}_now size_{}_now sites_{}_week size_{}_week mean_frp_{}_week night_share_{}_week",
    ),
    "site": _at("site", "{}_heat_month {}_heat_years {}_night_share"),
    "area": _at("area", "{}_heat_month {}_heat_years {}_night_share"),
    "hour": ["is_day", "solar_hour"],
    "weekday": ["weekday"],
    "season": SEASON,
    "land": [*RASTER_FEATURES["land_cover"], "fuel"],
    "terrain": RASTER_FEATURES["elevation"],
    "weather": WEATHER,
}
FEATURES = {
    "paper": COORDINATE_FREE + PAPER_GROUPS["cluster"],
    "context": [name for names in THEMES.values() for name in names],
}

MONTH = _at("site area", "{}_heat_month")
YEARS = _at("site area", "{}_heat_years {}_night_share")
WEEK = [name for name in FEATURES["context"] if name.endswith(("_week", "km_day")) or name.startswith("growth")]
WEEK = [name for name in WEEK if not name.startswith("night_share")]
# What can be missing in operation, and the share of rehearsal rows from which it is hidden. A row with no past week
# has no past month either.
OUTAGES = [
    (MONTH, 0.6),
    (WEEK, 0.15),
    (YEARS, 0.4),
    (RASTER_FEATURES["land_cover"], 0.4),
    (RASTER_FEATURES["elevation"], 0.4),
    (["fuel"], 0.4),
    (WEATHER, 0.5),
    (BRIGHTNESS, 0.4),
    (["scan", "track"], 0.4),
    (["confidence"], 0.2),
]


def usable(rows: pd.DataFrame, names: list[str]) -> list[str]:
    """The features that the rows have a value for."""
    return [name for name in names if rows[name].notna().any()]


def matrix(rows: pd.DataFrame, names: list[str]) -> np.ndarray:
    return rows[names].to_numpy("float32", na_value=np.nan)


def with_outages(inputs: np.ndarray, names: list[str], random: np.random.Generator) -> np.ndarray:
    """A copy with inputs hidden at random. Trees that never met a missing value would read it as zero."""
    hidden = inputs.copy()
    recent = random.random(len(inputs))
    for group, share in OUTAGES:
        luck = recent if group in (MONTH, WEEK) else random.random(len(inputs))
        hidden[np.ix_(luck < share, np.isin(names, group))] = np.nan
    return hidden
