"""The pad and its buttons, and the square one that draws into a state."""

import base64
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
import numpy as np
import traitlets
from PIL import Image

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.glyphs import in_unit_square
from cnn_explorable.ink.sources import MAX_BYTES
from cnn_explorable.pictures.marks import Picture
from cnn_explorable.pictures.network.input_and_answer import SQUARE
from cnn_explorable.pictures.network.layout import PEN_WIDTH, pad_picture
from cnn_explorable.pictures.png import png_bytes
from cnn_explorable.widgets.core.files import Upload
from cnn_explorable.widgets.core.jobs import Jobs
from cnn_explorable.widgets.core.listening import fill, listen
from cnn_explorable.widgets.core.parts import switch_class
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.core.view import Reporter, input_module, reported

PAD_UNITS = 1000  # the pad's height, as in pad.js


class PadDrawing(Drawing):
    """A drawing in the pad's `PAD_UNITS`, so that its place and size on the pad are known."""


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
    """`on_photo` gets a file's name and bytes. `look` is a `title`, `aspect` or `pen_width`."""

    def __init__(
        self,
        state: State,
        on_drawing: Callable[[PadDrawing], None],
        on_photo: Callable[[str, bytes], None],
        on_example: Callable[[], None],
        **look: Any,
    ) -> None:
        self.paper = PadCanvas(**look)
        self.photo = Upload(state, on_photo, label="Photo", accept="image/*,.heic", limit=MAX_BYTES)
        super().__init__([self.paper, self.photo])
        self.add_class("cx-row")
        drawn = state.reported(lambda page: on_drawing(PadDrawing(page["strokes"])))
        listen(self.paper, drawn, "page")
        listen(self.paper, state.reported(lambda _: on_example()), "examples_asked")

    @property
    def strokes(self) -> list[np.ndarray]:
        """What is on the pad, which is 1 high."""
        return [np.array(stroke) / PAD_UNITS for stroke in self.paper.page["strokes"]]

    def show_working(self, working: bool) -> None:
        """Says on the pad that a photo is being read."""
        switch_class(self, "cx-working", working)

    def put(self, strokes: Sequence[np.ndarray], *, sample: bool) -> None:
        """Show strokes from elsewhere. Undo brings back the learner's own."""
        points = [np.rint(stroke * PAD_UNITS).astype(int).tolist() for stroke in strokes]
        fill(self.paper, page={"strokes": points, "sample": sample})


class CharacterPad(PadInput):
    """Draws into `state`, and shows the drawing that it holds. For photographs, it shows those."""

    def __init__(self, state: State, jobs: Jobs) -> None:
        self.state, self._jobs = state, jobs
        self._drawn: Drawing | None = None  # what this pad last gave the state
        super().__init__(state, self._draw, self._read_photo, state.show_example)
        self._photograph = ipywidgets.HTML().add_class("cx-photograph")
        self.add_class("cx-pad").children += (self._photograph,)
        state.watch(self._follow, ["reading", "network"])
        self._follow()

    def still(self, side: float = SQUARE) -> Picture:
        return pad_picture(self.paper.title, self.strokes, side, self._seen_photograph())

    def _seen_photograph(self) -> np.ndarray | None:
        reading = self.state.reading
        return reading.image if reading and reading.is_photograph else None

    def _draw(self, drawing: PadDrawing) -> None:
        self._drawn = drawing
        self.state.show(drawing)

    def _read_photo(self, name: str, content: bytes) -> None:
        """In the background, since a large photo takes longer than other widgets should wait."""
        state, before = self.state, self.state.source

        def refused(error: InputError) -> None:
            self.show_working(False)
            raise error

        def done(image: np.ndarray) -> None:
            self.show_working(False)
            if state.source is before:  # else the learner has drawn something since
                state.show(content, caption=name, framed=image)

        self.show_working(True)
        self._jobs.attempt("upload", lambda: state.network.image_of(content), done, refused)

    def _follow(self, _: object = None) -> None:
        source, network, seen = self.state.source, self.state.network, self._seen_photograph()
        switch_class(self, "cx-photographs", network.reads_photographs)
        self._photograph.value = "" if seen is None else _image_tag(seen)
        drawing = f"Draw {_kind(network.classes)}"
        self.paper.title = "A photograph" if network.reads_photographs else drawing
        if source is None or source is not self._drawn:
            strokes = as_on_pad(source) if isinstance(source, Drawing) and source else []
            self.put(strokes, sample=self.state.reading is not None)


def _image_tag(image: np.ndarray) -> str:
    content = png_bytes(Image.fromarray(np.rint(255 * image).astype(np.uint8)))
    address = f"data:image/png;base64,{base64.b64encode(content).decode()}"
    return f'<img alt="The photograph" src="{address}">'


def _kind(classes: tuple[str, ...]) -> str:
    for kind, fits in (("a digit", str.isdigit), ("a letter", str.isalpha)):
        if all(len(name) == 1 and fits(name) for name in classes):
            return kind
    return "a symbol"
