"""Convolution, with any max pooling after it, as matrix products, which XLA runs fast on a CPU.

The results and gradients are those of `nnx.Conv` and `nnx.max_pool`. Maps here are
(height, width, channels, batch): with the batch last, every step moves whole runs of numbers.
"""

import math
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cnn_explorable.networks.cpu_fast.pooling import largest, max_pool, with_margins
from cnn_explorable.networks.cpu_fast.winograd import (
    LARGEST_TILE,
    convolve_tiles,
    results_of_a_tile,
)
from cnn_explorable.networks.cpu_fast.xla import along_both_sides, materialise, swapped
from cnn_explorable.networks.layers import MaxPool

_ROUNDING = 1e-5  # of the largest input times a filter's length; Winograd's method leaves less
_FEW_CHANNELS = 3  # as an image has. Tiles then save too little to pay for themselves


def convolve_and_pool(
    maps: Array, kernel: Array, stride: int, margins: tuple[int, int], pool: int
) -> Array:
    """Slide a (size, size, channels, filters) kernel; keep the largest of each `pool`² block."""
    size, _, channels, _ = kernel.shape
    side = ((len(maps) + sum(margins) - size) // stride + 1) // pool * pool  # of the sums needed
    by_patches = channels <= _FEW_CHANNELS or math.ceil(size / stride) >= LARGEST_TILE
    return (_by_patches if by_patches else _by_tiles)(maps, kernel, stride, margins[0], side, pool)


def _by_patches(
    maps: Array, kernel: Array, stride: int, before: int, side: int, pool: int
) -> Array:
    """Gather the patch under each pooling block, and multiply by the kernel in each position.

    It goes a row of blocks at a time, whose patches stay in the cache.
    """
    (size, _, channels, filters), batch = kernel.shape, maps.shape[-1]
    blocks, step, room = side // pool, stride * pool, stride * (pool - 1)
    shifts = [(shift, room - shift) for shift in range(0, room + 1, stride)]
    kernels = jnp.stack(
        [jnp.pad(kernel, [down, across, (0, 0), (0, 0)]) for down in shifts for across in shifts]
    )
    weights = kernels.transpose(0, 4, 1, 2, 3).reshape(pool**2 * filters, -1)
    # With the columns sorted by their place in a block, one weight meets one long run of values.
    wide = blocks + (size + room - 1) // step
    whole = with_margins(maps, before, wide * step).reshape(wide * step, wide, -1, batch)
    runs = materialise(whole.swapaxes(1, 2).ravel())
    row, column, channel = np.indices((size + room, size + room, channels)).reshape(3, -1)
    starts = (((row * step + column % step) * channels + channel) * wide + column // step) * batch
    run_at = partial(
        jax.lax.dynamic_slice_in_dim, runs, slice_size=blocks * batch, allow_negative_indices=False
    )

    @partial(jax.checkpoint, prevent_cse=False)  # gathering again is quicker than keeping them
    def sums_at(weights: Array, top: Array) -> Array:
        return weights @ jax.vmap(run_at)(materialise(starts + top))

    def one_row(top: Array) -> Array:
        sums = sums_at(weights, top)
        if pool > 1:
            sums = materialise(largest(sums.reshape(1, pool, 1, pool, -1), pool))
        return swapped(sums.reshape(filters, blocks, batch)).ravel()

    tops = np.arange(blocks) * (len(runs) // wide)
    return jax.lax.map(one_row, tops).reshape(blocks, blocks, filters, batch)


def _by_tiles(maps: Array, kernel: Array, stride: int, before: int, side: int, pool: int) -> Array:
    size = math.ceil(len(kernel) / stride)
    kernel = _without_stride(with_margins(kernel, 0, size * stride), stride)
    results = results_of_a_tile(side, kernel.shape, maps.shape[-1])
    needed = math.ceil(side / results) * results + size - 1
    maps = materialise(_without_stride(with_margins(maps, before, needed * stride), stride))
    sums = convolve_tiles(maps, kernel, results)[:side, :side]
    # Blank paper gives exact zeros and exact ties, which rounding must not be left to decide.
    sizes = materialise(jnp.abs(jax.lax.stop_gradient(maps)).max(axis=2, keepdims=True))
    band = sum(np.eye(side, needed, shift, np.float32) for shift in range(size))
    sums = _zero_where(sums, along_both_sides(band, sizes) == 0)
    if pool == 1:
        return sums
    lengths = jnp.sqrt(jax.lax.stop_gradient(kernel**2).sum(axis=(0, 1, 2)))
    noise = materialise(_ROUNDING * lengths[:, None] * sizes.max(axis=(0, 1)))
    return max_pool(sums, MaxPool(pool), noise)


@jax.custom_vjp
def _zero_where(sums: Array, blank: Array) -> Array:
    """Only where gradients are taken, since it matters only to which way ReLU sends them."""
    return sums


_zero_where.defvjp(lambda sums, blank: (jnp.where(blank, 0, sums), None), lambda _, g: (g, None))


def _without_stride(maps: Array, stride: int) -> Array:
    """Each `stride`² block becomes channels of one place. Done to a kernel too, it moves by 1."""
    side, last = len(maps) // stride, maps.shape[-1]
    return maps.reshape(side, stride, side, -1, last).swapaxes(1, 2).reshape(side, side, -1, last)
