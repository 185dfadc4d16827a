"""Learning curves, with a marker on the weights on show and a read-out under the pointer."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cnn_explorable.pictures.charts.axes import Axes, round_ticks, series_colour
from cnn_explorable.pictures.colours import CARD, INK, MUTED, RULE
from cnn_explorable.pictures.marks import Box, Line, Mark, Outline, Picture, Rect, Text, number
from cnn_explorable.pictures.sections import HEADING, NARROW, heading
from cnn_explorable.training.history import History

_HEIGHT = 208
_POINTS = 80
_LEAST_LOSS = 1e-4  # on a log scale
_FIRST_STEPS = 400  # of a longer run, the axis shows these at first and then grows
_MOST_READ_OUT = 7


class Curve(NamedTuple):
    """A run. `offset`: the epochs that its weights had been through before."""

    number: int
    history: History
    offset: float
    steps_per_epoch: int
    total_steps: int  # as planned while it goes on, and as taken after

    @property
    def colour(self) -> str:
        return series_colour(self.number - 1)

    def validation(self, chart: str) -> tuple[np.ndarray, np.ndarray]:
        history = self.history
        return history.validation_epoch + self.offset, getattr(history, f"validation_{chart}")

    def training(self, chart: str) -> tuple[np.ndarray, np.ndarray]:
        """Single batches are noisy, so they are averaged: few at first, where the fall is steep."""
        places = len(self.history.loss) * np.linspace(0, 1, _POINTS + 1)[1:] ** 1.5
        ends = np.unique(np.ceil(places).astype(int))
        history = self.history.averaged(ends[ends > 0])
        return history.epoch + self.offset, getattr(history, chart)


class Marker(NamedTuple):
    epoch: float
    loss: float
    accuracy: float


class Charts:
    """The loss beside or above the accuracy. `classes` is how many there are."""

    def __init__(self, curves: Sequence[Curve], classes: int, log: bool, width: float) -> None:
        self.curves, self.log, self.width = curves, log, width
        stacked = width < NARROW
        each = width if stacked else width / 2 - 8
        self._rooms = {
            "loss": Rect(0, 0, each, _HEIGHT),
            "accuracy": Rect(width - each, _HEIGHT * stacked, each, _HEIGHT),
        }
        self.areas = {
            chart: Rect(room.x + 44, room.y + HEADING + 10, each - 62, 148)
            for chart, room in self._rooms.items()
        }
        self._x_ticks = round_ticks(0, max(map(_reach, curves), default=1))
        self._loss_ticks = self._log_ticks() if log else self._linear_ticks(classes)
        across, losses = (0, self._x_ticks[-1]), list(self._loss_ticks)
        self._axes = {
            "loss": Axes(self.areas["loss"], across, (losses[0], losses[-1])),
            "accuracy": Axes(self.areas["accuracy"], across, (0, 1)),
        }
        self._marks = [*self._loss_chart(), *self._accuracy_chart()]

    def epoch_at(self, x: float, y: float) -> float | None:
        for area, (_, last), _ in self._axes.values():
            if area.grown(12).holds(x, y):
                return min(max((x - area.x) / area.width, 0), 1) * last
        return None

    def picture(self, marker: Marker | None, pointer: tuple[float, float] | None) -> Picture:
        marks = list(self._marks)
        if marker:
            for chart, area in self.areas.items():
                ((x, y),) = self._places(chart, [marker.epoch], [getattr(marker, chart)])
                dot = Rect(x, y, 0, 0).grown(2.5)
                marks += [Box(Rect(x - 0.5, area.y, 1, area.height), MUTED)]
                marks += [Box(dot, CARD), Outline(dot, INK, 1.5)]
        if pointer and self.curves and (epoch := self.epoch_at(*pointer)) is not None:
            marks += self._read_out(epoch, *pointer)
        return Picture.of(self.width, self._rooms["accuracy"].bottom, marks)

    def _losses(self) -> list[np.ndarray]:
        """Of each run, all that are drawn."""
        pairs = [(curve.training("loss")[1], curve.validation("loss")[1]) for curve in self.curves]
        return [np.concatenate(pair) for pair in pairs]

    def _linear_ticks(self, classes: int) -> dict[float, str]:
        """Far above the loss of guessing a run is cut off, or it would flatten the others."""
        guessing, losses = math.log(max(classes, 2)), self._losses()
        ceiling = max(1.3 * guessing, 1.2 * min((own[-1] for own in losses), default=0))
        top = min(max((own.max() for own in losses), default=guessing), ceiling)
        return {tick: f"{tick:g}" for tick in round_ticks(0, float(top), 5)}

    def _log_ticks(self) -> dict[float, str]:
        powers = np.log10(np.concatenate(self._losses() or [np.array([0.1, 10])]).clip(_LEAST_LOSS))
        low = math.floor(powers.min())
        stride = max(math.ceil((powers.max() - low) / 6), 1)
        high = max(math.ceil(powers.max()), low + 1)
        return {power: f"{10.0**power:g}" for power in range(low, high + stride, stride)}

    def _places(self, chart: str, xs: ArrayLike, ys: ArrayLike) -> list[tuple[float, float]]:
        axes, values = self._axes[chart], np.asarray(ys, float)
        if chart == "loss" and self.log:
            values = np.log10(values.clip(_LEAST_LOSS))
        return axes.places(np.asarray(xs, float).tolist(), values.clip(*axes.up).tolist())

    def _loss_chart(self) -> list[Mark]:
        marks = heading(self._rooms["loss"], "Loss", "pale: training · bold: validation")
        top = self._axes["loss"].up[1]
        pairs = zip(self.curves, self._losses(), strict=True)
        if over := [str(curve.number) for curve, own in pairs if not self.log and own.max() > top]:
            words = f"↑ run {', '.join(over)} leaves the scale"
            area = self.areas["loss"]
            marks.append(Text(area.right, area.y - 4, words, 11, MUTED, "right").within(area.width))
        return marks + self._chart("loss", self._loss_ticks)

    def _accuracy_chart(self) -> list[Mark]:
        note = "click to go back there"
        marks = heading(self._rooms["accuracy"], "Accuracy", note)
        return marks + self._chart("accuracy", {n / 4: f"{n / 4:.0%}" for n in range(5)})

    def _chart(self, chart: str, y_labels: dict[float, str]) -> list[Mark]:
        axes = self._axes[chart]
        marks = axes.grid({tick: f"{tick:g}" for tick in self._x_ticks[1:]}, y_labels)
        marks.append(Text(axes.area.x - 8, axes.area.bottom + 16, "epochs", 11, MUTED, "center"))
        for curve in self.curves:
            points = self._places(chart, *curve.training(chart))
            marks += self._lines(chart, points, _pale(curve.colour), 1.25)
        ends: list[tuple[float, float]] = []
        numbers = []
        for curve in self.curves:
            xs, ys = (values[_some(len(values))] for values in curve.validation(chart))
            points = self._places(chart, xs, ys)
            marks += self._lines(chart, points, curve.colour, 2.25)
            x, y = points[-1]
            x += 9 * sum(abs(x - a) < 12 and abs(y - b) < 10 for a, b in ends)  # side by side
            ends.append(points[-1])
            if x < axes.area.right + 12:
                numbers.append(Text(x + 5, y - 3, str(curve.number), 11, curve.colour, bold=True))
        if not self.curves:
            x, y = axes.area.x + axes.area.width / 2, axes.area.y + 0.42 * axes.area.height
            marks.append(Text(x, y, "Press Start, and watch it learn.", 13, MUTED, "center"))
        return [*marks, *numbers]

    def _lines(
        self, chart: str, points: list[tuple[float, float]], colour: str, width: float
    ) -> list[Line]:
        """With gaps where the loss is off the scale: a line along the top would be untrue."""
        parts = [points[:1]]
        for before, point in pairwise(points):
            if chart == "loss" and max(before[1], point[1]) <= self.areas[chart].y:
                parts.append([])
            parts[-1].append(point)
        return [Line(part, colour, width) for part in parts if len(part) > 1]

    def _read_out(self, epoch: float, x: float, y: float) -> list[Mark]:
        """Each run's nearest validation."""
        marks: list[Mark] = []
        lines = []
        for curve in self.curves[-_MOST_READ_OUT:]:
            (epochs, losses), (_, accuracies) = map(curve.validation, self._axes)
            near = int(np.abs(epochs - epoch).argmin())
            step = round(float(curve.history.validation_epoch[near]) * curve.steps_per_epoch)
            words = f"step {step:,} · loss {number(losses[near], 3)} · {accuracies[near]:.1%} right"
            lines.append(Text(0, 0, f"{curve.number}: {words}", 11.5, curve.colour, bold=True))
            for chart, value in zip(self._axes, (losses[near], accuracies[near]), strict=True):
                (place,) = self._places(chart, [epochs[near]], [value])
                marks.append(Box(Rect(*place, 0, 0).grown(3.5), curve.colour))
        width, height = max(line.width for line in lines) + 16, 16 * len(lines) + 8
        top = y + 16 if y + 16 + height < self.areas["accuracy"].bottom else max(y - 12 - height, 2)
        box = Rect(min(max(x - width / 2, 2), self.width - width - 2), top, width, height)
        marks += [Box(box, CARD), Outline(box, RULE, 1)]
        return marks + [t._replace(x=box.x + 8, y=top + 16 + 16 * n) for n, t in enumerate(lines)]


def _reach(curve: Curve) -> float:
    steps = min(curve.total_steps, max(len(curve.history.loss), _FIRST_STEPS))
    return curve.offset + max(steps, 1) / curve.steps_per_epoch


def _some(count: int) -> np.ndarray:
    """Places among a long run's many validations: all of the first, and the last."""
    later = np.linspace(0, count - 1, _POINTS).astype(int)
    return np.union1d(np.arange(min(count, _POINTS)), later)


def _pale(colour: str) -> str:
    return "#" + bytes(round(0.4 * part + 153) for part in bytes.fromhex(colour[1:])).hex()
