"""A model's scores, with maps held as (height, width, channels, batch); see convolution.py."""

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
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import Stage


def scores(stages: tuple[Stage, ...], model: Model, images: Array, counted: Array | None) -> Array:
    batch, ahead = len(images), list(stages[:-1])
    values = transposed(images.reshape(batch, -1)).reshape(*ahead[0].input_shape, batch)
    while ahead:
        stage = ahead.pop(0)
        module = getattr(model, stage.name)
        match stage.layer:
            case Conv(stride=stride, padding=padding):
                pool = _take_pooling(ahead)
                sums = convolve_and_pool(values, module.kernel[...], stride, padding, pool)
                values = materialise(sums) + module.bias[...][:, None]
            case Dense():
                values = dense_product(module.kernel[...], values) + module.bias[...][:, None]
            case BatchNorm():
                values = batch_norm(module, materialise(values), counted)
                if (pool := _take_pooling(ahead)) > 1:
                    values = max_pool(values, pool)
            case Flatten():
                values = materialise(values).reshape(-1, batch)
            case Pool():
                values = jnp.moveaxis(module(jnp.moveaxis(values, -1, 0)), 0, -1)
            case _:
                values = module(values)
    return values.T


def _take_pooling(ahead: list[Stage]) -> int:
    """Remove a max pooling that comes next, or after activations, and give its size; else 1.

    Activations keep the order of values, so pooling can go first and leave them less to do.
    """
    for place, stage in enumerate(ahead):
        if isinstance(stage.layer, MaxPool) and stage.layer.size <= LARGEST_POOL:
            del ahead[place]
            return stage.layer.size
        if not isinstance(stage.layer, Activation):
            break
    return 1
