"""The drawings that a new Collector shows, and the examples that its pad offers."""

from collections.abc import Callable

import numpy as np

from cnn_explorable.data.collection import UNITS, Collection, checked_drawing
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.glyphs import in_unit_square
from cnn_explorable.networks.network import Network
from cnn_explorable.training.new_classes import Classes, in_another_hand
from cnn_explorable.widgets.core.pad_input import as_on_pad
from cnn_explorable.widgets.core.state import State


def as_stored(drawing: Drawing) -> Drawing:
    strokes = as_on_pad(drawing) if drawing else []
    return checked_drawing(Drawing([stroke * UNITS for stroke in strokes]))


def _samples() -> Collection:
    t = np.linspace(0, 2 * np.pi, 41)
    heart = 16 * np.sin(t) ** 3 - 1j * (13 * np.cos(t) - 5 * np.cos(2 * t) - 2 * np.cos(3 * t))
    star = -1j * np.exp(0.8j * np.pi * np.arange(6))
    spiral = (1 + t) * np.exp(1.8j * t)
    rng, classes = np.random.default_rng(1), {}
    for name, path in {"heart": heart, "star": star, "spiral": spiral}.items():
        neat = Drawing([np.stack([path.real, path.imag], axis=1)])
        classes[name] = tuple(as_stored(in_another_hand(neat, rng)) for _ in range(3))
    return Collection(classes)


SAMPLES = _samples()


class CollectorState(State):
    """A state whose examples are the drawings of each class in turn, in another hand."""

    def __init__(self, network: Network, classes: Callable[[], Classes]) -> None:
        super().__init__(network)
        self._classes, self._rng = classes, np.random.default_rng(0)

    def show_example(self) -> None:
        choices = list((self._classes() or SAMPLES.drawn).values())
        own = choices[self._next_example % len(choices)]
        self._next_example += 1
        example = in_another_hand(own[int(self._rng.integers(len(own)))], self._rng)
        caption = "Showing an example. Draw your own on the pad."
        self.show(in_unit_square(example.strokes), caption=caption)
