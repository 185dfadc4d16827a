"""Filters to pick from: the presets, each beside its map, and those that a network learned."""

import math

import numpy as np

from cnn_explorable.explain.sliding import PRESETS, Slide
from cnn_explorable.pictures.colours import GREYS, MUTED, PALETTE, RULE, signed_shades
from cnn_explorable.pictures.marks import Cells, Mark, Outline, Panel, Picture, Rect, Text
from cnn_explorable.pictures.sections import HEADING, SIGNED_RAMP, WIDTH, heading, highlight, legend

_PITCH, _MAP, _PRESET = WIDTH // len(PRESETS), 65, 30
_LEARNED = HEADING + _MAP + 26  # where the second part begins
_COLUMNS, _MOST = 32, 128


class FilterPresets:
    """`slots` says where each choice lies: a preset's name, or a learned filter's index."""

    def __init__(self, learned: list[Slide], about: str) -> None:
        self._learned, self._about, self._count = learned[:_MOST], about, len(learned)
        self.slots: dict[str | int, Rect] = {
            name: Rect(place * _PITCH + 2, HEADING, _PRESET + 4 + _MAP, _MAP)
            for place, name in enumerate(PRESETS)
        }
        pitch = WIDTH // max(min(len(learned), _COLUMNS), 20)
        side = pitch - 7 if pitch < 34 else 35
        for index in range(len(self._learned)):
            row, column = divmod(index, _COLUMNS)
            y = _LEARNED + HEADING + row * (side + 20)
            self.slots[index] = Rect(column * pitch + 2, y, side, side)
        self._height = _LEARNED + HEADING + math.ceil(len(self._learned) / _COLUMNS) * (side + 20)

    def choice_at(self, x: float, y: float) -> str | int | None:
        under = (choice for choice, slot in self.slots.items() if slot.grown(2).holds(x, y))
        return next(under, None)

    def picture(self, panels: list[Panel], chosen: str | int) -> Picture:
        outlines = highlight(self.slots[chosen]) if chosen in self.slots else []
        return Picture(WIDTH, self._height, panels, outlines)

    def panels(self, image: np.ndarray, grey: bool) -> list[Panel]:
        palette, top = (GREYS if grey else PALETTE).tobytes(), Rect(0, 0, WIDTH, _LEARNED)
        presets = heading(top, "Presets", "each beside its map · click one")
        presets += legend(WIDTH, 17, "−", "+, each on its own scale", SIGNED_RAMP)
        for name, weights in PRESETS.items():
            slot, slide = self.slots[name], Slide(image, np.array(weights))
            kernel = Rect(slot.x, slot.y + (_MAP - _PRESET) / 2, _PRESET, _PRESET)
            presets += [
                *_kernel(slide.weights, kernel, palette),
                _cells(slide.map, Rect(slot.right - _MAP, slot.y, _MAP, _MAP)),
                Text(slot.x + slot.width / 2, slot.bottom + 16, name, 12, MUTED, "center"),
            ]
        below = Rect(0, _LEARNED, WIDTH, self._height - _LEARNED)
        learned: list[Mark] = heading(below, "Learned", self._note())
        for index, slide in enumerate(self._learned):
            slot = self.slots[index]
            learned += [
                *_kernel(slide.weights, slot, palette),
                Text(slot.x + slot.width / 2, slot.bottom + 13, str(index), 10, MUTED, "center"),
            ]
        return [Panel(top, presets), Panel(below, learned)]

    def _note(self) -> str:
        if not self._count:
            return "none: this network does not begin with a convolution"
        if self._count > _MOST:
            return f"conv1 · filters 0 to {_MOST - 1}; the menu has all {self._count:,}"
        return self._about


def _kernel(weights: np.ndarray, rect: Rect, palette: bytes) -> list[Mark]:
    return [_cells(weights, rect)._replace(palette=palette), Outline(rect, RULE, 1)]


def _cells(values: np.ndarray, rect: Rect) -> Cells:
    return Cells(rect, len(values), signed_shades(values, np.abs(values).max()).tobytes())
