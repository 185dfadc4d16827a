"""A window on the image, the filter, the map that fills in, and the sum at one place."""

from dataclasses import dataclass

import numpy as np

from cnn_explorable.explain.sliding import Slide
from cnn_explorable.pictures.colours import (
    CLEAR,
    GREYS,
    MUTED,
    PALETTE,
    RULE,
    signed_shades,
)
from cnn_explorable.pictures.equations import Term, WeightedSum, equation, number_grid, term
from cnn_explorable.pictures.images import plane_cells
from cnn_explorable.pictures.marks import Box, Cells, Mark, Panel, Picture, Rect, Text, number
from cnn_explorable.pictures.network.input_and_answer import SQUARE
from cnn_explorable.pictures.network.layout import BESIDE, GUTTER
from cnn_explorable.pictures.rounding import digits
from cnn_explorable.pictures.sections import (
    HEADING,
    SIGNED_RAMP,
    WIDTH,
    heading,
    highlight,
    legend,
    pixel_legend,
)
from cnn_explorable.pictures.tiles import Tiles, snapped

Place = tuple[int, int]
_FILTER = 156
_FOOT = 24  # the line of legends


def weights_term(weights: np.ndarray, grey: bool) -> Term:
    scale = float(np.abs(weights).max()) or 1
    return Term("weights", weights, scale, palette=GREYS if grey else PALETTE)


