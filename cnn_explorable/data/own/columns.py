"""Which columns of a table are the pixels, and which hold the label."""

import math
import re
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

import numpy as np

from cnn_explorable.data.own.labels import natural, without_common_start
from cnn_explorable.errors import InputError, listed

_LABELS = ("label", "labels", "class", "target", "y", "digit", "letter", "character", "category")
_ROW_NUMBERS = ("", "id", "index", "imageid", "image_id", "unnamed: 0")
_MANY_ROWS = 300
_MOST_ONE_HOT = 200
_AS_TYPED = str.maketrans(
    "".join(map(chr, range(0xFF10, 0xFF1A))) + ",", "0123456789."
)  # wide digits


class Columns(NamedTuple):
    """Several `labels` are one-hot; or, if `either_end`, one of the two is a pixel."""

    pixels: list[int]
    labels: list[int]
    either_end: bool = False


def is_header(cells: list[str]) -> bool:
    """Mostly words; or counting from 0 or 1, as pandas names columns."""
    numbers = [number for number in map(as_number, cells) if number is not None]
    counts = len(numbers) > 2 and numbers[0] <= 1
    counts = counts and all(number == numbers[0] + n for n, number in enumerate(numbers))
    return counts or 2 * len(numbers) < sum(map(bool, cells))


def is_label_title(title: str) -> bool:
    return title.lower() in _LABELS


def is_row_number(title: str) -> bool:
    return title.lower() in _ROW_NUMBERS


def find_columns(name: str, header: list[str] | None, rows: list[list[str]]) -> Columns:
    """Given the first rows."""
    if header is None:
        margin = min(next((p for p, cell in enumerate(row) if cell), 0) for row in rows)
        pixels, others = list(range(margin, mode(map(len, rows)))), list[int]()
    else:
        pixels, others = _by_title(header, rows)
        if len(others) > 1 and not is_one_hot(rows, others):
            raise _which(name, header, others)
    if _is_square(len(pixels)) and not others:
        raise NoLabels(
            f"{name} has {len(pixels):,} pixels in a row and no label, like Kaggle's test.csv, so "
            'nothing can be learnt from it or scored. Give train.csv, or add a "label" column.'
        )
    if others and _is_square(len(pixels)):
        return Columns(pixels, others)
    if not others and _is_square(len(pixels) - 1):
        if len({"".join(row[pixels[0] :][:1]) for row in rows}) == len(rows) > _MANY_ROWS:
            raise InputError(
                f"The first column of {name} differs in every row, so it is not a class. "
                'Add a header, and call the column of classes "label".'
            )
        return Columns(pixels[1:-1], [pixels[0], pixels[-1]], either_end=True)
    for count in range(2, min(len(pixels), _MOST_ONE_HOT)) if not others else ():
        ends = (pixels[:-count], pixels[-count:]), (pixels[count:], pixels[:count])
        for own, hot in ends if _is_square(len(pixels) - count) else ():
            if is_one_hot(rows, hot):
                return Columns(own, hot)
    raise InputError(
        f"{name} has {len(pixels) + len(others):,} columns. A row must be a label and the "
        "pixels of a square image, such as 1 + 784. Remove the others, or add a header."
    )


class NoLabels(InputError):
    """A table of pixels alone."""


def _by_title(header: list[str], rows: list[list[str]]) -> tuple[list[int], list[int]]:
    """The pixels have numbers in their titles; and so may one-hot labels, after another word."""
    titles = {p: title.lower() for p, title in enumerate(header) if not is_row_number(title)}
    pixels = [place for place, title in titles.items() if any(map(str.isdigit, title))]
    stems = {place: re.sub("[0-9]+", "", titles[place]) for place in pixels}
    usual = mode(stems.values()) if stems else ""
    if is_one_hot(rows, [place for place in pixels if stems[place] != usual]):
        pixels = [place for place in pixels if stems[place] == usual]
    if len({stems[place] for place in pixels}) == 1:
        pixels.sort(key=lambda place: natural(titles[place]))  # someone may have sorted them
    others = sorted(titles.keys() - pixels)
    return pixels, [place for place in others if is_label_title(titles[place])] or others


def is_one_hot(rows: Sequence[Sequence[str]], places: list[int]) -> bool:
    return len(places) > 1 and all(_hot(row, places) is not None for row in rows[:_MANY_ROWS])


def _hot(row: Sequence[str], places: list[int]) -> int | None:
    """Which of `places` has the 1, if the others have 0."""
    cells = ["".join(row[place : place + 1]).lower() or "0" for place in places]
    values = [{"true": 1, "false": 0}.get(cell, as_number(cell)) for cell in cells]
    return values.index(1) if values.count(0) + 1 == len(values) and 1 in values else None


def labels_in(
    name: str, header: list[str] | None, rows: Sequence[Sequence[str]], places: list[int]
) -> list[str]:
    """From one column, or from one-hot columns; "" for a row with no one label."""
    if len(places) == 1:
        return [row[places[0]] for row in rows]
    if not places:
        raise NoLabels(f'{name} has no labels. Add a "label" column.')
    if not is_one_hot(rows, places):
        raise _which(name, header, places)
    names = [str(number) for number in range(len(places))]
    if header and not all(header[place].isdigit() and int(header[place]) > 99 for place in places):
        names = without_common_start([header[place] for place in places])
    return ["" if (hot := _hot(row, places)) is None else names[hot] for row in rows]


def _which(name: str, header: list[str] | None, places: list[int]) -> InputError:
    titles = [header[place][:30] if header else f"column {place + 1}" for place in places]
    return InputError(
        f"Which column of {name} is the label: {listed(titles)}? "
        'Call that one "label", and no other.'
    )


def label_is_last(name: str, first: list[str], last: list[str], between: np.ndarray) -> bool:
    """Judged from all the rows: a pixel's values are like those of the pixel beside it."""
    odd = [_unlike(first, between[:, 0]), _unlike(last, between[:, -1])]
    # A few specks of dirt, or a few rows of paper that is unevenly lit, prove nothing.
    if max(odd) > 2 * min(odd) + 1.5 / len(between) or (max(odd) == 1 > min(odd) + 0.25):
        return odd[1] > odd[0]
    if len(set(first)) == 1 or len(set(last)) == 1:
        return len(set(first)) == 1 < len(set(last))
    raise InputError(
        f"Is the label of {name} in its first column or in its last? The values do not tell. "
        'Add a header, and call the column of classes "label".'
    )


def _unlike(cells: list[str], pixels: np.ndarray) -> float:
    """From 0 to 1: the Kolmogorov-Smirnov distance between a column and a column of pixels."""
    numbers = {cell: as_number(cell) for cell in set(cells)}
    values = np.sort([np.inf if numbers[cell] is None else numbers[cell] for cell in cells])
    if np.isinf(values).mean() > 0.5:
        return 1
    both, pixels = np.concatenate([values, pixels]).astype(np.float32), np.sort(pixels)
    below = [np.searchsorted(each.astype(np.float32), both, "right") for each in (values, pixels)]
    return float(np.abs(below[0] - below[1]).max() / len(cells))


def as_number(cell: str) -> float | None:
    cell = cell.translate(_AS_TYPED)
    try:  # float() would also take the digits of other scripts, and 1_0
        return float(cell) if cell.isascii() and "_" not in cell else None
    except ValueError:
        return None


def _is_square(count: int) -> bool:
    return count > 1 and math.isqrt(count) ** 2 == count
