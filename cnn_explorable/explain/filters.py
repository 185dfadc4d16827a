"""What excites a filter most in real images, and a network with some filters switched off."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import jax
import numpy as np

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.data.sampling import validation_images
from cnn_explorable.explain.adversary import ascent_from_blank_paper
from cnn_explorable.explain.cells import INPUT, Cell, Region, regions_behind
from cnn_explorable.ink.input_shape import image_shape
from cnn_explorable.networks.backend import Backend, compiled, compiled_for_one_image
from cnn_explorable.networks.layers import Conv
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.stages import Stage

MOST_IMAGES = 2_000
_BATCH = 50

Off = Mapping[str, Sequence[int]]  # layer name -> filters
_ASCENT_STEPS = 25


class Patch(NamedTuple):
    """`region` of `image` (0..1) gave `value`. It is None where the filter saw only padding."""

    image: np.ndarray
    region: Region | None
    value: float
    is_photograph: bool


class FilterResponses:
    """Every filter's largest value on each image of a sample, and the accuracy on that sample."""

    def __init__(self, network: Network, examples: Examples, title: str) -> None:
        self.network, self.examples, self.title = network, examples, title
        self.accuracy = self.accuracy_without({})
        self._peaks = network.in_batches(_peaks, examples.images, _BATCH)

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
            image = self.examples.images[row] / 255
            patches.append(
                Patch(
                    image,
                    _input_behind(self.network, cell),
                    float(values[row]),
                    self.network.reads_photographs,
                )
            )
        return patches


def measure_filters(network: Network, data: Dataset | Examples | None) -> FilterResponses | None:
    """On a sample of `data`, or of its validation images."""
    if data is None or not convolutions(network):
        return None
    examples, title = validation_images(data, MOST_IMAGES)
    return FilterResponses(network, examples, title) if len(examples) else None


def convolutions(network: Network) -> dict[str, Stage]:
    return {stage.name: stage for stage in network.stages if isinstance(stage.layer, Conv)}


def switched_off(network: Network, off: Off) -> Network:
    """A copy in which those filters have weights and a bias of 0, so that their maps are 0."""
    weights = {}
    for layer, filters in off.items():
        weights[layer] = {name: np.array(array) for name, array in network.weights[layer].items()}
        for array in weights[layer].values():
            array[..., list(filters)] = 0
    return network.with_weights(weights)


def ideal_patch(network: Network, layer: str, channel: int) -> Patch:
    """What excites a filter in the middle of its map, grown from blank paper."""
    middle = convolutions(network)[layer].shape[0] // 2
    cell = Cell(layer, (middle, middle, channel))
    uphill = partial(_gradient, network.backend, network.weights, layer=layer)
    shape = image_shape(network.input_shape)
    images = ascent_from_blank_paper(lambda x: np.asarray(uphill(x, cell.index)), shape, rate=1)
    *_, image = islice(images, _ASCENT_STEPS)
    value = float(network.read(image, frame=False).layers[layer][cell.index])
    return Patch(image, _input_behind(network, cell), value, network.reads_photographs)


def _input_behind(network: Network, cell: Cell) -> Region | None:
    return next((each for each in regions_behind(network, cell) if each.layer == INPUT), None)


@compiled_for_one_image
def _gradient(backend: Backend, weights: dict, image: jax.Array, index: tuple, layer: str) -> Any:
    place = [stage.name for stage in backend.stages].index(layer)
    model = Model(backend.stages, weights)
    return jax.grad(lambda image: model.outputs(image[None])[place][0][index])(image)


@compiled
def _peaks(backend: Backend, weights: dict, images: jax.Array) -> dict:
    """For each convolution, the (images, filters) largest values and their flat places."""
    outputs = Model(backend.stages, weights).outputs(images / 255)
    flat = {
        stage.name: maps.reshape(len(images), -1, stage.shape[-1])
        for stage, maps in zip(backend.stages[:-1], outputs, strict=True)
        if isinstance(stage.layer, Conv)
    }
    return {name: (maps.max(axis=1), maps.argmax(axis=1)) for name, maps in flat.items()}
