"""Every filter of a convolution, untrained beside trained, and one of them large."""

import math
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cnn_explorable.ink.input_shape import CHANNEL_NAMES
from cnn_explorable.pictures.colours import CARD, GREEN, INK, MUTED, signed_shades, text_colour_on
from cnn_explorable.pictures.images import colour_cells, signed_colours
from cnn_explorable.pictures.marks import (
    Box,
    Mark,
    Outline,
    Panel,
    Picture,
    Rect,
    Text,
    counted,
    number,
)
from cnn_explorable.pictures.network.input_and_answer import SQUARE
from cnn_explorable.pictures.network.layout import GUTTER
from cnn_explorable.pictures.sections import HEADING, SIGNED_RAMP, WIDTH, heading, legend
from cnn_explorable.pictures.tiles import Tiles, snapped

_HALF = (WIDTH - 40) / 2
_LABEL = 16
_MOST_NUMBERED = 5


def filter_tiles(kernel: np.ndarray, x: float, y: float, room: float) -> Tiles:
    """One filter within a square: a kernel for each map that it reads, in reading order."""
    size, _, depth, _ = kernel.shape
    columns = math.ceil(math.sqrt(depth))
    cell = snapped(room / (columns * (size + 1) - 1))
    return Tiles(x, y, size, depth, columns, cell, gap=1, between_rows=cell)


class Gallery:
    """Both kernels are (rows, columns, maps read, filters). Each filter has its own scale."""

    def __init__(
        self, untrained: np.ndarray, own: np.ndarray, layer: str, title: str, in_colour: bool
    ) -> None:
        size, _, depth, self.count = own.shape
        self._in_colour = in_colour
        self.columns = 8 if depth == 1 or size <= 3 or in_colour else 6
        self._pitch = (_HALF + 7) / self.columns
        self._tiles = tiles = filter_tiles(
            own[:, :, :1] if in_colour else own, 0, 0, self._pitch - 7
        )
        self._width = tiles.columns * tiles.pitch - tiles.cell
        self._height = tiles.rows * tiles.pitch - tiles.cell
        self.bottom = self.rect(self.count - 1).bottom + _LABEL + 24
        self._own = own
        left, right = Rect(0, 0, _HALF, HEADING), Rect(WIDTH - _HALF, 0, _HALF, HEADING)
        kernels = f", each {depth} kernels" if depth > 1 else ""
        note = f"{layer} · {counted(self.count, 'filter')}{kernels} of {size} × {size}"
        foot = Rect(0, self.bottom - 22, WIDTH, 22)
        hint = "Point at a filter; click to keep it; click it again to switch it off or on."
        key = legend(WIDTH, foot.y + 16, "−n", "+n, with n under each filter", SIGNED_RAMP)
        if in_colour:
            words = "In colour: grey is 0, and the number under each filter is its largest weight."
            key = [Text(WIDTH, foot.y + 16, words, 11, MUTED, "right")]
        self._fixed = [
            Panel(left, heading(left, "Untrained", "a fresh draw of random weights, to compare")),
            Panel(right, heading(right, title, note)),
            Panel(foot, [Text(0, foot.y + 16, hint, 11, MUTED), *key]),
            *(self._panel(untrained, channel, 0) for channel in range(self.count)),
        ]
        self._on = [self._panel(own, channel, 1) for channel in range(self.count)]

    def rect(self, channel: int, half: int = 1) -> Rect:
        row, column = divmod(channel, self.columns)
        x = snapped(half * (WIDTH - _HALF) + column * self._pitch)
        return Rect(x, HEADING + row * (self._height + _LABEL + 6), self._width, self._height)

    def filter_at(self, x: float, y: float) -> int | None:
        half = int(x > WIDTH / 2)
        return next((n for n in range(self.count) if self.rect(n, half).grown(4).holds(x, y)), None)

    def picture(self, off: Collection[int], kept: int, pointed: int | None) -> Picture:
        own = [
            self._panel(self._own, n, 1, True) if n in off else p for n, p in enumerate(self._on)
        ]
        outlines = [Outline(self.rect(kept).grown(1), GREEN, 2.5)]
        if pointed is not None:
            outlines.append(Outline(self.rect(pointed).grown(1), GREEN, 1))
        return Picture(WIDTH, self.bottom, self._fixed + own, outlines)

    def _panel(self, kernel: np.ndarray, channel: int, half: int, off: bool = False) -> Panel:
        rect, weights = self.rect(channel, half), kernel[..., channel]
        scale, y = float(np.abs(weights).max()), rect.bottom + 13
        if self._in_colour:
            cells = colour_cells(rect, signed_colours(weights * (not off)))
        else:
            shades = signed_shades(weights, scale * (5 if off else 1))
            cells = replace(self._tiles, x=rect.x, y=rect.y).mosaic(shades)
        marks: list[Mark] = [
            cells,
            Text(rect.x, y, str(channel), 10, bold=True),
            Text(rect.right, y, number(scale), 9.5, MUTED, "right"),
        ]
        if off:
            x, y = rect.x + rect.width / 2, rect.y + rect.height / 2
            marks.append(Box(Rect(x - 13, y - 8, 26, 16), INK))
            marks.append(Text(x, y + 4, "off", 11, CARD, "center", True))
        return Panel(rect._replace(height=rect.height + _LABEL), marks)


def large_filter(kernel: np.ndarray, channel: int, off: bool, in_colour: bool) -> list[Panel]:
    """Lies beside the pad, with its weights written out where they fit."""
    weights, tiles = kernel[..., channel], filter_tiles(kernel, GUTTER, HEADING, SQUARE)
    scale, head = float(np.abs(weights).max()), Rect(GUTTER, 0, SQUARE + 8, HEADING)
    shades = signed_shades(weights, scale)
    marks = heading(head, f"Filter {channel}, off" if off else f"Filter {channel}", "")
    marks += legend(GUTTER + SQUARE, 17, number(-scale), number(scale), SIGNED_RAMP)
    marks.append(tiles.mosaic(shades))
    below = tiles.tile(tiles.count - 1).bottom + 17
    if in_colour:  # the fourth place is free
        marks.append(colour_cells(tiles.tile(3), signed_colours(weights)))
        for place, name in enumerate((*CHANNEL_NAMES, "together")):
            label = Text(tiles.tile(place).x + 4, tiles.tile(place).y + 12, name, 11)
            marks += [Box(Rect(label.x - 4, label.y - 12, label.width + 8, 16), CARD), label]
    elif tiles.count > 1 and below < HEADING + SQUARE - 3:
        words = f"a kernel for each of the {tiles.count} maps it reads"
        marks.append(Text(GUTTER, below, words, 11, MUTED))
    if tiles.count == 1 and tiles.side <= _MOST_NUMBERED:
        for index, weight in np.ndenumerate(weights):
            x, y, size, _ = tiles.rect(index, index)
            colour = text_colour_on(int(shades[index]))
            marks.append(
                Text(x + size / 2, y + size / 2 + 4.5, number(weight), 13, colour, "center")
            )
    return [Panel(head._replace(height=HEADING + SQUARE), marks)]
