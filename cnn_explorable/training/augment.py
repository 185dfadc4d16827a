"""Random distortions, so that a network never meets the same image twice."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from cnn_explorable.ink.input_shape import SIDE

_KNOTS = 4  # the smooth wobble is set on a grid of this many points a side
NOISE_SIZE = 2 * (3 + _KNOTS**2) + 1

# Standard deviations at strength 1
_SHIFT, _STRETCH, _WOBBLE = 0.7, 0.08, 0.9  # 28ths; stretch, turn and slant; 28ths
_BOLDNESS = 0.3  # of the logarithm of the factor that darkens or fades the edges of strokes


def _fields(side: int) -> np.ndarray:
    """(3 + knots², side²): each row is one way in which the pixels can move along an axis."""
    places, zoom = np.arange(side), side / SIDE
    rows, columns = np.indices((side, side)).reshape(2, -1) - (side - 1) / 2
    knots = np.linspace(0, side - 1, _KNOTS)
    bumps = np.exp(-2 * ((places - knots[:, None]) / knots[1]) ** 2)
    affine = [np.full(side**2, zoom * _SHIFT), _STRETCH * rows, _STRETCH * columns]
    return np.vstack([*affine, zoom * _WOBBLE * np.kron(bumps, bumps)]).astype(np.float32)


def augment(images: Array, noise: Array, photographs: bool = False) -> Array:
    """Bend a batch of images of 0..1 by (batch, NOISE_SIZE) noise. Zeros change nothing."""
    batch, side = images.shape[:2]
    moves = noise[:, :-1].reshape(2 * batch, -1) @ _fields(side)
    places = moves.reshape(batch, 2, side, side) + np.indices((side, side), np.float32)

    def bend(plane: Array, at: Array) -> Array:
        beyond = "nearest" if photographs else "constant"  # the edge goes on, or there is paper
        return jax.scipy.ndimage.map_coordinates(plane, [at[0], at[1]], order=1, mode=beyond)

    bend_image = bend if images.ndim == 3 else jax.vmap(bend, (2, None), 2)  # all colours alike
    bent = jax.vmap(bend_image)(images, places)
    boldness = jnp.exp(_BOLDNESS * noise[:, -1]).reshape(batch, *[1] * (images.ndim - 1))
    return bent * boldness / (1 + bent * (boldness - 1))
