"""Checks and steps for the traits that hold a choice, or a place in a square grid."""

import operator
from collections.abc import Collection
from typing import Any

from ..errors import InputError


def checked_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def checked_place(name: str, value: Any, side: int) -> tuple[int, int]:
    try:
        row, column = map(operator.index, value)
    except (TypeError, ValueError):
        row = column = -1
    if not (0 <= row < side and 0 <= column < side):
        raise InputError(f"{name} must be a (row, column), each 0 to {side - 1}, not {value!r}.")
    return row, column


def stepped(place: tuple[int, int], arrow: tuple[int, int], side: int) -> tuple[int, int]:
    """The (row, column) after a step (right, down), kept inside the grid."""
    row, column = place[0] + arrow[1], place[1] + arrow[0]
    return min(max(row, 0), side - 1), min(max(column, 0), side - 1)
