"""Which columns of a table are the pixels, and which is the label."""

import math
import re
from statistics import mode

from cnn_explorable.data.own.labels import natural
from cnn_explorable.data.own.raw import listed
from cnn_explorable.errors import InputError

_LABELS = ("label", "labels", "class", "target", "y", "digit", "letter", "character", "category")
_ROW_NUMBERS = ("", "id", "index", "imageid", "image_id", "unnamed: 0")
_MANY_ROWS = 300
_AS_TYPED = str.maketrans(
    "".join(map(chr, range(0xFF10, 0xFF1A))) + ",", "0123456789."
)  # wide digits


def is_header(cells: list[str]) -> bool:
    """Mostly words; or counting from 0 or 1, as pandas names columns."""
    numbers = [number for number in map(as_number, cells) if number is not None]
    counts = len(numbers) > 2 and numbers[0] <= 1
    counts = counts and all(number == numbers[0] + n for n, number in enumerate(numbers))
    return counts or 2 * len(numbers) < sum(map(bool, cells))


def find_columns(
    name: str, header: list[str] | None, rows: list[list[str]]
) -> tuple[list[int], int]:
    """The places of the pixels and of the label, given the first rows."""
    if header is None:
        margin = min(next((p for p, cell in enumerate(row) if cell), 0) for row in rows)
        pixels, others = list(range(margin, mode(map(len, rows)))), []
    else:
        titles = {p: t.lower() for p, t in enumerate(header) if t.lower() not in _ROW_NUMBERS}
        pixels = [place for place, title in titles.items() if any(map(str.isdigit, title))]
        if len({re.sub("[0-9]+", "", titles[place]) for place in pixels}) == 1:
            pixels.sort(key=lambda place: natural(titles[place]))  # someone may have sorted them
        others = sorted(titles.keys() - pixels)
        others = [place for place in others if titles[place] in _LABELS] or others
        if len(others) > 1:
            raise InputError(
                f"Which column of {name} is the label: {listed([header[p] for p in others])}? "
                'Call that one "label", and no other.'
            )
    if _is_square(len(pixels)) and not others:
        raise InputError(
            f"{name} has {len(pixels):,} pixels in a row and no label, like Kaggle's test.csv, so "
            'nothing can be learnt from it or scored. Give train.csv, or add a "label" column.'
        )
    if not _is_square(len(pixels) - (not others)):
        raise InputError(
            f"{name} has {len(pixels) + len(others):,} columns. A row must be a label and the "
            "pixels of a square image, such as 1 + 784. Remove the others, or add a header."
        )
    if others:
        return pixels, others[0]
    # The label is at one end. It varies, as the pixel in a corner seldom does.
    left, right = ({"".join(row[p : p + 1]) for row in rows} for p in (pixels[0], pixels[-1]))
    if len(left) == len(rows) > _MANY_ROWS:
        raise InputError(
            f"The first column of {name} differs in every row, so it is not a class. "
            'Add a header, and call the column of classes "label".'
        )
    last = len(left) == 1 < len(right) or any(as_number(cell) is None for cell in right - {""})
    return (pixels[:-1], pixels[-1]) if last else (pixels[1:], pixels[0])


def as_number(cell: str) -> float | None:
    cell = cell.translate(_AS_TYPED)
    try:  # float() would also take the digits of other scripts, and 1_0
        return float(cell) if cell.isascii() and "_" not in cell else None
    except ValueError:
        return None


def _is_square(count: int) -> bool:
    return count > 1 and math.isqrt(count) ** 2 == count
