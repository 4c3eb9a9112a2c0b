"""Why the trees scored a detection as they did, in plain words."""

from collections.abc import Callable
from functools import reduce
from operator import add

import lightgbm as lgb
import numpy as np
import pandas as pd
from scipy import sparse

from firesift.models.inputs import DECLARED
from firesift.models.land import COVER_NUMBERS

TOP = 3
ROWS_PER_BATCH = 20_000
# These move every score of a day alike, so they set no detection apart.
SHARED_THEMES = ["season", "weekday"]
# Weather is told where it is this far from the usual, and has moved the log-odds this much.
UNUSUAL_WIND, UNUSUAL_HUMIDITY, LONG_DRY_DAYS, RECENT_RAIN_DAYS, LEAST_PUSH = 1.5, 0.2, 14, 3, 0.05
COVER_WORDS = {
    "forest": "forest",
    "open": "grass or shrub land",
    "crop": "cropland",
    "built": "built-up land",
    "water": "water or wetland",
}


def themes_of(features: list[str]) -> list[str]:
    return [DECLARED[name].theme for name in features]


class Explainer:
    """Credits each split on the way to a leaf with the change that it makes to the log-odds.

    Unlike SHAP values, these can be tabled per leaf, which makes them as quick as a prediction.
    """

    def __init__(self, booster: lgb.Booster, themes: list[str]) -> None:
        self.booster = booster
        self.column = np.unique(themes, return_inverse=True)[1].tolist()
        trees = booster.dump_model()["tree_info"]
        *self.starts, leaves = np.cumsum([0] + [tree["num_leaves"] for tree in trees]).tolist()
        self.by_leaf = np.zeros((leaves, max(self.column) + 1), "float32")
        for tree, start in zip(trees, self.starts, strict=True):
            self._walk(tree["tree_structure"], start, [0.0] * self.by_leaf.shape[1])

    def _walk(self, node: dict, start: int, path: list[float]) -> None:
        if "split_feature" not in node:
            self.by_leaf[start + node.get("leaf_index", 0)] = path
            return
        for child in (node["left_child"], node["right_child"]):
            onward = path.copy()
            value = child.get("internal_value", child.get("leaf_value"))
            onward[self.column[node["split_feature"]]] += value - node["internal_value"]
            self._walk(child, start, onward)

    def contributions(self, seen: np.ndarray) -> np.ndarray:
        """How far each theme, in alphabetical order, moved each row from the average."""
        trees, batches = len(self.starts), []
        for first in range(0, len(seen), ROWS_PER_BATCH):
            leaves = self.booster.predict(seen[first : first + ROWS_PER_BATCH], pred_leaf=True)
            leaves = np.reshape(leaves, (-1, trees)) + self.starts
            reached = (np.ones(leaves.size, "float32"), leaves.ravel(), np.arange(0, leaves.size + 1, trees))
            batches.append(sparse.csr_array(reached, (len(leaves), len(self.by_leaf))) @ self.by_leaf)
        return np.vstack(batches)


def _count(template: str, values: pd.Series, unknown: str = "", none: str | None = None) -> pd.Series:
    wording = {
        value: template.format(int(value), "" if value == 1 else "s") for value in values.round().dropna().unique()
    }
    return values.round().map(wording | ({0: none} if none else {})).astype("str").fillna(unknown)


def _level(values: pd.Series, steps: list[float], words: list[str], unknown: str) -> pd.Series:
    return pd.cut(values, [-np.inf, *steps, np.inf], labels=words).astype("str").fillna(unknown)


def _heat(where: str, month: pd.Series, years: pd.Series) -> pd.Series:
    words = [f"{where} not seen hot before", f"{where} seldom hot before", f"{where} often hot before"]
    return _level(
        np.fmax(month / 10, years).mask(years.isna() & (month == 0)), [0, 0.03], words, f"{where} has little history"
    )


