"""Judge forecasts as a fire manager meets them: by whole fires, however firesift happened to group their pixels.

Wildfires whose perimeters touch are one fire. A sighting is such a fire in a half-day in which it was seen.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from firesift.models.forecast.policies import CLASSES, LARGE, calling
from firesift.models.grouping.clustering import connected
from firesift.models.metrics import evaluate

KEY = ["group", "half"]


class Sightings(NamedTuple):
    rows: pd.DataFrame
    """By group and half: its size `today`, its `severity_today`, the `severity` to come, and `is_first`."""
    samples: pd.DataFrame
    """Each group and half with each `cluster_day_id` that holds some of its heat."""

    @classmethod
    def of(cls, squares: pd.DataFrame, touching: pd.DataFrame, class_starts: list[int]) -> "Sightings":
        """From each fire's hot `pixel`s by half and satellite, and pairs of fires that touch."""
        fires = pd.Index(np.unique(pd.concat([squares.fire_id, touching.one, touching.other]).to_numpy(str)))
        links = np.array([fires.get_indexer(touching[side]) for side in ("one", "other")])
        squares = squares.assign(group=connected(links, len(fires))[fires.get_indexer(squares.fire_id)])
        samples = squares[[*KEY, "cluster_day_id"]].drop_duplicates()
        rows = samples[KEY].drop_duplicates().sort_values(KEY, ignore_index=True)

        def size(*steps: int) -> np.ndarray:
            """Over the half-days so many steps on, as one satellite sees it."""
            both = pd.concat([squares.assign(half=squares.half - step) for step in steps])
            sizes = both.groupby([*KEY, "satellite"]).pixel.nunique().groupby(KEY).mean().round()
            return sizes.reindex(pd.MultiIndex.from_frame(rows[KEY]), fill_value=0).to_numpy(int)

        rows["today"], rows["is_first"] = size(-1, 0), ~rows.group.duplicated()
        rows["severity_today"], rows["severity"] = np.digitize([rows.today, size(1, 2)], class_starts)
        return cls(rows, samples)

    def among(self, ids: pd.Series) -> pd.DataFrame:
        """Those that some of these samples speak for."""
        return self.rows.merge(self.samples.loc[self.samples.cluster_day_id.isin(ids), KEY].drop_duplicates())

    def gravest(self, ids: pd.Series, chances: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        """For each of those, the forecast with the highest expected cost."""
        forecasts = pd.DataFrame({"cluster_day_id": ids.to_numpy(), "risk": chances @ matrix[:, 0]}).reset_index()
        ranked = self.samples.merge(forecasts).sort_values([*KEY, "risk", "cluster_day_id"])
        return chances[ranked.drop_duplicates(KEY, keep="last")["index"]]


def ranked_errors(actual: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The ranked probability score, which charges more for a class that is further off."""
    return ((chances.cumsum(axis=1) - (np.arange(len(CLASSES)) >= actual[:, None])) ** 2).sum(axis=1)


def by_size(rows: pd.DataFrame) -> np.ndarray:
    """The rival of a forecast: how often each class followed each doubling of size, in these very rows."""
    doublings = np.log2(rows.today.to_numpy()).astype(int)
    return pd.DataFrame(calling(rows.severity.to_numpy(int))).groupby(doublings).transform("mean").to_numpy()


def blow_up_precision(rows: pd.DataFrame, chances: np.ndarray) -> dict[str, float]:
    """The average precision with which fires that turn large after their first sighting are picked out."""
    first = rows.is_first.to_numpy()
    if not (turns_large := rows.severity.to_numpy()[first] == LARGE).any():
        return {}
    rankings = {"blow_up_precision": chances[:, LARGE], "blow_up_precision_by_size": rows.today / rows.today.max()}
    return {
        name: evaluate(turns_large, np.asarray(each)[first], ["pr_auc"])["pr_auc"] for name, each in rankings.items()
    }
