"""What a step of learning does: to one weight, to the loss, and to each layer."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from cnn_explorable.explain.backward import gradient_of
from cnn_explorable.explain.cells import INPUT, strongest_cell
from cnn_explorable.networks.gradients import Gradients
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.colours import GRADIENTS, INK, MUTED, ORANGE, PANEL, VIOLET
from cnn_explorable.pictures.equations import Part, rounded_term, term
from cnn_explorable.pictures.marks import Box, Mark, Picture, Rect, Text, significant
from cnn_explorable.pictures.network.strip import Working
from cnn_explorable.pictures.rounding import rounded
from cnn_explorable.pictures.sections import HEADING, heading

_BAR, _ROW, _LEAST_PITCH = 46, 82, 62


class Step(NamedTuple):
    """From the weights of `network`, against `gradients`."""

    network: Network
    gradients: Gradients
    rate: float


def step_working(step: Step, loss_after: float | None, place: str) -> Working:
    """For the first layer's weight with the largest gradient. A preview has no `loss_after`."""
    title = f"Loss {significant(step.gradients.loss)}"
    rule = "Learn once moves each weight against its gradient."
    if loss_after is not None:
        title += f" → {significant(loss_after)}"
        rule = "Each weight has moved against its gradient."
    layer = next((name for name, own in step.gradients.weights.items() if "kernel" in own), None)
    if layer is None:
        return Working(title, place, "This network has no weights to learn.", [], "")
    gradient = step.gradients.weights[layer]["kernel"]
    index = strongest_cell(layer, np.abs(gradient)).index
    weights = np.asarray(step.network.weights[layer]["kernel"])
    grids: list[Part] = []
    if gradient.ndim == 4:
        row, column, channel, own = index
        grid = partial(term, small=True, marked=(row, column))
        change = grid("its change", -step.rate * gradient[:, :, channel, own])
        grids = [grid(f"{layer}, filter {own}", weights[:, :, channel, own]), "+", change, ":"]
    weight, slope = rounded(weights[index], 4), rounded(gradient[index], 2)
    one: list[Part] = [rounded_term("one weight", weight, 4), f"− {step.rate:g} ×"]
    one.append(rounded_term("its gradient", slope, 2, palette=GRADIENTS))
    one += ["=", rounded_term("after the step", weight - step.rate * slope, 4)]
    return Working(title, place, rule, [*grids, *one], "")


def sizes_picture(
    network: Network, gradients: Gradients | None, last: Step | None, width: float
) -> Picture:
    """The length of each layer's gradient, and of the change that the `last` step made to it."""
    names = [INPUT, *(stage.name for stage in network.stages[:-1])]
    sizes = [_length(gradient_of(gradients, name)) if gradients else 0 for name in names]
    powers = [math.log10(size) for size in sizes if size]
    top = max(powers, default=0)
    span = max(top - min(powers, default=0) + 0.5, 2)
    across = math.ceil(len(names) / math.ceil(len(names) / (width // _LEAST_PITCH)))
    pitch = width / across
    note = "on a log scale" + (" · Δ: how far its weights moved" if last else "")
    marks: list[Mark] = heading(Rect(0, 0, width, HEADING), "Each gradient’s size", note)
    for place, (name, size) in enumerate(zip(names, sizes, strict=True)):
        row, column = divmod(place, across)
        x, y = round(column * pitch), HEADING + row * _ROW
        track = Rect(x, y, round(min(pitch - 44, 22)), _BAR)
        height = round(track.height * (1 - (top - math.log10(size)) / span)) if size else 0
        bar = track._replace(y=track.bottom - height, height=height)
        marks += [Box(track, PANEL), Box(bar, VIOLET)]
        marks.append(Text(track.right + 3, track.bottom - 1, significant(size), 11, INK))
        marks.append(Text(track.x, track.bottom + 14, name, 11, MUTED).within(pitch - 4))
        if last and name in last.gradients.weights:
            moved = last.rate * math.hypot(*map(_length, last.gradients.weights[name].values()))
            marks.append(Text(track.x, track.bottom + 28, f"Δ {significant(moved)}", 11, ORANGE))
    return Picture.of(width, HEADING + math.ceil(len(names) / across) * _ROW - 4, marks)


def _length(array: np.ndarray) -> float:
    return math.sqrt(np.einsum("i,i", array.ravel(), array.ravel(), dtype=float))
