"""What softmax makes of any raw scores."""

import numpy as np

from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading


def powers_of(scores: np.ndarray) -> np.ndarray:
    """exp of each score. Taking the top score off first changes no share, and cannot overflow."""
    return np.exp(scores - scores.max())


def reading_of_scores(network: Network, image: np.ndarray, scores: np.ndarray) -> Reading:
    """The last two layers, had the network given `scores`."""
    powers = powers_of(scores)
    layers = {network.stages[-2].name: scores, "softmax": powers / powers.sum()}
    return Reading(image, layers, network.classes, network.reads_photographs)
