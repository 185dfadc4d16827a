"""See what a network gets wrong, guess against it, and try to mend an image."""

from collections.abc import Generator
from typing import Any

import ipywidgets
import traitlets
from PIL import Image

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.sampling import validation_images
from cnn_explorable.errors import InputError
from cnn_explorable.explain.confusions import Confusions, Pair, score
from cnn_explorable.networks.default_data import NO_DATA, data_for, fitted
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import SHARPNESS, Picture, Point
from cnn_explorable.widgets.core.checks import checked_choice
from cnn_explorable.widgets.core.jobs import Progress, to_the_end
from cnn_explorable.widgets.core.widget import InputWidget
from cnn_explorable.widgets.mistakes.accuracy_picture import accuracy_picture
from cnn_explorable.widgets.mistakes.matrix_picture import message
from cnn_explorable.widgets.mistakes.pixel_editor import PixelEditor
from cnn_explorable.widgets.mistakes.tabs import MatrixTab, QuizTab

_VIEWS = {"Confusions": "matrix", "By class": "classes", "Quiz": "quiz"}
_BRUSHES = {"ink": 1, "erase": 0}
_EDITOR = 0


class Mistakes(InputWidget):
    """Scores a data set's validation images, or the `Examples` given, as `confusions`.

    `cell` is a (label, answer) of class names, or None for the most confident errors. An image
    that is picked or edited goes to every widget that shares the state.
    """

    view = traitlets.Unicode("matrix").tag(redraw=True)
    cell: Any = traitlets.Any(None).tag(redraw=True)
    brush = traitlets.Unicode("ink")

    def __init__(self, network: Any = None, *, data: Dataset | Examples | None = None) -> None:
        super().__init__(network, pad=False, data=data)
        if data is not None:
            self.network.check_examples(validation_images(fitted(data, self.network))[0])
        self._editor, self._progress = PixelEditor(self.state), Progress(self.jobs)

        self._more = self.button("Show more", self.more)
        self.confusions: Confusions | None = None
        views = ipywidgets.ToggleButtons(options=list(_VIEWS.items()))
        brushes = ipywidgets.ToggleButtons(options=list(_BRUSHES), description="Brush")
        controls = [self.control("view", views), self._more, self.control("brush", brushes)]
        self.lay_out(
            [
                "The image to edit, and the answer. Arrow keys move the brush; Enter paints.",
                "The mistakes. Arrow keys choose; Enter sends the next image, or guesses.",
            ],
            [*controls, self.button("Undo edits", self._editor.undo), self._progress],
        )
        self.add_class("cx-choices")
        self._finish()
        if self.confusions and self.state is not getattr(network, "state", network):
            self._matrix.send(0) if len(self.confusions.rows()) else self.send(0)

    def send(self, index: int) -> None:
        """Make the image at `index` of the scored examples the shared input."""
        examples, title = self._scored().examples, self._scored().title.removesuffix("s")
        if index not in range(len(examples)):
            raise InputError(f"There is no image {index}. Choose from 0 to {len(examples) - 1:,}.")
        self.state.show_from(examples, index, title)

    def guess(self, label: str) -> None:
        """Answer the quiz's next question."""
        checked_choice("label", label, self._scored().examples.classes)
        self._quiz.guess(self.network.classes.index(label))
        self.redraw()

    def more(self) -> None:
        """Deal a new quiz, or turn the gallery's page."""
        self._scored()
        if self.view == "quiz":
            self._quiz.deal()
        else:
            self._matrix.list(self._matrix.pair, self._matrix.page + 1)
        self.redraw()

    def adapt(self, network: Network) -> None:
        self.confusions = None
        if self.cell and not set(self.cell) <= set(network.classes):
            self.cell = None
        self._waiting = "Reading the images…"
        self._progress.run(self._scoring(network), self._show)

    def pictures(self) -> list[Picture]:
        confusions = self.confusions
        self._more.description = "New quiz" if self.view == "quiz" else "Show more"
        self._more.disabled = self.view == "classes" or confusions is None
        if confusions is None:
            return [self._editor.picture(), message(self._waiting)]
        pair = self.cell and tuple(map(self.network.classes.index, self.cell))
        if pair != self._matrix.pair:
            self._matrix.list(pair)
        below = self._tab.picture() if self._tab else accuracy_picture(confusions)
        return [self._editor.picture(), below]

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        self._finish()
        return super().picture(note, scale)

    def summary(self) -> str:
        answer = f"Read as {self.reading.label}." if self.reading else "Nothing to read yet."
        if (scored := self.confusions) is None:
            return f"{answer} {self._waiting}"
        details = self._tab.words() if self._tab else "A chart shows each class."
        return f"{answer} {scored.title}: {scored.accuracy:.1%} right. {details}"

    def on_point(self, picture: int, place: Point | None) -> None:
        if tab := self._editor if picture == _EDITOR else self._tab:
            tab.point(place)
        self.redraw()

    def on_click(self, picture: int, place: Point) -> None:
        if picture == _EDITOR:
            self._editor.drag(place, place, _BRUSHES[self.brush])
        elif self._tab:
            self._tab.click(place)
        self.redraw()

    def on_drag(self, picture: int, start: Point, place: Point) -> None:
        if picture == _EDITOR:
            self._editor.drag(start, place, _BRUSHES[self.brush])
            self.redraw()

    def on_key(self, picture: int, key: str) -> None:
        if picture == _EDITOR:
            self._editor.press(key, _BRUSHES[self.brush])
        elif self._tab:
            self._tab.press(key)
        self.redraw()

    @property
    def _tab(self) -> MatrixTab | QuizTab | None:
        return self.confusions and {"matrix": self._matrix, "quiz": self._quiz}.get(self.view)  # type: ignore[return-value]

    def _scoring(self, network: Network) -> Generator[float, None, Confusions | None]:
        if (data := data_for(network, self.data)) is None:
            return None
        examples, title = validation_images(data)
        return (yield from score(network, examples, title)) if len(examples) else None

    def _show(self, confusions: Confusions | None) -> None:
        self.confusions, self._waiting = confusions, NO_DATA
        if confusions:
            self._matrix = MatrixTab(confusions, self.send, self._choose)
            self._quiz = QuizTab(confusions, self.send)
        self.redraw()

    def _finish(self) -> None:
        """Python that asks for the result cannot wait for the job."""
        if self._progress.running:
            self._progress.stop()
            self._show(to_the_end(self._scoring(self.network)))

    def _scored(self) -> Confusions:
        self._finish()
        if self.confusions is None:
            raise InputError(NO_DATA)
        return self.confusions

    def _choose(self, pair: Pair | None) -> None:
        self.cell = pair and tuple(self.network.classes[place] for place in pair)

    @traitlets.validate("view", "cell", "brush")
    def _possible(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if name != "cell":
            checked_choice(name, value, [*(_BRUSHES if name == "brush" else _VIEWS.values())])
        elif value is not None:
            if not isinstance(value, tuple) or len(value) != 2:
                raise InputError(f"cell must be a (label, answer) or None, not {value!r}.")
            for each in value:
                checked_choice("A class in cell", each, self.network.classes)
        return value
