"""Which numbers one number is made of and goes into, and the largest of those, layer by layer."""

import itertools
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import jax
import numpy as np

from cnn_explorable.explain.arithmetic import STRONGEST, explain
from cnn_explorable.explain.cells import (
    Cell,
    readers,
    stage_after,
    stage_and_source,
    strongest_cell,
    values_of,
    window,
)
from cnn_explorable.networks.layers import (
    Activation,
    BatchNorm,
    Conv,
    Dense,
    Flatten,
    MaxPool,
    Pool,
)
from cnn_explorable.networks.layers.scaling import Rescale
from cnn_explorable.networks.layers.windows import Window
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading


class Part(NamedTuple):
    """What a cell, or the map that it stands for, adds to a sum."""

    cell: Cell
    amount: float


class Link(NamedTuple):
    """`share` is the `part`'s amount as a share of the largest in `whole`, from −1 to 1."""

    whole: Cell
    part: Cell
    share: float


def trace(cell: Cell, stops: Iterable[str], parts_of: Callable[[Cell], list[Part]]) -> list[Link]:
    """Links to the largest parts of `cell` in the first of `stops`, and so on from the main one.

    The main part comes last among each stop's links. It is the largest with the sign of their sum.
    """
    links = []
    for stop in stops:
        parts = parts_of(cell)
        while len(parts) == 1 and parts[0].cell.layer != stop:
            parts = parts_of(parts[0].cell)
        main, largest = _main(parts), abs(parts[0].amount) or 1
        for part in [*(other for other in parts[::-1] if other is not main), main]:
            end = part.cell
            while end.layer != stop:
                end = _main(parts_of(end)).cell
            links.append(Link(cell, end, part.amount / largest))
        cell = end
    return links


def _main(parts: list[Part]) -> Part:
    total = sum(part.amount for part in parts)
    return next((part for part in parts if part.amount * total > 0), parts[0])


def parts_behind(network: Network, reading: Reading, cell: Cell) -> list[Part]:
    """The largest contributions to a cell from the layer before it, largest first."""
    stage, source = stage_and_source(network, cell.layer)
    terms, layer = explain(network, reading, cell).terms, stage.layer
    if isinstance(layer, Dense):
        return largest_parts(source, terms["products"])
    if not isinstance(layer, Conv | Pool):
        index = tuple(map(int, terms.get("place", cell.index)))
        return [Part(Cell(source, index), float(terms["input"]))]
    amounts = terms["products"] if isinstance(layer, Conv) else terms["inputs"][..., None]
    if isinstance(layer, MaxPool):
        amounts = amounts * (np.arange(amounts.size) == amounts.argmax()).reshape(amounts.shape)
    parts = []
    for (_, (*within, channel)), amount in largest_parts(source, amounts):
        row, column = np.add(terms["corner"], within).clip(0, stage.input_shape[0] - 1).tolist()
        index = row, column, channel if isinstance(layer, Conv) else cell.index[2]
        parts.append(Part(Cell(source, index), amount))
    return parts


def parts_ahead(
    network: Network, reading: Reading, cell: Cell, factor: np.ndarray | float
) -> list[Part]:
    """The largest of `derivatives_ahead` times `factor`, largest first.

    With the cell's value, these are what it adds to the next layer. With the next layer's
    gradient, they are the parts of its own gradient: the chain rule.
    """
    amounts = derivatives_ahead(network, reading, cell) * factor
    if not amounts.any():
        return [Part(nearest_ahead(network, cell), 0)]
    return largest_parts(stage_after(network, cell.layer).name, amounts)


def derivatives_ahead(network: Network, reading: Reading, cell: Cell) -> np.ndarray:
    """How fast each value of the next layer changes with this cell. Softmax counts as a copy."""
    stage, values = stage_after(network, cell.layer), values_of(network, reading, cell.layer)
    weights = {name: np.asarray(a) for name, a in network.weights.get(stage.name, {}).items()}
    channel, nearest = cell.index[-1], nearest_ahead(network, cell)
    derivatives = np.zeros(stage.shape)
    match layer := stage.layer:
        case Dense():
            derivatives[:] = weights["kernel"][channel]
        case Conv():
            down, across = (readers(layer, place, stage.shape[0]) for place in cell.index[:2])
            rows, columns = (
                [place - window(layer, each, each)[0] for each in ahead]
                for place, ahead in zip(cell.index[:2], (down, across), strict=True)
            )
            kernel = weights["kernel"][:, :, channel]
            derivatives[np.ix_(down, across)] = kernel[np.ix_(rows, columns)]
        case Pool():
            down, across = (readers(layer, place, stage.shape[0]) for place in cell.index[:2])
            for index in itertools.product(down, across, [channel]):
                terms = explain(network, reading, Cell(stage.name, index)).terms
                if isinstance(layer, MaxPool):
                    derivatives[index] = tuple(terms["corner"] + terms["winner"]) == cell.index[:2]
                else:
                    derivatives[index] = 1 / terms["inputs"].size
        case Rescale():
            derivatives[cell.index] = layer.of_channel(channel)[0]
        case BatchNorm():
            spread = np.sqrt(weights["var"][channel] + layer.epsilon)
            derivatives[cell.index] = weights["scale"][channel] / spread
        case Activation():
            derivatives[cell.index] = _derivative(layer)(values[cell.index])
        case _:
            derivatives[nearest.index] = 1
    return derivatives


def largest_parts(layer: str, amounts: np.ndarray) -> list[Part]:
    """At least one, and no others of 0. A map is one part, at its largest cell."""
    sums = amounts.reshape(-1, amounts.shape[-1]).sum(axis=0)
    first, *others = np.argsort(-np.abs(sums), kind="stable")[:STRONGEST].tolist()
    parts = []
    for unit in (first, *(other for other in others if sums[other])):
        place = strongest_cell(layer, np.abs(amounts[..., unit])).index
        parts.append(Part(Cell(layer, (*place, unit)), float(sums[unit])))
    return parts


@cache
def _derivative(activation: Activation) -> Callable[[float], jax.Array]:
    return jax.jit(jax.grad(activation.function))


def nearest_ahead(network: Network, cell: Cell) -> Cell:
    """The cell of the next layer that is in the same place."""
    stage = stage_after(network, cell.layer)
    if isinstance(stage.layer, Flatten):
        return Cell(stage.name, (int(np.ravel_multi_index(cell.index, stage.input_shape)),))
    step = stage.layer.step if isinstance(stage.layer, Window) else 1
    before = stage.layer.margins[0] if isinstance(stage.layer, Pool) else 0
    index = (*((place + before) // step for place in cell.index[:-1]), cell.index[-1])
    return Cell(stage.name, tuple(np.minimum(index, np.subtract(stage.shape, 1)).tolist()))
