"""One column of the flow: which of its layers and maps are on show, and where each lies.

A unit is a map, a neuron or a class. A place is the (row, column, unit) of a cell.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from cnn_explorable.explain.cells import Cell
from cnn_explorable.networks.layers import Dense, Dropout, Flatten, Shape
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.stages import Stage
from cnn_explorable.pictures.marks import Rect, Text

TOUCH = 40  # the side of what a finger can hit
_NAME_GAP = 6


def drawn_shape(network: Network, stage: Stage) -> Shape:
    """(side, side, units). A flat list keeps the shape of its maps, up to the first dense layer."""
    earlier = network.stages[: network.stages.index(stage) + 1]
    if len(stage.shape) == 3:
        return stage.shape
    if stage in network.stages[-2:] or any(isinstance(each.layer, Dense) for each in earlier):
        return (1, 1, *stage.shape)
    return next(each.input_shape for each in earlier if isinstance(each.layer, Flatten))


class Grid(NamedTuple):
    """`count` slots in rows, each `first` moved by whole steps of `across` and `down`."""

    first: Rect
    across: float
    down: float
    columns: int
    count: int  # type: ignore[assignment]  # hides tuple.count

    def tile(self, slot: int) -> Rect:
        row, column = divmod(slot, self.columns)
        x, y, width, height = self.first
        return Rect(x + column * self.across, y + row * self.down, width, height)

    def slot_at(self, x: float, y: float) -> int | None:
        """A gap counts as part of the nearer slot."""
        middle_x, middle_y = self.first.middle
        column, row = round((x - middle_x) / self.across), round((y - middle_y) / self.down)
        slot = row * self.columns + column
        return slot if 0 <= column < self.columns and 0 <= slot < self.count else None


def gap_between_maps(side: int) -> int:
    """In cells."""
    return math.ceil(side / 13) if side > 1 else 0


def square_grid(room: Rect, shape: Shape, downward: bool) -> Grid:
    """The largest tiles that fit. If those would be too small to see, as many as fit."""
    side, _, count = shape
    if side > 1:
        least, largest = (TOUCH if downward else 22.0), 84
    else:
        least, largest = (14 if downward else 6.5), 24

    def pitch(columns: int) -> float:
        return min(room.width / columns, room.height / math.ceil(count / columns), largest)

    tried = range(1, min(count, int(room.width / least)) + 1)
    columns = max(reversed(tried) if downward else tried, key=pitch)
    if (step := pitch(columns)) < least:
        columns = tried[-1]
        step = min(room.width / columns, room.height / (room.height // least))
        count = min(count, columns * int(room.height / step + 1e-6))
    size = step * side / (side + gap_between_maps(side))
    spare_x = room.width - columns * step if downward else 0
    spare_y = room.height - math.ceil(count / columns) * step + step - size
    first = Rect(round(room.x + spare_x / 2), round(room.y + spare_y / 2), size, size)
    return Grid(first, step, step, columns, count)


def bar_grid(room: Rect, count: int, downward: bool) -> Grid:
    columns = math.ceil(count / (room.height // TOUCH)) if downward else 1
    columns = min(columns, int(room.width // 70))
    down = TOUCH if downward else min(max(room.height / count, 12.5), TOUCH)
    count = min(count, columns * int(room.height / down + 1e-6))
    gap = min(down // 4, 8) if down > 16 else 1
    across = (room.width + 5) / columns  # which leaves room for an outline
    first = Rect(room.x, room.y + gap // 2, across - 8, down - gap)
    return Grid(first, across, down, columns, count)


class Column:
    """Shows one of its `stages`. Where its units do not all fit, it shows a page of them."""

    def __init__(
        self, network: Network, stages: Sequence[Stage], head: Rect, body: Rect, foot: Rect
    ) -> None:
        self.stages = {stage.name: stage for stage in stages}
        self.shapes = {stage.name: drawn_shape(network, stage) for stage in stages}
        self.head, self.body, self.foot = head, body, foot
        self.downward, self.is_answer = head.height >= TOUCH, stages[-1] == network.stages[-1]
        changing = [s for s in stages if not isinstance(s.layer, Flatten | Dropout)] or stages
        self.usual, self.shown = changing[-1].name, ""
        self.show(self.usual)

    @property
    def rect(self) -> Rect:
        return self.head._replace(height=self.foot.bottom - self.head.y)

    @property
    def shape(self) -> Shape:
        return self.shapes[self.shown]

    @property
    def folded(self) -> bool:
        return self.grid.count < self.shape[2]

    def show(self, layer: str) -> None:
        before, self.shown = self.shapes.get(self.shown, (0,)), layer
        if self.is_answer:
            self.grid = bar_grid(self.body, self.shape[2], self.downward)
        else:
            self.grid = square_grid(self.body, self.shape, self.downward)
        if before[-1] != self.shape[2] or len(self.units) != self.grid.count:
            self.page, self._ranking = 0, np.arange(self.shape[2])
            self._fill()

    def rank(self, values: np.ndarray) -> None:
        """Put the most active units on the first page."""
        activity = np.abs(values).reshape(-1, self.shape[2]).sum(axis=0)
        self._ranking = np.argsort(-activity, kind="stable")
        self._fill()

    def turn_page(self) -> None:
        self.page = (self.page + 1) % math.ceil(self.shape[2] / self.grid.count)
        self._fill()

    def bring_in(self, wanted: Collection[int]) -> None:
        """In place of the least active. The others keep their slots."""
        if missing := [unit for unit in wanted if unit not in self.units]:
            leaving = set(self.units) - set(wanted)
            spare = (unit for unit in self._ranking[::-1].tolist() if unit in leaving)
            for unit, other in zip(missing, spare, strict=False):
                self.units[self.units.index(other)] = unit

    def _fill(self) -> None:
        """The last page is filled up from the one before."""
        first = min(self.page * self.grid.count, self.shape[2] - self.grid.count)
        self.units: list[int] = sorted(self._ranking[first:][: self.grid.count].tolist())

    def place_of(self, cell: Cell) -> tuple[int, ...]:
        flat = np.ravel_multi_index(cell.index, self.stages[cell.layer].shape)
        return tuple(map(int, np.unravel_index(flat, self.shapes[cell.layer])))

    def cell_of(self, layer: str, place: Sequence[int]) -> Cell:
        flat = np.ravel_multi_index(tuple(place), self.shapes[layer])
        return Cell(layer, tuple(map(int, np.unravel_index(flat, self.stages[layer].shape))))

    def tile_of(self, cell: Cell) -> Rect | None:
        """Of the cell's unit, if that is on show."""
        unit = self.place_of(cell)[2]
        on_show = self.shapes[cell.layer][2] == self.shape[2] and unit in self.units
        return self.grid.tile(self.units.index(unit)) if on_show else None

    def cell_at(self, x: float, y: float) -> Cell | None:
        if (slot := self.grid.slot_at(x, y)) is None:
            return None
        tile, side = self.grid.tile(slot), self.shape[0]
        shares = np.array([(y - tile.y) / tile.height, (x - tile.x) / tile.width])
        row, column = (shares * side).astype(int).clip(0, side - 1)
        return self.cell_of(self.shown, (row, column, self.units[slot]))

    def neighbour(self, cell: Cell, right: int, down: int) -> Cell:
        """Past a map's edge lies the next map, and past the last row the next page."""
        (row, column, unit), side = self.place_of(cell), self.shape[0]
        row, column = row + down, column + right
        if not (0 <= row < side and 0 <= column < side):
            slot = self.units.index(unit) + right + down * self.grid.columns
            if slot >= self.grid.count and self.folded:
                self.turn_page()
                slot = 0
            if not 0 <= slot < self.grid.count:
                return cell
            unit = self.units[slot]
        return self.cell_of(self.shown, (row % side, column % side, unit))

    def tabs(self) -> list[tuple[str, str, Rect]]:
        """(layer, label, where to click) for as many layers as fit. … stands for the next."""
        names = list(self.stages)
        room = self.head.width - 120 * self.downward

        def width(label: str) -> float:
            return max(Text(0, 0, label, 11).width + _NAME_GAP, TOUCH * self.downward)

        listed = list(zip(names, names, strict=True))
        first, last = 0, len(names)
        while last - first > 1 and sum(width(label) for _, label in listed) > room + 2:
            first, last = (first, last - 1) if names[last - 1] != self.shown else (first + 1, last)
            listed = [(name, name) for name in names[first:last]]
            listed.append((names[last % len(names)], "…"))
        x, tabs = self.head.x, []
        if self.downward:  # the title lies at the left
            x = self.head.right - sum(width(label) for _, label in listed)
        for layer, label in listed:
            tabs.append((layer, label, self.head._replace(x=x, width=width(label))))
            x += width(label)
        return tabs
