"""Labelled grids of numbers in rows, each over its colour bar."""

import math
from typing import NamedTuple

import numpy as np

from cnn_explorable.pictures.colours import (
    GREYS,
    MUTED,
    PALETTE,
    RULE,
    ink_shades,
    signed_shades,
    text_colour_on,
)
from cnn_explorable.pictures.images import colour_cells
from cnn_explorable.pictures.marks import (
    Cells,
    Mark,
    Outline,
    Picture,
    Rect,
    Text,
    number,
)
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.pictures.tiles import snapped

_GAP, _LABEL, _BAR = 16, 20, 28
_LARGEST, _LARGEST_NUMBERED, _CELL = 168, 672, 46


class LabelledArray(NamedTuple):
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


def array_grid_picture(grids: list[LabelledArray], columns: int) -> Picture:
    room = (WIDTH - 2 + _GAP) // columns - _GAP
    cells = [grid.cell(room) for grid in grids]
    titles = [Text(0, 0, grid.label[:200], 12.5, bold=True).within(room) for grid in grids]
    widths = [
        math.ceil(max(grid.values.shape[1] * cell, title.width, min(room, 80)))
        for grid, cell, title in zip(grids, cells, titles, strict=True)
    ]
    lefts = np.cumsum([1] + [max(widths[n::columns], default=0) + _GAP for n in range(columns)])
    marks: list[Mark] = []
    top = bottom = right = 0
    last_bar = None
    for place, (grid, cell, title) in enumerate(zip(grids, cells, titles, strict=True)):
        if place and place % columns == 0:
            top = bottom + 10
        x, y = int(lefts[place % columns]), top + 1 + _LABEL * any(p.label for p in grids)
        height = max(len(grid.values) * cell, _BAR * (len(grid.values) == 1))
        rect = Rect(x, y, grid.values.shape[1] * cell, height)
        marks += [title._replace(x=x, y=y - 7), *_grid(grid, rect), Outline(rect, RULE, 1)]
        # A run of grids on one scale needs one bar.
        barred = grid.kind != "colour" and (grid.kind, grid.scale) != last_bar
        if barred:
            marks += _bar(grid, Rect(x, rect.bottom + 6, min(widths[place], _LARGEST), 6))
        last_bar = grid.kind, grid.scale
        bottom = max(bottom, math.ceil(rect.bottom) + (_BAR if barred else 1))
        right = max(right, x + widths[place] + 1)
    return Picture.of(right, bottom, marks)


def _grid(grid: LabelledArray, rect: Rect) -> list[Mark]:
    if grid.kind == "colour":
        return [colour_cells(rect, np.clip(grid.values / grid.scale, 0, 1) * 255)]
    shades, cell = grid.shades(grid.values), rect.width / grid.values.shape[1]
    marks: list[Mark] = [Cells(rect, shades.shape[1], shades.tobytes(), grid.palette.tobytes())]
    if grid.numbered:
        texts = np.vectorize(number)(grid.values, 2 if (grid.values % 1).any() else 0)
        widest = max(Text(0, 0, text, 1).width for text in texts.flat)
        size = max(snapped(min(0.84 * cell / widest, 0.45 * cell, 13)), 1)
        for (row, column), text in np.ndenumerate(texts):
            x = rect.x + (column + 0.5) * cell
            y = rect.y + (row + 0.5) * rect.height / len(texts) + 0.36 * size
            colour = text_colour_on(int(shades[row, column]), grid.palette)
            quiet = colour == text_colour_on(0) and grid.values[row, column] == 0
            marks.append(Text(x, y, text, size, MUTED if quiet else colour, "center"))
    return marks


def _bar(grid: LabelledArray, rect: Rect) -> list[Mark]:
    low = -grid.scale if grid.kind == "signed" else 0
    shades = grid.shades(np.linspace(low, grid.scale, 49))
    ends = [f"{end:z.3g}".replace("-", "−") for end in (low, grid.scale)]
    if grid.kind != "signed" and rect.width >= 80:
        words = ("paper", "ink") if grid.kind == "ink" else ("dark", "light")
        ends = [f"{end} {word}" for end, word in zip(ends, words, strict=True)]
    first = Text(rect.x, rect.bottom + 12, ends[0], 10.5, MUTED)
    labels = [first, first._replace(x=rect.right, text=ends[1], align="right")]
    if low and sum(label.width for label in labels) + 6 > rect.width:
        middle = rect.x + rect.width / 2
        labels = [first._replace(x=middle, text=f"±{grid.scale:.2g}", align="center")]
    return [Cells(rect, len(shades), shades.tobytes(), grid.palette.tobytes()), *labels]
