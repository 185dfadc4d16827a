"""Reads an ONNX file. No runtime is used: its graph is only looked at."""

import json
import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from scipy import special

from cnn_explorable.errors import InputError
from cnn_explorable.networks import layers
from cnn_explorable.networks.importing.description import (
    UNKNOWN,
    Affine,
    Description,
    Ending,
    Rearrange,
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
from cnn_explorable.networks.importing.graphs import Node, steps_of
from cnn_explorable.networks.stages import MAX_LAYER_VALUES, MAX_WEIGHTS
from cnn_explorable.networks.storage import HEADER_KEY, file_beside

_A_SIZE = np.array([-1])  # stands for any size that the model measures as it runs
_PLAIN: dict[str, Any] = {
    "GlobalAveragePool": layers.GlobalAvgPool(),
    "GlobalMaxPool": layers.GlobalMaxPool(),
    "Softmax": Ending("softmax"),
    "LogSoftmax": Ending("log_softmax"),
    "Log": Ending("log"),
    "ArgMax": Ending("argmax"),
    "Flatten": reshape([-1]),
    "Neg": Affine(-1),
}
# What activations are made of, and what works weights out from others.
_FUNCTIONS: dict[str, Any] = {
    **{"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide, "Pow": np.power},
    **{"Max": np.maximum, "Min": np.minimum, "Greater": np.greater, "Less": np.less},
    **{"Neg": np.negative, "Sqrt": np.sqrt, "Reciprocal": np.reciprocal, "Exp": np.exp},
    **{"Erf": special.erf, "Erfc": special.erfc, "Tanh": np.tanh, "Sigmoid": special.expit},
    "Where": np.where,
    "Identity": lambda x: x,
    "Cast": lambda x, to, **_: x.astype(helper.tensor_dtype_to_np_dtype(to)),
    "CastLike": lambda x, like, **_: x,
    "Relu": lambda x: x.clip(0),
    "Clip": lambda x, min=None, max=None: x.clip(min, max),
    "PRelu": lambda x, slope: np.where(x > 0, x, x * slope.item()),
    "LeakyRelu": lambda x, alpha=0.01: np.where(x > 0, x, x * alpha),
    "Elu": lambda x, alpha=1: np.where(x > 0, x, alpha * np.expm1(x)),
    "Selu": lambda x, alpha=1.673263, gamma=1.050701: gamma * _FUNCTIONS["Elu"](x, alpha),
    "Swish": lambda x, alpha=1: x * special.expit(alpha * x),
    "Gelu": lambda x, approximate=b"none": layers.GELU(approximate == b"tanh").function(x),
}
# What works out a shape, or the margins of a padding
_FOR_SIZES: dict[str, Any] = {
    "Concat": lambda *parts: np.concatenate(parts),
    "ConstantOfShape": lambda count: np.zeros(min(count.item(), 10), int),
    "Slice": lambda x, start, end, _=0, step=(1,): x[start[0] : end[0] : step[0]],
}
_REARRANGING: dict[str, Any] = {
    "Reshape": lambda x, shape, **_: x.reshape(shape),
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, tuple(np.ravel(axes))),
    "Squeeze": lambda x, axes=None: x.squeeze(None if axes is None else tuple(np.ravel(axes))),
}


def read_onnx(content: bytes, path: Path) -> tuple[Description, dict[str, Any]]:
    """The model, and what `network.save` noted in it, if that wrote it."""
    model = onnx.load_model_from_string(content)
    graph = model.graph
    check_length(len(graph.node))
    constants = {tensor.name: _array(tensor, path) for tensor in graph.initializer}
    inputs = [each for each in graph.input if each.name not in constants]
    if len(inputs) > 1:
        raise InputError(f"{path.name} takes {len(inputs)} inputs, and a network takes one image.")
    shape = tuple(side.dim_value for side in inputs[0].type.tensor_type.shape.dim[1:])
    if not all(shape):
        raise InputError(
            f"{path.name} does not say how large its images are. Export it with a size."
        )
    nodes, varying, sizes = [], {inputs[0].name}, set[str]()
    for node in graph.node:
        reads, output = [name for name in node.input if name in varying], node.output[0]
        if node.op_type == "Shape" or (not reads and sizes & set(node.input)):
            sizes.add(output)
            parts = (np.ravel(constants[name]) for name in node.input)
            constants[output] = np.concatenate([*parts]) if node.op_type == "Concat" else _A_SIZE
        elif not reads:
            constants[output] = _constant(node, constants, path)
        else:
            varying.add(output)
            nodes.append(
                Node(f"{node.name or output} ({node.op_type})", reads, output, (1, 13), node)
            )
    read, run = partial(_read, constants=constants), partial(_run, constants=constants)
    if len(graph.output) > 1:
        raise InputError(f"{path.name} has {len(graph.output)} outputs. Export the scores alone.")
    result = graph.output[0].name
    noted = {entry.key: entry.value for entry in model.metadata_props}.get(HEADER_KEY, "{}")
    return Description(shape, steps_of(nodes, result, read, run), True), json.loads(noted)


def _array(tensor: onnx.TensorProto, path: Path) -> np.ndarray:
    if math.prod(tensor.dims) > MAX_WEIGHTS:
        raise InputError(f"{path.name} is over the limit of {MAX_WEIGHTS:,} parameters.")
    if tensor.data_location != tensor.EXTERNAL:
        return numpy_helper.to_array(tensor)
    place = {entry.key: entry.value for entry in tensor.external_data}
    kind, start = helper.tensor_dtype_to_np_dtype(tensor.data_type), int(place.get("offset", 0))
    weights = file_beside(path, place["location"])
    return np.fromfile(weights, kind, math.prod(tensor.dims), offset=start).reshape(tensor.dims)


def _options(node: onnx.NodeProto) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def _constant(node: onnx.NodeProto, constants: dict[str, Any], path: Path) -> np.ndarray:
    if node.op_type == "Constant":
        (value,) = _options(node).values()
        return _array(value, path) if isinstance(value, onnx.TensorProto) else np.array(value)
    given = [constants[name] for name in node.input]
    if node.op_type in _REARRANGING:
        return _REARRANGING[node.op_type](*given, **_options(node))
    if node.op_type in _FOR_SIZES and all(a.size < 10 and a.dtype.kind == "i" for a in given):
        return _FOR_SIZES[node.op_type](*given)
    with naming(f"{node.name or node.output[0]} ({node.op_type})"):
        if node.op_type not in _FUNCTIONS:
            raise InputError(UNKNOWN)
        largest = max(each.size for each in given)
        if np.broadcast(*given).size > largest or largest > MAX_LAYER_VALUES:
            raise InputError("it works its weights out as it runs")
    with np.errstate(all="ignore"):
        return np.asarray(_FUNCTIONS[node.op_type](*given, **_options(node)))


def _run(nodes: list[Node], probe: np.ndarray, constants: dict[str, Any]) -> np.ndarray:
    values: dict[str, Any] = {
        name: a.reshape(()) for name, a in constants.items() if a.size == 1
    } | {"": None}
    values[str(nodes[0].reads[0])] = probe
    for _, _, output, _, node in nodes:
        given = (values[name] for name in node.input)
        values[str(output)] = _FUNCTIONS[node.op_type](*given, **_options(node))
    return values[str(output)]


def _read(found: Node, constants: dict[str, Any]) -> list[Step] | None:
    node, options = found.operation, _options(found.operation)
    given: list[Any] = [constants.get(name) for name in node.input]
    first, second, third, fourth, fifth = (given + [None] * 4)[:5]
    step = partial(Step, found.name, channels_first=True)
    match kind := node.op_type:
        case _ if kind in _PLAIN:
            return [step(_PLAIN[kind])]
        case "Add" | "Sub" | "Mul" | "Div":
            return [
                step(arithmetic(kind.lower(), second if first is None else first, second is None))
            ]
        case "Conv" | "MaxPool" | "AveragePool":
            return [_window(step, kind, options, second, third)]
        case "Gemm" | "MatMul" if second is not None and second.ndim == 2:
            kernel = options.get("alpha", 1) * (second.T if options.get("transB") else second)
            bias = None if third is None else options.get("beta", 1) * third.ravel()
            return None if options.get("transA") else [step(*dense(kernel, bias))]
        case "BatchNormalization":
            return [step(*batch_norm(fourth, fifth, second, third, options.get("epsilon", 1e-5)))]
        case "Dropout":
            rate = options.get("ratio", 0.5) if second is None else second.item()
            return [step(layers.Dropout(round(rate, 6)))]
        case "Reshape":
            sides = np.ravel(options["shape"] if second is None else second)[1:].tolist()
            return [step(reshape(sides if sides and sum(n < 1 for n in sides) < 2 else [-1]))]
        case "Transpose":
            return [step(permute(options["perm"]))]
        case "Squeeze" | "Unsqueeze":
            axes = options.get("axes", second)
            change = partial(_REARRANGING[kind], axes=axes)
            return [step(reshape([-1]) if axes is None else Rearrange(change))]
        case "ReduceMean" | "ReduceMax":
            layer = layers.GlobalAvgPool() if kind == "ReduceMean" else layers.GlobalMaxPool()
            axes = options.get("axes", [] if second is None else second)
            return global_pooling(found.name, layer, axes, options.get("keepdims", 1))
        case "Pad" if options.get("mode", b"constant") == b"constant" and fourth is None:
            margins = np.reshape(options.get("pads", second), (2, -1)).T[1:]
            return None if third or options.get("value") else [step(ZeroPad(margins.tolist()))]
    return None


def _window(step: Any, kind: str, options: dict[str, Any], kernel: Any, bias: Any) -> Step:
    automatic = options.get("auto_pad", b"")
    given = np.reshape(options.get("pads", [0] * 4), (2, -1)).T
    padding = "same" if automatic.startswith(b"SAME") else given
    window = options.get("strides", 1), padding, options.get("dilations", 1)
    fit = (
        "more before" if automatic == b"SAME_LOWER" else "round up" * bool(options.get("ceil_mode"))
    )
    if kind == "Conv":
        kernel = np.moveaxis(kernel, (0, 1), (-1, -2))
        return step(*convolution(kernel, bias, *window, options.get("group", 1)), fit=fit)
    if kind == "MaxPool":
        return step(pooling(layers.MaxPool, options["kernel_shape"], *window), fit=fit)
    counted = bool(options.get("count_include_pad"))
    return step(
        pooling(layers.AvgPool, options["kernel_shape"], *window, count_padding=counted), fit=fit
    )
