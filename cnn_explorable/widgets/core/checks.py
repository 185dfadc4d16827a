"""Checks for the traits that hold a choice: a name, some maps, or a place in a square grid."""

import operator
from collections.abc import Collection, Iterable
from numbers import Integral
from typing import Any

from cnn_explorable.errors import InputError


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


def checked_layer(name: str, names: Iterable[str]) -> str:
    if name not in (known := list(names)):
        choices = f"Choose from {', '.join(known)}." if known else "This network has none to show."
        raise InputError(f"The layer cannot be {name!r}. {choices}")
    return name


def checked_channels(
    name: str, channels: Any, count: int, length: int | None = None
) -> tuple[int, ...]:
    """A tuple of numbers below `count`, and `length` of them if that is given."""
    listed = tuple(channels) if isinstance(channels, Iterable) else (None,)
    valid = all(isinstance(each, Integral) and 0 <= int(each) < count for each in listed)
    if not valid or length not in (None, len(listed)):
        what = f"{length or 'whole'} number{'s' * (length != 1)} from 0 to {count - 1}"
        raise InputError(f"{name} takes {what}, not {channels!r}.")
    return tuple(int(each) for each in listed if each is not None)
