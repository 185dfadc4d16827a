"""`nnx.Dropout` with a far cheaper source of chance: a hash of each value's place."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


def dropout(module: Any, values: Array, half: Array | int) -> Array:
    """For (..., channels, batch) values. Each `half` of a batch gets a mask of its own."""
    if module.deterministic or not module.rate:
        return values
    shape = values.shape[-2:] if module.broadcast_dims else values.shape
    first, second = jax.random.key_data(module.rngs())
    places = jnp.arange(math.prod(shape), dtype=np.uint32).reshape(shape)
    chance = _mixed(_mixed(places + first) ^ (second + jnp.uint32(half)))
    return jnp.where(chance >= np.uint32(module.rate * 2**32), values / (1 - module.rate), 0)


def _mixed(numbers: Array) -> Array:
    """The last step of MurmurHash3: each bit that goes in flips half of those that come out."""
    numbers = (numbers ^ numbers >> 16) * np.uint32(0x85EBCA6B)
    numbers = (numbers ^ numbers >> 13) * np.uint32(0xC2B2AE35)
    return numbers ^ numbers >> 16
