"""A colour photo, split into red, green and blue and merged to brightness."""

import numpy as np

from cnn_explorable.explain.pixels import LUMA, PHOTO_SIDE, brightness
from cnn_explorable.networks.network import Network
from cnn_explorable.pictures.colours import CARD, INK, MUTED, RULE
from cnn_explorable.pictures.images import TINTS, colour_cells, tinted_cells
from cnn_explorable.pictures.marks import (
    Box,
    Mark,
    Outline,
    Panel,
    Picture,
    Rect,
    Text,
)
from cnn_explorable.pictures.sections import HEADING, LEGEND, WIDTH, heading, highlight
from cnn_explorable.pictures.tiles import Tiles

TILES = Tiles(1, HEADING + 22, PHOTO_SIDE, 5, 5, 3, gap=4)
_NAMES = ("Photo", "Red", "Green", "Blue", "Brightness")
_TINTS = np.array([*TINTS, (1, 1, 1)])
_SUM = TILES.tile(0).bottom + 28  # where the arithmetic begins


def channel_panels(photo: np.ndarray, note: str) -> list[Panel]:
    whole = Rect(0, 0, WIDTH, _SUM)
    marks = heading(whole, "Three numbers for each pixel", note)
    planes = [*np.moveaxis(photo, -1, 0), brightness(photo)]
    for place, name in enumerate(_NAMES):
        x, y, width, height = tile = TILES.tile(place)
        marks.append(Text(x, y - 6, name, 12.5, bold=True))
        if place == 0:
            size = f"{PHOTO_SIDE} × {PHOTO_SIDE} × 3 numbers"
            marks += [colour_cells(tile, photo), Text(x, y + height + 16, size, 11, MUTED)]
        else:
            tint, bar = _TINTS[place - 1], Rect(x + 12, y + height + 7, LEGEND, 10)
            marks += [
                tinted_cells(tile, planes[place - 1], tint),
                Text(x, bar.y + 9, "0", 11, MUTED),
                tinted_cells(bar, np.linspace(0, 255, LEGEND)[None], tint),
                Text(bar.right + 5, bar.y + 9, "255", 11, MUTED),
            ]
        marks.append(Outline(Rect(x, y, width, height), RULE, 1))
    return [Panel(whole, marks)]


def channels_picture(
    panels: list[Panel], photo: np.ndarray, pixel: tuple[int, int], network: Network
) -> Picture:
    """With the arithmetic of one pixel, each number under its own plane."""
    colour, y = photo[pixel], _SUM + 8
    grey = float(brightness(colour))
    swatches = [colour, *(np.array([*colour, grey])[:, None] * _TINTS)]
    texts = [", ".join(map(str, colour)), *map(str, colour), f"{grey:.0f}"]
    notes = ["row {}, column {}".format(*pixel), "red", "green", "blue"]
    as_ink = f"as ink: 1 − {grey:.0f} ÷ 255 = {1 - round(grey) / 255:.2f}"
    notes.append(
        f"{grey:.0f} ÷ 255 = {round(grey) / 255:.2f}" if network.reads_photographs else as_ink
    )
    marks: list[Mark] = []
    for place, (swatch, text, note) in enumerate(zip(swatches, texts, notes, strict=True)):
        x, _, width, _ = TILES.tile(place)
        weighed = 1 <= place <= len(LUMA)
        box = Rect(x + 84, y, 60, 34) if weighed else Rect(x + 14, y, width - 28, 34)
        middle, fill = box.x + box.width / 2, swatch.round().astype(np.uint8)
        marks += [
            Box(box, f"#{fill.tobytes().hex()}"),
            Outline(box, RULE, 1),
            Text(middle, y + 22, text, 15, CARD if fill @ LUMA < 125 else INK, "center", True),
            Text(middle, y + 50, note, 11, MUTED, "center"),
        ]
        if weighed:
            marks.append(Text(box.x - 8, y + 22, f"{LUMA[place - 1]} ×", 15, INK, "right"))
        if place:
            marks.append(Text(x - 6, y + 22, "→++="[place - 1], 15, MUTED, "center"))
    taken = "one number a pixel" if network.input_shape[2] == 1 else "all three, and no brightness"
    why = f"Green counts most, as it does for the eye. The network takes {taken}."
    marks.append(Text(0, y + 80, why, 12, MUTED))
    spots = [TILES.rect((*pixel, place), (*pixel, place)).grown(1) for place in range(TILES.count)]
    below = Panel(Rect(0, _SUM, WIDTH, 96), marks)
    outlines = [line for spot in spots for line in highlight(spot)]
    return Picture(WIDTH, below.rect.bottom, [*panels, below], outlines)
