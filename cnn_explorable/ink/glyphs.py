"""The project's own handwriting: forms of each character, and endless variations on them."""

import string
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np

from cnn_explorable.errors import InputError
from cnn_explorable.ink.distortion import distort
from cnn_explorable.ink.drawing import Drawing
from cnn_explorable.ink.framing import Framing
from cnn_explorable.ink.input_shape import SIDE
from cnn_explorable.ink.raster import rasterise
from cnn_explorable.ink.splines import spline

CHARACTERS = frozenset(string.digits + string.ascii_letters)

_MARGIN = 0.15
_PEN_SPREAD = 0.2  # of the log of a stroke's width, about as in MNIST and EMNIST


def forms(character: str) -> list[Drawing]:
    """The ways to write `character`, neatest first, each inside the unit square with a margin."""
    _check(character)
    return list(_all_forms()[character])


def handwrite(character: str, rng: np.random.Generator) -> Drawing:
    """A random form of `character` in a random hand, inside the unit square with a margin."""
    choices = forms(character)
    return in_unit_square(distort(choices[rng.integers(len(choices))].strokes, rng))


def generate(
    classes: Sequence[str], per_class: int, framing: Framing, seed: int, side: int = SIDE
) -> tuple[np.ndarray, np.ndarray]:
    """Synthetic uint8 (N, side, side) images and their (N,) indices into `classes`, shuffled.

    A letter's class holds both of its cases, unless the other case is a class of its own.
    """
    for name in classes:
        _check(name)
    if per_class < 0:
        raise InputError(f"per_class counts images, so it is 0 or more, not {per_class}.")
    cases = [name if name.swapcase() in classes else name + name.swapcase() for name in classes]
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(classes)), per_class))
    images = np.empty((len(labels), side, side), np.uint8)
    for image, label in zip(images, labels, strict=True):
        drawing = handwrite(cases[label][rng.integers(len(cases[label]))], rng)
        pen = min(framing.pen * rng.lognormal(0, _PEN_SPREAD), framing.size / 5)
        image[:] = np.rint(255 * rasterise(drawing, replace(framing, pen=pen), side))
    return images, labels


def _check(character: str) -> None:
    if character not in CHARACTERS:
        raise InputError(f"There are no forms of {character!r}. Choose from 0-9, A-Z and a-z.")


@cache
def _all_forms() -> dict[str, list[Drawing]]:
    table: dict[str, list[Drawing]] = {}
    for line in (files(__package__) / "glyphs.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            character, strokes = line.split(maxsplit=1)
            form = in_unit_square([_parse_stroke(stroke) for stroke in strokes.split("|")])
            table.setdefault(character, []).append(form)
    return table


def _parse_stroke(text: str) -> np.ndarray:
    """One spline from each corner to the next, joined into (n, 2) points."""
    runs: list[list[list[float]]] = [[]]
    for word in text.split():
        knot = [float(number) for number in word.rstrip("!").split(",")]
        runs[-1].append(knot)
        if word.endswith("!"):
            runs.append([knot])
    first, *rest = (spline(np.array(run)) for run in runs)
    return np.concatenate([first, *(curve[1:] for curve in rest)])


def in_unit_square(strokes: Sequence[np.ndarray]) -> Drawing:
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    scale = (1 - 2 * _MARGIN) / ((high - low).max() or 1)
    return Drawing([(stroke - (low + high) / 2) * scale + 0.5 for stroke in strokes])
