"""The pad: draws into a shared state, and shows the drawing that the state holds."""

from typing import Any

import anywidget
import ipywidgets
import numpy as np
import traitlets

from ..ink.drawing import Drawing
from ..ink.glyphs import in_unit_square
from ..ink.sources import MAX_BYTES
from ..pictures.explorer import PEN_WIDTH
from .state import State
from .upload import Upload
from .view import HERE

UNITS = 1000  # a side of the pad, as in pad.js


class PadDrawing(Drawing):
    """A drawing in the pad's `UNITS`, so that its place and size on the pad are known."""


def as_on_pad(drawing: Drawing) -> list[np.ndarray]:
    """The strokes in the unit square. A drawing from elsewhere is put in the middle."""
    if isinstance(drawing, PadDrawing):
        return [stroke / UNITS for stroke in drawing.strokes]
    return list(in_unit_square(drawing.strokes).strokes)


class Paper(anywidget.AnyWidget):
    """`page` holds the strokes, and whether they are a sample, which the next stroke replaces."""

    _esm = (HERE / "pad.js").read_text("utf-8")
    page: Any = traitlets.Dict({"strokes": [], "sample": False}).tag(sync=True)
    examples_asked = traitlets.Int().tag(sync=True)
    title = traitlets.Unicode().tag(sync=True)
    pen_width = traitlets.Float(PEN_WIDTH).tag(sync=True)


class Pad(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        self.state, self.paper = state, Paper()
        self.photo = Upload(
            state,
            lambda name, content: state.show(content, caption=name),
            label="Photo",
            accept="image/*,.heic",
            limit=MAX_BYTES,
        )
        super().__init__([self.paper, self.photo])
        self.add_class("cx-pad").add_class("cx-row")
        self._drawn: Drawing | None = None  # what this pad last gave the state
        self._sent: dict[str, Any] | None = None  # the page that the state last gave this pad
        state.observe(self._follow, ["reading", "network"])
        self.paper.observe(self._draw, "page")
        self.paper.observe(self._example_asked, "examples_asked")
        self._follow()

    @property
    def strokes(self) -> list[np.ndarray]:
        """What is on the pad, in the unit square."""
        return [np.array(stroke) / UNITS for stroke in self.paper.page["strokes"]]

    def _draw(self, change: Any) -> None:
        if change.new is not self._sent:
            with self.state.reporting():
                self._drawn = PadDrawing(change.new["strokes"])
                self.state.show(self._drawn)

    def _example_asked(self, _: object) -> None:
        with self.state.reporting():
            self.state.show_example()

    def _follow(self, _: object = None) -> None:
        source, classes = self.state.source, self.state.network.classes
        self.paper.title = f"Draw {_kind(classes)}"
        if source is not None and source is self._drawn:
            return
        drawn = isinstance(source, Drawing) and source
        strokes = as_on_pad(source) if drawn else []
        points = [np.rint(stroke * UNITS).astype(int).tolist() for stroke in strokes]
        self._sent = {"strokes": points, "sample": self.state.reading is not None}
        self.paper.page = self._sent


def _kind(classes: tuple[str, ...]) -> str:
    for kind, fits in (("a digit", str.isdigit), ("a letter", str.isalpha)):
        if all(len(name) == 1 and fits(name) for name in classes):
            return kind
    return "a symbol"
