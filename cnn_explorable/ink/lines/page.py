"""Every piece of ink in a photo of a page, picked out by its likeness to one good stroke."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage

from cnn_explorable.ink.lines.find_writing import WritingArea, find_writing
from cnn_explorable.ink.lines.pieces import Piece, check_count
from cnn_explorable.ink.photo.character import calmed, scaled_pixels, stroke_middles
from cnn_explorable.ink.photo.rulings import erase_rulings
from cnn_explorable.ink.photo.separation import darkness, paper_levels, strongest_near

_PIXELS, _LONGEST_SIDE = 1_200_000, 4_000
_DETAIL = (40, 72)  # pixels up a character, where there is room
_FAINTEST, _FAINT = 0.3, 0.42  # of the specimen's darkness


def photo_pieces(picture: Image.Image) -> list[Piece]:
    """The marks of an L, LA, RGB or RGBA picture, in its own pixels."""
    if (seen := find_writing(picture)) is None:
        return []
    part = picture.crop(tuple(seen.box))
    scale = min(
        np.clip(seen.size, *_DETAIL) / seen.size,
        math.sqrt(_PIXELS / (part.width * part.height)),
        _LONGEST_SIDE / max(part.size),
    )
    grey = _grey(scaled_pixels(part, scale), seen, scale)
    unit = np.divide(part.size, grey.shape[::-1])
    x, y = ((seen.specimen - seen.box[:2]) / unit).astype(int).T
    specimen = np.ravel_multi_index((y, x), grey.shape, "clip")
    labels, peaks = _marks(grey, specimen, seen.pen * scale)
    areas = np.bincount(labels.ravel(), minlength=len(peaks))
    kept = np.flatnonzero((peaks > _FAINTEST) & (areas > 2))
    check_count(len(kept))

    pieces, inked, boxes = [], [], ndimage.find_objects(labels)
    for number in kept:
        rows, columns = boxes[number - 1]
        mask = np.pad(labels[rows, columns] == number, 1)
        pen = 2.5 * areas[number] / (np.diff(mask, axis=0).sum() + np.diff(mask, axis=1).sum())
        shares = np.divide(mask.shape, grey.shape)
        if max(mask.shape) > 60 * pen and shares.min() > 0.5 and shares.max() > 0.8:
            continue  # a frame, or the rim of the sheet
        middle, spread = _middle(mask, pen)
        ink = (middle + np.array([columns.start, rows.start]) - 0.5) * unit + seen.box[:2]
        in_margin = not ((seen.core[:2] <= ink) & (ink <= seen.core[2:])).all(axis=1).any()
        if in_margin and (
            0 in (rows.start, columns.start)
            or np.equal((rows.stop, columns.stop), grey.shape).any()
        ):
            continue  # the desk
        pieces.append(Piece(ink, ink, pen * unit[0], spread * unit[0], peaks[number] < _FAINT))
        inked.append(areas[number])
    if not pieces:
        return []
    pen = np.quantile([piece.pen for piece in pieces], 0.5, weights=inked, method="inverted_cdf")
    return [replace(p, pen=pen, faint=p.faint or p.pen < 0.45 * pen) for p in pieces]


def _grey(pixels: np.ndarray, seen: WritingArea, scale: float) -> np.ndarray:
    """One uint8 channel without rulings, in which the ink is dark whatever its colour."""
    contrast = np.resize(seen.contrast, pixels.shape[2])
    weights = contrast / max(abs(contrast).sum(), 1e-6)
    grey = pixels @ weights[:, None] - 255 * weights.clip(max=0).sum()
    grey = erase_rulings(calmed(grey), longest_stroke=2.5 * seen.size * scale)
    return grey[:, :, 0].round().clip(0, 255).astype(np.uint8)


def _marks(grey: np.ndarray, specimen: np.ndarray, pen: float) -> tuple[np.ndarray, np.ndarray]:
    """(H, W) labels from 1, and each one's greatest darkness, where the specimen's is 1."""
    darker = darkness(grey[None], int(1.5 * pen) + 3, "reflect")
    floor, above_grain = paper_levels(darker)
    full = max(np.percentile(darker.ravel()[specimen], 90), above_grain)
    above_grain = min(above_grain, full / 2)  # a desk's grain is not the paper's
    strength = (darker - floor) / (full - floor)
    # A stroke ends at half its own strength, so that pale ones stay and bold ones do not spread.
    ink = strength > np.maximum(0.45 * strongest_near(strength, int(pen / 3) + 2), 0.2)
    ink &= darker > above_grain
    labels, count = ndimage.label(ink, np.ones((3, 3)))

    steps = strongest_near(grey, 1) - (255 - strongest_near(255 - grey, 1))
    peaks, sharpest = np.zeros((2, count + 1))
    np.maximum.at(peaks, labels[ink], strength[ink].astype(float))
    np.maximum.at(sharpest, labels[ink], steps[ink].astype(float))
    return labels, peaks * (sharpest > 0.28 * np.percentile(steps.ravel()[specimen], 90))


def _middle(mask: np.ndarray, pen: float) -> tuple[np.ndarray, float]:
    """As `stroke_middles`, in the mask's own pixels."""
    zoom = math.ceil(6 / pen) if mask.size < 20_000 else 1  # so that a thin stroke has a middle
    middle, spread = stroke_middles(mask, zoom)
    shape = np.array(mask.shape[::-1])
    return middle[:: len(middle) // (600 + 2 * sum(mask.shape)) + 1] * (shape - 1) / (
        zoom * shape - 1
    ), spread / zoom
