"""Every layer as plain loops over NumPy arrays, in float64: the answers that tests compare with."""

import math

import numpy as np

import cnn_explorable as cx


def convolve(maps, kernel, bias, stride, padding):
    maps = np.pad(maps, [(padding, padding), (padding, padding), (0, 0)])
    size = len(kernel)
    places = range(0, len(maps) - size + 1, stride)
    result = np.zeros((len(places), len(places), len(bias)))
    for row, top in enumerate(places):
        for column, left in enumerate(places):
            patch = maps[top : top + size, left : left + size]
            for channel in range(len(bias)):
                result[row, column, channel] = (patch * kernel[..., channel]).sum() + bias[channel]
    return result


def pool(maps, size, summarise):
    side = len(maps) // size
    result = np.zeros((side, side, maps.shape[-1]))
    for row, column, channel in np.ndindex(result.shape):
        top, left = row * size, column * size
        result[row, column, channel] = summarise(
            maps[top : top + size, left : left + size, channel]
        )
    return result


def apply(layer, values, weights):
    match layer:
        case cx.Conv():
            return convolve(values, weights["kernel"], weights["bias"], layer.stride, layer.padding)
        case cx.MaxPool():
            return pool(values, layer.size, np.max)
        case cx.AvgPool():
            return pool(values, layer.size, np.mean)
        case cx.ReLU():
            return np.where(values > 0, values, 0)
        case cx.Sigmoid():
            return 1 / (1 + np.exp(-values))
        case cx.Tanh():
            return np.tanh(values)
        case cx.Flatten():
            return np.array([values[index] for index in np.ndindex(values.shape)])
        case cx.BatchNorm():
            unusual = (values - weights["mean"]) / np.sqrt(weights["var"] + layer.epsilon)
            return unusual * weights["scale"] + weights["bias"]
        case cx.Dense():
            sums = [(values * column).sum() for column in weights["kernel"].T]
            return np.array(sums) + weights["bias"]
        case cx.Dropout():
            return values


def forward(network, image):
    """Every layer's output, and the probabilities last."""
    outputs = [np.asarray(image, float)[..., None]]
    for stage in network.stages[:-1]:
        weights = {k: np.asarray(a, float) for k, a in network.weights.get(stage.name, {}).items()}
        outputs.append(apply(stage.layer, outputs[-1], weights))
    powers = [math.exp(score) for score in outputs[-1]]
    return [*outputs[1:], np.array(powers) / sum(powers)]
