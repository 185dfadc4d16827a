"""What the Explorer and Backprop share: a flow to point at, click, walk over and step through."""

import html
from functools import partial
from typing import Any, ClassVar

import ipywidgets
import numpy as np
import traitlets
from PIL import Image

from cnn_explorable.explain.cells import KERNEL, Cell, Region, shapes_of, strongest_cell
from cnn_explorable.explain.connections import Link
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.flow.enlargement import Enlargement
from cnn_explorable.pictures.flow.layout import PAD, Flow, map_cell
from cnn_explorable.pictures.flow.overlay import enlarged, flow_overlay, hidden
from cnn_explorable.pictures.flow.panels import Scene, flow_panels
from cnn_explorable.pictures.marks import SHARPNESS, OverlayMark, Picture, Point
from cnn_explorable.pictures.png import stacked
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.widgets.core.cell_selection import CellSelection
from cnn_explorable.widgets.core.checks import checked_choice
from cnn_explorable.widgets.core.parts import switch_class
from cnn_explorable.widgets.core.view import ARROWS

KEYS = "Arrow keys move from number to number; Enter and Backspace, from layer to layer."
KEPT = "Kept. Click it again to let go."
_LAYER_KEYS = {"Enter": 1, "Backspace": -1}
_DIM_AT_REST, _DIM = 0.2, 0.62


