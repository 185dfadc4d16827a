"""One neuron of a dense layer, and the way of one value from the maps to it."""

from functools import lru_cache
from typing import NamedTuple

import jax
import numpy as np

from cnn_explorable.explain.cells import INPUT, Cell, stage_and_source
from cnn_explorable.networks.layers import Dense, Flatten
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading
from cnn_explorable.networks.stages import Stage, Weights, fresh_weights


class Neuron(NamedTuple):
    """`inputs` and `weights` are flat. `shape` is that of the maps they came from, or their own."""

    cell: Cell
    source: str
    shape: tuple[int, ...]
    inputs: np.ndarray
    weights: np.ndarray

    @property
    def products(self) -> np.ndarray:
        return self.inputs * self.weights


def dense_stages(network: Network) -> list[Stage]:
    return [stage for stage in network.stages if isinstance(stage.layer, Dense)]


def neuron_of(network: Network, reading: Reading | None, cell: Cell) -> Neuron:
    stage, source = stage_and_source(network, cell.layer)
    first = stage == dense_stages(network)[0]
    shape = stage_and_source(network, Flatten.prefix)[0].input_shape if first else stage.input_shape
    weights = np.asarray(network.weights[cell.layer]["kernel"])[:, cell.index[0]]
    inputs = reading.layers[source] if reading else np.zeros_like(weights)
    return Neuron(cell, source, shape, inputs, weights)


def cells_holding_value(network: Network, cell: Cell) -> list[Cell]:
    """The cells that hold one value as it is flattened and rescaled, between dense layers."""
    flatten, maps = stage_and_source(network, Flatten.prefix)
    if cell.layer == maps:
        cell = Cell(flatten.name, (int(np.ravel_multi_index(cell.index, flatten.input_shape)),))
    runs: list[list[str]] = []
    for stage in network.stages[network.stages.index(flatten) :]:
        if isinstance(stage.layer, Flatten | Dense):
            runs.append([])
        runs[-1].append(stage.name)
    names = next((run for run in runs if cell.layer in run), [cell.layer])
    cells = [Cell(name, cell.index) for name in names]
    if flatten.name in names:
        place = np.unravel_index(cell.index[0], flatten.input_shape)
        cells.insert(0, Cell(maps, tuple(map(int, place))))
    return cells


def layers_from_maps(network: Network) -> list[str]:
    """The names of the last maps, and of all the layers after them."""
    names = [stage.name for stage in network.stages]
    maps = stage_and_source(network, Flatten.prefix)[1]
    return names if maps == INPUT else names[names.index(maps) :]


def with_random_dense(network: Network) -> Network:
    """A copy whose dense layers are as before any training. The other layers are kept."""
    return network.with_weights(_random_weights(tuple(dense_stages(network))))


@lru_cache(maxsize=2)
def _random_weights(stages: tuple[Stage, ...]) -> Weights:
    return jax.device_put(fresh_weights(stages, seed=0))
