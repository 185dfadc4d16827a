"""Name some classes, draw a few of each, train, and try it."""

import copy
from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import Any

import ipywidgets

from cnn_explorable.data.collection import Collection, checked_name
from cnn_explorable.data.collection_file import MAX_BYTES
from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.networks.architectures import pretrained
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.marks import Picture, Point, percent
from cnn_explorable.pictures.network.layout import ends_sheet
from cnn_explorable.training.new_classes import (
    BASE,
    Classes,
    first_guess,
    image_of,
    train_new_classes,
)
from cnn_explorable.widgets.collector.drawings import SavedDrawings
from cnn_explorable.widgets.collector.picture import ENOUGH, DrawingRows, Slot, unanswered
from cnn_explorable.widgets.collector.samples import SAMPLES, CollectorState, as_stored
from cnn_explorable.widgets.core.controls import Choice, next_class
from cnn_explorable.widgets.core.files import Upload, download_link
from cnn_explorable.widgets.core.jobs import Progress
from cnn_explorable.widgets.core.pad_input import PadDrawing
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.core.widget import InputWidget


class Collector(SavedDrawings, InputWidget):
    """Keeps the drawings in the file at `path`, which is first written when something changes.

    `network` knows the classes as of the last `train()`. Until then it is a first guess.
    """

    def __init__(self, path: str | PathLike[str] = "my-drawings.json") -> None:
        SavedDrawings.__init__(self, path)
        drawn = self._file.collection.drawn
        network = first_guess(drawn) if len(drawn) > 1 else pretrained(BASE)
        self._learned: Classes | None = None
        self._picked: Drawing | None = None  # in the rows
        InputWidget.__init__(
            self, CollectorState(network, lambda: self._file.collection.drawn), pad=True
        )
        label = "The drawings. Arrow keys choose a class and a drawing; Enter adds the pad’s."
        self.lay_out(["The input and the answer.", label], self._controls())
        self._views[0].add_class("cx-still")
        self.add_class("cx-choices").add_class("cx-collector")
        self.state.watch(self.redraw, "problem")  # a training that fails is no longer under way

    def train(self) -> None:
        """Train on all the drawings. In a notebook, `await widget.jobs.wait()` for the end."""
        drawn, self.state.problem = self._file.read().drawn, ""

        def trained(network: Network) -> None:
            self._learned, self.state.network = drawn, network

        self._progress.run(train_new_classes(drawn), trained)
        self.redraw()

    def rename(self, old: str, new: str) -> None:
        """The network learns the new name too."""
        knew = self._knows_the_classes()
        super().rename(old, new)
        names = {checked_name(old): self.label}
        if knew:
            if self._learned:
                self._learned = {names.get(name, name): own for name, own in self._learned.items()}
            renamed = copy.copy(self.network)
            renamed.classes = tuple(names.get(name, name) for name in renamed.classes)
            self.state.network = renamed

    def changed(self) -> None:
        self.state.problem = ""
        self.redraw()

    def pictures(self) -> list[Picture]:
        held = self._file.collection
        self.cached("rows", id(held), partial(self._lay_out_rows, held))  # not on each stroke
        if self.label and self.label not in held.classes:
            self.label = next(iter(held.classes), "")
        own = held.classes.get(self.label, ())
        self._picked = self._picked if self._picked in own else None
        named = [(name, name) for name in held.classes]
        self._menu.offer(named if self.label else [("choose…", ""), *named], self.label)
        self._add.disabled = not (self.label and isinstance(self.state.source, PadDrawing))
        self._train.disabled = self._progress.running or len(held.drawn) < 2
        self._remove_drawing.disabled = self._picked is None
        self._rename.disabled = self._remove_class.disabled = not self.label
        self._put_back.disabled = not held.removed
        chosen = Slot(self.label, own.index(self._picked) if self._picked else None)
        return [self._answer(), self._rows.picture(self._hint(), chosen)]

    def summary(self) -> str:
        classes, reading = self._file.collection.classes, self.reading
        counts = ", ".join(f"{name}: {len(own)}" for name, own in classes.items()) or "none"
        known = reading if self._knows_the_classes() else None
        answer = f"Read as {known.label}, {percent(known.confidence)}. " if known else ""
        return f"{answer}Drawings of {counts}. Chosen: {self.label or 'none'}. {self._hint()}"

    def on_click(self, picture: int, place: Point) -> None:
        if slot := self._rows.slot_at(*place):
            own = dict[int | None, Drawing](enumerate(self._shown.classes[slot.name]))
            self._choose(slot.name, own.get(slot.place))
            if slot.place not in (None, *own):
                self._add_from_pad()

    def on_key(self, picture: int, key: str) -> None:
        classes = self._file.collection.classes
        if key == "Enter":
            self._add_from_pad()
        elif key in ("ArrowLeft", "ArrowRight") and (own := classes.get(self.label)):
            place = own.index(self._picked) + ARROWS[key][0] if self._picked else 0
            self._choose(self.label, own[place % len(own)])
        elif classes:
            self._choose(next_class(list(classes), self.label, key) or self.label)

    def _lay_out_rows(self, held: Collection) -> None:
        images = {name: list(map(image_of, own)) for name, own in held.classes.items()}
        self._shown, self._rows, self._link.value = held, DrawingRows(images), ""

    def _controls(self) -> list[ipywidgets.Widget]:
        self._progress, self._link = Progress(self.jobs), ipywidgets.HTML()
        self._menu = Choice("Class", self.state, self._choose)
        self._add = self.button("Add drawing", self._add_from_pad).add_class("cx-go")
        self._train = self.button("Train", self.train).add_class("cx-go")
        self._rename = self._name_box("Rename to", lambda name: self.rename(self.label, name))
        self._remove_class = self.button("Remove class", self._remove_chosen)
        self._remove_drawing = self.button("Remove drawing", self._remove_picked)
        self._put_back = self.button("Put back", self.put_back)
        upload = Upload(self.state, self._merge, label="Upload", accept=".json", limit=MAX_BYTES)
        return [
            *(self._name_box("New class", self._begin), self._menu, self._add, self._train),
            *(self._progress, ipywidgets.Box().add_class("cx-break")),
            *(self._rename, self._remove_class, self._remove_drawing, self._put_back),
            *(upload, self.button("Download", self._offer), self._link),
        ]

    def _name_box(self, label: str, named: Callable[[str], None]) -> ipywidgets.Text:
        """Acts on Enter, or on leaving the box. A name that is refused stays, to be mended."""
        box = ipywidgets.Text(description=label, placeholder="a name, then Enter")
        box.continuous_update = False

        def typed(change: Any) -> None:
            if change.new.strip():
                named(change.new)
                box.value = ""

        box.observe(self.state.reported(typed), "value")
        return box

    def _begin(self, name: str) -> None:
        self.new_class(name)
        if not isinstance(self.state.source, PadDrawing):
            self.show(None)

    def _choose(self, name: str, drawing: Drawing | None = None) -> None:
        self.label, self._picked = name, drawing
        self.redraw()

    def _add_from_pad(self) -> None:
        drawing = self.state.source
        if not (self.label and isinstance(drawing, PadDrawing) and drawing):
            raise InputError("Choose a class, and draw one of your own on the pad. Then add it.")
        if (holder := self._file.read().class_of(as_stored(drawing))) is not None:
            raise InputError(f"That drawing is in “{holder}” already. Draw another.")
        self.add(self.label, drawing)
        self.show(None)

    def _remove_chosen(self) -> None:
        if self.label:  # else it is the second click of a double click
            self.remove(self.label)

    def _remove_picked(self) -> None:
        if self._picked:  # else the second click of a double click would remove the class
            self.remove(self.label, self._picked)

    def _offer(self) -> None:
        content = self._to_download()
        self.redraw()
        self._link.value = download_link(self.path.name, content)

    def _knows_the_classes(self) -> bool:
        return self.network.classes == tuple(self._file.collection.drawn)

    def _answer(self) -> Picture:
        if not self._knows_the_classes():
            return unanswered(self.reading, "No answer yet.", "Add drawings, then press Train.")
        ends = ends_sheet(self.network)
        return ends.picture(ends.panels(self.reading), None)

    def _hint(self) -> str:
        held = self._file.collection
        if self._progress.running:
            return "Training on distorted copies of the drawings…"
        if self._learned == held.drawn:
            return "Trained. Draw one to try it; if it is misread, add it and train again."
        if held is SAMPLES:
            return "These are samples. Draw one to try it, or name a new class to replace them."
        saved = f"Saved in {self.path.name}."
        if short := [name for name, own in held.classes.items() if len(own) < ENOUGH]:
            names = ", ".join(f"“{name}”" for name in short)
            return f"Draw {names} on the pad and press +, {ENOUGH} times or more. {saved}"
        if len(held.classes) < 2:
            return f"Name a class, so that there are two to tell apart. {saved}"
        return f"Press Train. {saved}"
