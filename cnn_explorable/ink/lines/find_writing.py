"""A first look at a page, on a small copy: where the writing lies, and what its ink is like."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from cnn_explorable.ink.photo.character import calmed, scaled_pixels
from cnn_explorable.ink.photo.rulings import erase_rulings
from cnn_explorable.ink.photo.separation import find_marks, strongest_near

_PIXELS = 250_000
_LONGEST_SIDE, _SHORTEST_SIDE = 2_000, 84


class WritingArea(NamedTuple):
    """Lengths are in the picture's pixels. The specimen is its most convincing stroke."""

    box: np.ndarray  # left, top, right and bottom, with a margin
    core: np.ndarray  # the same, without the margin
    size: float  # the height of a character, roughly
    pen: float
    contrast: np.ndarray  # for each channel, the paper minus the specimen
    specimen: np.ndarray  # (n, 2) points of it, as (x, y)


def find_writing(picture: Image.Image) -> WritingArea | None:
    """None if the picture is blank."""
    scale = min(
        max(_SHORTEST_SIDE / min(picture.size), 1),
        math.sqrt(_PIXELS / (picture.width * picture.height)),
        _LONGEST_SIDE / max(picture.size),
    )
    ruled = calmed(scaled_pixels(picture, scale))
    dark = _is_dark_ink(ruled.mean(axis=2))
    for pixels in (erase_rulings(ruled), ruled):  # a close crop of 1111 looks like rulings
        if found := find_marks(pixels, dark):
            break
    else:
        return None
    marks, main = found
    specimen = marks.labels == main + 1
    around = strongest_near(specimen, 4) & (marks.labels == 0)
    if not around.any():
        return None

    low, high = marks.boxes[:, 0], marks.boxes[:, 1]
    heights = high[:, 0] - low[:, 0]
    size = np.percentile(heights[marks.scores >= 0.2 * marks.scores[main]], 60)
    # A desk, a finger or the rim of the sheet is blurrier, or runs in from the border.
    at_border = (low == 0).any(axis=1) | (high == specimen.shape).any(axis=1)
    writing = (marks.sharpness > 0.35 * marks.sharpness[main]) & (marks.areas > 2)
    writing &= ~at_border | ((high - low).max(axis=1) < 2 * size)
    writing[main] = True
    core = np.append(low[writing].min(axis=0)[::-1], high[writing].max(axis=0)[::-1]) / scale
    if len(specimen) < 4 * size:  # here, upright strokes may have gone as rulings
        core[[0, 2]] = 0, picture.width
    return WritingArea(
        (core + np.array([-1, -1, 1, 1]) * size / scale).clip(0, picture.size * 2).round(),
        core,
        size / scale,
        marks.widths[main] / scale,
        np.median(pixels[around], axis=0) - pixels[specimen].mean(axis=0),
        (np.argwhere(specimen)[:, ::-1] + 0.5) / scale,
    )


def _is_dark_ink(grey: np.ndarray) -> bool:
    """Ink is what departs from the local median, which follows shadows and a sheet's edges.

    On a full page, the paper between the strokes would pass every test of a stroke's shape.
    """
    step = max(min(grey.shape) // 24, 4)
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(grey, 3 * step, "symmetric"), (6 * step + 1,) * 2
    )
    departure = grey[::3, ::3] - np.median(windows[::3, ::3, ::step, ::step], axis=(2, 3))
    strength = (abs(departure) - 12).clip(0, 40)
    return bool(1.5 * strength[departure < 0].sum() >= strength[departure > 0].sum())
