"""Correct a wrong answer, and see what the correction costs."""

from collections.abc import Generator
from functools import partial
from typing import Any

import numpy as np
import traitlets

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.sampling import validation_images
from cnn_explorable.errors import InputError
from cnn_explorable.explain.cells import INPUT, Cell, Region
from cnn_explorable.explain.teaching import Lesson, learn
from cnn_explorable.networks.default_data import data_for, fitted
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import Picture, Point
from cnn_explorable.pictures.network.layout import ends_sheet
from cnn_explorable.pictures.sections import outlined_sheet
from cnn_explorable.widgets.core.checks import checked_choice
from cnn_explorable.widgets.core.controls import Choice, next_class
from cnn_explorable.widgets.core.jobs import Progress
from cnn_explorable.widgets.core.widget import InputWidget
from cnn_explorable.widgets.teach.picture import cost_words, fix_words, lesson_picture


class Teach(InputWidget):
    """`label` is the right class, or "". `network` is the taught copy; `original` never changes.

    `lessons` lists the corrections. Giving the state another network forgets them.
    """

    label = traitlets.Unicode().tag(redraw=True)

    def __init__(self, network: Any = None, *, data: Dataset | Examples | None = None) -> None:
        super().__init__(network, data=data)
        if data is not None:
            self.network.check_examples(validation_images(fitted(data, self.network))[0])
        self._progress = Progress(self.jobs)
        self.lessons: list[Lesson] = []
        self._menu = Choice("It should be", self.state, partial(setattr, self, "label"))
        self._teach = self.button("Teach it", self.teach).add_class("cx-go")
        self._undo = self.button("Undo lesson", self.undo)
        self.lay_out(
            [
                "The input and the answer. Arrow keys choose the right class; Enter teaches it.",
                "The fix and its cost.",
            ],
            [self._menu, self._teach, self._undo, self._progress],
        )
        self._views[1].add_class("cx-still")
        self.add_class("cx-choices").add_class("cx-teach")
        self.state.watch(self.redraw, "problem")  # a lesson that fails is no longer under way

    @property
    def original(self) -> Network:
        return self.lessons[0].start if self.lessons else self.network

    def teach(self, label: str | None = None) -> None:
        """Fine-tune a copy on the input. In a notebook, `await widget.jobs.wait()` for the end."""
        self.label = self.label if label is None else label
        if self.reading is None or not self.label:
            raise InputError("Draw something, and choose what it should be read as.")
        self.state.problem = ""
        self._progress.run(
            self._learning(self.network, self.reading.image, self.label), self._learned
        )
        self.redraw()

    def undo(self) -> None:
        """Stop the lesson under way, or else take back the last one."""
        if self._progress.running:
            self._progress.stop()
        elif self.lessons:
            self.state.network = self.lessons.pop().start
        self.redraw()

    def adapt(self, network: Network) -> None:
        self._progress.stop()
        if self.lessons and network is not self.lessons[-1].network:
            self.lessons = []
        self._ends = ends_sheet(network)
        self.label = self.label if self.label in network.classes else ""

    def pictures(self) -> list[Picture]:
        running, ends = self._progress.running, self._ends
        classes = self.network.classes
        self._menu.offer([("choose…", ""), *zip(classes, classes, strict=True)], self.label)
        self._teach.disabled = not (self.reading and self.label)
        self._undo.disabled = not (running or self.lessons)
        marked = [Region.of(Cell("softmax", (classes.index(self.label),)))] if self.label else []
        return [
            outlined_sheet(ends, ends.panels(self.reading), marked),
            lesson_picture(self.lessons[-1] if self.lessons else None, self._hint()),
        ]

    def summary(self) -> str:
        answer = f"Read as {self.reading.label}." if self.reading else "Nothing to read yet."
        last = self.lessons[-1] if self.lessons else None
        outcome = f"Last lesson: {fix_words(last)} {cost_words(last)}" if last else ""
        return f"{answer} {self._hint() or outcome}"

    def on_click(self, picture: int, place: Point) -> None:
        if (cell := self._ends.cell_at(*place)) and cell.layer != INPUT:
            self.label = self.network.classes[cell.index[0]]

    def on_key(self, picture: int, key: str) -> None:
        if key == "Enter":
            return self.teach()
        self.label = next_class(self.network.classes, self.label, key)
        return None

    def _hint(self) -> str:
        if self._progress.running:
            return "Teaching a copy of the network…"
        start = "Give a photo" if self.network.reads_photographs else "Draw something"
        first = f"{start} that it reads wrongly, choose the right class, and press Teach it."
        return "" if self.lessons else first

    def _learning(
        self, network: Network, image: np.ndarray, label: str
    ) -> Generator[float, None, Lesson]:
        last = self.lessons[-1] if self.lessons else None
        data = data_for(network, self.data)
        return (yield from learn(network, image, label, data, last))

    def _learned(self, lesson: Lesson) -> None:
        self.lessons.append(lesson)
        self.state.network = lesson.network

    @traitlets.validate("label")
    def _known(self, proposal: Any) -> str:
        return checked_choice("label", proposal.value, ("", *self.network.classes))
