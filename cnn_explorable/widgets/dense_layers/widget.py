"""Follow the maps into the flat list and through the dense layers, and open up one neuron."""

from functools import partial
from typing import Any

import ipywidgets
import traitlets

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.explain.arithmetic import explain
from cnn_explorable.explain.cells import Cell, Region, shapes_of
from cnn_explorable.explain.neurons import (
    cells_holding_value,
    dense_stages,
    layers_from_maps,
    neuron_of,
    with_random_dense,
)
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import Picture, Point
from cnn_explorable.pictures.network.inspector import caption, inspector, value_text
from cnn_explorable.pictures.network.layout import ends_sheet, layers_sheet
from cnn_explorable.pictures.sections import outlined_sheet
from cnn_explorable.widgets.core.checks import (
    checked_cell,
    checked_channels,
    checked_choice,
    checked_layer,
)
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.core.widget import InputWidget
from cnn_explorable.widgets.dense_layers.picture import neuron_picture, neuron_sheet

_WEIGHTS = ("trained", "random")
_KEYS = "Arrow keys move from number to number."
_ENDS, _LAYERS, _NEURON = 0, 2, 3  # the inspector lies after the first


class DenseLayers(InputWidget):
    """`layer` and `neuron` choose the neuron. `weights="random"` untrains every dense layer."""

    layer = traitlets.Unicode().tag(redraw=True)
    neuron = traitlets.Int().tag(redraw=True)
    weights = traitlets.Unicode("trained").tag(redraw=True)
    pointed = traitlets.Instance(Cell, allow_none=True).tag(redraw=True)
    pinned = traitlets.Instance(Cell, allow_none=True).tag(redraw=True)

    def __init__(self, network: Any = None, *, data: Dataset | Examples | None = None) -> None:
        super().__init__(network, data=data)
        self._shapes: dict[str, tuple[int, ...]] = {}
        self._menu = Choice("Layer", self.state, partial(setattr, self, "layer"))
        controls = [
            self._menu,
            self.control("neuron", ipywidgets.IntText(description="Neuron")),
            self.control(
                "weights", ipywidgets.ToggleButtons(options=_WEIGHTS, description="Weights")
            ),
        ]
        labels = [f"The input and the answer. {_KEYS}", "The arithmetic.", f"The layers. {_KEYS}"]
        self.lay_out([*labels, f"The neuron’s weights. {_KEYS}"], controls)
        self._views[1].add_class("cx-inspector").add_class("cx-still")
        self.add_class("cx-choices")

    def adapt(self, network: Network) -> None:
        self._networks = {"trained": network, "random": with_random_dense(network)}
        layers = layers_sheet(network, layers_from_maps(network))
        self._sheets = {_ENDS: ends_sheet(network), _LAYERS: layers}
        self._dense = [stage.name for stage in dense_stages(network)]
        if shapes_of(network) != self._shapes:
            self._shapes, first = shapes_of(network), next(iter(self._dense), "")
            busiest = self.reading.layers[first].argmax() if first and self.reading else 0
            self.pointed, self.pinned, self.neuron = None, None, 0
            self.layer, self.neuron = first, int(busiest)

    def pictures(self) -> list[Picture]:
        network, sheets = self._networks[self.weights], self._sheets
        self.cached("panels", (self.reading, self.weights), self._paint)  # not on pointing
        self._menu.offer(self._dense, self.layer)
        chosen = Cell(self.layer, (self.neuron,)) if self.layer else None
        cell = self.pointed or self.pinned or chosen or Cell("flatten", (0,))
        self._arithmetic = explain(network, self._read, cell) if self._read else None
        cells = cells_holding_value(network, cell)
        neuron = neuron_of(network, self._read, chosen) if chosen else None
        if neuron:
            sheets[_NEURON] = neuron_sheet(neuron)
        followed = next((c.index[0] for c in cells if neuron and c.layer == neuron.source), None)
        regions = [Region.of(each) for each in (*cells, chosen) if each]
        ends, layers = (
            outlined_sheet(sheets[number], panels, regions)
            for number, panels in self._panels.items()
        )
        working = inspector(network, self._arithmetic, "Click a neuron to open it below.")
        return [ends, working, layers, neuron_picture(neuron, self.weights, followed)]

    def summary(self) -> str:
        if self._read is None or self._arithmetic is None:
            return "Nothing to read yet."
        title, place, _ = caption(self.network, self._arithmetic.cell)
        answer = f"With {self.weights} weights, read as {self._read.label}."
        return f"{answer} {title}, {place}: {value_text(self._arithmetic)}."

    def on_point(self, picture: int, place: Point | None) -> None:
        sheet = self._sheets.get(picture)
        self.pointed = sheet.cell_at(*place) if sheet and place else None

    def on_click(self, picture: int, place: Point) -> None:
        if sheet := self._sheets.get(picture):
            self._choose(sheet.cell_at(*place), picture)

    def on_key(self, picture: int, key: str) -> None:
        if key == "Escape":
            self.set_together(pointed=None, pinned=None)
        elif key in ARROWS and (sheet := self._sheets.get(picture)):
            start = self.pointed or self.pinned or Cell(self.layer, (self.neuron,))
            self._choose(sheet.neighbour(start, *ARROWS[key]), picture)

    def _paint(self) -> None:
        self._read = self.reading
        if self.reading and self.weights != "trained":
            self._read = self._networks[self.weights].read(self.reading.image, frame=False)
        self._panels = {n: self._sheets[n].panels(self._read) for n in (_ENDS, _LAYERS)}

    def _choose(self, cell: Cell | None, picture: int) -> None:
        """A neuron's activation, or its share of the answer, opens the neuron itself."""
        source = cells_holding_value(self.network, cell)[0] if cell and picture != _NEURON else None
        if source and source.layer in self._dense:
            self.set_together(layer=source.layer, neuron=source.index[0])
        self.set_together(pinned=cell, pointed=None)

    @traitlets.observe("layer", "neuron")
    def _let_go(self, _: object) -> None:
        self.pinned = None

    @traitlets.validate("layer", "neuron", "weights", "pointed", "pinned")
    def _possible(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if name == "weights":
            checked_choice(name, value, _WEIGHTS)
        elif name == "layer":
            if value or self._dense:
                checked_layer(value, self._dense)
            self.neuron = min(self.neuron, self._shapes.get(value, (1,))[0] - 1)
        elif name == "neuron":
            checked_channels(name, [value], self._shapes.get(self.layer, (1,))[0], 1)
        else:
            checked_cell(value, self._shapes)
        return value
