"""The rules that sit on top of the trees: tiers, safeguards and the likely source."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from firesift.models.detection import artefacts
from firesift.models.land import COVER_NUMBERS

OUTBREAK_PRIORITY = 0.8
LOWEST_REVIEW_PRIORITY = 0.05
# Sightings per day watched. A site passes this only by being hot again and again.
PERSISTENT_HEAT = 0.05
LARGE_PIXELS, INTENSE_MW = 20, 200
# Hot 4 km squares on one pass within 900 km. Chosen on held-out blocks of 2022 and 2023.
MASS_BURNING_SITES = 50


class Cutoffs(NamedTuple):
    """The probabilities at which the tiers start."""

    review: float
    high: float


class Rules(NamedTuple):
    """One sensor's rules. Each takes rows of its model's inputs."""

    priority: Callable[[pd.DataFrame, np.ndarray, np.ndarray], np.ndarray]
    is_alarming: Callable[[pd.DataFrame], pd.Series]
    """Put forward for review, whatever the trees say."""
    is_outbreak: Callable[[pd.DataFrame], pd.Series]
    """Listed even when the alarm budget is spent."""
    artefacts: Callable[[pd.DataFrame], pd.Series]
    likely_source: Callable[[pd.DataFrame, pd.Series], np.ndarray]


def tiers(probability: pd.Series, raised: pd.Series | bool, cutoffs: Cutoffs) -> np.ndarray:
    return np.select([probability >= cutoffs.high, (probability >= cutoffs.review) | raised], ["high", "review"], "low")


def is_persistent(rows: pd.DataFrame) -> pd.Series:
    """Hot often, at night too, and never over more than a few pixels. Unknown history is never persistent."""
    often = (rows.site_heat_years >= PERSISTENT_HEAT) & (rows.site_night_share >= 0.3)
    return often & (rows.pixels_3km_now < LARGE_PIXELS / 2)


def _is_large_or_intense(rows: pd.DataFrame) -> pd.Series:
    is_large = (rows.pixels_3km_now >= LARGE_PIXELS / 2) | (rows.pixels_12km_now >= LARGE_PIXELS)
    return is_large | (rows.frp_3km_now >= INTENSE_MW)


def is_alarming(rows: pd.DataFrame) -> pd.Series:
    """Large or intense, and not a site's usual heat. It reads neither season nor land, so they cannot talk it down."""
    is_new = ~(rows.pixels_3km_day >= rows.pixels_3km_now / 2)
    return _is_large_or_intense(rows) & is_new & ~is_persistent(rows)


def is_outbreak(rows: pd.DataFrame) -> pd.Series:
    return (rows.pixels_12km_now >= LARGE_PIXELS) & ~(rows.pixels_12km_day >= LARGE_PIXELS / 4) & ~is_persistent(rows)


def with_outbreaks_on_top(ranking: np.ndarray, are_outbreaks: pd.Series) -> np.ndarray:
    """They are lifted to the top of the scale, and keep their order among themselves."""
    return np.where(are_outbreaks, np.maximum(ranking, OUTBREAK_PRIORITY + ranking / 100), ranking)


def priority(rows: pd.DataFrame, probability: np.ndarray, urgency: np.ndarray) -> np.ndarray:
    """The trees rank new fires. A large fire that is probably wild ranks high too, and so does any large new one.

    Where a whole region is alight, large new fires are many and mostly planned, so the trees rank those too.
    """
    is_mass_burning = rows.pixels_900km_now / rows.size_900km_now >= MASS_BURNING_SITES
    ongoing = np.where(rows.pixels_12km_now >= LARGE_PIXELS / 2, probability, 0)
    return with_outbreaks_on_top(np.maximum(urgency, ongoing), is_outbreak(rows) & ~is_mass_burning)


def is_cropland(rows: pd.DataFrame) -> pd.Series:
    return rows.filter(["cover", "cover_here"]).eq(COVER_NUMBERS["crop"]).any(axis=1) | (rows.crop_around >= 0.5)


def likely_source(rows: pd.DataFrame, is_likely: pd.Series) -> np.ndarray:
    """Only 'wildfire' is learnt from records. A harmless source is a rule, and needs its evidence and modest heat."""
    if "site_heat_years" not in rows:
        return np.where(is_likely, "wildfire", "unknown")
    # Without a map, farmland shows as an area with many small burns, nearly all by day.
    burnt_often = (rows.area_heat_years >= 0.02) & (rows.area_night_share < 0.2) & (rows.pixels_3km_now <= 5)
    is_farmland = is_cropland(rows) | (rows.cover.isna() & burnt_often)
    sources = {
        "wildfire": is_likely,
        "persistent": is_persistent(rows),
        "agricultural": is_farmland & ~_is_large_or_intense(rows),
    }
    return np.select(list(sources.values()), list(sources), "unknown")


VIIRS = Rules(priority, is_alarming, is_outbreak, artefacts.named, likely_source)
