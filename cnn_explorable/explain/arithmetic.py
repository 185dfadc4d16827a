"""Where one number comes from: its inputs, its weights and the sum."""

from dataclasses import dataclass, field

import numpy as np

from cnn_explorable.explain.cells import (
    INPUT,
    KERNEL,
    Cell,
    Region,
    regions_behind,
    stage_and_source,
    values_of,
    window,
)
from cnn_explorable.networks.layers import (
    BatchNorm,
    Conv,
    Dense,
    Flatten,
    MaxPool,
    Pool,
    SoftmaxLayer,
)
from cnn_explorable.networks.layers.windows import Window
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading

STRONGEST = 5


@dataclass(frozen=True)
class Arithmetic:
    """`value` is the network's own; `terms` are the named numbers that give it."""

    cell: Cell
    value: float
    terms: dict[str, np.ndarray] = field(default_factory=dict)
    sources: list[Region] = field(default_factory=list)
    map: Region | None = None  # the whole map that the cell lies in

    @property
    def itself(self) -> list[Region]:
        return [*filter(None, [self.map]), Region.of(self.cell)]


def explain(network: Network, reading: Reading, cell: Cell) -> Arithmetic:
    values = values_of(network, reading, cell.layer)
    value = float(values[cell.index])
    if cell.layer == INPUT:
        return Arithmetic(cell, value)
    if cell.layer.endswith(KERNEL):
        return Arithmetic(cell, value, {"weights": values[:, :, cell.index[2], cell.index[3]]})

    stage, source = stage_and_source(network, cell.layer)
    layer, channel = stage.layer, cell.index[-1]
    inputs = values_of(network, reading, source)
    weights = {
        name: np.asarray(array)[..., channel]
        for name, array in network.weights.get(stage.name, {}).items()
    }
    read = [cell.index]  # the cells of `source` that this one reads
    match layer:
        case Conv():
            patch, corner = _block(inputs, layer, cell, zeros=True)
            terms = _weighted_sum(patch, weights) | {"corner": corner}
            read = [(0, 0, each) for each in range(patch.shape[-1])]
        case Pool():
            block, corner = _block(inputs, layer, cell, getattr(layer, "count_padding", False))
            terms = {"inputs": block[..., channel], "corner": corner}
            if isinstance(layer, MaxPool):
                terms["winner"] = np.array(divmod(terms["inputs"].argmax(), block.shape[1]))
        case Dense():
            terms = _weighted_sum(inputs, weights)
            terms["strongest"] = np.argsort(-np.abs(terms["products"]), kind="stable")[:STRONGEST]
            read = [(int(place),) for place in terms["strongest"]]
        case Flatten():
            read = [tuple(map(int, np.unravel_index(channel, inputs.shape)))]
            terms = {"input": inputs[read[0]], "place": np.array(read[0])}
        case BatchNorm():
            spread = np.sqrt(weights["var"] + layer.epsilon)
            terms = {"input": inputs[cell.index], "spread": spread, **weights}
        case SoftmaxLayer():
            powers = np.exp(inputs - inputs.max())
            terms = {"input": inputs[channel], "top": inputs.max()}
            terms |= {"power": powers[channel], "total": powers.sum()}
        case _:
            terms = {"input": inputs[cell.index]}

    if len(stage.shape) == 1:
        return Arithmetic(cell, value, terms, [Region(source, index, index) for index in read])
    behind = regions_behind(network, cell)
    sources = [
        Region(source, (*block.first[:2], index[-1]), (*block.last[:2], index[-1]))
        for block in behind[:1]
        for index in read
    ]
    pixels = [block for block in behind[1:] if block.layer == INPUT]
    sources += [each for block in pixels for each in block.in_channels(network.input_shape[2])]
    whole = Region(cell.layer, (0, 0, channel), (len(values) - 1, len(values) - 1, channel))
    return Arithmetic(cell, value, terms, sources, whole)


def _block(
    maps: np.ndarray, layer: Window, cell: Cell, zeros: bool
) -> tuple[np.ndarray, np.ndarray]:
    """What the window covers, with its padding as `zeros` or left out; and where that begins."""
    spans = np.array([window(layer, place, place) for place in cell.index[:2]])
    if zeros:
        maps, before = np.pad(maps, [layer.margins] * 2 + [(0, 0)]), layer.margins[0]
    else:
        spans, before = spans.clip(0), 0
    (top, bottom), (left, right) = spans + before
    return maps[top : bottom + 1, left : right + 1], spans[:, 0]


def _weighted_sum(inputs: np.ndarray, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """It has a "bias" if the layer has."""
    products = inputs * (kernel := weights.pop("kernel"))
    return {
        "inputs": inputs,
        "weights": kernel,
        "products": products,
        "sum": products.sum(),
        **weights,
    }
