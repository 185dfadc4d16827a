"""How a data set places a character in its 28×28 square."""

from dataclasses import dataclass
from typing import Literal

SIDE = 28


@dataclass(frozen=True)
class Framing:
    """`size`: the ink's longer side. `pen`: a stroke's width. Both in pixels of the 28×28."""

    size: float
    centre: Literal["mass", "box"]
    pen: float


DIGIT_FRAMING = Framing(size=20, centre="mass", pen=2.5)
LETTER_FRAMING = Framing(size=24, centre="box", pen=2.5)
