"""The Collector's drawings: a row of drawings for each class, which ends in a slot for the next."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cnn_explorable.ink.input_shape import SIDE, USUAL_SHAPE
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import CARD, INK, MUTED, ORANGE, RULE, ink_shades
from cnn_explorable.pictures.marks import (
    Box,
    Cells,
    Line,
    Mark,
    Outline,
    Panel,
    Picture,
    Rect,
    Text,
    counted,
)
from cnn_explorable.pictures.network.input_and_answer import SQUARE, InputSection
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading, highlight

ENOUGH = 3  # a class shows empty slots up to this many drawings
_NAMES, _TILE, _PITCH, _COLUMNS = 160, 2 * SIDE, 61, 12
_MARGIN = 9


class Slot(NamedTuple):
    """`place` is None for the name, and past the class's drawings for an empty slot."""

    name: str
    place: int | None


class DrawingRows:
    """`images` holds each class's (28, 28) images of 0..1."""

    def __init__(self, images: Mapping[str, list[np.ndarray]]) -> None:
        self._slots: dict[Slot, Rect] = {}
        self._rows: dict[str, Panel] = {}
        self._height = HEADING
        for name, own in images.items():
            self._add_row(name, own)

    def picture(self, hint: str, chosen: Slot) -> Picture:
        head = Rect(0, 0, WIDTH, HEADING)
        panels = [Panel(head, heading(head, "Drawings", hint)), *self._rows.values()]
        outlines = []
        if row := self._rows.get(chosen.name):
            outlines.append(Outline(row.rect.grown(-3), ORANGE, 1.5))
        if chosen.place is not None:
            outlines += highlight(self._slots[chosen])
        return Picture(WIDTH, self._height, panels, outlines)

    def slot_at(self, x: float, y: float) -> Slot | None:
        slots = (slot for slot, rect in self._slots.items() if rect.holds(x, y))
        rows = (Slot(name, None) for name, row in self._rows.items() if row.rect.holds(x, y))
        return next(slots, None) or next(rows, None)

    def _add_row(self, name: str, images: list[np.ndarray]) -> None:
        top, count = self._height + _MARGIN, len(images)
        marks: list[Mark] = [
            Text(14, top + 25, name, 16, INK, bold=True).within(_NAMES - 24),
            Text(14, top + 43, counted(count, "drawing"), 11.5, MUTED),
        ]
        for place in range(max(count + 1, ENOUGH)):
            line, column = divmod(place, _COLUMNS)
            tile = Rect(_NAMES + column * _PITCH, top + line * _PITCH, _TILE, _TILE)
            self._slots[Slot(name, place)] = tile
            if place < count:
                marks.append(Cells(tile, SIDE, ink_shades(images[place]).tobytes()))
            else:
                marks += _empty_slot(tile, next_one=place == count)
        height = tile.bottom + _MARGIN - self._height
        self._rows[name] = Panel(Rect(0, self._height, WIDTH, height), marks)
        self._height += int(height)


def _empty_slot(tile: Rect, next_one: bool) -> list[Mark]:
    x, y = tile.x + tile.width / 2, tile.y + tile.height / 2
    plus = [Line([(x - 8, y), (x + 8, y)], MUTED, 2), Line([(x, y - 8), (x, y + 8)], MUTED, 2)]
    return [Box(tile, RULE), Box(tile.grown(-1), CARD), *(plus if next_one else [])]


def unanswered(reading: Reading | None, *lines: str) -> Picture:
    """What lies beside the pad while no network knows the classes."""
    x = SQUARE + 2 * GUTTER
    area = Rect(x, 0, BESIDE - x, HEADING + SQUARE)
    words = [Text(x, HEADING + 46 + 24 * n, line, 16, MUTED) for n, line in enumerate(lines)]
    answer = Panel(area, [*heading(area, "Its answer", ""), *words])
    return Picture(
        BESIDE, area.height + 4, [*InputSection(GUTTER, USUAL_SHAPE).panels(reading), answer], []
    )
