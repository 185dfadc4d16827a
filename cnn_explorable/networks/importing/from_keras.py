"""Reads a Keras model's configuration, which its files, TensorFlow.js and a live model all have."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.networks import layers
from cnn_explorable.networks.importing.description import (
    BRANCHES,
    MAX_STEPS,
    UNKNOWN,
    Affine,
    Description,
    Ending,
    Step,
    ZeroPad,
    arithmetic,
    batch_norm,
    check_length,
    convolution,
    dense,
    global_pooling,
    naming,
    permute,
    pooling,
    reshape,
)

Config = dict[str, Any]


class Place(NamedTuple):
    """A layer within a model: its `name`, and the `key` that a .keras file has it under."""

    name: str
    key: str


# Gives the arrays with these names, of the layer at these places, one within the other.
WeightsOf = Callable[[list[Place], list[str]], list[np.ndarray]]

_ACTIVATIONS: dict[str, Any] = {
    **{"linear": Affine(), "softmax": Ending("softmax"), "log_softmax": Ending("log_softmax")},
    **{"relu": layers.ReLU(), "relu6": layers.ReLU6(), "leaky_relu": layers.LeakyReLU(0.2)},
    **{"sigmoid": layers.Sigmoid(), "tanh": layers.Tanh(), "gelu": layers.GELU()},
    **{"elu": layers.ELU(), "selu": layers.SELU(), "silu": layers.SiLU(), "swish": layers.SiLU()},
}
# As in `images / 255`: Keras 3's names, and Keras 2's
_OPERATORS = {
    **{"TrueDivide": "div", "Multiply": "mul", "Subtract": "sub", "Add": "add"},
    **{"math.truediv": "div", "math.multiply": "mul", "math.subtract": "sub"},
}
_ONLY_IN_TRAINING = re.compile(
    r"Random(?!Crop)\w+|Gaussian(Noise|Dropout)|AlphaDropout|ActivityRegularization|Identity"
)


def describe_keras(model: Config, weights_of: WeightsOf) -> Description:
    shape, steps = None, list[Step]()
    for places, layer in _layers(model, []):
        config = layer["config"]
        built = (layer.get("build_config") or {}).get("input_shape")
        shape = shape or config.get("batch_input_shape") or config.get("batch_shape") or built
        with naming(name := f"{places[-1].name} ({layer['class_name']})"):
            if layer["class_name"] == "Resizing" and not any(step.weights for step in steps):
                shape = [None, config["height"], config["width"], shape[-1] if shape else 3]
            elif layer["class_name"] != "InputLayer":
                steps += _steps(name, layer, partial(weights_of, places))
        check_length(len(steps))
    shape = shape or model["config"].get("build_input_shape")
    if not shape or not all(shape[1:]):
        raise InputError("The model does not say how large its images are. Begin it with an Input.")
    return Description(tuple(shape[1:]), steps)


def _layers(model: Config, outer: list[Place]) -> Iterator[tuple[list[Place], Config]]:
    """In the order in which they are called, and those of a model within the model."""
    config = model["config"]
    if model["class_name"] not in ("Sequential", "Functional", "Model"):
        raise InputError(
            f"The layers of a {model['class_name']} are in its Python class, and not in a file. "
            "Build the model, and give it to cx.Network(model, classes)."
        )
    listed = config if isinstance(config, list) else config["layers"]
    check_length(len(listed))
    counts, places = Counter[str](), {}
    for layer in listed:
        key = _snake_case(layer["class_name"])
        places[id(layer)] = Place(
            layer["config"]["name"], f"{key}_{counts[key]}".removesuffix("_0")
        )
        counts[key] += 1
    for layer in listed if model["class_name"] == "Sequential" else _called(config):
        if layer["class_name"] in ("Sequential", "Functional", "Model"):
            yield from _layers(layer, [*outer, places[id(layer)]])
        else:
            yield [*outer, places[id(layer)]], layer


def _snake_case(name: str) -> str:
    return re.sub("([a-z])([A-Z])", r"\1_\2", re.sub("(.)([A-Z][a-z]+)", r"\1_\2", name)).lower()


def _called(config: Config) -> list[Config]:
    """A functional model's layers, found by going back from its output. One may come twice."""
    by_name = {layer["config"]["name"]: layer for layer in config["layers"]}
    chain, sources = list[Config](), list(_sources(config["output_layers"], by_name))
    while sources and len(chain) <= MAX_STEPS:
        if len(sources) > 1:
            joint = chain[-1] if chain else by_name[sources[-1][0]]
            with naming(f"{joint['config']['name']} ({joint['class_name']})"):
                raise InputError(BRANCHES)
        name, call = sources[0]
        chain.append(by_name[name])
        calls = by_name[name]["inbound_nodes"]
        sources = list(_sources(calls[: call + 1][-1:], by_name))
    check_length(len(chain))
    return chain[::-1]


