"""A photo or scan of one character, redrawn as the network's data set would have it."""

import numpy as np
from PIL import Image
from scipy import ndimage

from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.photo.grouping import character_ink
from cnn_explorable.ink.photo.rulings import erase_rulings
from cnn_explorable.ink.photo.separation import find_marks
from cnn_explorable.ink.raster import rasterise_points

_SEARCH_SIDE = 512
_CLOSE_UP_SIDE = 256
_SMALLEST_SIDE = 112
_ENOUGH_DETAIL = 48  # pixels along the character


def frame_photo(picture: Image.Image, framing: Framing, side: int) -> np.ndarray:
    """The character in an L, LA, RGB or RGBA picture, as a framed float32 (side, side) image."""
    ink = _find_character(picture, _SEARCH_SIDE)
    rows, columns = ndimage.find_objects(ink.astype(np.uint8))[0]
    size = max(ink[rows, columns].shape)
    if size < _ENOUGH_DETAIL and max(picture.size) > _SEARCH_SIDE:
        box = np.array(
            [columns.start - size, rows.start - size, columns.stop + size, rows.stop + size]
        )
        box = (box * max(picture.size) / max(ink.shape)).clip(0, picture.size * 2)
        ink = _find_character(picture.crop(tuple(box)), _CLOSE_UP_SIDE)
    return _redraw(ink, framing, side)


def _find_character(picture: Image.Image, longest: int) -> np.ndarray:
    """The character's (H, W) mask, in a copy of the picture no larger than `longest`."""
    scale = np.clip(max(picture.size), _SMALLEST_SIDE, longest) / max(picture.size)
    found = find_marks(erase_rulings(calmed(scaled_pixels(picture, scale))))
    if found is None:
        raise InputError(
            "The picture looks blank. Write the character larger or darker, or come closer."
        )
    return character_ink(*found)


def scaled_pixels(picture: Image.Image, scale: float) -> np.ndarray:
    """Float32 (H, W, 1 or 3) pixels in 0..255, of the picture at `scale` times its size."""
    width, height = (max(round(side * scale), 1) for side in picture.size)
    # Reducing by a whole factor first is much faster, and Pillow skips it when there is alpha.
    small = picture.reduce(max(int(1 / scale), 1)).resize((width, height), Image.Resampling.BICUBIC)
    pixels = np.atleast_3d(np.asarray(small, np.float32))
    if small.has_transparency_data:
        pixels = _without_alpha(pixels[:, :, :-1], pixels[:, :, -1:] / 255)
    return pixels


def calmed(pixels: np.ndarray) -> np.ndarray:
    """A slight blur calms the grain, and evens out hairlines that fall between pixels."""
    return ndimage.gaussian_filter(pixels, (0.7, 0.7, 0), radius=1)


def _without_alpha(colour: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """What is opaque is either the ink itself, or a cut-out of paper with ink on it."""
    opaque = alpha[:, :, 0] >= alpha.max() / 2
    box = opaque.any(axis=0).sum() * opaque.any(axis=1).sum()
    if opaque.sum() > box / 2 and np.ptp(colour[opaque], axis=0).max() > 32:
        return colour * alpha + np.median(colour[opaque], axis=0) * (1 - alpha)
    return 255 * (1 - alpha)


def _redraw(ink: np.ndarray, framing: Framing, side: int) -> np.ndarray:
    """Go over the middle of each stroke with the data set's pen, whatever pen made it."""
    ink = np.pad(ink[ndimage.find_objects(ink.astype(np.uint8))[0]], 1)
    zoom = -(-2 * _SMALLEST_SIDE // max(ink.shape))  # so that a thin stroke has a middle
    middle, spread = stroke_middles(ink, zoom)
    return rasterise_points(middle, spread, framing, side)


def stroke_middles(ink: np.ndarray, zoom: int) -> tuple[np.ndarray, float]:
    """The (x, y) of a band along the strokes of a padded mask, enlarged; and the band's width."""
    ink = ndimage.zoom(ink.astype(np.float32), zoom, order=1) > 0.4
    depth = ndimage.distance_transform_edt(ink)
    half_width = np.median(depth[ink & (depth == ndimage.maximum_filter(depth, 3))])
    # Thin parts are judged by their own depth, and junctions and blots by the usual depth.
    deepest = np.minimum(ndimage.maximum_filter(depth, 2 * int(half_width / 2) + 3), half_width)
    middle = np.argwhere(ink & (depth >= 0.8 * deepest - 0.5))
    return middle[:, ::-1], 0.4 * half_width
