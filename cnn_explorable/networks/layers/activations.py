"""The layers that bend each value on its own."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import jax
from flax import nnx

from cnn_explorable.errors import InputError
from cnn_explorable.networks.layers.base import Arrays, Layer


class Activation(Layer):
    function: ClassVar[Callable[..., jax.Array]]
    keeps_order: ClassVar[bool] = True  # it never falls, so it commutes with max pooling

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        return self.function


class ReLU(Activation):
    """Turns negative values to 0."""

    prefix, function = "relu", staticmethod(nnx.relu)


class ReLU6(Activation):
    """Holds values to between 0 and 6."""

    prefix, function = "relu", staticmethod(jax.nn.relu6)


@dataclass(frozen=True)
class LeakyReLU(Activation):
    """Multiplies negative values by `slope`."""

    slope: float = 0.01
    prefix = "leaky"

    def __post_init__(self) -> None:
        if not isinstance(self.slope, Real) or not 0 < self.slope <= 1:
            raise InputError(f"{self}: slope must be above 0 and at most 1.")
        object.__setattr__(self, "slope", float(f"{self.slope:.7g}"))

    def function(self, values: Any) -> jax.Array:
        return nnx.leaky_relu(values, self.slope)


class Sigmoid(Activation):
    """Squeezes values to between 0 and 1."""

    prefix, function = "sigmoid", staticmethod(nnx.sigmoid)


class Tanh(Activation):
    """Squeezes values to between −1 and 1."""

    prefix, function = "tanh", staticmethod(nnx.tanh)


class ELU(Activation):
    """Squeezes negative values to above −1."""

    prefix, function = "elu", staticmethod(nnx.elu)


class SELU(Activation):
    """ELU, scaled so that values keep their spread from layer to layer."""

    prefix, function = "selu", staticmethod(nnx.selu)


@dataclass(frozen=True)
class GELU(Activation):
    """A smooth ReLU. The `approximate` one, with tanh, is Flax's default."""

    approximate: bool = False
    prefix, keeps_order = "gelu", False

    def __post_init__(self) -> None:
        self._check_switch("approximate")

    def function(self, values: Any) -> jax.Array:
        return nnx.gelu(values, self.approximate)


class SiLU(Activation):
    """A smooth ReLU, also called swish: each value times its sigmoid."""

    prefix, function, keeps_order = "silu", staticmethod(nnx.silu), False
