"""The ways in: from a colour photo to brightness, and from the pad to the frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.ink.pen import paint_strokes
from cnn_explorable.ink.sources import to_picture

DETAIL = 6 * SIDE  # the side of a picture before it is shrunk
PHOTO_SIDE = 2 * SIDE  # few enough pixels to point at one
LUMA = np.array([0.299, 0.587, 0.114])  # as in JPEG, and in Pillow's mode "L"

_PAPER, _INK = np.array([255, 238, 165]), np.array([25, 70, 205])
_MARGIN_INK = np.array([225, 45, 55])


def inked(strokes: Sequence[np.ndarray], pen: float, side: int = DETAIL) -> np.ndarray:
    """(side, side) ink from 0 to 1, for strokes and a pen's width in the unit square."""
    large = 2 * DETAIL
    mask = Image.new("L", (large, large))
    # Pillow counts from the middle of the first pixel.
    paint_strokes(mask, [stroke * large - 0.5 for stroke in strokes], large * pen / 2)
    return np.asarray(mask.resize((side, side), Image.Resampling.BOX), np.float32) / 255


def halfway_framed(
    strokes: Sequence[np.ndarray], pen: float, size: float, side: int
) -> dict[str, np.ndarray]:
    """The pad only shrunk to `side`, then centred too, then with its ink `size` 28ths long."""
    points = np.concatenate(strokes)
    middle, longer = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max()
    zoom = size / SIDE / (longer + pen)
    return {
        "off": inked(strokes, pen, side),
        "centred": inked([stroke - middle + 0.5 for stroke in strokes], pen, side),
        "resized": inked([(stroke - middle) * zoom + 0.5 for stroke in strokes], pen * zoom, side),
    }


def square_photo(source: Any) -> np.ndarray:
    """A picture as uint8 (DETAIL, DETAIL, 3), on white where it is clear or is not square."""
    picture = to_picture(source)
    scale = DETAIL / max(picture.size)
    size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
    small = picture.resize(size, Image.Resampling.BOX).convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", size, "white"), small).convert("RGB")
    return np.asarray(ImageOps.pad(flat, (DETAIL, DETAIL), color="white"))


def made_up_photo(ink: np.ndarray) -> np.ndarray:
    """uint8 (DETAIL, DETAIL, 3): `ink` in blue, on yellow paper with a red margin, unevenly lit."""
    down, across = np.mgrid[:DETAIL, :DETAIL, :1][:2] / DETAIL
    paper = np.where(np.abs(across - 0.1) < 0.012, _MARGIN_INK, _PAPER)
    colours = paper + ink[..., None] * (_INK - paper)
    return (colours * (1 - 0.07 * across - 0.04 * down)).round().astype(np.uint8)


def at_side(picture: np.ndarray, side: int) -> np.ndarray:
    """A square picture of bytes, with or without colours: blocks are averaged, or repeated."""
    return np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BOX))


def brightness(colours: np.ndarray) -> np.ndarray:
    return colours @ LUMA
