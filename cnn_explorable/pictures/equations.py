"""A row of captioned grids of numbers, with signs between them."""

from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.pictures.colours import (
    GREEN,
    MUTED,
    PALETTE,
    ink_shades,
    signed_shades,
    text_colour_on,
)
from cnn_explorable.pictures.marks import Box, Cells, Mark, Outline, Rect, Text, number
from cnn_explorable.pictures.rounding import digits, enough_decimals, rounded, short
from cnn_explorable.pictures.tiles import snapped

_SIGN = 22  # the room for a sign
_MOST_NUMBERED = 5  # a grid of more rows shows colours only


class Term(NamedTuple):
    """A number or a grid of them. `scale` is what full colour means; None draws it as ink."""

    caption: str
    values: np.ndarray
    scale: float | None
    exact: bool = False  # the values have been rounded already, and are written in full
    marked: tuple[int, ...] | None = None
    palette: np.ndarray = PALETTE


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


def equation(parts: list[Term | str], room: Rect) -> list[Mark]:
    """The parts side by side, ending at the right of `room`, with their captions below."""
    widths = [_width(part, room.height) for part in parts]
    x, middle = round(room.right - sum(widths)), room.y + room.height / 2
    marks: list[Mark] = []
    for part, width in zip(parts, widths, strict=True):
        if isinstance(part, str):
            marks.append(Text(x + width / 2, middle + 5, part, 15, MUTED, "center"))
        else:
            across, down = _cell_size(part, room.height)
            rows, columns = part.values.shape
            left = snapped(x + (width - columns * across) / 2)
            grid = Rect(left, snapped(middle - rows * down / 2), columns * across, rows * down)
            marks += number_grid(part, grid)
            marks.append(Text(x + width / 2, grid.bottom + 13, part.caption, 11, MUTED, "center"))
        x += width
    return marks


def _cell_size(part: Term, height: float) -> tuple[float, float]:
    rows, columns = part.values.shape
    down = snapped(min(height / rows, 28))
    if rows > _MOST_NUMBERED:
        return down, down
    return (58 if columns == 1 else 42 if columns <= 3 else 33), down


def _width(part: Term | str, height: float) -> int:
    if isinstance(part, str):
        return max(_SIGN, round(Text(0, 0, part, 15).width) + 12)
    grid = _cell_size(part, height)[0] * part.values.shape[1]
    return round(max(grid, Text(0, 0, part.caption, 11).width))


def number_grid(part: Term, rect: Rect) -> list[Mark]:
    values, palette = part.values, part.palette
    shades = ink_shades(values) if part.scale is None else signed_shades(values, part.scale)
    rows, columns = values.shape
    across, down = rect.width / columns, rect.height / rows

    def place(row: int, column: int) -> Rect:
        return Rect(rect.x + column * across, rect.y + row * down, across, down)

    marks: list[Mark] = [Cells(rect, columns, shades.tobytes(), palette.tobytes())]
    if rows <= _MOST_NUMBERED:
        size = 12 if across >= 40 else 10
        cells = [
            (place(*index), int(shades[index]), value) for index, value in np.ndenumerate(values)
        ]
        # Boxes, since a browser paints them at once but decodes each image in a turn of its own.
        marks = [Box(box, f"#{palette[shade].tobytes().hex()}") for box, shade, _ in cells]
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
