"""A layer of maps: each on its own scale, and under its filter if it has one."""

import math
from dataclasses import replace

import numpy as np

from cnn_explorable.explain.cells import KERNEL, Cell, Region, reads_colours
from cnn_explorable.networks.layers import Conv
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.networks.stages import Stage
from cnn_explorable.pictures.colours import MUTED, signed_shades
from cnn_explorable.pictures.images import colour_cells, signed_colours
from cnn_explorable.pictures.marks import Cells, Mark, Panel, Rect, Text, number
from cnn_explorable.pictures.network.layer_names import words_for
from cnn_explorable.pictures.sections import HEADING, SIGNED_RAMP, WIDTH, heading, legend
from cnn_explorable.pictures.tiles import Tiles, snapped

_SCALE_LINE = 14
_LARGEST_MAP = 88


class MapSection:
    def __init__(self, network: Network, stage: Stage, top: float) -> None:
        self.stage = stage
        is_conv = isinstance(stage.layer, Conv)
        tiles = _arrange(stage.shape[0], stage.shape[-1], is_conv)
        kernel = np.asarray(network.weights[stage.name]["kernel"]) if is_conv else None
        sample = None if kernel is None else _kernel_tiles(kernel, tiles.size)
        above = 0 if sample is None else math.ceil(sample.rows * sample.pitch - sample.cell) + 3
        self.tiles = replace(tiles, y=top + HEADING + above, between_rows=above + _SCALE_LINE + 6)
        self.bottom = self.tiles.tile(tiles.count - 1).bottom + _SCALE_LINE

        title, note, _ = words_for(stage)
        head = Rect(0, top, WIDTH, HEADING)
        marks = heading(head, title, f"{stage.name} · {note}", WIDTH - 240)
        marks += legend(WIDTH, top + 17, "−n", "+n, with n under each map", SIGNED_RAMP)
        self._fixed = [Panel(head, marks)]
        self._filters: list[Tiles] = []
        if kernel is not None and sample is not None:
            self._place_filters(kernel, sample, above)

    def _place_filters(self, kernel: np.ndarray, sample: Tiles, above: float) -> None:
        shades = signed_shades(kernel, np.abs(kernel).max(axis=(0, 1, 2)))
        indent = snapped((self.tiles.size - sample.columns * sample.pitch + sample.cell) / 2)
        for channel in range(self.tiles.count):
            tile = self.tiles.tile(channel)
            placed = replace(sample, x=tile.x + max(indent, 0), y=tile.y - above)
            self._filters.append(placed)
            room = Rect(tile.x, placed.y, self.tiles.pitch, above)
            marks: list[Mark] = [placed.mosaic(shades[..., channel])]
            if reads_colours(self.stage):  # the fourth place is free
                marks.append(colour_cells(placed.tile(3), signed_colours(kernel[..., channel])))
            self._fixed.append(Panel(room, marks))

    def panels(self, reading: Reading | None) -> list[Panel]:
        tiles = self.tiles
        maps = reading.layers[self.stage.name] if reading else np.zeros(self.stage.shape)
        scales = np.abs(maps).max(axis=(0, 1))
        shades = signed_shades(maps, scales)
        panels = list(self._fixed)
        for row in range(tiles.rows):
            atlas = tiles.atlas(shades, row)
            marks: list[Mark] = [atlas]
            if reading:
                marks += self._scale_labels(atlas, scales[row * tiles.columns :][: tiles.columns])
            panels.append(Panel(Rect(0, atlas.rect.y, WIDTH, tiles.size + _SCALE_LINE), marks))
        return panels

    def _scale_labels(self, atlas: Cells, scales: np.ndarray) -> list[Text]:
        tiles, y = self.tiles, atlas.rect.bottom + 10.5
        size, decimals = (10, 2) if tiles.pitch > 40 else (9.5, 1 + (tiles.pitch > 26))
        return [
            Text(
                place * tiles.pitch + tiles.size / 2,
                y,
                number(scale, decimals),
                size,
                MUTED,
                "center",
            )
            for place, scale in enumerate(scales.tolist())
        ]

    def cell_at(self, x: float, y: float) -> Cell | None:
        if not self._fixed[0].rect.y <= y < self.bottom:
            return None
        if index := self.tiles.index_at(x, y):
            return Cell(self.stage.name, index)
        for channel, weights in enumerate(self._filters):
            if index := weights.index_at(x, y):
                return Cell(self.stage.name + KERNEL, (*index, channel))
        return None

    def rect(self, region: Region) -> Rect | None:
        if region.layer == self.stage.name + KERNEL:
            return self._filters[region.first[3]].rect(region.first, region.last)
        return (
            self.tiles.rect(region.first, region.last) if region.layer == self.stage.name else None
        )


def _arrange(side: int, count: int, roomy: bool) -> Tiles:
    """Equal rows that fill the width. A convolution's maps get more room than what follows."""
    most = (20 if side < 16 else 16) if roomy else (40 if side < 16 else 32)
    columns = math.ceil(count / math.ceil(count / most))
    gap = math.ceil(side / 14)
    cell = min(WIDTH / (columns * (side + gap) - gap), _LARGEST_MAP / side)
    if snapped(cell) > 0.98 * cell:
        cell = snapped(cell)
    return Tiles(0, 0, side, count, columns, cell, gap)


def _kernel_tiles(kernel: np.ndarray, room: float) -> Tiles:
    """One filter: a square of weights for each map that it reads."""
    size, _, depth, _ = kernel.shape
    columns = math.ceil(math.sqrt(depth))
    cell = snapped((room if depth > 1 else min(room, 25)) / (columns * (size + 1) - 1))
    cell = min(cell, 7)
    return Tiles(0, 0, size, depth, columns, cell, gap=1, between_rows=cell)
