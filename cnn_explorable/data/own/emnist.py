"""Recognising EMNIST, which is published transposed and with numbers for its letters."""

import string

import numpy as np

from cnn_explorable.data.official import MERGED_CLASSES
from cnn_explorable.data.sampling import sample_rows
from cnn_explorable.data.starters import STARTERS, read_starter
from cnn_explorable.ink.input_shape import SIDE

_BY_CLASS = string.digits + string.ascii_uppercase + string.ascii_lowercase
_SAMPLE = 1000
_CLEARLY = 0.12


def recognise(title: str, images: np.ndarray, labels: np.ndarray) -> tuple[bool, np.ndarray]:
    """Whether (N, 28, 28) images with whole-number labels are transposed, and their true labels.

    Files get renamed, and some copies have been turned upright, so the images have the last word.
    """
    rows = sample_rows(labels, _SAMPLE)
    digits, letters = (
        _likeness(images[rows], labels[rows] - first, name)
        for name, first in (("digits-starter", 0), ("letters-starter", 1))
    )
    upright, turned = max(digits, letters, key=max)
    named, clear = "emnist" in title.lower(), abs(upright - turned) > _CLEARLY
    clear = clear and max(upright, turned) > 2 * _CLEARLY
    transposed = turned > upright if clear else named
    if not (named or transposed) or labels.min() < 0 or labels.max() >= len(_BY_CLASS):
        return transposed, labels
    is_letters = max(letters) > max(digits) if clear else "letters" in title.lower()
    if is_letters and labels.min() >= 1 and labels.max() <= 26:
        return transposed, np.array([*string.ascii_uppercase], object)[labels - 1]
    if is_letters or labels.max() <= 9:
        return transposed, labels
    names = MERGED_CLASSES if labels.max() < len(MERGED_CLASSES) else _BY_CLASS
    return transposed, np.array([*names], object)[labels]


def _likeness(images: np.ndarray, labels: np.ndarray, starter: str) -> tuple[float, float]:
    """The mean correlation with the starter set's average of each class: as is, and transposed."""
    known = read_starter(STARTERS[starter]).validation
    count = len(known.classes)
    means = np.array([known.images[known.labels == label].mean(axis=0) for label in range(count)])
    rows = (labels >= 0) & (labels < count)
    if len(set(labels[rows])) < 3:  # a dash and a bar are not a transposed 1 and 0
        return 0, 0
    wanted, given = _unit(means[labels[rows]]), _unit(images[rows])
    upright, turned = (np.vdot(wanted, way) / len(given) for way in (given, given.swapaxes(1, 2)))
    return float(upright), float(turned)


def _unit(images: np.ndarray) -> np.ndarray:
    """What sets each image apart from the others, at length 1."""
    apart = images - images.mean(axis=0)
    return apart / (np.linalg.norm(apart.reshape(-1, SIDE * SIDE), axis=1)[:, None, None] + 1e-9)
