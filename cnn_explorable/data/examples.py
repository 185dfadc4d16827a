"""Labelled images, and a data set made of three splits of them."""

import copy
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cnn_explorable.errors import InputError, listed
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import SHAPE_RULE, InputShape, is_input_shape
from cnn_explorable.ink.pixel_range import as_bytes
from cnn_explorable.ink.shrinking import is_for_photographs

MAX_CLASSES = 10_000
MAX_IMAGES = 1_000_000
MAX_VALUES = 1_000_000_000


class Examples:
    """Images with their labels. Indexing, as of a NumPy array, gives `Examples` again.

    `images`: (N, side, side), or (N, side, side, 3) in colour, kept as uint8 from 0 (paper) to
    255 (ink). Other ranges are scaled to that one. `labels`: (N,) positions in `classes`.
    `framing`: how the characters were placed in their squares; a network trained on them frames
    drawings in the same way.
    """

    origin: str | None = None  # "digits" or "letters", for a part of that set or of its starter

    def __init__(
        self,
        images: ArrayLike,
        labels: ArrayLike,
        classes: Iterable[str],
        framing: Framing | None = None,
    ) -> None:
        self.classes = checked_classes(classes)
        self.images = as_bytes(checked_shape(images))
        self.labels = _checked_labels(labels, len(self.images), len(self.classes))
        if framing is not None and not isinstance(framing, Framing):
            raise InputError(f"framing must be a Framing or None, not {framing!r}.")
        self.framing = framing

    @property
    def input_shape(self) -> InputShape:
        """Of a network that takes these images."""
        side = self.images.shape[1]
        return side, side, 3 if self.images.ndim == 4 else 1

    @property
    def are_photographs(self) -> bool:
        return is_for_photographs(self.framing)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: Any) -> "Examples":
        rows = [index] if np.ndim(index) == 0 and not isinstance(index, slice) else index
        return self.with_images(self.images[rows], self.labels[rows])

    def followed_by(self, more: "Examples") -> "Examples":
        """`more` must have the same classes."""
        images = np.concatenate([self.images, more.images])
        return self.with_images(images, np.concatenate([self.labels, more.labels]))

    def with_images(self, images: np.ndarray, labels: np.ndarray) -> "Examples":
        """The range of the pixels is settled, and a faint part must not be judged afresh."""
        other = copy.copy(self)
        other.images, other.labels = checked_shape(images), labels
        return other

    def __repr__(self) -> str:
        return f"<Examples: {len(self):,} images, {len(self.classes)} classes>"


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """`name` says where it is from; `title` is short enough for a caption."""

    name: str
    title: str
    credit: str
    train: Examples
    validation: Examples
    test: Examples

    @property
    def classes(self) -> tuple[str, ...]:
        return self.train.classes

    @property
    def input_shape(self) -> InputShape:
        return self.train.input_shape

    def __repr__(self) -> str:
        return (
            f"{self.title} ({self.name!r}): {len(self.train):,} training, "
            f"{len(self.validation):,} validation and {len(self.test):,} test images\n"
            f"{len(self.classes):,} classes: {listed(self.classes, 62)}\n{self.credit}"
        )


def check_size(name: str, images: int, values: int = 0) -> None:
    if images > MAX_IMAGES or values > MAX_VALUES:
        raise InputError(
            f"{name} is over the limit of {MAX_IMAGES:,} images or {MAX_VALUES:,} pixel values. "
            "Give a part of it."
        )


def checked_classes(classes: Any) -> tuple[str, ...]:
    ordered = isinstance(classes, Iterable) and not isinstance(classes, set | frozenset)
    names = tuple(classes) if ordered else ()
    if not names or not all(isinstance(name, str) and name for name in names):
        raise InputError(f'classes must be a list of names, like ["cat", "dog"], not {classes!r}.')
    if len(names) > MAX_CLASSES:
        raise InputError(
            f"There are {len(names):,} classes, and the limit is {MAX_CLASSES:,}. "
            "Check that the labels are classes, and not a number for each image."
        )
    if repeated := sorted(str(name) for name, count in Counter(names).items() if count > 1):
        raise InputError(f"classes repeats {repeated}. Give each class a name of its own.")
    return tuple(map(str, names))


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} has items of different shapes. Make them all alike.") from error
    check_size(name, len(array) if array.ndim else 0, array.size)
    if array.dtype.kind not in "buif":
        raise InputError(
            f"{name} must be an array of numbers, not of {array.dtype.name}. "
            "cx.load_dataset(images, labels) takes files, and labels that are text."
        )
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity. Remove those examples.")
    return array


def checked_shape(images: ArrayLike) -> np.ndarray:
    array = _numbers(images, "images")
    if not is_input_shape((*array.shape[1:], 1)[: max(array.ndim - 1, 3)]):
        raise InputError(
            f"images must have a shape such as (N, 28, 28) or (N, 32, 32, 3), not {array.shape}. "
            f"{SHAPE_RULE}. cx.load_dataset(images, labels) takes other shapes."
        )
    return array[..., 0] if array.shape[3:] == (1,) else array


def _checked_labels(labels: ArrayLike, count: int, class_count: int) -> NDArray[np.int32]:
    array = _numbers(labels, "labels")
    if array.shape != (count,):
        raise InputError(
            f"labels must hold one number for each of the {count:,} images, "
            f"but has the shape {array.shape}."
        )
    wrong = array[(array < 0) | (array >= class_count) | (array % 1 != 0)]
    if wrong.size:
        raise InputError(
            f"labels must be positions in classes, whole numbers from 0 to {class_count - 1}, "
            f"but one is {wrong[0]}."
        )
    return array.astype(np.int32, copy=False)
