"""A network as an ONNX model: (batch, channels, side, side) images of 0..1 to probabilities."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from cnn_explorable.networks import layers
from cnn_explorable.networks.stages import Stage, checked_weights
from cnn_explorable.networks.storage import HEADER_KEY, Saveable

_OPSET, _IR_VERSION = 20, 9  # the first with Gelu
_SIMPLE: dict[type, str] = {
    **{layers.ReLU: "Relu", layers.Sigmoid: "Sigmoid", layers.Tanh: "Tanh"},
    **{layers.ELU: "Elu", layers.SELU: "Selu", layers.SoftmaxLayer: "Softmax"},
}


def encode_onnx(network: Saveable) -> bytes:
    weights, graph = checked_weights(network.stages, network.weights), _Graph()
    for stage in network.stages:
        graph.name = stage.name
        _add_layer(graph, stage, weights.get(stage.name, {}))
    graph.nodes[-1].output[0] = "probabilities"
    side, _, channels = network.input_shape
    ends = {"images": (channels, side, side), "probabilities": (len(network.classes),)}
    images, probabilities = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ("batch", *shape))
        for name, shape in ends.items()
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "network", [images], [probabilities], graph.constants),
        producer_name="cnn-explorable",
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    noted: dict[str, Any] = {"classes": network.classes, "framing": asdict(network.framing)}
    noted |= {"training": network.training, "finding": network.finding}
    helper.set_model_props(model, {HEADER_KEY: json.dumps(noted, default=lambda n: n.item())})
    return model.SerializeToString()


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.name, self.last = "", "images"

    def add(self, kind: str, *others: Any, **options: Any) -> None:
        """An operation on the last values, and on `others`: constants, or earlier values' names."""
        name, inputs = f"{self.name}.{len(self.nodes)}", [self.last]
        for other in others:
            inputs.append(other if isinstance(other, str) else f"{name}.{len(inputs)}")
            if not isinstance(other, str):
                self.constants.append(
                    numpy_helper.from_array(np.asarray(other, np.float32), inputs[-1])
                )
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **options))
        self.last = name


def _add_layer(graph: _Graph, stage: Stage, weights: dict[str, np.ndarray]) -> None:
    layer, bias = stage.layer, [weights[name] for name in weights.keys() & {"bias"}]
    window: dict[str, Any] = {}
    if isinstance(layer, layers.Window):
        pads = np.repeat(layer.margins, 2).tolist()
        window = {"kernel_shape": [layer.size] * 2, "strides": [layer.step] * 2, "pads": pads}
    match layer:
        case layers.Conv():
            graph.add("Conv", weights["kernel"].transpose(3, 2, 0, 1), *bias, **window)
        case layers.MaxPool():
            graph.add("MaxPool", **window)
        case layers.AvgPool():
            graph.add("AveragePool", count_include_pad=int(layer.count_padding), **window)
        case layers.Flatten():
            graph.add("Transpose", perm=[0, 2, 3, 1])
            graph.add("Flatten")
        case layers.Dense():
            graph.add("Gemm", weights["kernel"], *bias)
        case layers.BatchNorm():
            numbers = (weights[name] for name in ("scale", "bias", "mean", "var"))
            graph.add("BatchNormalization", *numbers, epsilon=float(layer.epsilon))
        case layers.Dropout():
            graph.add("Dropout", layer.rate)
        case layers.Rescale():
            by_channel = (-1, *[1] * (len(stage.shape) - 1))
            graph.add("Mul", np.reshape(layer.scale, by_channel))
            graph.add("Add", np.reshape(layer.offset, by_channel))
        case layers.LeakyReLU():
            graph.add("LeakyRelu", alpha=layer.slope)
        case layers.ReLU6():
            graph.add("Clip", 0, 6)
        case layers.GELU():
            graph.add("Gelu", approximate="tanh" if layer.approximate else "none")
        case layers.SiLU():
            values = graph.last
            graph.add("Sigmoid")
            graph.add("Mul", values)
        case _:
            graph.add(_SIMPLE[type(layer)])
