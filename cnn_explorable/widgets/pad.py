"""A pad by itself, for other widgets to follow and for Python to read."""

from typing import Any

import traitlets

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import Picture, percent
from cnn_explorable.pictures.network.layout import ends_sheet
from cnn_explorable.widgets.core.widget import InputWidget


class Pad(InputWidget):
    """Draw, and see what the network sees and answers. Observe `drawing` to react to strokes."""

    drawing = traitlets.Instance(Drawing, read_only=True, help="Empty for a photo or an image.")

    def __init__(self, source: Any = None, *, data: Dataset | Examples | None = None) -> None:
        super().__init__(source, pad=True, data=data)
        self.lay_out(["The input and the answer."])
        self._views[0].add_class("cx-still")

    def adapt(self, network: Network) -> None:
        self._sheet = ends_sheet(network)

    def pictures(self) -> list[Picture]:
        return [self._sheet.picture(self._sheet.panels(self.reading), None)]

    def redraw(self, _: object = None) -> None:
        super().redraw()
        source = self.state.source
        self.set_trait("drawing", source if isinstance(source, Drawing) else Drawing([]))

    def summary(self) -> str:
        if self.reading is None:
            return "Nothing to read yet."
        return f"Read as {self.reading.label}, {percent(self.reading.confidence)}."
