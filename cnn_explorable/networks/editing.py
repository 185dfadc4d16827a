"""Variations on a list of layers, and the Python that builds one."""

from collections.abc import Sequence

from cnn_explorable.ink.input_shape import USUAL_SHAPE
from cnn_explorable.networks.layers import Activation, Dense, Dropout, Layer, Shape


def with_activation(layers: Sequence[Layer], activation: Activation) -> list[Layer]:
    return [activation if isinstance(layer, Activation) else layer for layer in layers]


def with_dropout(layers: Sequence[Layer], rate: float) -> list[Layer]:
    """Set every dropout's rate or, if there is none, put one before the last layer. 0 removes."""
    if not any(isinstance(layer, Dropout) for layer in layers):
        layers = [*layers[:-1], Dropout(), layers[-1]]
    changed = [type(layer)(rate) if isinstance(layer, Dropout) else layer for layer in layers]
    return [layer for layer in changed if rate or not isinstance(layer, Dropout)]


def with_classes(layers: Sequence[Layer], count: int, before: int) -> list[Layer]:
    """End in `count` scores in place of `before`."""
    if count == before:
        return list(layers)
    return [*layers[: -1 if isinstance(layers[-1], Dense) else None], Dense(count)]


def network_code(layers: Sequence[Layer], *arguments: str) -> str:
    """`arguments`, the classes and any options, are Python too."""
    lines = ["   "]
    for layer in layers:
        if len(lines[-1]) + len(str(layer)) > 76:
            lines.append("   ")
        lines[-1] += f" cx.{layer},"
    return "\n".join(["network = cx.Network([", *lines, f"], {', '.join(arguments)})"])


def classes_code(classes: Sequence[str]) -> str:
    return repr("".join(classes) if all(len(name) == 1 for name in classes) else list(classes))


def shape_code(shape: Shape) -> list[str]:
    """The option that gives a network this input shape, if it needs one."""
    return [] if shape == USUAL_SHAPE else [f"input_shape={shape}"]
