"""The look of a strip that shows where one number comes from."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from cnn_explorable.pictures.colours import MUTED
from cnn_explorable.pictures.equations import Part, equation, wrapped_equation
from cnn_explorable.pictures.marks import Mark, Picture, Rect, Text

_WORDS, _VALUE, _GRIDS, _HEIGHT = 172, 84, 85, 110
_ONE_ROW = 770  # narrower than this, the words go above the equation
_LEAST_HEIGHT = 170  # of that arrangement


class Working(NamedTuple):
    """What the number is, where it lies and its rule; then the `parts` that give its `value`."""

    title: str
    place: str
    rule: str
    parts: Sequence[Part]
    value: str


def equation_room(width: float) -> float:
    return width - _WORDS - _VALUE if width >= _ONE_ROW else width


def strip(working: Working | None, hint: str, width: float) -> Picture:
    if width < _ONE_ROW:
        return _narrow(working, hint, width)
    marks: list[Mark] = [Text(0, 101, hint, 11, MUTED)]
    if working:
        room = Rect(_WORDS, 7, equation_room(width), _GRIDS)
        marks.append(Text(0, 22, working.title, 14, bold=True).within(_WORDS - 6))
        marks.append(Text(0, 39, working.place, 12).within(_WORDS - 6))
        lines = enumerate(textwrap.wrap(working.rule, 28))
        marks += [Text(0, 57 + 14 * row, line, 12, MUTED) for row, line in lines]
        marks += equation(working.parts, room)
        x, middle = room.right + 28, room.middle[1]
        marks.append(Text(x - 14, middle + 5, "→" * bool(working.value), 15, MUTED, "center"))
        marks.append(Text(x, middle + 8, working.value, 22, bold=True).fitted(width - x))
    return Picture.of(width, _HEIGHT, marks)


def _narrow(working: Working | None, hint: str, width: float) -> Picture:
    if working is None:
        return Picture.of(width, _LEAST_HEIGHT, [Text(0, 20, hint, 11, MUTED).within(width)])
    value = Text(width, 32, working.value, 22, align="right", bold=True).fitted(width / 2, 11)
    rule = textwrap.wrap(working.rule, int(width / 5.8))
    marks: list[Mark] = [
        Text(0, 20, working.title, 14, bold=True).within(width - value.width - 8),
        Text(0, 37, working.place, 12).within(width - value.width - 8),
        *(Text(0, 54 + 14 * row, line, 11.5, MUTED) for row, line in enumerate(rule)),
    ]
    sums, bottom = wrapped_equation(working.parts, Rect(0, 50 + 14 * len(rule), width, _GRIDS))
    return Picture.of(width, max(bottom, _LEAST_HEIGHT), [*marks, *sums, value])
