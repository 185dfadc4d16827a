"""A model from any framework, as a chain of steps. Shapes and axes leave the batch out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.networks.layers import BatchNorm, Conv, Dense, Layer, Pool, Shape

MAX_STEPS = 1000
BRANCHES = "the model has branches here. Only a chain of layers, one after another, can be opened"
UNKNOWN = "there is no such layer here. docs/own-models.md lists those that there are"


class Rearrange(NamedTuple):
    """`function` reshapes or transposes an array that is a batch of one."""

    function: Callable[[np.ndarray], np.ndarray]


class ZeroPad(NamedTuple):
    margins: Sequence[Sequence[int]]  # (before, after) for each axis


class Affine(NamedTuple):
    """Values × `scale` + `offset`, which are broadcast over them."""

    scale: Any = 1.0
    offset: Any = 0.0


class Ending(NamedTuple):
    """What turns scores into an answer. Our own softmax takes its place."""

    function: Literal["softmax", "log_softmax", "log", "sigmoid", "argmax"]


@dataclass(frozen=True)
class Step:
    """`name` is the model's own. `weights` are named and laid out as in a Network, except that a
    flat list has the model's own order. A window's `fit` changes its padding.
    """

    name: str
    operation: Layer | Rearrange | ZeroPad | Affine | Ending
    weights: dict[str, np.ndarray] = field(default_factory=dict)
    channels_first: bool = False
    fit: Literal["", "round up", "more before"] = ""


class Description(NamedTuple):
    """`channels_first` is the framework's habit, for an input whose shape does not tell."""

    input_shape: Shape
    steps: list[Step]
    channels_first: bool = False


@contextmanager
def naming(layer: str) -> Iterator[None]:
    """Within it, an InputError gives only the reason why `layer` is refused."""
    try:
        yield
    except InputError as error:
        reason = str(error).rstrip(".")
        raise InputError(f"The layer {layer[:120]} cannot be converted: {reason}.") from None


def check_length(count: int) -> None:
    if count > MAX_STEPS:
        raise InputError(f"The model has {count:,} steps, and the limit is {MAX_STEPS:,}.")


def convolution(
    kernel: Any, bias: Any, stride: Any, padding: Any, dilation: Any = 1, groups: int = 1
) -> tuple[Layer, dict[str, np.ndarray]]:
    """`kernel` is (rows, columns, maps read, filters). `padding` is as for `_padding`."""
    if np.ndim(kernel) != 4:
        raise InputError("it does not slide over two axes")
    if groups != 1 or _alike(dilation, "dilation") != 1:
        raise InputError("it is a grouped, depthwise or dilated convolution")
    size, stride = _alike(kernel.shape[:2], "size"), _alike(stride, "stride")
    layer = Conv(kernel.shape[3], size, stride, _padding(padding), bias is not None)
    return layer, _weights(kernel=kernel, bias=bias)


def pooling(
    kind: type[Pool], size: Any, stride: Any, padding: Any, dilation: Any = 1, **options: Any
) -> Layer:
    if _alike(dilation, "dilation") != 1:
        raise InputError("it is a dilated pooling")
    return kind(
        _alike(size, "size"), _alike(stride or size, "stride"), _padding(padding), **options
    )


def dense(kernel: Any, bias: Any) -> tuple[Layer, dict[str, np.ndarray]]:
    """`kernel` is (inputs, neurons)."""
    return Dense(kernel.shape[1], bias is not None), _weights(kernel=kernel, bias=bias)


def batch_norm(
    mean: Any, var: Any, scale: Any, bias: Any, epsilon: float
) -> tuple[Layer, dict[str, np.ndarray]]:
    if mean is None:
        raise InputError("it keeps no running statistics")
    scale = np.ones(np.shape(mean)) if scale is None else scale
    bias = np.zeros(np.shape(mean)) if bias is None else bias
    return BatchNorm(float(f"{epsilon:.6g}")), _weights(mean=mean, var=var, scale=scale, bias=bias)


def arithmetic(name: str, constant: Any, constant_first: bool) -> Affine:
    """ "add", "sub", "mul" or "div", between the values and a constant."""
    if name == "div" and (constant_first or not np.all(constant)):
        raise InputError("it divides by the values, or by 0")
    constant = np.asarray(constant, float)
    if name == "sub":
        return Affine(-1, constant) if constant_first else Affine(1, -constant)
    return (
        Affine(1, constant) if name == "add" else Affine(constant ** (-1 if name == "div" else 1))
    )


def reshape(shape: Sequence[int]) -> Rearrange:
    return Rearrange(lambda values: values.reshape(1, *shape))


def permute(axes: Sequence[int]) -> Rearrange:
    """`axes` has the batch's too."""
    return Rearrange(lambda values: values.transpose(axes))


def global_pooling(name: str, layer: Layer, axes: Any, keeps_axes: bool) -> list[Step]:
    """For a mean or a maximum over `axes`, which count the batch's."""
    if (over := sorted(axis % 4 for axis in np.ravel(axes))) not in ([1, 2], [2, 3]):
        raise InputError("it pools over other axes than the rows and the columns")
    pool = Step(name, layer, channels_first=over == [2, 3])
    return [pool] if keeps_axes else [pool, Step(name, reshape([-1]))]


def _weights(**arrays: Any) -> dict[str, np.ndarray]:
    return {name: np.array(a, np.float32) for name, a in arrays.items() if a is not None}


def _alike(values: Any, name: str) -> int:
    if len(set(np.ravel(values).tolist())) != 1:
        raise InputError(f"its {name} is not the same down and across")
    return int(np.ravel(values)[0])


def _padding(padding: Any) -> Any:
    """From a word, a number, a number for each axis, or a (before, after) for each."""
    if isinstance(padding, str):
        return padding
    if np.ndim(padding) < 2:
        return _alike(padding, "padding")
    return tuple(_alike(side, "padding") for side in np.transpose(padding))
