"""What every layer has: it knows its shapes, and becomes a Flax module.

Shapes leave the batch out: maps are (height, width, channels) and lists are (length,).
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, ClassVar

import jax
from flax import nnx

from cnn_explorable.errors import InputError

Shape = tuple[int, ...]
Arrays = Mapping[str, Any]

_BY_PLACE = ("filters", "size", "neurons", "rate", "scale", "slope")


@dataclass(frozen=True)
class Layer:
    prefix: ClassVar[str]  # "conv" gives the names conv1, conv2, ...

    def __str__(self) -> str:
        """As it is usually typed: Conv(8, 3, stride=2)."""
        arguments = []
        for field in fields(self):
            value, by_place = getattr(self, field.name), field.name in _BY_PLACE
            if by_place or value != field.default:
                arguments.append(repr(value) if by_place else f"{field.name}={value!r}")
        return f"{type(self).__name__}({', '.join(arguments)})"

    def _check_counts(self, *names: str) -> None:
        for name in names:
            if not isinstance(value := getattr(self, name), Integral) or value < 1:
                raise InputError(f"{self}: {name} must be a whole number, 1 or more.")
            object.__setattr__(self, name, int(value))

    def _check_switch(self, name: str) -> None:
        if not isinstance(getattr(self, name), bool):
            raise InputError(f"{self}: {name} must be True or False.")

    def placed(self, shape: Shape) -> "Layer":
        """With numbers for what depends on its input, such as "same" padding."""
        return self

    def output_shape(self, shape: Shape) -> Shape:
        return shape

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {}

    def multiplications(self, shape: Shape) -> int:
        """How many it takes to read one image."""
        return 0

    def module(self, weights: Arrays, rngs: nnx.Rngs) -> Callable[..., jax.Array]:
        raise NotImplementedError


def starting_from(weights: Arrays, *names: str) -> dict[str, Any]:
    """The arguments that make a Flax module begin with those of `weights` that are there."""
    given = (name for name in names if name in weights)
    return {f"{name}_init": lambda *_, name=name: weights[name] for name in given}
