"""Images as users hold them in Python: flat, in colour, in any range."""

import math
from typing import Any

import numpy as np

from cnn_explorable.data.examples import check_size
from cnn_explorable.errors import InputError
from cnn_explorable.ink.pixel_range import as_bytes


def checked_pictures(images: Any) -> np.ndarray | list[Any]:
    """A uint8 (N, H, W) or (N, H, W, C) array; or a list, of files or of unlike pictures."""
    if isinstance(images, np.ndarray) and images.dtype.kind in "OU" and images.ndim == 1:
        images = images.tolist()
    if isinstance(images, list | tuple):
        check_size("images", len(images))
        numbers = all(isinstance(item, np.ndarray | list | tuple) for item in images)
        if not numbers or len({np.shape(i) if hasattr(i, "shape") else len(i) for i in images}) > 1:
            return list(images)
    try:
        array = np.asarray(images)
    except ValueError as error:
        raise InputError("An image has rows of different lengths. Make them alike.") from error
    if array.dtype.kind not in "buif" or array.ndim < 2 or not array.size:
        raise InputError(
            "images must be an array of numbers with one image in each row, or a list of "
            f"pictures; this {type(images).__name__} holds {array.dtype.name} {array.shape}."
        )
    check_size("images", len(array), array.size)
    if array.dtype.kind == "f" and not math.isfinite(float(array.max()) - float(array.min())):
        row = next(row for row, image in enumerate(array) if not np.isfinite(image).all())
        raise InputError(f"Image {row} holds NaN or infinity. Remove it, or mend those pixels.")
    if -1.001 <= array.min() < -0.5 and array.max() <= 1.001:  # from −1 to 1
        array = ((array.astype(np.float32) + 1) / 2).clip(0, 1)
    return as_bytes(_shaped(array))


def _shaped(array: np.ndarray) -> np.ndarray:
    if array.ndim == 3 and 1 in array.shape[1:]:  # flat, as Quick Draw has them
        array = array.reshape(len(array), -1)
    if array.ndim == 2 and (side := math.isqrt(array.shape[1])) ** 2 == array.shape[1]:
        return array.reshape(-1, side, side)
    if array.ndim == 4 and array.shape[1] <= 4 < array.shape[3]:  # as PyTorch has them
        array = np.moveaxis(array, 1, 3)
    if array.ndim == 3 or (array.ndim == 4 and array.shape[3] <= 4):
        return array[..., 0] if array.shape[3:] == (1,) else array
    raise InputError(
        f"images has the shape {array.shape}. Reshape it to (N, height, width), "
        "(N, height, width, channels) or flat squares such as (N, 784)."
    )
