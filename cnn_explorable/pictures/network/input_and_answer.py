"""The two ends of a network: the image that it sees, and its answer."""

import math

import numpy as np

from cnn_explorable.explain.cells import INPUT, Cell, Region
from cnn_explorable.ink.input_shape import InputShape, image_shape
from cnn_explorable.networks.results import Reading
from cnn_explorable.networks.stages import shape_text
from cnn_explorable.pictures.colours import INK, MUTED, ORANGE, PANEL, PAPER
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import Box, Mark, Panel, Rect, Text, percent
from cnn_explorable.pictures.sections import HEADING, heading
from cnn_explorable.pictures.tiles import Tiles, snapped

SQUARE = 224  # the side of the pad, and of the image beside it
_BARS = 118


class InputSection:
    """With `split`, an image in colour lies beside its red, green and blue."""

    def __init__(self, x: float, shape: InputShape, split: bool = False) -> None:
        self.shape, self.bottom = shape, HEADING + SQUARE
        side, gap = shape[0], math.ceil(shape[0] / 16)
        self.tiles = Tiles(x, HEADING, side, 1, 1, SQUARE / side)
        if split and shape[2] == 3:
            cell = SQUARE / (2 * side + gap)
            self.tiles = Tiles(x, HEADING, side, 3, 2, cell, gap, gap * cell)
        self._square, head = Rect(x, HEADING, SQUARE, SQUARE), Rect(x, 0, SQUARE, HEADING)
        note = shape_text(image_shape(shape)) + (", from 0 to 1" if shape[2] == 1 else ", 0 to 1")
        self._heading = Panel(head, heading(head, "What it sees", note))

    def panels(self, reading: Reading | None) -> list[Panel]:
        if reading is None:
            marks: list[Mark] = [Box(self._square, PAPER)]
        elif self.tiles.count == 1:
            marks = [image_cells(self._square, reading.image, reading.is_photograph)]
        else:
            marks = [
                *self.tiles.channels(reading.image),
                image_cells(self.tiles.tile(3), reading.image),
            ]
        return [self._heading, Panel(self._square, marks)]

    def cell_at(self, x: float, y: float) -> Cell | None:
        index = self.tiles.index_at(x, y)
        return Cell(INPUT, index) if index else None

    def rect(self, region: Region) -> Rect | None:
        if region.layer != INPUT:
            return None
        return self.tiles.rect((*region.first[:2], region.first[2] % self.tiles.count), region.last)


class AnswerSection:
    def __init__(self, classes: tuple[str, ...], x: float, width: float) -> None:
        self.classes, self.bottom = classes, HEADING + SQUARE
        self._pitch = width / len(classes)
        # Words take turns on two lines, which gives each twice the room.
        lines = 2 if any(Text(0, 0, name, 12).width > self._pitch + 2 for name in classes) else 1
        foot = 5 + 13 * lines
        self._bars = Rect(x, self.bottom - 18 - _BARS, width, _BARS + 18 - foot)
        self._verdict = Rect(x, HEADING, width, self._bars.y - HEADING)
        head, line = Rect(x, 0, width, HEADING), Rect(x, self._bars.bottom, width, foot)
        names: list[Mark] = []
        for place, name in enumerate(classes if self._pitch >= 10 else ()):
            room, y = lines * self._pitch, line.y + 15 + 13 * (place % lines)
            label = Text(0, y, name, 12, MUTED, "center").fitted(room, 10).within(room + 2)
            middle = min(max((place + 0.5) * self._pitch, label.width / 2), width - label.width / 2)
            names.append(label._replace(x=x + middle))
        note = f"softmax · {len(classes)} shares that sum to 100%"
        self._fixed = [Panel(head, heading(head, "Its answer", note)), Panel(line, names)]

    def panels(self, reading: Reading | None) -> list[Panel]:
        slots = [self._slot(place) for place in range(len(self.classes))]
        bars: list[Mark] = [Box(slot, PANEL) for slot in slots]
        if reading:
            shares = reading.probabilities.tolist()
            for slot, share in zip(slots, shares, strict=True):
                if (height := round(share * slot.height * 2) / 2) > 0:
                    bar = Rect(slot.x, slot.bottom - height, slot.width, height)
                    bars.append(Box(bar, ORANGE))
        return [*self._fixed, Panel(self._verdict, self._words(reading)), Panel(self._bars, bars)]

    def _words(self, reading: Reading | None) -> list[Mark]:
        x, y, width, _ = self._verdict
        if reading is None:
            return [Text(x, y + 46, "Nothing to read yet.", 16, MUTED)]
        label = Text(x, y + 66, reading.label, 76, INK, bold=True)
        if label.width > width / 2 or max(map(len, self.classes)) > 2:  # words, all in one size
            label = label._replace(y=y + 52, size=30).within(width / 2)
        x += max(label.width + 14, 88)  # the same place for every single character
        rivals = np.argsort(-reading.probabilities, kind="stable")[1:3]
        others = [f"{self.classes[i]} ({percent(reading.probabilities[i])})" for i in rivals]
        then = Text(x, y + 65, f"then {' and '.join(others)}" if others else "", 13, MUTED)
        share = Text(x, y + 38, percent(reading.confidence), 26, INK, bold=True)
        return [label, share, then.within(self._verdict.right - x)]

    def _slot(self, place: int) -> Rect:
        gap = min(self._pitch / 5, 6)
        x = snapped(self._bars.x + place * self._pitch + gap / 2)
        return Rect(x, self._bars.y, snapped(self._pitch - gap), self._bars.height)

    def cell_at(self, x: float, y: float) -> Cell | None:
        if not self._bars._replace(height=_BARS + 18).holds(x, y):
            return None
        place = int((x - self._bars.x) / self._pitch)
        return Cell("softmax", (min(place, len(self.classes) - 1),))

    def rect(self, region: Region) -> Rect | None:
        if region.layer != "softmax":
            return None
        return self._bars._replace(
            x=self._bars.x + region.first[0] * self._pitch, width=self._pitch
        )
