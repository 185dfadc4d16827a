"""A clearly written character that lies between two classes."""

import numpy as np

from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.networks.network import Network

_STEPS = np.linspace(0, 1, 41)


def _u_to_v(share: float) -> Drawing:
    """The round bottom comes to a point."""
    angles = np.linspace(np.pi, 0, 41)
    across, roundness = np.cos(angles), np.sin(angles) ** 0.6
    depth = (1 - share) * roundness + share * (1 - np.abs(across))
    return Drawing([np.stack([0.4 * across, depth], axis=1)])


def _one_to_seven(share: float) -> Drawing:
    """The flag grows longer and rises."""
    return Drawing([[(-0.1 - 0.5 * share, 0.12 * (1 - share)), (0, 0), (-0.2, 1)]])


def close_call(network: Network) -> tuple[Drawing, tuple[str, str]] | None:
    """The drawing, and the two classes that the network finds most nearly equal on it."""
    for pair, shape in ((("U", "V"), _u_to_v), (("1", "7"), _one_to_seven)):
        if set(pair) <= set(network.classes):
            places = [network.classes.index(name) for name in pair]
            drawings = [shape(share) for share in _STEPS]
            lesser = [network.read(each).probabilities[places].min() for each in drawings]
            return drawings[int(np.argmax(lesser))], pair
    return None
