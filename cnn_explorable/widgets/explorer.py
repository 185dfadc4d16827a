"""Draw, and watch every layer respond."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.explain.arithmetic import Arithmetic, explain
from cnn_explorable.explain.cells import Cell, shapes_of
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import Picture, percent
from cnn_explorable.pictures.network.inspector import caption, inspector, value_text
from cnn_explorable.pictures.network.layout import ends_sheet, layers_sheet
from cnn_explorable.widgets.core.cell_selection import CellSelection

_KEYS = "Arrow keys move from number to number."
_ENDS, _LAYERS = 0, 2  # the pictures that can be pointed at; the inspector lies between


class Explorer(CellSelection):
    """A pad, what the network sees and answers, and its layers, with the sum behind any number.

    `layers` names those to show, as in `reading.layers`; all by default. `data` holds the images
    to pick from. Give another widget in place of a network to share its input and its network.
    """

    def __init__(
        self,
        network: Any = None,
        *,
        layers: Iterable[str] | None = None,
        data: Dataset | Examples | None = None,
    ) -> None:
        super().__init__(network, pad=True, data=data)
        self._shown = _checked_names(layers, self.network)
        self._shapes = {}
        self._arithmetic: Arithmetic | None = None
        self.lay_out(
            [f"The input and the answer. {_KEYS}", "The arithmetic.", f"The layers. {_KEYS}"]
        )
        self._views[1].add_class("cx-inspector").add_class("cx-still")
        self._views[_LAYERS].add_class("cx-layers")

    def adapt(self, network: Network) -> None:
        shapes = shapes_of(network)
        if shapes != self._shapes:
            self._shapes, self.pinned, self.pointed = shapes, None, None
        names = [stage.name for stage in network.stages]
        self._names = [name for name in names if self._shown is None or name in self._shown]
        self._sheets = {
            _ENDS: ends_sheet(network),
            _LAYERS: layers_sheet(network, self._names),
        }

    def pictures(self) -> list[Picture]:
        reading, cell, sheets = self.reading, self.selected(), self._sheets.values()
        # Pointing moves only the outlines.
        panels = self.cached("panels", reading, lambda: [each.panels(reading) for each in sheets])
        self._arithmetic = explain(self.network, reading, cell) if reading and cell else None
        ends, layers = (
            sheet.picture(own, self._arithmetic) for sheet, own in zip(sheets, panels, strict=True)
        )
        hint = (
            "Kept. Click it again to let go."
            if self.pinned
            else "Point at any cell; click to keep it."
        )
        return [ends, inspector(self.network, self._arithmetic, hint), layers]

    def summary(self) -> str:
        if self.reading is None or self._arithmetic is None:
            return "Nothing to read yet."
        title, place, _ = caption(self.network, self._arithmetic)
        answer = f"Read as {self.reading.label}, {percent(self.reading.confidence)}."
        return f"{answer} {title}, {place}: {value_text(self._arithmetic)}."

    def selected(self) -> Cell | None:
        """What the inspector explains. Left alone, the first shown layer's strongest value."""
        if self.reading is None:
            return None
        name = next(iter(self._names), "softmax")
        values = self.reading.layers[name]
        strongest = Cell(name, tuple(map(int, np.unravel_index(values.argmax(), values.shape))))
        return super().selected() or strongest


def _checked_names(layers: Iterable[str] | None, network: Network) -> list[str] | None:
    if layers is None:
        return None
    names, known = (
        [layers] if isinstance(layers, str) else list(layers),
        [s.name for s in network.stages],
    )
    if unknown := [name for name in names if name not in [*known, "input"]]:
        raise InputError(f"No layer is called {unknown[0]!r}. Choose from {', '.join(known)}.")
    return names
