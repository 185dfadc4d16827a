"""Read lines of writing, correct them, and add them up."""

import hashlib
from collections.abc import Hashable
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import ipywidgets
import numpy as np
import traitlets
from PIL import Image

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.lines.amounts import checked_mark
from cnn_explorable.ink.lines.samples import sample_receipt, write_lines
from cnn_explorable.ink.lines.writing import NoWritingError, Writing
from cnn_explorable.networks.architectures import pretrained
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import SHARPNESS
from cnn_explorable.widgets.core.card import Card, Problem
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.pad_input import PadDrawing, PadInput
from cnn_explorable.widgets.core.state import State
from cnn_explorable.widgets.line_reader.corrections import Corrections
from cnn_explorable.widgets.line_reader.page_picture import PageLayout, lay_out
from cnn_explorable.widgets.line_reader.page_views import PageViews
from cnn_explorable.widgets.line_reader.text_fields import TextFields
from cnn_explorable.widgets.line_reader.totals_picture import (
    SPACING_HINT,
    line_reader_image,
    total_words,
)

_ASPECT, _PEN_WIDTH = 5, 0.025  # the pad's width and its pen's, over its height
_FIGURES = ("19,90 4,35 -2,50", "2718 31 450")
_WORDS = ("READ THIS LINE", "Keep it apart", "quick brown fox")


class _Page(NamedTuple):
    source: Any
    sheet: Hashable  # what its corrections are filed under
    writing: Writing | None
    layout: PageLayout


class LineReader(Card):
    """`writing` is what `read_line` gives, with the corrections; None while there is none.

    A click on a character sends it to the widgets that follow this one.
    """

    writing = traitlets.Instance(Writing, allow_none=True, read_only=True)
    decimal_mark = traitlets.Unicode(None, allow_none=True)

    def __init__(self, network: Network | None = None, source: Any = None) -> None:
        super().__init__(State(pretrained("digits") if network is None else network))
        self._corrections = Corrections()
        self.pad = PadInput(
            self.state,
            on_drawing=self._read_later,
            on_photo=lambda name, content: self._read_later(content),
            on_example=lambda: self._read_later(self._example()),
            title="Write a line or two",
            aspect=_ASPECT,
            pen_width=_PEN_WIDTH,
        ).add_class("cx-wide")
        self.pad.children += (ipywidgets.HTML(SPACING_HINT).add_class("cx-reach"),)
        self.fields = TextFields(self.state.reported(self.correct))
        self._turns = cycle(range(3))
        self.views = PageViews(partial(self.state.show, frame=False, caption="From a line."))
        self._networks = {"digits": self.state.network} if network is None else {}
        self._network_menu = Choice("Network", self.state, self._choose_network)
        self._mark_menu = Choice(
            "Decimal mark", self.state, lambda mark: self.set_trait("decimal_mark", mark or None)
        )
        options = ipywidgets.Box([self._network_menu, self._mark_menu, self.fields.link])
        options.add_class("cx-row").add_class("cx-options")
        middle = ipywidgets.HBox([self.views.page, self.fields]).add_class("cx-layout")
        self.fill([self.pad, Problem(self.state), options, middle, self.views.tiles])
        self.add_class("cx-line-reader")
        self.show(self._example() if source is None else source)
        self.observe(self._refresh, "decimal_mark")
        self.state.watch(self._read_again, "network")

    def show(self, source: Any) -> None:
        """Read anything that `read_line` takes, or None to clear. Bad input changes nothing."""
        self._take(_read(self.state.network, source))

    def correct(self, line: int, text: str) -> None:
        """As if `text` were typed over that line, counting from 0."""
        if self.writing is None:
            raise InputError("There is nothing to correct. Write a line, or show a photo.")
        self._corrections.note(self._page.sheet, self.writing.corrected({line: text}), line)
        self._refresh()

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        return line_reader_image(
            self.writing, self.views.page.picture, self.views.tiles.picture, note, scale
        )

    def _example(self) -> Any:
        turn = next(self._turns)
        if not all(name.isdigit() for name in self.state.network.classes):
            return write_lines(_WORDS[turn])
        return write_lines(_FIGURES[turn - 1]) if turn else sample_receipt()

    def _choose_network(self, name: str) -> None:
        self._networks[name] = self._networks.get(name) or pretrained(name)
        self.state.network = self._networks[name]

    def _fill_menus(self) -> None:
        network = self.state.network
        name = next((name for name, known in self._networks.items() if known is network), "yours")
        self._networks[name] = network
        self._network_menu.offer(dict.fromkeys(["digits", "letters", *self._networks]), name)
        marks = [("either", ""), ("point", "."), ("comma", ",")]
        self._mark_menu.offer(marks, self.decimal_mark or "")

    def _read_again(self, _: object) -> None:
        self._read_later(self._wanted)

    def _read_later(self, source: Any) -> None:
        network, self._wanted = self.state.network, source
        self.pad.show_working(not isinstance(source, Drawing | None))

        def done(page: _Page) -> None:
            if source is self._wanted:
                self._take(page)

        def refused(error: InputError) -> None:
            if source is self._wanted:
                self._wanted, self.state.problem = self._page.source, str(error)
                self.pad.show_working(False)

        self.jobs.attempt("read", partial(_read, network, source), done, refused)

    def _take(self, page: _Page) -> None:
        self._page, self._wanted = page, page.source
        self.state.problem = ""
        self.pad.show_working(False)
        if not isinstance(page.source, PadDrawing):
            self.pad.put(_fitted_to_pad(page.source), sample=True)
        self._refresh()
        self.views.show(page.writing, page.layout)

    def _refresh(self, _: object = None) -> None:
        sheet, writing = self._page.sheet, self._page.writing
        if writing:
            writing = self._corrections.applied(sheet, writing).with_decimal_mark(self.decimal_mark)
        self.fields.show(writing, self._corrections.set_aside(sheet, writing))
        self._fill_menus()
        total, note = total_words(writing)
        said = (
            f"Read as {' / '.join(writing.text.splitlines())}."
            if writing
            else "Nothing to read yet."
        )
        self.describe(f"{said} Total {total}. {note}" if total else said)
        self.set_trait("writing", writing)

    @traitlets.validate("decimal_mark")
    def _known(self, proposal: Any) -> str | None:
        return checked_mark(proposal.value)


def _fitted_to_pad(source: Any) -> list[np.ndarray]:
    if not (isinstance(source, Drawing) and source):
        return []
    points = np.concatenate(source.strokes)
    low, high, room = points.min(axis=0), points.max(axis=0), np.array([_ASPECT, 1])
    shrink = ((high - low) / room).max() / 0.75 or 1
    return [(stroke - (low + high) / 2) / shrink + room / 2 for stroke in source.strokes]


def _read(network: Network, source: Any) -> _Page:
    try:
        writing = network.read_line(source)
    except NoWritingError:
        if not (source is None or isinstance(source, Drawing)):  # a pad may hold just a dot so far
            raise
        return _Page(source, "pad", None, lay_out(None))
    page = writing.page
    if isinstance(page, Drawing):
        return _Page(source, "pad", writing, lay_out(writing))
    sheet = hashlib.sha256(page.resize((256, 256), Image.Resampling.NEAREST).tobytes()).digest()
    return _Page(page, sheet, writing, lay_out(writing))
