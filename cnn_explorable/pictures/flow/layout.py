"""Where the pad, the input and each column lie: left to right, or downwards on a narrow screen."""

import math
from collections.abc import Collection, Iterable

import numpy as np

from cnn_explorable.explain.cells import INPUT, KERNEL, Cell, shapes_of
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.stages import Stage
from cnn_explorable.pictures.flow.column import TOUCH, Column, drawn_shape
from cnn_explorable.pictures.flow.grouping import grouped
from cnn_explorable.pictures.marks import Rect, Text
from cnn_explorable.pictures.sections import NARROW
from cnn_explorable.pictures.tiles import Tiles, snapped

PAD = 184  # its side, as in style.css
HEIGHT = 392
_GAP, _HEAD, _FOOT = 26, 38, 18
_ROOMY, _LEAST, _MOST, _ANSWER = 104, 84, 200, 122  # widths of a column, with its gap
_INPUT = 112  # the side of a grey image
_TOP = 276  # downwards: the height of the pad with its buttons


class Flow:
    """The layers in `names` have columns. The scores and softmax share the last."""

    def __init__(self, network: Network, names: Collection[str], width: float) -> None:
        self.network, self.width, self.downward = network, width, width < NARROW
        self.shapes = shapes_of(network)
        stages = [stage for stage in network.stages[:-2] if stage.name in names]
        in_colour = network.input_shape[2] == 3
        if self.downward:
            room = width - PAD - 10
            self.input = self._input(PAD + 10, 84, min(room, 330 if in_colour else 140))
            self.key = Rect(PAD + 10, self.input.tile(0).bottom + 4 + 14 * in_colour, room, 44)
            self.columns = self._one_under_another(stages)
        else:
            top = HEIGHT - _INPUT - 2
            self.input = (
                self._input(0, top, PAD) if in_colour else self._input(PAD - _INPUT, top, _INPUT)
            )
            self.key = (
                Rect(0, top + 84, PAD, 28) if in_colour else Rect(0, top, PAD - _INPUT - 4, _INPUT)
            )
            self.columns = self._side_by_side(stages)
        self.height = self.columns[-1].rect.bottom
        self._by_layer = {name: column for column in self.columns for name in column.stages}

    def _input(self, x: float, y: float, room: float) -> Tiles:
        """A tile for each channel."""
        side, _, count = self.network.input_shape
        gap = math.ceil(side / 16) * (count > 1)
        cell = room / (count * (side + gap) - gap)
        return Tiles(x, y, side, count, count, snapped(cell) if cell > 2 else cell, gap)

    def _side_by_side(self, stages: list[Stage]) -> list[Column]:
        longest = max(Text(0, 0, name, 13, bold=True).width for name in self.network.classes[:100])
        room = self.width - PAD - _GAP - _ANSWER - min(max(round(longest) - 30, 0), 44)
        groups = grouped(stages, int(room // _ROOMY), int(room // _LEAST))
        pitch = min(room // max(len(groups), 1), _MOST)
        gap = max(_GAP - 4, 0.26 * pitch)
        columns = []
        for place, group in enumerate([*groups, list(self.network.stages[-2:])]):
            x = PAD + _GAP + place * pitch
            whole = pitch if place < len(groups) else self.width - x
            body = Rect(x, _HEAD, whole - gap * (place < len(groups)), HEIGHT - _HEAD - _FOOT)
            head, foot = Rect(x, 0, whole, _HEAD), Rect(x, body.bottom, whole, _FOOT)
            columns.append(Column(self.network, group, head, body, foot))
        return columns

    def _one_under_another(self, stages: list[Stage]) -> list[Column]:
        columns: list[Column] = []
        for group in [*grouped(stages, 0, 6), list(self.network.stages[-2:])]:
            side, _, count = drawn_shape(self.network, group[0])
            if group[-1] == self.network.stages[-1]:
                across = self.width // (96 if count < 16 else 70)
                height = TOUCH * min(math.ceil(count / across), 7)
            else:
                least, most_rows = (TOUCH + 2, 3) if side > 1 else (15, 6)
                height = max(least * min(math.ceil(count / (self.width // least)), most_rows), 48)
            head = Rect(0, columns[-1].rect.bottom if columns else _TOP + 8, self.width, TOUCH)
            body = Rect(0, head.bottom, self.width, height)
            foot = Rect(0, body.bottom, self.width, TOUCH)
            columns.append(Column(self.network, group, head, body, foot))
        return columns

    def column_of(self, layer: str) -> Column | None:
        return self._by_layer.get(layer.removesuffix(KERNEL))

    def layers_behind(self, layer: str) -> list[str]:
        """Those on show in earlier columns, nearest first, and the input."""
        return [name for name in self._stops(layer) if self._order(name) < self._order(layer)][::-1]

    def layers_ahead(self, layer: str) -> list[str]:
        return [name for name in self._stops(layer) if self._order(name) > self._order(layer)]

    def _stops(self, layer: str) -> list[str]:
        return [INPUT, *(each.shown for each in self.columns if layer not in each.stages)]

    def _order(self, layer: str) -> int:
        return list(self.shapes).index(layer)

    def layers_in_order(self) -> list[str]:
        """All that has a place: the input, and each layer, after its filters if it has any."""
        names = (name + ending for name in self._by_layer for ending in (KERNEL, ""))
        return [INPUT, *(name for name in names if name in self.shapes)]

    def bring_in(self, cells: Iterable[Cell]) -> None:
        """Have their maps on show in folded columns."""
        listed = [map_cell(cell) for cell in cells]
        for column in self.columns:
            alike = [name for name, shape in column.shapes.items() if shape[2] == column.shape[2]]
            own = (cell for cell in listed if cell.layer in alike)
            column.bring_in(dict.fromkeys(column.place_of(cell)[2] for cell in own))

    def tile_of(self, cell: Cell) -> Rect | None:
        if cell.layer == INPUT:
            return self.input.tile(cell.index[2])
        column = self.column_of(cell.layer)
        return column.tile_of(map_cell(cell)) if column else None

    def cell_at(self, x: float, y: float) -> Cell | None:
        if index := self.input.index_at(x, y):
            return Cell(INPUT, index)
        return next(filter(None, (column.cell_at(x, y) for column in self.columns)), None)

    def neighbour(self, cell: Cell, right: int, down: int) -> Cell:
        if (column := self.column_of(cell.layer)) and cell.layer in column.stages:
            column.show(cell.layer)
            self.bring_in([cell])
            return column.neighbour(cell, right, down)
        shape = self.shapes[cell.layer]
        index = list(cell.index)
        if len(index) == 1:
            index[0] += right + down
        else:  # sideways, a filter's weights go on into those for the next map
            across = min(max(index[2] * shape[1] + index[1] + right, 0), shape[1] * shape[2] - 1)
            index[:3] = index[0] + down, across % shape[1], across // shape[1]
        return Cell(cell.layer, tuple(np.clip(index, 0, np.subtract(shape, 1)).tolist()))

    def click(self, x: float, y: float) -> Column | None:
        """On a layer's name, shows that layer; on a fold, its next page. Gives what changed."""
        for column in self.columns:
            for layer, _, rect in column.tabs():
                if rect.holds(x, y):
                    column.show(layer)
                    return column
            if column.folded and column.foot.holds(x, y):
                column.turn_page()
                return column
        return None


def map_cell(cell: Cell) -> Cell:
    """For a filter's weight, a cell of the filter's map. Any other cell is itself."""
    if cell.layer.endswith(KERNEL):
        return Cell(cell.layer.removesuffix(KERNEL), (0, 0, cell.index[3]))
    return cell
