"""The pad and its buttons, square for one character or wide for a line."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import numpy as np
import traitlets

from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.glyphs import in_unit_square
from cnn_explorable.ink.image import to_image
from cnn_explorable.ink.sources import MAX_BYTES
from cnn_explorable.pictures.network.layout import PEN_WIDTH
from cnn_explorable.widgets.core.files import Upload
from cnn_explorable.widgets.core.jobs import Jobs
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import Reporter, input_module, reported

PAD_UNITS = 1000  # the pad's height, as in pad.js


class PadDrawing(Drawing):
    """A drawing in the pad's `UNITS`, so that its place and size on the pad are known."""


def as_on_pad(drawing: Drawing) -> list[np.ndarray]:
    """The strokes in the unit square. A drawing from elsewhere is put in the middle."""
    if isinstance(drawing, PadDrawing):
        return [stroke / PAD_UNITS for stroke in drawing.strokes]
    return list(in_unit_square(drawing.strokes).strokes)


class PadCanvas(Reporter):
    """`page` holds the strokes, and whether they are a sample, which the next stroke replaces."""

    _esm = input_module("pad.js")
    page = reported(traitlets.Dict({"strokes": [], "sample": False}))
    examples_asked = reported(traitlets.Int())
    title = traitlets.Unicode().tag(sync=True)
    pen_width = traitlets.Float(PEN_WIDTH).tag(sync=True)
    aspect = traitlets.Int(1, help="How many times as wide as it is high.").tag(sync=True)


class PadInput(ipywidgets.Box):
    def __init__(self, state: State) -> None:
        self.state, self.paper = state, PadCanvas()
        self._jobs = Jobs(state)
        self.photo = Upload(
            state,
            self._read_photo,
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
        return [np.array(stroke) / PAD_UNITS for stroke in self.paper.page["strokes"]]

    def _draw(self, change: Any) -> None:
        if change.new is not self._sent:
            with self.state.reporting():
                self._drawn = PadDrawing(change.new["strokes"])
                self.state.show(self._drawn)

    def _read_photo(self, name: str, content: bytes) -> None:
        """In the background, since a large photo takes longer than other widgets should wait."""
        state, before = self.state, self.state.source

        def found(image: np.ndarray) -> None:
            if state.source is before:  # else the learner has drawn something since
                state.show(content, caption=name, framed=image)

        self._jobs.start("photo", lambda: to_image(content, state.network.framing), found)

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
        points = [np.rint(stroke * PAD_UNITS).astype(int).tolist() for stroke in strokes]
        self._sent = {"strokes": points, "sample": self.state.reading is not None}
        self.paper.page = self._sent


def _kind(classes: tuple[str, ...]) -> str:
    for kind, fits in (("a digit", str.isdigit), ("a letter", str.isalpha)):
        if all(len(name) == 1 and fits(name) for name in classes):
            return kind
    return "a symbol"


ASPECT = 5
TITLE = "Write a line or two"
_PEN_WIDTH = 0.025  # of the pad's height


class WidePad(ipywidgets.Box):
    """Calls `on_source` with each new drawing, and with the bytes of a photo."""

    def __init__(
        self,
        state: State,
        on_source: Callable[[Any], None],
        on_example: Callable[[], None],
        hint: str,
    ) -> None:
        self._state, self._on_source, self._on_example = state, on_source, on_example
        self.paper = PadCanvas(title=TITLE, aspect=ASPECT, pen_width=_PEN_WIDTH)
        self.photo = Upload(
            state,
            lambda name, content: on_source(content),
            label="Photo",
            accept="image/*,.heic",
            limit=MAX_BYTES,
        )
        reach = ipywidgets.HTML(hint).add_class("cx-reach")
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
    low, high, room = points.min(axis=0), points.max(axis=0), PAD_UNITS * np.array([ASPECT, 1])
    shrink = ((high - low) / room).max() / 0.75 or 1
    strokes = [(stroke - (low + high) / 2) / shrink + room / 2 for stroke in drawing.strokes]
    return [np.rint(stroke).astype(int).tolist() for stroke in strokes]
