"""Addresses of the numbers in a reading, and the part of the input behind each."""

from typing import NamedTuple

import numpy as np

from cnn_explorable.networks.layers import Conv, Layer
from cnn_explorable.networks.layers.windows import Window
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.networks.stages import Stage

INPUT = "input"
KERNEL = ".kernel"  # "conv1.kernel" addresses the weights of conv1


class Cell(NamedTuple):
    """One number: `reading.layers[layer][index]`, a pixel of the "input", or a filter's weight."""

    layer: str
    index: tuple[int, ...]  # type: ignore[assignment]  # hides tuple.index


class Region(NamedTuple):
    """A block of cells, from `first` to `last` inclusive. Only rows and columns differ."""

    layer: str
    first: tuple[int, ...]
    last: tuple[int, ...]

    @classmethod
    def of(cls, cell: Cell) -> "Region":
        return cls(cell.layer, cell.index, cell.index)

    def in_channels(self, count: int) -> list["Region"]:
        """The same rows and columns, in each."""
        first, last = self.first[:2], self.last[:2]
        return [Region(self.layer, (*first, each), (*last, each)) for each in range(count)]


def shapes_of(network: Network) -> dict[str, tuple[int, ...]]:
    """The shape of everything that a Cell can address."""
    stages = network.stages
    filters = {
        s.name + KERNEL: s.weight_shapes["kernel"] for s in stages if isinstance(s.layer, Conv)
    }
    return {INPUT: stages[0].input_shape} | {s.name: s.shape for s in stages} | filters


def values_of(network: Network, reading: Reading, layer: str) -> np.ndarray:
    if layer == INPUT:
        return np.atleast_3d(reading.image)
    if layer.endswith(KERNEL):
        return np.asarray(network.weights[layer.removesuffix(KERNEL)]["kernel"])
    return reading.layers[layer]


def stage_and_source(network: Network, layer: str) -> tuple[Stage, str]:
    """The stage called `layer`, and the name of what it reads."""
    names = [INPUT, *(stage.name for stage in network.stages)]
    place = names.index(layer) - 1
    return network.stages[place], names[place]


def stage_after(network: Network, layer: str) -> Stage:
    return network.stages[[INPUT, *(stage.name for stage in network.stages)].index(layer)]


def window(layer: Layer, first: int, last: int) -> tuple[int, int]:
    """The first and last rows (or columns) that `layer` reads for its rows `first` to `last`."""
    if not isinstance(layer, Window):
        return first, last
    before = layer.margins[0]
    return first * layer.step - before, last * layer.step - before + layer.size - 1


def regions_behind(network: Network, cell: Cell) -> list[Region]:
    """The blocks that a map's cell depends on, nearest first, back to the input.

    Channels are left at 0. The list stops where only padding lies behind the cell.
    """
    layer, spans, regions = cell.layer, [(place, place) for place in cell.index[:2]], []
    while layer != INPUT:
        stage, layer = stage_and_source(network, layer)
        windows = [window(stage.layer, *span) for span in spans]
        spans = [(max(first, 0), min(last, stage.input_shape[0] - 1)) for first, last in windows]
        if any(first > last for first, last in spans):
            break
        (top, bottom), (left, right) = spans
        regions.append(Region(layer, (top, left, 0), (bottom, right, 0)))
    return regions


def readers(layer: Layer, place: int, side: int) -> list[int]:
    """Which of its `side` rows (or columns) `layer` makes from row `place` of its input."""
    windows = (window(layer, row, row) for row in range(side))
    return [row for row, (first, last) in enumerate(windows) if first <= place <= last]


def regions_ahead(network: Network, pixel: Cell) -> list[Region]:
    """The block that a pixel feeds in each layer's maps. Channels are left at 0."""
    fed, regions = [{place} for place in pixel.index[:2]], []
    for stage in network.stages:
        if len(stage.shape) == 1:
            break
        side = stage.shape[0]
        fed = [{row for place in each for row in readers(stage.layer, place, side)} for each in fed]
        if not all(fed):  # a stride or a pooling has skipped it
            break
        regions.append(Region(stage.name, (*map(min, fed), 0), (*map(max, fed), 0)))
    return regions


def strongest_cell(layer: str, values: np.ndarray) -> Cell:
    return Cell(layer, tuple(map(int, np.unravel_index(values.argmax(), values.shape))))


def maps_of(network: Network, reading: Reading | None, layer: str) -> np.ndarray:
    """Blank while there is nothing to read."""
    return values_of(network, reading, layer) if reading else np.zeros(shapes_of(network)[layer])


def reads_colours(stage: Stage) -> bool:
    """Whether it is a convolution whose maps to read are red, green and blue."""
    return stage.name == f"{Conv.prefix}1" and stage.input_shape[-1] == 3
