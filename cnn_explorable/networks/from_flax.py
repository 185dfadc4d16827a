"""Turns a `flax.nnx.Sequential`, or a network's own model, into layers and weights.

A step is accepted only if one of our layers gives the same numbers on a probe. That recognises
lambdas and partials too, and no option (dilation, groups, a mask) can be dropped unnoticed.
"""

import math
from collections.abc import Iterator
from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import nnx

from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import SIDE
from cnn_explorable.networks.layers import (
    AvgPool,
    BatchNorm,
    Conv,
    Dense,
    Dropout,
    Flatten,
    Layer,
    MaxPool,
    ReLU,
    Shape,
    Sigmoid,
    SoftmaxLayer,
    Tanh,
)
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import Weights, layer_names, shape_text

_ACCEPTED = (
    "nnx.Conv (square, with the same padding on every side), nnx.Linear, nnx.BatchNorm, "
    "nnx.Dropout, relu, sigmoid, tanh, max or average pooling with the stride of its window, "
    "a reshape to (batch, -1), and a last softmax"
)


def from_flax(model: nnx.Module) -> tuple[list[Layer], Weights]:
    if not isinstance(model, nnx.Sequential | Model):
        raise InputError(
            f"Give an nnx.Sequential or a network's model, not a {type(model).__name__}."
        )
    model = nnx.clone(model)
    model.eval()
    layers, arrays = [], []
    shape: Shape = (SIDE, SIDE, 1)
    for number, step in enumerate(model.layers, 1):
        layer, weights = _convert(step, number, shape, last=number == len(model.layers))
        if not isinstance(layer, SoftmaxLayer):
            layers.append(layer)
            arrays.append(weights)
            shape = layer.output_shape(shape)
    return layers, {name: a for name, a in zip(layer_names(layers), arrays, strict=True) if a}


def _convert(step: Any, number: int, shape: Shape, last: bool) -> tuple[Layer, dict[str, Any]]:
    name = getattr(getattr(step, "func", step), "__name__", type(step).__name__)
    rng = np.random.default_rng(0)  # values from tiny to huge tell relu from relu6 or gelu
    size = (64, *shape)
    probe = jnp.asarray(rng.normal(size=size) * 10 ** rng.uniform(-2, 2, size), jnp.float32)
    try:
        expected = np.asarray(step(probe))
    except Exception as error:  # it is the user's code, so it may raise anything
        message = f"Layer {number}, {name}, cannot take {shape_text(shape)} values: {error}"
        raise InputError(message) from error
    for layer in _candidates(step, shape, expected.shape[1:], last):
        weights = {
            name: _array(step, name, needed) for name, needed in layer.weight_shapes(shape).items()
        }
        if {name: array.shape for name, array in weights.items()} != layer.weight_shapes(shape):
            continue
        module = layer.module(weights, nnx.Rngs(0))
        if isinstance(module, nnx.Module):
            module.eval()
        found = np.asarray(module(probe))
        if found.shape == expected.shape and np.allclose(found, expected, 1e-4, 1e-5):
            return layer, weights
    raise InputError(f"Layer {number}, {name}, cannot be converted. These can: {_ACCEPTED}.")


def _candidates(step: Any, shape: Shape, output: Shape, last: bool) -> Iterator[Layer]:
    has_maps = len(shape) == 3
    if isinstance(step, nnx.Conv) and has_maps:
        size, stride = step.kernel.shape[0], int(np.ravel(step.strides or 1)[0])
        overhang = (output[0] - 1) * stride + size - shape[0]  # of the last window, unpadded
        for padding in range(max(math.ceil(overhang / 2), 0), (overhang + stride + 1) // 2):
            yield Conv(step.out_features, size, stride, padding)
    elif isinstance(step, nnx.Linear) and not has_maps:
        yield Dense(step.out_features)
    elif isinstance(step, nnx.BatchNorm):
        yield BatchNorm(step.epsilon)
    elif isinstance(step, nnx.Dropout) and not step.broadcast_dims:
        yield Dropout(step.rate)
    elif not isinstance(step, nnx.Module):
        yield from (ReLU(), Sigmoid(), Tanh())
        if last:
            yield SoftmaxLayer()
        if has_maps:
            yield Flatten()
            sizes = [size for size in range(1, shape[0] + 1) if output[:1] == (shape[0] // size,)]
            yield from (pool(size) for size in sizes for pool in (MaxPool, AvgPool))


def _array(module: nnx.Module, name: str, shape: Shape) -> np.ndarray:
    """The module's own or, where it was built without one, what has no effect."""
    variable = getattr(module, name, None)
    return (
        np.full(shape, name == "scale", np.float32)
        if variable is None
        else np.asarray(variable[...])
    )
