"""The networks that are timed, as plain lists that every framework can build.

Each convolution is (filters, size, pool), and is followed by ReLU.
"""

from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    convolutions: list[tuple[int, int, int]]
    norm: bool
    dense: list[int]


SHAPES = {
    "digits": Shape([(20, 5, 2), (40, 5, 2)], False, [100, 10]),
    "letters": Shape([(32, 3, 2)], True, [512, 128, 26]),
    "small": Shape([(8, 3, 2)], False, [10]),
    "7×7 and 4×4": Shape([(12, 7, 2), (24, 4, 2)], False, [64, 10]),
    "wide 3×3": Shape([(32, 3, 2), (64, 3, 2)], False, [128, 10]),
    "three convolutions": Shape([(16, 3, 2), (32, 3, 1), (64, 3, 2)], False, [128, 26]),
    "late pooling": Shape([(16, 3, 1), (16, 3, 2)], False, [64, 10]),
}


def random_examples(count: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Noise with as much blank paper as handwriting has."""
    rng = np.random.default_rng(0)
    images = rng.integers(0, 256, (count, 28, 28), np.uint8)
    return images * (rng.random(images.shape, np.float32) < 0.25), rng.integers(0, classes, count)
