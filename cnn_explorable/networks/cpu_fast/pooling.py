"""Pooling of (height, width, channels, batch) maps, with the results and gradients of Flax's."""

import math
from functools import reduce

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cnn_explorable.networks.cpu_fast.xla import along_both_sides, materialise
from cnn_explorable.networks.layers import AvgPool, Pool

LARGEST_POOL = 4  # the code for max pooling grows with the square of the block


def average_pool(maps: Array, layer: AvgPool) -> Array:
    places = layer.output_shape(maps.shape[:3])[0]
    starts = np.arange(places)[:, None] * layer.step - layer.margins[0]
    inside = (starts <= np.arange(len(maps))) & (np.arange(len(maps)) < starts + layer.size)
    counts = layer.size if layer.count_padding else inside.sum(axis=1, keepdims=True)
    return along_both_sides((inside / counts).astype(np.float32), materialise(maps))


def max_pool(maps: Array, layer: Pool, noise: Array | float = 0) -> Array:
    places, step = layer.output_shape(maps.shape[:3])[0], layer.step
    blocks = places + math.ceil(layer.size / step) - 1
    whole = with_margins(maps, layer.margins[0], blocks * step, -np.inf)
    return largest(whole.reshape(blocks, step, blocks, step, *maps.shape[2:]), layer.size, noise)


def with_margins(maps: Array, before: int, side: int, filling: float = 0) -> Array:
    """With `before` rows and columns added, and then filled up or cut off to `side`."""
    margins = (before, side - before - len(maps), 0)
    return jax.lax.pad(maps, np.float32(filling), [margins, margins, (0, 0, 0), (0, 0, 0)])


def largest(blocks: Array, size: int, noise: Array | float = 0) -> Array:
    """Over `size` × `size` of (blocks, step, blocks, step, ...), which may reach into later blocks.

    The first value within `noise` of the largest gets the whole gradient.
    """
    step = blocks.shape[1]
    extra = math.ceil(size / step) - 1
    down, across = blocks.shape[0] - extra, blocks.shape[2] - extra

    def forward(blocks: Array, noise: Array) -> tuple[Array, Array]:
        rivals = [
            blocks[y // step : y // step + down, y % step, x // step : x // step + across, x % step]
            for y, x in np.ndindex(size, size)
        ]
        most = reduce(jax.lax.max, rivals)
        least, winner = most - noise, jnp.zeros(most.shape, np.uint8)
        for place, rival in reversed(list(enumerate(rivals))):
            winner = jnp.where(rival >= least, place, winner)
        return most, winner

    def backward(winner: Array, gradient: Array) -> tuple[Array, None]:
        room = [(extra, extra)] * 2 + [(0, 0)] * (winner.ndim - 2)
        winner, gradient = materialise((jnp.pad(winner, room), jnp.pad(gradient, room)))
        places = np.full(((extra + 1) * step,) * 2, 255, np.uint8)
        places[:size, :size] = np.arange(size**2).reshape(size, size)
        parts = []
        for y, x in np.ndindex(extra + 1, extra + 1):  # windows begun so many blocks before
            own = np.s_[
                extra - y : 2 * extra - y + down, None, extra - x : 2 * extra - x + across, None
            ]
            here = places[y * step :, x * step :][:step, None, :step]
            here = here.reshape(*here.shape, *[1] * (winner.ndim - 2))
            parts.append(jnp.where(winner[own] == here, gradient[own], 0))
        return materialise(reduce(jnp.add, parts)), None

    chosen = jax.custom_vjp(lambda blocks, noise: forward(blocks, noise)[0])
    chosen.defvjp(forward, backward)
    return chosen(blocks, jnp.asarray(noise, blocks.dtype))