@dataclass(frozen=True)
class SlideLayout:
    """Where the padded image, the filter and the map lie."""

    image: Tiles
    filter: Tiles
    map: Tiles

    @classmethod
    def of(cls, slide: Slide) -> "SlideLayout":
        def square(x: float, y: float, side: int, room: int) -> Tiles:
            return Tiles(x, y, side, 1, 1, snapped(room / side))

        return cls(
            square(GUTTER, HEADING, len(slide.image) + 2 * slide.padding, SQUARE),
            square(GUTTER + SQUARE + 20, HEADING + 16, len(slide.weights), _FILTER),
            square(BESIDE - SQUARE, HEADING, slide.side, SQUARE),
        )

    def window_at(
        self, slide: Slide, start: tuple[float, float], end: tuple[float, float]
    ) -> Place | None:
        """Where a drag puts the window, if it began on the image or on the map."""
        image, sums, (x, y) = self.image, self.map, end
        if image.index_at(*start):
            return slide.place_over((y - image.y) / image.cell, (x - image.x) / image.cell)
        if sums.index_at(*start):
            row, column = np.clip(np.array([y - sums.y, x - sums.x]) // sums.cell, 0, sums.side - 1)
            return int(row), int(column)
        return None


def slide_picture(
    slide: Slide, place: Place, weight: Place, whole: bool, grey: bool, unit: str
) -> Picture:
    """Unless `whole`, the map is drawn only as far as `place`. `weight` is the one to edit.

    A pixel is an amount of `unit`: "ink", "light" or a colour.
    """
    layout, size, bottom = SlideLayout.of(slide), len(slide.weights), HEADING + SQUARE + _FOOT
    columns = [
        (layout.image.x, SQUARE),
        (layout.filter.x - 20, _FILTER + 40),
        (layout.map.x, SQUARE),
    ]
    parts = [
        _image(slide, layout.image, unit),
        _filter(slide, layout.filter, grey),
        _map(slide, layout.map, None if whole else place),
    ]
    panels = [
        Panel(Rect(x, 0, width, bottom), marks)
        for (x, width), marks in zip(columns, parts, strict=True)
    ]
    top, left = place[0] * slide.stride, place[1] * slide.stride
    marked = [
        layout.filter.rect((*weight, 0), (*weight, 0)),
        layout.map.rect((*place, 0), (*place, 0)),
        layout.image.rect((top, left, 0), (top + size - 1, left + size - 1, 0)),
    ]
    return Picture(BESIDE, bottom, panels, [line for rect in marked for line in highlight(rect)])


def _image(slide: Slide, tiles: Tiles, unit: str) -> list[Mark]:
    x, y, side = tiles.x, HEADING + SQUARE + 15, len(slide.image)
    marks = heading(Rect(x, 0, SQUARE, HEADING), "Image", f"{side} × {side} · drag the window")
    inner = tiles.tile(0).grown(-slide.padding * tiles.cell)
    marks += [Box(tiles.tile(0), RULE), plane_cells(inner, slide.image, unit)]
    if slide.padding:
        marks += [Box(Rect(x, y - 9, 10, 10), RULE), Text(x + 15, y, "added zeros", 11, MUTED)]
    return marks + pixel_legend(x + SQUARE, y, "0", unit)


def _filter(slide: Slide, tiles: Tiles, grey: bool) -> list[Mark]:
    part, size, middle = weights_term(slide.weights, grey), tiles.side, tiles.x + _FILTER / 2
    scale, y = part.scale or 1, tiles.y + _FILTER
    ends = (number(-scale), number(scale))
    bar = legend(tiles.x + _FILTER - 18, HEADING + SQUARE + 15, *ends, SIGNED_RAMP)
    palette = part.palette.tobytes()
    return [
        *heading(Rect(tiles.x, 0, _FILTER, HEADING), "Filter", f"{size} × {size} weights"),
        *number_grid(part, tiles.tile(0)),
        Text(tiles.x - 10, y - _FILTER / 2 + 5, "×", 15, MUTED, "center"),
        Text(tiles.x + _FILTER + 10, y - _FILTER / 2 + 5, "→", 15, MUTED, "center"),
        Text(middle, y + 20, "Drag a weight up or down,", 11, MUTED, "center"),
        Text(middle, y + 35, "or click it and type below.", 11, MUTED, "center"),
        *(mark._replace(palette=palette) if isinstance(mark, Cells) else mark for mark in bar),
    ]


def _map(slide: Slide, tiles: Tiles, until: Place | None) -> list[Mark]:
    side, scale = slide.side, float(np.abs(slide.map).max())
    x, y = tiles.x, HEADING + SQUARE + 15
    shades = signed_shades(slide.map, scale)
    marks = heading(Rect(x, 0, SQUARE, HEADING), "Map", f"{side} × {side} sums")
    if until:
        shades.flat[until[0] * side + until[1] + 1 :] = CLEAR
        marks += [Box(Rect(x, y - 9, 10, 10), RULE), Text(x + 15, y, "to do", 11, MUTED)]
    marks += [Box(tiles.tile(0), RULE), tiles.mosaic(shades[..., None])]
    return marks + legend(x + SQUARE, y, number(-scale), number(scale), SIGNED_RAMP)


def sum_picture(slide: Slide, place: Place, grey: bool, tall: bool, unit: str) -> Picture:
    """The products under the window, and their sum. `tall` leaves room for 5 × 5 of them."""
    patch, size = slide.patches[place], len(slide.weights)
    written = WeightedSum.giving(slide.map[place], patch, slide.weights, slide.bias)
    room = Rect(0, 6, WIDTH - 76, 110 if tall else 84)
    weights = weights_term(written.weights, grey)._replace(exact=True)
    strongest = float(np.abs(slide.map).max())
    products = term(f"{size * size} products", written.products, scale=weights.scale, exact=True)
    total: list[Term | str] = ["→", term("sum", written.sum, scale=strongest, exact=True)]
    if size > 3:  # no room for a sum of its own
        caption = f"products, which sum to {digits(float(written.sum))}"
        products, total = products._replace(caption=caption), []
    parts: list[Term | str] = [
        *(term("patch", written.inputs, scale=None, exact=True, unit=unit), "×", weights, "="),
        *(products, *total, "+"),
        term("bias", written.bias, scale=strongest, exact=True),
    ]
    middle, width = room.y + room.height / 2, 156
    fits = (
        f"({len(slide.image)} + 2 × {slide.padding} − {size}) // {slide.stride} + 1 = {slide.side}"
    )
    marks = [
        Text(0, middle - 24, "One cell of the map", 14, bold=True),
        Text(0, middle - 6, "row {}, column {}".format(*place), 12),
        Text(0, middle + 20, "Places across the image:", 11, MUTED),
        Text(0, middle + 35, fits, 11, MUTED).within(width),
        *equation(parts, room),
        Text(room.right + 14, middle + 5, "→", 15, MUTED, "center"),
        Text(room.right + 26, middle + 7, number(slide.map[place]), 20, bold=True).fitted(50),
    ]
    return Picture.of(WIDTH, room.bottom + 22, marks)
