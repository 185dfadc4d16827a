"""A pad wide enough for a line of writing, with its Photo button."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np

from ..ink.drawing import Drawing
from ..ink.sources import MAX_BYTES
from ..pictures.ledger import REACH
from .easel import UNITS, PadDrawing, Paper
from .state import State
from .upload import Upload

ASPECT = 5
TITLE = "Write a line or two"
_PEN_WIDTH = 0.025  # of the pad's height


class WidePad(ipywidgets.Box):
    """Calls `on_source` with each new drawing, and with the bytes of a photo."""

    def __init__(
        self, state: State, on_source: Callable[[Any], None], on_example: Callable[[], None]
    ) -> None:
        self._state, self._on_source, self._on_example = state, on_source, on_example
        self.paper = Paper(title=TITLE, aspect=ASPECT, pen_width=_PEN_WIDTH)
        self.photo = Upload(
            state,
            lambda name, content: on_source(content),
            label="Photo",
            accept="image/*,.heic",
            limit=MAX_BYTES,
        )
        reach = ipywidgets.HTML(REACH).add_class("cx-reach")
        super().__init__([self.paper, self.photo, reach])
        self.add_class("cx-row").add_class("cx-wide")
        self._sent: dict[str, Any] | None = None
        self.paper.observe(self._draw, "page")
        self.paper.observe(self._example_asked, "examples_asked")

    def follow(self, source: Any) -> None:
        """Show a drawing from elsewhere, or make way for a photo. Undo brings back the last."""
        if not isinstance(source, PadDrawing):
            strokes = _fitted(source) if isinstance(source, Drawing) and source else []
            self._sent = {"strokes": strokes, "sample": True}
            self.paper.page = self._sent

    def _draw(self, change: Any) -> None:
        if change.new is not self._sent:
            with self._state.reporting():
                self._on_source(PadDrawing(change.new["strokes"]))

    def _example_asked(self, _: object) -> None:
        with self._state.reporting():
            self._on_example()


def _fitted(drawing: Drawing) -> list[list[list[int]]]:
    points = np.concatenate(drawing.strokes)
    low, high, room = points.min(axis=0), points.max(axis=0), UNITS * np.array([ASPECT, 1])
    shrink = ((high - low) / room).max() / 0.75 or 1
    strokes = [(stroke - (low + high) / 2) / shrink + room / 2 for stroke in drawing.strokes]
    return [np.rint(stroke).astype(int).tolist() for stroke in strokes]
