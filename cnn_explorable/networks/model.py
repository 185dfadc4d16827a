"""The Flax model of a list of stages."""

from collections.abc import Mapping

import jax.numpy as jnp
from flax import nnx
from jax import Array

from cnn_explorable.networks.cpu_fast.convolution import LARGEST_POOL, convolve_and_pool
from cnn_explorable.networks.cpu_fast.xla import materialise, on_cpu, swapped, weigh
from cnn_explorable.networks.layers import (
    Activation,
    Arrays,
    BatchNorm,
    Conv,
    Dense,
    Flatten,
    MaxPool,
    Pool,
)
from cnn_explorable.networks.stages import Stage


class Model(nnx.Module):
    """Has one attribute for each layer: `model.conv1` is an `nnx.Conv`.

    It is cheap to build inside a jitted function, so weights travel as plain dictionaries and
    networks of the same shape share compiled code. With a `key` it is in training mode.
    """

    def __init__(
        self, stages: tuple[Stage, ...], weights: Mapping[str, Arrays], key: Array | None = None
    ) -> None:
        self.stages = stages
        rngs = nnx.Rngs(0 if key is None else key)
        for stage in stages:
            setattr(self, stage.name, stage.layer.module(weights.get(stage.name, {}), rngs))
        if key is None:
            self.eval()

    def __call__(self, images: Array, counted: Array | None = None) -> Array:
        """The (batch, classes) scores before softmax, for (batch, 28, 28) images of 0..1.

        In training, batch norm measures only the `counted` images.
        """
        return self._batch_last(images, counted) if on_cpu() else self.trace(images, counted)[-2]

    def trace(self, images: Array, counted: Array | None = None) -> list[Array]:
        """Every stage's output, one layer after another."""
        outputs = [images[..., None]]
        for stage in self.stages:
            options = {}
            if isinstance(stage.layer, BatchNorm) and counted is not None:
                options["mask"] = counted.reshape(-1, *[1] * len(stage.shape))
            outputs.append(getattr(self, stage.name)(outputs[-1], **options))
        return outputs[1:]

    def _batch_last(self, images: Array, counted: Array | None) -> Array:
        """The same scores by the route that is fastest on a CPU; see convolution.py."""
        batch, ahead = len(images), list(self.stages[:-1])
        values = swapped(images.reshape(batch, -1)).reshape(*ahead[0].input_shape, batch)
        while ahead:
            stage = ahead.pop(0)
            module = getattr(self, stage.name)
            match stage.layer:
                case Conv(stride=stride, padding=padding):
                    pool = _take_pooling(ahead)
                    sums = convolve_and_pool(values, module.kernel[...], stride, padding, pool)
                    values = materialise(sums) + module.bias[...][:, None]
                case Dense():
                    values = weigh(module.kernel[...], values) + module.bias[...][:, None]
                case BatchNorm():
                    norm = nnx.clone(module)
                    norm.axis = -2
                    values = norm(materialise(values), mask=counted)
                    module.mean[...], module.var[...] = norm.mean[...], norm.var[...]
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
