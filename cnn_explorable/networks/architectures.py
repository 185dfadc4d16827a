"""The book's networks, untrained and trained."""

import copy
import string
from functools import cache
from pathlib import Path

from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING
from cnn_explorable.networks.layers import BatchNorm, Conv, Dense, Flatten, MaxPool, ReLU
from cnn_explorable.networks.network import Network, load_network

PRETRAINED = Path(__file__).parent / "pretrained"


def letter_network(*, seed: int = 0) -> Network:
    """One convolution and three dense layers, for A to Z, with random weights."""
    layers = [
        *(Conv(32, 3), ReLU(), MaxPool(2)),
        *(Flatten(), BatchNorm()),
        *(Dense(512), ReLU(), Dense(128), ReLU(), Dense(26)),
    ]
    return Network(layers, string.ascii_uppercase, framing=LETTER_FRAMING, seed=seed)


def digit_network(second_kernel: int = 5, *, seed: int = 0) -> Network:
    """Two convolutions and two dense layers, for 0 to 9, with random weights."""
    layers = [
        *(Conv(20, 5), ReLU(), MaxPool(2)),
        *(Conv(40, second_kernel), ReLU(), MaxPool(2)),
        *(Flatten(), Dense(100), ReLU(), Dense(10)),
    ]
    return Network(layers, string.digits, framing=DIGIT_FRAMING, seed=seed)


def deep_letter_network(*, seed: int = 0) -> Network:
    """Three convolutions and two dense layers, for A to Z, with random weights."""
    layers = [
        *(Conv(24, 5), ReLU(), MaxPool(2)),
        *(Conv(40, 3), BatchNorm(), ReLU()),
        *(Conv(80, 3), ReLU(), MaxPool(2)),
        *(Flatten(), BatchNorm(), Dense(256), ReLU(), Dense(26)),
    ]
    return Network(layers, string.ascii_uppercase, framing=LETTER_FRAMING, seed=seed)


ARCHITECTURES = {
    "digits": digit_network,
    "letters": letter_network,
    "letters-deep": deep_letter_network,
}


def pretrained(name: str) -> Network:
    """A trained network from the package: "digits", "letters" or "letters-deep"."""
    if name not in ARCHITECTURES:
        raise InputError(f"No network is called {name!r}. Choose from {', '.join(ARCHITECTURES)}.")
    network = copy.copy(_shipped(name))  # the arrays are immutable, so copies can share them
    network.weights = {layer: dict(arrays) for layer, arrays in network.weights.items()}
    return network


@cache
def _shipped(name: str) -> Network:
    return load_network(PRETRAINED / f"{name}.safetensors")
