"""A neuron's weights, laid out as what they read, beside what each adds to its sum."""

import math

import numpy as np

from cnn_explorable.explain.arithmetic import STRONGEST
from cnn_explorable.explain.cells import Cell, Region
from cnn_explorable.explain.neurons import Neuron
from cnn_explorable.pictures.colours import INK, MUTED, signed_shades
from cnn_explorable.pictures.marks import Mark, Panel, Picture, Rect, Text, counted, number
from cnn_explorable.pictures.rounding import product_words
from cnn_explorable.pictures.sections import (
    HEADING,
    SIGNED_RAMP,
    WIDTH,
    Sheet,
    heading,
    legend,
    outlines_around,
)
from cnn_explorable.pictures.tiles import Strip, Tiles, snapped

_HALF, _BODY, _LINE = (WIDTH - 32) / 2, 216, 22
_FULL_COLOUR = 99.8  # a percentile: the few largest would wash all the others out


class NeuronSection:
    """One number for each input of `neuron`. Its cells are those of the layer that it reads."""

    def __init__(self, neuron: Neuron, x: float) -> None:
        self.source, self.shape = neuron.source, neuron.shape
        self.area = Rect(x, HEADING + 4, _HALF, _BODY)
        self.bottom, count = self.area.bottom + 2 * _LINE, neuron.shape[-1]
        rows = math.ceil(math.sqrt(count * _BODY / _HALF))
        maps = len(self.shape) == 3
        self.grid = (
            _fitted(self.area, self.shape[0], count) if maps else Strip(self.area, count, rows)
        )

    def panels(self, reading: object) -> list[Panel]:
        return []  # they depend on the neuron too: see `panel`

    def panel(self, title: str, note: str, values: np.ndarray) -> Panel:
        sizes, grid = np.abs(values), self.grid
        scale = float(np.percentile(sizes, _FULL_COLOUR) or sizes.max())
        shades = signed_shades(values, scale).reshape(self.shape)
        whole = self.area._replace(y=0, height=self.area.bottom + _LINE)
        marks = heading(whole, title, note)
        marks.append(grid.mosaic(shades) if isinstance(grid, Tiles) else grid.atlas(shades))
        ends, y = (f"< {number(-scale, 3)}", f"> {number(scale, 3)}"), whole.bottom - 6
        order = "one for each input, in order"
        if isinstance(grid, Tiles):
            order = f"laid back out as {counted(grid.count, 'map')}"
            order += f" of {grid.side} × {grid.side}"
        marks += [Text(whole.x, y, order, 11, MUTED), *legend(whole.right, y, *ends, SIGNED_RAMP)]
        return Panel(whole, marks)

    def cell_at(self, x: float, y: float) -> Cell | None:
        index = self.grid.index_at(x, y)
        return Cell(self.source, (int(np.ravel_multi_index(index, self.shape)),)) if index else None

    def rect(self, region: Region) -> Rect | None:
        if region.layer != self.source:
            return None
        if isinstance(self.grid, Strip):
            return self.grid.rect(region.first[0])
        index = tuple(map(int, np.unravel_index(region.first[0], self.shape)))
        return self.grid.rect(index, index)


def neuron_sheet(neuron: Neuron) -> Sheet:
    return Sheet(WIDTH, _halves(neuron))


def neuron_picture(neuron: Neuron | None, kind: str, followed: int | None) -> Picture:
    """`kind` says what weights these are. Input `followed` is outlined; else the strongest are."""
    height = HEADING + _BODY + 2 * _LINE + 8
    if neuron is None:
        words = "This network has no dense layer: its last maps are its scores."
        return Picture.of(WIDTH, height, [Text(0, 24, words, 14, MUTED)])
    (left, right), products = _halves(neuron), neuron.products
    name = f"{neuron.cell.layer}, neuron {neuron.cell.index[0]:,}"
    panels = [
        left.panel(f"{kind.capitalize()} weights", f"{name} · what it looks for", neuron.weights),
        right.panel("Input × weight", "what it finds in this image", products),
    ]
    strongest = np.argsort(-np.abs(products), kind="stable")[:STRONGEST]
    places = strongest[products[strongest] != 0].tolist() if followed is None else [followed]
    line = Rect(0, left.area.bottom + _LINE, WIDTH, _LINE)
    words_below: list[Mark] = [Text(0, line.y + 16, _words(neuron, followed), 12.5, INK)]
    cells = [Region.of(Cell(neuron.source, (place,))) for place in places]
    rects = [half.rect(cell) for half in (left, right) for cell in cells]
    outlines = outlines_around([rect for rect in rects if rect])
    return Picture(WIDTH, height, [*panels, Panel(line, words_below)], outlines)


def _words(neuron: Neuron, place: int | None) -> str:
    products = neuron.products
    if place is None:
        gain, loss = (number(side.sum()) for side in (products.clip(0), products.clip(None, 0)))
        return (
            f"Of its {len(products):,} products, the positive add up to {gain} and the negative "
            f"to {loss}. The strongest are outlined."
        )
    name = f"Input {place:,}"
    if len(neuron.shape) == 3:
        name += " (map {2}, row {0}, column {1})".format(*np.unravel_index(place, neuron.shape))
    value, weight, product = product_words(neuron.inputs[place], neuron.weights[place], 3)
    return f"{name}: value {value} × weight {weight} = {product}"


def _halves(neuron: Neuron) -> list[NeuronSection]:
    return [NeuronSection(neuron, 0), NeuronSection(neuron, WIDTH - _HALF)]


def _fitted(area: Rect, side: int, count: int) -> Tiles:
    """The largest maps that fit."""

    def cell(columns: int) -> float:
        across, down = (n * (side + 1) - 1 for n in (columns, math.ceil(count / columns)))
        return min(area.width / across, area.height / down)

    columns = max(range(1, count + 1), key=cell)
    size = cell(columns) if snapped(cell(columns)) < 0.9 * cell(columns) else snapped(cell(columns))
    return Tiles(area.x, area.y, side, count, columns, size, 1, size)
