"""A list of layers, checked and worked out: each layer's name, shapes and first weights."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.networks.layers import LAYER_TYPES, Arrays, Flatten, Layer, Shape, SoftmaxLayer
from cnn_explorable.networks.layers.scaling import Rescale
from cnn_explorable.networks.layers.windows import Conv, Window

MAX_LAYERS = 100
MAX_WEIGHTS = 50_000_000
MAX_LAYER_VALUES = 1_000_000
STATISTICS = ("mean", "var")  # batch norm measures these; it does not learn them

Weights = dict[str, dict[str, np.ndarray]]  # layer name -> "kernel", "bias", ... -> array


@dataclass(frozen=True)
class Stage:
    """A layer in its place."""

    name: str
    layer: Layer
    input_shape: Shape
    shape: Shape

    @property
    def weight_shapes(self) -> dict[str, Shape]:
        return self.layer.weight_shapes(self.input_shape)

    @property
    def parameters(self) -> int:
        shapes = self.weight_shapes
        return sum(math.prod(shapes[name]) for name in shapes if name not in STATISTICS)

    @property
    def multiplications(self) -> int:
        return self.layer.multiplications(self.input_shape)


def shape_text(shape: Shape) -> str:
    return " × ".join(f"{side:,}" for side in shape)


def layer_names(layers: Sequence[Layer]) -> list[str]:
    """conv1, relu1, pool1, conv2 and so on. There is only ever one flatten."""
    counts: Counter[str] = Counter()
    names = []
    for layer in layers:
        counts[layer.prefix] += 1
        names.append(f"{layer.prefix}{'' if isinstance(layer, Flatten) else counts[layer.prefix]}")
    return names


def without_softmax(layers: Iterable[Any]) -> tuple[Layer, ...]:
    """Every network ends with softmax, so one that is listed last, as elsewhere, is no layer."""
    *others, last = list(layers) or [None]
    name = last if isinstance(last, str) else getattr(last, "__name__", type(last).__name__)
    if not re.fullmatch("(log_?)?softmax(layer)?", name.lower()):
        return (*others, last) if others or last is not None else ()
    if type(last).__module__.startswith("cnn_explorable.widgets"):
        raise InputError(
            "cx.Softmax() is the widget that shows softmax, and not a layer. Leave it out: every "
            "network ends with softmax by itself."
        )
    return tuple(others)


def stage_of(layer: Layer, name: str, shape: Shape) -> Stage:
    """Its InputError says only why the layer cannot take values of `shape`."""
    placed = layer.placed(shape)
    output = placed.output_shape(shape)
    padded = (shape[0] + sum(placed.margins)) ** 2 * shape[2] if isinstance(placed, Window) else 0
    if math.prod(output) > MAX_LAYER_VALUES or padded > 4 * MAX_LAYER_VALUES:
        raise InputError(f"it gives over {MAX_LAYER_VALUES:,} values. Make it smaller")
    return Stage(name, placed, shape, output)


def walk(layers: Sequence[Layer], shape: Shape) -> Iterator[Stage]:
    """The stage of each layer, up to the first that cannot take what it gets."""
    for number, layer in enumerate(layers, 1):
        if type(layer) not in LAYER_TYPES.values():
            raise InputError(
                f"Layer {number}, {layer!r}, is not a layer. Use {', '.join(LAYER_TYPES)}, "
                "each with its brackets, as in cx.ReLU()."
            )
        try:
            stage = stage_of(layer, layer_names(layers[:number])[-1], shape)
        except InputError as error:
            message = f"Layer {number}, {layer}, gets {shape_text(shape)} values, but {error}."
            raise InputError(message) from None
        yield stage
        shape = stage.shape


def plan(layers: Sequence[Layer], class_count: int, input_shape: Shape) -> tuple[Stage, ...]:
    """The stages of `layers`, and the softmax after them."""
    if len(layers) > MAX_LAYERS:
        raise InputError(f"The network has {len(layers):,} layers; the limit is {MAX_LAYERS}.")
    stages = list(walk(layers, input_shape))
    shape = stages[-1].shape if stages else input_shape
    if shape != (class_count,):
        flatten = "Flatten(), " if len(shape) > 1 else ""
        raise InputError(
            f"The last layer gives {shape_text(shape)} values, but there are {class_count} "
            f"classes. End with {flatten}Dense({class_count})."
        )
    if (total := sum(stage.parameters for stage in stages)) > MAX_WEIGHTS:
        raise InputError(f"The network has {total:,} parameters; the limit is {MAX_WEIGHTS:,}.")
    return (*stages, Stage("softmax", SoftmaxLayer(), shape, shape))


def first_convolution(stages: Sequence[Stage]) -> Stage | None:
    """The one that reads the image, which may have been rescaled."""
    first = next(stage for stage in stages if not isinstance(stage.layer, Rescale))
    return first if isinstance(first.layer, Conv) else None


def fresh_weights(stages: Sequence[Stage], seed: int) -> Weights:
    """Random kernels with variance 1 / inputs, as in Flax; NumPy draws them without compiling."""
    rng = np.random.default_rng(seed)

    def draw(name: str, shape: Shape) -> np.ndarray:
        if name == "kernel":
            return rng.standard_normal(shape, np.float32) / math.sqrt(math.prod(shape[:-1]))
        return np.full(shape, name in ("scale", "var"), np.float32)

    return {
        stage.name: {name: draw(name, shape) for name, shape in stage.weight_shapes.items()}
        for stage in stages
        if stage.weight_shapes
    }


def checked_weights(stages: Sequence[Stage], weights: Mapping[str, Arrays]) -> Weights:
    """float32 copies of `weights`, which must be just the finite arrays that `stages` need."""
    needed = {(s.name, name): shape for s in stages for name, shape in s.weight_shapes.items()}
    given = {(layer, name): np.shape(a) for layer in weights for name, a in weights[layer].items()}
    for key in sorted(needed.keys() | given.keys()):
        if needed.get(key) != given.get(key):
            raise InputError(
                f"The weights do not fit the layers: {'.'.join(key)} should be "
                f"{needed.get(key, 'absent')}, and is {given.get(key, 'absent')}."
            )
    if any(np.iscomplexobj(array) for arrays in weights.values() for array in arrays.values()):
        raise InputError("The weights hold complex numbers. Give real ones.")
    with np.errstate(over="ignore"):  # what is too large becomes infinity, and is refused below
        copies = {
            layer: {name: np.array(array, np.float32) for name, array in arrays.items()}
            for layer, arrays in weights.items()
        }
    for layer, name in needed:
        array = copies[layer][name]
        if not np.isfinite(array).all() or (name == "var" and array.min() < 0):
            raise InputError(f"{layer}.{name} holds NaN, infinity or a negative variance.")
    return copies
