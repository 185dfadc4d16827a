"""What all charts share: plotly's look, and the axes of a chart that we paint."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cnn_explorable.pictures.colours import BLUE, CARD, INK, MUTED, ORANGE, PANEL
from cnn_explorable.pictures.marks import Box, Mark, Rect, Text

LOOK = {
    "template": {},
    "paper_bgcolor": CARD,
    "plot_bgcolor": CARD,
    "font": {"family": "Inter, Segoe UI, Helvetica Neue, Arial, sans-serif", "color": INK},
}
AXIS = {"gridcolor": PANEL, "zerolinecolor": PANEL, "fixedrange": True}
_COLOURS = (ORANGE, BLUE, "#00875f", "#8a4fc9", "#b0306c", "#6f6a00", INK)


def series_colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


class Axes(NamedTuple):
    """`across` and `up` are the values at the edges of `area`."""

    area: Rect
    across: tuple[float, float]
    up: tuple[float, float]

    def place(self, x: float, y: float) -> tuple[float, float]:
        area, (left, right), (low, high) = self
        return (
            area.x + (x - left) / (right - left) * area.width,
            area.bottom - (y - low) / (high - low) * area.height,
        )

    def places(self, xs: Iterable[float], ys: Iterable[float]) -> list[tuple[float, float]]:
        return [self.place(x, y) for x, y in zip(xs, ys, strict=True)]

    def grid(self, x_labels: Mapping[float, str], y_labels: Mapping[float, str]) -> list[Mark]:
        area, room = self.area, self.area.width / len(x_labels)
        marks: list[Mark] = []
        for value, label in y_labels.items():
            _, y = self.place(0, value)
            marks.append(Box(Rect(area.x, y, area.width, 1), PANEL))
            marks.append(Text(area.x - 5, y + 4, label, 11, MUTED, "right"))
        for value, label in x_labels.items():
            x, _ = self.place(value, 0)
            marks.append(Text(x, area.bottom + 16, label, 11, MUTED, "center").within(room))
        return marks


def round_ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Evenly spaced round numbers, from at most `low` to at least `high`."""
    rough = (high - low or abs(high) or 1) / most
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return [float(f"{count * step:.12g}") for count in range(first, max(last, first + 1) + 1)]
