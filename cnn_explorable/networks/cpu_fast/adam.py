"""Optax's Adam, with one division for each weight in place of three."""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from cnn_explorable.networks.cpu_fast.xla import materialise

_MEAN, _SQUARE, _EPSILON = 0.9, 0.999, 1e-8


def scale_by_adam() -> optax.GradientTransformation:
    plain = optax.scale_by_adam(_MEAN, _SQUARE, _EPSILON)

    def update(gradients: Any, state: Any, _: Any = None) -> tuple[Any, Any]:
        _, state = plain.update(gradients, state)  # the unused directions are never computed
        root = jnp.sqrt(1 - _SQUARE**state.count)
        gain, floor = materialise((root / (1 - _MEAN**state.count), _EPSILON * root))
        directions = jax.tree.map(lambda m, v: gain * m / (jnp.sqrt(v) + floor), state.mu, state.nu)
        return directions, state

    return optax.GradientTransformation(plain.init, update)
