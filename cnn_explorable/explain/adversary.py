"""Gradient ascent on the image: the smallest change that gets an answer, and an ideal image."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from cnn_explorable.explain.saliency import gradient
from cnn_explorable.ink.framing import SIDE
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading

_GROWTH = 0.004  # of the allowed change, from one try to the next: about one grey level
_FRAMES = 8


@dataclass(frozen=True, eq=False)
class Attack:
    """No pixel of `result` or of `noisy` differs from the `original` by more than `size`."""

    original: Reading
    result: Reading
    noisy: Reading
    target: str
    size: float
    finished: bool

    @property
    def change(self) -> np.ndarray:
        return self.result.image - self.original.image

    @property
    def fooled(self) -> bool:
        return self.result.label == self.target


def attack(network: Network, original: Reading, target: str, budget: float) -> Iterator[Attack]:
    """Projected gradient ascent with a slowly growing limit, until the answer is `target`.

    It yields a few tries on the way, and the last is `finished`.
    """
    uphill = partial(gradient, network, target=network.classes.index(target))
    start, result, size, momentum = original.image, original, 0.0, np.zeros((SIDE, SIDE))
    tries = int(np.ceil(round(budget / _GROWTH, 6)))
    for number in range(1, tries + 1):
        if result.label == target:
            break
        size, image = min(number * _GROWTH, budget), result.image
        for _ in range(2):
            momentum = 0.7 * momentum + _normalised(uphill(image))
            moved = image + max(_GROWTH, size / 10) * np.sign(momentum)
            image = moved.clip(start - size, start + size).clip(0, 1).astype(np.float32)
        result = network.read(image, frame=False)
        if number % max(tries // _FRAMES, 1) == 0:
            yield _beside_noise(network, original, result, target, size, finished=False)
    yield _beside_noise(network, original, result, target, size, finished=True)


def from_blank_paper(network: Network, target: str, budget: float) -> Iterator[Attack]:
    """What the class wants to see, in ink no darker than `budget`."""
    from scipy.ndimage import gaussian_filter  # here, because SciPy is slow to import

    def uphill(image: np.ndarray) -> np.ndarray:
        """Blurred, or the image would be specks that mean nothing to a person."""
        return gaussian_filter(gradient(network, image, network.classes.index(target)), 1)

    blank = network.read(np.zeros((SIDE, SIDE), np.float32), frame=False)
    image = None
    for frame in range(1, _FRAMES + 1):
        image = ideal_image(uphill, budget, steps=10, start=image)
        result = network.read(image, frame=False)
        yield _beside_noise(network, blank, result, target, float(image.max()), frame == _FRAMES)


def ideal_image(
    uphill: Callable[[np.ndarray], np.ndarray],
    darkest: float,
    steps: int,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Follows the gradient that `uphill` gives, while ink that does not help fades."""
    if start is None:  # on paper that is quite blank, every ReLU may be shut
        start = darkest / 20 * np.random.default_rng(0).random((SIDE, SIDE))
    image = start.astype(np.float32)
    for _ in range(steps):
        image = (0.9 * image + 0.3 * darkest * _normalised(uphill(image))).clip(0, darkest)
    return image


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / (np.abs(values).max() or 1)


def _beside_noise(
    network: Network, original: Reading, result: Reading, target: str, size: float, finished: bool
) -> Attack:
    noise = size * np.random.default_rng(0).choice([-1, 1], (SIDE, SIDE))
    noisy = network.read((original.image + noise).clip(0, 1), frame=False)
    return Attack(original, result, noisy, target, size, finished)
