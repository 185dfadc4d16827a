"""Traces a torch.nn.Module, by noting each function that it calls on the way through."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from cnn_explorable.errors import InputError
from cnn_explorable.networks import layers
from cnn_explorable.networks.importing.description import (
    Description,
    Ending,
    Rearrange,
    Step,
    ZeroPad,
    arithmetic,
    batch_norm,
    convolution,
    dense,
    global_pooling,
    permute,
    pooling,
    reshape,
)
from cnn_explorable.networks.importing.graphs import Node, steps_of

# The arguments of each function after the values, in order
_ARGUMENTS = {
    "conv2d": "weight bias stride padding dilation groups",
    "max_pool2d": "kernel_size stride padding dilation ceil_mode",
    "avg_pool2d": "kernel_size stride padding ceil_mode count_include_pad",
    "batch_norm": "running_mean running_var weight bias training momentum eps",
    "linear": "weight bias",
    "pad": "pad mode value",
    **dict.fromkeys(("mean", "amax"), "dim keepdim"),
    **dict.fromkeys(("dropout", "dropout2d"), "p"),
    **dict.fromkeys(("transpose", "swapaxes"), "dim0 dim1"),
}
_ARITHMETIC = {"add", "sub", "mul", "div", "rsub"}


class _Call(NamedTuple):
    """Among the `arguments`, a value that comes from the image is an `_Earlier`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    shape: tuple[int, ...]  # of the result


class _Earlier(NamedTuple):
    number: int


class TorchModel:
    channels_first = True

    def __init__(self, model: torch.nn.Module) -> None:
        if isinstance(model, torch.jit.ScriptModule):
            raise InputError("TorchScript cannot be traced. Give the ordinary module, or an .onnx.")
        self._model = copy.deepcopy(model).cpu().float().eval()

    @torch.no_grad()
    def __call__(self, images: np.ndarray) -> np.ndarray:
        return self._model(torch.tensor(images)).numpy()

    @torch.no_grad()
    def describe(self, images: np.ndarray) -> Description:
        given = torch.tensor(images)
        recorder = _Recorder(given)
        for name, module in list(self._model.named_modules())[1:]:
            if not list(module.children()):
                title = f"{name} ({type(module).__name__})"
                module.register_forward_pre_hook(partial(recorder.enter, title))
                module.register_forward_hook(partial(recorder.enter, ""))
        with recorder:
            result = self._model(given)
        steps = steps_of(recorder.nodes, recorder.numbers.get(id(result)), _read, _run)
        return Description(images.shape[1:], steps, channels_first=True)


class _Recorder(TorchFunctionMode):
    def __init__(self, images: torch.Tensor) -> None:
        super().__init__()
        self.nodes: list[Node] = []
        self.numbers = {id(images): 0}  # a tensor that is changed in place gets a new one
        self._kept, self._module = [images], ""  # kept, so that no id is used twice

    def enter(self, module: str, *_: Any) -> None:
        self._module = module

    def __torch_function__(
        self, function: Any, _: Any, given: Any = (), options: Any = None
    ) -> Any:
        result = function(*given, **(options or {}))
        tensors = [
            each for each in _flat([*given, *(options or {}).values()]) if id(each) in self.numbers
        ]
        reads = [self.numbers[id(each)] for each in tensors]
        arguments = tuple(
            _Earlier(self.numbers[id(a)]) if id(a) in self.numbers else a for a in given
        )
        for output in _flat([result]) if reads else ():
            self._kept.append(output)
            self.numbers[id(output)] = number = len(self._kept) - 1
            call = _Call(function, arguments, options or {}, tuple(output.shape))
            name = self._module or _name(function)
            self.nodes.append(Node(name, reads, number, tuple(tensors[0].shape), call))
        return result


def _flat(items: Any) -> list[torch.Tensor]:
    lists = (each if isinstance(each, list | tuple) else [each] for each in items)
    return [each for own in lists for each in own if isinstance(each, torch.Tensor)]


