"""Read lines of writing, correct them, and add them up."""

import hashlib
from collections.abc import Callable, Hashable
from itertools import cycle
from typing import Any, NamedTuple

import ipywidgets
import traitlets
from PIL import Image

from ..errors import InputError
from ..ink.drawing import Drawing
from ..ink.figures import checked_mark
from ..ink.specimens import sample_receipt, write_lines
from ..ink.writing import NoWritingError, Writing
from ..networks.architectures import pretrained
from ..networks.network import Network
from ..pictures import proof
from ..pictures.ledger import REACH, ledger_picture, total_words
from ..pictures.line_tiles import line_picture, place_at
from ..pictures.marks import SHARPNESS, Picture, Rect
from ..pictures.png import MARGIN, render, stacked
from ..pictures.sections import HEADING, WIDTH, heading
from .card import Card, Problem
from .choice import Choice
from .corrections import Corrections
from .jobs import Jobs
from .ledger import Ledger
from .state import State
from .view import ARROWS, Point, View, show_all
from .wide_pad import WidePad

_FIGURES = ("19,90 4,35 -2,50", "2718 31 450")
_WORDS = ("READ THIS LINE", "Keep it apart", "quick brown fox")


class _Page(NamedTuple):
    source: Any
    sheet: Hashable  # what its corrections are filed under
    writing: Writing | None
    proof: proof.Proof


