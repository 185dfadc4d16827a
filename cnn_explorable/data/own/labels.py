"""Labels of any kind, as positions in a list of class names."""

import os
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np

from cnn_explorable.data.examples import checked_classes
from cnn_explorable.errors import InputError, listed


def checked_labels(labels: Any, count: int) -> np.ndarray:
    """(count,) whole numbers, or texts."""
    try:  # as objects, because NumPy would turn a NaN among texts into "nan"
        array = np.asarray(labels, object if isinstance(labels, list | tuple) else None)
    except ValueError as error:
        raise InputError("labels has items of different shapes. Give one for each.") from error
    if array.dtype == object and all(isinstance(x, int | float | np.generic) for x in array.flat):
        array = np.array(array.tolist())
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    elif array.ndim == 2 and np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all():
        array = array.argmax(axis=1)  # one-hot
    if array.shape != (count,):
        raise InputError(
            f"There are {count:,} images, but labels has the shape {array.shape}. "
            "Give one label for each image."
        )
    if array.dtype.kind in "iuf":
        with np.errstate(invalid="ignore"):
            whole = array.astype(np.int64)
        if (wrong := np.flatnonzero(whole != array)).size:
            raise _unusable(wrong[0], array[wrong[0]].item())
        return whole
    return np.array([_text(row, label) for row, label in enumerate(array.tolist())], object)


def _text(row: int, label: object) -> str:
    text = label.decode(errors="replace") if isinstance(label, bytes) else label
    if not isinstance(text, str | int) or not str(text).strip():
        raise _unusable(row, label)
    return _composed(str(text).strip())


def _unusable(row: int, label: object) -> InputError:
    return InputError(f"Image {row} has the label {label!r}. Give it a name or a whole number.")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)  # macOS spells a folder's é as e and an accent


def numbered(
    labels: np.ndarray, classes: Iterable[str] | None
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each label's position, and the classes: those given, or else the labels' own, in order."""
    values, rows = np.unique(labels, return_inverse=True)
    names = [str(value) for value in values]
    if classes is None and len(names) < 2:
        raise InputError(f"Every image has the label {names[0]!r}. Give at least two classes.")
    classes = checked_classes(sorted(names, key=natural) if classes is None else classes)
    places = {_composed(name): place for place, name in enumerate(classes)}
    if not places.keys() >= set(names) and all(re.fullmatch("-?[0-9]+", name) for name in names):
        places = {str(place): place for place in range(len(classes))}
    folded = {name.casefold(): place for name, place in places.items()}
    if len(folded) == len(places):  # so folders a to z are the classes A to Z
        places |= {name: folded[name.casefold()] for name in names if name.casefold() in folded}
    if unknown := [name for name in names if name not in places]:
        raise InputError(
            f"The labels {listed(unknown)} are not among the classes ({listed(classes, 30)}), nor "
            f"positions in them from 0 to {len(classes) - 1}. Mend the labels, or classes."
        )
    return np.array([places[name] for name in names])[rows], classes


def natural(name: str) -> list[str]:
    """So that 2 comes before 10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split("([0-9]+)", name)]


def without_common_start(names: list[str]) -> list[str]:
    """label_cat and label_cow become cat and cow; and class0 and class1, 0 and 1."""
    start = os.path.commonprefix(names)  # noqa: RUF071 - these are no paths
    if not all(name.removeprefix(start).isdigit() for name in names):
        start = re.sub(r"[^\W_]*$", "", start)  # whole words only
    return [name.removeprefix(start) or name for name in names]
