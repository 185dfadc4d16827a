"""A pad by itself, for other widgets to follow and for Python to read."""

from typing import Any

import traitlets

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.pictures.flow.layout import Flow
from cnn_explorable.pictures.flow.panels import flow_panels, reading_scene
from cnn_explorable.pictures.marks import Picture, Point, percent
from cnn_explorable.pictures.network.layout import ends_sheet
from cnn_explorable.widgets.core.parts import switch_class
from cnn_explorable.widgets.core.widget import InputWidget

_SIDE_BY_SIDE = 880


class Pad(InputWidget):
    """Draw, and see what the network sees and answers. Observe `drawing` to react to strokes."""

    drawing = traitlets.Instance(Drawing, read_only=True, help="Empty for a photo or an image.")

    def __init__(self, source: Any = None, *, data: Dataset | Examples | None = None) -> None:
        super().__init__(source, pad=True, data=data)
        self.lay_out(["The input and the answer."])
        self._views[0].on_room = self.redraw
        self._views[0].pointer.keys_used = []

    def pictures(self) -> list[Picture]:
        """Where the three parts do not fit side by side, they lie as in the Explorer's flow."""
        flow, view = self._flow(), self._views[0]
        switch_class(self, "cx-flow", narrow := flow.width < _SIDE_BY_SIDE)
        switch_class(view, "cx-still", not narrow)
        switch_class(self, "cx-down", flow.downward)
        if not narrow:
            return [self._ends()]
        scene = reading_scene(self.network, self.reading)
        flow.columns[-1].rank(scene.values("softmax"))
        return [Picture(flow.width, flow.height, flow_panels(flow, scene), [])]

    def still_pictures(self) -> list[Picture]:
        return [self._ends()]

    def on_click(self, picture: int, place: Point) -> None:
        if self._flow().click(*place):
            self.redraw()

    def _flow(self) -> Flow:
        room = self._views[0].room
        return self.cached("flow", room, lambda: Flow(self.network, [], room))

    def _ends(self) -> Picture:
        sheet = self.cached("sheet", None, lambda: ends_sheet(self.network))
        return sheet.picture(sheet.panels(self.reading), None)

    def redraw(self, _: object = None) -> None:
        super().redraw()
        source = self.state.source
        self.set_trait("drawing", source if isinstance(source, Drawing) else Drawing([]))

    def summary(self) -> str:
        if self.reading is None:
            return "Nothing to read yet."
        return f"Read as {self.reading.label}, {percent(self.reading.confidence)}."
