"""`nnx.BatchNorm` for (..., channels, batch) values, with its sums as matrix products."""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array


def batch_norm(norm: Any, values: Array, counted: Array | None) -> Array:
    """In training mode it measures the `counted` images, and updates the running statistics."""
    scale, bias = norm.scale[...], norm.bias[...]
    if norm.use_running_average:
        gain = scale * jax.lax.rsqrt(norm.var[...] + norm.epsilon)
        return (values - norm.mean[...][:, None]) * gain[:, None] + bias[:, None]
    counted = jnp.ones(values.shape[-1]) if counted is None else counted
    shares = counted / (counted.sum() * math.prod(values.shape[:-2]))
    normalised, mean, variance = _normalise(values, scale, bias, shares, norm.epsilon)
    for running, measured in ((norm.mean, mean), (norm.var, variance)):
        running[...] = norm.momentum * running[...] + (1 - norm.momentum) * measured
    return normalised


def _over_places(values: Array) -> Array:
    """The (channels, batch) sums."""
    if values.ndim == 2:
        return values
    rows = values.reshape(-1, math.prod(values.shape[-2:]))
    return (jnp.ones(len(rows)) @ rows).reshape(values.shape[-2:])


def _forward(values: Array, scale: Array, bias: Array, shares: Array, epsilon: float) -> tuple:
    mean = _over_places(values) @ shares
    centred = values - mean[:, None]  # E[x²] − E[x]² would lose a small variance to rounding
    variance = _over_places(centred**2) @ shares
    inverse = jax.lax.rsqrt(variance + epsilon)
    normalised = centred * (scale * inverse)[:, None] + bias[:, None]
    return (normalised, mean, variance), (values, mean, inverse, scale, shares)


def _backward(kept: tuple, gradients: tuple) -> tuple:
    """The statistics go only into the running averages, which are not learned."""
    (values, mean, inverse, scale, shares), gradient = kept, gradients[0]
    centred = values - mean[:, None]
    of_bias = _over_places(gradient).sum(axis=-1)
    of_scale = _over_places(gradient * centred).sum(axis=-1) * inverse
    through_statistics = shares * (of_bias[:, None] + centred * (of_scale * inverse)[:, None])
    of_values = (scale * inverse)[:, None] * (gradient - through_statistics)
    return of_values, of_scale, of_bias, None, None


_normalise = jax.custom_vjp(lambda *arguments: _forward(*arguments)[0])
_normalise.defvjp(_forward, _backward)
