"""Examples that are framed already, for a network that takes another shape."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from cnn_explorable.data.examples import Dataset, Examples, check_size
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import InputShape, image_shape
from cnn_explorable.ink.shrinking import in_mode_for


def in_shape(data: Any, shape: InputShape, framing: Framing | None = None) -> Any:
    """A Dataset or Examples, resized. Writing gets a margin if the `framing` is a smaller one."""
    return data if data is None or data.input_shape == shape else _kept(data, shape, framing)


@lru_cache(2)  # widgets ask again and again, and tell sets apart by their identity
def _kept(data: Dataset | Examples, shape: InputShape, framing: Any) -> Any:
    own = (data if isinstance(data, Examples) else data.train).framing
    zoom = min(framing.size / own.size, 1) if own and type(own) is type(framing) is Framing else 1
    if isinstance(data, Examples):
        return resized(data, shape, zoom)
    parts = (data.train, data.validation, data.test)
    train, validation, test = (resized(part, shape, zoom) for part in parts)
    return replace(data, train=train, validation=validation, test=test)


def resized(examples: Examples, shape: InputShape, zoom: float = 1) -> Examples:
    """A `zoom` below 1 leaves blank paper around each image, as LeNet's 32 × 32 has."""
    side, _, channels = shape
    check_size(f"The set, in the shape {shape},", len(examples), len(examples) * side**2 * channels)
    images = np.zeros((len(examples), *image_shape(shape)), np.uint8)
    for row, image in enumerate(examples.images):
        images[row] = resized_image(image, shape, zoom)
    other = examples.with_images(images, examples.labels)
    if zoom < 1 and (own := examples.framing):
        other.framing = replace(own, size=round(own.size * zoom, 2), pen=round(own.pen * zoom, 2))
    return other


def resized_image(image: np.ndarray, shape: InputShape, zoom: float = 1) -> np.ndarray:
    """Bytes to bytes."""
    side, _, channels = shape
    margin, picture = round(side * (1 - zoom) / 2), in_mode_for(Image.fromarray(image), channels)
    inner = picture.resize((side - 2 * margin,) * 2, Image.Resampling.BILINEAR)
    return np.asarray(ImageOps.expand(inner, margin))
