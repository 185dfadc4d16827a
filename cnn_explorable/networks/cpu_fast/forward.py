"""A model's scores, with maps held as (height, width, channels, batch); see convolution.py."""

from typing import Any

import jax.numpy as jnp
from jax import Array

from cnn_explorable.networks.cpu_fast.batch_norm import batch_norm
from cnn_explorable.networks.cpu_fast.convolution import LARGEST_POOL, convolve_and_pool, max_pool
from cnn_explorable.networks.cpu_fast.xla import dense_product, materialise, transposed
from cnn_explorable.networks.layers import (
    Activation,
    BatchNorm,
    Conv,
    Dense,
    Flatten,
    MaxPool,
    Pool,
)
from cnn_explorable.networks.layers.scaling import ChannelDropout, Rescale
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import Stage


def scores(stages: tuple[Stage, ...], model: Model, images: Array, counted: Array | None) -> Array:
    batch, ahead = len(images), list(stages[:-1])
    values = transposed(images.reshape(batch, -1)).reshape(*ahead[0].input_shape, batch)
    while ahead:
        stage = ahead.pop(0)
        module = getattr(model, stage.name)
        match stage.layer:
            case Conv(stride=stride, margins=margins):
                pool = _take_pooling(ahead)
                sums = convolve_and_pool(values, module.kernel[...], stride, margins, pool)
                values = _with_bias(materialise(sums), module)
            case Dense():
                values = _with_bias(dense_product(module.kernel[...], values), module)
            case BatchNorm():
                values = batch_norm(module, materialise(values), counted)
                if (pool := _take_pooling(ahead)) > 1:
                    values = max_pool(values, pool)
            case Flatten():
                values = materialise(values).reshape(-1, batch)
            case Pool() | Rescale() | ChannelDropout():
                values = jnp.moveaxis(module(jnp.moveaxis(values, -1, 0)), 0, -1)
            case _:
                values = module(values)
    return values.T


def _with_bias(sums: Array, module: Any) -> Array:
    return sums + module.bias[...][:, None] if module.use_bias else sums


def _take_pooling(ahead: list[Stage]) -> int:
    """Remove a max pooling that comes next, or after activations, and give its size; else 1.

    Most activations keep the order of values, so pooling can go first and leave them less to do.
    """
    for place, stage in enumerate(ahead):
        layer = stage.layer
        if isinstance(layer, MaxPool) and layer.tiles and layer.size <= LARGEST_POOL:
            del ahead[place]
            return layer.size
        if not (isinstance(layer, Activation) and layer.keeps_order):
            break
    return 1
