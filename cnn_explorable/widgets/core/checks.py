"""Checks for the traits that hold a choice: a name, some maps, a cell, or a place in a grid."""

import operator
from collections.abc import Collection, Iterable, Mapping
from numbers import Integral
from typing import Any

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError
from cnn_explorable.explain.cells import Cell
from cnn_explorable.pictures.marks import counted


def checked_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def checked_number(name: str, value: float, least: float, most: float) -> float:
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least:g} to {most:g}, not {value!r}.")
    return value


def checked_data(data: Any) -> Dataset | Examples | None:
    if not isinstance(data, Dataset | Examples | None):
        raise InputError(f"data must be a data set or Examples, not {type(data).__name__}.")
    return data


def checked_cell(cell: Cell | None, shapes: Mapping[str, tuple[int, ...]]) -> Cell | None:
    if cell is not None:
        shape = shapes.get(cell.layer, ())
        inside = (0 <= place < side for place, side in zip(cell.index, shape, strict=False))
        if not shape or len(cell.index) != len(shape) or not all(inside):
            raise InputError(f"There is no cell {cell} here. See reading.layers.")
    return cell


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
        what = counted(length, "number") if length else "whole numbers"
        raise InputError(f"{name} takes {what} from 0 to {count - 1}, not {channels!r}.")
    return tuple(int(each) for each in listed if each is not None)
