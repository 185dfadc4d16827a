"""What training makes smaller."""

import jax
import jax.numpy as jnp
import optax
from jax import Array

from cnn_explorable.networks.stages import Stage, first_convolution


def costs(cost: str, scores: Array, labels: Array, smoothing: float = 0) -> Array:
    """How wrong each row of (batch, classes) scores is."""
    targets = optax.smooth_labels(jax.nn.one_hot(labels, scores.shape[-1]), smoothing)
    if cost == "quadratic":
        return optax.l2_loss(jax.nn.softmax(scores), targets).sum(axis=-1)
    return optax.softmax_cross_entropy(scores, targets)


def filter_penalty(stages: tuple[Stage, ...], weights: dict) -> Array | float:
    """Grows when a first filter answers blank paper, or answers solid ink below zero.

    Such filters read as well as others, but their maps do not show what they found.
    """
    if (first := first_convolution(stages)) is None:
        return 0
    kernel, on_paper = weights[first.name]["kernel"], weights[first.name].get("bias", 0)
    on_ink, size = kernel.sum(axis=(0, 1, 2)), (kernel**2).sum(axis=(0, 1, 2)) + 1e-6
    return jnp.sum(((5 * on_paper) ** 2 + jnp.minimum(on_ink, 0) ** 2) / size)
