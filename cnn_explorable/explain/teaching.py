"""One correction of a network: the fix, and what it costs on images that it did not train on."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.sampling import validation_images
from cnn_explorable.data.splits import split
from cnn_explorable.errors import InputError
from cnn_explorable.explain.confusions import Confusions, score
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.training.fine_tuning import MOST_STEPS, fine_tune

MOST_CHECKED = 4096  # enough to see a cost of a tenth of a percent, in about a second


@dataclass(frozen=True, eq=False)
class Lesson:
    """`drawings` are all those taught so far, this one last. `before` and `after` read it.

    `original` scores the network before any lesson, and `scored` after this one.
    """

    start: Network
    network: Network
    drawings: Examples
    steps: int
    before: Reading
    after: Reading
    original: Confusions | None
    scored: Confusions | None

    @property
    def label(self) -> str:
        return self.drawings.classes[self.drawings.labels[-1]]

    @property
    def broken(self) -> np.ndarray:
        """The rows of the images that were read right at first, and no longer are."""
        return _only_right_in(self.original, self.scored)

    @property
    def mended(self) -> np.ndarray:
        return _only_right_in(self.scored, self.original)


def _only_right_in(one: Confusions | None, other: Confusions | None) -> np.ndarray:
    return np.flatnonzero(one.right & ~other.right if one and other else [])


def _holding(examples: Examples, one: Examples) -> np.ndarray:
    """Which of `examples` have the image of `one`."""
    return (examples.images == one.images).all(axis=tuple(range(1, one.images.ndim)))


def splits(data: Dataset | Examples | None) -> tuple[Examples | None, Examples | None, str]:
    """What to rehearse, what to measure the cost on, and the name of the latter."""
    if isinstance(data, Examples) and len(data):
        data = split(data, validation=0.2, test=0, title="Your images")
    if not isinstance(data, Dataset):
        return None, None, ""
    checked, title = validation_images(data, MOST_CHECKED)
    return data.train, checked or None, title


def learn(
    network: Network,
    image: np.ndarray,
    label: str,
    data: Dataset | Examples | None,
    last: Lesson | None,
) -> Generator[float, None, Lesson]:
    """Teach a copy of `network` that `image` is `label`. Yields the share of the work done."""
    drawings = Examples([image], [network.classes.index(label)], network.classes, network.framing)
    rehearsed, checked, title = splits(data)
    for held_out in (data.validation, data.test) if isinstance(data, Dataset) else (checked,):
        if held_out is not None and _holding(held_out, drawings).any():
            raise InputError(
                "This image is kept for measuring the network, so the network must not learn it. "
                f"{'Give a photo' if network.reads_photographs else 'Draw one'} like it."
            )
    if last:  # an earlier name for the same image gives way
        kept = last.drawings[~_holding(last.drawings, drawings)]
        drawings = kept.followed_by(drawings)
    original, scored = last.original if last else None, None
    if checked is not None and original is None:
        original = yield from score(network, checked, title, 0.05, 0.25)
    taught, steps = network, 0
    for taught, steps in fine_tune(network, drawings, rehearsed):  # noqa: B007 - the last is kept
        yield 0.25 + 0.5 * (steps / MOST_STEPS) ** 0.5
    if checked is not None:
        scored = yield from score(taught, checked, title, 0.75, 1)
    before, after = (each.read(image, frame=False) for each in (network, taught))
    return Lesson(network, taught, drawings, steps, before, after, original, scored)
