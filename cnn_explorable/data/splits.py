"""Dealing examples into training, validation and test images."""

from numbers import Integral, Real

import numpy as np

from cnn_explorable.data.examples import Dataset, Examples
from cnn_explorable.errors import InputError

HELD_OUT = 0.15


def split(
    examples: Examples,
    *,
    validation: float = HELD_OUT,
    test: float = HELD_OUT,
    seed: int = 0,
    title: str = "Your data",
) -> Dataset:
    """A data set that holds out those shares of each class, chosen at random from `seed`.

    A small class gives its first image to training, its second to validation and its third to
    the test. Any first part of a split has the classes in about the proportions of the whole.
    """
    if not isinstance(examples, Examples) or not len(examples):
        raise InputError("Give cx.Examples(images, labels, classes) with at least one image.")
    if not all(isinstance(s, Real) and s >= 0 for s in (validation, test)) or (
        validation + test >= 1
    ):
        raise InputError(
            "validation and test are shares, such as 0.15, that add up to less than 1; "
            f"not {validation!r} and {test!r}."
        )
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number, 0 or more, not {seed!r}.")
    parts = split_rows(examples.labels, validation, test, seed)
    return Dataset(title, title, "", *(examples[rows] for rows in parts))


def split_rows(
    labels: np.ndarray, validation: float = HELD_OUT, test: float = HELD_OUT, seed: int = 0
) -> list[np.ndarray]:
    """The rows of the three splits."""
    parts: list[list[np.ndarray]] = [[], [], []]
    for label in np.unique(labels):
        # A generator for each class, so that adding to one class leaves the others' deal alone.
        rng = np.random.default_rng([seed, label])
        rows = rng.permutation(np.flatnonzero(labels == label))
        validating = _count(
            validation, len(rows), spare=len(rows) - 1 - (test > 0 and len(rows) > 2)
        )
        testing = _count(test, len(rows), spare=len(rows) - 1 - validating)
        cuts = [len(rows) - validating - testing, len(rows) - testing]
        for part, dealt in zip(parts, np.split(rows, cuts), strict=True):
            part.append(dealt)
    return [_interleaved(part) for part in parts]


def _count(share: float, size: int, spare: int) -> int:
    return min(max(round(share * size), 1), spare) if share else 0


def _interleaved(classes: list[np.ndarray]) -> np.ndarray:
    places = np.concatenate([(np.arange(len(rows)) + 0.5) / len(rows) for rows in classes])
    return np.concatenate(classes)[np.argsort(places, kind="stable")]
