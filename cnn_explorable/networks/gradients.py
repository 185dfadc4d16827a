"""Backpropagation for one image: how fast the loss changes with each value and each weight."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

from cnn_explorable.networks.backend import Backend, compiled_for_one_image
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.stages import STATISTICS, Weights


@dataclass(frozen=True, eq=False, repr=False)
class Gradients:
    """The cross-entropy `loss`, and its gradient for the `image`, the `layers` and the `weights`.

    Each array has the shape of what it is the gradient for.
    """

    loss: float
    image: np.ndarray
    layers: dict[str, np.ndarray]
    weights: Weights

    def __repr__(self) -> str:
        return f"<Gradients: loss {self.loss:.3g}>"


def gradients_of(backend: Backend, weights: dict, image: np.ndarray, label: int) -> Gradients:
    scores, (for_weights, for_image, for_layers) = jax.device_get(
        _backward(backend, weights, image, label)
    )
    others = np.delete(scores.astype(float) - scores[label], label)
    loss = float(np.logaddexp(0, np.logaddexp.reduce(others)))  # exact also where it is tiny
    for_softmax = np.zeros_like(scores)
    for_softmax[label] = -np.exp(min(loss, 88))  # −1 ÷ the probability, as far as float32 goes
    names = [stage.name for stage in backend.stages]
    learned = {
        name: {part: g for part, g in for_weights[name].items() if part not in STATISTICS}
        for name in names
        if name in for_weights
    }
    layers = dict(zip(names, [*for_layers, for_softmax], strict=True))
    return Gradients(loss, for_image, layers, learned)


@compiled_for_one_image
def _backward(backend: Backend, weights: dict, image: jax.Array, label: int) -> tuple:
    def scores_for(weights: dict, image: jax.Array, nudges: list[jax.Array]) -> jax.Array:
        values = jnp.atleast_3d(image)[None]
        for layer, nudge in zip(Model(backend.stages, weights).layers, nudges, strict=True):
            values = layer(values) + nudge
        return values[0]

    # JAX differentiates only for arguments, so each layer gets a 0 added that is one.
    nudges = [jnp.zeros(stage.shape) for stage in backend.stages[:-1]]
    scores, backward = jax.vjp(scores_for, weights, image, nudges)
    # Probability − target. The label's is minus the others' sum, which cannot round to 0.
    others = jax.nn.softmax(scores).at[label].set(0)
    return scores, backward(others.at[label].set(-others.sum()))