def _sources(value: Any, names: Config) -> Iterator[tuple[str, int]]:
    """Each [layer, call, output] within it. Keras 2 and 3 wrap these differently."""
    if (
        isinstance(value, list)
        and len(value) > 2
        and isinstance(value[0], str)
        and value[0] in names
    ):
        yield value[0], value[1]
        value = value[3:]
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _sources(each, names)


def _steps(name: str, layer: Config, weights: Callable[[list[str]], list[Any]]) -> list[Step]:
    kind, config = layer["class_name"], layer["config"]
    first = config.get("data_format") == "channels_first"
    step = partial(Step, name, channels_first=first)
    match kind:
        case "Conv2D" | "Dense":
            kernel, bias, *_ = (
                *weights(["kernel", "bias"][: 1 + config.get("use_bias", True)]),
                None,
            )
            after = step(_activation(config.get("activation") or "linear"))
            if kind == "Dense":
                return [step(*dense(kernel, bias)), after]
            window = config["strides"], config["padding"], config.get("dilation_rate", 1)
            return [step(*convolution(kernel, bias, *window, config.get("groups", 1))), after]
        case "MaxPooling2D" | "AveragePooling2D":
            pool = layers.MaxPool if kind == "MaxPooling2D" else layers.AvgPool
            return [step(pooling(pool, config["pool_size"], config["strides"], config["padding"]))]
        case "GlobalMaxPooling2D" | "GlobalAveragePooling2D":
            whole = layers.GlobalMaxPool() if "Max" in kind else layers.GlobalAvgPool()
            return global_pooling(
                name, whole, (1 + first, 2 + first), config.get("keepdims", False)
            )
        case "BatchNormalization":
            names = ["gamma"] * config.get("scale", True) + ["beta"] * config.get("center", True)
            *learned, mean, variance = weights([*names, "moving_mean", "moving_variance"])
            scale, bias = map(dict(zip(names, learned, strict=True)).get, ("gamma", "beta"))
            norm = batch_norm(mean, variance, scale, bias, config.get("epsilon", 1e-3))
            return [step(*norm, channels_first=np.ravel(config.get("axis", -1))[0] in (1, -3))]
        case "Normalization" if not config.get("invert"):
            mean, variance = config.get("mean"), config.get("variance")
            mean, variance = weights(["mean", "variance"]) if mean is None else (mean, variance)
            deviation = np.maximum(np.sqrt(_numbers(variance)), 1e-7)
            return [step(Affine(1 / deviation, -_numbers(mean) / deviation))]
        case "Rescaling":
            return [step(Affine(_numbers(config["scale"]), _numbers(config.get("offset", 0))))]
        case _ if operator := _OPERATORS.get(str(config.get("function", kind))):
            return [step(arithmetic(operator, _second_operand(layer), constant_first=False))]
        case "Dropout" | "SpatialDropout2D":
            dropout = layers.Dropout if kind == "Dropout" else layers.ChannelDropout
            return [step(dropout(config["rate"]))]
        case "Flatten":  # Keras puts the channels last before it flattens
            return [step(permute((0, 2, 3, 1)))] * first + [step(reshape([-1]))]
        case "Reshape":
            return [step(reshape(config.get("target_shape") or config["newshape"][1:]))]
        case "Permute":
            return [step(permute([0, *config["dims"]]))]
        case "ZeroPadding2D":
            return [step(ZeroPad(np.roll([*config["padding"], (0, 0)], first, axis=0).tolist()))]
    return [] if _ONLY_IN_TRAINING.fullmatch(kind) else [step(_activation(layer))]


def _activation(given: str | Config) -> Any:
    """From a name, or from a layer, a function or an operation that stands for one."""
    if isinstance(given, str):
        if (name := _snake_case(given).removesuffix("_v2")) not in _ACTIVATIONS:
            raise InputError(f"there is no activation {given[:40]} here")
        return _ACTIVATIONS[name]
    kind, config = given["class_name"], given["config"]
    if kind in ("function", "Activation"):
        return _activation(config if kind == "function" else config["activation"])
    slope = config.get("negative_slope", config.get("alpha"))
    match kind.lower():
        case "leakyrelu" | "relu" if not (config.get("threshold") or config.get("max_value")):
            return layers.LeakyReLU(float(f"{slope:.6g}")) if slope else layers.ReLU()
        case "relu" if config["max_value"] == 6 and not (slope or config["threshold"]):
            return layers.ReLU6()
        case "gelu":
            return layers.GELU(bool(config.get("approximate")))
        case "softmax" | "sigmoid" | "tanh" | "elu" | "selu" | "silu" if slope in (None, 1):
            return _ACTIVATIONS[kind.lower()]
    raise InputError(UNKNOWN)


def _second_operand(layer: Config) -> float:
    match layer.get("inbound_nodes"):
        case [{"args": [_, int(number) | float(number)]}] | [
            [_, _, _, {"y": int(number) | float(number)}]
        ]:
            return number
    raise InputError(UNKNOWN)


def _numbers(value: Any) -> np.ndarray:
    """Keras 3 wraps an array that is in a configuration."""
    return np.array(value["config"]["value"] if isinstance(value, dict) else value, float)
