"""Which of a layer's maps to show. Fixed probes decide, so no drawing changes the choice."""

from typing import NamedTuple

import numpy as np

from cnn_explorable.explain.cells import INPUT, values_of
from cnn_explorable.ink.glyphs import forms
from cnn_explorable.networks.layers import Activation, BatchNorm
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.results import Reading

_TINY = 1e-12


class Probes(NamedTuple):
    """What a network makes of blank paper, of straight strokes and of a few characters."""

    blank: Reading
    vertical: Reading
    horizontal: Reading
    cross: Reading
    characters: list[Reading]


def probe_network(network: Network) -> Probes:
    side = network.input_shape[0]
    blank, stroke = np.zeros((2, side, side), np.float32)
    stroke[side // 7 : side - side // 7, side // 2 - 2 : side // 2 + 2] = [0.3, 1, 1, 0.3]
    images = (blank, stroke, stroke.T, np.maximum(stroke, stroke.T))
    paper, vertical, horizontal, cross = (network.read(image, frame=False) for image in images)
    characters = [network.read(forms(character)[0]) for character in "A78"]
    return Probes(paper, vertical, horizontal, cross, characters)


def activated(network: Network, layer: str) -> str:
    """The activation that follows `layer`, past any batch norm. Without one, `layer` itself."""
    names = [INPUT, *(stage.name for stage in network.stages)]
    for stage in network.stages[names.index(layer) :]:
        if isinstance(stage.layer, Activation):
            return stage.name
        if not isinstance(stage.layer, BatchNorm):
            break
    return layer


def crossing_pair(network: Network, probes: Probes, layer: str) -> tuple[int, int]:
    """A map that prefers vertical strokes and one that prefers horizontal, best if they meet."""
    readings = [probes.vertical, probes.horizontal, probes.cross]
    *strokes, cross = _response(network, probes, readings, layer).clip(0)
    vertical, horizontal = np.linalg.norm(strokes, axis=(1, 2))
    leaning = (vertical - horizontal) / (vertical + horizontal + _TINY)
    merit = leaning * np.sqrt(np.maximum(vertical, horizontal))
    if not merit.min() < 0 < merit.max():
        order = np.argsort(merit)
        return int(order[-1]), int(order[0])
    margin = len(cross) // 3
    middle = cross[margin : len(cross) - margin, margin : len(cross) - margin]
    middle = middle.reshape(-1, len(merit)) / (cross.max(axis=(0, 1)) + _TINY)
    meeting = np.array([np.minimum(one[:, None], middle).max(axis=0) for one in middle.T])
    pairs = np.outer(merit.clip(0), (-merit).clip(0)) * (meeting + 0.1)
    return divmod(int(pairs.argmax()), len(merit))


def distinct_maps(network: Network, probes: Probes, layer: str, count: int = 5) -> tuple[int, ...]:
    """The crossing pair, and then each time the clear map that is least like those chosen.

    Likeness is judged before the activation, where a map and its negative count as alike.
    """
    after = activated(network, layer)
    raw, maps = (
        np.concatenate(_response(network, probes, probes.characters, name), axis=0)
        for name in (layer, after)
    )
    directions = np.concatenate(raw) / (np.linalg.norm(raw, axis=(0, 1)) + _TINY)
    # Not `@`, whose threads go on spinning for longer than all of this takes.
    likeness = np.abs(np.einsum("ca,cb->ab", directions, directions))
    paper = np.abs(values_of(network, probes.blank, after)).max(axis=(0, 1))
    peak = np.abs(maps).max(axis=(0, 1))
    # Strong on ink, and pale on paper.
    clarity = np.linalg.norm(maps, axis=(0, 1)) * peak / (peak + 4 * paper + _TINY)
    chosen = list(dict.fromkeys(crossing_pair(network, probes, after)))
    while len(chosen) < min(count, len(clarity)):
        merit = clarity * (1 - likeness[chosen].max(axis=0))
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return tuple(chosen[:count])


def _response(network: Network, probes: Probes, readings: list[Reading], layer: str) -> np.ndarray:
    """(readings, rows, columns, maps): what the ink adds to the maps of blank paper."""
    maps = np.stack([values_of(network, reading, layer) for reading in readings]).astype(float)
    return maps - values_of(network, probes.blank, layer)
