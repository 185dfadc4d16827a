"""A model that is in memory: its size is found, it is traced, and its answers are compared."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from flax import nnx

from cnn_explorable.errors import InputError
from cnn_explorable.ink.input_shape import InputShape, image_shape
from cnn_explorable.networks.backend import in_batches, scores_of
from cnn_explorable.networks.cpu_fast import fastest_backend
from cnn_explorable.networks.importing.converter import Converted, convert
from cnn_explorable.networks.importing.description import Description
from cnn_explorable.networks.importing.finding import Imported, Known, imported
from cnn_explorable.networks.importing.from_flax import FlaxModel
from cnn_explorable.networks.importing.from_keras import Place, describe_keras
from cnn_explorable.networks.importing.trials import PROBES_AT_ONCE
from cnn_explorable.networks.layers.base import Shape
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import shape_text

_SHAPES = [(28, 1), (32, 3), (32, 1), (64, 3), (64, 1), (28, 3), (48, 1), (48, 3), (8, 1)]
_RANGES = [(0, 1), (-1, 1), (0, 255), (-3, 3)] * 2  # of each probe
_TOLERANCE = 1e-3  # of a probe's largest output
_ENDINGS: dict[str, Any] = {
    **{"softmax": jax.nn.softmax, "log_softmax": jax.nn.log_softmax, "sigmoid": jax.nn.sigmoid},
    **{"log": jax.numpy.log, "argmax": lambda scores: scores.argmax(axis=1)},
}


class KerasModel:
    channels_first = False

    def __init__(self, model: Any, keras: Any) -> None:
        self._model, self._keras = model, keras

    def __call__(self, images: np.ndarray) -> np.ndarray:
        return np.asarray(self._model.predict_on_batch(images))

    def describe(self, images: np.ndarray) -> Description:
        model = self._model
        if type(model).__name__ not in ("Sequential", "Functional"):  # its layers are in `call`
            model = self._keras.Model(
                given := self._keras.Input(images.shape[1:]), model.call(given)
            )

        def weights_of(places: list[Place], names: list[str]) -> list[np.ndarray]:
            layer = model
            for place in places:
                layer = layer.get_layer(place.name)
            return layer.get_weights()[: len(names)]

        return describe_keras(json.loads(model.to_json()), weights_of)


def import_model(model: Any, shape: InputShape | None, known: Known) -> Imported:
    original, name = _wrapped(model), f"the model {type(model).__name__}"
    shape = shape or getattr(known.data, "input_shape", None)
    images, expected = _probed(original, _likely_shapes(model, original, shape), name)
    description = original.describe(images)
    plain = convert(description)
    _compare(plain, images, expected, name)
    if isinstance(model, Model) and known.scaling is None and known.classes is not None:
        framing = known.framing or model.framing
        return Imported(plain.layers, known.classes, plain.input_shape, framing, plain.weights, "")
    # A Sequential takes 0..1 as a list of layers does, and to fresh weights any scaling is alike.
    is_free = isinstance(model, nnx.Sequential | Model) or _is_untrained(plain)
    return imported(description, known, name, "0..1" if is_free else None)


def _wrapped(model: Any) -> Any:
    """Neither PyTorch nor Keras is imported here: whoever has such a model has done so."""
    if isinstance(model, nnx.Module):
        return FlaxModel(model)
    for base in type(model).__mro__:
        package = base.__module__.split(".")[0]
        if (package, base.__name__) == ("torch", "Module"):
            from cnn_explorable.networks.importing.from_torch import TorchModel

            return TorchModel(model)
        if package in ("keras", "tf_keras") and base.__name__ == "Model":
            return KerasModel(model, sys.modules[package])
    kind = f"the class {model.__name__}" if isinstance(model, type) else f"a {type(model).__name__}"
    raise InputError(f"Give a list of layers, or a PyTorch, Keras or Flax NNX model; not {kind}.")


def _likely_shapes(model: Any, original: Any, given: InputShape | None) -> Iterator[Shape]:
    own = getattr(model, "input_shape", None)
    if isinstance(model, Model):
        yield model.input_shape
    elif isinstance(original, KerasModel) and isinstance(own, tuple) and all(own[1:]):
        yield own[1:]
    for side, channels in [given[1:]] if given else _SHAPES:
        yield (channels, side, side) if original.channels_first else (side, side, channels)
        yield (side * side * channels,)
        yield from [(side, side)] * (channels == 1)


def _probed(original: Any, shapes: Iterator[Shape], name: str) -> tuple[np.ndarray, np.ndarray]:
    """Random images of the first shape that the model takes, and its outputs for them."""
    rng, problems = np.random.default_rng(0), []
    for shape in shapes:
        images = np.array([rng.uniform(*each, shape) for each in _RANGES], np.float32)
        images[len(images) // 2 :] *= rng.random(shape) < 0.3  # mostly paper
        try:
            outputs = original(images)
        except Exception as error:  # it is the user's code, so it may raise anything
            problems.append(f"{shape_text(shape)} values, it says: {str(error)[:300]}")
            continue
        if len(outputs) == len(images):
            return images, outputs
        problems.append(f"{shape_text(shape)} values, it does not answer once for each image")
    raise InputError(
        f"Which images does {name} take? Give their input_shape=, such as (32, 32, 3). "
        f"It must take a batch of them alone, and give one array. Given {problems[0]}"
    )


def _compare(ours: Converted, images: np.ndarray, expected: np.ndarray, name: str) -> None:
    flat = images.reshape(len(images), -1)[:, np.argsort(ours.input_order, axis=None)]
    given = flat.reshape(len(images), *image_shape(ours.input_shape))
    found = in_batches(scores_of, fastest_backend(ours.stages), ours.weights, given, PROBES_AT_ONCE)
    found = found[:, 1:] if ours.is_binary else found
    for ending in ours.endings:
        found = _ENDINGS[ending](found)
    found, expected = (np.reshape(each, (len(images), -1)) for each in (found, expected))
    found, expected = (
        np.maximum(each, -80) if "log" in ours.endings else each for each in (found, expected)
    )
    allowed = _TOLERANCE * np.abs(expected).max(axis=1, keepdims=True) + 1e-6
    if found.shape != expected.shape or not (np.abs(found - expected) <= allowed).all():
        raise InputError(
            f"The layers traced from {name} do not give its answers, so it is not taken. It may "
            "choose its way by the values, be random outside training, or use an unusual option."
        )


def _is_untrained(model: Converted) -> bool:
    """Keras and Flax begin with biases of 0, and PyTorch with all weights within a bound."""
    own = [arrays for arrays in model.weights.values() if "kernel" in arrays]
    biases = [arrays["bias"] for arrays in own if "bias" in arrays]
    bounds = [1.0001 / np.sqrt(arrays["kernel"][..., 0].size) for arrays in own]
    within = (np.abs(a["kernel"]).max() <= bound for a, bound in zip(own, bounds, strict=True))
    return all(within) or (bool(biases) and not any(bias.any() for bias in biases))
