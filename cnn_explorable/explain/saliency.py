"""Which ink speaks for a class: by the gradient, and by covering each part up.

Both measure log odds, ln(p / (1 − p)). The probability p itself hardly moves once the network
is sure, and a raw score can rise while its rivals rise more.
"""

import jax
import jax.numpy as jnp
import numpy as np

from cnn_explorable.ink.framing import SIDE
from cnn_explorable.networks.backend import Backend, compiled
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.network import Network

_BATCH = 64


def log_odds(scores: np.ndarray, target: int) -> np.ndarray:
    """Of class `target`, from (..., classes) raw scores. A lone class has no rival, and gets 0."""
    rivals = np.delete(scores, target, -1) if scores.shape[-1] > 1 else scores
    return scores[..., target] - np.logaddexp.reduce(rivals, axis=-1)


def gradient(network: Network, image: np.ndarray, target: int) -> np.ndarray:
    """(28, 28): how fast the log odds of `target` rise with the ink at each pixel."""
    if len(network.classes) == 1:
        return np.zeros_like(image)
    return np.asarray(_gradient(network.backend, network.weights, image, target))


def cover_at(row: int, column: int, size: int) -> tuple[slice, slice]:
    """The rows and columns under a square of odd `size`, centred on a pixel."""
    reach = size // 2
    down, across = (slice(max(at - reach, 0), min(at + reach + 1, SIDE)) for at in (row, column))
    return down, across


def covered_scores(network: Network, image: np.ndarray, size: int) -> np.ndarray:
    """(28, 28, classes): how each raw score changes with paper laid around each pixel."""
    places = [(y, x) for y, x in np.ndindex(SIDE, SIDE) if image[cover_at(y, x, size)].any()]
    images = np.tile(image, (len(places) + 1, 1, 1))  # the bare image comes last
    for covered, (row, column) in zip(images, places, strict=False):
        covered[cover_at(row, column, size)] = 0
    scores = network.in_batches(_scores, images, _BATCH)
    changes = np.zeros((SIDE, SIDE, len(network.classes)), np.float32)
    for place, own in zip(places, scores, strict=False):
        changes[place] = own - scores[-1]
    return changes


@compiled
def _scores(backend: Backend, weights: dict, images: jax.Array) -> jax.Array:
    return backend.scores(Model(backend.stages, weights), images)


@compiled
def _gradient(backend: Backend, weights: dict, image: jax.Array, target: int) -> jax.Array:
    def odds(image: jax.Array) -> jax.Array:
        scores = Model(backend.stages, weights)(image[None])[0]
        return scores[target] - jax.nn.logsumexp(scores, where=jnp.arange(len(scores)) != target)

    return jax.grad(odds)(image)
