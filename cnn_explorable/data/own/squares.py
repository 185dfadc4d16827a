"""A set's pictures as 28×28 images, framed as its networks will frame what they read."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from PIL import Image
from tqdm.auto import tqdm

from cnn_explorable.data.own.clean_writing import frame_if_clean
from cnn_explorable.data.own.guess_framing import KINDS, is_plain, kind_of, measured_framing
from cnn_explorable.data.sampling import sample_rows
from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import SIDE, Framing
from cnn_explorable.ink.image import to_image
from cnn_explorable.ink.shrinking import PictureFraming, border, contrast, flattened
from cnn_explorable.ink.sources import to_picture

_SAMPLE = 25
_AT_ONCE = 1024

Pictures = np.ndarray | Sequence[Any]


def to_squares(
    pictures: Pictures, labels: np.ndarray, wanted: Framing | str | None, usual: Framing
) -> tuple[np.ndarray, Framing, dict[int, str]]:
    """uint8 (N, 28, 28), their framing, and what is wrong with each picture that was left blank.

    `wanted` is a framing, one of KINDS, or None to judge. `usual` is the framing for writing.
    """
    if not isinstance(wanted, Framing | None) and wanted not in KINDS:
        raise InputError(f"framing must be one of {KINDS} or a network's, not {wanted!r}.")
    sample = _sample(pictures, labels)
    if isinstance(wanted, Framing):
        framing, kind = wanted, getattr(wanted, "kind", "writing")
    else:
        kind = wanted or kind_of(sample)
        framing = _of_kind(kind, usual if kind == "writing" else Framing(26, "box", usual.pen))
    square = bool(sample) and all(picture.size == (SIDE, SIDE) for picture in sample)
    plain = 2 * sum(is_plain(contrast(picture)) for picture in sample) > len(sample)
    ready = square and (plain or kind == "scenes")

    problems: dict[int, str] = {}
    if ready and isinstance(pictures, np.ndarray) and pictures.ndim == 3:
        images = pictures
    else:
        images = np.zeros((len(pictures), SIDE, SIDE), np.uint8)
        for row, source in enumerate(tqdm(pictures, delay=2, mininterval=0.5, leave=False)):
            try:
                images[row] = _square(source, framing, ready)
            except InputError as error:
                name = source if isinstance(source, str | os.PathLike) else f"Image {row}"
                problems[row] = str(error) if str(name) in str(error) else f"{name}: {error}"
    if ready and kind != "scenes":
        images = _on_dark_paper(images)
    if isinstance(wanted, Framing) or kind == "scenes":
        return images, framing, problems
    measured = measured_framing(images, labels)
    if ready:
        return images, _of_kind(kind, measured), problems
    if kind == "writing" and measured.pen > framing.pen + 0.5:  # thin strokes alone were changed
        framing = replace(framing, pen=measured.pen)
    return images, framing, problems


def _of_kind(kind: Any, framing: Framing) -> Framing:
    return framing if kind == "writing" else PictureFraming(**asdict(framing), kind=kind)


def _sample(pictures: Pictures, labels: np.ndarray) -> list[Image.Image]:
    sample = []
    for row in sample_rows(labels, _SAMPLE):
        with suppress(InputError):  # it is named later
            sample.append(flattened(to_picture(pictures[row])))
    return sample


def _square(source: Any, framing: Framing, ready: bool) -> np.ndarray:
    if isinstance(source, Drawing):
        return np.rint(255 * to_image(source, framing))
    picture = to_picture(source)
    if ready and picture.size == (SIDE, SIDE):
        return np.asarray(flattened(picture).convert("L"))
    image = None if isinstance(framing, PictureFraming) else frame_if_clean(picture, framing)
    return np.rint(255 * (to_image(picture, framing) if image is None else image))


def _on_dark_paper(images: np.ndarray) -> np.ndarray:
    paper = np.sort(border(images), axis=1)[:, SIDE]  # three quarters of the border are lighter
    light = np.flatnonzero(paper > 127)
    images = images.copy() if len(light) else images
    for start in range(0, len(light), _AT_ONCE):
        rows = light[start : start + _AT_ONCE]
        darkness = 1 - images[rows] / paper[rows, None, None]
        images[rows] = np.rint(255 * darkness.clip(0))
    return images
