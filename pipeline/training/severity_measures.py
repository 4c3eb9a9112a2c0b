"""Judge models on test samples, each beside the policies that need no model, and store the results."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from firesift.models.evaluation import severity, significance
from firesift.models.forecast import policies
from firesift.models.forecast.policies import BUDGETS, LARGE
from firesift.models.metrics import Estimate
from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import write_frame
from firesift.pipeline.training import runs
from firesift.pipeline.training.runs import Record

OWN, HYBRIDS_CALLS = "own calls", "the hybrid's calls"
MATRICES = 2000


@dataclass
class Scorecard:
    """Rows have severity, group, and the last seen today and severity_today. Chances have a layer for each seed."""

    rows: pd.DataFrame
    matrix: np.ndarray
    experiment: str
    regime: str
    resamples: int = 1000
    seed: int = 42
    metrics: list[Record] = field(default_factory=list)
    confusions: list[Record] = field(default_factory=list)
    curves: list[Record] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.actual, self.groups = self.rows.severity.to_numpy(int), self.rows.group.to_numpy()
        self.by_fire = severity.Resamples(self.actual, self.groups, self.resamples, self.seed)
        self.budgets = {name: np.array(shares) for name, shares in BUDGETS.items()}

    def note(self, model: str, setting: str, metric: str, value: float | Estimate, **more: object) -> None:
        figure = value if isinstance(value, Estimate) else (value, None, None)
        self.metrics.append(
            {"experiment": self.experiment, "regime": self.regime, "sampling": "natural", "n": len(self.rows)}
            | {"model": model, "setting": setting, "metric": metric}
            | dict(zip(("value", "ci_low", "ci_high"), figure, strict=True))
            | more
        )

    def settings(self, chances: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """A model's own calls, and its calls within each budget."""
        yield OWN, policies.likeliest(chances)
        for name, shares in self.budgets.items():
            yield name, np.array([policies.by_risk(each, self.matrix, shares) for each in chances])

    def model(self, name: str, chances: np.ndarray) -> None:
        for setting, calls in self.settings(chances):
            self.calls(name, setting, calls)
        for metric, values in pd.DataFrame([severity.calibration(self.actual, each) for each in chances]).items():
            self.note(name, OWN, metric, values.mean())

    def calls(self, model: str, setting: str, by_seed: np.ndarray) -> None:
        """The mean over seeds, beside the other policies with as many calls in every tier."""
        calls = by_seed.mean(axis=0)
        for metric, figure in self.by_fire.figures(calls, self.matrix).items():
            self.note(model, setting, metric, figure)
        for fold, each in enumerate(by_seed if len(by_seed) > 1 else []):
            self.note(model, setting, "total_cost", self._costs(each).sum(), fold=fold)
        for policy, theirs in self._policies(calls.mean(axis=0)).items():
            self.note(model, setting, f"{policy}_cost", self._costs(theirs).sum())
            self.note(model, setting, f"saving_over_{policy}", self.by_fire.saving(*map(self._costs, (calls, theirs))))
        self.confusions += [
            {"model": model, "setting": setting, "actual": actual, "called": called, "samples": samples}
            for (actual, called), samples in np.ndenumerate(severity.confusion(self.actual, calls))
        ]

    def without_a_model(self) -> None:
        """Left to itself, "same as today" calls the class that was last seen."""
        self.calls("always_large", OWN, policies.calling(np.full((1, len(self.rows)), LARGE)))
        self.calls("same_as_today", OWN, policies.calling(self.rows.severity_today.to_numpy(int))[None])
        for setting, shares in self.budgets.items():
            for policy in ("blind", "same_as_today"):
                self.calls(policy, setting, self._policies(shares)[policy][None])

    def against_rival(self, name: str, chances: np.ndarray, rival_chances: np.ndarray) -> None:
        """The saving over a rival in each setting, whether it could be chance, and whether other costs keep it."""
        by_image = severity.Resamples(self.actual, np.arange(len(self.rows)), self.resamples, self.seed)
        matrices = severity.other_matrices(self.matrix, MATRICES, self.seed)
        for (setting, ours), (_, theirs) in zip(self.settings(chances), self.settings(rival_chances), strict=True):
            pair = ours.mean(axis=0), theirs.mean(axis=0)
            _, low, high = by_image.saving(*map(self._costs, pair))
            self.note(
                name, setting, "saving", self.by_fire.saving(*map(self._costs, pair)), row_ci_low=low, row_ci_high=high
            )
            for test, p in significance.tests(self.actual, *pair, self.matrix, self.groups, self.seed).items():
                self.note(name, setting, f"{test}_p", p.by_fire)
                self.note(name, setting, f"{test}_row_p", p.by_image)
            counts = [severity.confusion(self.actual, each) for each in pair]
            for metric, value in severity.monte_carlo(counts[0], counts[1], matrices).items():
                self.note(name, setting, metric, value)

    def budget_curve(self, name: str, chances: np.ndarray, with_policies: bool = False) -> None:
        """Cost against the Large calls allowed."""
        for most in np.unique(np.linspace(0, len(self.rows), 41).astype(int)):
            calls = np.mean([policies.capped(each, most) for each in chances], axis=0)
            for model, each in ({name: calls} | (self._policies(calls.mean(axis=0)) if with_policies else {})).items():
                point = {"x": float(most), "y": self._costs(each).sum()}
                self.curves.append({"curve": "dispatch_budget", "model": model, "regime": self.regime} | point)

    def store(self, connection: Connection, run_id: int) -> None:
        for table, records in (("severity_confusion", self.confusions), ("curves", self.curves)):
            if records:
                write_frame(connection, table, pd.DataFrame(records).assign(run_id=run_id))
        runs.finish_run(connection, run_id, self.metrics)

    def _costs(self, calls: np.ndarray) -> np.ndarray:
        return severity.cost_each(self.actual, calls, self.matrix)

    def _policies(self, shares: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "blind": policies.blind(len(self.rows), shares),
            "same_as_today": policies.ranked(self.rows.today.to_numpy(), shares),
            "always_large": policies.calling(np.full(len(self.rows), LARGE)),
        }
