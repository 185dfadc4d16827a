"""Gradient ascent on the image: the smallest change that gets an answer, and an ideal image."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from cnn_explorable.explain.saliency import gradient
from cnn_explorable.ink.input_shape import blank_image
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading

_GROWTH = 0.004  # of the allowed change, from one try to the next: about one grey level
_FRAMES = 8
_PRICE_OF_INK = 0.08  # as a share of the steepest gradient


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
    start, result, size = original.image, original, 0.0
    momentum = np.zeros(start.shape)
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


def from_blank_paper(network: Network, target: str) -> Iterator[Attack]:
    """What the class wants to see, beside the same ink scattered at random."""
    from scipy.ndimage import gaussian_filter  # here, because SciPy is slow to import

    rng, number = np.random.default_rng(0), network.classes.index(target)
    paper = blank_image(network.input_shape)
    from_middle = np.hypot(*np.indices(paper.shape)[:2] - (len(paper) - 1) / 2)
    where_writing_is = np.exp(-((from_middle / (0.4 * len(paper))) ** 4))

    def uphill(image: np.ndarray) -> np.ndarray:
        """Shaken, blurred and sparing with ink, or the image would be specks that mean nothing."""
        shift = rng.integers(-1, 2, 2)
        shaken = np.roll(gradient(network, np.roll(image, shift, (0, 1)), number), -shift, (0, 1))
        return (
            _normalised(gaussian_filter(shaken, 1, axes=(0, 1)) * where_writing_is) - _PRICE_OF_INK
        )

    blank = network.read(paper, frame=False)
    every_tenth = islice(
        ascent_from_blank_paper(uphill, paper.shape, rate=0.2), 9, 10 * _FRAMES, 10
    )
    for frame, image in enumerate(every_tenth, 1):
        scattered = np.random.default_rng(0).permutation(image.ravel()).reshape(image.shape)
        result, noisy = (network.read(each, frame=False) for each in (image, scattered))
        yield Attack(blank, result, noisy, target, float(image.max()), frame == _FRAMES)


def ascent_from_blank_paper(
    uphill: Callable[[np.ndarray], np.ndarray], shape: tuple[int, ...], rate: float
) -> Iterator[np.ndarray]:
    """Images without end, which follow the gradient `uphill`. Ink that does not help fades."""
    # On paper that is quite blank, every ReLU may be shut.
    image = np.random.default_rng(0).random(shape, np.float32) / 20
    momentum = np.zeros(shape)
    while True:
        momentum = 0.8 * momentum + _normalised(uphill(image))
        image = (0.95 * image + rate * _normalised(momentum)).clip(0, 1).astype(np.float32)
        yield image


def _normalised(values: np.ndarray) -> np.ndarray:
    return values / (np.abs(values).max() or 1)


def _beside_noise(
    network: Network, original: Reading, result: Reading, target: str, size: float, finished: bool
) -> Attack:
    noise = size * np.random.default_rng(0).choice([-1, 1], original.image.shape)
    noisy = network.read((original.image + noise).clip(0, 1), frame=False)
    return Attack(original, result, noisy, target, size, finished)
