"""Every layer as plain loops over NumPy arrays, in float64: the answers that tests compare with."""

import math

import numpy as np

import cnn_explorable as cx

LARGEST = cx.MaxPool | cx.GlobalMaxPool


def margins(layer, side):
    """As TensorFlow has "same": ceil(side / stride) places, with any odd row at the end."""
    if layer.padding != "same":
        return np.broadcast_to(layer.padding, 2).tolist()
    stride, total = layer.stride or layer.size, 0
    while (side + total - layer.size) // stride + 1 < math.ceil(side / stride):
        total += 1
    return [total // 2, total - total // 2]


def convolve(maps, kernel, bias, stride, padding):
    maps = np.pad(maps, [np.broadcast_to(padding, 2)] * 2 + [(0, 0)])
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


def blocks(layer, maps):
    """Each cell of the result, the block of `maps` under it, and what its average divides by."""
    if isinstance(layer, cx.GlobalMaxPool | cx.GlobalAvgPool):
        layer = cx.MaxPool(len(maps))
    (before, after), size = margins(layer, len(maps)), layer.size
    starts = range(-before, len(maps) + after - size + 1, layer.stride or size)
    for row, column, channel in np.ndindex(len(starts), len(starts), maps.shape[-1]):
        top, left = starts[row], starts[column]
        block = np.s_[max(top, 0) : top + size, max(left, 0) : left + size, channel]
        count = size**2 if getattr(layer, "count_padding", False) else maps[block].size
        yield (row, column, channel), block, count


def pooled(layer, maps):
    cells = list(blocks(layer, maps))
    result = np.zeros(np.add(cells[-1][0], 1))
    for index, block, count in cells:
        result[index] = (
            maps[block].max() if isinstance(layer, LARGEST) else maps[block].sum() / count
        )
    return result


def apply(layer, values, weights):
    match layer:
        case cx.Conv():
            bias, padding = (
                weights.get("bias", np.zeros(layer.filters)),
                margins(layer, len(values)),
            )
            return convolve(values, weights["kernel"], bias, layer.stride, padding)
        case cx.MaxPool() | cx.AvgPool() | cx.GlobalMaxPool() | cx.GlobalAvgPool():
            return pooled(layer, values)
        case cx.Rescale():
            return values * layer.scale + layer.offset
        case cx.LeakyReLU():
            return np.where(values > 0, values, layer.slope * values)
        case cx.ReLU6():
            return values.clip(0, 6)
        case cx.ELU():
            return np.where(values > 0, values, np.exp(values) - 1)
        case cx.SELU():
            return 1.05070098 * np.where(values > 0, values, 1.67326324 * (np.exp(values) - 1))
        case cx.SiLU():
            return values / (1 + np.exp(-values))
        case cx.GELU(approximate=True):
            return values * (1 + np.tanh((2 / np.pi) ** 0.5 * (values + 0.044715 * values**3))) / 2
        case cx.GELU():
            return values * (1 + np.vectorize(math.erf)(values / 2**0.5)) / 2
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
            return np.array(sums) + weights.get("bias", 0)
        case cx.Dropout():
            return values


def forward(network, image):
    """Every layer's output, and the probabilities last."""
    outputs = [np.atleast_3d(image).astype(float)]
    for layer, stage in zip(network.layers, network.stages, strict=False):
        weights = {k: np.asarray(a, float) for k, a in network.weights.get(stage.name, {}).items()}
        outputs.append(apply(layer, outputs[-1], weights))
    powers = [math.exp(score) for score in outputs[-1]]
    return [*outputs[1:], np.array(powers) / sum(powers)]


def apply_backwards(layer, values, weights, ahead):
    """From the gradient `ahead` of a layer: that for the `values` it read, and its weights'."""
    behind = np.zeros(values.shape)
    match layer:
        case cx.Conv(size=size, stride=stride):
            padding, after = margins(layer, len(values))
            padded = np.pad(values, [(padding, after), (padding, after), (0, 0)])
            behind, kernel = np.zeros(padded.shape), np.zeros(weights["kernel"].shape)
            for row, column in np.ndindex(ahead.shape[:2]):
                top, left = row * stride, column * stride
                window = np.s_[top : top + size, left : left + size]
                behind[window] += weights["kernel"] @ ahead[row, column]
                kernel += padded[window][..., None] * ahead[row, column]
            inner = slice(padding, padding + len(values))
            return behind[inner, inner], {"kernel": kernel, "bias": ahead.sum(axis=(0, 1))}
        case cx.MaxPool() | cx.AvgPool() | cx.GlobalMaxPool() | cx.GlobalAvgPool():
            for index, block, count in blocks(layer, values):
                if isinstance(layer, LARGEST):
                    winner = np.unravel_index(values[block].argmax(), values[block].shape)
                    behind[block][winner] += ahead[index]
                else:
                    behind[block] += ahead[index] / count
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
    above, below = (apply(layer, values + nudge, weights) for nudge in (1e-7, -1e-7))
    return ahead * (above - below) / 2e-7, {}


def backward(network, image, label):
    """The loss's gradients for "input" and each layer but softmax, and those for the weights."""
    *inputs, _, probabilities = [np.atleast_3d(image).astype(float), *forward(network, image)]
    gradient = probabilities - np.eye(len(probabilities))[network.classes.index(label)]
    for_layers, for_weights = {}, {}
    for layer, stage, values in list(zip(network.layers, network.stages, inputs, strict=False))[
        ::-1
    ]:
        for_layers[stage.name] = gradient
        weights = {k: np.asarray(a, float) for k, a in network.weights.get(stage.name, {}).items()}
        gradient, own = apply_backwards(layer, values, weights, gradient)
        for_weights |= (
            {stage.name: {name: own[name] for name in own if name in weights}} if own else {}
        )
    return for_layers | {"input": gradient}, for_weights
