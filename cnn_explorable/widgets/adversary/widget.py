"""Choose a wrong answer, and watch the smallest change that gets it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import ipywidgets
import numpy as np
import traitlets
from PIL import Image

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.explain.adversary import Attack, attack, from_blank_paper
from cnn_explorable.ink.input_shape import blank_image, image_shape
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.marks import SHARPNESS, Picture, percent
from cnn_explorable.widgets.adversary.picture import attack_picture, outcome_words
from cnn_explorable.widgets.core.checks import checked_choice, checked_number
from cnn_explorable.widgets.core.controls import Choice, next_class
from cnn_explorable.widgets.core.jobs import call_later
from cnn_explorable.widgets.core.widget import InputWidget

_STARTS = {"the input": "input", "blank paper": "blank"}
_FRAME_SECONDS = 0.08


class Adversary(InputWidget):
    """`target` is the answer to get, or "" for the runner-up. `budget` limits each pixel's change.

    With `start="blank"`, or an empty pad, it grows what the class wants to see, in full ink.
    """

    target = traitlets.Unicode().tag(redraw=True)
    budget = traitlets.Float(0.4).tag(redraw=True)
    start = traitlets.Unicode("input").tag(redraw=True)

    _shown: Attack

    def __init__(self, network: Any = None, *, data: Dataset | Examples | None = None) -> None:
        super().__init__(network, data=data)
        self._sent: tuple[np.ndarray, np.ndarray | None] | None = None  # and what it was made from
        self._targets = Choice("Make it say", self.state, partial(setattr, self, "target"))
        self._budget = ipywidgets.FloatSlider(description="budget", max=1, step=0.01)
        starts = ipywidgets.ToggleButtons(options=list(_STARTS.items()), description="from")
        controls = [self.control("budget", self._budget), self.control("start", starts)]
        send = self.button("Send to other widgets", self.send_result)
        label = "The change. Arrow keys choose the answer to get; Enter sends the result."
        self.lay_out([label], [self._targets, *controls, send])
        self.add_class("cx-choices")

    @property
    def attack(self) -> Attack:
        """The finished search. Python that asks for it cannot wait for the job."""
        if not self._shown.finished:
            self._search = self._new_search()  # which drops the one in the background
            *_, self._shown = self._search
            self.redraw()
        return self._shown

    def send_result(self) -> None:
        """Make the result the input of the widgets that share it. Framing would undo the change."""
        found = self.attack
        self._sent = found.result.image, self._original_image()
        caption = f"Changed to be read as {found.target}"
        self.state.show(found.result.image, frame=False, caption=caption)

    def adapt(self, network: Network) -> None:
        self.target = self.target if self.target in network.classes else ""
        if self._sent and self._sent[0].shape != image_shape(network.input_shape):
            self._sent = None

    def pictures(self) -> list[Picture]:
        classes, image = self.network.classes, self._original_image()
        usual = "the input’s class" if self._blank and image is not None else "its runner-up"
        self._targets.offer([(usual, ""), *zip(classes, classes, strict=True)], self.target)
        self._budget.disabled = self._blank
        wanted = image is None or image.tobytes(), self._blank, self.target, self.budget
        self.cached("search", wanted, self._begin)
        return [attack_picture(self._shown, self._blank)]

    def picture(self, note: str = "", scale: float = SHARPNESS) -> Image.Image:
        self.attack  # noqa: B018 - a still shows the end
        return super().picture(note, scale)

    def summary(self) -> str:
        shown = self._shown
        if not shown.finished:
            return "Searching."
        original, result, noisy = (
            f"{each.label}, {percent(each.confidence)}"
            for each in (shown.original, shown.result, shown.noisy)
        )
        change = f"The change: {outcome_words(shown, self._blank)}."
        return f"Read as {original}. {change} Now read as {result}; with noise, {noisy}."

    def on_key(self, picture: int, key: str) -> None:
        if key == "Enter":
            self.send_result()
        else:
            self.target = next_class(self.network.classes, self._shown.target, key)

    @property
    def _blank(self) -> bool:
        return self.start == "blank" or self._original_image() is None

    def _original_image(self) -> np.ndarray | None:
        """While the input is a result that was sent from here, what that was made from."""
        if self._sent and self.state.source is self._sent[0]:
            return self._sent[1]
        return self.reading.image if self.reading else None

    def _original(self) -> Reading:
        image = blank_image(self.network.input_shape) if self._blank else self._original_image()
        return self.network.read(image, frame=False)

    def _target_for(self, original: Reading) -> str:
        if self._blank and (image := self._original_image()) is not None:
            return self.target or self.network.read(image, frame=False).label
        return self.target or original.runner_up

    def _new_search(self) -> Iterator[Attack]:
        original = self._original()
        if self._blank:
            return from_blank_paper(self.network, self._target_for(original))
        return attack(self.network, original, self._target_for(original), self.budget)

    def _begin(self) -> None:
        original = self._original()
        self._shown = Attack(original, original, original, self._target_for(original), 0, False)
        self._search = self._new_search()
        call_later(_FRAME_SECONDS, partial(self._go_on, self._search))

    def _go_on(self, search: Iterator[Attack]) -> None:
        """A frame at a time, so that the change can be seen to grow."""

        def found(latest: Attack) -> None:
            if search is self._search:
                self._shown = latest
                self.redraw()
                if not latest.finished:
                    call_later(_FRAME_SECONDS, partial(self._go_on, search))

        if search is self._search:
            self.jobs.start("search", partial(next, search), found)

    @traitlets.validate("target", "budget", "start")
    def _possible(self, proposal: Any) -> Any:
        name, value = proposal.trait.name, proposal.value
        if name == "budget":
            return checked_number(name, value, 0, 1)
        choices = ("", *self.network.classes) if name == "target" else tuple(_STARTS.values())
        return checked_choice(name, value, choices)
