"""Random distortions, so that a network never meets the same image twice."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cnn_explorable.ink.framing import SIDE

_KNOTS = 4  # the smooth wobble is set on a grid of this many points a side
NOISE_SIZE = 2 * (3 + _KNOTS**2) + 1

# Standard deviations at strength 1
_SHIFT, _STRETCH, _WOBBLE = 0.7, 0.08, 0.9  # pixels; stretch, turn and slant; pixels
_BOLDNESS = 0.3  # of the logarithm of the factor that darkens or fades the edges of strokes


def _fields() -> np.ndarray:
    """(3 + knots², 784): each row is one way in which the pixels can move along an axis."""
    places = np.arange(SIDE)
    rows, columns = np.indices((SIDE, SIDE)).reshape(2, -1) - (SIDE - 1) / 2
    knots = np.linspace(0, SIDE - 1, _KNOTS)
    bumps = np.exp(-2 * ((places - knots[:, None]) / knots[1]) ** 2)
    affine = [np.full(SIDE**2, _SHIFT), _STRETCH * rows, _STRETCH * columns]
    return np.vstack([*affine, _WOBBLE * np.kron(bumps, bumps)]).astype(np.float32)


def augment(images: Array, noise: Array) -> Array:
    """Bend (batch, 28, 28) images of 0..1 by (batch, NOISE_SIZE) noise. Zeros change nothing."""
    batch = len(images)
    moves = noise[:, :-1].reshape(2 * batch, -1) @ _fields()
    places = moves.reshape(batch, 2, SIDE, SIDE) + np.indices((SIDE, SIDE), np.float32)
    bent = jax.vmap(
        lambda image, at: jax.scipy.ndimage.map_coordinates(image, [at[0], at[1]], order=1)
    )(images, places)
    boldness = jnp.exp(_BOLDNESS * noise[:, -1, None, None])
    return bent * boldness / (1 + bent * (boldness - 1))
