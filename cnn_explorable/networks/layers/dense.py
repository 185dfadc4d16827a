"""The layers from the last maps to the answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import jax
from flax import nnx

from cnn_explorable.errors import InputError
from cnn_explorable.networks.layers.base import Arrays, Layer, Shape, starting_from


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
class Dense(Layer):
    """`neurons` weighted sums, each of every value before it."""

    neurons: int
    bias: bool = True
    prefix = "dense"

    def __post_init__(self) -> None:
        self._check_counts("neurons")
        self._check_switch("bias")

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 1:
            raise InputError("it needs a flat list. Put Flatten() before it")
        return (self.neurons,)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        bias: dict[str, Shape] = {"bias": (self.neurons,)} if self.bias else {}
        return {"kernel": (shape[0], self.neurons), **bias}

    def multiplications(self, shape: Shape) -> int:
        return shape[0] * self.neurons

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> nnx.Linear:
        start = starting_from(weights, "kernel", "bias")
        return nnx.Linear(
            len(weights["kernel"]), self.neurons, use_bias=self.bias, rngs=rngs, **start
        )


class SoftmaxLayer(Layer):
    """Turns scores into probabilities. Every network ends with it, without listing it."""

    prefix = "softmax"

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        return nnx.softmax
