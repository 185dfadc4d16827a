"""Telling ink from paper, shadow and desk.

No one threshold suits every photo. So both polarities, three pen widths and a few thresholds are
all tried, and the winner is the one that yields the most convincing stroke: long, thin, and with
a sharp edge all the way round.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

_FAINTEST = 0.035  # of the paper's brightness
_BROAD = 0.08  # of the picture: a mark as wide as this scores half
_SHORTEST = 5  # pixels


@dataclass(frozen=True)
class Marks:
    """Connected patches of ink. Patch i is where the (H, W) `labels` equal i + 1."""

    labels: np.ndarray
    boxes: np.ndarray  # (n, 2, 2): the first (y, x), and one past the last
    areas: np.ndarray
    outlines: np.ndarray  # their lengths
    sharpness: np.ndarray  # the step in brightness across the outline
    scores: np.ndarray  # how much like a pen's stroke each one is


def find_marks(pixels: np.ndarray) -> Marks | None:
    """The best division into ink and paper of (H, W, C) pixels in 0..255; None if all is paper."""
    channels = np.ascontiguousarray(np.moveaxis(pixels, 2, 0).round(), np.uint8)
    padded = _pad(channels, 1, "edge")
    steps = (_sweep(np.maximum, padded, 3) - _sweep(np.minimum, padded, 3)).max(axis=0)
    grain = float(np.percentile(steps[::3, ::3], 25))
    # The root makes an outline that is sharp throughout beat one that is very sharp in part.
    edges = np.sqrt(np.maximum(steps - grain, 0))
    trials = (
        _measure(strength > level, edges)
        for polarity in (channels, 255 - channels)
        for strength in _ink_strengths(polarity)
        for level in _levels(strength)
    )
    best = max(trials, key=lambda marks: marks.scores.max(), default=None)
    if best is None or best.scores.max() == 0:
        return None
    return best if best.sharpness[best.scores.argmax()] > 1.5 * grain + 2 else None


def _ink_strengths(channels: np.ndarray) -> Iterator[np.ndarray]:
    """How much darker each pixel is than the paper around it, for three widths of pen."""
    # Repeating the border makes a dark margin a wide region, hence not ink. The widest pen mirrors
    # it instead, to keep the strokes that lie along the border of a close crop.
    for share, border in ((28, "edge"), (8, "edge"), (2, "reflect")):
        half = max(channels.shape[1:]) // share // 2 + 1
        padded = _pad(channels, 2 * half, border)
        paper = _sweep(np.minimum, _sweep(np.maximum, padded, 2 * half + 1), 2 * half + 1)
        darker = np.sqrt(np.square(paper - channels, dtype=np.float32).mean(axis=0))
        yield darker / (
            paper.mean(axis=0, dtype=np.float32) + 48
        )  # shadow dims ink and paper alike


def _pad(channels: np.ndarray, margin: int, mode: Any) -> np.ndarray:
    return np.pad(channels, ((0, 0), (margin, margin), (margin, margin)), mode)


def _sweep(extreme: np.ufunc, channels: np.ndarray, side: int) -> np.ndarray:
    """The extreme of each square that fits in (C, H, W). Doubling far outruns SciPy's filters."""
    covered = 1
    while step := min(covered, side - covered):
        channels = extreme(channels[:, step:], channels[:, :-step])
        channels = extreme(channels[:, :, step:], channels[:, :, :-step])
        covered += step
    return channels


def _levels(strength: np.ndarray) -> list[float]:
    """Thresholds between the grain of the paper and the strongest ink."""
    low, floor = np.percentile(strength[::3, ::3], [10, 35])
    above_grain = floor + max(5 * (floor - low), _FAINTEST)
    peak = strength.max()
    levels = {max(floor + share * (peak - floor), above_grain) for share in (0.5, 0.28, 0.12)}
    return sorted((level for level in levels if level < peak), reverse=True)


def _measure(ink: np.ndarray, edges: np.ndarray) -> Marks:
    labels, count = ndimage.label(ink, np.ones((3, 3)))
    boxes = np.array(
        [[(y.start, x.start), (y.stop, x.stop)] for y, x in ndimage.find_objects(labels)]
    )
    y, x = np.divmod(np.flatnonzero(ink), ink.shape[1])
    owner = labels[y, x] - 1
    areas = np.bincount(owner)
    around = np.pad(ink, 1)
    outer = ~(around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:])[y, x]
    y, x, owner = y[outer], x[outer], owner[outer]
    outlines = np.bincount(owner)

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values, count) / outlines

    height, width = ink.shape
    inset = np.minimum(np.minimum(y, height - 1 - y) / height, np.minimum(x, width - 1 - x) / width)
    seen = mean(inset > 0)  # where the picture's border cuts a mark, there is no edge to judge
    sharpness = (mean(edges[y, x] * (inset > 0)) / np.maximum(seen, 1e-9)) ** 2
    spans = boxes[:, 1] - boxes[:, 0]
    longer = spans.max(axis=1)
    slender = np.maximum(1 - areas / longer**2 / 0.72, 0)  # 0 for a speck or a sheet of paper
    breadth = 2 * areas / outlines / (_BROAD * max(height, width))
    scores = outlines * seen * sharpness**1.5 * slender**2 / (1 + breadth**2)
    scores[longer < _SHORTEST] = 0

    # A frame runs round the picture's margin, and along the sides of its own box.
    (top, left), (bottom, right) = boxes[owner].transpose(1, 2, 0)
    to_side = np.minimum.reduce([y - top, bottom - y, x - left, right - x]) / longer[owner]
    is_frame = (mean((inset < 0.2) & (to_side < 0.07)) > 0.9) & (spans / ink.shape > 0.6).any(1)
    at_border = mean(inset < 0.03) > 0  # as fingers, pens and desks are
    scores *= np.where(is_frame, 0.02, np.where(at_border, 0.3, 1))
    return Marks(labels, boxes, areas, outlines, sharpness, scores)
