"""Two maps before and after pooling, and what a change to the input does to each version."""

import numpy as np

from cnn_explorable.explain.cells import Cell, Region
from cnn_explorable.explain.pooling import Comparison, winners
from cnn_explorable.pictures.colours import CLEAR, GREEN, MUTED, RULE, ink_shades, signed_shades
from cnn_explorable.pictures.marks import Box, Cells, Mark, Outline, Panel, Rect, Text, number
from cnn_explorable.pictures.sections import HEADING, SIGNED_RAMP, WIDTH, heading, legend
from cnn_explorable.pictures.tiles import Tiles, snapped

NAMES = ("no pooling", "max", "average")
_LARGE, _SMALL = 182, 78
_LARGE_RIGHT = 3 * _LARGE + 2 * 12
_SMALL_X = WIDTH - 3 * _SMALL - 2 * 8


def share_text(share: float | None) -> str:
    return "blank" if share is None else f"{share:.0%}" if share < 10 else ">999%"


class PoolingRow:
    """One map in its three versions. Its cells are blocks, each named by its top left cell."""

    def __init__(self, comparison: Comparison, channel: int, top: float) -> None:
        self.comparison, self.channel, self.top = comparison, channel, top
        self._side, self._size = len(comparison.original.unpooled), comparison.size
        cell, self._blocks = snapped(_LARGE / self._side), self._side // self._size
        self._tiles = [
            Tiles(place * (_LARGE + 12), top + HEADING, self._blocks, 1, 1, cell * self._size)
            for place in range(3)
        ]
        self.bottom = top + HEADING + _LARGE + 22

    def panels(self, _: object = None) -> list[Panel]:
        scale = float(np.abs(self.comparison.original.unpooled[..., self.channel]).max())
        head = Rect(0, self.top, _SMALL_X - 70, HEADING)
        note = f"{self.comparison.layer} · a dot marks each block’s winner"
        words = heading(head, f"Map {self.channel}", note, head.width - 130)
        words += legend(_LARGE_RIGHT, self.top + 17, "−n", "+n", SIGNED_RAMP)
        below = Rect(0, head.bottom, head.width, self.bottom - head.bottom)
        beside = Rect(head.right, self.top, WIDTH - head.right, self.bottom - self.top)
        return [
            Panel(head, words),
            Panel(below, self._versions(scale)),
            Panel(beside, self._changes(scale)),
        ]

    def _versions(self, scale: float) -> list[Mark]:
        maps = [version[..., self.channel] for version in self.comparison.original]
        left_over, y = self._side % self._size, self.bottom - 7
        grids, marks = [], [Text(_LARGE_RIGHT, y, f"n = {number(scale)}", 12, MUTED, "right")]
        for tiles, values, name in zip(self._tiles, maps, NAMES, strict=True):
            pooled, size = values is not maps[0], f"{len(values)} × {len(values)}"
            cell = tiles.cell if pooled else tiles.cell / self._size
            size += f", {left_over} left over" if left_over and not pooled else ""
            grids.append(Cells.at(tiles.x, tiles.y, signed_shades(values, scale), cell))
            label = Text(tiles.x, y, name, 12, bold=True)
            marks += [label, Text(label.x + label.width + 6, y, size, 12, MUTED)]
        dots = np.full((3 * self._side, 3 * self._side), CLEAR, np.uint8)  # a third of a cell each
        dots[tuple(3 * winners(maps[0], self._size).T + 1)] = ink_shades(np.ones(1))
        grids.append(Cells(grids[0].rect, len(dots), dots.tobytes()))
        return [*grids, *self._block_lines(), *marks]

    def _block_lines(self) -> list[Mark]:
        tiles, marks = self._tiles[0], list[Mark]()
        x, y, length, _ = tiles.tile(0)
        for line in range(1, self._blocks + bool(self._side % self._size)):
            marks.append(Box(Rect(x + line * tiles.cell - 0.5, y, 1, length), RULE))
            marks.append(Box(Rect(x, y + line * tiles.cell - 0.5, length, 1), RULE))
        return marks

    def _changes(self, scale: float) -> list[Mark]:
        comparison, y = self.comparison, self.top + HEADING
        cell, lower = snapped(_SMALL / self._side), y + _LARGE - _SMALL - 16
        names = {"changed": y + 36, "input": y + 50, "minus the": lower + 36}
        names |= {"original": lower + 50, "change": self.bottom - 13}
        marks = [Text(_SMALL_X - 8, line, name, 11, MUTED, "right") for name, line in names.items()]
        grids = []
        for place, share in enumerate(comparison.changes(self.channel)):
            x, step = _SMALL_X + place * (_SMALL + 8), cell * (self._size if place else 1)
            before = comparison.original[place][..., self.channel]
            after = comparison.changed[place][..., self.channel]
            grids.append(Cells.at(x, y, signed_shades(after, scale), step))
            grids.append(Cells.at(x, lower, signed_shades(after - before, scale), step))
            marks.append(Text(x, self.top + 18, NAMES[place], 12, bold=True))
            marks.append(Text(x, self.bottom - 12, share_text(share), 19, bold=True))
        return [*grids, *marks]

    def cell_at(self, x: float, y: float) -> Cell | None:
        for tiles in self._tiles:
            if index := tiles.index_at(x, y):
                corner = index[0] * self._size, index[1] * self._size
                return Cell(self.comparison.layer, (*corner, self.channel))
        return None

    def rect(self, region: Region) -> Rect | None:
        block = (region.first[0] // self._size, region.first[1] // self._size, 0)
        return self._tiles[0].rect(block, block)

    def outlines(self, cell: Cell) -> list[Outline]:
        """Around the block that holds `cell`, in each version."""
        block = (cell.index[0] // self._size, cell.index[1] // self._size, 0)
        return [Outline(tiles.rect(block, block), GREEN) for tiles in self._tiles]
