"""The numbers that a convolution's gradients are made of, and one step of gradient descent."""

import numpy as np

from cnn_explorable.explain.cells import INPUT, KERNEL, Cell, readers, window
from cnn_explorable.networks.gradients import Gradients
from cnn_explorable.networks.layers import Conv
from cnn_explorable.networks.network import Network


def gradient_of(gradients: Gradients, layer: str) -> np.ndarray:
    """For anything that a Cell can address."""
    if layer == INPUT:
        return np.atleast_3d(gradients.image)
    if layer.endswith(KERNEL):
        return gradients.weights[layer.removesuffix(KERNEL)]["kernel"]
    return gradients.layers[layer]


def gradients_of_readers(layer: Conv, gradient: np.ndarray, cell: Cell) -> np.ndarray:
    """(size, size, filters): the `gradient` of each cell that read this one, and else 0.

    The first to read it did so with the filter's last weight, so these meet the flipped filter.
    """
    patch = np.zeros((layer.size, layer.size, layer.filters))
    ahead = [readers(layer, place, len(gradient)) for place in cell.index[:2]]
    rows, columns = (
        [window(layer, each, each)[1] - place for each in own]
        for place, own in zip(cell.index[:2], ahead, strict=True)
    )
    patch[np.ix_(rows, columns)] = gradient[np.ix_(*ahead)]
    return patch


def inputs_of_weight(layer: Conv, inputs: np.ndarray, weight: Cell) -> np.ndarray:
    """What one weight was multiplied by, for each cell of its filter's map."""
    row, column, channel, _ = weight.index
    side = layer.output_shape(inputs.shape)[0]
    padded = np.pad(inputs[..., channel], layer.margins)
    return padded[row :: layer.stride, column :: layer.stride][:side, :side]


def descended(network: Network, gradients: Gradients, rate: float) -> Network:
    """A copy in which each weight has moved against its gradient, by `rate` times that."""
    weights = {layer: dict(arrays) for layer, arrays in network.weights.items()}
    for layer, own in gradients.weights.items():
        for name, gradient in own.items():
            weights[layer][name] = np.asarray(weights[layer][name]) - np.float32(rate) * gradient
    return network.with_weights(weights)
