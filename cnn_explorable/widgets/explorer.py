"""Draw, and watch every layer respond."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import traitlets
from PIL import Image

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.explain.arithmetic import Arithmetic, explain
from cnn_explorable.explain.cells import (
    INPUT,
    Cell,
    Region,
    stage_and_source,
    strongest_cell,
    values_of,
)
from cnn_explorable.explain.connections import Link, Part, parts_ahead, parts_behind, trace
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.flow.layout import Flow
from cnn_explorable.pictures.flow.panels import Scene, reading_scene
from cnn_explorable.pictures.marks import SHARPNESS, Picture, Point, percent
from cnn_explorable.pictures.network.inspector import caption, inspector, value_text
from cnn_explorable.pictures.network.layer_names import sentence_for, sentence_for_input
from cnn_explorable.pictures.network.layout import ends_sheet, layers_sheet
from cnn_explorable.pictures.sections import WIDTH
from cnn_explorable.widgets.core.cell_selection import CellSelection
from cnn_explorable.widgets.core.checks import checked_choice
from cnn_explorable.widgets.core.flow_widget import KEPT, KEYS, FlowWidget
from cnn_explorable.widgets.core.parts import switch_class
from cnn_explorable.widgets.core.playback import TICKS_A_SECOND, PlaybackTimer

_ENDS, _LAYERS = 0, 2  # the sheet's pictures that can be pointed at; the inspector lies between
_LAYOUTS = ("flow", "sheet")
_STEP_SECONDS = 4


class Explorer(FlowWidget):
    """A pad, what the network sees and answers, and its layers, with the sum behind any number.

    `layout` is "flow", on one screen, or "sheet", with every map large; the trait `view` holds it.
    `layers` names those to show, as in `reading.layers`; all by default. `data` holds the images
    to pick from. Give another widget in place of a network to share its input and its network.
    """

    view = traitlets.Unicode("flow").tag(redraw=True)

    def __init__(
        self,
        network: Any = None,
        *,
        layers: Iterable[str] | None = None,
        layout: str = "flow",
        data: Dataset | Examples | None = None,
    ) -> None:
        super().__init__(network, data)
        self._names = _checked_names(layers, self.network)
        self._flow = self._new_flow(WIDTH)
        self.view = checked_choice("layout", layout, _LAYOUTS)
        self._arithmetic: Arithmetic | None = None
        self._timer, self._ticks = PlaybackTimer(self.state.reporting()(self._tick)), 0
        self._walk, self._next = self.button("", self._toggle_walk), self.button("Next", self._hold)
        self._switch = self.button("", self._switch_view)
        labels = [f"The network. {KEYS}", "The arithmetic.", "The layers. Arrow keys move."]
        self.lay_out(labels, [self._walk, self._next, self._switch, self.sentence])
        self._views[0].children += (self._timer,)
        self._views[_LAYERS].add_class("cx-layers")

    def scene(self) -> Scene:
        return reading_scene(self.network, self.reading)

    def links(self, flow: Flow, cell: Cell) -> list[Link]:
        network, reading = self.network, self.reading
        assert reading is not None
        if cell.layer != INPUT:
            behind = partial(parts_behind, network, reading)
            return trace(cell, flow.layers_behind(cell.layer), behind)

        def fed(cell: Cell) -> list[Part]:
            value = values_of(network, reading, cell.layer)[cell.index]
            return parts_ahead(network, reading, cell, value)

        return [] if self.step == INPUT else trace(cell, flow.layers_ahead(INPUT)[:1], fed)

    def regions_to_outline(self, cell: Cell) -> list[Region]:
        assert self._arithmetic is not None
        return [*self._arithmetic.sources, Region.of(cell)]

    def pictures(self) -> list[Picture]:
        flowing = self.view == "flow"
        if not flowing:
            self.step = ""
        for name in ("cx-flow", "cx-reflows"):
            switch_class(self, name, flowing)
        self._show_controls()
        if not flowing:
            return self._sheet_pictures()
        return [*super().pictures(), Picture.of(WIDTH, 1, [])]

    def pictures_with(self, flow: Flow) -> list[Picture]:
        strip = self._inspector(flow.width)
        return [self.flow_picture(flow), strip]

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        return self._kind.picture(self, note, scale)

    def summary(self) -> str:
        if self.reading is None or self._arithmetic is None:
            return "Nothing to read yet."
        title, place, _ = caption(self.network, self._arithmetic.cell)
        answer = f"Read as {self.reading.label}, {percent(self.reading.confidence)}."
        working = f"{title}, {place}: {value_text(self._arithmetic)}."
        return f"{answer} {working} {self._sentence()}".strip()

    def selected(self) -> Cell | None:
        """What the inspector explains. Left alone: the answer, or the sheet's first layer."""
        if self.reading is None:
            return None
        scores, first = self.network.stages[-2].name, next(iter(self._shown()), "softmax")
        name = scores if self.view == "flow" else first
        return self.chosen() or strongest_cell(name, self.reading.layers[name])

    def on_point(self, picture: int, place: Point | None) -> None:
        self._kind.on_point(self, picture, place)

    def on_click(self, picture: int, place: Point) -> None:
        self._kind.on_click(self, picture, place)

    def on_key(self, picture: int, key: str) -> None:
        self._kind.on_key(self, picture, key)

    @property
    def _kind(self) -> type[CellSelection]:
        """Whose way of taking input applies."""
        return FlowWidget if self.view == "flow" else CellSelection

    def _shown(self) -> list[str]:
        names = (stage.name for stage in self.network.stages)
        return [name for name in names if self._names is None or name in self._names]

    def _inspector(self, width: float) -> Picture:
        reading, cell = self.reading, self.selected()
        self._arithmetic = explain(self.network, reading, cell) if reading and cell else None
        hint = KEPT if self.pinned else "Point at any cell; click to keep it."
        return inspector(self.network, self._arithmetic, hint, width)

    def _sheet_pictures(self) -> list[Picture]:
        network, reading = self.network, self.reading
        switch_class(self, "cx-down", False)
        self._sheets = self.cached(
            "sheets",
            None,
            lambda: {_ENDS: ends_sheet(network), _LAYERS: layers_sheet(network, self._shown())},
        )
        sheets, strip = self._sheets.values(), self._inspector(WIDTH)
        # Pointing moves only the outlines.
        panels = self.cached("panels", reading, lambda: [each.panels(reading) for each in sheets])
        ends, layers = (
            sheet.picture(own, self._arithmetic) for sheet, own in zip(sheets, panels, strict=True)
        )
        return [ends, strip, layers]

    def _show_controls(self) -> None:
        walking, flowing = bool(self.step), self.view == "flow"
        self._walk.description = "Stop" if walking else "Walk through"
        self._switch.description = "Tall sheet" if flowing else "One screen"
        buttons = {self._walk: flowing, self._next: walking, self._switch: not walking}
        for button, shown in buttons.items():
            button.layout.display = None if shown else "none"
        if not walking:
            self._timer.run(False)
        self.say(self._sentence())

    def _sentence(self) -> str:
        if not self.step:
            return ""
        steps, words = self.steps(), sentence_for_input(self.network)
        if self.step != INPUT:
            words = sentence_for(stage_and_source(self.network, self.step)[0])
        return f"{steps.index(self.step) + 1} of {len(steps)}. {words}"

    def _switch_view(self) -> None:
        self.view = "sheet" if self.view == "flow" else "flow"

    def _toggle_walk(self) -> None:
        if self.step:
            self.step = ""
            return
        if self.reading is None:
            self.state.show_example()
        self.take_step()
        self._ticks = 0
        self._timer.run(True)

    def _hold(self) -> None:
        """Next puts the walk in the learner's hands."""
        self._timer.run(False)
        self.take_step()

    def _tick(self) -> None:
        """The walk waits while something is pointed at or kept."""
        if self._timer.running and not (self.pointed or self.pinned):
            self._ticks += 1
            if self._ticks % (_STEP_SECONDS * TICKS_A_SECOND) == 0:
                self.take_step()

    @traitlets.validate("view")
    def _known_view(self, proposal: Any) -> str:
        return checked_choice("view", proposal.value, _LAYOUTS)


def _checked_names(layers: Iterable[str] | None, network: Network) -> list[str] | None:
    if layers is None:
        return None
    names = [layers] if isinstance(layers, str) else list(layers)
    known = [stage.name for stage in network.stages]
    if unknown := [name for name in names if name not in [*known, INPUT]]:
        raise InputError(f"No layer is called {unknown[0]!r}. Choose from {', '.join(known)}.")
    return names
