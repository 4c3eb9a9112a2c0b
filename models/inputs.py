"""Which columns of the features view each model reads, and how they reach it."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Feature(NamedTuple):
    theme: str
    """Features that tell one story. A prediction's reasons are given by theme."""
    source: str | None = None
    """What it is missing without: a key of OUTAGES, or a layer of raster."""
    is_rising: bool = False
    """More of it never makes a wildfire less likely."""
    is_class: bool = False


def _at(scales: str, **features: Feature) -> dict[str, Feature]:
    """The same features at several scales. X in a name stands for the scale."""
    return {name.replace("X", scale): each for scale in scales.split() for name, each in features.items()}


def _history(theme: str) -> dict[str, Feature]:
    month, years = Feature(theme, "month"), Feature(theme, "years")
    return _at(theme, X_heat_month=month, X_heat_years=years, X_night_share=years)


# gridMET's names: energy release, wind, least humidity, greatest temperature, vapour deficit, fuel moisture.
WEATHER = ["erc", "vs", "rmin", "tmmx", "vpd", "fm100"]
_PAST_WEATHER = """wind_vs_normal dryness_vs_normal humidity_vs_normal dryness_week_vs_normal temperature_week_c
    temperature_month_c rain_week_mm rain_month_mm rain_season_mm days_since_rain days_since_soaking"""
_NEXT_WEATHER = "next_wind_vs_normal next_dryness_vs_normal next_rain_mm"
_WEATHER_CHANGES = """next_temperature_c next_humidity_vs_normal next_hot_dry_windy warming_c wind_change dryness_change
    humidity_change"""
_HEAT, _RECENT = Feature("intensity", is_rising=True), Feature("recent", "week")
_REGION_NOW, _REGION_WEEK = Feature("region"), Feature("region", "week")

# What both sensors' models read of the ground and the weather.
_SURROUNDINGS = {
    "cover": Feature("land", "land_cover", is_class=True),
    **_at("forest open crop built", X_around=Feature("land", "land_cover")),
    "fuel": Feature("land", "fuel", is_class=True),
    **dict.fromkeys(["mean_elevation_m", "relief_m", "rise_m"], Feature("terrain", "elevation")),
    **{name: Feature("weather", name) for name in WEATHER},
    **dict.fromkeys(["temperature_c", "rain_mm"], Feature("weather", "weather")),
    **dict.fromkeys(_PAST_WEATHER.split(), Feature("weather", "past weather")),
    **dict.fromkeys(_NEXT_WEATHER.split(), Feature("weather", "next weather")),
}
# Every input of the default model. Its definition and meaning are those of the column in sql/features/features.sql.
CONTEXT = {
    **_at("3km 12km", pixels_X_now=Feature("size", is_rising=True)),
    "frp": _HEAT,
    "confidence": Feature("intensity", "confidence"),
    **dict.fromkeys(["scan", "track"], Feature("intensity", "footprint")),
    **dict.fromkeys(["bright_ti4", "bright_ti5", "delta_t"], Feature("intensity", "brightness")),
    **_at("3km 12km", frp_X_now=_HEAT),
    "mean_frp_3km_now": _HEAT,
    **_at("3km 12km", pixels_X_day=_RECENT, pixels_X_week=_RECENT, mean_frp_X_week=_RECENT, growth_X=_RECENT),
    **_at("3km 12km", night_share_X_week=Feature("nights")),
    **_at(
        "100km 300km 900km",
        pixels_X_now=_REGION_NOW,
        mean_frp_X_now=_REGION_NOW,
        size_X_now=_REGION_NOW,
        sites_X_week=_REGION_WEEK,
        size_X_week=_REGION_WEEK,
        mean_frp_X_week=_REGION_WEEK,
        night_share_X_week=_REGION_NOW,
    ),
    **_history("site"),
    **_history("area"),
    **dict.fromkeys(["is_day", "solar_hour"], Feature("hour")),
    "weekday": Feature("weekday"),
    **dict.fromkeys(["day_of_year", "summer"], Feature("season")),
    **_SURROUNDINGS,
    "cover_here": Feature("land", "fine land_cover", is_class=True),
    "local_slope_deg": Feature("terrain", "fine elevation"),
}
_POWER, _STEADY = Feature("power", is_rising=True), Feature("steadiness", is_rising=True)
# Every input of the GOES model, from sql/features/goes_features.sql.
GOES = {
    **{name: CONTEXT[name] for name in ("frp", "confidence", "solar_hour")},
    "fire_temperature_k": Feature("power", "brightness"),
    **_at("6km 12km", pixels_X_scan=_POWER, frp_X_scan=_POWER, frp_X_15min=_POWER, frp_X_hour=_POWER),
    "mean_frp_6km_15min": _POWER,
    "trend_6km": Feature("power"),
    **_at("6km 12km", pixels_X_15min=_STEADY, pixels_X_hour=_STEADY, pixels_X_3h=Feature("steadiness")),
    "fresh_6km": Feature("steadiness"),
    **_at("6km 12km", good_X_hour=Feature("power", "confidence", is_rising=True)),
    **_at("6km 12km", paired_X_hour=Feature("pair", is_rising=True)),
    **_at("6km 12km", pixels_X_earlier=Feature("past"), hot_X_week=Feature("past"), hot_X_month=Feature("past")),
    **dict.fromkeys(["sparks_scan", "sparks_900km_15min", "sparks_900km_hour", "sparks_60km_hour"], Feature("crowd")),
    **dict.fromkeys(["sun_height_deg", "glint_deg", "backscatter_deg", "mirror_tilt_deg"], Feature("sun")),
    **_SURROUNDINGS,
}
# In a map's own classes and at its own resolution. Stored models may read them, but no new one does.
AS_MAPPED = {
    "land_cover": Feature("land", "land_cover", is_class=True),
    **_at("crop forest grass built", X_share=Feature("land", "land_cover")),
    **dict.fromkeys(["elevation_m", "slope_deg", "aspect_deg", "prominence_m"], Feature("terrain", "elevation")),
}
# Those that only the detection paper's model reads.
PAPER_ONLY = {
    "log_frp": Feature("intensity"),
    "month": Feature("season"),
    "utc_hour": Feature("hour"),
    **_at("6h 24h", dens_X=Feature("density")),
}
PAPER_GROUPS = {
    "satellite": ["bright_ti4", "bright_ti5", "frp", "confidence", "is_day", "scan", "track"],
    "engineered": ["delta_t", "log_frp"],
    "temporal": ["month", "utc_hour"],
    "geographic": ["latitude", "longitude", "abs_latitude"],
    "cluster": ["dens_6h", "dens_24h"],
}
# What only the forecast reads of the weather and of GOES, from sql/forecast/features.sql.
FORECAST_ONLY = {
    **dict.fromkeys(_WEATHER_CHANGES.split(), Feature("weather", "next weather")),
    **dict.fromkeys(["goes_frp_before", "goes_frp_since", "goes_trend"], Feature("power", "goes")),
}
# The sources that can be missing in operation, and the share of rehearsal rows from which each is hidden.
OUTAGES = {
    ("month",): 0.6,
    ("week",): 0.15,
    ("years",): 0.4,
    ("land_cover", "fine land_cover"): 0.4,
    ("elevation", "fine elevation"): 0.4,
    ("fine land_cover", "fine elevation"): 0.3,
    ("fuel",): 0.4,
    tuple(WEATHER): 0.5,
    ("brightness",): 0.4,
    ("footprint",): 0.4,
    ("confidence",): 0.2,
    ("weather", "past weather", "next weather"): 0.4,
    ("past weather", "next weather"): 0.1,
    ("next weather",): 0.1,
    ("goes",): 0.5,
}
# A model may bring classifiers that never learnt from these sources. Each does better without them than one that did.
_ANY_WEATHER = ("weather", "past weather", "next weather", *WEATHER)
_ANY_MAP = ("land_cover", "fine land_cover", "elevation", "fine elevation", "fuel")
NO_WEATHER, PIXELS_ALONE = "without weather", "from pixels alone"
STAND_INS = {NO_WEATHER: _ANY_WEATHER, PIXELS_ALONE: (*_ANY_WEATHER, *_ANY_MAP, "month", "years")}


