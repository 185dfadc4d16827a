"""Images placed in a plane by a layer's values: the first two principal components."""

import math

import numpy as np

from cnn_explorable.data.examples import Examples
from cnn_explorable.explain.cells import INPUT, shapes_of, values_of
from cnn_explorable.networks.network import Network

MOST_IMAGES = 1000
_MOST_STRETCH = 2  # of one axis against the other
_MOST_VALUES = 25_000  # of a wider layer, a fixed random choice of so many is used


class Projection:
    """`points` is (images, 2), stretched so that nearly all lie from −1 to 1.

    `kept` is the part of the variance that they show. The plane is turned or mirrored
    to lie as close as it can to the `previous` points.
    """

    def __init__(
        self, network: Network, examples: Examples, layer: str, previous: np.ndarray | None = None
    ) -> None:
        from scipy.linalg import orthogonal_procrustes  # here, because SciPy is slow to import

        self.network, self.examples, self.layer = network, examples, layer
        self.answers = network.predict(examples.images).argmax(axis=1)
        width = math.prod(shapes_of(network)[layer])
        self._columns: np.ndarray | slice = slice(None)
        if width > _MOST_VALUES:
            self._columns = np.sort(np.random.default_rng(0).choice(width, _MOST_VALUES, False))
        at_once = max(MOST_IMAGES * _MOST_VALUES // width, 1)
        parts = (examples.images[n : n + at_once] for n in range(0, len(examples), at_once))
        values = np.concatenate([self._values(part) for part in parts])
        self._mean = values.mean(axis=0)
        values -= self._mean
        self._axes, self.kept = _principal_axes(values)
        points = values @ self._axes
        if previous is not None:
            turn = orthogonal_procrustes(points, previous)[0].astype(np.float32)
            self._axes, points = self._axes @ turn, points @ turn
        low, high = np.quantile(points, [0.002, 0.998], axis=0)
        self._middle, reach = (low + high) / 2, (high - low) / 2
        self._reach = np.maximum(reach, reach.max() / _MOST_STRETCH or 1)
        self.points = (points - self._middle) / self._reach

    @property
    def wrong(self) -> np.ndarray:
        """Which images are misread. None are, if they are of other classes than the network's."""
        comparable = self.examples.classes == self.network.classes
        return (self.answers != self.examples.labels) & comparable

    def place(self, image: np.ndarray) -> np.ndarray:
        """Where any image would lie."""
        values = values_of(self.network, self.network.read(image, frame=False), self.layer)
        point = (values.ravel()[self._columns] - self._mean) @ self._axes
        return (point - self._middle) / self._reach

    def _values(self, images: np.ndarray) -> np.ndarray:
        own = images / np.float32(255)
        values = own if self.layer == INPUT else self.network.activations(own, self.layer)
        return values.reshape(len(images), -1)[:, self._columns]


def _principal_axes(centred: np.ndarray) -> tuple[np.ndarray, float]:
    """(values, 2), and the part of the variance that lies along them."""
    from scipy.sparse.linalg import svds

    total = float(np.einsum("ij,ij", centred, centred, dtype=float))
    axes = np.zeros((centred.shape[1], 2), np.float32)
    if total < 1e-20:  # every image gives the same
        return axes, 0
    if min(centred.shape) <= 50:
        _, spreads, found = np.linalg.svd(centred, full_matrices=False)
    else:
        _, spreads, found = svds(centred, 2, tol=1e-2, rng=0, return_singular_vectors="vh")
    largest = np.argsort(-spreads)[:2]
    found = found[largest]
    signs = np.sign(found[range(len(found)), np.abs(found).argmax(axis=1)])  # else they are chance
    axes[:, : len(found)] = found.T * signs
    return axes, float((spreads[largest] ** 2).sum() / total)
