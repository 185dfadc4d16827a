"""The image as its 784 numbers, with a close-up of one."""

import numpy as np

from cnn_explorable.ink.framing import SIDE
from cnn_explorable.pictures.colours import (
    INK,
    MUTED,
    PAPER,
    colour_of,
    ink_shades,
    text_colour_on,
)
from cnn_explorable.pictures.equations import Term, number_grid
from cnn_explorable.pictures.marks import Box, Mark, Panel, Picture, Rect, Text, number
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading, highlight, legend
from cnn_explorable.pictures.tiles import Tiles

GRID = Tiles(20, HEADING + 14, SIDE, 1, 1, 21)
_AREA = GRID.tile(0)
_CLOSE_UP = Rect(WIDTH - 260, GRID.y, 260, 260)
_AROUND = 5
_FAINT = "#a3abb8"


def number_panels(image: np.ndarray) -> list[Panel]:
    """A panel for each row, so that a stroke repaints only the rows that it changes."""
    head, shades = Rect(0, 0, _AREA.right, GRID.y), ink_shades(image)
    marks = heading(head, f"{image.size} numbers", "all that the network is given · point at any")
    marks += legend(_AREA.right, 17, "0 paper", "1 ink", ink_shades(np.linspace(0, 1, 25)))
    middles = [GRID.x + (column + 0.5) * GRID.cell for column in range(SIDE)]
    marks += [Text(x, GRID.y - 4, str(n), 9, MUTED, "center") for n, x in enumerate(middles)]
    panels = [Panel(head, marks)]
    for row in range(SIDE):
        y = GRID.y + row * GRID.cell
        marks = [Box(Rect(GRID.x, y, GRID.size, GRID.cell), PAPER)]
        marks.append(Text(GRID.x - 5, y + 14, str(row), 9, MUTED, "right"))
        for x, value, shade in zip(middles, image[row].tolist(), shades[row], strict=True):
            if value:  # boxes, since a browser decodes each image in a turn of its own
                cell = Rect(x - GRID.cell / 2, y, GRID.cell, GRID.cell)
                marks.append(Box(cell, colour_of(shade)))
            colour = text_colour_on(shade) if value else _FAINT
            marks.append(Text(x, y + 14, _short(value), 9.5, colour, "center"))
        panels.append(Panel(Rect(0, y, _AREA.right, GRID.cell), marks))
    return panels


def numbers_picture(panels: list[Panel], image: np.ndarray, pixel: tuple[int, int]) -> Picture:
    (row, column), value, x = pixel, float(image[pixel]), _CLOSE_UP.x
    top, left = (min(max(place - _AROUND // 2, 0), SIDE - _AROUND) for place in pixel)
    around = image[top : top + _AROUND, left : left + _AROUND]
    side, y = Rect(x, 0, _CLOSE_UP.width, _AREA.bottom), _CLOSE_UP.bottom
    marks: list[Mark] = [
        *heading(side, "Close-up", f"row {row}, column {column}"),
        *number_grid(Term("", around, None, marked=(row - top, column - left)), _CLOSE_UP),
        Text(x, y + 46, number(value), 34, bold=True),
        Text(x + 92, y + 44, "of full ink", 13, MUTED),
    ]
    facts = [
        ("In Python", f"image[{row}, {column}]"),
        ("As a byte, 0 to 255", str(round(255 * value))),
        ("Place in one long list", f"{row} × {SIDE} + {column} = {row * SIDE + column}"),
        ("Pixels of bare paper", f"{np.count_nonzero(image == 0)} of {image.size}"),
        ("Pixels with some ink", f"{np.count_nonzero(image)} of {image.size}"),
    ]
    for line, (name, fact) in enumerate(facts):
        baseline = y + 86 + 28 * line
        marks += [Text(x, baseline, name, 12, MUTED), Text(WIDTH, baseline, fact, 12, INK, "right")]
    outlines = highlight(GRID.rect((*pixel, 0), (*pixel, 0)))
    return Picture(WIDTH, _AREA.bottom + 4, [*panels, Panel(side, marks)], outlines)


def _short(value: float) -> str:
    """0, .25 or 1."""
    text = f"{value:.2f}"
    return text[0] if value in (0, 1) or text == "1.00" else text[1:]
