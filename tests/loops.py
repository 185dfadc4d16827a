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


def apply_backwards(layer, values, weights, ahead):
    """From the gradient `ahead` of a layer: that for the `values` it read, and its weights'."""
    behind = np.zeros(values.shape)
    match layer:
        case cx.Conv(size=size, stride=stride, padding=padding):
            padded = np.pad(values, [(padding, padding), (padding, padding), (0, 0)])
            behind, kernel = np.zeros(padded.shape), np.zeros(weights["kernel"].shape)
            for row, column in np.ndindex(ahead.shape[:2]):
                top, left = row * stride, column * stride
                window = np.s_[top : top + size, left : left + size]
                behind[window] += weights["kernel"] @ ahead[row, column]
                kernel += padded[window][..., None] * ahead[row, column]
            inner = slice(padding, padding + len(values))
            return behind[inner, inner], {"kernel": kernel, "bias": ahead.sum(axis=(0, 1))}
        case cx.MaxPool(size=size) | cx.AvgPool(size=size):
            for (row, column, channel), gradient in np.ndenumerate(ahead):
                top, left = row * size, column * size
                block = np.s_[top : top + size, left : left + size, channel]
                if isinstance(layer, cx.MaxPool):
                    behind[block][divmod(values[block].argmax(), size)] = gradient
                else:
                    behind[block] = gradient / size**2
            return behind, {}
        case cx.ReLU():
            return np.where(values > 0, ahead, 0), {}
        case cx.Sigmoid():
            return ahead * np.exp(-values) / (1 + np.exp(-values)) ** 2, {}
        case cx.Tanh():
            return ahead / np.cosh(values) ** 2, {}
        case cx.BatchNorm():
            spread, places = np.sqrt(weights["var"] + layer.epsilon), tuple(range(ahead.ndim - 1))
            scale = (ahead * (values - weights["mean"]) / spread).sum(axis=places)
            return ahead * weights["scale"] / spread, {
                "scale": scale,
                "bias": ahead.sum(axis=places),
            }
        case cx.Dense():
            return weights["kernel"] @ ahead, {"kernel": np.outer(values, ahead), "bias": ahead}
        case cx.Flatten() | cx.Dropout():
            return ahead.reshape(values.shape), {}


def backward(network, image, label):
    """The loss's gradients for "input" and each layer but softmax, and those for the weights."""
    *inputs, _, probabilities = [np.asarray(image, float)[..., None], *forward(network, image)]
    gradient = probabilities - np.eye(len(probabilities))[network.classes.index(label)]
    for_layers, for_weights = {}, {}
    for stage, values in zip(network.stages[-2::-1], inputs[::-1], strict=True):
        for_layers[stage.name] = gradient
        weights = {k: np.asarray(a, float) for k, a in network.weights.get(stage.name, {}).items()}
        gradient, own = apply_backwards(stage.layer, values, weights, gradient)
        for_weights |= {stage.name: own} if own else {}
    return for_layers | {"input": gradient}, for_weights