class LineReader(Card):
    """`writing` is what `read_line` gives, with the corrections; None while there is none.

    `chosen` is a (line, character). A click sends it to the widgets that follow this one.
    """

    writing = traitlets.Instance(Writing, allow_none=True, read_only=True)
    chosen = traitlets.Tuple((0, 0), read_only=True)
    decimal_mark = traitlets.Unicode(None, allow_none=True)

    def __init__(self, network: Network | None = None, source: Any = None) -> None:
        self.state = State(pretrained("digits") if network is None else network)
        self.jobs, self._corrections = Jobs(self.state), Corrections()
        self.pad = WidePad(self.state, self._read_later, lambda: self._read_later(self._example()))
        self.ledger = Ledger(self._typed)
        self._turns = cycle(range(3))
        self._cuts = self._view("The writing, with a box on each character.", self._point_at_page)
        self._tiles = self._view("One line, as the network saw it.", self._point_at_tile)
        self._networks = {"digits": self.state.network} if network is None else {}
        self._network_menu = Choice("Network", self.state, self._choose_network)
        self._mark_menu = Choice(
            "Decimal mark", self.state, lambda mark: self.set_trait("decimal_mark", mark or None)
        )
        self._busy = ipywidgets.HTML().add_class("cx-busy")
        options = ipywidgets.Box(
            [self._network_menu, self._mark_menu, self._busy, self.ledger.link]
        )
        options.add_class("cx-row").add_class("cx-options")
        middle = ipywidgets.HBox([self._cuts, self.ledger]).add_class("cx-proof")
        super().__init__([self.pad, Problem(self.state), options, middle, self._tiles])
        self.add_class("cx-line-reader")
        self.show(self._example() if source is None else source)
        self.observe(self._refresh, "decimal_mark")
        self.state.observe(lambda _: self._read_later(self._wanted), "network")

    def show(self, source: Any) -> None:
        """Read anything that `read_line` takes, or None to clear. Bad input changes nothing."""
        self._take(_read(self.state.network, source))

    def correct(self, line: int, text: str) -> None:
        """As if `text` were typed over that line, counting from 0."""
        if self.writing is None:
            raise InputError("There is nothing to correct. Write a line, or show a photo.")
        self._corrections.note(
            self._page.sheet, self.writing.corrected({line: text}).lines[line], text
        )
        self._refresh()

    def picture(self, note: str = "") -> Image.Image:
        cuts, title = self._cuts.picture, Rect(0, 0, WIDTH, HEADING)
        text = ledger_picture(self.writing, WIDTH - cuts.width - 28, rows=12)
        rows = [
            Picture.of(WIDTH, HEADING + 6, heading(title, "A line of writing", REACH)),
            text._replace(height=max(text.height, cuts.height) + 8),
            self._tiles.picture,
        ]
        image = stacked(rows, note)
        image.paste(render(cuts), (MARGIN * SHARPNESS, (MARGIN + HEADING + 6) * SHARPNESS))
        return image

    def _example(self) -> Any:
        turn = next(self._turns)
        if not all(name.isdigit() for name in self.state.network.classes):
            return write_lines(_WORDS[turn])
        return write_lines(_FIGURES[turn - 1]) if turn else sample_receipt()

    def _view(self, label: str, point: Callable[[Point | None], None]) -> View:
        def click(place: Point) -> None:
            point(place)
            self._key("Enter")

        return View(f"{label} Arrow keys choose a character.", point, click, self._key)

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

    def _read_later(self, source: Any) -> None:
        network, self._wanted = self.state.network, source
        self._busy.value = "" if isinstance(source, Drawing) else "Reading the photo…"

        def work() -> _Page | InputError:
            try:
                return _read(network, source)
            except InputError as error:  # to be dealt with on the event loop
                return error

        def done(page: _Page | InputError) -> None:
            if source is not self._wanted:
                return
            if isinstance(page, InputError):
                self._wanted, self._busy.value, self.state.problem = (
                    self._page.source,
                    "",
                    str(page),
                )
            else:
                self._take(page)

        self.jobs.start("read", work, done)

    def _take(self, page: _Page) -> None:
        self._page, self._wanted = page, page.source
        self._busy.value = self.state.problem = ""
        self.pad.follow(page.source)
        self._refresh()
        lines = page.writing.lines if page.writing else ()
        doubts = [
            (n, m) for n, line in enumerate(lines) for m, c in enumerate(line.characters) if c.doubt
        ]
        self._choose(*doubts[0] if doubts else (0, 0))

    def _refresh(self, _: object = None) -> None:
        sheet, writing = self._page.sheet, self._page.writing
        if writing:
            writing = self._corrections.applied(sheet, writing).with_decimal_mark(self.decimal_mark)
        self.ledger.show(writing, self._corrections.set_aside(sheet, writing))
        self._fill_menus()
        total, note = total_words(writing)
        said = (
            f"Read as {' / '.join(writing.text.splitlines())}."
            if writing
            else "Nothing to read yet."
        )
        self.describe(f"{said} Total {total}. {note}" if total else said)
        self.set_trait("writing", writing)

    def _typed(self, line: int, text: str) -> None:
        with self.state.reporting():
            self.correct(line, text)

    def _choose(self, number: int, place: int) -> None:
        line = self.writing.lines[number] if self.writing else None
        cuts = proof.page_picture(self.writing, self._page.proof, (number, place))
        show_all([(self._cuts, cuts), (self._tiles, line_picture(line, (number, place)))])
        self.set_trait("chosen", (number, place))

    def _point_at_page(self, place: Point | None) -> None:
        for number, boxes in enumerate(self._page.proof.boxes):
            for order, box in enumerate(boxes):
                if place and box.grown(3).holds(*place):
                    return self._choose(number, order)
        return None

    def _point_at_tile(self, place: Point | None) -> None:
        if place:
            self._step(place_at(place[0], self.chosen[1]) - self.chosen[1], 0)

    def _key(self, key: str) -> None:
        if key in ARROWS:
            self._step(*ARROWS[key])
        elif key == "Enter" and self.writing:
            image = self.writing.lines[self.chosen[0]].characters[self.chosen[1]].image
            self.state.show(image, frame=False, caption="A character from a line.")

    def _step(self, across: int, down: int) -> None:
        if boxes := self._page.proof.boxes:
            number = min(max(self.chosen[0] + down, 0), len(boxes) - 1)
            self._choose(number, min(max(self.chosen[1] + across, 0), len(boxes[number]) - 1))

    @traitlets.validate("decimal_mark")
    def _known(self, proposal: Any) -> str | None:
        return checked_mark(proposal.value)


def _read(network: Network, source: Any) -> _Page:
    try:
        writing = network.read_line(source)
    except NoWritingError:
        if not (source is None or isinstance(source, Drawing)):  # a pad may hold just a dot so far
            raise
        return _Page(source, "pad", None, proof.lay_out(None))
    page = writing.page
    if isinstance(page, Drawing):
        return _Page(source, "pad", writing, proof.lay_out(writing))
    sheet = hashlib.sha256(page.resize((256, 256), Image.Resampling.NEAREST).tobytes()).digest()
    return _Page(page, sheet, writing, proof.lay_out(writing))
