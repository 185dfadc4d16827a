"""One filter, slid over one image."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cnn_explorable.networks.layers import Conv
from cnn_explorable.networks.layers.scaling import Rescale
from cnn_explorable.networks.network import Network
from cnn_explorable.networks.stages import first_convolution

PRESETS: dict[str, list[list[float]]] = {
    "top": [[-1, -1, -1], [1, 1, 1], [0, 0, 0]],
    "left": [[-1, 1, 0]] * 3,
    "bottom": [[0, 0, 0], [1, 1, 1], [-1, -1, -1]],
    "right": [[0, 1, -1]] * 3,
    "diagonal": [[-1, -1, 2], [-1, 2, -1], [2, -1, -1]],
    "outline": [[0, -1, 0], [-1, 4, -1], [0, -1, 0]],
    "blur": [[1 / 9] * 3] * 3,
    "copy": [[0, 0, 0], [0, 1, 0], [0, 0, 0]],
}
_OVER_PAPER = 1 / 8  # there is little to see, so the window hurries


@dataclass(frozen=True, eq=False)
class Slide:
    """`weights` is (size, size). Places are the (row, column) of the map."""

    image: np.ndarray
    weights: np.ndarray
    bias: float = 0
    stride: int = 1
    padding: int = 0

    @cached_property
    def patches(self) -> np.ndarray:
        """(side, side, size, size): what the window covers at each place."""
        windows = sliding_window_view(np.pad(self.image, self.padding), self.weights.shape)
        return windows[:: self.stride, :: self.stride]

    @cached_property
    def map(self) -> np.ndarray:
        return np.einsum("rcij,ij->rc", self.patches, self.weights) + self.bias

    @property
    def side(self) -> int:
        return len(self.patches)

    def place_over(self, row: float, column: float) -> tuple[int, int]:
        """The place whose window is centred nearest to a point of the padded image."""
        places = (np.array([row, column]) - len(self.weights) / 2) / self.stride
        row, column = places.round().clip(0, self.side - 1)
        return int(row), int(column)

    def advance(self, place: tuple[int, int], time: float) -> tuple[tuple[int, int], float]:
        """Where the window is after `time`, and the time left over. A place with ink takes 1."""
        costs = np.where(self.patches.any(axis=(2, 3)), 1, _OVER_PAPER).ravel()
        index = place[0] * self.side + place[1]
        while index < len(costs) - 1 and costs[index] <= time:
            time, index = time - float(costs[index]), index + 1
        return divmod(index, self.side), time


def learned_filters(network: Network, channel: int = 0) -> list[Slide]:
    """The first convolution's filters for one channel, each over an empty image, if it comes first.

    A rescaling before it goes into their weights and bias, so that they suit pixels of 0..1.
    """
    if (stage := first_convolution(network.stages)) is None:
        return []
    weights, layer = network.weights[stage.name], stage.layer
    assert isinstance(layer, Conv)
    kernel = np.asarray(weights["kernel"])[:, :, channel]
    bias = np.asarray(weights.get("bias", np.zeros(layer.filters)))
    for before in network.stages[: network.stages.index(stage)][::-1]:
        assert isinstance(before.layer, Rescale)
        scale, offset = before.layer.of_channel(channel)
        kernel, bias = scale * kernel, bias + offset * kernel.sum(axis=(0, 1))
    side, (padding, _) = stage.input_shape[0], layer.margins
    paper, padding = np.zeros((side, side)), max(padding, math.ceil((layer.size - side) / 2))
    return [
        Slide(paper, kernel[..., each], float(bias[each]), layer.stride, padding)
        for each in range(layer.filters)
    ]
