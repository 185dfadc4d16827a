"""Convolution and max pooling as matrix products, which XLA runs far faster on a CPU.

The results and gradients are those of `nnx.Conv` and `nnx.max_pool`. Maps here are
(height, width, channels, batch): with the batch last, every step moves whole runs of numbers.
"""

from functools import partial, reduce

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cnn_explorable.networks.cpu_fast.xla import materialise

# The Fourier route leaves rounding noise under this share of an image's largest response.
ROUNDING = 1e-6
LARGEST_POOL = 4  # the work on patches grows with the square of the block


def convolve_and_pool(
    maps: Array, kernel: Array, stride: int, margins: tuple[int, int], pool: int
) -> Array:
    """Slide a (size, size, channels, filters) kernel; keep the largest of each `pool`² block."""
    maps = materialise(jnp.pad(maps, [margins] * 2 + [(0, 0)] * 2))
    size, _, channels, _ = kernel.shape
    if stride == 1 and size > 1 and channels > 1:
        return _by_fourier(maps, kernel, pool)
    return _by_patches(maps, kernel, stride, pool)


def max_pool(maps: Array, size: int) -> Array:
    blocks = len(maps) // size
    whole = maps[: blocks * size, : blocks * size]
    return _largest(whole.reshape(blocks, size, blocks, size, *maps.shape[2:]), jnp.zeros(()))


def _by_patches(maps: Array, kernel: Array, stride: int, pool: int) -> Array:
    """Gather the patch under each pooling block, and multiply by the kernel in each position."""
    side, _, channels, batch = maps.shape
    size, filters = len(kernel), kernel.shape[-1]
    blocks = ((side - size) // stride + 1) // pool
    room = stride * (pool - 1)
    span, starts = np.arange(size + room), np.arange(blocks) * stride * pool
    within = ((span[:, None] * side + span)[..., None] * channels + np.arange(channels)).ravel()
    corners = (starts[:, None] * side + starts).ravel() * channels
    patches = maps.reshape(-1, batch).at[within[:, None] + corners].get(mode="promise_in_bounds")

    shifts = [(shift, room - shift) for shift in range(0, room + 1, stride)]
    kernels = jnp.stack(
        [jnp.pad(kernel, [down, across, (0, 0), (0, 0)]) for down in shifts for across in shifts]
    )
    rows = kernels.transpose(0, 4, 1, 2, 3).reshape(-1, len(within))
    sums = (rows @ patches.reshape(len(within), -1)).reshape(1, pool**2, 1, 1, -1)
    winners = _largest(sums, jnp.zeros(()))
    return materialise(materialise(winners).reshape(filters, blocks, blocks, batch)).transpose(
        1, 2, 0, 3
    )


def _by_fourier(maps: Array, kernel: Array, pool: int) -> Array:
    """A convolution is a plain product, frequency by frequency; there is no gradient to scatter."""
    blocks = (len(maps) - len(kernel) + 1) // pool
    side = blocks * pool + len(kernel) - 1  # rows that fill no block are never needed
    of_maps, of_kernel, back = _fourier_matrices(side, len(kernel))
    spectra = _transform(of_kernel, kernel.swapaxes(2, 3)) @ _transform(of_maps, maps[:side, :side])
    sums = _transform(back, spectra)

    # Blank paper gives exact zeros and exact ties, which noise must not be left to decide.
    sizes = jnp.abs(jax.lax.stop_gradient(sums)).reshape(len(sums), -1)
    by_column = materialise(sizes.max(axis=0))  # XLA is ten times slower over three axes at once
    noise = ROUNDING * by_column.reshape(-1, sums.shape[-1]).max(axis=0)
    winners = _largest(sums.reshape(blocks, pool, blocks, pool, *sums.shape[2:]), noise)
    return winners - jax.lax.stop_gradient(jnp.where(jnp.abs(winners) < noise, winners, 0))


def _fourier_matrices(side: int, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A, B and C such that C @ (A @ row * B @ weights) slides `size` weights along a row.

    This is the real DFT, with each complex product taken as three real ones (Gauss's trick).
    """
    rows = []
    for frequency in range(side // 2 + 1):
        angles = 2 * np.pi * frequency * np.arange(side) / side
        cos, sin = np.cos(angles), np.sin(angles)
        if 2 * frequency % side == 0:  # the constant and the fastest wave have no sine part
            rows.append((cos, cos, cos / 2))
        else:
            rows += [(cos, cos, cos - sin), (sin, sin, cos + sin), (cos + sin, cos - sin, sin)]
    a, b, c = np.array(rows, np.float32).swapaxes(0, 1)
    return a, b[:, :size], c[:, : side - size + 1].T * np.float32(2 / side)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _transform(matrix: np.ndarray, maps: Array) -> Array:
    """Apply `matrix` down the columns and along the rows, with no transposed copy either way."""
    after, before = matrix.shape
    along_rows = jnp.broadcast_to(matrix, (min(after, before), after, before))
    if after > before:
        result = matrix @ (along_rows @ maps.reshape(before, before, -1)).reshape(before, -1)
    else:
        result = along_rows @ (matrix @ maps.reshape(before, -1)).reshape(after, before, -1)
    return result.reshape(after, after, *maps.shape[2:])


_transform.defvjp(
    lambda matrix, maps: (_transform(matrix, maps), None),
    lambda matrix, _, gradient: (_transform(matrix.T, gradient),),
)


def _largest(blocks: Array, noise: Array) -> Array:
    """The largest over axes 1 and 3. The first within `noise` of it gets the whole gradient."""
    down, across = blocks.shape[1], blocks.shape[3]
    if down * across == 1:
        return blocks[:, 0, :, 0]

    def forward(blocks: Array, noise: Array) -> tuple[Array, Array]:
        rivals = [blocks[:, row, :, column] for row, column in np.ndindex(down, across)]
        largest = reduce(jnp.maximum, rivals)
        winner = jnp.zeros(largest.shape, np.min_scalar_type(len(rivals)))
        for place, rival in reversed(list(enumerate(rivals))):
            winner = jnp.where(rival >= largest - noise, place, winner)
        return largest, winner

    def backward(winner: Array, gradient: Array) -> tuple[Array, None]:
        places = jnp.arange(down * across, dtype=winner.dtype)
        places = places.reshape(down, 1, across, *[1] * (winner.ndim - 2))
        winner, gradient = materialise((winner, gradient))
        return materialise(
            jnp.where(winner[:, None, :, None] == places, gradient[:, None, :, None], 0)
        ), None

    largest = jax.custom_vjp(lambda blocks, noise: forward(blocks, noise)[0])
    largest.defvjp(forward, backward)
    return largest(blocks, noise)
