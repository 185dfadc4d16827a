"""What a network gets wrong on a set of images, and a quiz on those it is least sure of."""

from collections.abc import Generator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Evaluation

Pair = tuple[int, int]  # a true class, and the class that it is read as
QUESTIONS = 10
_AT_ONCE = 1024


@dataclass(frozen=True, eq=False, repr=False)
class Confusions(Evaluation):
    """An evaluation that keeps its `examples`. `title` names them: "MNIST, validation images"."""

    examples: Examples
    title: str

    @cached_property
    def answers(self) -> np.ndarray:
        return self.probabilities.argmax(axis=1)

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    @cached_property
    def matrix(self) -> np.ndarray:
        """How many images of each class (row) are read as each class (column)."""
        count = len(self.examples.classes)
        return np.bincount(self.labels * count + self.answers, minlength=count**2).reshape(
            count, -1
        )

    @property
    def by_class(self) -> np.ndarray:
        """Each class's accuracy; NaN for one with no images."""
        totals = self.matrix.sum(axis=1)
        return self.matrix.diagonal() / np.where(totals, totals, np.nan)

    def rows(self, pair: Pair | None = None) -> np.ndarray:
        """The images in a cell of the matrix, or all the errors: the most confident first."""
        wanted = self.labels != self.answers
        if pair:
            wanted = (self.labels == pair[0]) & (self.answers == pair[1])
        rows = np.flatnonzero(wanted)
        return rows[np.argsort(-self.confidence[rows], kind="stable")]


def score(
    network: Network, examples: Examples, title: str, first: float = 0, last: float = 1
) -> Generator[float, None, Confusions]:
    """Yields its progress, from `first` to `last`."""
    parts = []
    for start in range(0, len(examples), _AT_ONCE):
        parts.append(network.evaluate(examples[start : start + _AT_ONCE]).probabilities)
        yield first + (last - first) * min((start + _AT_ONCE) / len(examples), 1)
    return Confusions(np.concatenate(parts), examples.labels, examples, title)


@dataclass
class Quiz:
    """`rows` of the examples, and the classes guessed for the first of them."""

    confusions: Confusions
    rows: np.ndarray
    guesses: list[int] = field(default_factory=list)

    @classmethod
    def dealt(cls, confusions: Confusions, rng: np.random.Generator) -> "Quiz":
        """From the twentieth that the network is least sure of: on the rest, both would win."""
        doubted = np.argsort(confusions.confidence, kind="stable")
        doubted = doubted[: max(len(doubted) // 20, 2 * QUESTIONS)]
        return cls(confusions, rng.permutation(doubted)[:QUESTIONS])

    @property
    def over(self) -> bool:
        return len(self.guesses) == len(self.rows)

    @property
    def scores(self) -> tuple[int, int]:
        """The player's and the network's, so far."""
        rows = self.rows[: len(self.guesses)]
        truth, answers = self.confusions.labels[rows], self.confusions.answers[rows]
        return int((truth == self.guesses).sum()), int((truth == answers).sum())
