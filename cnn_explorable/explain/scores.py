"""What softmax makes of any raw scores."""

import numpy as np

from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.glyphs import CHARACTERS, handwrite
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading

_TRIALS = 160


def powers_of(scores: np.ndarray) -> np.ndarray:
    """exp of each score. Taking the top score off first changes no share, and cannot overflow."""
    return np.exp(scores - scores.max())


def reading_of_scores(network: Network, image: np.ndarray, scores: np.ndarray) -> Reading:
    """The last two layers, had the network given `scores`."""
    powers = powers_of(scores)
    layers = {network.stages[-2].name: scores, "softmax": powers / powers.sum()}
    return Reading(image, layers, network.classes)


def closest_call(network: Network) -> Drawing | None:
    """Of some built-in drawings, the one that the network is least sure of."""
    names = [name for name in network.classes if name in CHARACTERS]
    rng = np.random.default_rng(0)  # distorted, since the networks know the neat forms well
    cases = [case for name in names for case in (name, name.swapcase())]
    drawings = [handwrite(case, rng) for case in np.resize(cases, _TRIALS if cases else 0)]
    return min(drawings, key=lambda drawing: network.read(drawing).confidence, default=None)


def whole_percents(shares: np.ndarray) -> np.ndarray:
    """Whole numbers that sum to 100: the largest remainders are rounded up, and the rest down."""
    counts, remainders = np.divmod(100 * shares, 1)
    counts[np.argsort(-remainders, kind="stable")[: round(100 - counts.sum())]] += 1
    return counts.astype(int)
