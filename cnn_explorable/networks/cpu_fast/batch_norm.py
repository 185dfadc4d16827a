"""`nnx.BatchNorm` for (..., channels, batch) values, with its sums as matrix products."""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from cnn_explorable.networks.cpu_fast.xla import over_places


def batch_norm(norm: Any, values: Array, counted: Array, axis: str | None) -> Array:
    """In training mode it measures the `counted` images, and updates the running statistics.

    They may be shared out between devices, along `axis`.
    """
    scale, bias = norm.scale[...], norm.bias[...]
    if norm.use_running_average:
        gain = scale * jax.lax.rsqrt(norm.var[...] + norm.epsilon)
        return (values - norm.mean[...][:, None]) * gain[:, None] + bias[:, None]
    shares = counted / (_total(counted.sum(), axis) * math.prod(values.shape[:-2]))
    normalised, mean, variance = _normalise(axis, values, scale, bias, shares, norm.epsilon)
    for running, measured in ((norm.mean, mean), (norm.var, variance)):
        running[...] = norm.momentum * running[...] + (1 - norm.momentum) * measured
    return normalised


def _total(sums: Any, axis: str | None) -> Any:
    return jax.lax.psum(sums, axis) if axis else sums


def _forward(
    axis: str | None, values: Array, scale: Array, bias: Array, shares: Array, epsilon: float
) -> tuple:
    mean = _total(over_places(values) @ shares, axis)
    centred = values - mean[:, None]  # E[x²] − E[x]² would lose a small variance to rounding
    variance = _total(over_places(centred**2) @ shares, axis)
    inverse = jax.lax.rsqrt(variance + epsilon)
    normalised = centred * (scale * inverse)[:, None] + bias[:, None]
    return (normalised, mean, variance), (values, mean, inverse, scale, shares)


def _backward(axis: str | None, kept: tuple, gradients: tuple) -> tuple:
    """The statistics go only into the running averages, which are not learned."""
    (values, mean, inverse, scale, shares), gradient = kept, gradients[0]
    centred = values - mean[:, None]
    of_bias = over_places(gradient).sum(axis=-1)
    of_scale = over_places(gradient * centred).sum(axis=-1) * inverse
    of_mean, of_spread = _total(jnp.stack([of_bias, of_scale * inverse]), axis)
    through_statistics = shares * (of_mean[:, None] + centred * of_spread[:, None])
    of_values = (scale * inverse)[:, None] * (gradient - through_statistics)
    return of_values, of_scale, of_bias, None, None


_normalise = jax.custom_vjp(lambda *arguments: _forward(*arguments)[0], nondiff_argnums=(0,))
_normalise.defvjp(_forward, _backward)
