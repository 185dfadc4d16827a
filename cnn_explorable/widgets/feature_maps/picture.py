"""Some of a layer's maps, large; all of them, to choose from; and what lies behind a cell."""

import math
from collections.abc import Sequence

import numpy as np

from cnn_explorable.explain.cells import (
    INPUT,
    Cell,
    Region,
    maps_of,
    regions_behind,
    shapes_of,
    stage_and_source,
    values_of,
)
from cnn_explorable.networks.layers import BatchNorm, Conv
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.pictures.colours import CARD, INK, MUTED, signed_shades
from cnn_explorable.pictures.marks import Box, Mark, Panel, Picture, Rect, Text, number
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.sections import HEADING, SIGNED_RAMP, WIDTH, heading, legend
from cnn_explorable.pictures.tiles import Tiles, snapped

_LABEL = 18


class ChosenMaps:
    """The `channels` of a layer, each on its own scale, or on one `shared` by the layer."""

    def __init__(
        self, network: Network, layer: str, channels: Sequence[int], shared: bool, top: float
    ) -> None:
        self.network, self.layer, self.shared = network, layer, shared
        self.channels, count = list(channels), len(channels)
        side = shapes_of(network)[layer][0]
        most = 8 if count <= 16 else 11 if count <= 44 else 16
        columns = max(5, math.ceil(count / math.ceil(count / most)))
        cell = snapped(min(WIDTH / columns - 6, 160) / side)
        cell = min(cell, snapped(WIDTH / (columns * (side + 1) - 1)))
        gap = max(int((WIDTH / cell - columns * side) / (columns - 1)), 1)
        self.tiles = Tiles(0, top + HEADING, side, count, columns, cell, gap, _LABEL + 4)
        self._head = Rect(0, top, WIDTH, HEADING)
        self.bottom = self.tiles.tile(count - 1).bottom + _LABEL

    def panels(self, reading: Reading | None) -> list[Panel]:
        tiles, maps = self.tiles, maps_of(self.network, reading, self.layer)
        peaks = np.abs(maps).max(axis=(0, 1))
        shades = signed_shades(maps, peaks.max() if self.shared else peaks)[..., self.channels]
        rows: list[list[Mark]] = [[tiles.atlas(shades, row)] for row in range(tiles.rows)]
        roomy = tiles.size > 110
        for place, channel in enumerate(self.channels):
            rect, marks = tiles.tile(place), rows[place // tiles.columns]
            name = f"map {channel}" if tiles.size > 64 else str(channel)
            y, size = rect.bottom + 13, 12 if roomy else 10
            marks.append(Text(rect.x, y, name, size, bold=True))
            if reading:
                peak = f"n = {number(peaks[channel])}" if roomy else number(peaks[channel])
                marks.append(Text(rect.right, y, peak, size, MUTED, "right"))
        return [Panel(self._head, self._heading(float(peaks.max())))] + [
            Panel(Rect(0, tiles.tile(row * tiles.columns).y, WIDTH, tiles.size + _LABEL), marks)
            for row, marks in enumerate(rows)
        ]

    def _heading(self, peak: float) -> list[Mark]:
        title, note = "Input", "this network makes no maps of its own"
        if self.layer != INPUT:
            stage, source = stage_and_source(self.network, self.layer)
            title, note, _ = words_for(stage)
            if isinstance(stage.layer, Conv):
                note = f"maps of {stage.shape[0]} × {stage.shape[0]}, as the filters make them"
            elif source.startswith(BatchNorm.prefix):
                note = f"after batch norm, {note}"
        ends = ("−n", "+n, with n under each map")
        if self.shared:
            ends = (number(-peak), f"{number(peak)}; a map’s own peak is n")
        marks = heading(self._head, title, f"{self.layer} · {note}", WIDTH - 290)
        return marks + legend(WIDTH, self._head.y + 17, *ends, SIGNED_RAMP)

    def cell_at(self, x: float, y: float) -> Cell | None:
        index = self.tiles.index_at(x, y)
        return Cell(self.layer, (*index[:2], self.channels[index[2]])) if index else None

    def rect(self, region: Region) -> Rect | None:
        if region.layer != self.layer or region.first[2] not in self.channels:
            return None
        place = self.channels.index(region.first[2])
        return self.tiles.rect((*region.first[:2], place), region.last)


def thumbnail_tiles(shape: tuple[int, ...]) -> Tiles:
    side, _, count = shape
    columns = max(math.ceil(count / math.ceil(count / 40)), 20)
    gap = math.ceil(side / 14)
    cell = WIDTH / (columns * (side + gap) - gap)
    cell = snapped(cell) if snapped(cell) > 0.95 * cell else cell
    return Tiles(0, HEADING, side, count, columns, cell, gap, between_rows=_LABEL + 2)


def thumbnails(maps: np.ndarray, chosen: Sequence[int]) -> Picture:
    """Every map, small, with a bar under those that are `chosen`."""
    tiles = thumbnail_tiles(maps.shape)
    head = Rect(0, 0, WIDTH, HEADING)
    shades = signed_shades(maps, np.abs(maps).max(axis=(0, 1)))
    note = "each on its own scale; click one to show it large, or to put it away"
    panels = [Panel(head, heading(head, "Every map", note))]
    for row in range(tiles.rows):
        atlas, labels = tiles.atlas(shades, row), list[Mark]()
        for channel in range(tiles.count)[row * tiles.columns :][: tiles.columns]:
            x, _, size, _ = tiles.tile(channel)
            y, shown = atlas.rect.bottom, channel in chosen
            if shown:
                labels.append(Box(Rect(x, y + 2, size, 13), INK))
            colour = CARD if shown else MUTED
            labels.append(Text(x + size / 2, y + 12, str(channel), 10, colour, "center", shown))
        panels.append(Panel(atlas.rect, [atlas]))
        panels.append(Panel(Rect(0, atlas.rect.bottom, WIDTH, _LABEL), labels))
    return Picture(WIDTH, panels[-1].rect.bottom + 2, panels, [])


def receptive_field_text(
    network: Network, reading: Reading | None, cell: Cell | None
) -> tuple[str, str]:
    """A cell with its value, and the blocks behind it, where a layer widens them."""
    if reading is None or cell is None:
        return "Nothing to read yet.", ""
    row, column, channel = cell.index
    value = number(float(values_of(network, reading, cell.layer)[cell.index]))
    name = f"{cell.layer}, map {channel}, row {row}, column {column}: {value}"
    if cell.layer == INPUT:
        return name, "is a pixel of the input"
    regions, steps, size = regions_behind(network, cell), [], "1 × 1"
    for layer, first, last in regions:
        wider = f"{last[0] - first[0] + 1} × {last[1] - first[1] + 1}"
        if wider != size or layer == INPUT:
            steps.append(f"{wider} of {'the input' if layer == INPUT else layer}")
        size = wider
    if not regions or regions[-1].layer != INPUT:
        steps.append("padding only")
    return name, "comes from " + " ← ".join(steps)


def receptive_field_picture(name: str, steps: str) -> Picture:
    return Picture.of(WIDTH, HEADING, heading(Rect(0, 0, WIDTH, HEADING), name, steps))
