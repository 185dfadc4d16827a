"""What excites a filter most in real images, and a network with some filters switched off."""

import copy
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax
import numpy as np

from cnn_explorable.data.catalogue import local_dataset
from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.official import official_name
from cnn_explorable.explain.cells import INPUT, Cell, Region, regions_behind
from cnn_explorable.networks.cpu_fast.xla import compiled
from cnn_explorable.networks.layers import Conv
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.stages import Stage

MOST_IMAGES = 2_000
_BATCH = 50

Off = Mapping[str, Sequence[int]]  # layer name -> filters


class Patch(NamedTuple):
    """`region` of `image` (0..1) gave `value`. It is None where the filter saw only padding."""

    image: np.ndarray
    region: Region | None
    value: float


class FilterResponses:
    """Every filter's largest value on each image of a sample, and the accuracy on that sample."""

    def __init__(self, network: Network, examples: Examples, title: str) -> None:
        self.network, self.examples, self.title = network, examples, title
        self.accuracy = self.accuracy_without({})
        last = max(network.stages.index(stage) for stage in convolutions(network).values())
        images, batches = examples.images, []
        for start in range(0, len(images), _BATCH):  # filled up, so that it compiles once
            batch = np.resize(images[start : start + _BATCH], (_BATCH, *images.shape[1:]))
            batches.append(_peaks(network.stages[: last + 1], network.weights, batch))
        self._peaks = jax.tree.map(lambda *parts: np.concatenate(parts)[: len(images)], *batches)

    def accuracy_without(self, off: Off) -> float | None:
        """None if the images are of other classes than the network's."""
        if self.examples.classes != self.network.classes:
            return None
        return switched_off(self.network, off).evaluate(self.examples).accuracy

    def patches(self, layer: str, channel: int, count: int) -> list[Patch]:
        """The strongest first, and no two from one image."""
        values, places = (array[:, channel] for array in self._peaks[layer])
        side, patches = convolutions(self.network)[layer].shape[1], []
        for row in np.argsort(-values, kind="stable")[:count]:
            cell = Cell(layer, (*divmod(int(places[row]), side), channel))
            behind = {region.layer: region for region in regions_behind(self.network, cell)}
            image = self.examples.images[row] / 255
            patches.append(Patch(image, behind.get(INPUT), float(values[row])))
        return patches


def measure_filters(network: Network, data: Dataset | Examples | None) -> FilterResponses | None:
    """Of `data`, or its validation images, or those of the local set with the network's classes."""
    if data is None and (name := official_name(network.classes)):
        data = local_dataset(name)
    examples = data.validation if isinstance(data, Dataset) else data
    if not examples or not convolutions(network):
        return None
    count = f"{len(examples):,}"
    if len(examples) > MOST_IMAGES:  # at random, since a set may be sorted by class
        count = f"{MOST_IMAGES:,} of {count}"
        examples = examples[np.random.default_rng(0).permutation(len(examples))[:MOST_IMAGES]]
    if isinstance(data, Dataset):
        return FilterResponses(network, examples, f"{data.title}, {count} validation images")
    return FilterResponses(network, examples, f"{count} given images")


def convolutions(network: Network) -> dict[str, Stage]:
    return {stage.name: stage for stage in network.stages if isinstance(stage.layer, Conv)}


def switched_off(network: Network, off: Off) -> Network:
    """A copy in which those filters have weights and a bias of 0, so that their maps are 0."""
    changed = copy.copy(network)
    changed.weights, changed.seed = dict(network.weights), None
    for layer, filters in off.items():
        arrays = {name: np.array(array) for name, array in network.weights[layer].items()}
        for array in arrays.values():
            array[..., list(filters)] = 0
        changed.weights[layer] = jax.device_put(arrays)
    return changed


@compiled
def _peaks(stages: tuple[Stage, ...], weights: dict, images: jax.Array) -> dict:
    """For each convolution, the (images, filters) largest values and their flat places."""
    flat = {
        stage.name: maps.reshape(len(images), -1, stage.shape[-1])
        for stage, maps in zip(stages, Model(stages, weights).trace(images / 255), strict=True)
        if isinstance(stage.layer, Conv)
    }
    return {name: (maps.max(axis=1), maps.argmax(axis=1)) for name, maps in flat.items()}
