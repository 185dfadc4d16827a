"""A layer that is a flat list: one square for each value, all on one scale."""

import math

import numpy as np

from cnn_explorable.explain.cells import Cell, Region
from cnn_explorable.networks.results import Reading
from cnn_explorable.networks.stages import Stage
from cnn_explorable.pictures.colours import MUTED, signed_shades, text_colour_on
from cnn_explorable.pictures.marks import Mark, Panel, Rect, Text, number
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.sections import HEADING, SIGNED_RAMP, heading, legend
from cnn_explorable.pictures.tiles import Strip, snapped

_LEGEND_ROOM = 130
_HEIGHT, _TALLEST, _TALLEST_CELL = 56, 112, 30
_LABELLED = 30  # a cell this wide has room for its number


class ListSection:
    """`rows` is chosen unless given. With `classes` the list is the raw scores, each named."""

    def __init__(
        self,
        stage: Stage,
        x: float,
        top: float,
        width: float,
        rows: int = 0,
        classes: tuple[str, ...] = (),
    ) -> None:
        self.stage, count = stage, stage.shape[0]
        named = bool(classes) and count * 20 <= width
        rows = 1 if named else rows or max(1, round(math.sqrt(count * _HEIGHT / width)))
        cell = width / math.ceil(count / rows)
        tall = max(min(max(cell, 20 / rows), _TALLEST_CELL, _TALLEST / rows), 2)
        self._body = Rect(x, top + HEADING, width, rows * snapped(tall))
        self.strip = Strip(self._body, count, rows)
        self._legend = Rect(x + width - _LEGEND_ROOM, top, _LEGEND_ROOM, HEADING)

        title, note, _ = words_for(stage)
        if classes:
            note += ": one raw score for each class"
        head = Rect(x, top, width - _LEGEND_ROOM, HEADING)
        self._fixed = [Panel(head, heading(head, title, f"{stage.name} · {note}"))]
        if named:
            line = Rect(x, self._body.bottom, width, 18)
            names: list[Mark] = [
                Text(x + (place + 0.5) * cell, line.y + 13, name, 12, MUTED, "center").within(cell)
                for place, name in enumerate(classes)
            ]
            self._fixed.append(Panel(line, names))
        self.bottom = max(self._body.bottom, self._fixed[-1].rect.bottom) + 4

    def panels(self, reading: Reading | None) -> list[Panel]:
        values = reading.layers[self.stage.name] if reading else np.zeros(self.stage.shape)
        scale = float(np.abs(values).max())
        shades = signed_shades(values, scale)
        marks: list[Mark] = [self.strip.atlas(shades)]
        if reading and self.strip.rect(0).width >= _LABELLED:
            for place, (value, shade) in enumerate(zip(values.tolist(), shades, strict=True)):
                x, y, width, height = self.strip.rect(place)
                text, colour = number(value, 1), text_colour_on(shade)
                marks.append(Text(x + width / 2, y + height / 2 + 4, text, 11, colour, "center"))
        ends = (number(-scale, 1), number(scale, 1)) if reading else ("−", "+")
        bar = legend(self._legend.right, self._legend.y + 17, *ends, SIGNED_RAMP)
        return [*self._fixed, Panel(self._legend, bar), Panel(self._body, marks)]

    def cell_at(self, x: float, y: float) -> Cell | None:
        index = self.strip.index_at(x, y)
        return Cell(self.stage.name, index) if index else None

    def rect(self, region: Region) -> Rect | None:
        return self.strip.rect(region.first[0]) if region.layer == self.stage.name else None
