"""What a picture is made of. Lengths are CSS pixels; painters draw at `SHARPNESS` times that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageFont

from cnn_explorable.pictures.colours import CLEAR, INK, PALETTE, dark_palette

SHARPNESS = 2
Point = tuple[float, float]


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def grown(self, margin: float) -> "Rect":
        x, y, width, height = self
        return Rect(x - margin, y - margin, width + 2 * margin, height + 2 * margin)


class Text(NamedTuple):
    """One line, with `y` on its baseline."""

    x: float
    y: float
    text: str
    size: float = 13
    colour: str = INK
    align: Literal["left", "center", "right"] = "left"
    bold: bool = False

    @property
    def width(self) -> float:
        return font(100, self.bold).getlength(self.text) * self.size / 100

    def fitted(self, room: float, least: float = 7) -> "Text":
        """Smaller, if need be, down to the size `least`."""
        if self.width <= room:
            return self
        return self._replace(size=max(math.floor(2 * self.size * room / self.width) / 2, least))

    def within(self, room: float) -> "Text":
        """Cut short with an ellipsis, if need be."""
        text, kept = self, min(len(self.text), int(room))
        while kept > 1 and text.width > room:
            kept -= 1
            text = self._replace(text=self.text[:kept].rstrip() + "…")
        return text


class Box(NamedTuple):
    rect: Rect
    colour: str


@dataclass(frozen=True)
class Outline:
    """A line just outside `rect`."""

    rect: Rect
    colour: str
    width: float = 2


class Cells(NamedTuple):
    """A grid of palette entries, stretched over `rect` and never smoothed."""

    rect: Rect
    columns: int
    shades: bytes
    palette: bytes = PALETTE.tobytes()

    @classmethod
    def at(cls, x: float, y: float, shades: np.ndarray, cell: float) -> "Cells":
        rows, columns = shades.shape
        return cls(Rect(x, y, columns * cell, rows * cell), columns, shades.tobytes())

    def image(self, dark: bool = False) -> Image.Image:
        image = Image.frombytes("P", (self.columns, len(self.shades) // self.columns), self.shades)
        image.putpalette(dark_palette(self.palette) if dark else self.palette)
        image.info["transparency"] = CLEAR
        return image


class Line(NamedTuple):
    points: list[Point]
    colour: str
    width: float = 1


class Dots(NamedTuple):
    """Discs or, with a `ring` of that width, circles."""

    points: list[Point]
    radius: float
    colour: str
    ring: float = 0


class Curve(NamedTuple):
    """A cubic Bézier curve through the first and the last of its four points."""

    controls: tuple[Point, Point, Point, Point]
    colour: str
    width: float

    def line(self) -> Line:
        t = np.linspace(0, 1, 33)[:, None]
        shares = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
        return Line([(x, y) for x, y in shares @ self.controls], self.colour, self.width)


class Veil(NamedTuple):
    """Fades what lies in `rect`, except in the `holes`, which do not overlap."""

    rect: Rect
    holes: list[Rect]
    opacity: float


Mark = Text | Box | Outline | Cells | Line | Dots
OverlayMark = Mark | Curve | Veil


class Panel(NamedTuple):
    """Marks that change together. Panels never overlap, so each can be repainted alone."""

    rect: Rect
    marks: list[Mark]


class Picture(NamedTuple):
    """The `overlay` lies over the panels, so that it can change without repainting any."""

    width: float
    height: float
    panels: list[Panel]
    overlay: Sequence[OverlayMark]

    @classmethod
    def of(cls, width: float, height: float, marks: list[Mark]) -> "Picture":
        """A picture that is always repainted whole."""
        return cls(width, height, [Panel(Rect(0, 0, width, height), marks)], [])


@cache
def font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    path = Path(__file__).parent / "fonts" / f"Inter-{'SemiBold' if bold else 'Regular'}.otf"
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def number(value: float, decimals: int = 2) -> str:
    """With a true minus sign, none on a zero, and fewer decimals as the number grows."""
    if abs(value) >= 1e5:
        return f"{value:.0e}".replace("-", "−")
    spare = decimals + 1 - len(str(int(abs(value))))
    return f"{value:z.{max(spare, 0)}f}".replace("-", "−")


def significant(value: float) -> str:
    """For a number that may be tiny, as gradients are: 1.23, or 1.2e−5."""
    if value == 0 or abs(value) >= 0.1:
        return number(value)
    mantissa, power = f"{value:.1e}".split("e")
    return (f"{value:.3f}" if abs(value) >= 0.01 else f"{mantissa}e{int(power)}").replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def percent(share: float) -> str:
    """Never a flat 0% or 100%, which softmax cannot give."""
    return "<0.1%" if share < 0.0005 else ">99.9%" if share >= 0.9995 else f"{share:.1%}"
