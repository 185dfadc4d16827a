"""Convolution by Winograd's method, on one tile of the maps at a time.

A tile of 6 × 6 gives 4 × 4 results of a 3 × 3 filter with 36 multiplications, in place of 144. It
is also small enough to stay in the cache through all of its steps.
"""

import math
from functools import cache, partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cnn_explorable.networks.cpu_fast.xla import along_both_sides, materialise

LARGEST_TILE = 8  # a larger one would lose too many digits
# Where the polynomials are evaluated. Those near 1 in size round least.
_POINTS = {6: (0, 5 / 8, -5 / 8, 3 / 2, -3 / 2), 8: (0, 1, -1, 1 / 2, -1 / 2, 2, -2)}


def results_of_a_tile(side: int, kernel: tuple[int, ...], batch: int) -> int:
    """The side of a tile's results that is quickest, for `side` results in all."""
    size, _, channels, filters = kernel

    def cost(results: int) -> float:
        values = (results + size - 1) ** 2 * (channels * filters + 48 * (channels + filters))
        return math.ceil(side / results) ** 2 * (values * batch + 1e6) + 16 * values

    return min(range(1, LARGEST_TILE - size + 2), key=cost)


@cache
def _matrices(results: int, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A, B and C such that C @ (A @ row * B @ weights) slides `size` weights along a row."""
    side = results + size - 1
    points = np.array(_POINTS[6 if side <= 6 else 8][: side - 1], float)

    def powers(count: int) -> np.ndarray:  # the last row is for the point at infinity
        return np.vstack([points[:, None] ** np.arange(count), np.eye(count)[-1]])

    a, b, c = np.linalg.inv(powers(side)).T, powers(size), powers(results).T
    return a.astype(np.float32), b.astype(np.float32), c.astype(np.float32)


@partial(jax.custom_vjp, nondiff_argnums=(2,))
def convolve_tiles(maps: Array, kernel: Array, results: int) -> Array:
    """The (height, width, channels, batch) maps must give whole tiles of `results`."""
    of_maps, of_kernel, back = _matrices(results, len(kernel))
    side, batch = len(maps) - len(kernel) + 1, maps.shape[-1]
    weights, rows = materialise((along_both_sides(of_kernel, kernel.swapaxes(2, 3)), _rows(maps)))

    def one_tile(number: Array, sums: Array) -> Array:
        corner = _corner(number, side, results)
        values = along_both_sides(of_maps, _cut(rows, corner, len(of_maps), batch))
        return _put(sums, corner, along_both_sides(back, weights @ values))

    sums = jnp.zeros((side, side * kernel.shape[-1] * batch))
    return lax.fori_loop(0, (side // results) ** 2, one_tile, sums).reshape(side, side, -1, batch)


def _forward(maps: Array, kernel: Array, results: int) -> tuple[Array, tuple[Array, Array]]:
    return convolve_tiles(maps, kernel, results), (maps, kernel)


def _backward(results: int, inputs: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    """A tile's values are worked out again, which is quicker than fetching them from memory."""
    maps, kernel = inputs
    of_maps, of_kernel, back = _matrices(results, len(kernel))
    side, batch = len(gradient), maps.shape[-1]
    weights, rows, ahead_rows = materialise(
        (along_both_sides(of_kernel, kernel), _rows(maps), _rows(gradient))
    )

    def one_tile(number: Array, totals: tuple[Array, Array]) -> tuple[Array, Array]:
        corner = _corner(number, side, results)
        values = along_both_sides(of_maps, _cut(rows, corner, len(of_maps), batch))
        ahead = along_both_sides(back.T, _cut(ahead_rows, corner, results, batch))
        behind = along_both_sides(of_maps.T, weights @ ahead)
        behind += _cut(totals[0], corner, len(of_maps), batch)  # tiles overlap
        return _put(totals[0], corner, behind), totals[1] + values @ ahead.mT

    zeros = jnp.zeros_like(rows), jnp.zeros_like(weights)
    for_maps, for_weights = lax.fori_loop(0, (side // results) ** 2, one_tile, zeros)
    return for_maps.reshape(maps.shape), along_both_sides(of_kernel.T, for_weights)


convolve_tiles.defvjp(_forward, _backward)


def _rows(maps: Array) -> Array:
    """XLA copies a part of a matrix several times faster than one of four axes."""
    return maps.reshape(len(maps), -1)


def _corner(number: Array, side: int, results: int) -> tuple[Array, Array]:
    tiles = side // results
    return lax.div(number, tiles) * results, lax.rem(number, tiles) * results


def _cut(rows: Array, corner: tuple[Array, Array], side: int, batch: int) -> Array:
    place = rows.shape[1] // len(rows)
    start = corner[0], corner[1] * place
    tile = lax.dynamic_slice(rows, start, (side, side * place), allow_negative_indices=False)
    return tile.reshape(side, side, -1, batch)


def _put(rows: Array, corner: tuple[Array, Array], tile: Array) -> Array:
    start = corner[0], corner[1] * (rows.shape[1] // len(rows))
    return lax.dynamic_update_slice(rows, _rows(tile), start, allow_negative_indices=False)
