"""Connected patches of ink, and how much each looks like the stroke of a pen."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

_BROAD = 0.08  # of the picture: a mark as wide as this scores half
_SHORTEST = 5  # pixels


@dataclass(frozen=True, eq=False)
class Components:
    """Connected patches of ink. Patch i is where the (H, W) `labels` equal i + 1."""

    labels: np.ndarray
    boxes: np.ndarray  # (n, 2, 2): the first (y, x), and one past the last
    areas: np.ndarray
    outlines: np.ndarray  # their lengths
    widths: np.ndarray  # of the pen that would have drawn them
    sharpness: np.ndarray  # the step in brightness across the outline
    scores: np.ndarray  # how much like a pen's stroke each one is


def measure(ink: np.ndarray, edges: np.ndarray, slopes: np.ndarray) -> Components:
    """The marks of an (H, W) mask.

    `edges` is the root of the step in brightness at each pixel, and `slopes` its complex gradient.
    """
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
    widths = 2 * areas / outlines
    breadth = widths / (_BROAD * max(height, width))
    scores = outlines * seen * sharpness**1.5 * slender**2 / (1 + breadth**2)
    scores[longer < _SHORTEST] = 0

    # The two sides of a stroke slope opposite ways. The rim of something larger has only one.
    slope = slopes[y, x]
    one_sided = np.hypot(mean(slope.real), mean(slope.imag)) / (mean(abs(slope)) + 1)
    scores *= (1 - one_sided**2) ** 2

    # A frame runs round the picture's margin, and along the sides of its own box.
    (top, left), (bottom, right) = boxes[owner].transpose(1, 2, 0)
    to_side = np.minimum.reduce([y - top, bottom - y, x - left, right - x]) / longer[owner]
    is_frame = (mean((inset < 0.2) & (to_side < 0.07)) > 0.9) & (spans / ink.shape > 0.6).any(1)
    # Fingers, pens and desks come in from the border; a close-cropped character spans it all.
    at_border = (mean(inset < 0.03) > 0) & (spans / ink.shape < 0.9).any(1)
    scores *= np.where(is_frame, 0.02, np.where(at_border, 0.3, 1))
    scores *= (1 - outlines * (1 - seen) / (2 * (height + width))) ** 4  # paper lines the border
    return Components(labels, boxes, areas, outlines, widths, sharpness, scores)
