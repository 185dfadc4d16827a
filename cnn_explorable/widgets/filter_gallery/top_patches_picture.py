"""The patches of real images that excite a filter most, and what switching filters off costs."""

import numpy as np

from cnn_explorable.explain.filters import Patch
from cnn_explorable.pictures.colours import (
    GREEN,
    INK,
    MUTED,
    ORANGE,
    PANEL,
    signed_shades,
)
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import Box, Cells, Mark, Outline, Panel, Rect, Text, number
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading
from cnn_explorable.pictures.tiles import Tiles, snapped

PATCHES = 8
HEIGHT = 174
_SIDE, _PITCH, _LEFT, _ACCURACY = 56, 60, 176, 150
_IDEAL = _LEFT + PATCHES * _PITCH + 8
_UPPER, _LOWER = HEADING + 2, HEADING + _SIDE + 8


def map_panel(values: np.ndarray) -> Panel:
    """What the filter makes of the input."""
    area, scale = Rect(0, 0, _LEFT - 54, HEIGHT), float(np.abs(values).max())
    cell = snapped(2 * _SIDE + 4) / len(values)
    marks = heading(area, "Its map", "")
    marks.append(Cells.at(0, HEADING + 2, signed_shades(values, scale), snapped(cell)))
    marks.append(Text(0, HEIGHT - 11, f"full colour is ±{number(scale)}", 11, MUTED))
    return Panel(area, marks)


def patch_panel(channel: int, patches: list[Patch], note: str) -> Panel:
    """Each patch enlarged, above the image that it is from."""
    area = Rect(_LEFT - 54, 0, PATCHES * _PITCH + 54, HEIGHT)
    marks = heading(
        Rect(_LEFT, 0, PATCHES * _PITCH, HEADING), f"What excites filter {channel} most", note
    )
    names = (("patch", _UPPER + 32), ("found in", _LOWER + 32), ("value", HEIGHT - 11))
    marks += [Text(_LEFT - 7, y, name, 11, MUTED, "right") for name, y in names if patches]
    for place, patch in enumerate(patches):
        marks += _patch(patch, _LEFT + place * _PITCH)
    return Panel(area, marks)


def ideal_panel(patch: Patch) -> Panel:
    """In no image of the data: it is grown from blank paper."""
    area = Rect(_IDEAL - 4, 0, _SIDE + 8, HEIGHT)
    return Panel(area, [Text(_IDEAL, 17, "Its ideal", 14, bold=True), *_patch(patch, _IDEAL)])


def _patch(patch: Patch, x: float) -> list[Mark]:
    image, region, value, photograph = patch
    tiles = Tiles(x, _LOWER, len(image), 1, 1, _SIDE / len(image))
    marks: list[Mark] = [image_cells(tiles.tile(0), image, photograph)]
    marks.append(Text(x + _SIDE / 2, HEIGHT - 11, number(value), 11, INK, "center"))
    if region:
        _, first, last = region
        part = image[first[0] : last[0] + 1, first[1] : last[1] + 1]
        (rows, columns), cell = part.shape[:2], _SIDE / max(part.shape[:2])
        cell = snapped(cell) if cell > 2 else cell
        marks.append(image_cells(Rect(x, _UPPER, columns * cell, rows * cell), part, photograph))
        marks.append(Outline(tiles.rect(first, last), GREEN, 1.5))
    return marks


def accuracy_panel(rows: list[tuple[str, float | None]], waiting: str) -> Panel:
    """A bar for each named accuracy. In place of one that is None, it says `waiting`."""
    area = Rect(WIDTH - _ACCURACY, 0, _ACCURACY, HEIGHT)
    marks: list[Mark] = heading(area, "Accuracy", "same data")
    for place, (name, share) in enumerate(rows):
        y = HEADING + 24 + 62 * place
        marks += [Text(area.x, y, name, 12), Box(Rect(area.x, y + 8, _ACCURACY, 14), PANEL)]
        if share is None:
            marks.append(Text(WIDTH, y, waiting, 12, MUTED, "right"))
            continue
        marks.append(Text(WIDTH, y, f"{share:.1%}", 19, INK, "right", True))
        if length := round(share * _ACCURACY):
            marks.append(Box(Rect(area.x, y + 8, length, 14), ORANGE))
    return Panel(area, marks)
