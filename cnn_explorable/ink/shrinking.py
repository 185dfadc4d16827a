"""Pictures shrunk with their own greys or colours, where redrawing them with a pen would not do."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image, ImageOps

from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import DIGIT_FRAMING, Framing
from cnn_explorable.ink.input_shape import SIDE, InputShape, in_every_channel

WORKING_SIDE = 256
FAINT = 0.25  # of the strongest ink: anything weaker is paper
_LEAST_CONTRAST = 8  # of 255


@dataclass(frozen=True)
class PictureFraming(Framing):
    """For sets that are not writing. Drawings still use the pen; photos are never redrawn.

    "shapes" are cut out of their plain background. "scenes" keep their middle square.
    """

    kind: Literal["shapes", "scenes"]

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind not in ("shapes", "scenes"):
            raise InputError(f"A framing's kind is 'shapes' or 'scenes', not {self.kind!r}.")


SCENE_FRAMING = PictureFraming(26, "box", 2.5, "scenes")


def usual_framing(shape: InputShape) -> Framing:
    return SCENE_FRAMING if shape[2] > 1 else DIGIT_FRAMING


def is_for_photographs(framing: Framing | None) -> bool:
    """Then a value is light, and not ink."""
    return getattr(framing, "kind", None) == "scenes"


def shrink(picture: Image.Image, framing: PictureFraming, shape: InputShape) -> np.ndarray:
    """An L, LA, RGB or RGBA picture as a float32 image."""
    side, _, channels = shape
    if framing.kind == "scenes":
        square = ImageOps.fit(in_mode_for(flattened(picture), channels), (side, side))
        return np.asarray(square, np.float32) / 255
    ink = contrast(picture)
    if not ink.any():
        raise InputError("The picture looks blank. Give one with more contrast.")
    return in_every_channel(placed(cropped(ink), framing, side), channels)


def in_mode_for(picture: Image.Image, channels: int) -> Image.Image:
    return picture.convert("L" if channels == 1 else "RGB")


def flattened(picture: Image.Image) -> Image.Image:
    """An L or RGB copy of about `WORKING_SIDE` at most, on paper that shows what is opaque."""
    if (factor := -(-max(picture.size) // WORKING_SIDE)) > 1:
        picture = picture.reduce(factor)
    if not picture.has_transparency_data:
        return picture
    alpha = picture.getchannel("A")
    grey = np.average(np.asarray(picture.convert("L")), weights=np.asarray(alpha) + 1e-9)
    paper = Image.new("RGB", picture.size, "black" if grey > 127 else "white")
    return Image.composite(picture.convert("RGB"), paper, alpha)


def contrast(picture: Image.Image) -> np.ndarray:
    """How far each pixel is from the colour of the border, (H, W) from 0 to 1. Blank is all 0."""
    channels = np.array([np.asarray(band) for band in flattened(picture).split()], np.float32)
    rim = np.sort(border(channels))
    ink = np.abs(channels - rim[:, rim.shape[1] // 2, None, None]).max(axis=0)
    return ink / ink.max() if ink.max() >= _LEAST_CONTRAST else 0 * ink


def border(images: np.ndarray) -> np.ndarray:
    """The outermost pixels of (..., H, W), in one row."""
    sides = (images[..., 0, :], images[..., -1, :], images[..., 0], images[..., -1])
    return np.concatenate(sides, axis=-1)


def cropped(ink: np.ndarray) -> np.ndarray:
    rows, columns = (np.flatnonzero(ink.max(axis=axis) > FAINT) for axis in (1, 0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def placed(ink: np.ndarray, framing: Framing, side: int) -> np.ndarray:
    """Cropped (H, W) ink at the framing's size and place, in a square of `side`."""
    size = framing.size * side / SIDE
    height, width = (max(round(length * size / max(ink.shape)), 1) for length in ink.shape)
    small = Image.fromarray(ink).resize((width, height), Image.Resampling.HAMMING)
    image = np.zeros((side, side), np.float32)
    top, left = (side - height) // 2, (side - width) // 2
    image[top : top + height, left : left + width] = np.asarray(small).clip(0, 1)
    if framing.centre == "mass":
        right, down = np.rint(framing.shift_to_mass(image)).astype(int)
        image = np.roll(image, (down, right), axis=(0, 1))
    return image
