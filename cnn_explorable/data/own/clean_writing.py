"""Ink alone on clean paper needs no search, and is framed many times faster than a photo."""

import numpy as np
from PIL import Image
from scipy import ndimage

from cnn_explorable.data.own.guess_framing import is_plain, pen_width
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.ink.shrinking import FAINT, border, contrast, cropped, flattened, placed

_THUMBNAIL = 64  # a picture this small has been cut out already, and holds no specks or rulings
_SPECK = 0.02  # of all the ink
_GRAIN = 0.1  # of the strongest ink


def frame_if_clean(picture: Image.Image, framing: Framing, side: int) -> np.ndarray | None:
    """A float32 grey image; or None if there may be more than the character in the picture."""
    small = flattened(picture)
    ink = contrast(small)
    if not ink.any():
        return None
    if not (is_plain(ink) if max(picture.size) <= _THUMBNAIL else _is_alone(ink)):
        ink = _evenly_lit(small)
        if not _is_alone(ink):
            return None
    character = ((cropped(ink) - _GRAIN) / (1 - 2 * _GRAIN)).clip(0, 1)
    longer, pen = max(character.shape), framing.pen / framing.size
    if (extra := round((pen * longer - float(pen_width(character))) / (1 - pen))) > 0:
        character = cropped(ndimage.maximum_filter(np.pad(character, extra // 2 + 1), extra + 1))
    return placed(character, framing, side)


def _is_alone(ink: np.ndarray) -> bool:
    """Whether there is a character of some size, with a clear margin, no shadow or specks."""
    if not ink.any() or border(ink).max() > FAINT / 2:
        return False
    inked = ink > _GRAIN
    if (inked & ~ndimage.maximum_filter(ink > 0.5, 5)).sum() > inked.sum() / 5:
        return False
    marks, _ = ndimage.label(cropped(ink) > FAINT, np.ones((3, 3)))
    areas = np.bincount(marks.ravel())[1:]
    return max(marks.shape) >= SIDE and areas.min() >= _SPECK * areas.sum()


def _evenly_lit(picture: Image.Image) -> np.ndarray:
    """The contrast with a smooth sheet of light, fitted to the border."""
    grey = np.asarray(picture.convert("L"), np.float32)
    y, x = np.indices(grey.shape, np.float32) / max(grey.shape)
    terms = np.stack([x**0, x, y, x * x, x * y, y * y])
    paper = np.tensordot(np.linalg.lstsq(border(terms).T, border(grey))[0], terms, 1)
    ink = np.abs(grey - paper) / (np.abs(paper) + 48)  # shadow dims ink and paper alike
    return ink / ink.max() if ink.max() > _GRAIN else 0 * ink
