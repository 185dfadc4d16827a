"""Draw, say what it should be, and follow the gradient back through every layer."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import traitlets

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.explain.backward import descended, gradient_of
from cnn_explorable.explain.cells import INPUT, Cell, stage_after, strongest_cell
from cnn_explorable.explain.connections import Link, Part, parts_ahead, trace
from cnn_explorable.networks.gradients import Gradients
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.colours import GRADIENTS
from cnn_explorable.pictures.flow.layout import Flow
from cnn_explorable.pictures.flow.panels import Scene, reading_scene
from cnn_explorable.pictures.marks import Picture, number, percent, significant
from cnn_explorable.pictures.network.strip import Working, equation_room, strip
from cnn_explorable.widgets.backprop.learning_picture import Step, sizes_picture, step_working
from cnn_explorable.widgets.backprop.sums_picture import GradientSums
from cnn_explorable.widgets.core.checks import checked_choice, checked_number
from cnn_explorable.widgets.core.controls import Choice
from cnn_explorable.widgets.core.flow_widget import KEPT, KEYS, FlowWidget

_RATES = (0.00001, 0.0001, 0.001, 0.01, 0.1, 1.0)
_LARGEST_SCORE = 1e12  # far past it, the gradients overflow


class _Lesson(NamedTuple):
    image: np.ndarray
    label: str
    rate: float

    def is_about(self, image: np.ndarray, label: str) -> bool:
        return label == self.label and np.array_equal(image, self.image)


class Backprop(FlowWidget):
    """The gradient of the loss, if the input should be `label`. At first that is the runner-up.

    `learn` changes a copy, `changed_network`, which no other widget sees.
    """

    label = traitlets.Unicode().tag(redraw=True)
    rate = traitlets.Float(0.001).tag(redraw=True)

    backward = True
    _last_step: Step | None

    def __init__(
        self,
        network: Any = None,
        *,
        label: str | None = None,
        data: Dataset | Examples | None = None,
    ) -> None:
        super().__init__(network, data)
        if label is not None:
            self.label = str(label)
        self._labels = Choice("It should be", self.state, partial(setattr, self, "label"))
        self._rates = Choice("rate", self.state, partial(setattr, self, "rate"))
        self._learn = self.button("Learn once", self.learn).add_class("cx-go")
        self._undo = self.button("Undo step", self.undo)
        back = self.button("Step back", self.take_step)
        labels = [f"The gradients. {KEYS}", "The arithmetic.", "Each gradient’s size."]
        controls = [self._labels, back, self._learn, self._rates, self._undo, self.sentence]
        self.lay_out(labels, controls)
        self._views[2].add_class("cx-still").add_class("cx-sizes")
        self.add_class("cx-flow").add_class("cx-reflows").add_class("cx-choices")

    @property
    def gradients(self) -> Gradients | None:
        """Of `changed_network`, or None while there is no input."""
        sums = self._sums()
        return sums.gradients if sums else None

    def learn(self) -> None:
        """One step of gradient descent on this input."""
        if self.reading is None:
            raise InputError("There is nothing to learn from. Draw a character.")
        self._take([_Lesson(self.reading.image, self.label, self.rate)], self.changed_network)
        self.set_together(pinned=None, pointed=None, step="")

    def undo(self) -> None:
        """The steps before the last are taken again, which spares keeping each one's weights."""
        earlier = self._lessons[:-1]
        self._forget()
        self._take(earlier, self.network)
        self.redraw()

    def adapt(self, network: Network) -> None:
        super().adapt(network)
        self._forget()
        if self.label not in network.classes:
            self.label = self.reading.runner_up if self.reading else network.classes[0]

    def scene_key(self) -> object:
        return self.reading, self.label, self.changed_network

    def scene(self) -> Scene:
        if (sums := self._sums()) is None:
            blank = reading_scene(self.network, None)
            return blank._replace(palette=GRADIENTS, verdict=("Loss", ""))

        def values(layer: str) -> np.ndarray:
            if layer == "softmax":
                return sums.reading.probabilities
            return gradient_of(sums.gradients, layer)

        verdict = f"Loss {significant(sums.gradients.loss)}", "probability − target"
        cell = self.pinned or self.pointed
        ink = None if (cell.layer if cell else self.step) == INPUT else sums.reading.image
        return Scene(values, GRADIENTS, verdict, number, ink)

    def links(self, flow: Flow, cell: Cell) -> list[Link]:
        sums, scores = self._sums(), self.network.stages[-2].name
        assert sums is not None

        def parts(cell: Cell) -> list[Part]:
            ahead = sums.gradients.layers[stage_after(self.network, cell.layer).name]
            return parts_ahead(sums.network, sums.reading, cell, ahead)

        stops = [scores if name == "softmax" else name for name in flow.layers_ahead(cell.layer)]
        return trace(cell, stops, parts)

    def selected(self) -> Cell | None:
        """Left alone, the largest gradient of the first column."""
        if (gradients := self.gradients) is None:
            return None
        first = self._flow.columns[0]
        layer = first.usual if first.is_answer else first.shown
        return self.chosen() or strongest_cell(layer, np.abs(gradients.layers[layer]))

    def pictures(self) -> list[Picture]:
        self._labels.offer(self.network.classes, self.label)
        self._rates.offer([(f"{rate:g}", rate) for rate in sorted({*_RATES, self.rate})], self.rate)
        self._learn.disabled, self._undo.disabled = self.reading is None, not self._lessons
        self.say(self._sentence())
        return super().pictures()

    def pictures_with(self, flow: Flow) -> list[Picture]:
        width, gradients = flow.width, self.gradients
        self._working = self._explain(equation_room(width))
        hint = KEPT if self.pinned else "Point at any gradient."
        sizes = partial(sizes_picture, self.network, gradients, self._last_step, width)
        return [
            self.flow_picture(flow),
            strip(self._working, hint, width),
            self.cached("sizes", (gradients, self.changed_network, width), sizes),
        ]

    def summary(self) -> str:
        if (working := self._working) is None:
            return "Nothing to read yet."
        value = f": {working.value}" if self.chosen() else ""
        return f"It should be {self.label}. {working.title}, {working.place}{value}. {working.rule}"

    def _sums(self) -> GradientSums | None:
        def work_out() -> GradientSums | None:
            network, reading = self.changed_network, self.reading
            if reading is None:
                return None
            if network is not self.network:
                reading = network.read(reading.image, frame=False)
            gradients = network.gradients(reading.image, self.label, frame=False)
            return GradientSums(network, reading, gradients, self.label)

        return self.cached("sums", self.scene_key(), work_out)

    def _explain(self, room: float) -> Working | None:
        if (sums := self._sums()) is None:
            return None
        if cell := self.chosen():
            return sums.working(cell, room)
        place = f"reads {sums.reading.label}, {percent(sums.reading.confidence)}"
        if self._last_step and self._lessons[-1].is_about(sums.reading.image, self.label):
            place = f"step {len(self._lessons)}: now {place}"
            return step_working(self._last_step, sums.gradients.loss, place)
        return step_working(Step(sums.network, sums.gradients, self.rate), None, f"it {place}")

    def _sentence(self) -> str:
        if not self.step:
            return ""
        steps = self.steps()
        place = steps.index(self.step)
        words = f"from {steps[place - 1]} back to {self.step}" if place else "probability − target"
        return f"{place + 1} of {len(steps)}: {words}"

    def _forget(self) -> None:
        self.changed_network = self.network
        self._lessons: list[_Lesson] = []
        self._last_step = None

    def _take(self, lessons: list[_Lesson], network: Network) -> None:
        scores = network.stages[-2].name
        for image, label, rate in lessons:
            step = Step(network, network.gradients(image, label, frame=False), rate)
            network = descended(*step)
            if not np.abs(network.read(image, frame=False).layers[scores]).max() < _LARGEST_SCORE:
                raise InputError("That step would blow the weights up. Undo, and lower the rate.")
            self.changed_network, self._last_step = network, step
            self._lessons.append(_Lesson(image, label, rate))

    @traitlets.validate("label", "rate")
    def _possible(self, proposal: Any) -> Any:
        if proposal.trait.name == "rate":
            return checked_number("rate", proposal.value, 0, 10)
        return checked_choice("label", proposal.value, self.network.classes)
