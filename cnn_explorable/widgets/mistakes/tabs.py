"""The tabs of `Mistakes` that take turns below its controls."""

from collections.abc import Callable

import numpy as np

from cnn_explorable.explain.confusions import Confusions, Pair, Quiz
from cnn_explorable.pictures.marks import Picture, Point
from cnn_explorable.widgets.core.controls import next_place
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.mistakes.matrix_picture import (
    GALLERY,
    confusions_picture,
    gallery_panel,
    matrix_panel,
    pair_at,
    pair_words,
)
from cnn_explorable.widgets.mistakes.quiz_picture import CARDS, keyboard, quiz_picture, quiz_words


class MatrixTab:
    """`send` gets the row of an image that is picked, and `choose` a cell of the matrix."""

    def __init__(
        self,
        confusions: Confusions,
        send: Callable[[int], None],
        choose: Callable[[Pair | None], None],
    ) -> None:
        self.confusions, self._send, self._choose = confusions, send, choose
        self._matrix = matrix_panel(confusions)
        self._pointed: Pair | None = None
        self.list(None)

    def list(self, pair: Pair | None, page: int = 0) -> None:
        """Fill the gallery. After the last page comes the first."""
        self.pair, self._rows = pair, self.confusions.rows(pair)
        self.page = page if page * GALLERY.count < len(self._rows) else 0
        self._gallery = gallery_panel(self.confusions, pair, self.page)
        self._sent: int | None = None

    def send(self, place: int) -> None:
        """Send the image at `place` on this page, if there is one."""
        if (position := self.page * GALLERY.count + place) < len(self._rows):
            self._sent = place
            self._send(int(self._rows[position]))

    def picture(self) -> Picture:
        pairs = [pair for pair in (self.pair, self._pointed) if pair]
        return confusions_picture(self.confusions, [self._matrix, self._gallery], pairs, self._sent)

    def words(self) -> str:
        pair, errors = self._pointed or self.pair, f"{len(self._rows):,} errors"
        return f"{pair_words(self.confusions, pair) if pair else errors}."

    def point(self, place: Point | None) -> None:
        self._pointed = place and pair_at(self.confusions, *place)

    def click(self, place: Point) -> None:
        if pair := pair_at(self.confusions, *place):
            self._choose(None if pair == self.pair else pair)
        elif index := GALLERY.index_at(*place):
            self.send(index[2])

    def press(self, key: str) -> None:
        self._pointed = None
        if key != "Enter":
            return self._choose(next_place(self.pair, key, len(self.confusions.matrix)))
        place = 0 if self._sent is None else self._sent + 1
        if place == GALLERY.count or self.page * GALLERY.count + place >= len(self._rows):
            self.list(self.pair, self.page + 1)
            place = 0
        return self.send(place)


class QuizTab:
    def __init__(self, confusions: Confusions, send: Callable[[int], None]) -> None:
        self.confusions, self._send = confusions, send
        self._rng, self._keys = np.random.default_rng(0), keyboard(confusions.examples.classes)
        self._key: int | None = None
        self.deal()

    def deal(self) -> None:
        self.quiz = Quiz.dealt(self.confusions, self._rng)

    def guess(self, label: int) -> None:
        if not self.quiz.over:
            self.quiz.guesses.append(label)

    def picture(self) -> Picture:
        return quiz_picture(self.quiz, self._key)

    def words(self) -> str:
        key = "" if self._key is None else f" On key {self.confusions.examples.classes[self._key]}."
        return quiz_words(self.quiz) + key

    def point(self, place: Point | None) -> None:
        index = place and self._keys.index_at(*place)
        self._key = index[0] if index else None

    def click(self, place: Point) -> None:
        if index := self._keys.index_at(*place):
            self.guess(index[0])
        elif (index := CARDS.index_at(*place)) and index[2] < len(self.quiz.guesses):
            self._send(int(self.quiz.rows[index[2]]))  # any sooner would give the answer away

    def press(self, key: str) -> None:
        if key in ARROWS:
            self._key = (
                0 if self._key is None else (self._key + sum(ARROWS[key])) % self._keys.count
            )
        elif key == "Enter" and self._key is not None:
            self.guess(self._key)
