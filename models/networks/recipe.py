"""What to train, as plain data that needs no TensorFlow."""

from dataclasses import dataclass

LOSSES = ["cross_entropy", "weighted", "focal", "pure_cost", "hybrid"]
ALPHAS, BETAS = (0.1, 0.2, 0.3, 0.4, 0.5), (0.0, 0.02, 0.05)


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's."""

    learner: str = "cross_entropy"
    """A loss, or a learner that is no network."""
    architecture: str = "four_block"
    alpha: float = 0.1
    beta: float = 0.02
    epochs: int = 50
    patience: int = 10
    batch: int = 16
    seed: int = 42

    def __str__(self) -> str:
        if self.learner not in LOSSES:
            return self.learner
        weights = f" (alpha {self.alpha:g}, beta {self.beta:g})" if self.learner == "hybrid" else ""
        return f"{self.learner}{weights}, {self.architecture}, seed {self.seed}"
