"""One sensor's classifier with its stand-ins. Each pixel goes to the one that reads what is known of it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from firesift.models import inputs
from firesift.models.bundle.archive import Bundle
from firesift.models.detection.classifier import Classifier
from firesift.models.detection.triage import Cutoffs


@dataclass
class Lineup:
    main: Classifier
    stand_ins: dict[str, Classifier] = field(default_factory=dict)

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(name for each in (self.main, *self.stand_ins.values()) for name in each.features))

    def prepare(self, stand_in: str) -> None:
        """Parse now the trees of the one that new pixels are expected to need."""
        self.stand_ins.get(stand_in, self.main).prepare()

    def score(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self._dealt(rows, Classifier.score)

    def predict(self, rows: pd.DataFrame, cutoffs: Cutoffs) -> pd.DataFrame:
        return self._dealt(rows, lambda classifier, some: classifier.predict(some, cutoffs))

    def _dealt(self, rows: pd.DataFrame, work: Callable[[Classifier, pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
        if not self.stand_ins or rows.empty:
            return work(self.main, rows)
        shares = rows.groupby(inputs.stand_in_for(rows))
        return pd.concat([work(self.stand_ins.get(name, self.main), some) for name, some in shares]).loc[rows.index]


def lineups(bundle: Bundle) -> dict[str, Lineup]:
    """By sensor."""
    stand_ins = {name: Classifier(bundle.kind, **part) for name, part in bundle.stand_ins.items()}
    viirs = Lineup(Classifier(bundle.kind, **bundle.viirs), stand_ins)
    return {"VIIRS": viirs} | ({"GOES": Lineup(Classifier("goes", **bundle.goes))} if bundle.goes else {})
