"""What kind of pictures a set holds, and how its 28×28 images are framed."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from cnn_explorable.data.sampling import sample_rows
from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING, SIDE, Framing
from cnn_explorable.ink.shrinking import FAINT, border, contrast, cropped, flattened

KINDS = ("writing", "shapes", "scenes")
_SOLID = 0.36  # the widest disc that fits in the ink, over the ink's longer side
_BUSY = 0.12  # the slope that a quarter of the picture exceeds, over the steepest
_SAMPLE = 2000


def kind_of(pictures: Sequence[Image.Image]) -> str:
    votes = Counter(filter(None, map(_kind, pictures)))
    return max(KINDS, key=lambda kind: votes[kind])


def _kind(picture: Image.Image) -> str | None:
    ink = contrast(picture)
    if not ink.any():
        return None
    if is_plain(ink):
        mask = np.pad(cropped(ink) > FAINT, 1)
        widest = 2 * ndimage.distance_transform_edt(mask).max() - 1
        return "shapes" if widest > max(_SOLID * (max(mask.shape) - 2), 4) else "writing"
    grey = np.asarray(flattened(picture).convert("L").resize((64, 64)), np.float32)
    usual, steepest = np.percentile(np.hypot(*np.gradient(grey)), [75, 99.5])
    return "scenes" if usual > _BUSY * steepest else "writing"


def is_plain(ink: np.ndarray) -> bool:
    """Whether most of the border has one colour."""
    return (border(ink) < 0.1).mean() > 0.6


def measured_framing(images: np.ndarray, labels: np.ndarray) -> Framing:
    """The framing that draws most like these uint8 (N, 28, 28) images."""
    sample = images[sample_rows(labels, _SAMPLE)].astype(np.float32)
    peaks = sample.max(axis=(1, 2), keepdims=True)
    ink = (sample / np.maximum(peaks, 1))[peaks.ravel() > 0]
    if not len(ink):
        return DIGIT_FRAMING
    inked = np.stack([ink.max(axis=1), ink.max(axis=2)], axis=1) >= 0.5  # (N, x or y, 28)
    first, end = inked.argmax(axis=2), SIDE - inked[:, :, ::-1].argmax(axis=2)
    profiles = np.stack([ink.sum(axis=1), ink.sum(axis=2)], axis=1)
    masses = profiles @ np.arange(SIDE) / profiles.sum(axis=2)
    by_mass = masses.std(axis=0).sum() < ((first + end) / 2).std(axis=0).sum()
    centre: Any = "mass" if by_mass else "box"
    size = max(round(float(np.median((end - first).max(axis=1)))), 4)
    pen = float(np.median(pen_width(ink)))
    for known in (DIGIT_FRAMING, LETTER_FRAMING):  # so that a part of MNIST is framed as all of it
        if centre == known.centre and abs(size - known.size) <= 1 and abs(pen - known.pen) < 0.7:
            return known
    return Framing(size, centre, min(max(round(pen, 1), 1), size / 4))


def pen_width(ink: np.ndarray) -> np.ndarray:
    """Twice the area of (..., H, W) ink over the length of its outline."""
    padded = np.pad(ink, [(0, 0)] * (ink.ndim - 2) + [(1, 1)] * 2)
    corner = padded[..., :-1, :-1]
    outline = np.hypot(padded[..., 1:, :-1] - corner, padded[..., :-1, 1:] - corner)
    return 2 * ink.sum(axis=(-2, -1)) / outline.sum(axis=(-2, -1))
