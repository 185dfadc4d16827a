"""A model's scores, with maps held as (height, width, channels, batch); see convolution.py."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from cnn_explorable.networks.cpu_fast.batch_norm import batch_norm
from cnn_explorable.networks.cpu_fast.convolution import convolve_and_pool
from cnn_explorable.networks.cpu_fast.dropout import dropout
from cnn_explorable.networks.cpu_fast.pooling import LARGEST_POOL, average_pool, max_pool
from cnn_explorable.networks.cpu_fast.xla import add_bias, dense_product, materialise, swapped
from cnn_explorable.networks.layers import (
    Activation,
    BatchNorm,
    Conv,
    Dense,
    Flatten,
    MaxPool,
    Pool,
)
from cnn_explorable.networks.layers.scaling import Dropout, Rescale
from cnn_explorable.networks.layers.windows import AvgPool
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import Stage

LANES = 16  # of the widest vector instructions. A batch that nearly fills them is filled up


def scores(
    stages: tuple[Stage, ...], model: Model, images: Array, counted: Array | None, axis: str | None
) -> Array:
    """`axis` is that over which the batch is shared out between devices, if it is."""
    count, ahead = len(images), list(stages[:-1])
    batch = count + spare if (spare := -count % LANES) <= count / 4 else count
    counted = jnp.pad(jnp.ones(count) if counted is None else counted, (0, batch - count))
    images = jnp.pad(images.reshape(count, -1), [(0, batch - count), (0, 0)])
    values = swapped(images).reshape(*ahead[0].input_shape, batch)
    while ahead:
        stage = ahead.pop(0)
        module = getattr(model, stage.name)
        match layer := stage.layer:
            case Conv():
                pool = _take_pooling(ahead, lambda pool: pool.tiles)
                block = pool.size if pool else 1
                sums = convolve_and_pool(
                    values, module.kernel[...], layer.stride, layer.margins, block
                )
                values = _with_bias(sums, module)
            case Dense():
                values = _with_bias(dense_product(module.kernel[...], values), module)
            case BatchNorm():
                values = batch_norm(module, materialise(values), counted, axis)
            case Activation() if layer.keeps_order and (pool := _take_pooling(ahead)):
                values = module(max_pool(values, pool))
            case MaxPool() if layer.size <= LARGEST_POOL:
                values = max_pool(values, layer)
            case AvgPool():
                values = average_pool(values, layer)
            case Dropout():
                values = dropout(module, values, jax.lax.axis_index(axis) if axis else 0)
            case Flatten():
                values = materialise(values).reshape(-1, batch)
            case MaxPool() | Rescale():
                values = jnp.moveaxis(module(jnp.moveaxis(values, -1, 0)), 0, -1)
            case _:
                values = module(values)
    return values.T[:count]


def _with_bias(sums: Array, module: Any) -> Array:
    return add_bias(sums, module.bias[...]) if module.use_bias else sums


def _take_pooling(ahead: list[Stage], fits: Callable[[Pool], bool] = bool) -> Pool | None:
    """Remove a max pooling that comes next, or after activations, and give it.

    Most activations keep the order of values, so pooling can go first and leave them less to do.
    """
    for place, stage in enumerate(ahead):
        layer = stage.layer
        if isinstance(layer, MaxPool) and layer.size <= LARGEST_POOL and fits(layer):
            del ahead[place]
            return layer
        if not (isinstance(layer, Activation) and layer.keeps_order):
            break
    return None