def _from(*sources: str) -> list[str]:
    return [name for name, feature in DECLARED.items() if feature.source in sources]


DECLARED = CONTEXT | PAPER_ONLY | GOES | FORECAST_ONLY | AS_MAPPED
COORDINATE_FREE = [name for group in ("satellite", "engineered", "temporal") for name in PAPER_GROUPS[group]]
FEATURES = {"paper": COORDINATE_FREE + PAPER_GROUPS["cluster"], "context": list(CONTEXT), "goes": list(GOES)}
RASTER_FEATURES = {layer: _from(layer, f"fine {layer}") for layer in ("land_cover", "fuel", "elevation", *WEATHER)}
COVARIATES = [name for names in RASTER_FEATURES.values() for name in names]
# Their values mean something else on a map of another scheme.
SCHEME_BOUND = [*AS_MAPPED, "fuel"]
SEASON = [name for name, feature in CONTEXT.items() if feature.theme == "season"]


def without(stand_in: str) -> list[str]:
    """The features of a stand-in classifier."""
    return [name for name in CONTEXT if name not in _from(*STAND_INS[stand_in])]


def stand_in_for(rows: pd.DataFrame) -> np.ndarray:
    """The stand-in that suits each row, or '' if it lacks nothing."""
    has_no_context = rows[["site_heat_years", "cover", "mean_elevation_m"]].isna().all(axis=1)
    return np.select([has_no_context, rows.wind_vs_normal.isna()], [PIXELS_ALONE, NO_WEATHER], "")


def usable(rows: pd.DataFrame, names: list[str]) -> list[str]:
    """The features that the rows have a value for."""
    return [name for name in names if rows[name].notna().any()]


def weather_learnt(rows: pd.DataFrame) -> str | None:
    """What a model records of its weather. Any observation among it makes the model's figures upper bounds."""
    return next((source for source in ("observed", "forecast") if (rows.weather_source == source).any()), None)


def matrix(rows: pd.DataFrame, names: list[str]) -> np.ndarray:
    return rows[names].to_numpy("float32", na_value=np.nan)


def with_outages(inputs: np.ndarray, names: list[str], random: np.random.Generator) -> np.ndarray:
    """A copy with inputs hidden at random. Trees that never met a missing value would read it as zero."""
    hidden = inputs.copy()
    recent = random.random(len(inputs))
    for sources, share in OUTAGES.items():
        # A row with no past week has no past month either.
        luck = recent if sources[0] in ("month", "week") else random.random(len(inputs))
        hidden[np.ix_(luck < share, np.isin(names, _from(*sources)))] = np.nan
    return hidden
