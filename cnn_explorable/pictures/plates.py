"""Labelled grids of numbers in rows, each over its colour bar."""

import math
from typing import NamedTuple

import numpy as np

from .channels import colour_cells
from .colours import GREYS, MUTED, PALETTE, RULE, ink_shades, signed_shades, text_colour_on
from .marks import Cells, Mark, Outline, Picture, Rect, Text, number
from .sections import WIDTH
from .tiles import snapped

_GAP, _LABEL, _BAR = 16, 20, 28
_LARGEST, _LARGEST_NUMBERED, _CELL = 168, 672, 46


class Plate(NamedTuple):
    """`kind` is "ink", "light", "signed" or "colour", and `scale` is the value of full colour."""

    label: str
    values: np.ndarray
    kind: str
    scale: float
    numbered: bool

    @property
    def palette(self) -> np.ndarray:
        return GREYS if self.kind == "light" else PALETTE

    def shades(self, values: np.ndarray) -> np.ndarray:
        if self.kind == "signed":
            return signed_shades(values, self.scale)
        shares = np.clip(values / self.scale, 0, 1)
        return ink_shades(shares) if self.kind == "ink" else signed_shades(2 * shares - 1, 1)

    def cell(self, room: float) -> float:
        rows, columns = self.values.shape[:2]
        if self.numbered:
            return snapped(min(room / columns, _LARGEST_NUMBERED / rows, _CELL))
        width = room if columns > 2 * rows else min(room, _LARGEST)  # a strip may run on
        return snapped(min(width / columns, _LARGEST / rows, _CELL))


def plates_picture(plates: list[Plate], columns: int) -> Picture:
    room = (WIDTH - 2 + _GAP) // columns - _GAP
    cells = [plate.cell(room) for plate in plates]
    titles = [Text(0, 0, plate.label[:200], 12.5, bold=True).within(room) for plate in plates]
    widths = [
        math.ceil(max(plate.values.shape[1] * cell, title.width, min(room, 80)))
        for plate, cell, title in zip(plates, cells, titles, strict=True)
    ]
    lefts = np.cumsum([1] + [max(widths[n::columns], default=0) + _GAP for n in range(columns)])
    marks: list[Mark] = []
    top = bottom = right = 0
    last_bar = None
    for place, (plate, cell, title) in enumerate(zip(plates, cells, titles, strict=True)):
        if place and place % columns == 0:
            top = bottom + 10
        x, y = int(lefts[place % columns]), top + 1 + _LABEL * any(p.label for p in plates)
        height = max(len(plate.values) * cell, _BAR * (len(plate.values) == 1))
        rect = Rect(x, y, plate.values.shape[1] * cell, height)
        marks += [title._replace(x=x, y=y - 7), *_grid(plate, rect), Outline(rect, RULE, 1)]
        # A run of plates on one scale needs one bar.
        barred = plate.kind != "colour" and (plate.kind, plate.scale) != last_bar
        if barred:
            marks += _bar(plate, Rect(x, rect.bottom + 6, min(widths[place], _LARGEST), 6))
        last_bar = plate.kind, plate.scale
        bottom = max(bottom, math.ceil(rect.bottom) + (_BAR if barred else 1))
        right = max(right, x + widths[place] + 1)
    return Picture.of(right, bottom, marks)


def _grid(plate: Plate, rect: Rect) -> list[Mark]:
    if plate.kind == "colour":
        return [colour_cells(rect, np.clip(plate.values / plate.scale, 0, 1) * 255)]
    shades, cell = plate.shades(plate.values), rect.width / plate.values.shape[1]
    marks: list[Mark] = [Cells(rect, shades.shape[1], shades.tobytes(), plate.palette.tobytes())]
    if plate.numbered:
        texts = np.vectorize(number)(plate.values, 2 * bool((plate.values % 1).any()))
        widest = max(Text(0, 0, text, 1).width for text in texts.flat)
        size = max(snapped(min(0.84 * cell / widest, 0.45 * cell, 13)), 1)
        for (row, column), text in np.ndenumerate(texts):
            x = rect.x + (column + 0.5) * cell
            y = rect.y + (row + 0.5) * rect.height / len(texts) + 0.36 * size
            colour = text_colour_on(int(shades[row, column]), plate.palette)
            quiet = colour == text_colour_on(0) and plate.values[row, column] == 0
            marks.append(Text(x, y, text, size, MUTED if quiet else colour, "center"))
    return marks


def _bar(plate: Plate, rect: Rect) -> list[Mark]:
    low = -plate.scale if plate.kind == "signed" else 0
    shades = plate.shades(np.linspace(low, plate.scale, 49))
    ends = [f"{end:z.3g}".replace("-", "−") for end in (low, plate.scale)]
    if plate.kind != "signed" and rect.width >= 80:
        words = ("paper", "ink") if plate.kind == "ink" else ("dark", "light")
        ends = [f"{end} {word}" for end, word in zip(ends, words, strict=True)]
    first = Text(rect.x, rect.bottom + 12, ends[0], 10.5, MUTED)
    labels = [first, first._replace(x=rect.right, text=ends[1], align="right")]
    if low and sum(label.width for label in labels) + 6 > rect.width:
        middle = rect.x + rect.width / 2
        labels = [first._replace(x=middle, text=f"±{plate.scale:.2g}", align="center")]
    return [Cells(rect, len(shades), shades.tobytes(), plate.palette.tobytes()), *labels]
