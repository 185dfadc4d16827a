"""Which marks make up the character: its strokes and the dot of an i, but no specks."""

import numpy as np

from cnn_explorable.ink.photo.components import Components


def character_ink(marks: Components, main: int) -> np.ndarray:
    """The (H, W) mask of the main mark and of the marks that belong with it."""
    low, high = marks.boxes[:, 0], marks.boxes[:, 1]
    lengths = (high - low).max(axis=1)
    pen = marks.widths[main]
    same_ink = marks.sharpness > 0.35 * marks.sharpness[main]
    # Frames and things cut off by the border score far less for their length than strokes do.
    stroke_like = marks.scores / marks.outlines > 0.1 * marks.scores[main] / marks.outlines[main]

    chosen = np.arange(len(lengths)) == main
    while True:
        first, last = low[chosen].min(axis=0), high[chosen].max(axis=0)
        size = (last - first).max()
        gaps = np.maximum(low - last, first - high).clip(0)  # (n, 2), between boxes
        # A longer mark may lie further off: the bar of a 5, or the second half of a K.
        reach = np.minimum(0.7 * lengths, 0.35 * size)
        distances = np.hypot(*gaps.T)
        close = (distances < 0.12 * size) & (lengths < 1.25 * size)  # a T's bar looks like a frame
        joins = same_ink & (stroke_like | close) & (distances <= reach) & ~chosen
        joins &= lengths > max(2 * pen, 0.08 * size)
        if not joins.any():
            break
        chosen |= joins

    if _ends_in_a_stem(np.append(False, chosen)[marks.labels][first[0] : last[0]], pen):
        dots = same_ink & (marks.areas > 0.4 * pen**2) & (lengths < max(0.5 * size, 2 * pen))
        dots &= (high[:, 0] <= first[0]) & (gaps[:, 0] < size) & (gaps[:, 1] < 0.35 * size)
        if dots.any():
            chosen[(marks.areas * dots).argmax()] = True
    return np.append(False, chosen)[marks.labels]


def _ends_in_a_stem(ink: np.ndarray, pen: float) -> bool:
    """Whether the top of the (rows, W) ink is one narrow upright, as under the dot of an i or j."""
    columns = np.flatnonzero(ink[: len(ink) // 12 + 1].any(axis=0))
    return bool(np.ptp(columns) < pen + 0.3 * len(ink))
