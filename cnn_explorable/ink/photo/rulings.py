"""Ruled and squared paper, made plain."""

import numpy as np
from scipy import ndimage

_ACROSS = 13  # a median over this many pixels removes a line of up to half as many
_STRIPS = 32
_STEEPEST = 0.2  # a slope of about 11°
_FAINTEST = 4.0  # of 255


def erase_rulings(pixels: np.ndarray, longest_stroke: float | None = None) -> np.ndarray:
    """(H, W, C) pixels in 0..255, without the thin straight lines that cross the whole picture.

    Unless the `longest_stroke` of the writing is known, strokes are told from rulings by guesswork.
    """
    for _ in range(2):
        if pixels.shape[1] >= max(_STRIPS, longest_stroke or 0):
            pixels = _erase_level_lines(pixels, wary=longest_stroke is None)
        pixels = pixels.transpose(1, 0, 2)
    return np.ascontiguousarray(pixels)


def _erase_level_lines(pixels: np.ndarray, wary: bool) -> np.ndarray:
    width = pixels.shape[1]
    half = _ACROSS // 2
    padded = np.pad(pixels, ((half, half), (0, 0), (0, 0)), mode="edge")
    grey = np.ascontiguousarray(padded.T).mean(axis=0)
    # SciPy's median is many times faster in one dimension, so the columns go end to end.
    plain = ndimage.median_filter(grey.ravel(), _ACROSS).reshape(grey.shape)
    thin = abs(grey - plain).T[half:-half]

    expected = np.zeros(thin.shape, np.float32)
    columns = np.arange(width)
    for row, slope in _find_lines(thin, wary):
        centre = np.rint(row + slope * (columns / width - 0.5)).astype(int)
        band = (centre + np.arange(-4, 5)[:, None]).clip(0, len(thin) - 1)
        widened = ndimage.maximum_filter1d(thin[band, columns], 3, axis=0)
        profile = ndimage.maximum_filter1d(np.percentile(widened, 35, axis=1), 3)
        expected[band, columns] = np.maximum(expected[band, columns], profile[:, None])
    # Writing that runs along a line is darker than the line, and stays. Writing that crosses
    # a line stays too, since the median follows it.
    y, x = np.nonzero(thin < 1.6 * expected)
    erased = pixels.copy()
    erased[y, x] = np.sort(padded[y[:, None] + np.arange(_ACROSS), x[:, None]], axis=1)[:, half]
    return erased


def _find_lines(thin: np.ndarray, wary: bool) -> list[tuple[int, float]]:
    """Each ruling's middle row and its fall across the picture, by a coarse Hough transform."""
    height, width = thin.shape
    starts = np.linspace(0, width, _STRIPS, endpoint=False).astype(int)
    strips = np.add.reduceat(thin, starts, axis=1) * _STRIPS / width
    strips = ndimage.maximum_filter1d(strips, 3, axis=0)  # paper is never quite flat
    noise = np.percentile(strips, 25)

    steepest = int(_STEEPEST * width)
    falls = np.arange(-steepest, steepest + 1, max(2, width // 300))
    offsets = np.rint(falls[:, None] * ((np.arange(_STRIPS) + 0.5) / _STRIPS - 0.5)).astype(int)
    rows = np.arange(height)[:, None, None] + offsets
    along = strips[rows.clip(0, height - 1), np.arange(_STRIPS)]  # (H, falls, strips)
    support = np.sort(along, axis=2)[:, :, _STRIPS // 3]  # what two thirds of the line reach
    best = (support + along.mean(axis=2)).argmax(axis=1)
    support, along = support[np.arange(height), best], along[np.arange(height), best]

    runs, count = ndimage.label(support > 2 * noise + _FAINTEST)
    found = np.array(ndimage.maximum_position(along.mean(axis=1), runs, range(1, count + 1)), int)
    found = found.ravel()
    if len(found) >= 4:  # close rulings may share a run, so take every peak
        strength = along.mean(axis=1)
        found = np.flatnonzero((runs > 0) & (strength == ndimage.maximum_filter1d(strength, 5)))
    elif wary:  # so few could be the bars of a large E, unless they leave the picture
        found = found[along[found][:, [0, -1]].min(axis=1) > support[found] / 2]
    if wary and len(found) == 1 and support[found[0]] > 0.5 * thin.max():
        return []  # the bar of a close-cropped H
    return [(int(row), float(falls[best[row]])) for row in found]