class FlowWidget(CellSelection):
    """The first picture is the flow, which the pad lies on. The second is the strip.

    A subclass gives `scene`, `links` and `pictures_with`. `step` is the layer that a walk through
    the network has reached, or "".
    """

    step = traitlets.Unicode().tag(redraw=True)

    backward: ClassVar[bool] = False
    _names: list[str] | None = None  # the layers to show, if not all

    def __init__(self, source: Any, data: Any) -> None:
        super().__init__(source, pad=True, data=data)
        self._shapes = shapes_of(self.network)
        self.sentence = ipywidgets.HTML().add_class("cx-sentence")
        self._enlargement: Enlargement | None = None
        self._picked_in_enlargement: set[Cell] = set()
        self._flow = self._new_flow(WIDTH)

    def scene(self) -> Scene:
        raise NotImplementedError

    def links(self, flow: Flow, cell: Cell) -> list[Link]:
        raise NotImplementedError

    def pictures_with(self, flow: Flow) -> list[Picture]:
        """All of the widget's pictures, at the flow's width."""
        raise NotImplementedError

    def regions_to_outline(self, cell: Cell) -> list[Region]:
        """In the enlargement."""
        return [Region.of(cell)]

    def lay_out(self, labels: Any, controls: Any = ()) -> None:
        super().lay_out(labels, controls)
        self._views[0].on_room = self.redraw
        self._views[0].pointer.keys_used = [*ARROWS, *_LAYER_KEYS, "Escape"]
        self._views[1].add_class("cx-inspector").add_class("cx-still")

    def adapt(self, network: Network) -> None:
        if network.stages != self._flow.network.stages:
            self._shapes, self.pinned, self.pointed, self.step = shapes_of(network), None, None, ""
            self._flow = self._new_flow(self._flow.width)
        self._flow.network = network

    def pictures(self) -> list[Picture]:
        if (room := self._views[0].room) != self._flow.width:
            self._flow = self._resized(room)
        switch_class(self, "cx-down", self._flow.downward)
        switch_class(self, "cx-choosing", self.chosen() is not None)
        return self.pictures_with(self._flow)

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        assert self.pad is not None
        kept = self._enlargement
        flow = self._flow if self._flow.width == WIDTH else self._resized(WIDTH)
        pictures, self._enlargement = self.pictures_with(flow), kept
        pad = self.pad.still(PAD)
        return stacked(pictures, note, scale, inset=(pad, 0))

    def say(self, sentence: str) -> None:
        """In place of the picker, during a walk."""
        self.sentence.value = sentence and f'<p role="note">{html.escape(sentence)}</p>'
        switch_class(self, "cx-walking", bool(sentence))

    def steps(self) -> list[str]:
        """The layers of a walk, in its order."""
        names = [name for name in self._flow.layers_in_order() if not name.endswith(KERNEL)]
        return names[-2::-1] if self.backward else names

    def take_step(self) -> None:
        """After the last, the walk ends."""
        steps = ["", *self.steps()]
        step = steps[(steps.index(self.step) + 1) % len(steps)]
        self.set_together(pinned=None, pointed=None, step=step)

    def chosen(self) -> Cell | None:
        """What a person or a walk has picked. A kept map's enlargement can still be pointed at."""
        if self.reading is None:
            return None
        if self.pointed in self._picked_in_enlargement:
            return self.pointed
        return self.pinned or self.pointed or (self._strongest(self.step) if self.step else None)

    def flow_picture(self, flow: Flow) -> Picture:
        scene, cell, chosen = self.scene(), self.selected(), self.chosen()
        own = chosen and flow.column_of(chosen.layer)
        if chosen and own and chosen not in self._picked_in_enlargement:
            own.show(chosen.layer.removesuffix(KERNEL))
        for column in flow.columns:
            if column.folded:
                key: object = column, column.shown, self.scene_key()
                rank = partial(column.rank, scene.values(column.shown))
                self.cached(f"ranked {column.usual}", key, rank)
        overlay: list[OverlayMark] = []
        if cell is None:
            self._enlargement = None
        else:
            links = [] if cell.layer.endswith(KERNEL) else self.links(flow, cell)
            flow.bring_in([cell, *(link.part for link in links)])
            overlay += flow_overlay(flow, scene, cell, links, _DIM if chosen else _DIM_AT_REST)
            overlay += hidden(self._not_reached(flow))
            self._enlarge(flow, chosen)
            if self._enlargement:
                overlay += enlarged(self._enlargement, scene, self.regions_to_outline(cell))
        on_show = [(each.shown, tuple(each.units)) for each in flow.columns]
        key = flow, on_show, self.scene_key(), scene.image is None
        panels = self.cached("flow panels", key, lambda: flow_panels(flow, scene))
        return Picture(flow.width, flow.height + 2, panels, overlay)

    def scene_key(self) -> object:
        """Changes when the scene's values do."""
        return self.reading

    def on_point(self, picture: int, place: Point | None) -> None:
        """Between columns the last cell stays, so that the pointer can reach its enlargement."""
        self.pointed = place and (self._cell_at(place) or self.pointed)

    def on_click(self, picture: int, place: Point) -> None:
        covered = self._enlargement is not None and self._enlargement.rect.holds(*place)
        cell = self._cell_at(place)
        if not covered and self._flow.click(*place):
            self.set_together(pinned=None, pointed=None)
        elif cell or not covered:
            self.set_together(pinned=None if cell == self.pinned else cell, pointed=None)

    def on_key(self, picture: int, key: str) -> None:
        cell = self.selected()
        self._picked_in_enlargement.clear()
        if cell is None or key == "Escape":
            return self.set_together(pinned=None, pointed=None, step="")
        if key in ARROWS:
            cell = self._flow.neighbour(cell, *ARROWS[key])
        else:
            layers = self._flow.layers_in_order()
            place = layers.index(cell.layer) if cell.layer in layers else 0
            cell = self._strongest(layers[(place + _LAYER_KEYS[key]) % len(layers)], cell)
        return self.set_together(pinned=cell, pointed=None)

    def _cell_at(self, place: Point) -> Cell | None:
        if self._enlargement and self._enlargement.rect.holds(*place):
            if cell := self._enlargement.cell_at(*place):
                self._picked_in_enlargement.add(cell)
            return cell
        if cell := self._flow.cell_at(*place):
            self._picked_in_enlargement.discard(cell)
        return cell

    def _strongest(self, layer: str, near: Cell | None = None) -> Cell:
        """In the same map as `near`, if this layer has as many maps as that one."""
        values = self.scene().values(layer)
        sizes = np.abs(values) if self.backward or not values.max() > 0 else values.copy()
        if near and self._shapes[near.layer][-1] == values.shape[-1]:
            sizes[..., np.arange(values.shape[-1]) != near.index[-1]] = -np.inf
        return strongest_cell(layer, sizes)

    def _enlarge(self, flow: Flow, cell: Cell | None) -> None:
        if cell in self._picked_in_enlargement and flow is self._flow and self._enlargement:
            return
        if flow is self._flow:
            self._picked_in_enlargement.clear()
        self._enlargement = None
        if cell and (column := flow.column_of(cell.layer)) and column.shape[0] > 1:
            unit = column.place_of(map_cell(cell))[2]
            self._enlargement = Enlargement(flow, column, unit, self.backward)

    def _not_reached(self, flow: Flow) -> list[Any]:
        if not self.step:
            return []
        column = flow.column_of(self.step)
        place = flow.columns.index(column) if column else -1
        return flow.columns[: max(place, 0)] if self.backward else flow.columns[place + 1 :]

    def _new_flow(self, width: float) -> Flow:
        names = [stage.name for stage in self.network.stages]
        flow = Flow(self.network, names if self._names is None else self._names, width)
        if self.backward:  # the gradient starts at the scores
            flow.columns[-1].usual = names[-2]
            flow.columns[-1].show(names[-2])
        return flow

    def _resized(self, width: float) -> Flow:
        flow = self._new_flow(width)
        for old in self._flow.columns:
            if old.shown != old.usual and (column := flow.column_of(old.shown)):
                column.show(old.shown)
        self._enlargement = None
        return flow

    @traitlets.observe("step")
    def _after_a_walk(self, change: Any) -> None:
        if not change.new:
            for column in self._flow.columns:
                column.show(column.usual)
            self.redraw()

    @traitlets.validate("step")
    def _known_step(self, proposal: Any) -> str:
        return checked_choice("step", proposal.value, ["", *self.steps()])
