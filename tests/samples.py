"""Drawings and small networks that many tests use."""

import numpy as np

import cnn_explorable as cx
from cnn_explorable.ink.input_shape import image_shape
from cnn_explorable.widgets.core.card import Card

DIGITS = "0123456789"
SEVEN = [[(0.2, 0.2), (0.8, 0.2), (0.4, 0.85)]]
CAPITAL_A = [[(0.2, 0.85), (0.5, 0.15), (0.8, 0.85)], [(0.3, 0.6), (0.7, 0.6)]]

TINY = [cx.Conv(4, 5), cx.ReLU(), cx.MaxPool(4), cx.Flatten(), cx.Dense(10)]
UNUSUAL = {
    "every kind": [
        *(cx.Conv(3, 4, stride=2, padding=2), cx.BatchNorm(), cx.Tanh(), cx.AvgPool(2)),
        *(cx.Conv(5, 2), cx.MaxPool(3), cx.Sigmoid(), cx.Dropout(0.2), cx.Flatten()),
        *(cx.BatchNorm(), cx.Dense(7), cx.ReLU(), cx.Dense(10)),
    ],
    "imported kinds": [
        *(cx.Rescale(2, -1), cx.Conv(6, 4, 2, "same", bias=False), cx.LeakyReLU(0.2)),
        *(cx.MaxPool(3, 2, (0, 1)), cx.ChannelDropout(0.2), cx.Conv(16, 4, padding="same")),
        *(cx.GELU(), cx.MaxPool(2), cx.AvgPool(3, 1, 1), cx.SiLU(), cx.GlobalAvgPool()),
        *(cx.Flatten(), cx.Dense(6), cx.ELU(), cx.Dense(10, bias=False)),
    ],
    "no convolution": [cx.Flatten(), cx.Dense(10)],
    "no dense": [cx.MaxPool(7), cx.Conv(10, 4), cx.Flatten()],
    "wide window": [
        cx.Conv(1, 11, padding=12),
        cx.Conv(50, 1, stride=9),
        cx.Flatten(),
        cx.Dense(10),
    ],
}


SHAPED = {
    "colour": (
        (18, 18, 3),
        [
            *(cx.Rescale((4, 3, 2), (-2, -1, 0)), cx.Conv(4, 3), cx.ReLU6(), cx.MaxPool(2)),
            *(cx.Conv(3, 3), cx.SELU(), cx.AvgPool(2, 1, 1, count_padding=True)),
            *(cx.GELU(approximate=True), cx.GlobalMaxPool(), cx.Flatten(), cx.Dense(10)),
        ],
    ),
    "large": (
        (64, 64, 1),
        [cx.Conv(2, 5, 3), cx.ReLU(), cx.MaxPool(4), cx.Flatten(), cx.Dense(10)],
    ),
    "tiny, in colour": ((4, 4, 3), [cx.Flatten(), cx.Dense(10)]),
}


def scrambled(layers, classes=DIGITS, shape=None):
    """A network with no weight left at a tidy 0 or 1, where a mistake could hide."""
    rng = np.random.default_rng(0)
    weights = {
        layer: {
            name: array if name == "kernel" else rng.uniform(0.1, 1, array.shape)
            for name, array in arrays.items()
        }
        for layer, arrays in cx.Network(layers, classes, input_shape=shape).weights.items()
    }
    return cx.Network(layers, classes, input_shape=shape, weights=weights)


def random_layers(seed):
    """A stack of any kinds of layer but dropout, which no two routes draw alike."""
    rng, layers, side = np.random.default_rng(seed), [], 28

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    for _ in range(one_of(1, 1, 2, 3)):
        size, stride, padding = min(one_of(1, 2, 3, 4, 5), side), one_of(1, 1, 2), one_of(0, 0, 1)
        side = (side + 2 * padding - size) // stride + 1
        pool = min(one_of(1, 2, 2, 3, 5), side)
        side //= pool
        after = [one_of(cx.ReLU(), cx.ReLU(), cx.Tanh(), cx.Sigmoid())]
        if pool > 1:
            after.append(one_of(cx.MaxPool, cx.MaxPool, cx.AvgPool)(pool))
        if one_of(True, True, False):
            after.insert(rng.integers(len(after) + 1), cx.BatchNorm())
        layers += [cx.Conv(one_of(3, 8, 17, 24), size, stride, padding), *after]
    hidden = one_of([], [cx.BatchNorm()], [cx.Dense(20), cx.BatchNorm(), cx.ReLU()])
    return [*layers, cx.Flatten(), *hidden, cx.Dense(10)]


def any_network(name):
    if name in SHAPED:
        return scrambled(SHAPED[name][1], shape=SHAPED[name][0])
    return scrambled(UNUSUAL[name]) if name in UNUSUAL else cx.pretrained(name)


EVERY_NETWORK = ["digits", "letters", "letters-deep", *UNUSUAL, *SHAPED]


def same_weights(first, second):
    return first.weights.keys() == second.weights.keys() and all(
        np.array_equal(array, second.weights[layer][name])
        for layer, arrays in first.weights.items()
        for name, array in arrays.items()
    )


WIDGETS = [
    name
    for name in cx.__all__
    if isinstance(kind := getattr(cx, name), type) and issubclass(kind, Card)
]


def noise_for(network):
    return np.random.default_rng(0).random(image_shape(network.input_shape), np.float32)
