"""From the raw drawing to the framed 28×28, with the network's answer at every step."""

import numpy as np

from cnn_explorable.ink.framing import SIDE, Framing
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import MUTED, ORANGE, PANEL, ink_shades
from cnn_explorable.pictures.marks import (
    Box,
    Cells,
    Mark,
    Panel,
    Picture,
    Rect,
    Text,
    colour_cells,
    percent,
)
from cnn_explorable.pictures.sections import HEADING, WIDTH, heading, highlight, legend
from cnn_explorable.pictures.tiles import Tiles

STEPS = ("off", "centred", "resized", "on")
_TITLES = ("Framing off", "Centred", "Resized", "Framing on")
_TILES = Tiles(2, HEADING + 38, SIDE, 5, 5, 5.5, gap=5)
_BOTTOM = _TILES.tile(0).bottom


def step_at(x: float) -> str | None:
    place = int((x - _TILES.x) // _TILES.pitch) - 1
    return STEPS[place] if 0 <= place < len(STEPS) else None


def step_panels(
    raw: np.ndarray, readings: dict[str, Reading], framing: Framing, note: str
) -> list[Panel]:
    """`raw` is ink or colours. A step that is not in `readings` is left empty."""
    whole, first = Rect(0, 0, WIDTH, _BOTTOM + 62), _TILES.tile(0)
    marks = heading(whole, "From the page to the frame", note, WIDTH - 150)
    marks += legend(WIDTH, 17, "0 paper", "1 ink", ink_shades(np.linspace(0, 1, 25)))
    marks += _titled(first, "As it came", "any size, anywhere")
    marks.append(colour_cells(first, raw) if raw.ndim == 3 else _ink(first, raw))
    marks.append(Text(first.right, _BOTTOM + 32, "The network reads:", 13, MUTED, "right"))
    notes = (
        "only shrunk to 28 × 28",
        "moved to the middle",
        f"{framing.size:g} pixels long",
        f"{framing.pen:g}-pixel pen" + (", centred by mass" if framing.centre == "mass" else ""),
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


def _ink(tile: Rect, image: np.ndarray) -> Cells:
    return Cells(tile, len(image), ink_shades(image).tobytes())


def _answered(tile: Rect, reading: Reading) -> list[Mark]:
    size, bar = 30 if len(reading.label) < 3 else 16, Rect(tile.x, _BOTTOM + 47, tile.width, 8)
    return [
        _ink(tile, reading.image),
        Text(tile.x, _BOTTOM + 38, reading.label, size, bold=True).within(tile.width - 64),
        Text(tile.right, _BOTTOM + 36, percent(reading.confidence), 15, align="right"),
        Box(bar, PANEL),
        Box(bar._replace(width=round(bar.width * reading.confidence)), ORANGE),
    ]
