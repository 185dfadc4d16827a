"""What kind of pictures a set holds, and how its square images are framed."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from cnn_explorable.data.sampling import sample_rows
from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING, Framing
from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.ink.shrinking import FAINT, border, contrast, cropped, flattened

KINDS = ("writing", "shapes", "scenes")
_SOLID = 0.36  # the widest disc that fits in the ink, over the ink's longer side
_BUSY = 0.12  # the slope that a quarter of the picture exceeds, over the steepest
_TINGED, _SHADING, _LEAST_THING = 0.045, 2, 0.02  # of a hue; of 255; of the picture
_SAMPLE = 2000


def kind_of(pictures: Sequence[Image.Image]) -> str:
    votes = Counter(filter(None, map(_kind, pictures)))
    return max(KINDS, key=lambda kind: votes[kind])


def _kind(picture: Image.Image) -> str | None:
    ink = contrast(picture)
    if not ink.any():
        return None
    if _shows_a_thing(picture):
        return "scenes"
    if is_plain(ink):
        mask = np.pad(cropped(ink) > FAINT, 1)
        widest = 2 * ndimage.distance_transform_edt(mask).max() - 1
        return "shapes" if widest > max(_SOLID * (max(mask.shape) - 2), 4) else "writing"
    grey = np.asarray(flattened(picture).convert("L").resize((64, 64)), np.float32)
    usual, steepest = np.percentile(np.hypot(*np.gradient(grey)), [75, 99.5])
    return "scenes" if usual > _BUSY * steepest else "writing"


def _shows_a_thing(picture: Image.Image) -> bool:
    """A solid thing with colour and shading of its own, and no writing on it; such as a hand."""
    if picture.mode == "L":
        return False
    colours = np.asarray(picture.convert("RGB").resize((64, 64)), np.float32) + 16
    hues = colours / colours.sum(axis=2, keepdims=True)  # which a shadow leaves alone
    around = np.median(border(np.moveaxis(hues, 2, 0)), axis=1)
    tinged, apart = (np.abs(hues - other).max(axis=2) > _TINGED for other in (1 / 3, around))
    thing = ndimage.binary_opening(tinged & apart, np.ones((10, 10)))
    inside, grey = (
        ndimage.binary_erosion(ndimage.binary_fill_holes(thing), iterations=2),
        colours.mean(axis=2),
    )
    if inside.mean() < _LEAST_THING:
        return False
    strokes = grey < 0.75 * ndimage.grey_closing(grey, 7)
    return bool(grey[inside].std() > _SHADING and strokes[inside].mean() < 0.02)


def has_colour(pictures: Sequence[Image.Image]) -> bool:
    """A grey picture that was saved in colour has none."""
    spreads = (np.ptp(np.atleast_3d(np.asarray(picture)), axis=2) for picture in pictures)
    return 4 * sum((spread > 16).mean() > 0.01 for spread in spreads) > len(pictures)


def is_plain(ink: np.ndarray) -> bool:
    """Whether most of the border has one colour."""
    return (border(ink) < 0.1).mean() > 0.6


def measured_framing(images: np.ndarray, labels: np.ndarray) -> Framing:
    """The framing that draws most like these uint8 images."""
    sample, side = images[sample_rows(labels, _SAMPLE)].astype(np.float32), images.shape[1]
    sample = sample.max(axis=3) if sample.ndim == 4 else sample
    peaks = sample.max(axis=(1, 2), keepdims=True)
    ink = (sample / np.maximum(peaks, 1))[peaks.ravel() > 0]
    if not len(ink):
        return DIGIT_FRAMING
    inked = np.stack([ink.max(axis=1), ink.max(axis=2)], axis=1) >= 0.5  # (N, x or y, side)
    first, end = inked.argmax(axis=2), side - inked[:, :, ::-1].argmax(axis=2)
    profiles = np.stack([ink.sum(axis=1), ink.sum(axis=2)], axis=1)
    masses = profiles @ np.arange(side) / profiles.sum(axis=2)
    by_mass = masses.std(axis=0).sum() < ((first + end) / 2).std(axis=0).sum()
    centre: Any = "mass" if by_mass else "box"
    size = max(round(float(np.median((end - first).max(axis=1))) * SIDE / side), 4)
    pen = float(np.median(pen_width(ink))) * SIDE / side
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
