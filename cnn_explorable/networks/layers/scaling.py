"""The layers that scale values: by fixed numbers, by measured ones, or by chance."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx

from cnn_explorable.errors import InputError
from cnn_explorable.networks.layers.base import Arrays, Layer, Shape, starting_from


@dataclass(frozen=True)
class Rescale(Layer):
    """Each value × `scale` + `offset`. Either is one number, or one for each colour."""

    scale: float | tuple[float, ...] = 1.0
    offset: float | tuple[float, ...] = 0.0
    prefix = "rescale"

    def __post_init__(self) -> None:
        for name in ("scale", "offset"):
            given = np.ravel(getattr(self, name))
            if (
                given.dtype.kind not in "iuf"
                or len(given) not in (1, 3)
                or not all(abs(given) < 1e9)
            ):
                raise InputError(f"{self}: {name} must be a number, or three for the colours.")
            numbers = tuple(float(f"{number:.7g}") for number in given)  # all that float32 holds
            object.__setattr__(self, name, numbers if len(set(numbers)) > 1 else numbers[0])

    def of_channel(self, channel: int) -> tuple[float, float]:
        scale, offset = (np.take(each, channel, mode="wrap") for each in (self.scale, self.offset))
        return float(scale), float(offset)

    def output_shape(self, shape: Shape) -> Shape:
        if max(np.size(self.scale), np.size(self.offset)) not in (1, shape[-1]):
            raise InputError("it has numbers for three colours. Give it one of each")
        return shape

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        return lambda values: values * jnp.array(self.scale) + jnp.array(self.offset)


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
            **starting_from(weights, "scale", "bias"),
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


class ChannelDropout(Dropout):
    """In training only, silences a random share of the maps, each as a whole."""

    def output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 3:
            raise InputError("it needs maps. Put it before Flatten(), or use Dropout()")
        return shape

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> nnx.Dropout:
        return nnx.Dropout(self.rate, broadcast_dims=(1, 2), rngs=rngs)
