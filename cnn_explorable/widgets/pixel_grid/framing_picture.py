"""From the raw drawing to the framed image, with the network's answer at every step."""

import numpy as np

from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import MUTED, ORANGE, PANEL
from cnn_explorable.pictures.images import image_cells
from cnn_explorable.pictures.marks import (
    Box,
    Mark,
    Panel,
    Picture,
    Rect,
    Text,
    percent,
)
from cnn_explorable.pictures.sections import (
    HEADING,
    WIDTH,
    heading,
    highlight,
    pixel_legend,
)
from cnn_explorable.pictures.tiles import Tiles

STEPS = ("off", "centred", "resized", "on")
_TITLES = ("Framing off", "Centred", "Resized", "Framing on")
_TILES = Tiles(2, HEADING + 38, SIDE, 5, 5, 5.5, gap=5)
_BOTTOM = _TILES.tile(0).bottom


def step_at(x: float) -> str | None:
    place = int((x - _TILES.x) // _TILES.pitch) - 1
    return STEPS[place] if 0 <= place < len(STEPS) else None


def step_panels(
    raw: np.ndarray, readings: dict[str, Reading], network: Network, note: str
) -> list[Panel]:
    """`raw` is ink or colours. A step that is not in `readings` is left empty."""
    whole, first = Rect(0, 0, WIDTH, _BOTTOM + 62), _TILES.tile(0)
    marks = heading(whole, "From the page to the frame", note, WIDTH - 150)
    framing, (side, _, channels) = network.framing, network.input_shape
    if channels == 1 and not network.reads_photographs:
        marks += pixel_legend(WIDTH, 17, "0 paper", "ink")
    marks += _titled(first, "As it came", "any size, anywhere")
    marks.append(image_cells(first, raw, network.reads_photographs))
    marks.append(Text(first.right, _BOTTOM + 32, "The network reads:", 13, MUTED, "right"))
    pen = f"{framing.pen * side / SIDE:.2g}-pixel pen" + ", centred by mass" * (
        framing.centre == "mass"
    )
    notes = (
        f"only shrunk to {side} × {side}",
        "moved to the middle",
        f"{framing.size * side / SIDE:.3g} pixels long",
        "its middle square" if network.reads_photographs else pen,
    )
    for place, (step, title, note) in enumerate(zip(STEPS, _TITLES, notes, strict=True), 1):
        tile = _TILES.tile(place)
        marks += _titled(tile, title, note)
        marks.append(Text(tile.x - 14, tile.y + tile.height / 2 + 5, "→", 15, MUTED, "center"))
        reading = readings.get(step)
        marks += _answered(tile, reading) if reading else _skipped(tile)
    return [Panel(whole, marks)]


def steps_picture(panels: list[Panel], chosen: str) -> Picture:
    return Picture(WIDTH, _BOTTOM + 62, panels, highlight(_TILES.tile(STEPS.index(chosen) + 1)))


def _titled(tile: Rect, title: str, note: str) -> list[Mark]:
    below = Text(tile.x, tile.y - 7, note, 11, MUTED)
    return [Text(tile.x, tile.y - 22, title, 12.5, bold=True), below]


def _skipped(tile: Rect) -> list[Mark]:
    x, y = tile.x + tile.width / 2, tile.y + tile.height / 2 + 4
    return [Box(tile, PANEL), Text(x, y, "needs a drawing", 12, MUTED, "center")]


def _answered(tile: Rect, reading: Reading) -> list[Mark]:
    size, bar = 30 if len(reading.label) < 3 else 16, Rect(tile.x, _BOTTOM + 47, tile.width, 8)
    return [
        image_cells(tile, reading.image, reading.is_photograph),
        Text(tile.x, _BOTTOM + 38, reading.label, size, bold=True).within(tile.width - 64),
        Text(tile.right, _BOTTOM + 36, percent(reading.confidence), 15, align="right"),
        Box(bar, PANEL),
        Box(bar._replace(width=round(bar.width * reading.confidence)), ORANGE),
    ]
