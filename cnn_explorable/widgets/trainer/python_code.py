"""The Python that gives a Trainer's weights. It runs anywhere on this computer.

What no line of code can make, such as uploaded weights, is saved in the cache when first needed.
"""

import copy
import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cnn_explorable.data.catalogue import local_dataset
from cnn_explorable.data.examples import Dataset
from cnn_explorable.data.folders import cache_folder
from cnn_explorable.data.official import OFFICIAL_SETS
from cnn_explorable.errors import InputError
from cnn_explorable.files import write_atomically
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.shrinking import usual_framing
from cnn_explorable.networks.architectures import ARCHITECTURES, pretrained
from cnn_explorable.networks.editing import classes_code, network_code, shape_code
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.storage import encode_network
from cnn_explorable.training.recipes import Recipe


@dataclass(frozen=True, eq=False)
class Origin:
    """The weights and the data that one or more runs began with."""

    network: Network
    data: Dataset

    def code(self, recipes: Sequence[Recipe]) -> str:
        """For the weights after each of `recipes` in turn."""
        if not recipes:
            return f"import cnn_explorable as cx\n{self._as_given}"
        lines = ["import cnn_explorable as cx", self._examples, self._framed_for_the_data]
        for recipe in recipes:
            lines += [
                f"recipe = cx.{recipe!r}",
                "network = cx.train(network, examples, recipe).network",
            ]
        return "\n".join(lines)

    @cached_property
    def _as_given(self) -> str:
        return _network_code(self.network)

    @cached_property
    def _framed_for_the_data(self) -> str:
        network = copy.copy(self.network)
        network.framing = self.data.train.framing or network.framing
        return _network_code(network)

    @cached_property
    def _examples(self) -> str:
        name, train = self.data.name, self.data.train
        if name.removesuffix("-starter") in OFFICIAL_SETS and local_dataset(name).train is train:
            return f'examples = cx.load_dataset("{name}").train'
        classes = classes_code(train.classes)
        np.savez(file := io.BytesIO(), images=train.images, labels=train.labels)
        return (
            f"import numpy as np\nwith np.load({_saved(file.getvalue(), 'npz')!r}) as saved:\n"
            f'    examples = cx.Examples(saved["images"], saved["labels"], {classes})'
        )


def _network_code(network: Network) -> str:
    for name in ARCHITECTURES if network.training else ():
        if _same(network, pretrained(name)):
            return f'network = cx.pretrained("{name}")'
    seed, framing = network.seed, network.framing
    usual = usual_framing(shape := network.input_shape)
    if seed is not None and (framing == usual or type(framing) is Framing):
        options = shape_code(shape) + ([f"seed={seed}"] if seed else [])
        options += [] if framing == usual else [f"framing=cx.{framing}"]
        built = Network(
            network.layers, network.classes, input_shape=shape, framing=framing, seed=seed
        )
        if _same(network, built):
            return network_code(network.layers, classes_code(network.classes), *options)
    return f"network = cx.load_network({_saved(encode_network(network), 'safetensors')!r})"


def _same(one: Network, other: Network) -> bool:
    if (one.stages, one.classes, one.framing) != (other.stages, other.classes, other.framing):
        return False
    return all(
        np.array_equal(array, other.weights[layer][name])
        for layer, arrays in one.weights.items()
        for name, array in arrays.items()
    )


def _saved(content: bytes, ending: str) -> str:
    """Named by its content, so that running a cell again adds no file."""
    path = cache_folder() / "trainer" / f"{hashlib.sha256(content).hexdigest()[:12]}.{ending}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        raise InputError(
            f"The code needs {path}, which cannot be saved: {error.strerror}."
        ) from error
    return str(path)
