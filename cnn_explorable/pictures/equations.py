"""A row of captioned grids of numbers, with signs between them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.pictures.colours import (
    GREEN,
    MUTED,
    PALETTE,
    colour_of,
    signed_shades,
    text_colour_on,
)
from cnn_explorable.pictures.images import plane_shades
from cnn_explorable.pictures.marks import Box, Cells, Mark, Outline, Rect, Text, number
from cnn_explorable.pictures.rounding import digits, enough_decimals, rounded, short
from cnn_explorable.pictures.tiles import snapped

_SIGN = 22  # the room for a sign
_SMALL, _TIMES = 40, 14  # the side of a small grid, and the room for × between two
_MOST_NUMBERED = 5  # a grid of more rows shows colours only


class Term(NamedTuple):
    """A number or a grid of them. `scale` is what full colour means; None draws it as pixels."""

    caption: str
    values: np.ndarray
    scale: float | None
    exact: bool = False  # the values have been rounded already, and are written in full
    marked: tuple[int, ...] | None = None
    palette: np.ndarray = PALETTE
    tight: bool = False  # in narrower cells
    small: bool = False  # in colours only
    unit: str = "ink"  # what pixels are amounts of


class Product(NamedTuple):
    """Two small grids, multiplied cell by cell, over one caption."""

    caption: str
    first: Term
    second: Term


Part = Term | Product | str


def term(caption: str, values: np.ndarray, **options: object) -> Term:
    """A term on its own scale. A lone number is kept pale, since it has nothing to compare with."""
    largest = float(np.abs(values).max())
    scale = 3 * largest + 0.2 if np.size(values) == 1 else largest
    return Term(caption, np.atleast_2d(values), scale)._replace(**options)  # type: ignore[arg-type]


def rounded_term(caption: str, values: Any, decimals: int, **options: object) -> Term:
    return term(caption, rounded(values, decimals), exact=True, **options)


class WeightedSum(NamedTuple):
    """Rounded so that each step follows from the digits of the one before. `rest` is unlisted."""

    inputs: np.ndarray
    weights: np.ndarray
    products: np.ndarray
    rest: np.ndarray
    bias: np.ndarray
    sum: np.ndarray  # without the bias

    @classmethod
    def giving(
        cls, result: float, inputs: Any, weights: Any, bias: Any, rest: Any = 0
    ) -> "WeightedSum":
        def written(decimals: int) -> WeightedSum:
            x, w, r, b = (rounded(each, decimals) for each in (inputs, weights, rest, bias))
            products = rounded(x * w, decimals)
            return cls(x, w, products, r, b, rounded(products.sum() + r, decimals))

        return written(enough_decimals(lambda d: (each := written(d)).sum + each.bias, result))


def equation(parts: Sequence[Part], room: Rect) -> list[Mark]:
    """The parts side by side, ending at the right of `room`, with their captions below."""
    parts = _fitted(parts, room)
    x, middle = round(room.right - sum(_width(part, room.height) for part in parts)), room.middle[1]
    marks: list[Mark] = []
    for part in parts:
        width = _width(part, room.height)
        if isinstance(part, str):
            marks.append(Text(x + width / 2, middle + 5, part, 15, MUTED, "center"))
        else:
            across, down = _size(part, room.height)
            grid = Rect(snapped(x + (width - across) / 2), snapped(middle - down / 2), across, down)
            marks += _product(part, grid) if isinstance(part, Product) else number_grid(part, grid)
            marks.append(Text(x + width / 2, grid.bottom + 13, part.caption, 11, MUTED, "center"))
        x += width
    return marks


def wrapped_equation(parts: Sequence[Part], room: Rect) -> tuple[list[Mark], float]:
    """In as many lines as it takes, each at most as high as `room`; and where the last ends."""
    lines: list[list[Part]] = [[]]
    for part in _fitted(parts, room):
        if sum(_width(each, room.height) for each in (*lines[-1], part)) > room.width and lines[-1]:
            ends_in_sign = isinstance(lines[-1][-1], str) and len(lines[-1]) > 1
            lines.append([lines[-1].pop()] if ends_in_sign else [])
        lines[-1].append(part)
    marks, y = [], room.y
    for line in lines:
        grids = [_size(part, room.height)[1] for part in line if not isinstance(part, str)]
        tall, wide = max(grids, default=20), sum(_width(part, room.height) for part in line)
        marks += equation(line, Rect(room.x, y + (tall - room.height) / 2, wide, room.height))
        y += tall + 22
    return marks, y


def _fitted(parts: Sequence[Part], room: Rect) -> Sequence[Part]:
    """Short of room, cells get narrower. If that is not enough, wide grids lose their numbers."""

    def too_wide() -> bool:
        return sum(_width(part, room.height) for part in parts) > room.width

    if too_wide():
        parts = [part._replace(tight=True) if isinstance(part, Term) else part for part in parts]
    if too_wide():
        parts = [
            part._replace(small=part.values.shape[1] > 3) if isinstance(part, Term) else part
            for part in parts
        ]
    return parts


def _size(part: Term | Product, height: float) -> tuple[float, float]:
    if isinstance(part, Product):
        return 2 * _SMALL + _TIMES, _SMALL
    rows, columns = part.values.shape
    down = snapped(min(1.5 * _SMALL / rows if part.small else height / rows, 28))
    if rows > _MOST_NUMBERED or part.small:
        return columns * down, rows * down
    lone, few, many = (54, 36, 29) if part.tight else (58, 42, 33)
    return columns * (lone if columns == 1 else few if columns <= 3 else many), rows * down


def _width(part: Part, height: float) -> int:
    if isinstance(part, str):
        return max(_SIGN, round(Text(0, 0, part, 15).width) + 12)
    return round(max(_size(part, height)[0], Text(0, 0, part.caption, 11).width))


def _product(part: Product, rect: Rect) -> list[Mark]:
    left = rect._replace(width=_SMALL)
    x, y = rect.middle
    return [
        *number_grid(part.first._replace(small=True), left),
        Text(x, y + 4, "×", 12, MUTED, "center"),
        *number_grid(part.second._replace(small=True), left._replace(x=rect.right - _SMALL)),
    ]


def number_grid(part: Term, rect: Rect) -> list[Mark]:
    values, palette = part.values, part.palette
    if part.scale is None:
        shades, palette = plane_shades(values, part.unit)
    else:
        shades = signed_shades(values, part.scale)
    rows, columns = values.shape
    across, down = rect.width / columns, rect.height / rows

    def place(row: int, column: int) -> Rect:
        return Rect(rect.x + column * across, rect.y + row * down, across, down)

    marks: list[Mark] = [Cells(rect, columns, shades.tobytes(), palette.tobytes())]
    if rows <= _MOST_NUMBERED and not part.small:
        size = 12 if across >= 40 else 11 if across >= 36 else 10
        cells = [
            (place(*index), int(shades[index]), value) for index, value in np.ndenumerate(values)
        ]
        # Boxes, since a browser paints them at once but decodes each image in a turn of its own.
        marks = [Box(box, colour_of(shade, palette)) for box, shade, _ in cells]
        for box, shade, value in cells:
            x, y = box.x + across / 2, box.y + down / 2 + size * 0.36
            text = digits(value) if part.exact else number(value)
            if part.exact and columns > 1:
                text = short(text)
            label = Text(x, y, text, size, text_colour_on(shade, palette), "center")
            marks.append(label.fitted(across - 2))
    if part.marked:
        marks.append(Outline(place(*part.marked).grown(-1), GREEN))
    return marks
