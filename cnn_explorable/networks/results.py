"""What a network gives back: for one character, and for a set of examples."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """`image`: what the network saw. `layers`: every layer's output, in order."""

    image: np.ndarray
    layers: dict[str, np.ndarray]
    classes: tuple[str, ...]
    is_photograph: bool = False  # so its values are light, and not ink

    @property
    def probabilities(self) -> np.ndarray:
        return self.layers["softmax"]

    @property
    def label(self) -> str:
        return self.classes[self.probabilities.argmax()]

    @property
    def confidence(self) -> float:
        return float(self.probabilities.max())

    @property
    def runner_up(self) -> str:
        """The second most likely class, or the only one."""
        return self.classes[np.argsort(-self.probabilities, kind="stable")[:2][-1]]

    def __repr__(self) -> str:
        return f"<Reading: {self.label!r}, {self.confidence:.1%}>"


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`probabilities`: (N, classes), beside the true `labels`: (N,)."""

    probabilities: np.ndarray
    labels: np.ndarray

    @property
    def right(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1) == self.labels

    @property
    def accuracy(self) -> float:
        return float(self.right.mean())

    def loss(self, cost: str = "cross-entropy") -> float:
        """The mean "cross-entropy" or "quadratic" cost."""
        truth = self.labels[:, None] == np.arange(self.probabilities.shape[1])
        if cost == "quadratic":
            return float(((self.probabilities - truth) ** 2).sum(axis=1).mean() / 2)
        return float(-np.log(np.maximum(self.probabilities[truth], 1e-37)).mean())

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy, over 15 equal bands of confidence."""
        confidence = self.probabilities.max(axis=1)
        bands = np.minimum(confidence * 15, 14).astype(int)
        return float(np.abs(np.bincount(bands, confidence - self.right)).sum() / len(bands))

    def __repr__(self) -> str:
        return f"<Evaluation: {self.accuracy:.2%} of {len(self.labels):,} images right>"
