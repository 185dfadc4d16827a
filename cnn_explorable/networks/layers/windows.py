"""The layers that slide a square window over maps: convolution and pooling."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any, ClassVar

import jax
from flax import nnx

from cnn_explorable.errors import InputError
from cnn_explorable.networks.layers.base import Arrays, Layer, Shape, starting_from

Padding = int | str | tuple[int, int]  # on every side, "same", or (before, after)


class Window(Layer):
    size: int
    stride: Any
    padding: Any

    @property
    def step(self) -> int:
        """From one place of the window to the next."""
        return self.stride or self.size

    @property
    def margins(self) -> tuple[int, int]:
        """The padding above and to the left, and that below and to the right, once `placed`."""
        return self.padding if isinstance(self.padding, tuple) else (self.padding, self.padding)

    def placed(self, shape: Shape) -> Layer:
        if len(shape) != 3:
            raise InputError("it needs maps. Put it before Flatten()")
        if self.padding != "same":
            return self
        needed = max((math.ceil(shape[0] / self.step) - 1) * self.step + self.size - shape[0], 0)
        return replace(self, padding=(needed // 2, needed - needed // 2))  # type: ignore[call-arg]

    def output_shape(self, shape: Shape) -> Shape:
        spare = shape[0] + sum(self.margins) - self.size
        if spare < 0:
            raise InputError(
                f"its {self.size} × {self.size} window does not fit. Use a smaller one"
            )
        return spare // self.step + 1, spare // self.step + 1, shape[-1]

    def _check_padding(self) -> None:
        padding = self.padding
        if isinstance(padding, str) and padding.lower() in ("same", "valid"):
            padding = "same" if padding.lower() == "same" else 0
        else:
            pair = tuple(padding) if isinstance(padding, tuple | list) else (padding, padding)
            if len(pair) != 2 or not all(isinstance(n, Integral) and int(n) >= 0 for n in pair):
                raise InputError(f'{self}: padding must be 0 or more, "same", or (before, after).')
            padding = int(pair[0]) if pair[0] == pair[1] else tuple(map(int, pair))
        object.__setattr__(self, "padding", padding)


@dataclass(frozen=True)
class Conv(Window):
    """Slides `filters` windows of `size` × `size` weights over the maps."""

    filters: int
    size: int
    stride: int = 1
    padding: Padding = 0
    bias: bool = True
    prefix = "conv"

    def __post_init__(self) -> None:
        self._check_counts("filters", "size", "stride")
        self._check_padding()
        self._check_switch("bias")

    def output_shape(self, shape: Shape) -> Shape:
        return (*super().output_shape(shape)[:2], self.filters)

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        bias: dict[str, Shape] = {"bias": (self.filters,)} if self.bias else {}
        return {"kernel": (self.size, self.size, shape[-1], self.filters), **bias}

    def multiplications(self, shape: Shape) -> int:
        return math.prod(self.output_shape(shape)) * self.size**2 * shape[-1]

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> nnx.Conv:
        return nnx.Conv(
            weights["kernel"].shape[2],
            self.filters,
            (self.size, self.size),
            self.stride,
            padding=[self.margins] * 2,
            use_bias=self.bias,
            rngs=rngs,
            **starting_from(weights, "kernel", "bias"),
        )


@dataclass(frozen=True)
class Pool(Window):
    """Without a `stride`, blocks lie side by side."""

    size: int = 2
    stride: int | None = None
    padding: Padding = 0
    prefix = "pool"

    def __post_init__(self) -> None:
        self._check_counts("size", *["stride"] * (self.stride is not None))
        self._check_padding()
        if self.stride == self.size:
            object.__setattr__(self, "stride", None)
        if self.padding != "same" and max(self.margins) >= self.size:
            raise InputError(f"{self}: padding must be less than size.")

    @property
    def tiles(self) -> bool:
        """Whether the blocks neither overlap, leave gaps nor reach past the edge."""
        return self.stride is None and self.padding == 0

    def _blocks(self) -> dict[str, Any]:
        size, step = (self.size, self.size), (self.step, self.step)
        return {"window_shape": size, "strides": step, "padding": [self.margins] * 2}


class MaxPool(Pool):
    """Keeps the largest value of every `size` × `size` block. Padding never wins."""

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        return partial(nnx.max_pool, **self._blocks())


@dataclass(frozen=True)
class AvgPool(Pool):
    """Keeps the average of every `size` × `size` block. Padding counts, as 0, only if asked to."""

    count_padding: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_switch("count_padding")
        object.__setattr__(self, "count_padding", self.count_padding and self.padding != 0)

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        whole = self.count_padding or not self.padding
        return partial(nnx.avg_pool, **self._blocks(), count_include_pad=whole)


class GlobalPool(Layer):
    """One block as large as the map, which leaves maps of 1 × 1."""

    prefix = "pool"
    pool: ClassVar[type[Pool]]

    def placed(self, shape: Shape) -> Layer:
        return self.pool(shape[0]).placed(shape)


class GlobalMaxPool(GlobalPool):
    """Keeps each map's largest value."""

    pool = MaxPool


class GlobalAvgPool(GlobalPool):
    """Keeps each map's average."""

    pool = AvgPool
