"""The layers that a network is listed in. Each knows its shapes and becomes a Flax module.

Shapes leave the batch out: maps are (height, width, channels) and lists are (length,).
"""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar

import jax
from flax import nnx

from cnn_explorable.errors import InputError

Shape = tuple[int, ...]
Arrays = Mapping[str, Any]


@dataclass(frozen=True)
class Layer:
    prefix: ClassVar[str]  # "conv" gives the names conv1, conv2, ...

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.type is not int:
                continue
            value, least = getattr(self, field.name), 0 if field.name == "padding" else 1
            if not hasattr(value, "__index__") or value < least:
                raise InputError(f"{self}: {field.name} must be a whole number, {least} or more.")
            object.__setattr__(self, field.name, operator.index(value))

    def __str__(self) -> str:
        """As it is usually typed: Conv(8, 3, stride=2)."""
        arguments = []
        for place, field in enumerate(fields(self)):
            value, by_name = getattr(self, field.name), place >= 2 or field.name == "epsilon"
            if value != field.default or field.name in ("size", "rate"):
                arguments.append(f"{field.name}={value!r}" if by_name else repr(value))
        return f"{type(self).__name__}({', '.join(arguments)})"

    def output_shape(self, shape: Shape) -> Shape:
        return shape

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {}

    def multiplications(self, shape: Shape) -> int:
        """How many it takes to read one image."""
        return 0

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        raise NotImplementedError


def _slide(shape: Shape, size: int, stride: int, padding: int = 0) -> Shape:
    """How many places a window has, down and across."""
    if len(shape) != 3:
        raise InputError("it needs maps. Put it before Flatten()")
    if size > shape[0] + 2 * padding:
        raise InputError(f"its {size} × {size} window does not fit. Use a smaller one")
    return tuple((side + 2 * padding - size) // stride + 1 for side in shape[:2])


def _starting_from(weights: Arrays, *names: str) -> dict[str, Any]:
    return {f"{name}_init": lambda *_, name=name: weights[name] for name in names}


@dataclass(frozen=True)
class Conv(Layer):
    """Slides `filters` windows of `size` × `size` weights over the maps."""

    filters: int
    size: int
    stride: int = 1
    padding: int = 0
    prefix = "conv"

    def output_shape(self, shape: Shape) -> Shape:
        return (*_slide(shape, self.size, self.stride, self.padding), self.filters)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"kernel": (self.size, self.size, shape[-1], self.filters), "bias": (self.filters,)}

    def multiplications(self, shape: Shape) -> int:
        return math.prod(self.output_shape(shape)) * self.size**2 * shape[-1]

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> nnx.Conv:
        return nnx.Conv(
            weights["kernel"].shape[2],
            self.filters,
            (self.size, self.size),
            self.stride,
            padding=self.padding,
            rngs=rngs,
            **_starting_from(weights, "kernel", "bias"),
        )


@dataclass(frozen=True)
class Pool(Layer):
    size: int = 2
    prefix = "pool"
    function: ClassVar[Callable[..., jax.Array]]

    def output_shape(self, shape: Shape) -> Shape:
        return (*_slide(shape, self.size, self.size), shape[-1])

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        block = (self.size, self.size)
        return partial(self.function, window_shape=block, strides=block)


class MaxPool(Pool):
    """Keeps the largest value of every `size` × `size` block."""

    function = staticmethod(nnx.max_pool)


class AvgPool(Pool):
    """Keeps the average of every `size` × `size` block."""

    function = staticmethod(nnx.avg_pool)


class Activation(Layer):
    """A function of one value that never falls, so that it commutes with max pooling."""

    function: ClassVar[Callable[..., jax.Array]]

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        return self.function


class ReLU(Activation):
    """Turns negative values to 0."""

    prefix, function = "relu", staticmethod(nnx.relu)


class Sigmoid(Activation):
    """Squeezes values to between 0 and 1."""

    prefix, function = "sigmoid", staticmethod(nnx.sigmoid)


class Tanh(Activation):
    """Squeezes values to between −1 and 1."""

    prefix, function = "tanh", staticmethod(nnx.tanh)


class Flatten(Layer):
    """Lays the maps out as one list: row by row, with every map's value at each place."""

    prefix = "flatten"

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) == 1:
            raise InputError("that is flat already. Remove it")
        return (math.prod(shape),)

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        return lambda maps: maps.reshape(len(maps), -1)


@dataclass(frozen=True)
class BatchNorm(Layer):
    """Measures each value (or each map) against its usual mean and spread."""

    # Larger than Flax's 1e-5, which magnifies stray ink 300 times where paper is always blank.
    epsilon: float = 1e-3
    prefix = "norm"

    def __post_init__(self) -> None:
        if not 0 < self.epsilon < 1:
            raise InputError(f"{self}: epsilon must be between 0 and 1. BatchNorm() needs no size.")

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return dict.fromkeys(("scale", "bias", "mean", "var"), shape[-1:])

    def multiplications(self, shape: Shape) -> int:
        return math.prod(shape)

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> nnx.BatchNorm:
        norm = nnx.BatchNorm(
            len(weights["mean"]),
            momentum=0.9,
            epsilon=self.epsilon,
            use_fast_variance=False,  # which loses a small variance beside a large mean
            rngs=rngs,
            **_starting_from(weights, "scale", "bias"),
        )
        norm.mean, norm.var = nnx.BatchStat(weights["mean"]), nnx.BatchStat(weights["var"])
        return norm


@dataclass(frozen=True)
class Dropout(Layer):
    """In training only, silences a random share of the values."""

    rate: float = 0.5
    prefix = "dropout"

    def __post_init__(self) -> None:
        if not 0 <= self.rate < 1:
            raise InputError(f"{self}: rate must be at least 0 and less than 1.")

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> nnx.Dropout:
        return nnx.Dropout(self.rate, rngs=rngs)


@dataclass(frozen=True)
class Dense(Layer):
    """`neurons` weighted sums, each of every value before it."""

    neurons: int
    prefix = "dense"

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 1:
            raise InputError("it needs a flat list. Put Flatten() before it")
        return (self.neurons,)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {"kernel": (shape[0], self.neurons), "bias": (self.neurons,)}

    def multiplications(self, shape: Shape) -> int:
        return shape[0] * self.neurons

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> nnx.Linear:
        start = _starting_from(weights, "kernel", "bias")
        return nnx.Linear(len(weights["kernel"]), self.neurons, rngs=rngs, **start)


class SoftmaxLayer(Layer):
    """Turns scores into probabilities. Every network ends with it, without listing it."""

    prefix = "softmax"

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        return nnx.softmax


LAYER_TYPES: dict[str, type[Layer]] = {
    kind.__name__: kind
    for kind in (Conv, MaxPool, AvgPool, ReLU, Sigmoid, Tanh, Flatten, BatchNorm, Dropout, Dense)
}
