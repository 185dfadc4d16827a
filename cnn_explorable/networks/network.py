"""A network: its layers, its classes and its weights."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Self

import jax
import numpy as np

from cnn_explorable.data.examples import Dataset, Examples, checked_classes, checked_shape
from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.image import to_image
from cnn_explorable.ink.input_shape import USUAL_SHAPE, checked_input_shape
from cnn_explorable.ink.lines.writing import Writing
from cnn_explorable.ink.pixel_range import full_strength
from cnn_explorable.ink.shrinking import is_for_photographs, usual_framing
from cnn_explorable.networks.backend import Backend, compiled, compiled_for_one_image, in_batches
from cnn_explorable.networks.cpu_fast import fastest_backend
from cnn_explorable.networks.gradients import Gradients, gradients_of
from cnn_explorable.networks.importing.files import open_model
from cnn_explorable.networks.importing.finding import Known
from cnn_explorable.networks.layers import Arrays, Layer, Shape
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.results import Evaluation, Reading
from cnn_explorable.networks.stages import (
    checked_weights,
    fresh_weights,
    plan,
    shape_text,
    without_softmax,
)
from cnn_explorable.networks.storage import encode_network, save_file

_MOST_ACTIVATIONS = 250_000_000  # 1 GB


class Network:
    """Reads images of `input_shape`, by default 28×28 and grey, as one of `classes`.

    `layers` ends in one score for each class. Without `weights`, random ones are drawn from `seed`.
    `framing` says how drawings and photos are placed in the square; by default as in MNIST or, in
    colour, as photographs. `training` lists the runs that made the weights.

    In place of `layers` it takes a PyTorch, Keras or Flax NNX model, and copies its weights; see
    `load_network` for `scaling`, `transpose` and `data`. `finding` says what was worked out.
    """

    def __init__(
        self,
        layers: Any,
        classes: Iterable[str] | None = None,
        *,
        input_shape: Shape | None = None,
        framing: Framing | None = None,
        seed: int = 0,
        weights: Mapping[str, Arrays] | None = None,
        training: Iterable[dict[str, Any]] = (),
        scaling: Any = None,
        transpose: bool | None = None,
        data: Dataset | Examples | None = None,
        finding: str = "",
    ) -> None:
        shape = None if input_shape is None else checked_input_shape(input_shape)
        if callable(layers):
            from cnn_explorable.networks.importing.live import import_model  # seldom needed

            found = import_model(layers, shape, Known(classes, scaling, transpose, data, framing))
            layers, classes, shape, framing, weights, finding = found
        elif not isinstance(layers, Iterable) or isinstance(layers, str | Mapping):
            raise InputError(
                f"Give a list of layers, or a PyTorch, Keras or Flax NNX model; not a "
                f"{type(layers).__name__}. cx.load_network opens a file."
            )
        elif any(option is not None for option in (scaling, transpose, data)):
            raise InputError(
                "scaling, transpose and data are for a model from elsewhere. A list of layers can "
                "begin with cx.Rescale(scale, offset)."
            )
        self.layers, self.input_shape = without_softmax(layers), shape or USUAL_SHAPE
        self.seed = seed if weights is None else None  # known only while it gives the weights
        self.classes = checked_classes(classes)
        self.stages = plan(self.layers, len(self.classes), self.input_shape)
        self.framing = framing or usual_framing(self.input_shape)
        self.training, self.finding = tuple(training), finding
        start = fresh_weights(self.stages, seed) if weights is None else weights
        self.weights = jax.device_put(checked_weights(self.stages, start))

    @property
    def parameters(self) -> int:
        """How many numbers training can change."""
        return sum(stage.parameters for stage in self.stages)

    @property
    def reads_photographs(self) -> bool:
        return is_for_photographs(self.framing)

    @property
    def model(self) -> Model:
        """A Flax NNX model with these weights. Changing it leaves the network as it is."""
        return Model(self.stages, self.weights, framing=self.framing)

    @property
    def backend(self) -> Backend:
        return fastest_backend(self.stages)

    def read(self, source: Any, *, frame: bool = True) -> Reading:
        """Read a Drawing or a picture. With `frame=False`, it is taken as it is."""
        image = self.image_of(source, frame=frame)
        outputs = _outputs_for_one(self.backend, self.weights, image[None])
        layers = {s.name: np.asarray(out)[0] for s, out in zip(self.stages, outputs, strict=True)}
        return Reading(image, layers, self.classes, self.reads_photographs)

    def image_of(self, source: Any, *, frame: bool = True) -> np.ndarray:
        """What the network sees of anything that `read` takes."""
        return to_image(source, self.framing, frame=frame, shape=self.input_shape)

    def gradients(self, source: Any, label: str, *, frame: bool = True) -> Gradients:
        """Of the loss if `source`, which is anything that `read` takes, should be `label`."""
        if str(label) not in self.classes:
            raise InputError(f"No class is called {label!r}. Choose from {' '.join(self.classes)}.")
        image = self.image_of(source, frame=frame)
        return gradients_of(self.backend, self.weights, image, self.classes.index(str(label)))

    def read_line(self, source: Any) -> Writing:
        """Read a line or several of separate characters, from a Drawing or a picture."""
        from cnn_explorable.ink.lines.transcription import (
            transcribe,  # here, because SciPy is slow to import
        )

        return transcribe(source, self.framing, self.classes, self.predict, self.input_shape)

    def predict(self, images: Any) -> np.ndarray:
        """(N, classes) probabilities for N images of its shape, which are not framed."""
        return self.in_batches(_probabilities, self._bytes_or_ink(images))

    def activations(self, images: Any, layer: str) -> np.ndarray:
        """(N, *shape): what one layer gives for N images of its shape, which are not framed."""
        names, array = [stage.name for stage in self.stages], self._bytes_or_ink(images)
        if layer not in names:
            raise InputError(f"No layer is called {layer!r}. Choose from {', '.join(names)}.")
        place = names.index(layer)
        if len(array) > (most := _MOST_ACTIVATIONS // math.prod(self.stages[place].shape)):
            raise InputError(f"{layer} is too large for so many images. Give {most:,} at a time.")
        return self.in_batches(lambda *arguments: _outputs_for_many(*arguments)[place], array)

    def evaluate(self, examples: Examples) -> Evaluation:
        self.check_examples(examples)
        return Evaluation(self.in_batches(_probabilities, examples.images), examples.labels)

    def in_batches(self, function: Callable[..., Any], images: np.ndarray, most: int = 128) -> Any:
        """What a compiled `function(backend, weights, images)` gives, for any number of images."""
        return in_batches(function, self.backend, self.weights, images, most)

    def check_examples(self, examples: Examples) -> None:
        """Refuse examples that this network can neither learn from nor be scored on."""
        if not isinstance(examples, Examples):
            kind = type(examples).__name__
            raise InputError(f"Give Examples, such as data.train or data.test, not a {kind}.")
        if not len(examples):
            raise InputError("There are no examples. Give at least one.")
        self._check_shape(examples.input_shape)
        if examples.classes != self.classes:
            raise InputError(
                f"The examples' classes ({' '.join(examples.classes)}) are not the network's "
                f"({' '.join(self.classes)}). Build a network with examples.classes."
            )

    def _check_shape(self, shape: Shape) -> None:
        if shape != self.input_shape:
            raise InputError(
                f"The images are {shape_text(shape)}, and the network takes "
                f"{shape_text(self.input_shape)}. Give cx.load_dataset shape={self.input_shape}, "
                f"or build the network with input_shape={shape}."
            )

    def _bytes_or_ink(self, images: Any) -> np.ndarray:
        """Bytes out of 255 stay so, and `_ink` divides them a batch at a time."""
        array = checked_shape(images)
        self._check_shape((*array.shape[1:], 1)[:3])
        full = full_strength(array)
        return array if (array.dtype, full) == (np.uint8, 255) else array.astype(np.float32) / full

    def with_layers(self, layers: Iterable[Layer], classes: Iterable[str]) -> "Network":
        """One with fresh weights, which takes the same images."""
        return Network(layers, classes, input_shape=self.input_shape, framing=self.framing)

    def with_weights(self, weights: Mapping[str, Arrays]) -> Self:
        """A copy in which the layers named in `weights` have those, unchecked."""
        changed = copy.copy(self)
        changed.weights, changed.seed = self.weights | jax.device_put(dict(weights)), None
        return changed

    def after_training(self, weights: Mapping[str, Arrays], **record: Any) -> Self:
        """A copy with the `weights` that a run, described by `record`, has reached."""
        trained = copy.copy(self)
        trained.weights = {name: dict(arrays) for name, arrays in weights.items()}
        trained.seed, trained.finding = None, ""  # whose accuracy no longer holds
        trained.training = (*self.training, record)
        return trained

    def save(self, path: str | PathLike[str], *, half: bool = False) -> None:
        """Write a .safetensors or an .onnx file. `half` rounds the former's weights to 16 bits."""
        path = Path(path)
        if (suffix := path.suffix.lower()) in (".h5", ".keras", ".pt", ".pth"):
            raise InputError(f"A network is saved as .safetensors or .onnx, and not as {suffix}.")
        if suffix != ".onnx":
            return save_file(path, encode_network(self, half=half))
        if half:
            raise InputError("half=True is for .safetensors files. Leave it out.")
        from cnn_explorable.networks.onnx_export import encode_onnx  # slow to import

        return save_file(path, encode_onnx(self))

    def __repr__(self) -> str:
        layers = ", ".join(stage.name for stage in self.stages)
        return f"<Network: {layers}; {self.parameters:,} parameters>\n{self.finding}".strip()


