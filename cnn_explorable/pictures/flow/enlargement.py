"""One map, large enough to point at each cell, beside the filter or the map that made it."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cnn_explorable.explain.cells import (
    INPUT,
    KERNEL,
    Cell,
    Region,
    reads_colours,
    stage_and_source,
)
from cnn_explorable.networks.layers import Conv
from cnn_explorable.pictures.colours import CARD, COLOUR_EDGES, MUTED, RULE, signed_shades
from cnn_explorable.pictures.flow.column import Column, drawn_shape
from cnn_explorable.pictures.flow.layout import PAD, Flow
from cnn_explorable.pictures.flow.panels import Scene
from cnn_explorable.pictures.images import colour_cells, signed_colours
from cnn_explorable.pictures.marks import Box, Mark, Outline, Rect, Text, significant
from cnn_explorable.pictures.tiles import Tiles, snapped

_SIDE, _LARGEST_CELL, _LEAST_WIDTH = 144, 16, 92
_MARGIN, _TITLE, _NOTE, _ARROW = 10, 24, 20, 22


class _Piece(NamedTuple):
    """`indices` holds the flat index in `layer` of each cell of the `tiles`."""

    layer: str
    title: str
    indices: np.ndarray
    tiles: Tiles


class Enlargement:
    """Lies beside the map's column, and in the other half, so that the pointer can pass it."""

    def __init__(self, flow: Flow, column: Column, unit: int, backward: bool) -> None:
        self._shapes = flow.shapes
        stage, source = stage_and_source(flow.network, column.shown)
        self._in_colour = reads_colours(stage)
        side = min(_SIDE, (flow.width - 2 * _MARGIN - _ARROW) // 2)
        pieces = [_map(stage.name, column.shape, unit, side)]
        if isinstance(stage.layer, Conv):
            shape = stage.weight_shapes["kernel"]
            pieces.insert(0, _filter(stage.name + KERNEL, shape, unit, side))
        elif source != INPUT:
            shape = drawn_shape(flow.network, stage_and_source(flow.network, source)[0])
            pieces.insert(0, _map(source, shape, unit, side))

        widths = [max(_size(piece.tiles)[0], min(_LEAST_WIDTH, side)) for piece in pieces]
        tallest = max(_size(piece.tiles)[1] for piece in pieces)
        width = sum(widths) + _ARROW * (len(pieces) - 1) + 2 * _MARGIN
        tile = column.grid.tile(column.units.index(unit))
        self.rect = _placed(flow, column, tile, width, tallest + _TITLE + _NOTE, backward)
        self._arrow, self._quantity = ("←", "gradient") if backward else ("→", "scale")
        x, self._pieces = self.rect.x + _MARGIN, []
        for piece, room in zip(pieces, widths, strict=True):
            across, down = _size(piece.tiles)
            top = self.rect.y + _TITLE + (tallest - down) // 2
            tiles = replace(piece.tiles, x=x + (room - across) // 2, y=top)
            self._pieces.append((piece._replace(tiles=tiles), Rect(x, self.rect.y, room, 0)))
            x += room + _ARROW

    def marks(self, scene: Scene) -> list[Mark]:
        marks: list[Mark] = [Outline(self.rect, MUTED, 0.75), Box(self.rect, CARD)]
        for (layer, title, indices, tiles), room in self._pieces:
            values = scene.values(layer).ravel()[indices]
            scale, x = float(np.abs(values).max()), room.middle[0]
            cells = tiles.mosaic(signed_shades(values, scale))
            note = f"{self._quantity} ±{significant(scale)}"
            name = Text(x, room.y + 16, title, 11.5, align="center", bold=True)
            marks += [
                name.within(room.width + 16),
                cells._replace(palette=scene.palette.tobytes()),
                Text(x, self.rect.bottom - 6, note, 11, MUTED, "center"),
            ]
            if self._in_colour and layer.endswith(KERNEL):  # the fourth place is free
                marks.append(colour_cells(tiles.tile(3), signed_colours(values)))
                marks += [Outline(tiles.tile(n), COLOUR_EDGES[n], 1.5) for n in range(3)]
            if tiles.count == 1:
                marks.append(Outline(cells.rect, RULE, 0.5))
        for _, room in self._pieces[:-1]:
            y = self.rect.middle[1] + 6
            marks.append(Text(room.right + _ARROW / 2, y, self._arrow, 14, MUTED, "center"))
        return marks

    def cell_at(self, x: float, y: float) -> Cell | None:
        for (layer, _, indices, tiles), _ in self._pieces:
            if place := tiles.index_at(x, y):
                index = np.unravel_index(indices[place], self._shapes[layer])
                return Cell(layer, tuple(map(int, index)))
        return None

    def rect_of(self, region: Region) -> Rect | None:
        for (layer, _, indices, tiles), _ in self._pieces:
            if layer == region.layer:
                ends = (np.ravel_multi_index(end, self._shapes[layer]) for end in region[1:])
                first, last = (np.argwhere(indices == end).tolist() for end in ends)
                return tiles.rect(tuple(first[0]), tuple(last[0])) if first else None
        return None


def _map(layer: str, shape: tuple[int, ...], unit: int, room: float) -> _Piece:
    indices = shape[2] * np.arange(shape[0] ** 2).reshape(*shape[:2], 1) + unit
    cell = min(snapped(room / shape[0]), _LARGEST_CELL)
    return _Piece(layer, f"{layer}, map {unit}", indices, Tiles(0, 0, shape[0], 1, 1, cell))


def _filter(layer: str, shape: tuple[int, ...], unit: int, room: float) -> _Piece:
    """A square of weights for each map that it reads."""
    size, _, depth, filters = shape
    indices = filters * np.arange(size**2 * depth).reshape(shape[:3]) + unit
    columns = math.ceil(math.sqrt(depth))
    cell = min(snapped(room / (columns * (size + 1) - 1)), _LARGEST_CELL)
    tiles = Tiles(0, 0, size, depth, columns, cell, gap=1, between_rows=cell)
    return _Piece(layer, f"filter {unit}", indices, tiles)


def _size(tiles: Tiles) -> tuple[float, float]:
    gap = tiles.pitch - tiles.size
    return tiles.columns * tiles.pitch - gap, tiles.rows * tiles.pitch - gap


def _placed(
    flow: Flow, column: Column, tile: Rect, width: float, height: float, backward: bool
) -> Rect:
    """On the side that the lines leave free, if there is room."""
    if flow.downward:
        above = backward and column != flow.columns[0]
        y = column.head.y - height if above else column.body.bottom + 4
        x, lowest = (flow.width - width) // 2, flow.height - height - 1
        return Rect(x, round(min(y, lowest)), width, height)
    left, right = column.body.x - 10 - width, column.body.right + 8
    sides = (left, right) if backward else (right, left)
    fitting = [x for x in sides if PAD < x < flow.width - width]
    y = column.body.y if tile.y > column.body.middle[1] else flow.height - height - 1
    return Rect(round(fitting[0] if fitting else flow.width - width - 1), round(y), width, height)
