"""A network: its layers, its classes and its weights."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np
from flax import nnx

from cnn_explorable.data.examples import Examples, checked_classes, checked_shape
from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import DIGIT_FRAMING, SIDE, Framing
from cnn_explorable.ink.image import to_image
from cnn_explorable.ink.lines.writing import Writing
from cnn_explorable.ink.pixel_range import full_strength
from cnn_explorable.networks.backend import Backend, compiled
from cnn_explorable.networks.cpu_fast import fastest_backend
from cnn_explorable.networks.from_flax import from_flax
from cnn_explorable.networks.gradients import Gradients, gradients_of
from cnn_explorable.networks.layers import Arrays, Layer
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.results import Evaluation, Reading
from cnn_explorable.networks.stages import checked_weights, fresh_weights, plan
from cnn_explorable.networks.storage import read_network, save_network

_BATCH_VALUES = 4_000_000  # a wide network takes smaller batches, to bound its memory
_MOST_ACTIVATIONS = 250_000_000  # 1 GB


class Network:
    """Reads 28×28 images as one of `classes`. `layers` ends in one score for each class.

    `layers` may also be a `flax.nnx.Sequential` or a network's `model`, whose weights are then
    copied. `framing` says how drawings and photos are placed in the square; by default, as in
    MNIST. Without `weights`, random ones are drawn from `seed`. `training` lists the runs that
    made the weights.
    """

    def __init__(
        self,
        layers: Iterable[Layer] | nnx.Module,
        classes: Iterable[str],
        *,
        framing: Framing | None = None,
        seed: int = 0,
        weights: Mapping[str, Arrays] | None = None,
        training: Iterable[dict[str, Any]] = (),
    ) -> None:
        if isinstance(layers, Model):
            framing = framing or layers.framing
        if isinstance(layers, nnx.Module):
            layers, weights = from_flax(layers)
        self.layers = tuple(layers)
        self.seed = seed if weights is None else None  # known only while it gives the weights
        self.classes = checked_classes(classes)
        self.stages = plan(self.layers, len(self.classes))
        self.framing = framing or DIGIT_FRAMING
        self.training = tuple(training)
        start = fresh_weights(self.stages, seed) if weights is None else weights
        self.weights = jax.device_put(checked_weights(self.stages, start))

    @property
    def parameters(self) -> int:
        """How many numbers training can change."""
        return sum(stage.parameters for stage in self.stages)

    @property
    def model(self) -> Model:
        """A Flax NNX model with these weights. Changing it leaves the network as it is."""
        return Model(self.stages, self.weights, framing=self.framing)

    @property
    def backend(self) -> Backend:
        return fastest_backend(self.stages)

    def read(self, source: Any, *, frame: bool = True) -> Reading:
        """Read a Drawing or a picture. With `frame=False`, a 28×28 image is taken as it is."""
        image = to_image(source, self.framing, frame=frame)
        outputs = _outputs(self.backend, self.weights, image[None])
        layers = {s.name: np.asarray(out)[0] for s, out in zip(self.stages, outputs, strict=True)}
        return Reading(image, layers, self.classes)

    def gradients(self, source: Any, label: str, *, frame: bool = True) -> Gradients:
        """Of the loss if `source`, which is anything that `read` takes, should be `label`."""
        if str(label) not in self.classes:
            raise InputError(f"No class is called {label!r}. Choose from {' '.join(self.classes)}.")
        image = to_image(source, self.framing, frame=frame)
        return gradients_of(self.backend, self.weights, image, self.classes.index(str(label)))

    def read_line(self, source: Any) -> Writing:
        """Read a line or several of separate characters, from a Drawing or a picture."""
        from cnn_explorable.ink.lines.transcription import (
            transcribe,  # here, because SciPy is slow to import
        )

        return transcribe(source, self.framing, self.classes, self.predict)

    def predict(self, images: Any) -> np.ndarray:
        """(N, classes) probabilities for (N, 28, 28) images, which are not framed."""
        return self.in_batches(_probabilities, _bytes_or_ink(images))

    def activations(self, images: Any, layer: str) -> np.ndarray:
        """(N, *shape): what one layer gives for (N, 28, 28) images, which are not framed."""
        names, array = [stage.name for stage in self.stages], _bytes_or_ink(images)
        if layer not in names:
            raise InputError(f"No layer is called {layer!r}. Choose from {', '.join(names)}.")
        place = names.index(layer)
        if len(array) > (most := _MOST_ACTIVATIONS // math.prod(self.stages[place].shape)):
            raise InputError(f"{layer} is too large for so many images. Give {most:,} at a time.")
        return self.in_batches(lambda *arguments: _outputs(*arguments)[place], array)

    def evaluate(self, examples: Examples) -> Evaluation:
        self.check_examples(examples)
        return Evaluation(self.in_batches(_probabilities, examples.images), examples.labels)

    def in_batches(self, function: Callable[..., Any], images: np.ndarray, most: int = 128) -> Any:
        """What a compiled `function(backend, weights, images)` gives, for any number of images."""
        widest = max(math.prod(stage.shape) for stage in self.stages)
        size, backend = min(most, _BATCH_VALUES // widest), self.backend

        def answer(start: int) -> Any:
            batch = images[start : start + size]
            if len(batch) < size:  # filled up, so that one compiled function serves every length
                batch = np.resize(batch, (size, SIDE, SIDE))
            return jax.device_get(function(backend, self.weights, batch))

        answers = backend.map(answer, range(0, max(len(images), 1), size))
        return jax.tree.map(lambda *parts: np.concatenate(parts)[: len(images)], *answers)

    def check_examples(self, examples: Examples) -> None:
        """Refuse examples that this network can neither learn from nor be scored on."""
        if not isinstance(examples, Examples):
            kind = type(examples).__name__
            raise InputError(f"Give Examples, such as data.train or data.test, not a {kind}.")
        if not len(examples):
            raise InputError("There are no examples. Give at least one.")
        if examples.classes != self.classes:
            raise InputError(
                f"The examples' classes ({' '.join(examples.classes)}) are not the network's "
                f"({' '.join(self.classes)}). Build a network with examples.classes."
            )

    def with_weights(self, weights: Mapping[str, Arrays]) -> Self:
        """A copy in which the layers named in `weights` have those, unchecked."""
        changed = copy.copy(self)
        changed.weights, changed.seed = self.weights | jax.device_put(dict(weights)), None
        return changed

    def after_training(self, weights: Mapping[str, Arrays], **record: Any) -> Self:
        """A copy with the `weights` that a run, described by `record`, has reached."""
        trained = copy.copy(self)
        trained.weights = {name: dict(arrays) for name, arrays in weights.items()}
        trained.seed = None
        trained.training = (*self.training, record)
        return trained

    def save(self, path: str | PathLike[str], *, half: bool = False) -> None:
        """Write a safetensors file. `half` rounds the weights to 16 bits, for half the size."""
        save_network(self, Path(path), half=half)

    def __repr__(self) -> str:
        layers = ", ".join(stage.name for stage in self.stages)
        return f"<Network: {layers}; {self.parameters:,} parameters>"


def load_network(path: str | PathLike[str]) -> Network:
    """Open a file that `Network.save` wrote."""
    arguments, _ = read_network(path)
    return Network(**arguments)


def _bytes_or_ink(images: Any) -> np.ndarray:
    """Bytes out of 255 stay so, and `_ink` divides them a batch at a time."""
    array = checked_shape(images)
    full = full_strength(array)
    return array if (array.dtype, full) == (np.uint8, 255) else array.astype(np.float32) / full


def _ink(images: jax.Array) -> jax.Array:
    return images / 255 if images.dtype == np.uint8 else images


@compiled
def _outputs(backend: Backend, weights: dict, images: jax.Array) -> list[jax.Array]:
    outputs = Model(backend.stages, weights).outputs(_ink(images))
    return [*outputs, jax.nn.softmax(outputs[-1])]


@compiled
def _probabilities(backend: Backend, weights: dict, images: jax.Array) -> jax.Array:
    return jax.nn.softmax(backend.scores(Model(backend.stages, weights), _ink(images)))
