"""Strokes to pixels: ink is whatever lies within half a pen's width of the path."""

from dataclasses import replace

import numpy as np

from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import SIDE

_STEP = 0.2  # pixels between samples of the path; its edge then ripples by under 0.01 pixel
_MAX_SAMPLES = 20_000  # reached only by a path that could black out the square ten times over


def rasterise(drawing: Drawing, framing: Framing, side: int = SIDE) -> np.ndarray:
    """A drawing that has strokes, as a framed float32 (side, side) image."""
    points = _fit(np.concatenate(drawing.strokes), framing.size - framing.pen)
    ends = np.cumsum([len(stroke) for stroke in drawing.strokes])
    return _paint_centred(_sample(points, ends), framing, side)


def rasterise_points(
    points: np.ndarray, width: float, framing: Framing, side: int = SIDE
) -> np.ndarray:
    """The same for (n, 2) points that fill lines `width` wide; the pen makes up the rest."""
    drawn = width * (framing.size - framing.pen) / max(np.ptp(points, axis=0).max(), 1)
    framing = replace(framing, pen=max(framing.pen - drawn, framing.pen / 2))
    path = _fit(points, framing.size - framing.pen)
    return _paint_centred(path[:: len(path) // _MAX_SAMPLES + 1], framing, side)


def _paint_centred(path: np.ndarray, framing: Framing, side: int) -> np.ndarray:
    """`path` is in 28ths of the square."""
    zoom = side / SIDE
    image = _paint(path * zoom, framing, side)
    if framing.centre == "mass":
        image = _paint(path * zoom + framing.shift_to_mass(image), framing, side)
    return image


def _fit(points: np.ndarray, size: float) -> np.ndarray:
    """Centre the box of (n, 2) points in the square, with its longer side `size`."""
    points = points / 2 - points[0] / 2  # halved, so that no difference can overflow
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    longer = span.max() or 1.0
    return ((points - low) / longer - span / longer / 2) * size + SIDE / 2


def _sample(points: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Evenly spaced (m, 2) points along all strokes, where `ends` says where each one stops.

    Spacing by length makes the image, and the time it takes, independent of the pointer's rate.
    """
    lengths = np.hypot(*np.diff(points, axis=0).T)
    lengths[ends[:-1] - 1] = 0  # the pen is lifted between strokes
    travelled = np.concatenate([[0], np.cumsum(lengths)])
    marks = np.arange(0, travelled[-1], max(_STEP, travelled[-1] / _MAX_SAMPLES))
    along = np.stack([np.interp(marks, travelled, axis) for axis in points.T], axis=1)
    return np.concatenate([along, points[:1], points[ends[:-1]], points[ends - 1]])


def _paint(path: np.ndarray, framing: Framing, side: int) -> np.ndarray:
    """Shade each pixel by its distance to the nearest of the (m, 2) points of `path`."""
    edge = max(framing.edge * side / SIDE, 1)
    reach = (framing.pen * side / SIDE + edge) / 2
    # Each point can only ink the few columns and rows around it: (m, 2, window).
    near = np.ceil(path - 0.5 - reach).astype(int)[:, :, None] + np.arange(int(2 * reach) + 1)
    near = near.clip(0, side - 1)
    gaps = (near + 0.5 - path[:, :, None]) ** 2
    pixels = near[:, 1, :, None] * side + near[:, 0, None, :]
    nearest = np.full(side * side, np.inf)
    np.minimum.at(nearest, pixels.ravel(), (gaps[:, 1, :, None] + gaps[:, 0, None, :]).ravel())
    shade = (reach - np.sqrt(nearest)) / edge
    return shade.clip(0, 1).astype(np.float32).reshape(side, side)
