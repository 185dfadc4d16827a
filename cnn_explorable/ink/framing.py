"""How a data set places a character in its square."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.ink.input_shape import SIDE


@dataclass(frozen=True)
class Framing:
    """`size`: the ink's longer side. `pen`: a stroke's width. Both in 28ths of the square.

    Both are measured at half strength. `centre` says whose recipe is followed: MNIST's, which
    centres the ink's "mass", or EMNIST's, which centres its "box" and has softer edges.
    """

    size: float
    centre: Literal["mass", "box"]
    pen: float

    def __post_init__(self) -> None:
        if self.centre not in ("mass", "box"):
            raise InputError(f"A framing's centre is 'mass' or 'box', not {self.centre!r}.")
        if not (_is_number(self.size) and 0 < self.size <= SIDE):
            raise InputError(
                f"A framing's size is a number above 0 and at most {SIDE}, not {self.size!r}."
            )
        if not (_is_number(self.pen) and 0 < self.pen < self.size):
            raise InputError(
                f"A framing's pen is a number above 0 and below its size, not {self.pen!r}."
            )

    @property
    def edge(self) -> float:
        """The distance over which ink fades to paper. EMNIST was blurred before it was shrunk."""
        return 1.0 if self.centre == "mass" else 1.7

    def shift_to_mass(self, image: np.ndarray) -> np.ndarray:
        """The (x, y) move that centres the mass of a grey image whose box is centred.

        MNIST puts the mass on pixel (14, 14), half a pixel past the middle. The move stops short
        where it would push ink off the square.
        """
        profiles = np.stack([image.sum(axis=0), image.sum(axis=1)])
        mass = profiles @ np.arange(len(image)) / max(image.sum(), 1e-9)
        room = np.argmax(profiles > 0, axis=1)
        return np.clip(len(image) / 2 - mass, -room, room)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


# Within the usual range of the official training images; docs/ink.md has the measurements.
DIGIT_FRAMING = Framing(size=20, centre="mass", pen=2.5)
LETTER_FRAMING = Framing(size=23, centre="box", pen=2.5)  # a fine pen keeps loops open