def _phrases() -> dict[str, Callable[[pd.DataFrame], pd.Series]]:
    covers = {number: COVER_WORDS[cover] for cover, number in COVER_NUMBERS.items()}
    return {
        "size": lambda r: _count("{} hot pixel{} nearby on this pass", r.pixels_12km_now),
        "density": lambda r: _count("{} detection{} here in 24 hours", r.dens_24h),
        "intensity": lambda r: _count("{} MW of heat", r.get("frp_3km_now", r.frp), none="under 1 MW of heat"),
        "recent": lambda r: _count(
            "{} hot pixel{} nearby in the last day",
            r.pixels_12km_day,
            "no data for the last day",
            "nothing nearby in the last day",
        ),
        "nights": lambda r: _level(
            r.night_share_12km_week, [0, 0.8], ["seen only by day", "seen day and night", "seen mostly at night"], ""
        ),
        "region": lambda r: _level(
            r.size_300km_week.fillna(r.size_300km_now),
            [2, 4],
            [f"{size} fires in the region" for size in ("mostly small", "mid-sized", "large")],
            "",
        ),
        "site": lambda r: _heat("site", r.site_heat_month, r.site_heat_years),
        "area": lambda r: _heat("area", r.area_heat_month, r.area_heat_years),
        "hour": lambda r: (
            r.is_day.map({True: "daytime pass", False: "night pass"})
            if "is_day" in r
            else _level(r.solar_hour, [6, 12, 18], ["early hours", "morning", "afternoon", "evening"], "")
        ),
        "land": lambda r: r.cover.map(covers).fillna("land cover and fuel"),
        "terrain": lambda r: _count("terrain at {} m", r.mean_elevation_m.round(-2), "terrain unknown"),
        "power": lambda r: _count("{} MW of heat", r.frp_6km_scan.round(-1), none="under 10 MW of heat"),
        "steadiness": lambda r: _level(
            r.pixels_6km_3h - r.pixels_6km_scan,
            [0, 6],
            ["seen in one scan only", "seen in a few scans", "seen scan after scan"],
            "",
        ),
        "pair": lambda r: _level(
            r.paired_12km_hour, [0], ["one GOES satellite sees it", "both GOES satellites see it"], ""
        ),
        "past": lambda r: _level(
            r.hot_12km_month, [0], ["not hot on any earlier day this month", "hot on earlier days"], ""
        ),
        "crowd": lambda r: _level(
            r.sparks_900km_hour,
            [5, 25],
            [f"{count} new hot spots in the region" for count in ("few", "some", "many")],
            "",
        ),
        "sun": lambda r: _level(
            r.glint_deg.where(r.sun_height_deg > 0), [30], ["the sun could glint here", "the sun's angle"], "it is dark"
        ),
    }


def _strong_wind(ratios: pd.Series) -> pd.Series:
    """To the nearest half."""
    rounded = (2 * ratios.where(ratios >= UNUSUAL_WIND)).round() / 2
    multiples = {each: "twice" if each == 2 else f"{each:g} times" for each in rounded.dropna().unique()}
    return rounded.map({each: f"wind {times} the usual" for each, times in multiples.items()})


def _weather(rows: pd.DataFrame, push: np.ndarray) -> pd.Series:
    """What is unusual in each row's weather and agrees with the way in which the weather moved its score."""
    dry_days = rows.days_since_rain
    sides = {
        "for": [
            _strong_wind(rows.wind_vs_normal),
            (rows.humidity_vs_normal <= 1 - UNUSUAL_HUMIDITY).map({True: "drier air than usual"}),
            _count("no rain for {} days", dry_days.where(dry_days >= LONG_DRY_DAYS)).replace("", None),
        ],
        "against": [
            (rows.wind_vs_normal <= 1 / UNUSUAL_WIND).map({True: "less wind than usual"}),
            (rows.humidity_vs_normal >= 1 + UNUSUAL_HUMIDITY).map({True: "damper air than usual"}),
            (dry_days <= RECENT_RAIN_DAYS).map({True: "rain in the last few days"}),
        ],
    }
    told = pd.Series("", rows.index, "str")
    for (side, facts), applies in zip(sides.items(), (push >= LEAST_PUSH, push <= -LEAST_PUSH), strict=True):
        joined = reduce(add, (fact.astype("str").radd(", ").fillna("") for fact in facts))
        told = told.mask(applies & (joined != ""), f"{side}: " + joined.str.removeprefix(", "))
    return told


def in_words(rows: pd.DataFrame, contributions: np.ndarray, themes: list[str]) -> pd.Series:
    """The strongest few, and any unusual weather: 'against: seen only by day; for: wind twice the usual'."""
    phrases = _phrases()
    ranked = np.flatnonzero(~np.isin(themes, [*SHARED_THEMES, "weather"]))
    top = ranked[np.argsort(-np.abs(contributions[:, ranked]), axis=1, kind="stable")[:, :TOP]]
    words = np.empty(top.shape, object)
    for position in ranked:
        row, place = np.nonzero(top == position)
        words[row, place] = phrases[themes[position]](rows.iloc[row]).to_numpy(object)
    words = np.where(np.take_along_axis(contributions, top, axis=1) > 0, "for: ", "against: ").astype(object) + words
    told = pd.Series(map("; ".join, words), rows.index, "str")
    if "weather" not in themes:
        return told
    weather = _weather(rows, contributions[:, themes.index("weather")])
    return told.mask(weather != "", told + "; " + weather)


def listed(flags: pd.DataFrame) -> pd.Series:
    """The names of each row's true columns, or missing where there are none."""
    return flags.dot(flags.columns.to_numpy(object) + ", ").astype("str").str.removesuffix(", ").replace("", None)