def _name(function: Any) -> str:
    """One for all the spellings of a function: div, div_, __truediv__, __itruediv__."""
    name = getattr(function, "__name__", "function").strip("_").replace("truediv", "div")
    return name[1:] if name in ("iadd", "isub", "imul", "idiv", "radd", "rmul") else name


def _run(nodes: list[Node], probe: np.ndarray) -> np.ndarray:
    values = {nodes[0].reads[0]: torch.tensor(probe)}
    for node in nodes:
        function, arguments, options, _ = node.operation
        given = (values[a.number] if isinstance(a, _Earlier) else a for a in arguments)
        values[node.writes] = function(*given, **options)
    return values[node.writes].numpy()


def _read(node: Node) -> list[Step] | None:
    function, (first, *others), options, shape = node.operation
    kind, step = _name(function), partial(Step, node.name, channels_first=True)
    named = dict(zip(_ARGUMENTS.get(kind, "other").split(), others, strict=False)) | options
    get: Any = {
        k: a.numpy(force=True) if isinstance(a, torch.Tensor) else a for k, a in named.items()
    }.get
    fit: Any = "round up" if get("ceil_mode") else ""
    window = get("kernel_size"), get("stride"), get("padding", 0), get("dilation", 1)
    match kind:
        case "conv2d":
            kernel = np.transpose(get("weight", []), (2, 3, 1, 0))
            rest: Any = get("stride", 1), *window[2:], get("groups", 1)
            return [step(*convolution(kernel, get("bias"), *rest))]
        case "max_pool2d":
            return [step(pooling(layers.MaxPool, *window), fit=fit)]
        case "avg_pool2d":
            counted = get("count_include_pad", True)
            return [step(pooling(layers.AvgPool, *window, count_padding=counted), fit=fit)]
        case "adaptive_avg_pool2d" | "adaptive_max_pool2d" if node.shape[2] % shape[2] == 0:
            pool = layers.AvgPool if "avg" in kind else layers.MaxPool
            whole = layers.GlobalAvgPool if "avg" in kind else layers.GlobalMaxPool
            return [step(whole() if shape[2] == 1 else pool(node.shape[2] // shape[2]))]
        case "mean" | "amax":
            layer = layers.GlobalAvgPool() if kind == "mean" else layers.GlobalMaxPool()
            return global_pooling(node.name, layer, get("dim", []), len(shape) == 4)
        case "batch_norm":
            mean, variance = get("running_mean"), get("running_var")
            return [step(*batch_norm(mean, variance, get("weight"), get("bias"), get("eps", 1e-5)))]
        case "linear":
            return [step(*dense(np.transpose(get("weight", [])), get("bias")))]
        case "dropout" | "dropout2d":
            dropout = layers.Dropout if kind == "dropout" else layers.ChannelDropout
            return [step(dropout(get("p", 0.5)))]
        case "view" | "reshape" | "flatten" | "unflatten" | "squeeze" | "unsqueeze":
            return [step(reshape(shape[1:]))]
        case "permute":
            return [step(permute(np.ravel(others or get("dims")).tolist()))]
        case "transpose" | "swapaxes":
            return [step(Rearrange(lambda values: values.swapaxes(named["dim0"], named["dim1"])))]
        case "pad" if get("mode", "constant") == "constant" and not get("value"):
            margins = [*np.reshape(get("pad", []), (-1, 2)).tolist(), *[[0, 0]] * 3]
            return [step(ZeroPad(margins[2::-1]))]
        case "softmax" | "log_softmax" | "log" | "argmax":
            return [step(Ending(kind))]
        case _ if kind in _ARITHMETIC:
            is_first = isinstance(first, _Earlier)
            constant = get("other") if is_first else first.numpy(force=True)
            return [
                step(arithmetic(kind.removeprefix("r"), constant, kind == "rsub" or not is_first))
            ]
    return None
