"""One channel of the image as its numbers, with a close-up of one."""

import numpy as np

from cnn_explorable.ink.input_shape import CHANNEL_NAMES
from cnn_explorable.pictures.colours import INK, MUTED, PAPER, colour_of, text_colour_on
from cnn_explorable.pictures.equations import Term, number_grid
from cnn_explorable.pictures.images import plane_shades
from cnn_explorable.pictures.marks import Box, Mark, Panel, Picture, Rect, Text, number
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading, highlight, pixel_legend
from cnn_explorable.pictures.tiles import Tiles, snapped

_AREA = Rect(20, HEADING + 14, 588, 588)
_CLOSE_UP = Rect(WIDTH - 260, _AREA.y, 260, 260)
_AROUND = 5
_LEAST_NUMBERED = 18  # the side of a cell
_FAINT = "#a3abb8"


def number_tiles(side: int) -> Tiles:
    return Tiles(_AREA.x, _AREA.y, side, 1, 1, snapped(_AREA.width / side))


def number_panels(image: np.ndarray, unit: str) -> list[Panel]:
    """A panel for each row, so that a stroke repaints only the rows that it changes."""
    head, grid = Rect(0, 0, _AREA.right, _AREA.y), number_tiles(len(image))
    note = f"the {unit} of each pixel" if unit in CHANNEL_NAMES else "all that the network is given"
    marks = heading(head, f"{image.size:,} numbers", f"{note} · point at any")
    marks += pixel_legend(_AREA.right, 17, "0 paper" if unit == "ink" else "0", unit)
    middles = [grid.x + (column + 0.5) * grid.cell for column in range(grid.side)]
    numbered = grid.cell >= _LEAST_NUMBERED
    labelled = range(0, grid.side, 1 if numbered else 4)
    marks += [Text(middles[n], grid.y - 4, str(n), 9, MUTED, "center") for n in labelled]
    panels = [Panel(head, marks)]
    shades, palette = plane_shades(image, unit)
    paper = PAPER if unit == "ink" else "black"
    for row in range(grid.side):
        y = grid.y + row * grid.cell
        marks, line = [Box(Rect(grid.x, y, grid.size, grid.cell), paper)], y + grid.cell / 2 + 3.5
        marks += [Text(grid.x - 5, line, str(row), 9, MUTED, "right")] * (row in labelled)
        for x, value, shade in zip(middles, image[row].tolist(), shades[row], strict=True):
            if value:  # boxes, since a browser decodes each image in a turn of its own
                cell = Rect(x - grid.cell / 2, y, grid.cell, grid.cell)
                marks.append(Box(cell, colour_of(shade, palette)))
            if numbered:
                colour = text_colour_on(shade, palette) if value else _FAINT
                marks.append(Text(x, line, _short(value), 9.5, colour, "center"))
        panels.append(Panel(Rect(0, y, _AREA.right, grid.cell), marks))
    return panels


def numbers_picture(
    panels: list[Panel], image: np.ndarray, pixel: tuple[int, int], unit: str
) -> Picture:
    (row, column), value, x, count = pixel, float(image[pixel]), _CLOSE_UP.x, len(image)
    top, left = (max(min(place - _AROUND // 2, count - _AROUND), 0) for place in pixel)
    around = Term("", image[top : top + _AROUND, left : left + _AROUND], None)
    side, y = Rect(x, 0, _CLOSE_UP.width, _AREA.bottom), _CLOSE_UP.bottom
    marks: list[Mark] = [
        *heading(side, "Close-up", f"row {row}, column {column}"),
        *number_grid(around._replace(marked=(row - top, column - left), unit=unit), _CLOSE_UP),
        Text(x, y + 46, number(value), 34, bold=True),
        Text(x + 92, y + 44, f"of full {unit}", 13, MUTED),
    ]
    index, place = [row, column], row * count + column
    in_list = f"{row} × {count} + {column} = {place}"
    if unit in CHANNEL_NAMES:
        index.append(channel := CHANNEL_NAMES.index(unit))
        in_list = f"{place} × 3 + {channel} = {3 * place + channel}"
    none = "of bare paper" if unit == "ink" else f"with no {unit}"
    facts = [
        ("In Python", f"image{index}"),
        ("As a byte, 0 to 255", str(round(255 * value))),
        ("Place in one long list", in_list),
        (f"Pixels {none}", f"{np.count_nonzero(image == 0)} of {image.size}"),
        (f"Pixels with some {unit}", f"{np.count_nonzero(image)} of {image.size}"),
    ]
    for line, (name, fact) in enumerate(facts):
        baseline = y + 86 + 28 * line
        marks += [Text(x, baseline, name, 12, MUTED), Text(WIDTH, baseline, fact, 12, INK, "right")]
    outlines = highlight(number_tiles(count).rect((*pixel, 0), (*pixel, 0)))
    return Picture(WIDTH, _AREA.bottom + 4, [*panels, Panel(side, marks)], outlines)


def _short(value: float) -> str:
    """0, .25 or 1."""
    text = f"{value:.2f}"
    return text[0] if value in (0, 1) or text == "1.00" else text[1:]
