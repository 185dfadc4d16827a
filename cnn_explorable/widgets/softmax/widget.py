"""See raw scores become percentages, and drag one."""

import math
from collections.abc import Mapping
from functools import partial
from numbers import Real
from typing import Any

import ipywidgets
import numpy as np
import traitlets

from cnn_explorable.errors import InputError
from cnn_explorable.explain.arithmetic import explain
from cnn_explorable.explain.cells import Cell
from cnn_explorable.explain.scores import reading_of_scores
from cnn_explorable.ink.input_shape import blank_image
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.marks import Picture, Point, number, percent
from cnn_explorable.pictures.network.inspector import inspector
from cnn_explorable.widgets.core.checks import checked_choice
from cnn_explorable.widgets.core.listening import fill, listen
from cnn_explorable.widgets.core.view import ARROWS
from cnn_explorable.widgets.core.widget import InputWidget
from cnn_explorable.widgets.softmax.close_call import close_call
from cnn_explorable.widgets.softmax.picture import Columns, hundred_picture

_KEY_STEP = 0.5
_LARGEST = 1e6
_LABELS = [
    "The image, and the answer as 100 squares.",
    "Scores and shares. Left and right choose a class; up and down change its score.",
    "The arithmetic of the chosen class.",
]


class Softmax(InputWidget):
    """A network's last step. `edits` replaces raw scores, by class, until the input changes."""

    selected = traitlets.Any(None, help="A class; None follows the answer.").tag(redraw=True)
    edits: Any = traitlets.Any({}).tag(redraw=True)
    _pointed = traitlets.Any(None, help="A class, shown in place of that.").tag(redraw=True)

    def __init__(self, source: Any = None, **options: Any) -> None:
        super().__init__(source, **options)
        shared = getattr(source, "state", source) is self.state
        if not shared and (call := close_call(self.network)):  # a sure answer shows little
            drawing, pair = call
            self.state.show(drawing, caption=f"{' or '.join(pair)}? Draw your own on the pad.")
        self._limit = 0.0
        self._score = ipywidgets.FloatText(step=_KEY_STEP)
        controls = [
            self.button("Tie the top two", self._tie),
            self.button("Add 1 to every score", lambda: self._set_all(self.scores + 1)),
            self.button("Halve every score", lambda: self._set_all(self.scores / 2)),
            self.button("Reset", self._reset),
            self._score.add_class("cx-number"),
        ]
        self.lay_out(_LABELS, controls)
        listen(self._score, self.state.reported(self._set_score))
        for view, kind in zip(self._views, ("cx-still", "cx-drags", "cx-still"), strict=True):
            view.add_class(kind)

    @property
    def scores(self) -> np.ndarray:
        """The network's raw scores, with the edits; for an empty pad, those of a blank page."""
        classes, last = self.network.classes, self.network.stages[-2].name
        own = self._read().layers[last]
        return np.array([self.edits.get(*pair) for pair in zip(classes, own.tolist(), strict=True)])

    @property
    def probabilities(self) -> np.ndarray:
        """The softmax of `scores`."""
        return self._result().probabilities

    def adapt(self, network: Network) -> None:
        self._pointed = None
        if self.selected not in network.classes:
            self.selected = None

    def pictures(self) -> list[Picture]:
        self.cached("edits", self.reading, self._forget_edits)
        scores, result, place = self.scores, self._result(), self._shown()
        # The scale only grows, so that it stays still under a drag.
        if (largest := np.abs(scores).max()) > self._limit or not self._limit:
            self._limit = 5 * math.ceil(largest / 5 + 0.3)
        self._columns = Columns(self.network.classes, self._limit)
        chosen = self._chosen()
        label = f"score of {self.network.classes[chosen][:12]}"
        fill(self._score, value=round(scores[chosen], 2), description=label)
        whose = "with your changes" if self.edits else "" if self.reading else "for a blank page"
        arithmetic = explain(self.network, result, Cell("softmax", (place,)))
        return [
            hundred_picture(result, place, " · ".join(filter(None, ["a square is 1%", whose]))),
            self._columns.picture(scores, result.probabilities, place),
            inspector(self.network, arithmetic, "Click a class to keep it."),
        ]

    def summary(self) -> str:
        result, place = self._result(), self._shown()
        score, share = number(self.scores[place]), percent(result.probabilities[place])
        start = (
            f"Read as {result.label}"
            if self.reading or self.edits
            else "Nothing to read yet: a blank page"
        )
        changed = ", with your changes" if self.edits else ""
        return f"{start}{changed}. {result.classes[place]}: score {score}, share {share}."

    def on_point(self, picture: int, place: Point | None) -> None:
        self._pointed = place and self._columns.class_at(place[0])

    def on_click(self, picture: int, place: Point) -> None:
        self.set_together(selected=self._columns.class_at(place[0]), _pointed=None)

    def on_drag(self, picture: int, start: Point, place: Point) -> None:
        if self._columns.holds_scores(*start):
            name, score = self._columns.class_at(start[0]), self._columns.score_at(place[1])
            self.set_together(
                selected=name, _pointed=None, edits=self.edits | {name: round(score, 1)}
            )
        else:
            self.on_click(picture, place)

    def on_key(self, picture: int, key: str) -> None:
        self._pointed = None
        classes, place = self.network.classes, self._chosen()
        right, down = ARROWS.get(key, (0, 0))
        if right:
            self.selected = classes[(place + right) % len(classes)]
        elif down:
            self._set_score(self.scores[place] - down * _KEY_STEP)
        elif key == "Escape":
            self._reset()

    def _result(self) -> Reading:
        return reading_of_scores(self.network, self._read().image, self.scores)

    def _read(self) -> Reading:
        blank = partial(self.network.read, blank_image(self.network.input_shape), frame=False)
        return self.reading or self.cached("blank", None, blank)

    def _shown(self) -> int:
        return self.network.classes.index(self._pointed) if self._pointed else self._chosen()

    def _chosen(self) -> int:
        if self.selected is None:
            return int(self.scores.argmax())
        return self.network.classes.index(self.selected)

    def _set_score(self, score: float) -> None:
        name = self.network.classes[self._chosen()]
        self.set_together(selected=name, edits=self.edits | {name: score})

    def _set_all(self, scores: np.ndarray) -> None:
        self.edits = dict(zip(self.network.classes, scores, strict=True))

    def _forget_edits(self) -> None:
        self.edits, self._limit = {}, 0

    def _tie(self) -> None:
        scores = self.scores
        scores[np.argsort(scores)[-2:]] = scores.max()
        self._set_all(scores)

    def _reset(self) -> None:
        self._limit = 0
        self.set_together(edits={}, selected=None)

    @traitlets.validate("selected")
    def _a_class(self, proposal: Any) -> str | None:
        if proposal.value is None:
            return None
        return checked_choice("selected", proposal.value, self.network.classes)

    @traitlets.validate("edits")
    def _scores_by_class(self, proposal: Any) -> dict[str, float]:
        if not isinstance(proposal.value, Mapping):
            raise InputError('edits must give scores by class, such as {"A": 2.5}.')
        for name, score in proposal.value.items():
            checked_choice("A class in edits", name, self.network.classes)
            if not isinstance(score, Real) or not abs(float(score)) <= _LARGEST:
                raise InputError(
                    f"A score must be a number within ±{_LARGEST:,.0f}, not {score!r}."
                )
        return {name: float(score) for name, score in proposal.value.items()}
