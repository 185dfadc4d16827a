"""Anything that shows a character, as the image that a network reads."""

from typing import Any

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import USUAL_SHAPE, InputShape, in_every_channel
from cnn_explorable.ink.raster import rasterise
from cnn_explorable.ink.shrinking import PictureFraming, shrink
from cnn_explorable.ink.sources import to_picture, to_pixels


def to_image(
    source: Any, framing: Framing, *, frame: bool = True, shape: InputShape = USUAL_SHAPE
) -> np.ndarray:
    """A float32 image of `shape`, 0 for paper and 1 for ink, placed as `framing` says.

    `source` is a Drawing, or a picture of any size: a path, a file or its bytes, a data URL, a PIL
    image or an array. With `frame=False` it must have the size already, and is only scaled to 0..1.
    """
    side, _, channels = shape
    if source is None or (isinstance(source, Drawing) and not source):
        raise InputError("There is nothing to read. Draw a character, or give a picture of one.")
    if isinstance(source, Drawing):
        if not frame:
            raise InputError("A drawing has no pixels until it is framed. Leave out frame=False.")
        return in_every_channel(rasterise(source, framing, side), channels)
    if not frame:
        return _with_channels(to_pixels(source, side), channels)
    if isinstance(framing, PictureFraming):
        return shrink(to_picture(source), framing, shape)

    from cnn_explorable.ink.photo.character import (
        frame_photo,  # here, because SciPy is slow to import
    )

    return in_every_channel(frame_photo(to_picture(source), framing, side), channels)


def _with_channels(pixels: np.ndarray, channels: int) -> np.ndarray:
    has_alpha = pixels.shape[2] in (2, 4)
    colour = pixels[:, :, :-1] * pixels[:, :, -1:] if has_alpha else pixels
    is_colour = colour.shape[2] == channels == 3
    return colour if is_colour else in_every_channel(colour.mean(axis=2), channels)
