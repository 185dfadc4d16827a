"""A network as a diagram: each layer's output drawn to its shape, with its name and its cost."""

import math
import textwrap
from collections.abc import Sequence

from cnn_explorable.ink.input_shape import image_shape
from cnn_explorable.networks.layers import Activation, Conv, Pool, Shape
from cnn_explorable.networks.stages import Stage, shape_text
from cnn_explorable.pictures.colours import BLUE, INK, MUTED, ORANGE, PAPER
from cnn_explorable.pictures.marks import Box, Mark, Outline, Picture, Rect, Text
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading

_MOST_COLUMNS = 9
_ROW, _FIGURE = 168, 92
_TINTS = {ORANGE: "#fbe6d8", BLUE: "#dde9f7", MUTED: PAPER}


def diagram(stages: Sequence[Stage], finding: str = "") -> Picture:
    """An activation shares a column with the layer before it, whose shape it keeps."""
    columns: list[list[Stage]] = [[]]  # the first is the input
    for stage in stages:
        if isinstance(stage.layer, Activation) and len(columns[-1]) == 1:
            columns[-1].append(stage)
        else:
            columns.append([stage])
    rows = math.ceil(len(columns) / _MOST_COLUMNS)
    across = math.ceil(len(columns) / rows)
    pitch = WIDTH / across

    parameters = sum(stage.parameters for stage in stages)
    products = sum(stage.multiplications for stage in stages)
    note = f"{parameters:,} parameters; {products:,} multiplications to read one image"
    marks = heading(Rect(0, 0, WIDTH, HEADING), "Network", note)
    for right, colour, words in ((WIDTH - 96, ORANGE, "learns"), (WIDTH - 30, BLUE, "fixed")):
        key = Rect(right - 16, 8, 10, 10)
        marks += [
            Box(key, _TINTS[colour]),
            Outline(key, colour, 1),
            Text(right, 17, words, 11, MUTED),
        ]
    for place, column in enumerate(columns):
        row, within = divmod(place, across)
        x, top = (within + 0.5) * pitch, HEADING + 6 + row * _ROW
        shape = column[0].shape if column else stages[0].input_shape
        marks += _figure(shape, x, top + _FIGURE / 2, _colour(column))
        title, *lines = _labels(column, shape)
        marks.append(Text(x, top + _FIGURE + 16, title, 12, INK, "center", True).within(pitch))
        for line, text in enumerate(lines):
            y, colour = top + _FIGURE + 32 + 15 * line, MUTED if line else INK
            marks.append(Text(x, y, text, 11, colour, "center").within(pitch))
        if place < len(columns) - 1:
            arrow = min(x + pitch / 2, WIDTH - 8)
            marks.append(Text(arrow, top + _FIGURE / 2 + 5, "→", 13, MUTED, "center"))
    bottom, lines = HEADING + rows * _ROW, textwrap.wrap(finding, 145)
    marks += [Text(0, bottom + 14 + 17 * n, line, 12).fitted(WIDTH) for n, line in enumerate(lines)]
    return Picture.of(WIDTH, bottom + 18 * len(lines), marks)


def _labels(column: list[Stage], shape: Shape) -> list[str]:
    if not column:
        return ["Input", shape_text(image_shape(shape))]
    first = column[0]
    names = ", ".join(stage.name for stage in column)
    if isinstance(first.layer, Pool):
        last = f"{first.layer.size} × {first.layer.size} blocks"
    else:
        last = f"{first.parameters:,} param." if first.parameters else ""
    title = words_for(first).title
    if isinstance(first.layer, Conv):
        title = f"Conv {first.layer.size} × {first.layer.size}"
    return [title, shape_text(shape), names, last]


def _colour(column: list[Stage]) -> str:
    """Orange for layers that learn, blue for those that only rearrange."""
    return MUTED if not column else ORANGE if column[0].parameters else BLUE


def _figure(shape: Shape, x: float, y: float, colour: str) -> list[Mark]:
    """A pile of squares for maps, and a bar for a list. Both grow more slowly than the numbers."""
    if len(shape) == 1:
        height = round(min(10 * math.log(shape[0] + 1) + 4, _FIGURE - 2))
        rects = [Rect(round(x) - 6, round(y - height / 2), 12, height)]
    else:
        side, count = min(round(6 + 1.6 * shape[0]), 54), min(shape[-1].bit_length(), 7)
        left, top = (round(middle - (side + 4 * (count - 1)) / 2) for middle in (x, y))
        rects = [Rect(left + 4 * n, top + 4 * n, side, side) for n in range(count)]
    fill = _TINTS[colour]
    return [mark for rect in rects for mark in (Box(rect, fill), Outline(rect, colour, 1))]
