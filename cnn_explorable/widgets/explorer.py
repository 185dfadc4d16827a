"""Draw, and watch every layer respond."""

import html
from collections.abc import Iterable
from functools import partial
from typing import Any

import ipywidgets
import numpy as np
import traitlets
from PIL import Image

from ..data.examples import Dataset, Examples
from ..errors import InputError
from ..explain.arithmetic import explain
from ..explain.cells import Cell, shapes_of
from ..networks.network import Network
from ..networks.results import Reading
from ..pictures.explorer import ends_sheet, layers_sheet, pad_image, still
from ..pictures.inspector import caption, inspector, value_text
from ..pictures.marks import percent
from ..pictures.sections import Sheet
from .card import Card, Problem
from .pad import Pad
from .picker import Picker
from .state import State
from .view import Point, View

_ARROWS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, -1), "ArrowDown": (0, 1)}
_KEYS = "Arrow keys move from number to number."


class Explorer(Card):
    """A pad, what `network` sees and answers, and its layers, with the sum behind any number.

    `layers` names those to show, as in `reading.layers`; all by default. `data` holds the images
    to pick from. Give another explorer's `state` in place of a network to share its input.
    """

    pointed = traitlets.Instance(Cell, allow_none=True, help="The cell under the pointer.")
    pinned = traitlets.Instance(Cell, allow_none=True, help="The cell that was clicked.")

    def __init__(
        self,
        network: Network | State,
        *,
        layers: Iterable[str] | None = None,
        data: Dataset | Examples | None = None,
    ) -> None:
        self.state = network if isinstance(network, State) else State(network)
        self._shown = _checked_names(layers, self.state.network)
        self.pad, self._picker = Pad(self.state), Picker(self.state, data)
        if self.state.reading is None:
            self.pad.show_example()
        self._ends = self._view(0, f"The input and the answer. {_KEYS}")
        self._layers = self._view(1, f"The network's layers. {_KEYS}").add_class("cx-layers")
        self._inspector = (
            View("The arithmetic of one number.").add_class("cx-inspector").add_class("cx-still")
        )
        self._caption = ipywidgets.HTML().add_class("cx-caption")
        controls = ipywidgets.HBox([self._picker, self._caption]).add_class("cx-controls")
        beside = ipywidgets.VBox([self._ends, controls]).add_class("cx-beside")
        top = ipywidgets.HBox([self.pad, beside]).add_class("cx-top")
        super().__init__([top, Problem(self.state), self._inspector, self._layers])

        self._network: Network | None = None
        self.state.observe(self._paint, ["reading", "network"])
        self.state.observe(self._write, "caption")
        self.observe(self._inspect, ["pointed", "pinned"])
        self._paint()
        self._write()

    @property
    def reading(self) -> Reading | None:
        """What the network makes of the input, or None while the pad is empty."""
        return self.state.reading

    def show(self, source: Any, *, frame: bool = True) -> None:
        """Show anything that `Network.read` takes, or with None clear the pad."""
        self.state.show(source, frame=frame)

    def pick(self, *, label: str | None = None, index: int | None = None) -> None:
        """Show the data set's image at `index`, or a random one; with `label`, of that class."""
        self._picker.pick(label=label, index=index)

    def picture(self, note: str = "") -> Image.Image:
        rows = [view.picture for view in (self._ends, self._inspector, self._layers)]
        return still(pad_image(self.pad.paper.title, self.pad.strokes), rows, note)

    @traitlets.validate("pointed", "pinned")
    def _existing(self, proposal: Any) -> Cell | None:
        if (cell := proposal.value) is not None:
            shape = shapes_of(self.state.network).get(cell.layer, ())
            if len(cell.index) != len(shape) or not all(
                0 <= place < side for place, side in zip(cell.index, shape, strict=True)
            ):
                raise InputError(
                    f"This network has no cell {cell}. See reading.layers for its shapes."
                )
        return cell

    def _view(self, sheet: int, label: str) -> View:
        handlers = (self._point, self._click, self._press)
        return View(label, *(partial(self._handle, handler, sheet) for handler in handlers))

    def _handle(self, handler: Any, sheet: int, event: Any) -> None:
        with self.state.reporting():
            handler(self._sheets[sheet], event)

    def _point(self, sheet: Sheet, place: Point | None) -> None:
        self.pointed = sheet.cell_at(*place) if place else None

    def _click(self, sheet: Sheet, place: Point) -> None:
        cell = sheet.cell_at(*place)
        self.pinned = None if cell == self.pinned else cell

    def _press(self, sheet: Sheet, key: str) -> None:
        cell = sheet.neighbour(self._selected(), *_ARROWS[key]) if key in _ARROWS else None
        with self.hold_trait_notifications():
            self.pinned, self.pointed = cell, None

    def _selected(self) -> Cell | None:
        """What the inspector explains. Left alone, the first shown layer's strongest value."""
        if self.reading is None:
            return None
        name = next(
            (n for n in self.reading.layers if self._shown is None or n in self._shown), "softmax"
        )
        values = self.reading.layers[name]
        strongest = Cell(name, tuple(map(int, np.unravel_index(values.argmax(), values.shape))))
        return self.pinned or self.pointed or strongest

    def _paint(self, change: Any = None) -> None:
        network, before = self.state.network, self._network
        if change is not None and change.name == "network" and self.reading is not None:
            return  # the new network's reading repaints it
        if network is not before:
            self._network = network
            names = [stage.name for stage in network.stages] if self._shown is None else self._shown
            self._sheets = (ends_sheet(network), layers_sheet(network, names))
        self._panels = [sheet.panels(self.reading) for sheet in self._sheets]
        with self.hold_trait_notifications():
            if before is not None and before.stages != network.stages:
                self.pinned = self.pointed = None
        self._inspect()

    def _inspect(self, _: object = None) -> None:
        network, reading, cell = self.state.network, self.reading, self._selected()
        arithmetic = explain(network, reading, cell) if reading and cell else None
        for view, sheet, panels in zip(
            (self._ends, self._layers), self._sheets, self._panels, strict=True
        ):
            view.show(sheet.picture(panels, arithmetic))
        hint = (
            "Kept. Click it again to let go."
            if self.pinned
            else "Point at any cell; click to keep it."
        )
        self._inspector.show(inspector(network, arithmetic, hint))
        summary = "Nothing to read yet."
        if reading and arithmetic:
            title, place, _ = caption(network, arithmetic)
            summary = f"Read as {reading.label}, {percent(reading.confidence)}. "
            summary += f"{title}, {place}: {value_text(arithmetic)}."
        self.describe(summary)

    def _write(self, _: object = None) -> None:
        self._caption.value = html.escape(self.state.caption)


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
