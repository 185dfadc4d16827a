"""Anything that shows a character, as the 28×28 image that a network reads."""

from typing import Any

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import SIDE, Framing
from cnn_explorable.ink.raster import rasterise
from cnn_explorable.ink.shrinking import PictureFraming, shrink
from cnn_explorable.ink.sources import to_picture, to_pixels


def to_image(source: Any, framing: Framing, *, frame: bool = True) -> np.ndarray:
    """A float32 (28, 28) image, 0 for paper and 1 for ink, placed as `framing` says.

    `source` is a Drawing, or a picture of any size: a path, a file's bytes, a PIL image or an
    array. With `frame=False` it must be a 28×28 picture, which is only scaled to 0..1.
    """
    if source is None or (isinstance(source, Drawing) and not source):
        raise InputError("There is nothing to read. Draw a character, or give a picture of one.")
    if isinstance(source, Drawing):
        if not frame:
            raise InputError("A drawing has no pixels until it is framed. Leave out frame=False.")
        return rasterise(source, framing)
    if not frame:
        return _grey(to_pixels(source, SIDE))
    if isinstance(framing, PictureFraming):
        return shrink(to_picture(source), framing)

    from cnn_explorable.ink.photo.character import (
        frame_photo,  # here, because SciPy is slow to import
    )

    return frame_photo(to_picture(source), framing)


def _grey(pixels: np.ndarray) -> np.ndarray:
    has_alpha = pixels.shape[2] in (2, 4)
    colour = pixels[:, :, :-1] * pixels[:, :, -1:] if has_alpha else pixels
    return colour.mean(axis=2)
