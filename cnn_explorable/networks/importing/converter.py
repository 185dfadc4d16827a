"""From a Description to our layers and weights. It alone knows the order of values.

A model may hold its values in any shape and order. `order` is an array of the model's shape that
says where each value lies among ours, which go by row, column and channel. Reshaping and
transposing change only that array, and a layer's weights are sorted by it.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.ink.input_shape import LARGEST_SIDE, SHAPE_RULE, InputShape, is_input_shape
from cnn_explorable.networks.importing.description import (
    Affine,
    Description,
    Ending,
    Rearrange,
    Step,
    ZeroPad,
    batch_norm,
    check_length,
    naming,
)
from cnn_explorable.networks.layers import (
    AvgPool,
    BatchNorm,
    ChannelDropout,
    Conv,
    Dense,
    Dropout,
    Flatten,
    GlobalAvgPool,
    GlobalMaxPool,
    Layer,
    MaxPool,
    ReLU,
    Rescale,
    Shape,
    Sigmoid,
    Window,
)
from cnn_explorable.networks.stages import (
    Stage,
    Weights,
    checked_weights,
    layer_names,
    plan,
    shape_text,
    stage_of,
)


class Converted(NamedTuple):
    """`endings` were left off. `input_order` arranges a flat image as the model takes it."""

    layers: list[Layer]
    stages: tuple[Stage, ...]
    weights: Weights
    input_shape: InputShape
    input_order: np.ndarray
    endings: list[str]
    is_binary: bool  # the model has one score, which is now the second of two


def convert(
    model: Description, scaling: Rescale | None = None, transposed: bool = False
) -> Converted:
    """For upright images of 0..1, if the model took them after `scaling`, and `transposed`."""
    check_length(len(model.steps))
    input_shape, chain = _start(model, transposed)
    input_order = chain.order.reshape(model.input_shape)
    chain.order = input_order
    if scaling:
        chain.scale_channels(np.asarray(scaling.scale), np.asarray(scaling.offset))
    for step in model.steps:
        with naming(step.name):
            chain.take(step)
    is_binary = chain.finish()
    stages = plan(chain.layers, chain.shape[0], input_shape)
    named = zip(layer_names(chain.layers), chain.weights, strict=True)
    weights = checked_weights(stages, {name: own for name, own in named if own})
    return Converted(
        chain.layers, stages, weights, input_shape, input_order, chain.endings, is_binary
    )


def _start(model: Description, transposed: bool) -> tuple[InputShape, "_Chain"]:
    given = tuple(model.input_shape)
    if not 0 < math.prod(given) <= 3 * LARGEST_SIDE**2 or min(given) < 1:
        raise InputError(f"The model takes {shape_text(given)} values. {SHAPE_RULE}.")
    shapes = (step.operation for step in model.steps if not isinstance(step.operation, Affine))
    if len(given) == 1 and isinstance(first := next(shapes, None), Rearrange):
        given = first.function(np.empty((1, *given))).shape[1:]
    sides = [side for side in given if side != 1]
    channels = 3 if 3 in sides or (len(sides) == 1 and sides[0] != math.isqrt(sides[0]) ** 2) else 1
    side = math.isqrt(math.prod(given) // channels)
    shape = (side, side, channels)
    if not is_input_shape(shape) or sides not in ([math.prod(shape)], *_layouts(shape)):
        raise InputError(f"The model takes {shape_text(given)} values. {SHAPE_RULE}.")
    channels_first = model.channels_first if len(sides) == 1 else sides[0] == 3
    return shape, _Chain(shape, channels_first, transposed)


def _layouts(shape: Shape) -> list[list[int]]:
    return [[side for side in np.roll(shape, turn) if side != 1] for turn in (0, 1)]


class _Chain:
    def __init__(self, shape: Shape, channels_first: bool, transposed: bool) -> None:
        self.shape, self._transposed = shape, transposed
        self.order = self._maps(channels_first)
        self.layers: list[Layer] = []
        self.weights: list[dict[str, np.ndarray]] = []
        self.endings: list[str] = []
        self._zeros = (0, 0)  # padding that waits for a window

    def take(self, step: Step) -> None:
        operation = step.operation
        if not isinstance(operation, Rearrange | Ending | Dropout) and self.endings:
            raise InputError(f"it comes after {self.endings[-1]}, which must be last")
        if any(self._zeros) and not isinstance(operation, Window | Rearrange):
            raise InputError("only a convolution or a pooling can follow zero padding")
        match operation:
            case Rearrange(function):
                try:
                    (self.order,) = function(self.order[None])
                except ValueError:
                    raise InputError(
                        f"it cannot rearrange one image's {self.order.size:,} values"
                    ) from None
            case ZeroPad(margins):
                self._pad([tuple(map(int, pair)) for pair in margins])
            case Affine(scale, offset):
                self._scale(scale, offset)
            case Ending(function):
                if self.order.size not in self.order.shape or (
                    function == "log" and not self.endings
                ):
                    raise InputError(f"its {function} is not that of a list of scores")
                self.endings.append(function)
            case Window() | GlobalAvgPool() | GlobalMaxPool():
                self._slide(step, operation)
            case Dense():
                self._weigh(operation, step.weights)
            case BatchNorm():
                self._normalise(step, operation)
            case Dropout() if self.endings:
                pass
            case Layer():  # it treats every value alike, wherever that lies
                self._flatten_if_flat()
                is_flat = isinstance(operation, ChannelDropout) and len(self.shape) == 1
                self._add(Dropout(operation.rate) if is_flat else operation)  # type: ignore[attr-defined]

    def finish(self) -> bool:
        """End in a score for each class. Says whether there was only one, for yes or no."""
        if self.layers and isinstance(self.layers[-1], Sigmoid):
            del self.layers[-1], self.weights[-1]
            self.endings.insert(0, "sigmoid")
        if len(self.shape) == 3:
            if self.shape[0] > 1:
                raise InputError(
                    f"The model ends in {shape_text(self.shape)} values, and not in a score for "
                    "each class. Only a classifier can be opened."
                )
            self._add(Flatten())
        if not np.array_equal(self.order.ravel(), np.arange(self.order.size)):
            raise InputError("The model reorders its scores. Leave that step out.")
        if self.shape != (1,):
            return False
        if self.endings[:1] not in ([], ["sigmoid"]) or not isinstance(
            last := self.layers[-1], Dense
        ):
            raise InputError("The model gives one number, and no classes. Open a classifier.")
        # The softmax of (0, score) is the sigmoid of the score.
        self.layers[-1], self.shape = replace(last, neurons=2), (2,)
        self.weights[-1] = {k: np.concatenate([0 * a, a], -1) for k, a in self.weights[-1].items()}
        return True

    def scale_channels(self, scale: np.ndarray, offset: np.ndarray) -> None:
        """Within the last layer if that can do it, or else in a layer of its own."""
        last = self.layers[-1] if self.layers else None
        if isinstance(last, Conv | Dense | BatchNorm):
            own, name = self.weights[-1], "scale" if isinstance(last, BatchNorm) else "kernel"
            own[name] = own[name] * scale
            if "bias" in own or offset.any() or offset.size > 1:
                own["bias"] = (own.get("bias", 0) * scale + offset) * np.ones(self.shape[-1])
                self.layers[-1] = last if isinstance(last, BatchNorm) else replace(last, bias=True)
            return
        if isinstance(last, Rescale):
            del self.layers[-1], self.weights[-1]
            scale, offset = scale * np.array(last.scale), scale * np.array(last.offset) + offset
        if np.allclose(scale, 1, 0, 1e-6) and np.allclose(offset, 0, 0, 1e-6):
            return
        if np.ptp(scale) == np.ptp(offset) == 0:
            self._add(Rescale(scale.flat[0], offset.flat[0]))
        elif self.shape[-1] == 3:
            self._add(Rescale(tuple(scale.flat), tuple(offset.flat)))
        else:  # as exporters write a batch norm
            ones = np.ones(self.shape[-1])
            self._add(*batch_norm(0 * ones, ones - 1e-3, scale * ones, offset * ones, 1e-3))

    def _maps(self, channels_first: bool) -> np.ndarray:
        """The order of maps that lie as a window expects them."""
        order = np.arange(math.prod(self.shape)).reshape(self.shape)
        order = order.swapaxes(0, 1) if self._transposed else order
        return order.transpose(2, 0, 1) if channels_first else order

    def _check_maps(self, channels_first: bool) -> None:
        if len(self.shape) != 3 or not np.array_equal(self.order, self._maps(channels_first)):
            raise InputError("it does not get maps, with their rows, columns and channels in place")

    def _add(self, layer: Layer, weights: dict[str, np.ndarray] | None = None) -> None:
        stage = stage_of(layer, "", self.shape)
        if {name: array.shape for name, array in (weights or {}).items()} != stage.weight_shapes:
            raise InputError(f"its weights do not fit the {shape_text(self.shape)} values it gets")
        self.layers.append(layer)
        self.weights.append(dict(weights or {}))
        self.shape = stage.shape

    def _flatten_if_flat(self) -> None:
        if self.order.ndim == 1 and len(self.shape) == 3:
            self._add(Flatten())

    def _sorted(self, array: np.ndarray) -> np.ndarray:
        """From a row for each of the model's values, in its order, to ours."""
        if len(array) != self.order.size:
            raise InputError(f"its weights do not fit the {self.order.size:,} values it gets")
        return array[np.argsort(self.order, axis=None)]

    def _pad(self, margins: list[tuple[int, ...]]) -> None:
        pair = margins[1] if len(margins) == 3 else (-1,)
        if min(pair) < 0 or margins not in ([pair, pair, (0, 0)], [(0, 0), pair, pair]):
            raise InputError("it does not pad the rows and the columns alike")
        if any(pair):
            self._check_maps(channels_first=margins[0] != pair)
        self._zeros = pair[0], pair[1]

    def _scale(self, *numbers: Any) -> None:
        whole = (1, *self.order.shape)
        if any(np.broadcast_shapes(np.shape(each), whole) != whole for each in numbers):
            raise InputError("it treats the images of a batch differently, or repeats their values")
        scale, offset = (self._sorted(np.broadcast_to(each, whole).ravel()) for each in numbers)
        by_place = np.stack([scale, offset], axis=1).reshape(-1, self.shape[-1], 2)
        if np.ptp(by_place, axis=0).any():
            self._flatten_if_flat()
            if len(self.shape) == 3:
                raise InputError("it has a number for each place in a map")
        count = self.shape[-1]
        self.scale_channels(scale[:count].astype(float), offset[:count].astype(float))

    def _slide(self, step: Step, layer: Layer) -> None:
        self._check_maps(step.channels_first)
        weights = dict(step.weights)
        if self._transposed and weights:
            weights["kernel"] = weights["kernel"].swapaxes(0, 1)
        if isinstance(layer, Window) and (step.fit or any(self._zeros)):
            layer = self._fitted(layer, step.fit)
        self._add(layer, weights)
        self.order, self._zeros = self._maps(step.channels_first), (0, 0)

    def _fitted(self, layer: Any, fit: str) -> Layer:
        """With the padding that a step before it has added, or that its `fit` asks for."""
        side = self.shape[0] + sum(self._zeros)
        before, after = layer.placed((side, side, 1)).margins
        if fit == "more before":
            before, after = after, before
        short = (layer.size - side - before - after) % layer.step if fit == "round up" else 0
        if short and after + short < layer.size:  # or the last block would hold only padding
            if getattr(layer, "count_padding", False):
                raise InputError("it counts some of its padding, and not the rest")
            after += short
        zeros_lose = isinstance(layer, MaxPool) and self.layers[-1:] == [ReLU()]
        options: dict[str, Any] = {"padding": (before + self._zeros[0], after + self._zeros[1])}
        if any(self._zeros) and isinstance(layer, AvgPool) and not before + after:
            options["count_padding"] = True
        elif any(self._zeros) and not isinstance(layer, Conv) and not zeros_lose:
            raise InputError("it pools zeros that were added before it")
        return replace(layer, **options)

    def _weigh(self, layer: Dense, weights: dict[str, np.ndarray]) -> None:
        if self.order.shape[-1] != self.order.size:  # on maps, it weighs the channels at each place
            kernel = {"kernel": weights["kernel"][None, None]}
            conv = Conv(layer.neurons, 1, bias=layer.bias)
            return self._slide(Step("", conv, weights | kernel), conv)
        if len(self.shape) == 3:
            self._add(Flatten())
        self._add(layer, weights | {"kernel": self._sorted(weights["kernel"])})
        self.order = np.arange(layer.neurons).reshape(*self.order.shape[:-1], -1)
        return None

    def _normalise(self, step: Step, layer: BatchNorm) -> None:
        self._flatten_if_flat()
        if len(self.shape) == 3:
            self._check_maps(step.channels_first)
            self._add(layer, step.weights)
        else:
            self._add(layer, {name: self._sorted(own) for name, own in step.weights.items()})
