"""Which ink speaks for a class: by the gradient, and by covering each part up.

Both measure log odds, ln(p / (1 − p)). The probability p itself hardly moves once the network
is sure, and a raw score can rise while its rivals rise more.
"""

import jax
import jax.numpy as jnp
import numpy as np

from cnn_explorable.networks.backend import Backend, compiled_for_one_image, scores_of
from cnn_explorable.networks.model import Model
from cnn_explorable.networks.network import Network

_BATCH, _AT_ONCE = 64, 1023


def log_odds(scores: np.ndarray, target: int) -> np.ndarray:
    """Of class `target`, from (..., classes) raw scores. A lone class has no rival, and gets 0."""
    rivals = np.delete(scores, target, -1) if scores.shape[-1] > 1 else scores
    return scores[..., target] - np.logaddexp.reduce(rivals, axis=-1)


def gradient(network: Network, image: np.ndarray, target: int) -> np.ndarray:
    """Shaped as the image: how fast the log odds of `target` rise with the ink at each pixel."""
    if len(network.classes) == 1:
        return np.zeros_like(image)
    return np.asarray(_gradient(network.backend, network.weights, image, target))


def cover_at(row: int, column: int, size: int, side: int) -> tuple[slice, slice]:
    """The rows and columns under a square of odd `size`, centred on a pixel."""
    reach = size // 2
    down, across = (slice(max(at - reach, 0), min(at + reach + 1, side)) for at in (row, column))
    return down, across


def covered_scores(network: Network, image: np.ndarray, size: int) -> np.ndarray:
    """(side, side, classes): how each raw score changes with a cover around each pixel.

    The cover is paper or, on a photograph, its mean colour.
    """
    side, cover = len(image), image.mean(axis=(0, 1)) if network.reads_photographs else 0
    windows = {(y, x): cover_at(y, x, size, side) for y, x in np.ndindex(side, side)}
    places = [place for place, window in windows.items() if (image[window] != cover).any()]
    changes = np.zeros((side, side, len(network.classes)), np.float32)
    for start in range(0, len(places), _AT_ONCE):
        some = places[start : start + _AT_ONCE]
        images = image[None].repeat(len(some) + 1, axis=0)  # the bare image comes last
        for covered, place in zip(images, some, strict=False):
            covered[windows[place]] = cover
        scores = network.in_batches(scores_of, images, _BATCH)
        changes[tuple(np.transpose(some))] = scores[:-1] - scores[-1]
    return changes


@compiled_for_one_image
def _gradient(backend: Backend, weights: dict, image: jax.Array, target: int) -> jax.Array:
    def odds(image: jax.Array) -> jax.Array:
        scores = Model(backend.stages, weights)(image[None])[0]
        return scores[target] - jax.nn.logsumexp(scores, where=jnp.arange(len(scores)) != target)

    return jax.grad(odds)(image)