def load_network(
    path: str | PathLike[str],
    classes: Iterable[str] | None = None,
    *,
    scaling: Any = None,
    transpose: bool | None = None,
    data: Dataset | Examples | None = None,
) -> Network:
    """Open a file that `Network.save` wrote, or an ONNX, Keras or TensorFlow.js model.

    `scaling` is the range of pixels that such a model was trained on, such as "0..1" or "0..255",
    or their (mean, deviation). `transpose` says whether its images were transposed. What is not
    given is worked out, on `data` or on a starter set, and the network's `finding` tells of it.
    """
    return Network(**open_model(path, Known(classes, scaling, transpose, data)))


def _ink(images: jax.Array) -> jax.Array:
    return images / 255 if images.dtype == np.uint8 else images


def _outputs(backend: Backend, weights: dict, images: jax.Array) -> list[jax.Array]:
    outputs = Model(backend.stages, weights).outputs(_ink(images))
    return [*outputs, jax.nn.softmax(outputs[-1])]


_outputs_for_one, _outputs_for_many = compiled_for_one_image(_outputs), compiled(_outputs)


@compiled
def _probabilities(backend: Backend, weights: dict, images: jax.Array) -> jax.Array:
    return jax.nn.softmax(backend.scores(Model(backend.stages, weights), _ink(images)))
