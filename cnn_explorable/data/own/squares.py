"""A set's pictures as images of one shape, framed as its networks will frame what they read."""

import math
import os
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from tqdm.auto import tqdm

from cnn_explorable.data.examples import check_size
from cnn_explorable.data.own.clean_writing import frame_if_clean
from cnn_explorable.data.own.guess_framing import (
    KINDS,
    has_colour,
    is_plain,
    kind_of,
    measured_framing,
)
from cnn_explorable.data.own.paper import DARK, on_dark_paper
from cnn_explorable.data.sampling import sample_rows
from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.image import to_image
from cnn_explorable.ink.input_shape import (
    LARGEST_SIDE,
    LEAST_SIDE,
    USUAL_SHAPE,
    InputShape,
    image_shape,
    in_every_channel,
)
from cnn_explorable.ink.shrinking import PictureFraming, border, contrast, flattened, in_mode_for
from cnn_explorable.ink.sources import to_picture

_SAMPLE = 25

Pictures = np.ndarray | Sequence[Any]


class Squares(NamedTuple):
    """`problems` says what is wrong with each picture that was left blank."""

    images: np.ndarray
    framing: Framing
    problems: dict[int, str]
    lost_colour: bool


def to_squares(
    pictures: Pictures,
    labels: np.ndarray,
    wanted: Framing | str | None,
    usual: Framing,
    shape: InputShape | None,
) -> Squares:
    """`wanted` is a framing, one of KINDS, or None to judge. `usual` is the framing for writing."""
    if not isinstance(wanted, Framing | None) and wanted not in KINDS:
        raise InputError(f"framing must be one of {KINDS} or a network's, not {wanted!r}.")
    sample = _sample(pictures, labels)
    coloured = has_colour(sample)
    kind = _kind(wanted) or kind_of(sample)
    side, _, channels = shape = shape or _own_shape(sample, coloured, kind)
    square = bool(sample) and all(picture.size == (side, side) for picture in sample)
    if wanted is None and coloured and channels == 3 and not (square and _on_black(sample)):
        kind = "scenes"  # to redraw them would lose the colours
    framing = _of_kind(kind, usual if kind == "writing" else Framing(26, "box", usual.pen))
    framing = wanted if isinstance(wanted, Framing) else framing
    plain = 2 * sum(is_plain(contrast(picture)) for picture in sample) > len(sample)
    ready = square and (plain or kind == "scenes")
    images, problems = _squares(pictures, framing, shape, ready)
    keeps_colour = coloured and channels == 3 and (ready or kind == "scenes")
    if ready and kind != "scenes" and not keeps_colour:
        grey = images if channels == 1 else images[..., 0]
        images = in_every_channel(on_dark_paper(grey), channels)
    if not isinstance(wanted, Framing) and kind != "scenes":
        measured = measured_framing(images, labels)
        if ready:
            framing = _of_kind(kind, measured)
        elif kind == "writing" and measured.pen > framing.pen + 0.5:  # thick strokes stay so
            framing = replace(framing, pen=measured.pen)
    return Squares(images, framing, problems, coloured and not keeps_colour)


def _kind(wanted: Framing | str | None) -> str | None:
    return getattr(wanted, "kind", "writing") if isinstance(wanted, Framing) else wanted


def _own_shape(sample: list[Image.Image], coloured: bool, kind: str) -> InputShape:
    """Photographs keep their colour, and as much of their size as a network can take."""
    if kind != "scenes" or not sample:
        return USUAL_SHAPE
    side = int(np.clip(np.median([min(each.size) for each in sample]), LEAST_SIDE, LARGEST_SIDE))
    return side, side, 3 if coloured else 1


def _on_black(sample: list[Image.Image]) -> bool:
    """As ink is, in the pad's drawings."""
    return bool(np.median([border(np.asarray(each.convert("L"))) for each in sample]) < DARK)


def _squares(
    pictures: Pictures, framing: Framing, shape: InputShape, ready: bool
) -> tuple[np.ndarray, dict[int, str]]:
    if ready and getattr(pictures, "shape", ())[1:] == image_shape(shape):
        return np.asarray(pictures), {}
    check_size(f"The set, in the shape {shape},", len(pictures), len(pictures) * math.prod(shape))
    images, problems = np.zeros((len(pictures), *image_shape(shape)), np.uint8), {}
    for row, source in enumerate(tqdm(pictures, delay=2, mininterval=0.5, leave=False)):
        try:
            images[row] = _square(source, framing, shape, ready)
        except InputError as error:
            is_file = isinstance(source, str | os.PathLike | zipfile.Path)
            name = source if is_file else f"Image {row}"
            problems[row] = str(error) if str(name) in str(error) else f"{name}: {error}"
    return images, problems


def _of_kind(kind: Any, framing: Framing) -> Framing:
    return framing if kind == "writing" else PictureFraming(**asdict(framing), kind=kind)


def _sample(pictures: Pictures, labels: np.ndarray) -> list[Image.Image]:
    sample = []
    for row in sample_rows(labels, _SAMPLE):
        with suppress(InputError):  # it is named later
            sample.append(flattened(to_picture(pictures[row])))
    return sample


def _square(source: Any, framing: Framing, shape: InputShape, ready: bool) -> np.ndarray:
    if isinstance(source, Drawing):
        return np.rint(255 * to_image(source, framing, shape=shape))
    picture, (side, _, channels) = to_picture(source), shape
    if ready and picture.size == (side, side):
        return np.asarray(in_mode_for(flattened(picture), channels))
    clean = None if isinstance(framing, PictureFraming) else frame_if_clean(picture, framing, side)
    if clean is not None:
        return np.rint(255 * in_every_channel(clean, channels))
    return np.rint(255 * to_image(picture, framing, shape=shape))
