"""The shapes of image that a network can take."""

from numbers import Integral
from typing import Any

import numpy as np

from cnn_explorable.errors import InputError

InputShape = tuple[int, int, int]  # side, side, channels

SIDE = 28
USUAL_SHAPE = (SIDE, SIDE, 1)
LEAST_SIDE, LARGEST_SIDE = 4, 64
CHANNEL_NAMES = ("red", "green", "blue")
SHAPE_RULE = (
    f"Images are square, from {LEAST_SIDE} × {LEAST_SIDE} to {LARGEST_SIDE} × {LARGEST_SIDE}, "
    "with 1 or 3 channels"
)


def is_input_shape(shape: tuple[Any, ...]) -> bool:
    if len(shape) != 3 or not all(isinstance(side, Integral) for side in shape):
        return False
    return LEAST_SIDE <= shape[0] == shape[1] <= LARGEST_SIDE and shape[2] in (1, 3)


def checked_input_shape(shape: Any, name: str = "input_shape") -> InputShape:
    """(side, side) stands for grey."""
    sides = (*shape, 1)[: max(len(shape), 3)] if isinstance(shape, tuple | list) else ()
    if not is_input_shape(sides):
        raise InputError(f"{name} cannot be {shape!r}. {SHAPE_RULE}, as in (32, 32, 3).")
    return int(sides[0]), int(sides[1]), int(sides[2])


def image_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Of an image's array: a grey one has no axis for its one channel."""
    return shape if shape[2] > 1 else shape[:2]


def blank_image(shape: tuple[int, ...]) -> np.ndarray:
    return np.zeros(image_shape(shape), np.float32)


def in_every_channel(grey: np.ndarray, channels: int) -> np.ndarray:
    """One grey image or many, for a network that takes that many channels."""
    return grey if channels == 1 else grey[..., None].repeat(channels, axis=-1)
